"""What each of a run's threads has been given so far."""

from collections import deque
from functools import cached_property, lru_cache

from ....loaders.messages import Message, Role, ToolDefinition
from ....loaders.patterns import lazy
from ....loaders.runs import Run
from ....loaders.steps import HarnessStep, ModelStep, RetrievalStep, Step, ToolStep, UserStep
from ....loaders.values import as_text
from ...conversation import Conversation
from ..claims import Mention, Place
from .index import Index
from .passages import Origin, Passage

_MEDIA = lazy(r"\[(?:input_)?(?:image|image_url|audio|blob|uri|file|binary|document)\]")
_LONGEST_SHARED = 50_000  # characters


class Evidence:
    """A result that was later trimmed away stays evidence: to repeat it is not to invent it."""

    def __init__(self) -> None:
        self.seen = Index()
        self.withheld = Index(largest_indexed=500_000)  # results that the harness cut, changed or never passed on
        self.arguments = Index()  # what the model passed to tools; never evidence
        self.own_history = Index()  # its replies in earlier runs, whose evidence is not at hand
        self.unread_replies: deque[tuple[Mention, str]] = deque(maxlen=2)  # its latest ones that are unchecked
        self.gap: str | None = None  # why the model may have seen more than this
        self.texts: set[str] = set()  # those of `seen`
        self.tools: set[str] = set()

    @property
    def indexes(self) -> tuple[Index, ...]:
        return self.seen, self.withheld, self.arguments, self.own_history


class Moment:
    """How far a thread's evidence had come. It only grows, so it can be had again as it was."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._sizes = [len(index.passages) for index in evidence.indexes]
        self._unread_replies, self._gap = tuple(evidence.unread_replies), evidence.gap

    def evidence_about(self, texts: list[str]) -> Evidence:
        """Enough of it for one question about these values."""
        then = Evidence()
        then.unread_replies += self._unread_replies
        then.gap = self._gap
        for index, now, size in zip(then.indexes, self._evidence.indexes, self._sizes, strict=True):
            index.passages = now.passages[:size]
        then.seen.narrow(texts)
        return then


class Witness:
    """Walks a run's steps in order, and adds each distinct message to its thread's evidence once."""

    def __init__(self, run: Run, conversation: Conversation) -> None:
        self._run, self._conversation = run, conversation
        self._threads: dict[int, Evidence] = {}
        self._users: dict[str, UserStep] = {}
        self._authors: dict[str, ModelStep] = {}
        self._undelivered: dict[int | None, list[ToolStep]] = {}  # by the model step that first has the result
        self._outside: list[Passage] = []  # what the run's other spans show, for a request that is not recorded
        self._outside_added: dict[int, int] = {}

    def evidence_of(self, step: Step) -> Evidence:
        if step.thread not in self._threads:
            self._threads[step.thread] = evidence = Evidence()
            evidence.texts.update(self._earlier_texts)
            evidence.seen.passages += [
                Passage(Origin(step.index, "history", role=role), text) for text, role in self._earlier_texts.items()
            ]
        return self._threads[step.thread]

    def observe(self, step: Step) -> None:
        if isinstance(step, ModelStep):
            self._observe_request(step, self.evidence_of(step))
            if step.output:
                self._authors[step.output.text] = step
        elif isinstance(step, ToolStep):
            self._observe_call(step, self.evidence_of(step))
        elif isinstance(step, UserStep):
            self._users[step.text] = step
        elif isinstance(step, RetrievalStep):
            texts = [document.text for document in step.documents if document.text]
            self._outside += [Passage(Origin(step.index, "document"), text) for text in texts]
        else:
            self._observe_harness(step)

    def _observe_harness(self, step: HarnessStep) -> None:
        if step.name == "compaction" and step.after:
            self._outside.append(Passage(Origin(step.index, "history"), step.after))

    def _observe_call(self, call: ToolStep, evidence: Evidence) -> None:
        evidence.arguments.passages.append(Passage(Origin(call.index, "arguments"), as_text(call.arguments)))
        self._undelivered.setdefault(call.injected_at, []).append(call)
        if call.raw and call.delivery in ("cut", "changed", "never"):
            evidence.withheld.passages.append(Passage(Origin(call.index, "raw", call), call.raw))
        elif call.raw and call.delivery == "unknown":
            evidence.seen.passages.append(Passage(_result_of(call), call.raw))
        elif call.injected is None and call.error is None and call.raw is None and call.delivery == "unknown":
            evidence.gap = f"the recording lacks what {call.name} returned"

    def _observe_request(self, step: ModelStep, evidence: Evidence) -> None:
        passages = evidence.seen.passages
        if new := [tool for tool in step.tools or () if tool.name not in evidence.tools]:
            evidence.tools.update(tool.name for tool in new)
            passages.append(_instructions(step.index, _definitions(new)))
        calls = {call.injected: call for call in self._undelivered.pop(step.index, ())}
        for message in step.added:
            if message.text:
                self._add_message(message, step, calls.get(message.text), evidence)
        if not step.context_is_whole:
            passages += self._outside[self._outside_added.get(step.thread, 0) :]
            self._outside_added[step.thread] = len(self._outside)

    def _add_message(self, message: Message, step: ModelStep, call: ToolStep | None, evidence: Evidence) -> None:
        text = message.text
        author = self._authors.get(text)
        if call:
            origin = _result_of(call)
        elif author and author.thread != step.thread and author.agent != step.agent:
            origin = Origin(author.index, "handoff", role="assistant")
        elif message.role == "assistant":
            if author is None and not message.requests:
                self._add_earlier_reply(text, step, evidence)
            return
        elif user := self._users.get(text):
            origin = Origin(user.index, "user", role="user")
        else:
            place: Place = "system" if message.role == "system" else "history"
            origin = Origin(step.index, place, role=message.role)
        if text in evidence.texts and origin.place in ("history", "system"):
            return
        evidence.texts.add(text)
        is_instruction = origin.place == "system"
        evidence.seen.passages.append(_instructions(step.index, text) if is_instruction else Passage(origin, text))
        if message.role != "system" and "[" in text and _MEDIA().search(text):
            evidence.gap = "the model was also given an image or a file"

    def _add_earlier_reply(self, text: str, step: ModelStep, evidence: Evidence) -> None:
        evidence.unread_replies.append((Mention(step=step.index, place="history", text=""), text))
        if not (self._conversation.earlier or self._run.earlier_calls):
            evidence.own_history.passages.append(Passage(Origin(step.index, "history"), text))

    @cached_property
    def _earlier_texts(self) -> dict[str, Role]:
        """Many apps carry only the replies into the next turn, and not the results that those rest on."""
        steps = (step for run in self._conversation.earlier for step in run.model_steps)
        return {each.text: each.role for step in steps for each in step.added if each.role != "assistant"}


def _result_of(call: ToolStep) -> Origin:
    return Origin(call.index, "result", call, as_text(call.arguments))


def _instructions(step: int, text: str) -> Passage:
    """A service's runs share their system prompt and their tools, which are therefore taken apart once."""
    return (_shared_passage if len(text) <= _LONGEST_SHARED else _system_passage)(step, text)


def _system_passage(step: int, text: str) -> Passage:
    return Passage(Origin(step, "system", role="system"), text)


_shared_passage = lru_cache(maxsize=32)(_system_passage)


def _definitions(tools: list[ToolDefinition]) -> str:
    return "\n".join(f"{tool.name}: {tool.description}\n{tool.name}: {as_text(tool.parameters)}" for tool in tools)
