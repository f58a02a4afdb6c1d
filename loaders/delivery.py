"""How what the model was given compares with what the tool returned."""

import re
from bisect import bisect_left
from collections import Counter

from .patterns import lazy
from .payloads import Scalar, leaves, opens_a_container, parse, parse_fully, unescape
from .steps import Delivery
from .values import Json, as_text

_LOSS = (
    r"(?:(?<![a-z])(?:truncated|omitted|elided|clipped|snipped|shortened|trimmed|cut\ off|too\ (?:long|large))"
    r"(?![a-z]|\.[a-z]|\s*=)|截断|省略)"  # and is no part of a name in code
)
_MARKER = lazy(
    rf"""(?:\.{{3}}|…)?\s?(?:
        \[[^\[\]"'\n]{{0,80}}{_LOSS}[^\[\]"\n]{{0,120}}\] | <[^<>"\n]{{0,80}}{_LOSS}[^<>"\n]{{0,120}}>
      | [(（](?:\.{{3}}|…|output|result|content|response|text|\d++|chars|characters|lines|已|内容|结果|\s)*
        {_LOSS}[^()（）\n]{{0,80}}[)）]
      | [\[(]\+?\d[\d,]*\ more\ \w+[\])]
    )(?:\s?(?:\.{{3}}|…))?
    | (?:\.{{3}}|…|-{{3}})\s?(?:[\d,]+\ \w+\ |output\ |已)?{_LOSS}(?:\s?(?:\.{{3}}|…|-{{3}}))?
    | ^(?:warning:\ )?(?:(?:output|result|response|content)\ (?:was\ |is\ )?{_LOSS}|truncated\ output)[^\n]{{0,80}}""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_HINTS = ("runcated", "RUNCATED", "mitted", "elided", "lipped", "nipped", "hortened", "rimmed", "cut off", "too l",
          " more ", "截断", "省略")  # fmt: skip
_MARKER_REACH = 200
_LOOSE_SIGN = re.compile(r"[.-](?!\d)")
_PUNCTUATION = re.compile(r"[^\w.-]+")
_ASCII_PUNCTUATION = bytes(code for code in range(128) if _PUNCTUATION.match(chr(code)))
_LINE_NUMBER = re.compile(r"^ *\d+[\t→]", re.MULTILINE)
_HALF_AN_ESCAPE = re.compile(r"\\+(?:[ux][0-9a-fA-F]{0,3})?\Z")
_WORD = re.compile(r"[^\W\d]+|-?\d+(?:\.\d+)?")
_CONTENT_KEYS = ("content", "data", "result", "output", "value", "response", "body", "text")
_OBJECT = re.compile(r"[A-Z]\w*\(\w+=|content=")
_WRAPPER_DEPTH = 3
_BOOKKEEPING = lazy(
    r"^_?(?:(?:raw_|tool_)?(?:inputs?|args|arguments|kwargs)|meta(?:data)?|usage|metrics|origin)\b"
    r"|^(?:tool_?\w*|\w*call_?id|id|name|role|kind|status|success|ok|is_?error|error|timestamp|duration\w*|elapsed\w*)$"
    r"|(?:^|[._])type$",
    re.IGNORECASE,
)
_ANCHOR = 24  # characters of the raw text that show where it starts inside a wrapper


def cut_marker(text: str) -> re.Match[str] | None:
    """Words such as `...[truncated]` that something put in place of what it took out."""
    for hint in [hint for hint in _HINTS if hint in text]:
        at = text.find(hint)
        while at >= 0:
            if marker := _MARKER().search(text, max(at - _MARKER_REACH, 0), at + 2 * _MARKER_REACH):
                return marker
            at = text.find(hint, at + _MARKER_REACH)
    return None


def compare(raw: str, injected: str) -> Delivery:
    if raw == injected or raw.strip() == injected.strip():
        return "same"
    if _is_framed(raw, injected) or _is_field_of_object(injected, raw):
        return "reformatted"
    returned = parse_fully(raw)
    verdict = _compare_values(returned, parse_fully(injected))
    is_data = isinstance(returned, (dict, list))
    return "cut" if verdict == "changed" and is_data and _is_stump(injected, raw) else verdict


def _is_stump(injected: str, raw: str) -> bool:
    """Data that the model got the start of, and that no longer parses, was cut, whatever words were put in."""
    if len(injected) >= len(raw) or not opens_a_container(injected):
        return False
    starts = (re.sub(r"[\s'\"]", "", text[:200]) for text in (raw, injected))
    return isinstance(parse(injected), str) and shared_start(*starts) >= _ANCHOR


def _compare_values(returned: Json, given: Json) -> Delivery:
    if (
        _is_content_of(given, returned)
        or _is_wrapped(given, returned)
        or (_is_nothing(returned) and _is_nothing(given))
    ):
        return "reformatted"
    if isinstance(returned, (dict, list)) and isinstance(given, (dict, list)):
        verdict = _compare_data(returned, given)
        if verdict != "changed" or len(_fields(given)) > 2:
            return verdict
    return _compare_text(as_text(returned), _plain(given))


def _is_framed(raw: str, injected: str) -> bool:
    """A long text is all there, under a heading or with its lines numbered."""
    text = raw.strip()
    if not _ANCHOR <= len(text) < len(injected):
        return False
    return text in injected or (_LINE_NUMBER.match(injected) is not None and text in _LINE_NUMBER.sub("", injected))


def _is_field_of_object(injected: str, raw: str) -> bool:
    """The recorder kept the repr of a framework's object, whose content is what the model was given."""
    return _OBJECT.match(raw) is not None and any(f"{key}={injected!r}" in raw for key in _CONTENT_KEYS)


def is_inside(raw: str, text: str) -> bool:
    """Whether the text holds the start of the raw result, however that was serialised."""
    start = _squeeze(raw[: 20 * _ANCHOR])[: 3 * _ANCHOR]
    return bool(start) and start in _squeeze(text)


def shared_start(one: str, other: str) -> int:
    """How many characters the two have in common before they part."""
    return bisect_left(range(min(len(one), len(other))), True, key=lambda end: not one.startswith(other[: end + 1]))


def _is_nothing(value: Json) -> bool:
    return value in (None, "", [], {})


def _is_content_of(given: Json, returned: Json) -> bool:
    """What stands around the content, a status or a request id, is no loss."""
    if given == returned:
        return True
    if not isinstance(returned, dict):
        return False
    containers = [item for item in returned.values() if isinstance(item, (dict, list)) and item]
    return any(key in returned and returned[key] == given for key in _CONTENT_KEYS) and containers in ([], [given])


def _is_wrapped(given: Json, returned: Json) -> bool:
    """A wrapper that we do not know holds what the model was given, and beside it only echoes and bookkeeping."""
    if not isinstance(returned, dict) or _is_nothing(given) or not _holds(returned, given, _WRAPPER_DEPTH):
        return False
    echoes = {leaf for _, leaf in leaves(given)}
    return all(leaf is None or leaf in echoes or _BOOKKEEPING().search(path) for path, leaf in leaves(returned))


def _holds(value: Json, inner: Json, depth: int) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(item == inner or (depth > 1 and _holds(item, inner, depth - 1)) for item in items)


def _fields(value: Json) -> Counter[tuple[str, Scalar]]:
    return Counter(
        (path.rpartition(".")[2].partition("[")[0], leaf) for path, leaf in leaves(value) if leaf is not None
    )


def _compare_data(returned: Json, given: Json) -> Delivery:
    before, after = _fields(returned), _fields(given)
    lost, gained = before - after, after - before
    if not Counter(as_text(leaf) for _, leaf in lost.elements()) - Counter(
        as_text(leaf) for _, leaf in gained.elements()
    ):
        return "reformatted"
    lost_by_key: dict[str, list[Scalar]] = {}
    for key, leaf in lost:
        lost_by_key.setdefault(key, []).append(leaf)
    if not all(_is_shortened(leaf, lost_by_key[key]) for key, leaf in gained if key in lost_by_key):
        return "changed"
    notices = [key for key, _ in gained if key not in lost_by_key]
    return "cut" if len(notices) <= 3 and (before & after or not notices) else "changed"


def _is_shortened(leaf: Scalar, originals: list[Scalar]) -> bool:
    if not isinstance(leaf, str):
        return False
    start = leaf.rstrip(".… ")
    return cut_marker(leaf) is not None or any(isinstance(old, str) and old.startswith(start) for old in originals)


def _plain(given: Json) -> str:
    """A cut text may sit alone in a wrapper."""
    while isinstance(given, (dict, list)) and len(given) == 1:
        given = next(iter(given.values() if isinstance(given, dict) else given))
    return as_text(given)


def _squeeze(text: str) -> str:
    """What is left when quotes, spaces, escapes and the spelling of constants do not count."""
    encoded = _LOOSE_SIGN.sub("", unescape(unescape(text))).encode(errors="ignore")
    plainer = encoded.translate(None, _ASCII_PUNCTUATION).decode()  # many times faster than the pattern
    return _PUNCTUATION.sub("", plainer).lower().replace("none", "null")


def _compare_text(raw: str, injected: str) -> Delivery:
    whole, given = _squeeze(raw), _squeeze(injected[:-8] + _HALF_AN_ESCAPE.sub("", injected[-8:]))
    if whole in given:
        return "reformatted"
    marker = cut_marker(injected)
    if marker and not cut_marker(raw):
        return "cut"
    if len(given) < len(whole) and _is_part(given[max(given.find(whole[:_ANCHOR]), 0) :], whole):
        return "cut"
    before, after = _words(raw), _words(injected)
    if isinstance(data := parse(raw), (dict, list)):
        if _words(" ".join(as_text(leaf) for _, leaf in leaves(data))) <= after:
            return "reformatted"
    elif before <= after and len(given) >= len(whole):
        return "reformatted"
    return "cut" if after < before and len(given) < len(whole) else "changed"


def _is_part(given: str, whole: str) -> bool:
    """The start, the end, or both ends. A cut through an escape or a constant leaves a few stray characters."""
    head = shared_start(given, whole)
    rest = given[head:]
    both_ends = bool(head and rest)
    if both_ends and len(whole) - len(given) <= _ANCHOR // 2:  # a sign or a digit that is gone is a change
        return False
    return whole.endswith(rest) or (len(rest) <= 5 and head >= _ANCHOR and len(whole) - head > 12)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(unescape(text).lower())) - {"none", "null"}
