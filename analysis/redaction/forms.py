"""The forms in which a sensitive value may turn up again."""

import re

from .dates import read_date, spellings

# Masking these everywhere would rewrite a trace's own structure, or half of its prose.
_EVERYDAY = frozenset(
    re.split(
        r"\s+",
        """user assistant system tool human model agent function text content message role type name value result
        error success status data input output string object number chat stop json test tests admin root guest
        default example customer support service app dev home main shared runner ubuntu node the and not for
        van von der bin new first last password secret token address email""",
    )
)
_DESKS = ("no", "reply", "info", "help", "desk", "sales", "team", "care", "billing", "order", "orders", "bot", "demo")
_SPELLS_A_NAME = re.compile(r"([a-z]+)[._]([a-z]+)[._]?\d*(?:@|$)")


def parts_of(kind: str, value: str) -> list[str]:
    """The pieces that may turn up apart: the words of a name, the lines of an address, the cookies in a header."""
    if kind == "NAME":
        parts = [word.strip(".") for word in re.split(r"[\s,]+", value) if not re.fullmatch(r"(?:Mr?s?|Dr)\.", word)]
    elif kind == "ADDRESS":
        lines = re.split(r"\s*[,\n，]\s*", value)
        parts = [re.sub(r"^[A-Z]{2} (?=\d{4})", "", line) for line in lines if not re.fullmatch("[A-Z]{2,3}", line)]
    elif kind == "SECRET" and re.match(r"[\w-]+=[^=]", value):
        parts = [value, *re.findall(r"=([^\s;]{8,})", value)][::-1]
    elif kind == "SECRET":
        parts = [re.sub(r"^(?:Basic|Bearer|Token) +", "", value)]
    else:
        parts = [value]
    return [stripped for part in parts if (stripped := part.strip().rstrip("\\"))]


def names_spelt_by(kind: str, value: str) -> list[str]:
    """A model that is given `ana.ruiz@…` or `ana_ruiz_17` goes on to write "Ana Ruiz"."""
    match = _SPELLS_A_NAME.match(value.lower()) if kind in ("EMAIL", "USER") else None
    words = match.groups() if match else ()
    return [] if any(word in _EVERYDAY or word in _DESKS for word in words) else [w for w in words if len(w) > 1]


def spellings_of(kind: str, value: str) -> tuple[str, set[str]]:
    """What makes two spellings one value, and the other spellings to look out for."""
    if kind == "BIRTH_DATE" and (when := read_date(value)):
        return when.isoformat(), spellings(when)
    if kind in ("PHONE", "CARD") and len(digits := re.sub(r"\D", "", value)) >= 7:
        if kind == "CARD":
            return digits, {digits, *(mark.join(re.findall(r"\d{1,4}", digits)) for mark in " -")}
        local = digits[-10:]
        return digits[-9:], {digits, local, *(mark.join((local[:3], local[3:6], local[6:])) for mark in " -.")}
    return value.lower(), set()


def stands_out(kind: str, spelling: str) -> bool:
    """Whether it can be masked everywhere without taking ordinary words and numbers with it."""
    if spelling in _EVERYDAY:
        return False
    if spelling.isdigit():
        return len(spelling) > 4 or (len(spelling) == 4 and kind == "PASSWORD")
    if kind == "SECRET" and spelling.isalpha():
        return len(spelling) >= 12
    return len(spelling) >= (2 if kind == "NAME" or not spelling.isascii() else 3)
