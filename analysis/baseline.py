"""The shapes that a known good run's results had, for `schema_drift` to hold other runs to."""

from collections.abc import Iterable

from ..loaders.runs import Run
from ..loaders.values import Json
from .calls import Call
from .outcomes import error_in
from .shapes import Shape, shape_of

type Baseline = dict[str, tuple[Shape, ...]]  # for each tool, the distinct shapes of its results


def baseline_of(run: Run) -> Baseline:
    return baseline_from((call.name, call.value) for call in map(Call, run.tool_steps) if call.succeeded)


def baseline_from(results: Iterable[tuple[str, Json]]) -> Baseline:
    """Takes (tool name, parsed result) pairs. Plain text and error bodies have no shape to keep."""
    baseline: Baseline = {}
    for name, result in results:
        if isinstance(result, (dict, list)) and error_in(result) is None:
            shape, known = shape_of(result), baseline.get(name, ())
            if shape not in known:
                baseline[name] = (*known, shape)
    return baseline
