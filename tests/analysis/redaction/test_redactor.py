import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentsight_tui.analysis.redaction import RedactionSettings
from agentsight_tui.analysis.redaction.redactor import Redactor

CUSTOMER = {
    "name": {"first_name": "Ingrid", "last_name": "Okafor"},
    "address": {"address1": "41 Quarry Bend", "city": "Tulsa", "country": "USA", "zip": "74103"},
    "email": "ingrid.o@post.example",
    "dob": "1971-03-09",
    "tier": "gold",
}
PRIVATE = ("Ingrid", "Okafor", "Quarry", "Tulsa", "74103", "ingrid.o", "1971")


def masked(*values, **settings):
    redactor = Redactor(RedactionSettings(**settings))
    redactor.learn(list(values))
    results = [redactor.mask(value) for value in values]
    return results if len(results) > 1 else results[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Write to jo.ng+shop@mail.example.org.", "Write to [EMAIL_1]."),
        ("邮箱是wang@example.cn，谢谢", "邮箱是[EMAIL_1]，谢谢"),
        ("GET /users?email=jo%40mail.example&page=2", "GET /users?email=[EMAIL_1]&page=2"),
        ("Ring +44 20 7946 0958 or (415) 555-0132", "Ring [PHONE_1] or [PHONE_2]"),
        ("我的手机是13812345678", "我的手机是[PHONE_1]"),
        ("My phone number is 020 7946 0958.", "My phone number is [PHONE_1]."),
        ("Card 4111 1111 1111 1111, or 4111111111111111", "Card [CARD_1], or [CARD_1]"),
        ("IBAN DE89 3704 0044 0532 0130 00", "IBAN [ACCOUNT_1]"),
        ("SSN 078-05-1120, 身份证11010519491231002X", "SSN [PERSONAL_ID_1], 身份证[PERSONAL_ID_2]"),
        ("key " + "sk-" + "proj-Ab3dEf6hIj9kLm2nOp5q" + " failed", "key [SECRET_1] failed"),
        ("curl -H 'Authorization: Bearer a1b2c3d4e5f6'", "curl -H 'Authorization: Bearer [SECRET_1]'"),
        ("Authorization: Basic dXNlcjpwYXNz\nAccept: */*", "Authorization: Basic [SECRET_1]\nAccept: */*"),
        ("Cookie: sid=9f8e7d6c5b; theme=dark\nHost: shop", "Cookie: [SECRET_1]\nHost: shop"),
        ("export STRIPE_API_KEY=zz91xk20pq77", "export STRIPE_API_KEY=[SECRET_1]"),
        ("DB_PASS=Zk29dkLw0q\nPWD=/srv/app2", "DB_PASS=[SECRET_1]\nPWD=/srv/app2"),
        ("Server=db;Uid=app;Pwd=Zk29dkLw0q;", "Server=db;Uid=app;Pwd=[SECRET_1];"),
        ("/a.pdf?X-Amz-Signature=9c1f0a77be3d4410aa&v=2", "/a.pdf?X-Amz-Signature=[SECRET_1]&v=2"),
        ("/a.pdf?sp=r&sig=Qm9vazRh%2Bc2VjcmV0%3D", "/a.pdf?sp=r&sig=[SECRET_1]"),
        ("[(b'host', b'shop'), (b'cookie', b'sid=9f8e7d')]", "[(b'host', b'shop'), (b'cookie', b'[SECRET_1]')]"),
        ("postgres://app:hunter2@db/shop", "postgres://app:[SECRET_1]@db/shop"),
        ("redis://app:admin@db, as admin", "redis://app:[SECRET_1]@db, as admin"),
        ("My password is tr0ub4dor!", "My password is [SECRET_1]"),
        (
            "My name is Ana Ruiz, and my zip code is 28236.",
            "My name is [NAME_1] [NAME_2], and my zip code is [ADDRESS_1].",
        ),
        ("I was born on March 9, 1971.", "I was born on [BIRTH_DATE_1]."),
        ("Ship to 12 Old Mill Road, Apt 4", "Ship to [ADDRESS_1], [ADDRESS_2]"),
        ("我叫王小明，住在杭州市文三路90号", "我叫[NAME_1]，住在[ADDRESS_1]"),
        ('File "/home/ingrid/app.py"', 'File "/home/[USER_1]/app.py"'),
        ("login --password s3cret1 --verbose", "login --password [SECRET_1] --verbose"),
        ("db:\n  password: hunter\n  port: 5432", "db:\n  password: [SECRET_1]\n  port: 5432"),
        ("I'm Ana Ruiz. From: Bo Lind <bo@post.example>", "I'm [NAME_1] [NAME_2]. From: [NAME_3] [NAME_4] <[EMAIL_1]>"),
        ("<firstName>Ana</firstName><plan>pro</plan>", "<firstName>[NAME_1]</firstName><plan>pro</plan>"),
        ('name,phone,plan\n"Ruiz, Ana",5550132,pro', 'name,phone,plan\n"[NAME_1], [NAME_2]",[PHONE_1],pro'),
        ("| Surname | Plan |\n|---|---|\n| Ruiz | pro |", "| Surname | Plan |\n|---|---|\n| [NAME_1] | pro |"),
        ("User(first_name='Ana', plan='pro')", "User(first_name='[NAME_1]', plan='pro')"),
        ("- **First name:** Ana\n- **Plan:** pro", "- **First name:** [NAME_1]\n- **Plan:** pro"),
    ],
)
def test_a_value_is_told_by_its_form_or_the_words_before_it(text, expected):
    assert masked(text) == expected


@pytest.mark.parametrize(
    "value",
    [
        "Order 5713490933 of 2024-05-20 costs $1,150.00; tracking 588172446488.",
        "The stamp is 1798891200000000000, the card 4111111111111112, the version 10.2.3.",
        "token = next_token(stream); password = form.password; x = a@b.dot(c)",
        "def login(\n    password: string\n)",
        "Give your name, address, phone\nThen wait, sit, relax",
        "git clone git@github.com:a/b.git; icon@2x.png",
        {"pass": "true", "first_pass": "3 of 12", "pwd": "/srv/app2", "required": ["api-key", "account_name"]},
        {"city": "杭州", "name": "Electric Kettle"},
        {"last_login": 1798891200, "lastSuccessfulLogin": "2027-01-02T12:00:00Z"},
        {"max_tokens": 4096, "next_page_token": "c2f9a1b77e", "logprobs": [{"token": "the"}]},
        {"server.address": "api.openai.com", "gen_ai.tool.name": "Lookup", "user.id": "4711"},
        {"properties": {"first_name": {"type": "string", "description": "The first name"}}},
        {"address": {"type": "object", "description": "Where to ship"}},
        {"email": None, "phone": "", "dob": "unknown", "alerts": {"email": "daily"}},
    ],
)
def test_what_is_not_personal_is_left_alone(value):
    assert masked(value) == value
    assert masked(json.dumps(value)) == json.dumps(value)


def wrapped(text, times):
    for _ in range(times):
        text = json.dumps({"content": text})
    return text


@pytest.mark.parametrize("depth", range(4))
@pytest.mark.parametrize("write", [json.dumps, repr, lambda value: f"Observation:\n{value!r}"])
def test_keys_are_found_at_any_depth_of_escaping_and_nothing_else_changes(write, depth):
    expected = {
        "name": {"first_name": "[NAME_1]", "last_name": "[NAME_2]"},
        "address": {"address1": "[ADDRESS_1]", "city": "[CITY_1]", "country": "USA", "zip": "[ADDRESS_2]"},
        "email": "[EMAIL_1]",
        "dob": "[BIRTH_DATE_1]",
        "tier": "gold",
    }
    assert masked(wrapped(write(CUSTOMER), depth)) == wrapped(write(expected), depth)


def test_escaped_chinese_and_accents_are_masked():
    text = wrapped(json.dumps({"姓名": "王小明", "last_name": "Müller", "note": "王小明\nMüller 到了"}), 1)
    assert json.loads(json.loads(masked(text))["content"]) == {
        "姓名": "[NAME_1]",
        "last_name": "[NAME_2]",
        "note": "[NAME_1]\n[NAME_2] 到了",
    }


def test_a_value_masked_under_a_key_is_masked_before_and_after_it_in_any_spelling():
    said, _, answered = masked("this is ingrid okafor", CUSTOMER, "INGRID, born 9 March 1971 (03/09/1971), in Tulsa")
    assert said == "this is [NAME_1] [NAME_2]"
    assert answered == "[NAME_1], born [BIRTH_DATE_1] ([BIRTH_DATE_1]), in [CITY_1]"


def test_a_name_that_an_address_or_a_user_id_spells_is_masked_too():
    assert masked("ana.ruiz@post.example is Ana Ruiz") == "[EMAIL_1] is [NAME_1] [NAME_2]"
    assert (
        masked('{"user_id": "bo_lind_17", "note": "Bo Lind"}') == '{"user_id": "[USER_1]", "note": "[NAME_1] [NAME_2]"}'
    )
    assert masked("sales.team@shop.example is the Sales Team") == "[EMAIL_1] is the Sales Team"


def test_a_name_is_a_persons_only_beside_other_personal_fields():
    assert masked({"customer": {"name": "Ana Ruiz"}}) == {"customer": {"name": "[NAME_1] [NAME_2]"}}
    assert masked({"name": "Ana Ruiz", "phone": "5550132"}) == {"name": "[NAME_1] [NAME_2]", "phone": "[PHONE_1]"}
    assert masked({"items": [{"name": "Desk Lamp"}]}) == {"items": [{"name": "Desk Lamp"}]}


def test_a_name_that_is_also_a_word_is_masked_only_as_a_name():
    _, text = masked({"first_name": "May", "last_name": "Brown"}, "May Brown may get the brown one on May 19.")
    assert text == "[NAME_1] [NAME_2] may get the brown one on May 19."


def test_a_short_or_everyday_value_is_masked_under_its_key_alone():
    record, text = masked('{"cvv": "123", "first_name": "User"}', '{"role": "user", "total": 123}')
    assert record == '{"cvv": "[SECRET_1]", "first_name": "[NAME_1]"}'
    assert text == '{"role": "user", "total": 123}'


@pytest.mark.parametrize("depth", range(3))
def test_a_masked_number_becomes_a_string_so_that_the_json_still_parses(depth):
    assert masked(wrapped('{"zip": 74103, "price": 1.74103}', depth)) == wrapped(
        '{"zip": "[ADDRESS_1]", "price": 1.74103}', depth
    )
    assert masked({"zip": 74103, "input_tokens": 74103}) == {"zip": "[ADDRESS_1]", "input_tokens": 74103}


def test_headers_are_masked_as_attributes_and_as_pairs():
    assert masked({"http.request.header.authorization": ["Bearer opaque-credential"]}) == {
        "http.request.header.authorization": ["Bearer [SECRET_1]"]
    }
    assert masked([{"name": "X-Api-Key", "value": "k81"}]) == [{"name": "X-Api-Key", "value": "[SECRET_1]"}]
    assert masked([["Host", "shop"], ["Cookie", "sid=9f8e7d"]]) == [["Host", "shop"], ["Cookie", "[SECRET_1]"]]


@pytest.mark.parametrize("marker", ["", "...[truncated]"])
@pytest.mark.parametrize("write", [json.dumps, repr])
def test_wherever_a_payload_is_cut_it_leaks_nothing_and_stays_the_start_of_the_whole(write, marker):
    whole = write(CUSTOMER)
    for length in range(len(whole)):
        raw, injected = masked(whole, wrapped(whole[:length] + marker, 1))
        kept = json.loads(injected)["content"].removesuffix(marker)
        assert raw.startswith(kept), (length, kept)


def test_a_cut_payload_with_no_whole_copy_leaks_nothing():
    whole = json.dumps(CUSTOMER)
    for length in range(len(whole)):
        text = masked(whole[:length])
        assert not any(value[:3] in text for value in PRIVATE), text


def test_what_a_cut_leaves_of_a_value_in_prose_is_masked():
    whole = "Please write to ingrid.okafor@post.example today"
    assert masked(whole, whole[:27] + "…", "…21 chars truncated…" + whole[25:]) == [
        "Please write to [EMAIL_1] today",
        "Please write to [EMAIL_…",
        "…21 chars truncated…] today",
    ]


def test_the_users_own_patterns_keys_and_exceptions():
    settings = {"patterns": {"member": r"member (M\d{5})"}, "keys": ("diagnosis",), "keep": ("help@shop.example",)}
    value = {"note": "member M20931 (M20931) has asthma; mail help@shop.example", "mainDiagnosis": "asthma"}
    assert masked(value, **settings) == {
        "note": "member [MEMBER_1] ([MEMBER_1]) has [DIAGNOSIS_1]; mail help@shop.example",
        "mainDiagnosis": "[DIAGNOSIS_1]",
    }


def test_what_the_users_own_pattern_matches_is_masked_however_short():
    assert (
        masked("door 41, ref AB123456", patterns={"door": r"door (\d+)", "ref": r"\d{6}"})
        == "door [DOOR_1], ref [REF_1]"
    )


def test_a_pattern_that_is_no_regular_expression_is_refused_by_name():
    with pytest.raises(ValueError, match="'member' is not a regular expression"):
        RedactionSettings(patterns={"member": "M("})


def test_masking_twice_changes_nothing_and_new_values_get_new_numbers():
    once = masked(json.dumps(CUSTOMER))
    assert masked(once, "a@b.example") == [once, "[EMAIL_2]"]


@given(st.text(), st.integers(0, 2))
def test_json_still_parses_whatever_stands_around_a_masked_value(text, depth):
    payload = masked(wrapped(json.dumps({"note": f"{text} ana@post.example {text}", "last_name": text}), depth))
    assert "ana@post.example" not in payload
    for _ in range(depth):
        payload = json.loads(payload)["content"]
    assert isinstance(json.loads(payload), dict)
