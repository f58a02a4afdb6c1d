import pytest
from builders import START_NS, Script
from screens import NOW_NS, exploring

from agentsight_tui.tui.keys import ACTIONS

WIDE = (160, 45)


def quiet(minute, text=None, **options):
    return Script(start_ns=START_NS + minute * 60 * 10**9, **options).user(text or f"Question {minute}").reply("Fine.")


def flagged(minute):
    script = Script(start_ns=START_NS + minute * 60 * 10**9).user(f"Price {minute}?")
    return script.call("get_part", {}, {"price": 412.5}).reply("It costs $977.")


def selected(user):
    return user.app.explorer.runs.current.prompt


def write(folder, *scripts):
    for script in scripts:
        script.write(folder / "traces.jsonl")
    return folder


@pytest.mark.parametrize("size", [(80, 24), WIDE, (20, 4)])
async def test_an_empty_folder_says_what_it_waits_for_and_survives_every_key(tmp_path, size):
    async with exploring(tmp_path, live=True, size=size) as user:
        for action in ACTIONS.values():
            if action.id != "quit":
                await user.press(action.keys.split()[0], "escape")

        assert user.app.is_running
        assert user.app.screen is user.app.explorer
        await user.pilot.resize_terminal(80, 24)
        await user.sees("Waiting for traces in traces/")


async def test_the_list_follows_the_newest_run_until_the_user_moves(tmp_path):
    async with exploring(write(tmp_path, quiet(1)), live=True, size=WIDE) as user:
        write(tmp_path, quiet(2))
        await user.sees("user Question 2")

        await user.press("j")
        write(tmp_path, quiet(3), quiet(4))
        await user.sees("↑ 2 new")
        assert selected(user) == "Question 1"
        assert "user Question 1" in user.text

        await user.press("g")
        write(tmp_path, quiet(5))
        await user.sees("user Question 5")


async def test_the_selected_row_keeps_its_line_when_runs_arrive_above_it(tmp_path):
    async with exploring(write(tmp_path, *map(quiet, range(40))), live=True) as user:
        await user.press("j", "j", "j")
        before = user.lines.index(user.line_with("Question 36"))
        write(tmp_path, quiet(50), quiet(51))
        await user.sees("↑ 2 new")

        assert user.lines.index(user.line_with("Question 36")) == before


async def test_a_paused_list_holds_still_and_catches_up(tmp_path):
    async with exploring(write(tmp_path, quiet(1)), live=True) as user:
        await user.press("space")
        write(tmp_path, quiet(2))
        await user.sees("2 runs")
        assert "paused" in user.lines[0]
        assert "Question 2" not in user.text

        await user.press("space")
        assert "Question 2" in user.text


async def test_saved_runs_open_on_the_newest_flagged_one_and_f_goes_to_the_next(tmp_path):
    async with exploring(write(tmp_path, flagged(1), quiet(2), flagged(3), quiet(4))) as user:
        assert selected(user) == "Price 3?"
        assert "4 runs, 2 flagged" in user.lines[0]
        assert "It costs $977." in user.text

        await user.press("f")
        assert selected(user) == "Price 1?"
        await user.press("f")
        assert "No flagged run below" in user.footer


async def test_a_named_run_is_gone_into(tmp_path):
    named = quiet(1)
    async with exploring(write(tmp_path, named, flagged(2)), run=named.trace_id) as user:
        assert "user Question 1" in user.text

        await user.press("escape")
        assert "Price 2?" in user.text


async def test_the_filter_finds_a_run_by_a_word_in_a_payload_and_escape_clears_it(tmp_path):
    wanted = Script().user("Where is it?").call("get_order", {}, {"order": "ORD-88213"}).reply("Sent.")
    async with exploring(write(tmp_path, wanted, quiet(1), flagged(2))) as user:
        await user.type("/ORD-88213")
        await user.sees("1 of 3 runs")
        assert [run.id for run in user.app.explorer.runs.items] == [wanted.trace_id]

        await user.press("escape")
        await user.sees("Question 1")


async def test_a_filter_with_no_match_or_a_bad_term_says_so(tmp_path):
    async with exploring(write(tmp_path, quiet(1), quiet(2))) as user:
        await user.type("/nowhere")
        await user.sees("No run matches")

        await user.press("/", "ctrl+u")
        await user.type("tokens:>many")
        assert "many" in user.footer


async def test_runs_sort_by_duration(tmp_path):
    slow = Script().user("Slow one").reply("Fine.", seconds=9)
    async with exploring(write(tmp_path, slow, quiet(1), quiet(2))) as user:
        await user.type("sdur")

        assert "9.0 s Slow one" in user.lines[2]
        assert "by duration" in user.lines[1]


async def test_runs_with_no_agent_are_counted_and_shown_on_request(tmp_path):
    async with exploring(write(tmp_path, quiet(1), quiet(2), Script(agent="idle").span("GET /health"))) as user:
        assert "2 runs, 1 hidden" in user.lines[0]
        assert len(user.app.explorer.runs.items) == 2

        await user.press("H", "G", "enter")
        assert "GET /health" in user.text


async def test_damaged_lines_are_counted_with_a_list_behind_the_count(tmp_path):
    write(tmp_path, quiet(1))
    with (tmp_path / "traces.jsonl").open("a") as file:
        file.write('{"resourceSpans": [oops\n')
    write(tmp_path, quiet(2))
    async with exploring(tmp_path, size=(200, 20)) as user:
        assert "! 1 problem" in user.lines[0]

        await user.press("!")
        assert "traces.jsonl:3: " in user.text


async def test_the_clock_is_coarse(tmp_path):
    now = [NOW_NS]
    async with exploring(tmp_path, live=True, now=lambda: now[0]) as user:
        write(tmp_path, quiet(1))
        await user.sees("Question 1")
        arrival, headers = user.app.explorer.runs.snapshot.last_arrival_ns, set()
        for second in range(180):
            now[0] = arrival + second * 10**9
            user.app.explorer.header.redraw()
            headers.add(user.lines[0])

        assert len(headers) == 4
        assert "last span 2 min ago" in user.lines[0]
