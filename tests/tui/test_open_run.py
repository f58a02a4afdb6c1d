import json

import pytest
from builders import Script, otlp_line, recording
from screens import exploring
from textual import events

from agentsight_tui.analysis.options import Options
from agentsight_tui.analysis.redaction.settings import RedactionSettings
from agentsight_tui.tui.keys import ACTIONS

CUT = recording("pydantic_ai/truncation_zh")
WIDE = (160, 45)


def priced():
    script = Script().user("Price 2 of the pump and one valve.").call("find_part", {"name": "pump"}, {"id": "P-1042"})
    script.call("get_part", {"id": "P-1042"}, {"price": 412.5}).call("get_valve", {}, {"price": 325})
    return script.reply("The total is $1,150.")


@pytest.mark.parametrize("size", [(80, 24), WIDE])
async def test_the_first_screen_shows_the_cut_field_and_the_invented_number(size):
    async with exploring(CUT, size=size) as user:
        raw, _, injected = user.line_with('"预警": ').partition("│")

        assert raw.lstrip().startswith("-")
        assert "预警" not in injected
        assert "✂ cut here" in user.text
        assert "? 24 unmatched" in user.text


async def test_n_and_p_walk_the_steps_and_f_goes_round_the_findings():
    async with exploring(CUT) as user:
        await user.press("p", "p")
        assert "Step 1 of 4: user" in user.text
        await user.press("p")
        assert "first step" in user.footer

        await user.press("n")
        assert "New in the context" in user.text
        visited = []
        for _ in range(3):
            await user.press("f")
            visited.append(user.line_with("Step ").split()[2])
        assert visited == ["3", "4", "3"]


async def test_a_value_is_followed_back_hop_by_hop_and_escape_retraces(tmp_path):
    async with exploring(priced().write(tmp_path / "a.jsonl")) as user:
        await user.press("enter")
        assert "2 × 412.5" in user.line_with("= $1,150")

        await user.press("enter")
        await user.click("get_part price, step", times=2)
        assert "get_part" in user.line_with("Step ")
        assert user.style_of("412.5").reverse

        trail = []
        for _ in range(2):
            await user.press("enter")
            trail.append(user.line_with("Step ").split()[5])
        assert trail == ["get_part", "find_part"]

        await user.press("escape", "escape", "escape", "escape")
        assert "The total is $1,150." in user.text


async def test_a_quiet_run_gets_no_tick_and_lists_what_its_answer_rests_on(tmp_path):
    async with exploring(priced().write(tmp_path / "a.jsonl"), size=WIDE) as user:
        cause = user.text.partition("invoke_agent")[0]

        assert "No finding" in cause
        assert "--reference" in cause
        assert "get_valve price" in cause


async def test_a_folded_part_of_a_cut_unfolds_with_enter():
    async with exploring(CUT, size=WIDE) as user:
        assert '"12:00"' not in user.text

        await user.press("enter", "enter")
        assert '"12:00"' in user.text


async def test_exact_text_attributes_and_plumbing_are_a_key_away():
    async with exploring(recording("langgraph_openinference/truncation"), size=WIDE) as user:
        rows = len(user.app.explorer.run.tree.items)
        await user.press("x")
        assert "exact text" in user.line_with("Step ")

        await user.press("x", "a")
        assert "input.value" in user.text
        await user.press("escape")
        assert "Raw: the tool returned" in user.text

        await user.press("A")
        assert len(user.app.explorer.run.tree.items) > rows
        assert "Raw: the tool returned" in user.text


async def test_search_goes_from_match_to_match_even_deep_in_a_payload(tmp_path):
    log = "\n".join(f"needle {n}" if n in (300, 900) else f"line {n}" for n in range(1000))
    script = Script().user("Read it").call("read", {}, log).reply("I saw a Needle.")
    async with exploring(script.write(tmp_path / "a.jsonl")) as user:
        await user.type("/needle")
        assert "is in 2 steps" in user.footer
        assert "needle 300" in user.text

        await user.press("n")
        assert "needle 900" in user.text
        await user.press("n")
        assert "Step 4 of 4" in user.text

        await user.press("escape", "p")
        assert "Step 3 of 4" in user.text
        await user.type("/absent")
        assert "is in no step" in user.footer


async def test_a_search_outlives_folding_the_plumbing_away():
    async with exploring(recording("langgraph_openinference/truncation"), size=WIDE) as user:
        await user.press("A", "p")
        await user.type("/135")
        await user.press("A", "n", "n")

        assert "Step 4 of 4" in user.text


async def test_the_wheel_scrolls_the_pane_under_the_pointer():
    async with exploring(CUT) as user:
        for _ in range(9):
            user.app.post_message(events.MouseScrollUp(None, 10, 20, 0, 0, 0, False, False, False))
        await user.sees('{"city": "杭州", "day": "明天"}')

        assert "Step 3 of 4" in user.text


async def test_a_long_payload_scrolls_to_both_ends_under_its_headings(tmp_path):
    script = Script().user("List").call("list", {}, [{"row": n} for n in range(20_000)]).reply("Done.")
    async with exploring(script.write(tmp_path / "a.jsonl")) as user:
        await user.press("p", "enter", "G")
        assert '{"row": 19999}' in user.lines[-3]
        assert "Raw: the tool returned" in user.lines[2]

        await user.press("k")
        assert '{"row": 19999}' in user.lines[-2]
        await user.press("g")
        assert "Arguments" in user.lines[2]


async def test_a_long_session_is_walked_turn_by_turn(tmp_path):
    script = Script()
    for turn in range(12):
        script.user(f"Question {turn}").call(f"tool_{turn}_", {}, "ok").reply("Done.")
    async with exploring(script.write(tmp_path / "a.jsonl"), size=WIDE) as user:
        assert "tool_11_()" in user.text
        assert "tool_10_()" not in user.text

        await user.press("[", "[", "l")
        assert "tool_10_()" in user.text
        await user.press("h")
        assert "tool_10_()" not in user.text


async def test_the_turns_of_a_conversation_are_a_key_apart():
    async with exploring(recording("langgraph_openinference/corrected_two_traces"), size=WIDE) as user:
        await user.press("g", "[")
        assert "user Price an order" in user.text

        await user.press("]")
        assert "user No, that's wrong" in user.text


async def test_a_growing_run_leaves_the_cursor_where_the_user_put_it(tmp_path):
    *early, last, root = priced().records()
    file = tmp_path / "a.jsonl"
    file.write_text(otlp_line(early))
    async with exploring(file, live=True, size=WIDE) as user:
        await user.press("p", "p")
        assert "Step 5 of 7: get_part" in user.text

        with file.open("a") as appended:
            appended.write(otlp_line([last, root]))
        await user.sees("Step 5 of 8: get_part")


async def test_a_result_that_turns_out_to_be_cut_opens_at_the_cut(tmp_path):
    rows = [{"row": number} for number in range(200)]
    script = Script().user("List").call("list", {}, rows, injected=json.dumps(rows)[:1500]).reply("Done.")
    *early, last, root = script.records()
    (tmp_path / "a.jsonl").write_text(otlp_line(early))
    async with exploring(tmp_path, live=True, size=WIDE) as user:
        await user.press("enter", "n")
        assert '{"row": 0}' in user.text

        (tmp_path / "b.jsonl").write_text(otlp_line([last, root]))
        await user.sees("✂ cut here")


async def test_under_a_hundred_columns_the_panes_are_views_to_go_into(tmp_path):
    priced().write(tmp_path / "a.jsonl")
    async with exploring(CUT, tmp_path) as user:
        views = []
        for key in ("enter", "enter", "escape", "escape"):
            await user.press(key)
            views.append(("Runs" in user.lines[1], "invoke_agent" in user.text))

        assert views == [(False, True), (False, False), (False, True), (True, False)]


async def test_the_detail_can_change_while_it_is_off_the_screen():
    async with exploring(CUT) as user:
        await user.press("z", "g", "n")
        await user.press("enter")

        assert "The user wrote" in user.text


async def test_zoom_tab_and_the_mouse():
    async with exploring(CUT, size=WIDE) as user:
        await user.press("tab", "z")
        assert "Likely cause" not in user.text
        assert "Raw: the tool returned" in user.text

        await user.press("z")
        await user.click("→ get_weather")
        assert "Step 2 of 4" in user.text
        await user.click("? help")
        assert "Keys" in user.lines[1]


@pytest.mark.parametrize("size", [(80, 24), WIDE])
async def test_trace_text_stays_text_under_every_key(tmp_path, monkeypatch, size):
    monkeypatch.chdir(tmp_path)
    nasty = '[/b][@click=app.quit]x[URL=http://h "\x1b]0;owned\x07\x9b31m\u202e'
    for _ in range(2):
        script = Script(agent=nasty, model=nasty).user(nasty).call(nasty, {nasty: nasty}, nasty * 9, injected=nasty * 3)
        script.reply(f"{nasty} $977").write(tmp_path / "a.jsonl")
    async with exploring(tmp_path / "a.jsonl", size=size) as user:
        assert "[/b][@click=app" in user.text
        for way_in in ([], ["enter"], ["enter", "enter"]):
            for action in ACTIONS.values():
                if action.id != "quit":
                    await user.press(*way_in, action.keys.split()[0])
                    assert user.text.replace("\n", "").isprintable(), action.id
                    assert "fault of ours" not in user.text, action.id
                    await user.press(*["escape"] * 6)


async def test_redaction_masks_every_pane_and_the_clipboard(tmp_path):
    script = Script().user("I am ana.lima@example.org").call("get_user", {"email": "ana.lima@example.org"}, "ok")
    file = script.reply("Mailed ana.lima@example.org.").write(tmp_path / "a.jsonl")
    Script().user("Hi").reply("Hello").write(file)
    async with exploring(file, size=WIDE, options=Options(redaction=RedactionSettings()), run=script.trace_id) as user:
        for key in ("p", "x", "a", "y", "i"):
            await user.press(key)
            assert "[EMAIL_1]" in user.text
            assert "ana.lima" not in user.text + user.app.clipboard


async def test_y_copies_the_result_and_offers_a_file_for_a_long_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    short, long = {"price": 5}, {"log": "line " * 20_000}
    script = Script().user("Go").call("short", {}, short).call("long", {}, long).reply("Done.")
    (tmp_path / "agentsight.txt").write_text("mine")
    async with exploring(script.write(tmp_path / "a.jsonl")) as user:
        await user.press("p", "y")
        assert "Too long for the clipboard" in user.footer
        await user.press("enter")
        assert "That file exists" in user.footer
        await user.type("2")

        await user.press("p", "p", "y")
        assert json.loads(user.app.clipboard) == short
    assert (tmp_path / "agentsight.txt").read_text() == "mine"
    assert json.loads((tmp_path / "agentsight.txt2").read_text()) == long
