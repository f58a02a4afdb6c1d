"""The same id, address or name, whatever its case, accents and separators."""

import re
from collections.abc import Iterator, Sequence

from ....loaders.patterns import lazy
from ..claims import EntityKind
from ..evidence.index import Index
from ..evidence.passages import Fact, Passage
from ..reading.entity import Literal
from ..reading.literals import fold

_URL_START = lazy(r"^(?:https?://)?(?:www\.)?")
_HASH = lazy(r"(?=\d*[a-f])[\da-f]{7,}")
_TOKEN = lazy(r"[a-z]+|\d+")
_SEPARATOR = r"[\W_]{0,4}"


def matching_literals(literal: Literal, index: Index) -> Iterator[Fact]:
    needle = fold(literal.text).removeprefix("#")
    if literal.kind == "url":
        needle = _URL_START().sub("", needle).partition("#")[0].rstrip("/")
    for passage in index.containing(needle):
        for cell in passage.folded_cells.holding(needle):
            if (start := _whole_word(needle, folded := fold(cell.text), literal.kind)) >= 0:
                written = cell.text[start : start + len(needle)] if len(folded) == len(cell.text) else literal.text
                yield Fact(Literal(literal.kind, written, start), cell)
    if literal.kind == "id":
        yield from regrouped(literal, index)
    elif literal.kind == "name":
        yield from _word_by_word(needle, index)


def _whole_word(needle: str, text: str, kind: EntityKind) -> int:
    if needle == text:
        return 0
    start = text.find(needle)
    while start >= 0:
        end = start + len(needle)
        # A hash is often quoted by its start, and a name may be the start of its plural or its adjective.
        ends = not _joins(text[end - 1 : end + 1]) or kind == "name" or _HASH().fullmatch(needle)
        if ends and not (start and _joins(text[start - 1 : start + 1])):
            return start
        start = text.find(needle, start + 1)
    return -1


def _joins(pair: str) -> bool:
    return len(pair) == 2 and pair.isascii() and (pair.isdecimal() or pair.isalpha())


def regrouped(literal: Literal, index: Index) -> Iterator[Fact]:
    """`P1042` for `P-1042`, `v1.2` for `1.2`, and a phone number with other gaps or no country code."""
    tokens = _TOKEN().findall(fold(literal.text).removeprefix("v"))
    if not tokens or len(literal.text) > 60:
        return
    if len(digits := "".join(tokens)) >= 7 and digits.isdecimal():
        yield from occurrences(r"[ ().-]{0,2}".join(digits[-9:]) + r"(?!\d)", index.recent, "", literal.kind)
    elif passages := list(index.containing(max(tokens, key=lambda token: (token.isdecimal(), len(token))))):
        yield from occurrences(rf"(?<![a-z\d]){_SEPARATOR.join(tokens)}(?!\d)", passages, "", literal.kind)


def _word_by_word(name: str, index: Index) -> Iterator[Fact]:
    """A first and a last name are often two fields, and a name may be a field's own."""
    words = [word.removesuffix("s") for word in re.split("[ -]", name.removesuffix("先生").removesuffix("女士"))]
    holders = [next(index.containing(word), None) for word in words]
    if all(holders) and (passage := holders[-1]):
        for cell in passage.cells:
            if (start := fold(cell.text).find(words[-1])) >= 0:
                yield Fact(Literal("name", cell.text[start : start + len(words[-1])], start), cell)
            elif words[-1] in fold(cell.field):
                yield Fact(Literal("name", cell.text, 0), cell)


def occurrences(pattern: str, passages: Sequence[Passage], needle: str, kind: EntityKind) -> Iterator[Fact]:
    """Where a lower-case pattern occurs. Cells without the needle are passed over."""
    search = re.compile(pattern).search
    for passage in passages:
        if needle in passage.text and search(passage.folded):
            for cell in passage.written_cells.holding(needle):
                if match := search(cell.text.lower()):
                    yield Fact(Literal(kind, cell.text[match.start() : match.end()], match.start()), cell)
