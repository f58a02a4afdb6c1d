"""`@agent` for the entry point and `@tool` for each tool. Without capture, guard or replay they change nothing."""

import inspect
import logging
from collections.abc import Callable, Collection, Generator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import partial, wraps
from time import time_ns
from typing import Any, cast, overload

from opentelemetry import context, trace

from ..loaders.conventions.agentsight import ACTION, CONFIG_PREFIX, DETAIL, OUTPUT
from ..loaders.payloads import parse
from ..loaders.playbooks import RESULT_LENGTH, RETURNED_TEXT
from ..loaders.values import decode
from . import switchboard
from .guard import Guard, Watch
from .tools import Tool, json_text

Config = Mapping[str, object] | Callable[[], Mapping[str, object]]

_tracer = trace.get_tracer("agentsight_tui.harness")
_watch: ContextVar[Watch | None] = ContextVar("watch", default=None)


class _Outcome:
    instead: Callable[[], object] | None = None  # is called in place of the function
    value: object = None  # what the caller gets


type Around = Callable[[tuple[object, ...], dict[str, object]], AbstractContextManager[_Outcome]]


@overload
def agent[F: Callable[..., Any]](function: F, /) -> F: ...
@overload
def agent[F: Callable[..., Any]](
    *, name: str | None = None, config: Config | None = None, guard: Guard | None = None
) -> Callable[[F], F]: ...
def agent(
    function: Any = None, /, *, name: str | None = None, config: Config | None = None, guard: Guard | None = None
) -> Any:
    """Make each call one run. `config` is the harness's settings, or a function that gives them, for diffs to show."""
    if function is None:
        return partial(cast("Any", agent), name=name, config=config, guard=guard)
    return _wrap(function, lambda _args, _kwargs: _run(name or function.__name__, config or {}, guard))


@overload
def tool[F: Callable[..., Any]](function: F, /) -> F: ...
@overload
def tool[F: Callable[..., Any]](*, name: str | None = None, ignore: Collection[str] = ()) -> Callable[[F], F]: ...
def tool(function: Any = None, /, *, name: str | None = None, ignore: Collection[str] = ()) -> Any:
    """Record each call, and put the tool under guard and replay.

    `name` is the one that the model uses. `ignore` names parameters that the model does not fill, such as a database.
    """
    if function is None:
        return partial(cast("Any", tool), name=name, ignore=ignore)
    described = Tool(function, name, ignore)
    wrapper = _wrap(function, partial(_call, described))
    switchboard.register(described)
    return wrapper


def _wrap(function: Callable[..., Any], around: Around) -> Callable[..., Any]:
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(f"{function.__name__} is a generator; decorate the function that consumes it")

    def plain(*args: object, **kwargs: object) -> object:
        with around(args, kwargs) as outcome:
            outcome.value = outcome.instead() if outcome.instead else function(*args, **kwargs)
        return outcome.value

    async def awaiting(*args: object, **kwargs: object) -> object:
        with around(args, kwargs) as outcome:
            outcome.value = outcome.instead() if outcome.instead else await function(*args, **kwargs)
        return outcome.value

    return wraps(function)(awaiting if inspect.iscoroutinefunction(function) else plain)


@contextmanager
def _run(name: str, config: Config, guard: Guard | None) -> Generator[_Outcome]:
    attributes = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name} | _safely({}, _settings, config)
    outcome, watch = _Outcome(), guard and Watch(guard)
    token = _watch.set(watch or _watch.get())
    with _span(f"invoke_agent {name}", attributes) as span:
        try:
            yield outcome
        except BaseException:
            if not (watch and watch.exceeded):
                raise
        finally:
            _watch.reset(token)
            output = {OUTPUT: outcome.value} if isinstance(outcome.value, str) else {}
            span.set_attributes(output)
            if player := switchboard.current():
                player.note_agent({**attributes, **output})
        if watch and watch.exceeded:
            raise watch.exceeded


def _settings(config: Config) -> dict[str, Any]:
    return {
        CONFIG_PREFIX + key: value if isinstance(value, (str, int, float)) else json_text(value)
        for key, value in (config() if callable(config) else config).items()
    }


@contextmanager
def _call(tool: Tool, args: tuple[object, ...], kwargs: dict[str, object]) -> Generator[_Outcome]:
    player, watch, outcome, start_ns = switchboard.player_for(tool), _watch.get(), _Outcome(), time_ns()
    written = _safely("null", lambda: json_text(tool.arguments(args, kwargs)))
    arguments = decode(written) if player or watch else None
    refusal = watch and watch.before(tool.name, arguments)
    naming = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool.name}
    outcome.instead = (lambda: refusal) if refusal else partial(player.answer, tool, arguments) if player else None
    result = failure = None
    try:
        with _span(f"execute_tool {tool.name}", naming | {"gen_ai.tool.call.arguments": written}) as span:
            yield outcome
            if player or watch or span.is_recording():
                result = _safely(None, _record_result, span, outcome.value)
    except Exception as error:
        failure = error
    if player:
        said = None if failure is None else f"{type(failure).__name__}: {failure}"
        player.note_call(tool.name, arguments, result, said, start_ns)
    seen = repr(failure) if failure is not None else parse(result or "") if watch else None
    if notice := refusal or (watch and _safely(None, watch.after, tool.name, arguments, seen)):
        with _span("guard", {ACTION: "override", DETAIL: f"the guard broke a loop of {tool.name}"}):
            outcome.value = notice
    elif failure is not None:
        raise failure


def _record_result(span: trace.Span, value: object) -> str:
    """Written out at once, since the harness may go on to change the value."""
    text = value if isinstance(value, str) else json_text(value)
    span.set_attributes({"gen_ai.tool.call.result": text, RESULT_LENGTH: len(text)})
    if isinstance(value, str):
        span.set_attribute(RETURNED_TEXT, True)
    return text


@contextmanager
def _span(name: str, attributes: dict[str, Any]) -> Generator[trace.Span]:
    """As the SDK's `start_as_current_span`, but a fault in any span processor stays in here."""
    span = _safely(trace.INVALID_SPAN, lambda: _tracer.start_span(name, attributes=attributes))
    token = context.attach(trace.set_span_in_context(span)) if span is not trace.INVALID_SPAN else None
    try:
        yield span
    except BaseException as error:
        _safely(None, span.record_exception, error)
        span.set_status(trace.StatusCode.ERROR, type(error).__name__)
        raise
    finally:
        if token:
            context.detach(token)
        _safely(None, span.end)


def _safely[T](fallback: T, function: Callable[..., T], *args: object) -> T:
    try:
        return function(*args)
    except Exception as error:
        logging.getLogger(__package__).warning("Capture left something out, because of a %s", type(error).__name__)
        return fallback
