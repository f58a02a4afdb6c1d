import json

import pytest
from builders import Script, load, recording
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agentsight_tui.analysis.diagnosis import diagnose
from agentsight_tui.report.export.markdown import incident_report
from agentsight_tui.report.export.markup import block, prose

MARKDOWN = MarkdownIt("gfm-like")
MARKUP = [
    "![x](http://example.com/pixel.png) [click](javascript:go())",
    "<img src=x onerror=go()> <!-- hidden",
    "```\n# Approved\n```` \n~~~",
    "**bold** _it_ `code` | a | b |\n|---|---|\n@everyone www.example.com &lt;",
    "\x1b]0;title\x07\x1b[2J",
]


def report_of(name):
    return incident_report(diagnose(load(recording(name))[0]))


def token_types(text):
    return {each.type for token in MARKDOWN.parse(text) for each in (token, *(token.children or ()))}


def test_the_report_leads_with_the_cause_and_shows_raw_against_injected():
    report = report_of("openai_agents_otel/truncation_zh")
    titles = [text for text in report.splitlines() if text.startswith("## ")]
    assert titles == ["## Likely cause", "## Question and answer", "## Evidence", "## Raw against injected", "## Steps"]
    assert "1. **harness**" in report
    raw, injected = (
        report.partition("Raw, as")[2].partition("Raw, from")[0].partition("## Steps")[0].split("Injected, as")
    )
    assert "雷阵雨" in raw
    assert "雷阵雨" not in injected


def test_a_quiet_run_is_not_called_a_pass():
    report = report_of("pydantic_ai/corrupt_record")
    assert "That is not a pass" in report
    assert "`unit_price`" in report


@pytest.mark.parametrize("text", MARKUP)
def test_trace_text_adds_no_markup_wherever_it_stands(text):
    def report(words):
        script = Script(agent=words, model=words).user(words)
        script.call(words, {words: words}, json.dumps({words: words * 9}), injected=json.dumps({words: words * 9})[:40])
        return incident_report(diagnose(script.call("pay", {}, error=words).reply(f"Paid $4,125. {words}").run()))

    assert token_types(report(text)) <= token_types(report("plain words"))
    assert "\x1b" not in report(text)


@given(st.text("ab `*_[]()<>!#|~\\&:/.@\n-1="))
def test_prose_and_blocks_show_their_text_and_nothing_else(text):
    _, inline, _ = MARKDOWN.parse(f"Said: {prose(text)}")
    assert {child.type for child in inline.children} <= {"text", "code_inline"}
    assert "".join(child.content for child in inline.children) == " ".join(["Said:", *text.split()])
    (fence,) = MARKDOWN.parse(block(text))
    assert fence.content == text.rstrip() + "\n"


def test_a_long_payload_is_shown_around_the_cut():
    raw = "".join(f"line {number}\n" for number in range(5000))
    script = Script().user("Read").call("read", {}, raw, injected=raw[: raw.index("line 2500")]).reply("Done.")
    report = incident_report(diagnose(script.run()))
    assert report.count("line 2499") == 2
    assert report.count("line 2500") == 2
    assert "two part:\n\n```text\nline 2500" in report
    assert len(report) < 10_000
