import pickle

import pytest
from builders import Script
from cases import alarms

from agentsight_tui.analysis.diagnosis import Options
from agentsight_tui.analysis.equality import are_equal
from agentsight_tui.loaders.problems import InputError
from agentsight_tui.loaders.references import read_reference

FILES = {
    "csv": b"room_id,name,rate\nR-1,S\xc3\xbcd,1150.5\nR-2,Nord,80\n",
    "spreadsheet": "Rates;;\r\n;;\r\nRoom ID;Name;Rate (EUR)\r\nR-1;Süd;1.150,50 €\r\n;;\r\nR-2;Nord;80\r\n".encode(
        "cp1252"
    ),
    "unicode text": 'room_id\tname\trate\nR-1\tSüd\t"1,150.50"\n'.encode("utf-16"),
    "json": '{"rooms": [{"room_id": "R-1", "name": "Süd", "rate": 1150.5}]}'.encode("utf-8-sig"),
    "json by key": b'{"R-1": {"rate": 1150.5}, "R-2": {"rate": 80}}',
    "json lines": b'{"room_id": "R-2", "rate": 80}\n{"room_id": "R-1", "rate": 1150.5}\n',
}


@pytest.fixture
def options(tmp_path):
    def read(data=FILES["csv"], key=None):
        (tmp_path / "rooms").write_bytes(data)
        return Options(reference=read_reference(tmp_path / "rooms", key))

    return read


def returning(result):
    return Script().user("Go.").call("get_room", {"room_id": "R-1"}, result).reply("Here.")


@pytest.mark.parametrize("form", FILES)
def test_a_wrong_field_is_named_however_the_records_were_saved(options, form):
    given = options(FILES[form])
    assert not alarms(returning({"room_id": "R-1", "name": "Süd", "rate": 1150.5, "floor": 3}), options=given)
    [finding] = alarms(returning({"rooms": [{"room_id": "R-1", "name": "Süd", "rate": 1510.5}]}), options=given)
    assert finding.paths == ("rooms[0].rate",) and "rate of R-1 is 1510.5, not 1" in finding.message


def test_the_key_may_be_only_in_the_arguments(options):
    assert alarms(returning({"rate": 9}), "reference_mismatch", options=options())


def test_a_record_that_only_refers_to_the_key_keeps_its_own_name(options):
    assert not alarms(returning({"guest_id": "G-4", "name": "Bo", "room_id": "R-1"}), options=options())


def test_a_record_that_the_run_changed_is_spared(options):
    script = Script().user("Go.").call("set_rate", {"room_id": "R-1", "rate": 9}, "ok")
    assert not alarms(script.call("get_room", {}, {"room_id": "R-1", "rate": 9}).reply("Here."), options=options())


def test_the_fingerprint_survives_pickling_and_follows_the_records_and_the_key(options):
    fingerprint = pickle.loads(pickle.dumps(options())).fingerprint()
    assert fingerprint == options().fingerprint()
    assert fingerprint not in (options(key="name").fingerprint(), options(FILES["json"]).fingerprint())


@pytest.mark.parametrize(
    ("data", "key", "words"),
    [
        (FILES["csv"], "sku", "one of: room_id, name, rate"),
        (b"a,b\n1,2\n1,2\n", None, "cannot tell which field"),
        (b"id,rate\nR-1,1,150\n", None, "more cells than the header"),
        (b'{"id": 1}\n{"id": \n', None, "rooms:2: not JSON"),
        (b"PK\x03\x04", None, "Save the sheet as CSV"),
        (b"", None, "no header"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(options, data, key, words):
    with pytest.raises(InputError, match=words):
        options(data, key)


@pytest.mark.parametrize(
    ("one", "other"),
    [(1150, "$1,150.00"), (-3.5, "(3,50)"), (0.15, "15%"), (True, "YES"), ("02134", 2134),
     ("2027-05-19", "19 May 2027"),
     ("2027-05-19", "5/19/27"), ("in_stock", "In stock"), (["a", "b"], "b; a"), ("14:30", "2:30 PM")],
)  # fmt: skip
def test_one_value_in_two_forms_is_equal(one, other):
    assert are_equal(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [(18.75, "1875"), (5, "-5"), (True, "no"), ("5 kg", "5 lb"), ("2027-05-19", "2027-05-20"), ("P-1", "P-2"),
     ("2027-05-06", "June 5, 2027"), ("1234567890123456789", "1234567890123456788"), ("14:30", "14:35")],
)  # fmt: skip
def test_different_values_are_not_equal(one, other):
    assert not are_equal(one, other)
