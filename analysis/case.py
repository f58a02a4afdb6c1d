"""What a rule is given: a run, its surroundings, and the derivations that rules share."""

from functools import cached_property

from ..loaders.runs import Run
from .conversation import Conversation
from .entities import reply_claims
from .entities.claims import Claim
from .finding import Finding
from .options import Options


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

    @cached_property
    def claims(self) -> tuple[Claim, ...]:
        """Every entity of every reply, with its support."""
        return reply_claims(self.run, self.conversation)
