import msgspec
import pytest
from builders import Script
from customers import PRIVATE, support_call

from agentsight_tui.analysis.diagnosis import Options, diagnose
from agentsight_tui.analysis.diff import diff
from agentsight_tui.analysis.envelope import envelope_of
from agentsight_tui.analysis.redaction import RedactionSettings


def baseline(script):
    return envelope_of(diagnose(script.run(), Options(redaction=RedactionSettings())).run)


@pytest.mark.parametrize("side", [diagnose, envelope_of])
def test_a_redacted_baseline_and_an_unredacted_rerun_do_not_differ(side):
    assert diff(baseline(support_call()), side(support_call().run())).changes == ()
    assert diff(side(support_call().run()), baseline(support_call())).changes == ()


@pytest.mark.parametrize("side", [diagnose, envelope_of])
def test_a_masked_value_that_changed_in_one_place_shows_and_is_not_revealed(side):
    result = diff(baseline(support_call()), side(support_call(sent_to="other@post.example").run()))
    assert [(c.path, c.before, c.after) for c in result.rows[result.first].changes] == [
        ("get_receipt.sent_to", "[EMAIL_1]", "[EMAIL_2]")
    ]
    everything = msgspec.json.encode(result).decode()
    assert [value for value in (*PRIVATE, "other@") if value in everything] == []


def test_a_value_that_is_not_masked_shows_as_it_is():
    result = diff(baseline(support_call()), diagnose(support_call(total=48.5).run()))
    assert [(change.before, change.after) for change in result.rows[result.first].changes] == [(84.5, 48.5)]


def test_placeholders_that_were_numbered_in_another_order_are_no_change():
    def run(order):
        calls = [{"name": "get", "arguments": {"n": n}, "result": {"email": f"user{n}@post.example"}} for n in order]
        return Script().user("Who?").calls(*calls).reply("First user1@post.example, then user2@post.example.")

    assert diff(baseline(run((1, 2))), diagnose(run((2, 1)).run())).changes == ()
