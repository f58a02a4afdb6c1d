import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentsight_tui.analysis.entities import entities_in
from agentsight_tui.analysis.entities.reading import read_data, read_prose


@pytest.mark.parametrize(
    ("text", "written", "kind", "key"),
    [
        ("It is $1,150.00 now", "$1,150.00", "amount", "1150"),
        ("Das macht 1.150,00 €.", "1.150,00 €", "amount", "1150"),
        ("Cela fait 1\u202f150,50 EUR", "1\u202f150,50 EUR", "amount", "1150.5"),
        ("Das macht 1.150 €.", "1.150 €", "amount", "1150"),
        ("CHF 1'150.25", "CHF 1'150.25", "amount", "1150.25"),
        ("It is ₹1,23,456", "₹1,23,456", "amount", "123456"),
        ("It is $2.5M", "$2.5M", "amount", "2500000"),
        ("rund 1,5 Mio. €", "1,5 Mio. €", "amount", "1500000"),
        ("销量1.68万件", "1.68万", "number", "16800"),
        ("共3亿5000万元", "3亿5000万元", "amount", "350000000"),
        ("一共一万六千八百元", "一万六千八百", "amount", "16800"),
        ("还有两百零五件", "两百零五", "number", "205"),
        ("有三个", "三", "number", "3"),
        ("占百分之八十五", "百分之八十五", "number", "85"),
        ("气温２４摄氏度", "２４", "number", "24"),
        ("It takes two hundred and five days", "two hundred and five", "number", "205"),
        ("It has a 5000mAh battery", "5000", "number", "5000"),
        ("It takes 2 hours 30 minutes", "2 hours 30 minutes", "number", "150"),
        ("It came on 19 May", "19 May", "date", "05-19"),
        ("It came on Sunday, May 19th, 2024.", "Sunday, May 19th, 2024", "date", "2024-05-19"),
        ("am 19.05.2024", "19.05.2024", "date", "2024-05-19"),
        ("am 19. März 2024", "19. März 2024", "date", "2024-03-19"),
        ("on 5/19/24", "5/19/24", "date", "2024-05-19"),
        ("since 2014, May", "2014, May", "date", "2014-05"),
        ("将于2024年5月19日送达", "2024年5月19日", "date", "2024-05-19"),
        ("五月十九号到", "五月十九号", "date", "05-19"),
        ("at 3:30 p.m. sharp", "3:30 p.m", "time", "15:30"),
        ("um 14.30 Uhr", "14.30", "time", "14:30"),
        ("下午三点半出发", "下午三点半", "time", "15:30"),
        ("for order #W1885024.", "#W1885024", "id", "w1885024"),
        ("booking 4OG6T8 is", "4OG6T8", "id", "4og6t8"),
        ("零件P-1042缺货", "P-1042", "id", "p-1042"),
        ("it is `ORD-88213`", "ORD-88213", "id", "ord-88213"),
        ("call +1 555 123 4567.", "+1 555 123 4567", "id", "+1 555 123 4567"),
        ("(see https://a.example/b_(c)?d=1).", "https://a.example/b_(c)?d=1", "url", "https://a.example/b_(c)?d=1"),
        ("write to Ann.Lee@a.example.", "Ann.Lee@a.example", "email", "ann.lee@a.example"),
        ("write to [EMAIL_12].", "[EMAIL_12]", "email", "[email_12]"),
        ("It is made by Müller Bearings now", "Müller Bearings", "name", "müller bearings"),
        ("请联系王先生", "王先生", "name", "王先生"),
    ],
)
def test_a_value_is_read_whole_and_as_written(text, written, kind, key):
    (entity,) = read_prose(text)
    assert (entity.text, entity.kind, entity.key, entity.start) == (written, kind, key, text.index(written))


@pytest.mark.parametrize(
    "text",
    [
        "1. First\n2) Second\n### 3. Third\n- **Option 4:** more",
        "Go on to step 3, as in [2].",
        "Set `timeout = 30` there.\n```python\nx = 99\n```",
        "See lines 120-125 of [the file](src/a.py#L120-L125).",
        "This one is fine, and you may have one.",
        "请等一下，我有一点建议，十分感谢，万一不行再说。",
        "### 4. The Current Usage\n**What is Happening in Output:** it is fine.",
        "It grew in the 1990s.",
        "I'm 100% happy to help.",
        "The planets are:\n3. Mars\n4. Jupiter",
    ],
)
def test_numbering_code_and_idioms_are_no_entities(text):
    assert read_prose(text) == []


def test_a_german_date_may_open_a_line():
    assert [each.key for each in read_prose("Termine:\n3. April: Abreise")] == ["04-03"]


def test_both_ends_of_a_range_are_read():
    assert [each.key for each in read_prose("from May 19–21, 2024")] == ["2024-05-19", "2024-05-21"]
    assert [each.unit.symbol for each in read_prose("in 5-7 business days")] == ["day", "day"]
    assert [each.key for each in read_prose("on May 19 and 2 nights")] == ["05-19", "2"]


def test_commas_in_a_list_part_its_numbers():
    assert sorted(each.value for each in read_data("sizes [12,345]")) == [12, 345]


def test_answers_that_differ_only_in_form_have_the_same_entities():
    assert entities_in("$1,150.00 on May 19, 2024 at 2 PM") == entities_in("2024-05-19 14:00: 1.150,00 €")
    assert entities_in("$1,150.00") != entities_in("$1,150.01")


PIECES = [*"0123456789 .,:-/$€%#`[]\n年月日点万一十两İ²", "May", " pm", "e9", "UTC+", "h", "two ", "hundred", "@a.bc"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gives_entities_that_quote_it(text):
    read_data(text)
    for entity in read_prose(text):
        assert entity.text and text[entity.start : entity.end] == entity.text
