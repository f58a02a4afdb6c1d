"""The last line: the keys that matter here, a message, or a prompt."""

from collections.abc import Callable, Sequence

from textual import events

from ...report.lines import Line, line, spread, width_of
from ..keys import ACTIONS
from ..prompt import Prompt
from .bar import Bar

type Hint = str | tuple[str, str]


class Footer(Bar):
    def __init__(self, hints: Callable[[], Sequence[Hint]], perform: Callable[[str], object]) -> None:
        super().__init__(self._line, self._click)
        self.always: Sequence[Hint] = ("help", "quit")  # at the right end
        self.message: Line = ()
        self.prompt: Prompt | None = None
        self._hints, self._perform = hints, perform
        self._targets: list[tuple[range, str]] = []

    def type_key(self, event: events.Key) -> bool:
        """Whether an open prompt took the key."""
        if (prompt := self.prompt) is None:
            return False
        if event.key in ("enter", "escape", "ctrl+c"):
            self.prompt = None
            if event.key == "enter":
                prompt.submitted(prompt.text)
            elif prompt.cancelled:
                prompt.cancelled()
        elif event.is_printable:
            prompt.insert(event.character or "")
        else:
            return prompt.press(event.key)
        return True

    def paste(self, text: str) -> None:
        if self.prompt:
            self.prompt.insert(" ".join(text.split()))
            self.redraw()

    def _line(self, width: int) -> Line:
        self._targets = []
        if self.prompt:
            return spread(self.prompt.draw(width - width_of(self.message)), self.message, width)
        if self.message:
            return self.message
        room = width - width_of(self._listed(self.always, 0, width))
        self._targets = []
        left = line(("Working…", "accent")) if self.shell.is_slow else self._listed(self._hints(), 0, room)
        return spread(left, self._listed(self.always, room + 2, width + 2)[:-1], width)

    def _listed(self, hints: Sequence[Hint], x: int, end: int) -> Line:
        """As many hints as fit whole between two columns."""
        listed: Line = ()
        for hint in hints:
            action, words = (hint, ACTIONS[hint].hint) if isinstance(hint, str) else hint
            key = self.shell.keymap.caption(action)
            shown = line((key, "focus"), (f" {words}", "dim"), "  ")
            if key and x + width_of(shown) <= end:
                self._targets.append((range(x, x + width_of(shown) - 2), action))
                listed, x = (*listed, *shown), x + width_of(shown)
        return listed

    def _click(self, x: int) -> None:
        for columns, action in self._targets:
            if x in columns:
                self._perform(action)
