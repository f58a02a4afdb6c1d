"""What the harness did without a span of its own, as the model calls around it show."""

from collections.abc import Iterator

from msgspec import Struct

from ..conventions.agentsight import TRUNCATED_EVENT, event_payload
from ..conventions.readings import AgentCall
from ..conventions.run_details import span_error
from ..delivery import compare
from ..payloads import opens_a_container
from ..spans import Span
from ..steps import HarnessAction
from ..values import as_text
from .activity import Act
from .threads import Exchange


class Intervention(Struct, frozen=True, eq=False):
    action: HarnessAction
    detail: str
    before: str | None = None
    after: str | None = None


def before_call(exchange: Exchange) -> Iterator[Intervention]:
    span, previous = exchange.act.span, exchange.previous
    if previous and exchange.sent and (error := span_error(previous.act.span)) is not None:
        yield Intervention("retry", f"after {error or 'a failed call'}")
    announced = [event for event in span.events if event.name == TRUNCATED_EVENT]
    removed = [message for message in exchange.removed if message.role != "system"]
    if announced:
        yield Intervention("cut", "the harness cut the context", after=as_text(event_payload(announced[0])) or None)
    elif removed and not exchange.act.reading.logged:
        action = "compaction" if exchange.act.reading.compacted else "cut"
        yield Intervention(action, f"{len(removed)} message{'s' * (len(removed) > 1)} left the context")


def override(reply: Exchange, agents: list[Act[AgentCall]]) -> tuple[Span, Intervention] | None:
    """The user was given something other than what the model wrote."""
    outer = [act for act in agents if act.setting.tool_row is None and act.reading.output]
    its_agent = [act for act in outer if act.span.start_ns <= reply.act.span.start_ns <= (act.span.end_ns or 0)]
    if not its_agent or reply.output is None or (reply.next and reply.next.sent):
        return None
    written, given = reply.output.text, its_agent[0].reading.output or ""
    if reply.act.reading.logged or opens_a_container(given) or compare(written, given) not in ("cut", "changed"):
        return None
    return its_agent[0].span, Intervention("override", "the user was given another text", written, given)
