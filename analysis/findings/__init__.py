"""The rules. Each is a function `find(case)` in the file that bears its finding's name."""

from collections.abc import Callable, Iterable

from ..case import Case
from ..finding import Finding

Rule = Callable[[Case], Iterable[Finding]]

# A rule can read the findings of those above it.
RULES: dict[str, Rule] = {}
