"""An envelope as a page. What the recording lacks is said, not left out."""

from collections.abc import Iterator

import msgspec

from ...analysis.effects import effect_of
from ...analysis.plurals import counted
from ...analysis.wording import show
from ...loaders.envelopes import Action, Call, Envelope, Input, Search, Setup, envelope_text
from ...loaders.values import Json, as_dict, as_list, as_text, encode
from ..lines import Line, line
from ..page import Page, Row, Section, row
from .wording import run_name, step_label

_NOT_RECORDED = row(("not recorded", "dim"), lead=line("  "))
_LONGEST_RESULT = 240


def envelope_page(envelope: Envelope) -> Page:
    """A step's row links to its entry."""
    several = len(envelope.setups) > 1
    sections: list[Section] = []
    latest: dict[str, Setup] = {}
    for setup in envelope.setups or (Setup(calls=0),):
        whose = f"  {setup.agent or 'agent'}{', later' * (setup.agent in latest)}, {counted(setup.calls, 'call')}"
        for title, rows in _setup_parts(setup, latest.get(setup.agent)):
            sections.append(Section(line((title, "heading"), (whose if several else "", "dim")), rows))
        latest[setup.agent] = setup
    parts = {
        "Retrieval": [each for step in envelope.steps if isinstance(step, Search) for each in _search(step)],
        "Harness": [
            *_fields(envelope.harness),
            *(_item(step_label(step), step) for step in envelope.steps if isinstance(step, Action)),
        ],
        "Input": [_item(line(step.text), link=step) for step in envelope.steps if isinstance(step, Input)],
        "State that tools read": _reads(envelope),
    }
    sections += [Section(line((title, "heading")), rows or [_NOT_RECORDED]) for title, rows in parts.items()]
    return Page(line(f"Envelope of {run_name(envelope)}"), sections, text=envelope_text(envelope))


def _setup_parts(setup: Setup, earlier: Setup | None) -> Iterator[tuple[str, list[Row]]]:
    """Of an agent's later settings, only those that moved."""
    if not earlier or (setup.model, setup.snapshot) != (earlier.model, earlier.snapshot):
        yield "Model", _fields({"model": setup.model, "snapshot": setup.snapshot})
    if not earlier or setup.sampling != earlier.sampling:
        yield "Sampling", _fields(setup.sampling or {}) or [_NOT_RECORDED]
    if not earlier or setup.system_prompt != earlier.system_prompt:
        lines = setup.system_prompt.split("\n") if setup.system_prompt else []
        yield "System prompt", [_item(line(text)) for text in lines] or [_NOT_RECORDED]
    if not earlier or setup.tools != earlier.tools:
        rows: list[Row] = []
        for tool in setup.tools or ():
            rows.append(_item(line((tool.name, "tool"), "  ", tool.description)))
            rows += _parameters(tool.parameters)
            if tool.output_schema:
                rows.append(row((_spaced(tool.output_schema), "dim"), lead=line(("    returns ", "dim"))))
        yield "Tools", rows or [_NOT_RECORDED if setup.tools is None else _item(line(("none", "dim")))]


def _parameters(schema: Json) -> Iterator[Row]:
    """A field to a row: its type and description, and then whatever else the schema says of it."""
    required = as_list(as_dict(schema).get("required"))
    for name, field in as_dict(as_dict(schema).get("properties")).items():
        said = as_dict(field)
        rest = {key: value for key, value in said.items() if key not in ("type", "description", "title")}
        kind = " ".join(filter(None, [as_text(said.get("type")), "" if name in required else "(optional)"]))
        yield row(
            *((name, "key"), (f" {kind}  ", "dim"), as_text(said.get("description"))),
            (f"  {_spaced(rest)}" if rest else "", "dim"),
            lead=line("    "),
        )


def _item(text: Line, link: object = None) -> Row:
    return row(*text, lead=line("  "), link=link)


def _fields(fields: dict[str, Json]) -> list[Row]:
    width = max(map(len, fields), default=0) + 2
    return [
        row(("not recorded", "dim") if value is None else as_text(value), lead=line("  ", (key.ljust(width), "key")))
        for key, value in fields.items()
    ]


def _search(step: Search) -> Iterator[Row]:
    yield _item(step_label(step), step)
    for rank, each in enumerate(step.documents, 1):
        score = "no score" if each.score is None else f"score {each.score:.4g}"
        facts = f"  {score}  {f'hash {each.hash}' if each.hash else 'text not recorded'}  "
        yield row((each.id or "no id", "key"), (facts, "dim"), show(each.text or "", 160), lead=line(f"    {rank} "))


def _reads(envelope: Envelope) -> list[Row]:
    rows: list[Row] = []
    for step in envelope.steps:
        if isinstance(step, Call) and effect_of(step.name, step.arguments) != "write":
            result = step.error or (_spaced(step.result) if step.has_result else "not recorded")
            shown = result if len(result) <= _LONGEST_RESULT else result[:_LONGEST_RESULT] + "…"
            rows += [_item(step_label(step), step), row((shown, "dim"), lead=line("    "))]
    return rows or ([] if "path" in envelope.unrecorded else [_item(line(("none", "dim")))])


def _spaced(value: Json) -> str:
    return msgspec.json.format(encode(value), indent=0)
