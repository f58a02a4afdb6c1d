"""The parts of a reply that state nothing: code, numbering and references."""

import re

from ....loaders.patterns import lazy

BLANK = "\0"  # stands in for what was taken out, so that offsets hold

_FENCED = r"^[ \t]*+(?P<fence>```|~~~)(?s:.*?)(?:^[ \t]*+(?P=fence)|\Z)"
_QUOTED_VALUE = r"#?(?=[A-Z-]*\d)[A-Z\d-]{5,}|[\da-f-]{36}|https?://[^`\s]+|[\w.+-]+@[\w.-]+|[$€£¥][\d.,]+"
_CODE = lazy(rf"{_FENCED}|(?P<value>`(?:{_QUOTED_VALUE})`)|(?<!`)`++[^`\n]+`+", re.MULTILINE)

_AT_LINE_START = (
    r"\d\d?(?:\.\d\d?)*[.)）](?!\d)|\d\d?、|\d\ufe0f?\u20e3",  # a list item
    r"(?<=# )\d\d?(?:\.\d\d?)+",  # a heading
    r"\d\d?(?= \|)",  # a table's row number
    r"[A-Z][a-z]+(?: [A-Z]?[a-z]+)? #?\d\d?(?=\**(?:[:：]| \(| [-–—] )|\*\*$)",  # a label such as "Flight 2:"
    r"\d+:(?= )",  # a quoted line of code
)
_ANYWHERE = (
    r"(?<= )\(\d\)(?= )|(?<=[:;,.] )\d\)|#\d\d?\b",  # a list within a sentence
    r"\b(?i:step|option|phase|choice|alternative|scenario|approach) \d\d?\b(?![.,]\d)",
    r"(?:第|方案|选项|步骤) ?\d\d?(?!\d)",
    r"\[\^?\d\d?(?:, ?\d\d?)*\]|【[^】\n]{0,40}†[^】\n]{0,40}】",  # a citation
    r"\b(?i:lines?|columns?|offset) ~?\d+(?:(?:-|–|,? and |, | to | or )\d+)*",  # a place in code
    r"(?<=\.[a-z]{2}):\d+(?:[-:]\d+)?|\]\([^)\s]{1,300}\)",  # a place in a file
    r"(?:(?<=\d)/|\bout of )(?:5|10)(?= stars|[.,)](?!\d))",  # a rating's scale
    r"U\+[\dA-F]{4,6}|\b24/7\b|\b\d\d\d0'?s\b",  # a code point, and figures of speech
    r"\b100% (?:sure|certain|happy|confident|right|agree|understand)",
)
# Each of those starts at one of these signs, or at a word before a number. All else is passed over in one go.
_SIGNS = r"\d(#第方选步\[【:\]/"
_PLAIN = rf"(?:[^\nA-Za-z{_SIGNS}]++|(?<![A-Za-z])[A-Za-z]++(?! ~?\d| of \d|\+))++"
_NUMBERING = lazy(
    rf"^(?P<marks>[ \t>#*|(（-]*+)(?:{'|'.join(_AT_LINE_START)})|(?P<plain>{_PLAIN})|{'|'.join(_ANYWHERE)}",
    re.MULTILINE,
)
_LIST_NUMBER = lazy(r"^([ \t>#*]*+)\d\d?\.(?= [A-Za-z]++(?!\.? \d{4}))", re.MULTILINE)
_TITLE = lazy(r"^#+ .*|\*\*[^*\n]{1,80}(?::\*\*|\*\*:)|^\*\*[^*\n]{1,80}\*\*$", re.MULTILINE)


def without_code(text: str) -> str:
    """An id or an address is often set as code to stand out, so one that is alone in backticks stays."""
    if "`" not in text and "~~~" not in text:
        return text
    return _CODE().sub(lambda match: match["value"] or BLANK * len(match[0]), text)


def without_numbering(text: str) -> str:
    return _NUMBERING().sub(lambda match: match["plain"] or (match["marks"] or "").ljust(len(match[0]), BLANK), text)


def without_list_numbers(text: str) -> str:
    """In English `3. Mars` and `2. April Jones` are items, though in German they would be dates."""
    return _LIST_NUMBER().sub(lambda match: match[1].ljust(len(match[0]), BLANK), text)


def without_titles(text: str) -> str:
    """Headings and bold labels, whose capitals make no name."""
    return _TITLE().sub(lambda match: BLANK * len(match[0]), text) if "#" in text or "**" in text else text
