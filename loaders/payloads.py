"""Reading the data in a payload, which may be JSON, a Python repr, either inside the other, or cut off."""

import re
from collections.abc import Iterator

lazy import jiter

from .values import NESTING, Json, decode, encode

type Scalar = bool | int | float | str | None


# A bracket that may open the text of a string. A search that starts from one fixed character is much the quickest.
_IN_A_STRING = r"""(?:(?<=["'].)|(?<=["'\snrt]\s.)|(?<=\\[nrt].))"""
_NESTED_OBJECT, _NESTED_LIST = (re.compile(bracket + _IN_A_STRING).search for bracket in (r"\{", r"\["))
_OPENS_A_REPR = re.compile(r"[\[{ ]*+'").match
_LITERAL = re.compile(r"null|true|false|None|True|False|-?\d[\d.eE+-]*")
_PLAIN_STRING = r"""(?:'[^'"\\\x00-\x1f]*+'|"[^'"\\\x00-\x1f]*+")"""
_REPR_TOKEN = re.compile(
    # Most of a text needs only its quotes changed, and is taken in long stretches.
    rf"""(?P<plain>{_PLAIN_STRING}(?:{_PLAIN_STRING}|[ :.\[\]{{}}a-z]++|,(?!\))|-?\d++(?!:))*+)
      | '(?P<single>(?:[^'\\]++|\\.)*+)(?P<single_end>'|\\?\Z)
      | "(?P<double>(?:[^"\\]++|\\.)*+)(?P<double_end>"|\\?\Z)
      | (?P<key>(?<![\d.])-?\d++)(?=:)
      | True | False | None | \( | ,?\)""",
    re.VERBOSE | re.DOTALL,
)
_REPR_WORDS = {"True": "true", "False": "false", "None": "null", "(": "[", ")": "]", ",)": "]"}
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\x[0-9a-fA-F]{2}|\\U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|\\.", re.DOTALL)
_SHORT_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"', "/": "/"}


def opens_a_container(text: str) -> bool:
    return text.lstrip()[:1] in ("[", "{")


def parse(text: str) -> Json:
    """The value that the text spells, or the text itself if it spells none."""
    bare = text.strip()
    if bare.startswith(("[", "{")):
        if bare[-1] not in "]}":
            return text
        if not _OPENS_A_REPR(text):
            try:
                return decode(text)
            except ValueError:
                pass
    elif not (text.startswith('"') and text.endswith('"')) and not (len(text) < 40 and _LITERAL.fullmatch(bare)):
        return text
    try:
        return decode(_repr_as_json(text))
    except ValueError:
        return text


def parse_fully(text: str) -> Json:
    """As `parse`, with every list or object that is held in a string taken out of it."""
    value = parse(text)
    may_be_nested = value is not text and (_NESTED_OBJECT(text) or _NESTED_LIST(text) or "\\u00" in text)
    return expand(value) if may_be_nested else value


def parse_start(text: str) -> Json:
    """What survives of a list or an object that was cut off, or None. The last value may be cut too."""
    if not opens_a_container(text):
        return None
    try:
        return jiter.from_json(_repr_as_json(text).encode(), partial_mode="trailing-strings")
    except ValueError:
        return None


def parse_if_text(value: Json) -> Json:
    return parse(value) if isinstance(value, str) else value


def expand(value: Json, depth: int = 0) -> Json:
    """The value with every list or object that is held in a string taken out of it."""
    if depth > NESTING:
        return value
    if isinstance(value, str):
        if not opens_a_container(value) and not value.startswith(('"{', '"[')):
            return value
        inner = parse(value)
        return value if inner is value else expand(inner, depth + 1)
    if isinstance(value, dict):
        return {key: expand(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [expand(item, depth + 1) for item in value]
    return value


def leaves(value: Json) -> Iterator[tuple[str, Scalar]]:
    """Each scalar in order, with a path such as `items[2].price`."""
    waiting: list[tuple[str, Json]] = [("", value)]
    while waiting:
        path, item = waiting.pop()
        if isinstance(item, dict):
            prefix = f"{path}." if path else ""
            waiting.extend([(prefix + key, item[key]) for key in reversed(item)])
        elif isinstance(item, list):
            waiting.extend([(f"{path}[{index}]", item[index]) for index in range(len(item) - 1, -1, -1)])
        else:
            yield path, item


def unescape(text: str) -> str:
    """The text with JSON's and Python's backslash escapes decoded."""
    return _ESCAPE.sub(_unescape_one, text) if "\\" in text else text


def _unescape_one(match: re.Match[str]) -> str:
    escape = match[0]
    if len(escape) == 2:
        return _SHORT_ESCAPES.get(escape[1], escape)
    if escape[1] == "u":
        return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", "replace")
    return chr(int(escape[2:], 16)).encode(errors="replace").decode()


def _repr_as_json(text: str) -> str:
    return _REPR_TOKEN.sub(_token_as_json, text)


def _token_as_json(match: re.Match[str]) -> str:
    if plain := match["plain"]:
        return plain.replace("'", '"')
    if match["key"]:
        return f'"{match["key"]}"'
    if not match.lastgroup:
        return _REPR_WORDS[match[0]]
    quoted = encode(unescape(match["single"] or match["double"] or ""))
    return quoted if match[match.lastgroup] in ("'", '"') else quoted[:-1]
