"""Which messages the user wrote, and which of the model's texts were addressed to the user."""

from msgspec import Struct

from ..conventions.readings import AgentCall
from ..delivery import compare
from ..messages import Message
from .activity import Act
from .threads import Exchange
from .tool_uses import ToolUse


class Turns(Struct):
    said: dict[Exchange, list[Message]]  # by the user, first seen in this call
    replies: set[Exchange]


def find_turns(exchanges: list[Exchange], uses: list[ToolUse], agents: list[Act[AgentCall]]) -> Turns:
    outer = [exchange for exchange in exchanges if not exchange.is_nested] or exchanges
    carriers = {use.message for use in uses if use.injected_in and use.injected_in.previous}
    outputs = [act.reading.output for act in agents[:1] if act.reading.output]
    turns, heard = Turns({}, set()), set[Message]()
    turn: list[Exchange] = []
    for exchange in outer:
        said = [message for message in _new_user_messages(exchange) if message not in carriers]
        if said and exchange.thread != outer[0].thread:
            # Another agent's prompt is the harness's writing, unless that agent has taken over the conversation.
            said = [] if heard.isdisjoint(exchange.context) else [m for m in said if m not in heard]
        if said:
            turns.said[exchange] = said
            heard.update(said)
            turns.replies.update(_replies(turn, outputs))
            turn = []
        turn.append(exchange)
    turns.replies.update(_replies(turn, outputs))
    return turns


def _new_user_messages(exchange: Exchange) -> list[Message]:
    """What came before the model's last word is history, or a rewrite of it."""
    said: list[Message] = []
    for message in reversed(exchange.added):
        if message.role == "assistant":
            break
        if message.role == "user":
            said.append(message)
    return said[::-1]


def _replies(turn: list[Exchange], outputs: list[str]) -> list[Exchange]:
    """A turn's last text is its reply, unless the agent is known to have returned an earlier one."""
    texts = [(e, e.output.text) for e in turn if e.output and e.output.text.strip() and not e.output.requests]
    if not texts:
        return []
    returned = [e for e, text in texts if len(texts) > 1 and any(compare(text, out) == "same" for out in outputs)]
    last = returned[-1] if returned else texts[-1][0]
    if not returned and any(
        e.output and e.output.requests for e in turn[turn.index(last) :] if e.thread != last.thread
    ):
        return []  # it went to another agent, which is still at work
    return [e for e, _ in texts if e is last or (e.thread == last.thread and _was_left_standing(e))]


def _was_left_standing(exchange: Exchange) -> bool:
    return exchange.next is not None and exchange.next.added == (exchange.output,)
