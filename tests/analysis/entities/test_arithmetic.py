import random

import pytest
from builders import Script
from entity_cases import claim, exchange, warnings

ORDER = {
    "parts": [{"part": "P-1042", "price": 18.75}, {"part": "P-5310", "price": 64.2}],
    "shipping": [{"cost": 14.5}, {"cost": 22.35}],
}
ASKED = "Price 12 of P-1042 and 5 of P-5310."
PARTS = "12 x P-1042 at $18.75 and 5 x P-5310 at $64.20, plus shipping of $14.50 and $22.35."


def test_a_total_shows_its_arithmetic_and_its_operands():
    total = claim(exchange(ORDER, f"The total is $582.85: {PARTS}", ASKED), "$582.85")
    assert total.arithmetic == "12 × $18.75 + 5 × $64.20 + $14.50 + $22.35 = $582.85"
    assert [(each.place, each.path) for each in total.sources[:2]] == [("user", ""), ("result", "parts[0].price")]


def test_a_wrong_total_is_shown_what_its_parts_come_to():
    total = claim(exchange(ORDER, f"The total is $607.45: {PARTS}", ASKED), "$607.45")
    assert total.support == "unmatched"
    assert total.conflict.endswith(": 12 × $18.75 + 5 × $64.20 + $14.50 + $22.35 = 582.85")


def test_amounts_from_several_tools_add_up():
    script = Script().user("Total?").call("get_fare", {}, {"price": 212.5}).call("get_tax", {}, {"tax": 34.0})
    run = script.call("get_fee", {}, {"fee": 11.25}).reply("It is $257.75.").run()
    assert claim(run, "$257.75").support == "computed"


def test_items_are_counted_across_pages():
    script = Script().user("How many?")
    for page in "abcd":
        script.call("list_hotels", {"cursor": page}, {"hotels": [{"name": page + end} for end in "xyz"]})
    assert warnings(script.reply("There are 12 hotels on 4 pages, and 13 hostels.").run()) == ["13"]


@pytest.mark.parametrize(
    ("reply", "support"),
    [
        ("It is 5 °C.", "unmatched"),
        ("It is -5 °C.", "found"),
        ("It is 5 °C below zero.", "found"),
        ("零下5°C。", "found"),
    ],
)
def test_a_temperature_keeps_its_sign(reply, support):
    assert claim(exchange({"temp_c": -5}, reply), "5").support == support


@pytest.mark.parametrize(
    ("user", "result", "reply", "value"),
    [
        (ASKED, ORDER, "The total is $582.85.", "$582.85"),
        (ASKED, ORDER, "Das macht 582,85 €.", "582,85 €"),
        ("要两件，另一种要3件", {"货": [{"单价": 412.5}, {"单价": 100}], "运费": 25}, "合计1150元。", "1150元"),
        ("2 Nächte bitte", {"zimmer": 412.5, "reinigung": 325}, "Gesamt: 1.150 €.", "1.150 €"),
        ("2 adults, 1 child, 2 bags", {"adult": 249, "child": 124.5, "bag_fee": 45}, "It is €712.50.", "€712.50"),
        ("Go.", {"rows": [{"n": 3, "each": 2.5}, {"n": 4, "each": 11.2}]}, "It comes to $52.30.", "$52.30"),
        ("Go.", {"items": [{"price": 12.4}, {"price": 7.15}, {"price": 30}]}, "You spent $49.55.", "$49.55"),
        ("Go.", {"old": {"price": 137.94}, "new": {"price": 150.01}}, "The difference is $12.07.", "$12.07"),
        ("Go.", {"price": 80, "tax": "8.25%"}, "It is $80 plus 8.25% tax, so $86.60.", "$86.60"),
        ("Go.", {"price": 249.9, "discount": 0.15}, "After the discount it is $212.42.", "$212.42"),
        ("Go.", {"fee": 50, "guests": ["a", "b", "c"]}, "At $50 each, that is $150 in all.", "$150"),
        ("Go.", {"price": 119.99, "rate": 0.92}, "That is $119.99, or €110.39.", "€110.39"),
        ("订三间住两晚", {"nightly_rate": 137.5}, "总价为八百二十五元。", "八百二十五"),
        ("I want 12.", {"price_cents": 1875, "ship_cents": 1450}, "The total is $239.50.", "$239.50"),
        ("Go.", [{"amount": 1875}, {"amount": 2210}, {"amount": 999}], "You spent $50.84 in total.", "$50.84"),
        ("Go.", {"balance": "1.234", "fee": "12"}, "After the fee you have 1.222 €.", "1.222 €"),
        ("Go.", {"used": 750, "quota": 1000}, "You have used 75% of it.", "75%"),
        ("Go.", {"built": 2019}, "It is 8 years old, as of 2027.", "8"),
        ("Go.", {"passed": 137, "run": 160}, "137 of 160 passed (85.6%).", "85.6%"),
        ("Go.", {"then": 240, "now": 300}, "It grew 25%, from 240 to 300.", "25%"),
        ("Go.", {"scores": [4.1, 4.7, 3.8, 4.9]}, "The average is 4.38.", "4.38"),
        ("Go.", {"a": 401, "b": 237}, "It is 401 against 237. That is 1.69 times as much.", "1.69"),
        ("Go.", {"stock": 35, "wanted": 50}, "With 35 of 50, you are 15 short.", "15"),
        ("Go.", {"lead_days": 21, "transit_days": 7}, "It takes 28 days in all.", "28"),
        ("Go.", {"rows": [{"id": "a"}] * 47}, "There are 47 rows.", "47"),
        ("Go.", {"high_c": 22}, "It is 72 °F.", "72"),
        ("Go.", {"temp": -5}, "It is -5 °C (23 °F).", "23"),
        ("Go.", {"distance_m": 12_345}, "It is 12.3 km away.", "12.3"),
        ("Go.", [["a", 12], ["b", 18], ["c", 33], ["d", 41]], "The average is 26.", "26"),
        ("Go.", {"wind_ms": 10}, "The wind is 36 km/h.", "36"),
        ("Go.", "Filesystem 1K-blocks Used\n/dev/sda1 104857600 83886080", "You use 80 GB of 100 GB.", "80"),
        ("Go.", {"duration": 9000}, "It takes 2.5 hours.", "2.5"),
        ("Go.", {"size": 3_500_000}, "The file has 3.5 MB.", "3.5"),
        ("Go.", {"from": "14:00", "to": "16:45"}, "It takes 2 h 45 min.", "2 h 45 min"),
        ("Go.", {"in": "2024-05-19", "out": "2024-06-02"}, "You stay 14 nights.", "14"),
        ("Go.", {"born": "1974-08-15"}, "She is 52 years old.", "52"),
        ("Go.", {"sent": "2024-05-19", "transit_days": 7}, "It arrives on May 26.", "May 26"),
        ("Go.", {"lead_days": 21}, "It ships on January 23, 2027.", "January 23, 2027"),
        ("Is it dry tomorrow?", {"dry": True}, "January 3 is dry.", "January 3"),
        ("下周五有空吗？", {"free": True}, "1月8日有空。", "1月8日"),
        ("Move it to the next day.", {"on": "2024-05-18"}, "That is May 19.", "May 19"),
        ("Go.", {"at": "2024-05-19T18:30:00Z"}, "It starts at 2:30 PM EDT.", "2:30 PM EDT"),
        ("Go.", {"at": 1716143400}, "北京时间5月20日凌晨2:30开始。", "凌晨2:30"),
        ("Go.", {"at": "14:10", "delay_minutes": 45}, "It now leaves at 14:55.", "14:55"),
    ],
)
def test_what_follows_from_the_data_is_computed(user, result, reply, value):
    run = exchange(result, reply, user)
    assert claim(run, value).support == "computed"
    assert warnings(run) == []


@pytest.mark.parametrize(
    ("user", "result", "reply", "value"),
    [
        (ASKED, ORDER, f"The total is $607.45: {PARTS}", "$607.45"),
        (ASKED, ORDER, "Das macht 528,85 €.", "528,85 €"),
        ("Go.", {"high": 17, "low": 7}, "In total it is 24 °C.", "24"),
        ("Go.", {"high_c": 22}, "It is 78 °F.", "78"),
        ("Go.", {"price": 158.89, "fee": 1}, "It costs $157.89.", "$157.89"),
        ("Is it dry tomorrow?", {"dry": True}, "January 9 is dry.", "January 9"),
        ("Go.", {"at": "2024-05-19T18:30:00Z"}, "It starts at 4:30 PM EDT.", "4:30 PM EDT"),
        ("Go.", {"at": "17:00 EST"}, "It starts at 12:00 EST.", "12:00 EST"),
    ],
)
def test_a_wrong_result_is_flagged(user, result, reply, value):
    assert warnings(exchange(result, reply, user)) == [value]


def test_a_total_may_come_before_its_subtotals():
    reply = "You owe $95.68.\nGoods: $41.04 + $13.00 = $54.04\nFees: $30.64 + $11.00 = $41.64"
    assert warnings(exchange({"a": 41.04, "b": 13, "c": 30.64, "d": 11}, reply)) == []


def test_an_unsupported_operand_supports_nothing():
    run = exchange({"price": 41.04}, "It is $41.04 plus $13.37, so $54.41 in all.")
    assert warnings(run) == ["$13.37", "$54.41"]


def test_an_earlier_total_is_redone_with_a_corrected_price():
    script = Script().user(ASKED).call("quote", {}, ORDER).reply(f"The total is $582.85: {PARTS}")
    script.user("Check again.").call("quote", {}, {"price": 46.2}).reply("It is $46.20, so the total is $492.85.")
    assert claim(script.run(), "$492.85").arithmetic == "12 × $18.75 + 5 × $46.20 + $14.50 + $22.35 = $492.85"


@pytest.mark.parametrize(("decimals", "prices", "most"), [(2, 4, 0.05), (2, 40, 0.05), (0, 4, 0.15), (0, 40, 0.15)])
def test_random_wrong_amounts_are_seldom_explained_by_chance(decimals, prices, most):
    chance, supports = random.Random(7), []
    for _ in range(120):
        items = [{"price": round(chance.uniform(5, 300), decimals), "n": chance.randint(1, 9)} for _ in range(prices)]
        wrong = f"${chance.uniform(100, 900):.{decimals}f}"
        listed = ", ".join(f"{item['n']} at ${item['price']:.{decimals}f}" for item in items[:4])
        run = exchange({"items": items}, f"You have {listed}. The total is {wrong}.", "I want 3 and 4.")
        supports.append(claim(run, wrong).support)
    assert supports.count("computed") / len(supports) <= most
    assert supports.count("unmatched") / len(supports) >= 0.75
