"""The terms that a run's summary can answer. Each turns its value into a test, or raises ValueError."""

import operator
import re
from collections.abc import Callable, Collection, Iterable
from functools import partial

from ...loaders.spans import EARLIEST_REAL_TIME_NS
from ..summary import RunSummary
from .moments import parse_moment
from .names import Names
lazy from ...analysis.findings import RULES

type Test = Callable[[RunSummary], bool]
type Term = Callable[[Names, int], Test]  # given the value and the time now

_STATES: dict[str, Test] = {
    "flagged": lambda run: run.is_flagged,
    "quiet": lambda run: not run.is_flagged and not run.failure,
    "error": lambda run: run.severity == "error",
    "warning": lambda run: run.severity == "warning",
    "complete": lambda run: run.status == "complete",
    "running": lambda run: run.status == "running",
    "incomplete": lambda run: run.status == "incomplete",
}
_LAYERS = ("model", "tool", "harness")
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq}
_AMOUNT = re.compile(r"(>=|<=|>|<|=)?\$?(\d{1,3}(?:,\d{3})+|\d+\.?\d*|\.\d+)([a-z]*)")
_COUNTS = {"": 1, "k": 1e3, "m": 1e6}
_NANOSECONDS = {"": 1e9, "ms": 1e6, "s": 1e9, "m": 60e9, "min": 60e9, "h": 3600e9, "d": 86_400e9}


def _chosen(value: Names, choices: Collection[str]) -> set[str]:
    for pattern in value.patterns:
        if not any(map(Names((pattern,)).include, choices)):
            raise ValueError(f"{pattern!r} is not one of {', '.join(choices)}")
    return set(filter(Names(value.patterns).include, choices))


def _state(value: Names, _: int) -> Test:
    tests = [_STATES[state] for state in _chosen(value, _STATES)]
    return lambda run: any(test(run) for test in tests)


def _kind(value: Names, _: int) -> Test:
    """`loop@get_part` is a loop on that tool, and not just a loop in a run that calls it."""
    wanted: list[tuple[set[str], Names | None]] = []
    for kind, at, tool in (pattern.partition("@") for pattern in value.patterns):
        wanted.append((_chosen(Names((kind,)), sorted(RULES)), Names((tool,), value.is_literal) if at else None))
    return lambda run: any(
        finding.kind in kinds and (tools is None or tools.include(finding.tool))
        for finding in run.findings
        for kinds, tools in wanted
    )


def _cause(value: Names, _: int) -> Test:
    layers = _chosen(value, _LAYERS)
    return lambda run: bool(run.hypotheses) and run.hypotheses[0].layer in layers


def _named(names_of: Callable[[RunSummary], Iterable[str | None]], before: str = "", after: str = "") -> Term:
    def term(value: Names, _: int) -> Test:
        include = value.widened(before, after).include
        return lambda run: any(map(include, names_of(run)))

    return term


def _measured(measure: Callable[[RunSummary], float | None], units: dict[str, float], example: str) -> Term:
    def term(value: Names, _: int) -> Test:
        written = _AMOUNT.fullmatch(",".join(value.patterns).lower())
        if written is None or written[3] not in units:
            raise ValueError(f"write a comparison, such as {example}")
        compare, amount = _COMPARISONS[written[1] or "="], float(written[2].replace(",", "")) * units[written[3]]
        return lambda run: (own := measure(run)) is not None and compare(own, amount)

    return term


def _moment(value: Names, now_ns: int) -> int:
    return parse_moment(",".join(value.patterns), now_ns)


def _since(value: Names, now_ns: int) -> Test:
    since_ns = _moment(value, now_ns)
    return lambda run: _has_times(run) and run.end_ns >= since_ns


def _until(value: Names, now_ns: int) -> Test:
    until_ns = _moment(value, now_ns)
    return lambda run: _has_times(run) and run.start_ns <= until_ns


def _started(value: Names, now_ns: int) -> Test:
    first, dots, last = ",".join(value.patterns).partition("..")
    if not dots:
        raise ValueError("write two times, such as started:14:00..14:30")
    from_ns, to_ns = map(partial(parse_moment, now_ns=now_ns), (first, last))
    return lambda run: from_ns <= run.start_ns < to_ns


def _has_times(run: RunSummary) -> bool:
    return run.start_ns >= EARLIEST_REAL_TIME_NS


def _tokens(run: RunSummary) -> int | None:
    recorded = [count for count in (run.input_tokens, run.output_tokens) if count is not None]
    return sum(recorded) if recorded else None


def _duration(run: RunSummary) -> int | None:
    return run.end_ns - run.start_ns if _has_times(run) else None


TERMS: dict[str, Term] = {
    "is": _state,
    "kind": _kind,
    "cause": _cause,
    "tool": _named(lambda run: run.tools),
    "model": _named(lambda run: run.models, "*", "*"),
    "user": _named(lambda run: [run.user_id]),
    "session": _named(lambda run: [run.conversation_id]),
    "service": _named(lambda run: [run.service]),
    "version": _named(lambda run: [run.version]),
    "agent": _named(lambda run: [run.name]),
    "run": _named(lambda run: [run.id], after="*"),
    "source": _named(lambda run: [run.source], "*", "*"),
    "since": _since,
    "until": _until,
    "started": _started,
    "tokens": _measured(_tokens, _COUNTS, "tokens:>50k"),
    "cost": _measured(lambda run: run.cost, {"": 1}, "cost:>0.10"),
    "duration": _measured(_duration, _NANOSECONDS, "duration:>30s"),
    "calls": _measured(lambda run: run.tool_calls, _COUNTS, "calls:>=10"),
}
