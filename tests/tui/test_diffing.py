import pytest
from builders import Script, load, recording
from customers import PRIVATE, support_call
from screens import assert_snapshot, exploring, using

from agentsight_tui.analysis.diagnosis import Options
from agentsight_tui.analysis.diff import diff
from agentsight_tui.analysis.envelope import envelope_of
from agentsight_tui.analysis.redaction import RedactionSettings
from agentsight_tui.tui.diffing.alone import diff_app
from agentsight_tui.tui.settings import ScreenSettings

CLEAN, CORRUPT, CHANGED = (recording(f"pydantic_ai/{name}") for name in ("clean", "corrupt_record", "envelope_change"))
CLEAN_ID, CORRUPT_ID, CHANGED_ID = (load(path)[0].id for path in (CLEAN, CORRUPT, CHANGED))


def alone(a, b, **settings):
    """The screen of `diff A B`, for two saved envelopes."""
    one, other = envelope_of(a), envelope_of(b)
    screen = ScreenSettings(**{"ascii": False} | settings)
    return diff_app(diff(one, other), lambda: diff(other, one), (None, None), screen, RedactionSettings())


def selected(user):
    return next(line for line in user.lines[2:-1] if not line.startswith(" ") and line)


@pytest.mark.parametrize("size", [(80, 24), (160, 45)], ids=["80x24", "160x45"])
async def test_snapshots(size):
    screens = {"baselines": ["d"], "diff": ["enter"], "compare": ["escape", "c"], "envelope": ["escape", "v"]}
    async with exploring(CLEAN, CORRUPT, CHANGED, size=size, run=CORRUPT_ID) as user:
        for name, keys in screens.items():
            await user.press(*keys)
            assert_snapshot(f"diffing_{name}_{size[0]}x{size[1]}", user.text)
    async with using(alone(load(CLEAN)[0], load(CHANGED)[0]), size) as user:
        assert_snapshot(f"diffing_settings_{size[0]}x{size[1]}", user.text)


async def test_d_diffs_against_the_marked_run_and_a_and_b_go_into_the_runs_at_the_change():
    async with exploring(CLEAN, CORRUPT, CHANGED, run=CHANGED_ID) as user:
        await user.press("m")
        user.app.explorer.go_to(CORRUPT_ID)
        await user.sees(f"{CORRUPT_ID[:8]}  order_desk")
        await user.press("d")
        assert f"A {CHANGED_ID[:8]}" in user.lines[0]
        await user.press("f", "b")
        await user.sees('"unit_price": 46.2')
        await user.press("d")
        await user.press("f", "a")
        await user.sees('"unit_price": 64.2')


async def test_with_no_other_run_d_and_c_say_so():
    async with exploring(CLEAN) as user:
        await user.press("d")
        assert "no other run" in user.footer
        await user.press("c")
        assert "No other run" in user.footer


async def test_keys_go_from_change_to_change_unfold_and_swap():
    async with using(alone(load(CHANGED)[0], load(CORRUPT)[0])) as user:
        stops = []
        for _ in range(5):
            await user.press("n")
            stops.append(selected(user))
        for stop, text in zip(stops, ["temperature", "Always mention", "express", "get_part", "reply"], strict=True):
            assert text in stop
        await user.press("n")
        assert "No later change" in user.footer
        await user.press("p")
        assert "◀ first" in selected(user)
        assert "get_supplier" not in user.text
        await user.press("down", "enter")
        assert "get_supplier" in user.text
        await user.press("s")
        assert f"A {CORRUPT_ID[:8]}" in user.lines[0]
        assert "46.2 → 64.2" in user.text
        await user.press("u", "G")
        assert "get_shipping_quote" in user.text


async def test_a_saved_envelope_opens_as_its_page_and_escape_does_not_end_the_program():
    async with using(alone(load(CLEAN)[0], load(CORRUPT)[0])) as user:
        await user.press("a")
        assert f"Envelope of {CLEAN_ID[:8]}" in user.text
        await user.press("escape", "escape")
        assert "first divergence" in user.text


async def test_changed_chinese_words_stand_out_without_colour(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    a, b = (Script(f"你是客服。请用{language}回答。").user("你好").reply("好。").run() for language in ("中文", "英语"))
    async with using(alone(a, b)) as user:
        assert "- 你是客服。请用中文回答。" in user.line_with("+ 你是客服。请用英语回答。")
        marked = [each.text for strip in user.strips for each in strip if each.style and each.style.underline]
        assert marked == ["中文", "英语"]


async def test_trace_text_is_shown_as_text_and_every_mark_has_an_ascii_form():
    a, b = (Script().user("Hi").call("[b]get", {}, f"\x1b[2J[red]{n}").reply(f"It is {n}.").run() for n in (1, 2))
    async with using(alone(a, b, ascii=True)) as user:
        assert r"\x1b[2J[red]2" in user.text
        assert user.text.isascii()
        assert "? downstream" not in user.text


async def test_enter_on_the_odd_run_diffs_it_against_a_typical_one():
    async with exploring(CLEAN, CORRUPT, CHANGED, run=CLEAN_ID) as user:
        await user.press("c")
        await user.press("enter")
        assert f"A {CLEAN_ID[:8]} order_desk  B {CORRUPT_ID[:8]}" in user.lines[0]
        await user.press("escape", "b")
        await user.sees(f"{CORRUPT_ID[:8]}  order_desk")


async def test_the_envelope_says_what_was_not_recorded():
    async with exploring(recording("openai_otel_v2_no_content/clean"), size=(80, 40)) as user:
        await user.press("v")
        after = dict(zip(map(str.strip, user.lines), map(str.strip, user.lines[1:]), strict=False))
        assert [after[title] for title in ("System prompt", "Tools", "Input")] == ["not recorded"] * 3


async def test_a_redacted_explorer_masks_its_list_its_run_and_the_envelope(tmp_path):
    options = Options(redaction=RedactionSettings())
    async with exploring(support_call().write(tmp_path / "trace.jsonl"), options=options, size=(160, 45)) as user:
        shown = user.text
        await user.press("v")
        shown += user.text
    assert "[EMAIL_1]" in shown
    assert [value for value in PRIVATE if value in shown] == []


async def test_e_exports_a_redacted_report_and_never_over_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = support_call()
    taken = tmp_path / f"run-{script.trace_id[:8]}.md"
    taken.write_text("mine")
    async with exploring(script.write(tmp_path / "trace.jsonl")) as user:
        for key in ("e", "enter", "enter"):
            await user.press(key)
        assert "That file exists" in user.footer
        await user.press("ctrl+u")
        await user.type("report.md")
        assert "Masked 2 parts of addresses" in user.text
    assert taken.read_text() == "mine"
    report = (tmp_path / "report.md").read_text()
    assert "[EMAIL_1]" in report
    assert [value for value in PRIVATE if value in report] == []
