"""A page in the making."""

from dataclasses import dataclass

from ..page import Section


@dataclass
class Draft:
    sections: list[Section]
    text: str | None = None  # what a copy takes
    opens_at: tuple[Section, int] | None = None
    searched_from: Section | None = None  # where to look for a value that is being followed

    def add(self, *sections: Section) -> None:
        self.sections += sections
