"""Which messages the user wrote, and which of the model's texts were addressed to the user."""

from collections.abc import Callable

from msgspec import Struct

from ..messages import Message
from .threads import Exchange
from .tool_uses import ToolUse


class Turns(Struct):
    said: dict[Exchange, list[Message]]  # by the user, first seen in this call
    replies: set[Exchange]
    own_words: dict[Message, str] = {}  # where a prompt template was wrapped around them


def find_turns(exchanges: list[Exchange], uses: list[ToolUse], returned: Callable[[], str | None]) -> Turns:
    """`returned` gives what the outermost span handed back."""
    outer = [exchange for exchange in exchanges if not exchange.is_nested] or exchanges
    carriers = {use.message for use in uses if use.injected_in and use.injected_in.previous}
    turns, heard = Turns({}, set()), set[Message]()
    turn: list[Exchange] = []
    for exchange in outer:
        said = [message for message in _new_user_messages(exchange) if message not in carriers]
        if said and turn and not exchange.act.reading.logged:
            said = _not_the_harness(said, exchange, turn[-1], heard)
        if said:
            turns.said[exchange] = said
            heard.update(said)
            turns.replies.update(_replies(turn, returned))
            turn = []
        turn.append(exchange)
    turns.replies.update(_replies(turn, returned))
    return turns


def _not_the_harness(said: list[Message], exchange: Exchange, before: Exchange, heard: set[Message]) -> list[Message]:
    """In the user's role, frameworks prompt each agent, add tagged notes, and repeat the question at a hand-off."""
    if exchange.previous is before:
        at_work = before.output is not None and bool(before.output.requests)
        return [message for message in said if not (at_work and (message in heard or message.text.startswith("<")))]
    # The next turn may go to another agent, with the reply in its history.
    answered = before.output is not None and not before.output.requests and before.output in exchange.added
    takes_over = answered and not heard.isdisjoint(exchange.context)
    # Or it goes back to the agent that the user was talking to, once a helper such as a title writer is done.
    own = exchange.previous
    comes_back = own is not None and own.output is not None and not own.output.requests and own.thread == 0
    return [message for message in said if message not in heard] if takes_over or comes_back else []


def _new_user_messages(exchange: Exchange) -> list[Message]:
    """What came before the model's last word is history, or a rewrite of it."""
    said: list[Message] = []
    for message in reversed(exchange.added):
        if message.role == "assistant":
            break
        if message.role == "user":
            said.append(message)
    return said[::-1]


def _replies(turn: list[Exchange], returned: Callable[[], str | None]) -> list[Exchange]:
    """A turn's last text is its reply, unless the agent is known to have returned an earlier one."""
    texts = [(e, e.output.text) for e in turn if e.output and e.output.text.strip() and not e.output.requests]
    if not texts or turn[0].act.reading.logged:
        return [exchange for exchange, _ in texts if not exchange.act.reading.internal]
    if texts[-1][0].act.reading.internal:
        return []
    given = returned() if len(texts) > 1 else None
    handed_back = [e for e, text in texts if given and text.strip() == given.strip()]
    last = handed_back[-1] if handed_back else texts[-1][0]
    if not handed_back and any(
        e.output and e.output.requests for e in turn[turn.index(last) :] if e.thread != last.thread
    ):
        return []  # it went to another agent, which is still at work
    return [e for e, _ in texts if e is last or (e.thread == last.thread and _was_left_standing(e))]


def _was_left_standing(exchange: Exchange) -> bool:
    return exchange.next is not None and exchange.next.added == (exchange.output,)
