"""What an outer span was given and what it gave back: the user's own words, and what the user got."""

from ..payloads import opens_a_container, parse_if_text
from ..spans import Span
from ..values import Json, as_list, first
from . import monocle
from .chat import ChatReader

_INPUTS = (
    "langfuse.trace.input",
    "input.value",
    "langfuse.observation.input",
    "mlflow.spanInputs",
    "traceloop.entity.input",
    "gen_ai.prompt",
)
_OUTPUTS = tuple(
    key.replace("input", "output").replace("Input", "Output").replace("prompt", "completion") for key in _INPUTS
)
_QUESTION = ("question", "query", "input", "prompt", "message", "task", "inputs", "input_args", "args")
_ANSWER = ("final_answer", "answer", "final_output", "output", "response", "result", "raw", "text", "outputs")
_LAYERS = 4


def task_in(prompt: str) -> str | None:
    """The task, in the prompt that CrewAI makes of it."""
    task, found, _ = prompt.lstrip().removeprefix("Current Task: ").partition("\n\nThis is the expected criteria")
    return task if found else None


def question(span: Span) -> str | None:
    return _text(first(span.attributes, *_INPUTS) or monocle.given(span), _QUESTION, None)


def answer(span: Span, chat: ChatReader) -> str | None:
    return _text(first(span.attributes, *_OUTPUTS) or monocle.returned(span), _ANSWER, chat)


def _text(value: Json, keys: tuple[str, ...], chat: ChatReader | None) -> str | None:
    for _ in range(_LAYERS):
        value = parse_if_text(parse_if_text(value))  # Langfuse encodes it twice
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        elif not isinstance(value, dict):
            break
        elif (inner := first(value, *keys)) or chat is None:
            value = inner
        else:
            last = chat.messages(as_list(value.get("messages"))[-1:] or value)[-1:]
            return next((said.text for said in last if said.role == "assistant" and not said.requests), None)
    return value if isinstance(value, str) and value.strip() and not opens_a_container(value) else None
