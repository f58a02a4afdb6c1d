"""What the characters around a match say: whether it is a whole word, under which key, and whether it is a name."""

import re

_HAN = "\u2e80-\ud7ff"  # written without spaces, so each character is a token
_LETTER = rf"[^\W\d_{_HAN}]"
TOKEN = re.compile(rf"{_LETTER}+|\d+|[{_HAN}]")
_ALPHANUMERIC = re.compile(rf"[^\W_{_HAN}]")
_KEY_BEFORE = re.compile(r"""(\w[\w.-]*)["'*]*\s*[:=：][\s*]*\[?\s*["']?$""")
IS_KEY = re.compile(r"""["']\s*:""")
_BESIDE_A_DAY = re.compile(r"(?<=\d )|(?<=\d[a-z]{2} )|(?<=\d[a-z]{2} of )|\w+,? \d")

# Names that are also words are masked only where they are capitalised.
_ALSO_WORDS = frozenset(
    re.split(
        r"\s+",
        """will may mark bill grace hope rose brown white black green gray grey young long king price page park hill
        wood stone love summer june april august max art frank jack pat rob sue ray dawn joy faith chase cook baker
        hall lane west north south day bell ward rich little short best strong field rice cross case banks""",
    )
)
_MONTHS = frozenset(("april", "may", "june", "august"))


def whole_tokens(text: str, start: int, end: int) -> str:
    """The text from `start` to `end`, widened so that it splits no word or number."""
    while start and _joined(text, start):
        start -= 1
    while end < len(text) and _joined(text, end):
        end += 1
    return text[start:end]


def key_before(text: str, place: int) -> str:
    match = _KEY_BEFORE.search(text, max(0, place - 70), place)
    return match[1] if match else ""


def _joined(text: str, place: int) -> bool:
    return bool(_ALPHANUMERIC.match(text, place - 1) and _ALPHANUMERIC.match(text, place))


def is_delimited(text: str, start: int, end: int) -> bool:
    """A long value may be run together with another kind of token, as in `tel13800138000`; a short one may not."""
    is_long = end - start >= (5 if text[start:end].isalpha() else 8)
    for edge in (start, end):
        if edge and _joined(text, edge) and not (is_long and text[edge - 1].isdigit() != text[edge].isdigit()):
            return False
    in_decimal = re.fullmatch(r"\d\.\d", text[max(0, start - 2) : start + 1]) or re.match(
        r"\d\.\d", text[end - 1 :][:3]
    )
    return not (in_decimal and text[start:end].isdigit())


def is_a_name_here(written: str, text: str, start: int) -> bool:
    lower = written.lower()
    if lower in _MONTHS and _BESIDE_A_DAY.match(text, start):
        return False
    return not (written.islower() and (lower in _ALSO_WORDS or len(written) <= 2))
