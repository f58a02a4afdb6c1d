"""A line that the user types in the footer.

Textual's Input gets its keys only once it has the focus, so it loses what is typed ahead over a slow link.
"""

from collections.abc import Callable
from dataclasses import dataclass

from rich.cells import cell_len

from ..report.lines import Line, line


@dataclass
class Prompt:
    label: str
    submitted: Callable[[str], object]
    before: str = ""  # the text on either side of the cursor
    after: str = ""
    changed: Callable[[str], object] | None = None
    cancelled: Callable[[], object] | None = None
    example: str = ""

    @property
    def text(self) -> str:
        return self.before + self.after

    def insert(self, text: str) -> None:
        self._edit(self.before + text, self.after)

    def press(self, key: str) -> bool:
        """Whether the key is one that edits."""
        before, after = self.before, self.after
        edits = {
            "backspace": (before[:-1], after),
            "delete": (before, after[1:]),
            "left": (before[:-1], before[-1:] + after),
            "right": (before + after[:1], after[1:]),
            "home": ("", self.text),
            "ctrl+a": ("", self.text),
            "end": (self.text, ""),
            "ctrl+e": (self.text, ""),
            "ctrl+u": ("", after),
            "ctrl+k": (before, ""),
            "ctrl+w": (before[: before.rstrip().rfind(" ") + 1], after),
        }
        if key in edits:
            self._edit(*edits[key])
        return key in edits

    def draw(self, width: int) -> Line:
        before = self.before[-width:]
        while before and cell_len(f"{self.label} {before}") > width - 2:
            before = before[1:]
        rest = (self.after[1:], "") if self.text else (self.example, "dim")
        return line((f"{self.label} ", "focus"), before, (self.after[:1] or " ", "match"), rest)

    def _edit(self, before: str, after: str) -> None:
        old = self.text
        self.before, self.after = before, after
        if self.changed and self.text != old:
            self.changed(self.text)
