"""What any span may say about its whole run: who it was for, which build made it, and how it was scored."""

from collections.abc import Iterator, Sequence

from ..runs import Evaluation
from ..spans import Span
from ..values import Json, as_float, as_int, as_text, text_of
from .agentsight import CONFIG_PREFIX
from .hints import TRACELOOP_PROPERTY

USER_KEYS = ("user.id", "enduser.id", "gen_ai.user.id", f"{TRACELOOP_PROPERTY}user_id", "ai.telemetry.metadata.userId")
_HARNESS_KEYS = {
    "service.version": "service_version",
    "deployment.environment.name": "environment",
    "deployment.environment": "environment",
    "gen_ai.agent.version": "agent_version",
    "gen_ai.prompt.name": "prompt_name",
    "gen_ai.prompt.version": "prompt_version",
    "llm.prompt_template.version": "prompt_version",
    "langfuse.release": "service_version",
    "langfuse.version": "agent_version",
    "langfuse.observation.prompt.name": "prompt_name",
    "langfuse.observation.prompt.version": "prompt_version",
    "langsmith.metadata.revision_id": "service_version",
    "mlflow.source.git.commit": "service_version",
    "smolagents.max_steps": "max_steps",
    "ai.settings.maxRetries": "max_retries",
}


def first_recorded(spans: Sequence[Span], keys: tuple[str, ...]) -> str | None:
    for span in spans:
        if not span.attributes.keys().isdisjoint(keys):
            return text_of(span.attributes, *keys)
    return None


def harness_configuration(spans: Sequence[Span]) -> dict[str, Json]:
    """The outermost span has the last word."""
    found: dict[str, Json] = {}
    for attributes in [span.attributes for span in reversed(spans)] + [span.resource for span in spans[:1]]:
        for key in sorted(_HARNESS_KEYS.keys() & attributes.keys()):
            name, value = _HARNESS_KEYS[key], attributes[key]
            if value is not None:  # some stores keep every value as text
                found[name] = as_int(value) if name.startswith("max_") else as_text(value)
    for span in reversed(spans[:8]):
        if CONFIG_PREFIX in "".join(span.attributes):
            for key, value in span.attributes.items():
                if key.startswith(CONFIG_PREFIX):
                    found[key.removeprefix(CONFIG_PREFIX)] = value
    return dict(sorted(found.items()))


def evaluations(spans: Sequence[Span]) -> Iterator[Evaluation]:
    for span in spans:
        for event in span.events:
            if event.name == "gen_ai.evaluation.result":
                said = event.attributes
                yield Evaluation(
                    span.span_id,
                    as_text(said.get("gen_ai.evaluation.name")),
                    as_float(said.get("gen_ai.evaluation.score.value")),
                    text_of(said, "gen_ai.evaluation.score.label"),
                    text_of(said, "gen_ai.evaluation.explanation"),
                )


def span_error(span: Span) -> str | None:
    """Why the span failed, in a line; empty if it does not say."""
    if not span.failed and "error.type" not in span.attributes:
        return None
    for event in reversed(span.events):
        if event.name.endswith("exception"):
            said = [as_text(event.attributes.get(f"exception.{key}")) for key in ("type", "message")]
            return ": ".join(filter(None, said))
    return span.status_message.partition("Traceback (most")[0].strip() or as_text(span.attributes.get("error.type"))
