"""Masking takes two passes: learn the sensitive values from everything, then replace them wherever they occur."""

import re
from collections import Counter

from ...loaders.values import Json, decode
from .escapes import Original, unescaped
from .fields import CUT_MARK, Field, Group, groups_in
from .keys import sensitive
from .known import Known, KnownValues
from .patterns import HEADER_PAIR, PATTERNS, Pattern, recognise
from .placeholders import PLACEHOLDER, placeholder
from .settings import RedactionSettings
from .surroundings import key_before, whole_tokens

_NUMBER_IN_JSON = re.compile(r"""(["'])\s*:\s*(?:\[[\d\s,.]*)?$""")
_END_OF_NUMBER = re.compile(r"\s*(?:[,}\]]|$)")
_END_OF_CUT_MARK = re.compile(r"(?:truncated|omitted|截断|省略)[^\n.…\])>]{0,30}[.…\])>]+\s*", re.IGNORECASE)
_REACH = 200  # how far from a cut a value may start or end


class Redactor:
    """Use one for everything that is shared together, so that a value has the same placeholder throughout."""

    def __init__(self, settings: RedactionSettings) -> None:
        self._own_keys = settings.keys
        own = (Pattern(name.upper(), re.compile(expression)) for name, expression in settings.patterns.items())
        self._patterns = (*own, *PATTERNS)
        self._known = KnownValues(settings.keep, {name.upper() for name in settings.patterns})
        self._read: set[tuple[str, str]] = set()
        self._before_cuts: set[tuple[str, bool]] = set()
        self._after_cuts: set[str] = set()
        self._has_news = False
        self._masked: dict[tuple[str, str], str] = {}
        self._placeholders: dict[tuple[str, str], str] = {}
        self._highest: Counter[str] = Counter()

    def learn(self, value: Json, parents: tuple[str, ...] = ()) -> None:
        """`parents` are the keys that lead to the value."""
        self._has_news = True
        if isinstance(value, str):
            self._learn_text(value, parents)
        elif isinstance(value, list):
            if len(value) == 2 and all(isinstance(item, str) for item in value):
                self._learn_forms(repr(value), (HEADER_PAIR,))
            for item in value:
                self.learn(item, parents)
        elif isinstance(value, dict):
            self._learn_fields(Group(parents, [field for key in value for field in _fields(key, value[key])]))
            for key, item in value.items():
                self._learn_text(key, ())
                self.learn(item, (*parents[-3:], key))
        elif isinstance(value, int) and value >= 10**10:
            self._learn_text(str(value), ())

    def mask(self, value: Json, key: str = "") -> Json:
        if isinstance(value, str):
            return self.mask_text(value, key)
        if isinstance(value, list):
            return [self.mask(item, key) for item in value]
        if isinstance(value, dict):
            return self.mask_fields(value)
        if isinstance(value, (int, float)) and not isinstance(value, bool):
            masked = self.mask_text(str(value), key)
            return masked if PLACEHOLDER.fullmatch(masked) else value
        return value

    def mask_fields(self, fields: dict[str, Json]) -> dict[str, Json]:
        return {self._mask_key(key): self.mask(value, key) for key, value in fields.items()}

    def mask_text(self, text: str, key: str = "") -> str:
        if self._has_news:
            self._known.add_remnants(self._before_cuts, self._after_cuts)
            self._masked.clear()
            self._has_news = False
        if not self._known:
            return text
        if (masked := self._masked.get((text, key))) is None:
            masked = self._masked[text, key] = self._replace(text, key)
        return masked

    def _mask_key(self, key: str) -> str:
        """An attribute's name is structure, though one of its words be somebody's name."""
        return key if re.fullmatch(r"[a-z_]+(?:\.(?:[a-z_]+|\d{1,4}))*", key) else self.mask_text(key)

    def _learn_text(self, text: str, parents: tuple[str, ...]) -> None:
        is_json = text.lstrip()[:1] in ("{", "[", '"')
        seen_as = (text, parents[-1] if is_json and parents else "")
        if len(text) < 4 or seen_as in self._read:
            return None
        self._read.add(seen_as)
        if is_json:
            try:
                return self.learn(decode(text), parents)
            except ValueError:
                pass
        return self._learn_prose(unescaped(text), is_broken=is_json)

    def _learn_prose(self, text: str, *, is_broken: bool) -> None:
        for match in PLACEHOLDER.finditer(text):
            self._highest[match["kind"]] = max(self._highest[match["kind"]], int(match["number"]))
        for group in groups_in(text):
            self._learn_fields(group)
        self._learn_forms(text, self._patterns)
        # Any text may have been cut without a mark, so its end counts too, on stronger evidence.
        if is_broken or " " in text:
            self._before_cuts.add((text[-_REACH:].lower(), is_broken))
        for mark in CUT_MARK.finditer(text):
            self._before_cuts.add((text[max(0, mark.start() - _REACH) : mark.start()].rstrip().lower(), True))
        for mark in _END_OF_CUT_MARK.finditer(text):
            self._after_cuts.add(text[mark.end() : mark.end() + _REACH].lower())

    def _learn_forms(self, text: str, patterns: tuple[Pattern, ...]) -> None:
        for kind, start, end in recognise(text, patterns):
            self._known.add(kind, whole_tokens(text, start, end), key_before(text, start))

    def _learn_fields(self, group: Group) -> None:
        for kind, field in sensitive(group, self._own_keys):
            self._known.add(kind, unescaped(field.value), field.key, is_cut=field.is_cut)

    def _replace(self, text: str, key: str) -> str:
        plain = unescaped(text)
        found = list(self._known.find(plain, key))
        if not found:
            return text
        original = Original(text)
        replacements: list[tuple[int, int, str]] = []
        for start, end, known in found:
            quote = ""
            if plain[start:end].isdigit() and _END_OF_NUMBER.match(plain, end):
                # A number becomes a string, in the same quotes as its key, so that the JSON still parses.
                number = _NUMBER_IN_JSON.search(plain, max(0, start - _REACH), start)
                quote = original.between(*number.span(1)) if number else ""
            replacements.append((start, end, quote + self._placeholder(known) + quote))
        return original.replace(replacements)

    def _placeholder(self, known: Known) -> str:
        """What a cut left of a value becomes the same end of a placeholder, so the cut can still be seen."""
        if known.part != "whole":
            return f"[{known.kind}_" if known.part == "start" else "]"
        if (known.kind, known.identity) not in self._placeholders:
            self._highest[known.kind] += 1
            self._placeholders[known.kind, known.identity] = placeholder(known.kind, self._highest[known.kind])
        return self._placeholders[known.kind, known.identity]


def _fields(key: str, value: Json) -> list[Field]:
    if isinstance(value, list):
        return [field for item in value for field in _fields(key, item)]
    if isinstance(value, str):
        return [] if value[:2] in ('{"', "{'", '["', "['", "[{") else [Field(key, value)]
    return [Field(key, str(value))] if isinstance(value, (int, float)) and not isinstance(value, bool) else []
