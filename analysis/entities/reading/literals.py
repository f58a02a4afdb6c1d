"""Ids, addresses and names."""

import re
import unicodedata
from collections.abc import Iterator

from ....loaders.patterns import lazy
from ...redaction.placeholders import PLACEHOLDER
from ..claims import EntityKind
from .entity import Literal
from .moments import MONTHS, WEEKDAYS
from .numbers import CURRENCY_CODES, SCALES
from .units import unit_named

_ADDRESS = lazy(
    r"(?P<url>(?:https?://|\bwww\.)[!#-&(-;=?-Z\\^_a-z~]+)"
    r"|(?<![\w.+-])[\w.+-]{1,64}@[a-zA-Z\d-]+(?:\.[a-zA-Z\d-]+)*\.[a-zA-Z]{2,}",
    re.ASCII,
)
_REDACTED_KINDS: dict[str, EntityKind] = {"EMAIL": "email", "NAME": "name", "CITY": "name", "BIRTH_DATE": "date"}

_WORD = "[A-Za-z0-9_]"
_PARTS = rf"(?:-(?:[A-Za-z_]*+\d{_WORD}*+|[A-Z]+\b|[a-f]{{4}}(?=-))|\.\d{_WORD}*+)*+"
CODE = (
    # Account and card numbers, in groups of four.
    r"\b(?:[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: \d{1,3})?|\d{4}(?: \d{4}){3})\b|"
    # Letters first: P-1042, gift_card_77. A currency, "x2", a mask and "mid-2021" are followed by a number.
    rf"(?<!{_WORD})(?:#?(?!(?:{CURRENCY_CODES}|[xX]{{2,}}-?)\d|[xX]\d\d?\b|[a-z]+-\d{{1,4}}\b(?!-))"
    rf"[A-Za-z_]++(?:-[A-Z]++){{0,4}}-?\d{_WORD}*+{_PARTS}"
    # Digits first: 4OG6T8, but not 240x320, 2h30 or 1e5.
    rf"|#?(?<![.,])(?!\d+(?:[xh]\d+)+[a-zA-Z]{{0,3}}\b|\d+[eE]\d\d?\b|\d+k?m[23]\b)"
    rf"\d++(?:[A-Za-z_]++\d{_WORD}*+|(?P<letters>[A-Za-z]++)|(?<=\d{{4}})(?=-\d*+[A-Za-z]++\d)){_PARTS}"
    # Digits alone: #1042, phone numbers, versions.
    r"|#\d{3,}\b|\+\d{1,3}(?:[ .-]?\(?\d{1,4}\)?){2,5}(?<=\d{2})(?<=[\d ().-]{8})|\(\d{3}\) ?\d{3}[-. ]\d{4}"
    r"|(?<![.,])(?:\d+(?:-\d+){2,}|(?!\d{1,3}(?:\.\d{3})+(?![.\d]?\d))\d+(?:\.\d+){2,}|0\d{3,}(?![.,]?\d)))"
)

_CAPITALISED = r"[A-ZÀ-ÖØ-ÞĀ-Ž](?:['’][A-Z])?[a-zß-öø-ÿā-ž]+(?:[A-Z][a-z]+)?"
_NAME = lazy(
    rf" (?=[*A-ZÀ-Ž])(?:(?<=[a-z,] )(?:\*\*)?({_CAPITALISED}(?:[ -]{_CAPITALISED}){{0,20}}+)"
    r"(?![\w:]|\*\*:| \d|-[A-Z]*+\d|\.\w|\()"
    rf"|(?<=[:*] )({_CAPITALISED}(?: {_CAPITALISED}){{1,20}}+)(?=$|[.,;] |\.$))",
    re.MULTILINE,
)
_NOT_IN_NAMES = "的了是在和与及或由从到向为给于这那该此本贵您你我他她们个家座所一各某每位请让找有去往至自联系"
_CHINESE_NAME = lazy(
    rf"《([^《》\n]{{2,30}})》|((?![{_NOT_IN_NAMES}])[一-鿿](?:先生|女士)"
    rf"|(?:(?![{_NOT_IN_NAMES}])[一-鿿]){{2,6}}(?:有限公司|集团|医院|酒店|大学|机场|银行))"
)


def addresses(text: str) -> Iterator[Literal]:
    for match in _ADDRESS().finditer(text):
        written = match[0].rstrip(".,;:!?*_\\")
        while written.endswith(")") and written.count(")") > written.count("("):
            written = written[:-1].rstrip(".,;:!?*_")
        yield Literal("url" if match["url"] else "email", written, match.start())


def placeholders(text: str) -> Iterator[Literal]:
    """What redaction left in a value's place stands for that value."""
    for match in PLACEHOLDER.finditer(text):
        yield Literal(_REDACTED_KINDS.get(match["kind"], "id"), match[0], match.start())


def is_number_with_suffix(match: re.Match[str]) -> bool:
    """True for `5000mAh`, `3rd` and `4K`, false for `8FRNFB` and `5G`."""
    letters = match["letters"]
    if not letters or match[0].startswith("#"):
        return False
    if letters.islower():
        return not match[0].startswith("0") or unit_named(letters) is not None
    return letters != "G" and (letters in SCALES or letters == "X" or unit_named(letters) is not None)


def names(text: str) -> Iterator[Literal]:
    """A capital at the start of a sentence or in a label says nothing, so those are passed over."""
    for match in _NAME().finditer(text):
        written, start = match[match.lastindex or 0], match.start(match.lastindex or 0)
        word = written.lower()
        if word not in MONTHS and word not in WEEKDAYS and unit_named(word) is None:
            yield Literal("name", written, start)


def chinese_names(text: str) -> Iterator[Literal]:
    for match in _CHINESE_NAME().finditer(text):
        yield Literal("name", match[match.lastindex or 0], match.start(match.lastindex or 0))


def fold(text: str) -> str:
    """The spelling under which literals are compared: no case, accents or typographic forms."""
    if text.isascii():
        return text.lower()
    plain = unicodedata.normalize("NFKD", text.casefold()).replace("’", "'").replace("‐", "-")
    return re.sub("[\u0300-\u036f]", "", plain)
