"""What a rule is given: a run, its surroundings, and the derivations that rules share."""

from bisect import bisect_right
from functools import cached_property
from itertools import pairwise

from ..loaders.runs import Run
from ..loaders.steps import ModelStep, Step
from .calls import Call
from .conversation import Conversation
from .cost import Meter, meters_of
from .entities import reply_claims
from .entities.claims import Claim
from .finding import Finding
from .options import Options
from .reactions import Reaction, reactions_to

# How far back a turn looks, so that analysing every turn of a long conversation stays linear.
_EARLIER_TURNS = 8
_EARLIER_CALLS = 50


class Case:
    def __init__(
        self,
        run: Run,
        options: Options | None = None,
        conversation: Conversation | None = None,
        silent_ns: int | None = None,
    ) -> None:
        self.run = run
        self.options = options or Options()
        self.settings = self.options.settings
        self.conversation = conversation or Conversation()
        self.silent_ns = silent_ns  # how long a running run has had no new span, if that should be judged
        self.findings: list[Finding] = []  # those of the rules that come earlier in the table
        self.calls = [Call(step) for step in run.tool_steps]

    @cached_property
    def claims(self) -> tuple[Claim, ...]:
        """Every entity of every reply, with its support."""
        return reply_claims(self.run, self.conversation)

    @cached_property
    def meters(self) -> dict[int, Meter]:
        return meters_of(self.run, self.settings.prices, self.options.price_notes)

    @cached_property
    def reactions(self) -> list[Reaction]:
        return reactions_to(self.run, self.conversation)

    @cached_property
    def history(self) -> list[Call]:
        """The calls of the turns just before, and then this run's."""
        made = [(step, run.id) for run in self.conversation.earlier[-_EARLIER_TURNS:] for step in run.tool_steps]
        if len(made) < len(self.run.earlier_calls[-_EARLIER_CALLS:]):
            return [*map(Call, self.run.earlier_calls[-_EARLIER_CALLS:]), *self.calls]
        return [*(Call(step, run_id) for step, run_id in made[-_EARLIER_CALLS:]), *self.calls]

    @cached_property
    def repeats(self) -> list[tuple[int, int]]:
        """Places in `history`: the last successful call that asked for the same thing, and each that repeats it."""
        if len({call.name for call in self.history}) == len(self.history):
            return []
        pairs: list[tuple[int, int]] = []
        last: dict[tuple[str, str], int] = {}
        for place, call in enumerate(self.history):
            if call.succeeded and (call.arguments is not None or call.text is not None):
                if call.is_own and call.key in last:
                    pairs.append((last[call.key], place))
                last[call.key] = place
        return pairs

    @cached_property
    def successive_calls(self) -> list[tuple[ModelStep, ModelStep]]:
        """Each model call that is not the first of its thread, after the one before it."""
        return [pair for steps in self._models_by_thread.values() for pair in pairwise(steps)]

    @cached_property
    def replies_quoting_raw(self) -> dict[int, list[int]]:
        """For a tool step, the replies with a value that it returned but that the model was not given."""
        replies: dict[int, list[int]] = {}
        for claim in self.claims:
            if claim.only_in_raw:
                replies.setdefault(claim.only_in_raw.step, []).append(claim.mention.step)
        return replies

    def models_after(self, step: Step, limit: int) -> list[ModelStep]:
        """The next model calls of the step's invocation."""
        return _after(step, self._models_by_invocation.get(step.invocation, []), limit)

    def models_in_thread_after(self, step: Step, limit: int) -> list[ModelStep]:
        return _after(step, self._models_by_thread.get(step.thread, []), limit)

    def calls_between(self, step: Step, end: Step, limit: int) -> list[Call]:
        """The first few calls that the step's invocation made after it and before `end`."""
        calls = self._calls_by_invocation.get(step.invocation, [])
        start = bisect_right(calls, step.index, key=lambda call: call.step.index)
        return [call for call in calls[start : start + limit] if call.step.index < end.index]

    def calls_beside(self, step: Step) -> list[Call]:
        return self._calls_by_invocation.get(step.invocation, [])

    def reply_after(self, step: Step) -> ModelStep | None:
        """Where the step's invocation next says something, to the user or to the agent that called it."""
        return next(iter(_after(step, self._replies_by_invocation.get(step.invocation, []), 1)), None)

    def invented_in(self, reply: Step | None) -> list[Finding]:
        """The alarms about values in that reply or hand-off that nothing supports."""
        return self._invented.get(reply.index, []) if reply else []

    def objection_to(self, reply: Step | None) -> Reaction | None:
        return self._objections.get(reply.index) if reply else None

    def reaction_in(self, user: Step) -> Reaction | None:
        return self._reactions_by_user.get(user.index)

    def call_at(self, index: int) -> Call | None:
        return self._calls_by_index.get(index)

    @cached_property
    def _calls_by_index(self) -> dict[int, Call]:
        return {call.step.index: call for call in self.calls}

    @cached_property
    def _reactions_by_user(self) -> dict[int, Reaction]:
        return {each.user.index: each for each in self.reactions if each.user}

    @cached_property
    def _objections(self) -> dict[int, Reaction]:
        return {each.reply.index: each for each in self.reactions if each.reply and each.objects}

    @cached_property
    def _invented(self) -> dict[int | None, list[Finding]]:
        invented: dict[int | None, list[Finding]] = {}
        for finding in self.findings:
            if finding.kind == "unmatched_entity" and finding.is_alarm:
                for step in (finding.step, *finding.related_steps):
                    invented.setdefault(step, []).append(finding)
        return invented

    @cached_property
    def _models_by_invocation(self) -> dict[int, list[ModelStep]]:
        grouped: dict[int, list[ModelStep]] = {}
        for step in self.run.model_steps:
            grouped.setdefault(step.invocation, []).append(step)
        return grouped

    @cached_property
    def _models_by_thread(self) -> dict[int, list[ModelStep]]:
        grouped: dict[int, list[ModelStep]] = {}
        for step in self.run.model_steps:
            grouped.setdefault(step.thread, []).append(step)
        return grouped

    @cached_property
    def _replies_by_invocation(self) -> dict[int, list[ModelStep]]:
        grouped = self._models_by_invocation.items()
        return {key: [step for step in steps if step.reply or step.handoff] for key, steps in grouped}

    @cached_property
    def _calls_by_invocation(self) -> dict[int, list[Call]]:
        grouped: dict[int, list[Call]] = {}
        for call in self.calls:
            grouped.setdefault(call.step.invocation, []).append(call)
        return grouped


def _after(step: Step, steps: list[ModelStep], limit: int) -> list[ModelStep]:
    start = bisect_right(steps, step.index, key=lambda other: other.index)
    return steps[start : start + limit]
