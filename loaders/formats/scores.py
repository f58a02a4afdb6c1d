"""A platform's scores of a run, as the events that the GenAI conventions have for them."""

from ..spans import Event
from ..values import Json


def score_event(name: Json, value: Json, explanation: Json) -> Event:
    is_number = isinstance(value, (int, float)) and not isinstance(value, bool)
    return Event(
        "gen_ai.evaluation.result",
        attributes={
            "gen_ai.evaluation.name": name,
            f"gen_ai.evaluation.score.{'value' if is_number else 'label'}": value,
            "gen_ai.evaluation.explanation": explanation,
        },
    )
