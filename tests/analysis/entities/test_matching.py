import pytest
from entity_cases import claim, exchange, findings, warnings

from agentsight_tui.analysis.entities import reply_claims


@pytest.mark.parametrize(
    ("result", "reply"),
    [
        ({"total": 1150}, "Die Summe beträgt 1.150,00 €."),
        ({"total": 1150}, "Die Summe beträgt 1.150 €."),
        ({"weight": 1.25}, "Das Paket wiegt 1,250 kg."),
        ("Betrag: 1.150,00 EUR", "It is €1,150."),
        ({"sold": 16800}, "卖出了1.68万件。"),
        ({"sold": 16832}, "卖出了约1.68万件。"),
        ("库存三百五十件", "There are 350 in stock."),
        ({"stock": 35}, "还有三十五个。"),
        ({"stock": 35}, "There are thirty-five."),
        ({"amount_cents": 4599}, "It is $45.99."),
        ({"amount": 4599}, "It is $45.99."),
        ({"rate": 0.853}, "That is 85%."),
        ({"revenue_musd": 12.5}, "It made $12.5 million."),
        ({"people": 2_483_112}, "It has 2.5 million people."),
        ({"people": 1187}, "It has about 1,200 people."),
        ({"people": 1387}, "It has over 1,300 people."),
        ({"temp": 23.456}, "It is 23.5 °C."),
        ({"change": -20.5}, "You get $20.50 back."),
        ({"on": "2024-05-19"}, "It comes on 19 May."),
        ({"on": "2024-05-19"}, "It comes on the 19th, in 2024."),
        ({"on": "2024-05-19"}, "It comes on 5/19."),
        ({"on": "2024-05-19"}, "Es kommt am 19.05."),
        ({"on": "2024-05-06"}, "It comes on 05/06/2024."),
        ({"on": 20240519}, "将于5月19日（星期日）送达。"),
        ({"on": "2024-05-19"}, "将于2024年送达，19号到。"),
        ({"at": "2024-05-19T15:30:00"}, "It leaves at 3:30 PM."),
        ({"at": "15:30"}, "下午3点半出发。"),
        ({"at": 1716132600000}, "It left on May 19, 2024 at 15:30 UTC."),
        ({"card": "4111111111116779"}, "It goes to your card ending in 6779."),
        ({"card": "4111111111116779"}, "退回尾号6779的卡。"),
        ({"id": "P-1042"}, "It is p1042, or part 1042."),
        ({"commit": "9fceb02d0ae598e95dc970b74767f19372d61af8"}, "It is in 9fceb02."),
        ({"phone": "5551234567"}, "Call (555) 123-4567."),
        ({"link": "http://www.a.example/docs/"}, "See https://a.example/docs#top."),
        ({"first": "Zoë", "last": "Müller"}, "It is for Zoe Muller."),
        ({"orders_last_30_days": "many"}, "There were many in 30 days."),
        ('{"city": "\\u676d\\u5dde", "note": "\\u6c14\\u6e2926\\u5ea6', "气温26度。"),
        ("id,qty,price\nA,12,345\nB,7,80\n", "There are 12 at $345."),
        ({"iban": "DE89370400440532013000"}, "It went to DE89 3704 0044 0532 0130 00."),
        ({"version": "2.14.1"}, "It is 2.14, or v2.14.1."),
        ({"open": "09:00-17:30"}, "It is open 9–5:30."),
        ({"length": "PT2H30M"}, "It takes 2 hours 30 minutes."),
        ({"rating": 4.5}, "It has 4.5 out of 5 stars."),
        ({"medium": "air at 20C", "load": "5kg in 3ms"}, "At 20 °C it lifts 5 kg in 3 ms."),
        ({"body": '{"price": 77.25}'}, "It is $77.25."),
    ],
)
def test_the_same_value_in_another_form_is_found(result, reply):
    claims = reply_claims(exchange(result, reply))
    assert {each.support for each in claims} == {"found"}


@pytest.mark.parametrize(
    ("result", "reply", "wrong"),
    [
        ({"total": 1150}, "Die Summe beträgt 1.160,00 €.", "1.160,00 €"),
        ({"rate": 131.789}, "The peak was 131,789 cases.", "131,789"),
        ({"sold": 16800}, "卖出了1.86万件。", "1.86万"),
        ({"stock": 35}, "还有五十三个。", "五十三"),
        ({"price": 953.23}, "It is $950.", "$950"),
        ({"price": 587.63}, "It is $587.60.", "$587.60"),
        ({"price": 1135}, "It is $135.", "$135"),
        ({"price": "1,135.00"}, "There are 135.", "135"),
        ({"on": "2024-05-24 10:24"}, "It is 24 °C.", "24"),
        ({"id": "P-135"}, "It takes 135 °C.", "135"),
        ({"on": "2024-05-19"}, "It comes on May 20.", "May 20"),
        ({"on": "2024-05-19"}, "It comes on May 19, 2025.", "May 19, 2025"),
        ({"at": "15:30"}, "It leaves at 3:30 AM.", "3:30 AM"),
        ({"id": "HAT0761"}, "It is HAT076.", "HAT076"),
        ({}, "Your flight is LH441.", "LH441"),
        ({}, "Your order is X-90000.", "X-90000"),
        ({}, "还剩五个。", "五"),
        ({"id": "S-17"}, "It is S-71.", "S-71"),
        ({"card": "4111111111116779"}, "It goes to your card ending in 6797.", "6797"),
        ({"link": "https://a.example/docs"}, "See https://a.example/help.", "https://a.example/help"),
        ({"mail": "joann@a.example"}, "Write to ann@a.example.", "ann@a.example"),
        ({"mail": "[EMAIL_1]", "n": 2}, "Write to [EMAIL_2].", "[EMAIL_2]"),
    ],
)
def test_a_look_alike_is_no_support(result, reply, wrong):
    assert warnings(exchange(result, reply)) == [wrong]


PARTS = [{"part": "P-1042", "price": 18.75}, {"part": "P-5310", "price": 64.2}]
DAYS = [{"day": "2024-01-03", "high": 7.15}, {"day": "2024-01-04", "high": 12.86}]


@pytest.mark.parametrize(
    ("result", "reply", "message"),
    [
        (PARTS, "P-1042 costs $64.20.", "$64.20 is the price of P-5310, not of P-1042"),
        ({"P-1042": {"price": 18.75}, "P-5310": {"price": 64.2}}, "P-1042 costs $64.20.", "of P-5310, not of P-1042"),
        (DAYS, "Expect 12.86 °C on January 3.", "12.86 is the high of 2024-01-04, not of January 3"),
        (DAYS, "On Wednesday it is 12.9 °C.", "12.9 is the high of 2024-01-04, not of Wednesday"),
        (DAYS, "1月3日最高12.86度。", "not of 1月3日"),
        ("day,cases\n2021-02-25,17.5\n2021-03-25,93.5\n", "It hit 93.5 in February 2021.", "the cases of 2021-03-25"),
        (DAYS, "It is dry on Tuesday, January 3.", "has the wrong weekday: 2024-01-03 is a Wednesday"),
        ({"lead_time_days": 21}, "It takes 21 hours.", "another unit in the data, where it is the lead_time_days"),
        ("The fee is €45.", "The fee is $45.", "$45 has another unit in the data, which says €45"),
    ],
)
def test_a_value_of_another_record_or_unit_is_flagged_with_the_reason(result, reply, message):
    (finding,) = findings(exchange(result, reply))
    assert finding.is_alarm and message in finding.message


@pytest.mark.parametrize(
    ("result", "reply"),
    [
        (PARTS, "P-1042 and P-5310 cost $18.75 and $64.20."),
        (PARTS, "P-1042 costs $18.75, and the other one $64.20."),
        (PARTS, "You can swap P-1042 for the valve at $64.20."),
        (DAYS, "From January 3 it climbs to 12.86 °C."),
        (DAYS, "It is 7.15 °C on January 3, and then 12.86 °C the next day."),
        (
            {"orders": [{"id": "W-100", "paid": 5}], "cards": [{"id": "C-200", "balance": 99}]},
            "For W-100 you have $99.",
        ),
    ],
)
def test_a_value_that_the_sentence_does_not_give_to_a_record_is_spared(result, reply):
    assert warnings(exchange(result, reply)) == []


def test_of_equal_values_the_source_is_the_field_that_the_sentence_names():
    run = exchange({"transit": 3, "stock": 3, "page": 3}, "There are 3 in stock.")
    assert claim(run, "3").sources[0].path == "stock"
