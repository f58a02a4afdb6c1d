"""The values that are to be masked, and where they occur in a text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from .fields import CUT_MARK
from .forms import names_spelt_by, parts_of, spellings_of, stands_out
from .placeholders import PLACEHOLDER
from .surroundings import IS_KEY, TOKEN, is_a_name_here, is_delimited, key_before

_AT_A_CUT = re.compile(rf""" *+(?=["'\n]|\Z|{CUT_MARK.pattern})""", re.IGNORECASE)
_NO_VALUE = frozenset(
    re.split(r"\s+", " null none nil true false unknown undefined n/a required redacted localhost 127.0.0.1 0.0.0.0")
)


class Known(Struct):
    """One spelling of a value. Spellings with the same kind and identity share a placeholder."""

    kind: str
    identity: str
    keys: set[str]  # the keys that it was seen under
    is_distinctive: bool  # if not, it is masked under those keys alone
    part: Literal["whole", "start", "end"] = "whole"  # what a cut has left of it
    is_guess: bool = False  # a name read out of an id, masked only where it is capitalised


class KnownValues:
    def __init__(self, keep: tuple[str, ...], own_kinds: set[str]) -> None:
        """What the user's own patterns match is masked however short or common it is."""
        self._own_kinds = own_kinds
        self._keep = {value.lower() for value in keep} | _NO_VALUE
        self._values: dict[str, Known] = {}
        self._rivals: dict[str, Known] = {}  # cut values that spell a whole one, as `ana.r@…` cut to `ana` does
        # By a value's first token: how far into the value the token is, and the value's length, longest first.
        self._extents: dict[str, list[tuple[int, int]]] = {}

    def __len__(self) -> int:
        return len(self._values)

    def add(self, kind: str, value: str, key: str = "", *, is_cut: bool = False) -> None:
        if value.lower() in self._keep:
            return
        key = key.rpartition(" ")[2]
        parts = [part for piece in PLACEHOLDER.sub("\0", value).split("\0") for part in parts_of(kind, piece)]
        if is_cut and parts:
            last = parts.pop().lower()
            if not last.startswith("["):
                self._put(last, Known(_shown(kind), last, {key}, len(last) >= 4 or bool(parts), "start"))
        for part in parts:
            identity, others = spellings_of(kind, part)
            for spelling in (part.lower(), *others):
                is_distinctive = kind in self._own_kinds or stands_out(kind, spelling)
                self._put(spelling, Known(_shown(kind), identity, {key}, is_distinctive))
            for name in names_spelt_by(kind, part):
                self._put(name, Known("NAME", name, set(), True, is_guess=True))

    def add_remnants(self, befores: set[tuple[str, bool]], afters: set[str]) -> None:
        """Learn what is left of known values just before cuts, each certain or only possible, and just after."""
        whole = sorted(text for text, known in self._values.items() if known.part == "whole" and known.is_distinctive)
        for before, is_certain in befores:
            starts = (before[token.start() :] for token in TOKEN.finditer(before))
            if found := _first_continued(starts, whole, least=4 if is_certain else 7):
                remnant, kind = found[0], self._values[found[1]].kind
                if kind != "BIRTH_DATE" or len(remnant) > len("1990-01"):
                    self._put_remnant(Known(kind, remnant, set(), True, "start"), is_certain)
        backwards = sorted(text[::-1] for text in whole) if afters else []
        for after in afters:
            ends = (after[: token.end()][::-1] for token in reversed(list(TOKEN.finditer(after))))
            if found := _first_continued(ends, backwards, least=4):
                kind = self._values[found[1][::-1]].kind
                self._put_remnant(Known(kind, found[0][::-1], set(), True, "end"), is_certain=True)

    def _put_remnant(self, remnant: Known, is_certain: bool) -> None:
        # Part of an e-mail address or of a key can match the pattern for a whole one.
        lookalike = self._values.get(remnant.identity)
        if is_certain and lookalike and lookalike.part == "whole" and lookalike.kind in ("EMAIL", "SECRET"):
            self._values[remnant.identity] = remnant
        self._put(remnant.identity, remnant)

    def _put(self, spelling: str, known: Known) -> None:
        first = TOKEN.search(spelling)
        if first is None or spelling in self._keep:
            return
        earlier = self._values.get(spelling)
        if earlier and earlier.kind != known.kind and {earlier.part, known.part} == {"whole", "start"}:
            cut, self._values[spelling] = (known, earlier) if known.part == "start" else (earlier, known)
            if cut.keys:
                self._rivals[spelling] = replace(cut, is_distinctive=False)
            return
        if earlier and (earlier.part == "whole" or known.part != "whole"):
            earlier.keys |= known.keys
            earlier.is_guess &= known.is_guess
            earlier.is_distinctive |= known.is_distinctive and known.part == earlier.part
            return
        self._values[spelling] = known
        extents = self._extents.setdefault(first[0], [])
        if (extent := (first.start(), len(spelling))) not in extents:
            extents.append(extent)
            extents.sort(key=lambda extent: -extent[1])

    def find(self, text: str, key: str) -> Iterator[tuple[int, int, Known]]:
        """Each occurrence, in order. `key` is the one that the whole text stands under."""
        lower = text.lower()
        if len(lower) != len(text):
            lower = "".join(character.lower()[0] for character in text)
        if self._extents.keys().isdisjoint(TOKEN.findall(lower)):
            return
        masked = {place for match in PLACEHOLDER.finditer(text) for place in range(*match.span())}
        done = 0
        for token in TOKEN.finditer(lower):
            for offset, length in self._extents.get(token[0], ()):
                start, end = token.start() - offset, token.start() - offset + length
                if start >= done and start not in masked and (known := self._at(text, start, lower[start:end], key)):
                    at_cut = _AT_A_CUT.match(text, end) if known.part == "start" else None
                    done = at_cut.end() if at_cut else end
                    yield start, done, known
                    break

    def _at(self, text: str, start: int, spelling: str, key: str) -> Known | None:
        for known in (self._rivals.get(spelling), self._values.get(spelling)):
            if known and _stands_at(known, text, start, start + len(spelling), key):
                return known
        return None


def _shown(kind: str) -> str:
    return "SECRET" if kind == "PASSWORD" else kind


def _first_continued(candidates: Iterator[str], values: list[str], least: int) -> tuple[str, str] | None:
    """The first candidate that one of the sorted values starts with, and that value."""
    for candidate in candidates:
        place = bisect_right(values, candidate)
        if len(candidate) >= least and place < len(values) and values[place].startswith(candidate):
            return candidate, values[place]
    return None


def _stands_at(known: Known, text: str, start: int, end: int, key: str) -> bool:
    """Whether these characters are the value, and not part of another word or number, or an everyday word."""
    written = text[start:end]
    if not is_delimited(text, start, end):
        return False
    if known.part == "start" and len(written) < 8 and not _AT_A_CUT.match(text, end):
        return False
    under = key_before(text, start) if start else key.rpartition(" ")[2]
    if under and under in known.keys:
        return True
    if not known.is_distinctive or (under and written.isdigit() and "tokens" in under.lower()):
        return False
    if written.isalpha() and written.islower() and (known.is_guess or IS_KEY.match(text, end)):
        return False
    return known.kind != "NAME" or is_a_name_here(written, text, start)
