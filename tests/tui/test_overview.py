import pytest
from builders import START_NS, Script
from customers import PRIVATE, support_call
from screens import assert_snapshot, exploring

from agentsight_tui.analysis.options import Options
from agentsight_tui.analysis.redaction import RedactionSettings

MINUTE_NS = 60 * 10**9


def started(minute, user, version):
    script = Script(
        trace_id=f"{minute:04d}beef" * 4,
        start_ns=START_NS + minute * MINUTE_NS,
        attributes={"user.id": user},
        resource={"service.version": version},
    )
    return script.user(f"Question at {minute}")


def lookup(minute, field="items", version="1.0"):
    result = {field: [{"name": "bolt"}], "more": False}
    return started(minute, "u-1", version).call("find_part", {}, result, seconds=0.1 + minute / 100).reply("A bolt.")


def loop(minute, user, tool="search"):
    script = started(minute, user, "1.1")
    for _ in range(4):
        script.call(tool, {"q": "bolt"}, {"hits": ["none of use"]})
    return script.reply("I could not find it.")


def write(folder, *scripts):
    for script in scripts:
        script.write(folder / "a.jsonl")
    return folder


@pytest.fixture
def traces(tmp_path):
    quiet = [lookup(0), lookup(2), lookup(14), lookup(41, "results", "1.1"), lookup(55, "results", "1.2")]
    return write(tmp_path, *quiet, loop(42, "u-7"), loop(44, "u-7"), loop(45, "u-8", "browse"), loop(50, "u-9"))


def listed(user):
    return [int(run.id[:4]) for run in user.app.explorer.runs.items]


@pytest.mark.parametrize("size", [(80, 24), (160, 45)], ids=["80x24", "160x45"])
async def test_snapshots(traces, size):
    screens = {"findings": ["O"], "calls": ["tab"], "similar": ["escape", "r"]}
    async with exploring(traces, size=size) as user:
        for name, keys in screens.items():
            await user.press(*keys)
            assert_snapshot(f"overview_{name}_{size[0]}x{size[1]}", user.text)


@pytest.mark.parametrize(
    ("keys", "row", "runs"),
    [
        ([], "01-02 12:40 ", [45, 44, 42, 41]),
        ([], "↻ loop    ", [50, 45, 44, 42]),
        (["tab"], "browse", [45]),
        (["tab"], "gpt-4o-mini", [55, 50, 45, 44, 42, 41, 14, 2, 0]),
    ],
)
async def test_a_row_leads_to_the_runs_that_it_counts(traces, keys, row, runs):
    async with exploring(traces) as user:
        await user.press("O")
        await user.press(*keys)
        await user.click(row, times=2)
        await user.until(lambda: listed(user) == runs)
        assert user.app.screen is user.app.explorer


async def test_the_overview_is_of_the_filtered_runs_and_its_rows_keep_the_filter(traces):
    async with exploring(traces) as user:
        await user.type("/user:u-7,u-1")
        await user.press("O")
        assert "7 runs, 2 flagged" in user.lines[0]

        await user.click("↻ loop    ", times=2)
        await user.until(lambda: listed(user) == [44, 42])


async def test_a_new_shape_tells_when_and_in_which_version_it_came_and_leads_to_its_calls(traces):
    async with exploring(traces) as user:
        await user.press("O")
        await user.press("tab")
        assert user.line_with("then").split() == ["then", "2", "01-02", "12:41", "1.1", "+", "results", "−", "items"]

        await user.click("then", times=2)
        await user.press("down", "enter")
        assert user.app.explorer.runs.current.id.startswith("0041")
        assert user.app.explorer.run.tree.current.step.name == "find_part"


async def test_of_many_shapes_the_commonest_and_the_newest_are_listed(tmp_path):
    fields = [*"abcdefghijkl", "f", "f"]
    async with exploring(write(tmp_path, *map(lookup, range(20), fields, strict=False))) as user:
        await user.press("O")
        await user.press("tab")
        assert [shown.split()[-3] for shown in user.lines if "then" in shown] == list("bcdfjkl")
        assert "and 4 rarer shapes" in user.text


async def test_r_lists_the_other_runs_with_the_finding_on_that_tool_whatever_the_filter(traces):
    async with exploring(traces) as user:
        await user.type('/"Question at 50"')
        await user.press("r")
        assert "2 other runs of 8" in user.text
        assert "2027-01-02 12:42" in user.line_with("since")
        assert "u-7 ×2" in user.line_with("users")

        await user.press("enter")
        await user.until(lambda: user.app.explorer.runs.current.id.startswith("0044"))


async def test_r_says_when_no_other_run_has_it(tmp_path):
    async with exploring(write(tmp_path, lookup(0), loop(1, "u-1"))) as user:
        await user.press("r")
        assert "no other run has it" in user.text


async def test_redaction_holds_and_masked_users_are_not_taken_for_one(tmp_path):
    def call(email):
        script = support_call(attributes={"user.id": email})
        for _ in range(4):
            script.call("search", {"q": "Ingrid Okafor"}, {"Okafor": "none of use"})
        return script.reply("I could not find it.")

    calls = map(call, ("ingrid.o@post.example", "ingrid.o@work.example", "ingrid.o@home.example"))
    async with exploring(
        write(tmp_path, *calls), size=(160, 45), options=Options(redaction=RedactionSettings())
    ) as user:
        await user.press("r")
        seen = user.text
        assert user.line_with("users").split() == ["users", "masked"]

        await user.press("escape", "O")
        seen += user.text
        await user.click("address, dob", times=2)
        assert "in this shape" in user.text
        assert [word for word in PRIVATE if word in seen + user.text] == []
