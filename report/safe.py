"""Trace text made safe for a terminal: whatever a terminal would obey is shown instead."""

import re

_OBEYED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Line feeds and tabs stay; other control codes and direction overrides become escapes such as `\\x1b`."""
    return text if text.isprintable() else _OBEYED.sub(_escape, text.replace("\r\n", "\n"))


def one_line(text: str, limit: int | None = None) -> str:
    """Printable, with each run of white space as one space, and at most `limit` characters long."""
    if text.isprintable() and "  " not in text and (limit is None or len(text) <= limit):
        return text.strip()
    if limit is None:
        return printable(" ".join(text.split()))
    line = one_line(text[: 8 * limit])
    return line if len(line) <= limit and len(text) <= 8 * limit else line[: limit - 1] + "…"


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"


def escape_in_json(encoded: bytes) -> bytes:
    """JSON escapes only the first 32 control codes. This escapes the rest, and the value stays the same."""
    if encoded.isascii():
        return encoded
    return _OBEYED.sub(lambda match: f"\\u{ord(match[0]):04x}", encoded.decode()).encode()
