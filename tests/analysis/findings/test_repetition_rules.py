"""The same call again: loop, repeated_write and inconsistent_result."""

import pytest
from builders import Script
from cases import alarms, found, severities

from agentsight_tui.analysis.conversation import Conversation
from agentsight_tui.analysis.repetition import LoopWatch


def story(*calls):
    script = Script().user("Please see to it.")
    for call in calls:
        script.call(*call)
    return script.reply("Here you are.")


def test_the_same_call_and_result_is_a_loop_whatever_the_clocks_and_request_ids():
    calls = [("find_room", {"day": "mon", "nonce": n}, {"free": [], "at": f"2027-03-01T10:00:1{n}Z"}) for n in range(4)]
    [finding] = alarms(story(*calls))
    assert finding.message == 'find_room("mon") was called 4 times with the same result'


def test_a_cycle_is_one_loop():
    [finding] = alarms(story(*[("search", {"q": "x"}, "a"), ("open_page", {"n": 1}, "b")] * 3))
    assert "search and open_page 3 times" in finding.message


TEST = ("bash", {"command": "pytest"}, "1 failed")
SPARED = {
    "paging": [("list_rooms", {"page": n}, {"rooms": []}) for n in range(5)],
    "polling": [("get_job", {"id": 1}, {"progress": n}) for n in (10, 60, 100)],
    "slow polling": [("get_job", {"id": 1}, {"state": s}) for s in ("queued", "queued", "queued", "done")],
    "pauses": [c for n in range(4) for c in (("sleep", {"s": 5}, "ok"), ("get_job", {"id": 1}, {"progress": n}))],
    "new work": [c for n in range(3) for c in (TEST, ("bash", {"command": f"sed -i s/a/{n}/ x.py"}, ""))],
    "other records": [("delete_row", {"id": f"{n}" * 8 + "-aaaa-bbbb-cccc-" + "d" * 12}, "ok") for n in range(3)],
    "a write between": [
        ("get_seat", {}, {"seat": "A"}),
        ("change_seat", {"to": "B"}, "ok"),
        ("get_seat", {}, {"seat": "B"}),
    ],
    "clocks": [("get_acct", {"id": 1}, {"owner": "Bo", "timestamp": n, "request_id": f"r{n}"}) for n in (1, 2)],
    "another form": [("get_acct", {"id": 1}, {"balance": b}) for b in ("1150", "1,150.00")],
    "another moment": [("get_rate", {"timestamp": n}, {"rate": n}) for n in (1, 2)],
    "a failed read": [("get_acct", {"id": 1}, r) for r in ({"error": "busy"}, {"balance": 5})],
    "a failed write": [("issue_refund", {"id": 1}, r) for r in ({"error": "busy"}, {"ok": True})],
    "hand-offs": [("transfer_to_agent", {"name": "billing"}, "ok")] * 2,
    "two reads": [("refund_status", {"id": 1}, {"paid": True})] * 2,
    "undone": [("book_room", {"n": 1}, "ok"), ("cancel_booking", {"n": 1}, "ok"), ("book_room", {"n": 1}, "ok")],
}


@pytest.mark.parametrize("name", SPARED)
def test_ordinary_repetition_raises_no_alarm(name):
    assert alarms(story(*SPARED[name])) == []


def test_the_watch_speaks_on_the_third_call():
    watch = LoopWatch()
    assert [watch.add("get", {"a": 1}, "same") for _ in range(3)] == [(), (), (0, 1, 2)]


def test_the_same_reply_over_and_over_is_a_loop():
    script = Script()
    for message in ("Hello", "My card is lost", "Block it"):
        script.user(message).reply("Please choose an option from the menu.")
    assert "same reply 3 times" in alarms(script, "loop")[0].message


@pytest.mark.parametrize("name", ["issue_refund", "sendEmail", "mcp__crm__create_ticket", "charge_card", "发送短信"])
def test_a_write_that_succeeds_twice_is_flagged(name):
    calls = [(name, {"to": "C-7", "request_id": n}, {"receipt": f"R-{n}"}) for n in (1, 2)]
    assert severities(story(*calls), "repeated_write") == ["error"]


def test_a_write_that_an_earlier_turn_made_counts():
    refund = ("issue_refund", {"order": "A-1"}, "ok")
    first = story(refund).run()
    [finding] = alarms(story(refund), conversation=Conversation(earlier=(first,)))
    assert (finding.kind, finding.related_run) == ("repeated_write", first.id)


def test_a_write_that_the_user_asked_for_again_is_spared():
    script = story(("send_code", {"to": "me"}, "ok")).user("Send it again.").call("send_code", {"to": "me"}, "ok")
    assert not found(script.reply("Sent."), "repeated_write")


@pytest.mark.parametrize(
    ("name", "results", "words"),
    [
        (
            "get_balance",
            ({"owner": "Bo", "balance": 120}, {"owner": "Bo", "balance": 210}),
            "balance 120, and then 210",
        ),
        ("weather", ({"sky": "sun"}, {"sky": "snow"}), 'sky "sun", and then "snow"'),
        ("lookup_fare", ("The fare is 40 euros.", "The fare is 55 euros."), '"40", and then "55"'),
    ],
)
def test_the_same_read_with_another_value_is_inconsistent(name, results, words):
    [finding] = alarms(story(*[(name, {"of": "x"}, result) for result in results]))
    assert finding.kind == "inconsistent_result"
    assert words in finding.message
