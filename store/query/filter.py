"""The filter language, which `/`, `--filter` and `search` share."""

import re
from functools import partial
from time import time_ns

from msgspec import Struct
lazy from rapidfuzz.distance import OSA

from ...loaders.problems import InputError
from ..filtering import Filter
from ..summary import RunSummary
from .names import Names
from .probe import Attribute, Probe, Words
from .sieve import Sieve
from .terms import TERMS, Test

# A quote closes only at the end of a word, so a phrase can hold quotes. One that is still being typed needs none.
_TOKEN = re.compile(
    r"""(?P<minus>-(?=[^\s-]))?
        (?: (?P<key>[A-Za-z]+):(?!//) | attr\.(?P<attribute>[^\s=]+)(?P<equals>=)? )?
        (?: ["“](?P<double>(?:\\.|.)*?)(?:["”](?!\S)|\Z) | '(?P<single>[^\s'].*?)'(?!\S) | (?P<bare>\S*) )""",
    re.VERBOSE | re.DOTALL,
)
_COMPARES = re.compile(rf"(?:{'|'.join(TERMS)})[<>]|attr\.[^=]*(?:[<>]|!=)")
_NEEDS_NO_QUOTES = re.compile(r"[^\s,*\"'“\\/][^\s,*]*")


class _Condition(Struct, frozen=True):
    test: Test
    negated: bool


def parse_filter(*texts: str, now_ns: int | None = None) -> Filter:
    """A run must match every word and term of every text. Raises InputError, naming the term that is wrong."""
    parts: list[_Condition | Words | Attribute | None] = []
    for token in (token for text in texts for token in _TOKEN.finditer(text) if token[0]):
        try:
            parts.append(_read(token, time_ns() if now_ns is None else now_ns))
        except ValueError as error:
            raise InputError(f"{token[0]}: {error}") from None
    conditions = [part for part in parts if isinstance(part, _Condition)]
    # Words that must be there rule out the most runs, so they go first.
    words = sorted((part for part in parts if isinstance(part, Words)), key=lambda part: part.negated)
    probe = Probe(tuple(words), tuple(part for part in parts if isinstance(part, Attribute)))
    sift = Sieve(words[0].text).passes if words and not words[0].negated else None
    return Filter(partial(_meets, conditions) if conditions else None, None if probe == Probe() else probe, sift)


def term(key: str, value: str, *, exactly: bool = False) -> str:
    """A term for a value from a trace, which may hold anything."""
    if _NEEDS_NO_QUOTES.fullmatch(value) and not exactly:
        return f"{key}:{value}"
    return key + ':"' + re.sub(r'["”\\]', r"\\\g<0>", value) + '"'


def _meets(conditions: list[_Condition], run: RunSummary) -> bool:
    return all(condition.test(run) != condition.negated for condition in conditions)


def _read(token: re.Match[str], now_ns: int) -> _Condition | Words | Attribute | None:
    key, negated = (token["key"] or "").lower(), bool(token["minus"])
    quoted = token["single"] if token["double"] is None else re.sub(r'\\(["”\\])', r"\1", token["double"])
    if key in TERMS:
        return _Condition(TERMS[key](_value(token, quoted), now_ns), negated)
    if _COMPARES.match(token[0], negated):
        raise ValueError("write tokens:>50k to compare, or attr.KEY=VALUE; to search for the text, put it in quotes")
    if token["attribute"]:
        return Attribute(token["attribute"], _value(token, quoted) if token["equals"] else None, negated)
    if key:
        _refuse_if_misspelt(key, token)
    text = token[0][negated:] if key or quoted is None else quoted
    return Words(text, negated) if text.strip() else None


def _value(token: re.Match[str], quoted: str | None) -> Names:
    if quoted is not None:
        return Names((quoted,), is_literal=True)
    if patterns := tuple(filter(None, token["bare"].split(","))):
        return Names(patterns)
    raise ValueError("this term needs a value; to search for the text, put it in quotes")


def _refuse_if_misspelt(key: str, token: re.Match[str]) -> None:
    """Anything else with a colon is a word, such as `localhost:8080` or `Error:`."""
    meant = (name for name in TERMS if name[0] == key[0] and len(name) > 2 and OSA.distance(name, key) == 1)
    if token["bare"] != "" and (name := next(meant, None)):
        raise ValueError(f"there is no such term; write {name}: or, to search for the text, put it in quotes")
