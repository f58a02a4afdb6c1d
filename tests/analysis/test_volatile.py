from agentsight_tui.analysis.shapes import shape_of, signature
from agentsight_tui.analysis.volatile import steady, steady_arguments

ONE, OTHER = "0b9e2f4c-1d3a-4c5b-8e7f-123456789abc", "7c1d5a90-aaaa-4c5b-8e7f-cba987654321"


def test_clock_readings_timings_and_random_ids_are_ignored_in_fields_and_text():
    one = {"requestId": 1, "log": f"2027-01-02T09:15:07Z job {ONE} passed in 0.31s"}
    assert steady(one) == steady({"requestId": 2, "log": f"2027-01-03T11:02:59Z job {OTHER} passed in 1.02s"})


def test_a_departure_time_and_a_records_id_in_arguments_still_count():
    assert steady({"departs": "2027-01-02T09:15:00"}) != steady({"departs": "2027-01-02T11:30:00"})
    assert steady_arguments({"order_id": ONE}) != steady_arguments({"order_id": OTHER})


def test_a_signature_follows_the_fields_and_not_their_values_or_order():
    assert signature(shape_of({"a": 1, "b": [{"c": None}]})) == signature(shape_of({"b": [{"c": 2}, {"c": 3}], "a": 5}))
    assert signature(shape_of({"items": []})) != signature(shape_of({"results": []}))
