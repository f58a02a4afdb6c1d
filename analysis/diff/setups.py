"""What differs in the settings of two runs: model, sampling, system prompt, tool catalog and harness.

Where both runs have one recorder, a setting that only one has was added or removed. Otherwise it is unknown.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from ...loaders.envelopes import Envelope, Setup
from ...loaders.values import Json, as_dict, as_text
from ..volatile import steady
from .catalogs import catalog, essentials
from .changes import Area, Change
from .sequences import unequal_pairs
from .values import fingerprint, value_changes

_AREAS: dict[Area, Callable[[Setup], Json]] = {
    "model": lambda setup: _recorded({"model": setup.model, "snapshot": setup.snapshot}),
    "sampling": lambda setup: _recorded(setup.sampling or {}),
    "system_prompt": lambda setup: setup.system_prompt,
    "tools": lambda setup: catalog(setup.tools or ()),
}


def compare_setups(a: Envelope, b: Envelope) -> tuple[list[Change], set[Area]]:
    """The changes, and the areas that could not be compared in full."""
    comparison = _Comparison(a.recorders == b.recorders)
    has_agents = any(len({setup.agent for setup in side.setups}) > 1 for side in (a, b))
    changes = [
        replace(change, agent=agent if has_agents else "")
        for agent, before, after in _by_agent(a.setups, b.setups)
        for change in comparison.of_agent(agent, before, after)
    ]
    if not (a.setups and b.setups):
        changes = []
        comparison.unknown.update(_AREAS)
    if not (a.harness and b.harness):
        comparison.unknown.add("harness")
    else:
        changes += comparison.of_values("harness", a.harness, b.harness, comparison.has_one_recorder)
    return changes, comparison.unknown


def _by_agent(a: Sequence[Setup], b: Sequence[Setup]) -> Iterator[tuple[str, list[Setup], list[Setup]]]:
    """Agents are paired by name. Frameworks name them differently, so the rest are compared as one."""
    named: defaultdict[str, tuple[list[Setup], list[Setup]]] = defaultdict(lambda: ([], []))
    for side, setups in enumerate((a, b)):
        for setup in setups:
            named[setup.agent][side].append(setup)
    yield from ((agent, *named[agent]) for agent in sorted(named) if all(named[agent]))
    rest_a, rest_b = ([setup for setup in side if not all(named[setup.agent])] for side in (a, b))
    if rest_a or rest_b:
        yield ", ".join(sorted({setup.agent for setup in rest_a + rest_b} - {""})), rest_a, rest_b


class _Comparison:
    def __init__(self, has_one_recorder: bool) -> None:
        self.has_one_recorder = has_one_recorder
        self.unknown: set[Area] = set()

    def of_agent(self, agent: str, a: list[Setup], b: list[Setup]) -> Iterator[Change]:
        if not (a and b):
            yield Change("model", "agent", agent if a else None, agent if b else None, "removed" if a else "added")
            return
        absence_is_fact = self.has_one_recorder and all(setup.is_whole for setup in a + b)
        for area, value_of in _AREAS.items():
            before, after = (_distinct([value_of(setup) for setup in side]) for side in (a, b))
            if not (before and after) and not ((before or after) and absence_is_fact and area != "model"):
                self.unknown.add(area)
                continue
            nothing: Json = "" if area == "system_prompt" else {}
            old, new = list(before.values()) or [nothing], list(after.values()) or [nothing]
            # A setting that changed part-way through only one run is held against the other's last.
            for in_a, in_b in unequal_pairs(list(before), list(after)):
                pair = old[-1 if in_a is None else in_a], new[-1 if in_b is None else in_b]
                yield from self.of_values(area, *pair, absence_is_fact)

    def of_values(self, area: Area, a: Json, b: Json, absence_is_fact: bool) -> list[Change]:
        if area == "system_prompt":
            return value_changes(area, "", a, b)
        before, after = as_dict(a), as_dict(b)
        if area == "tools":
            return value_changes(area, "", *self._of_catalogs(before, after, absence_is_fact))
        if area == "model" and not self.has_one_recorder:
            return self._of_models(before, after)
        if area == "model" or not absence_is_fact:
            before, after = self._shared(area, before, after)
        # A commit's hash or a seed looks random, but it is a setting.
        return value_changes(area, "", before, after, _as_it_is)

    def _of_models(self, a: dict[str, Json], b: dict[str, Json]) -> list[Change]:
        """Some recorders give the snapshot as the model, and some the model as the snapshot."""
        names_a, names_b = ([as_text(name).rpartition("/")[2] for name in side.values()] for side in (a, b))
        before, after = max(names_a, key=len), max(names_b, key=len)
        if before != after and (before in names_b or after in names_a):
            self.unknown.add("model")
            return []
        return value_changes("model", "model", before, after, _as_it_is)

    def _of_catalogs(self, a: dict[str, Json], b: dict[str, Json], absence_is_fact: bool) -> tuple[Json, Json]:
        a, b = dict(a), dict(b)
        for name in a.keys() & b.keys():
            # Some recorders give a tool's schema only in a run that calls it.
            if absence_is_fact and all("parameters" in as_dict(side[name]) for side in (a, b)):
                continue
            one, other = self._shared("tools", as_dict(a[name]), as_dict(b[name]))
            for part in one.keys() - {"description"}:
                one[part], other[part] = essentials(one[part], other[part])
            a[name], b[name] = one, other
        return a, b

    def _shared(self, area: Area, a: dict[str, Json], b: dict[str, Json]) -> tuple[dict[str, Json], dict[str, Json]]:
        if a.keys() != b.keys():
            self.unknown.add(area)
        return {key: a[key] for key in a if key in b}, {key: b[key] for key in b if key in a}


def _as_it_is(value: Json) -> Json:
    return value


def _distinct(values: list[Json]) -> dict[str, Json]:
    return {fingerprint(steady(value) if isinstance(value, str) else value): value for value in values if value}


def _recorded(values: dict[str, Json]) -> dict[str, Json]:
    return {key: value for key, value in values.items() if value not in (None, "")}
