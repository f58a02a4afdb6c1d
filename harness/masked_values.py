"""Making a redacted playbook behave as its run did.

A placeholder is not the value that it stands for: it has another type and another length, and the agent's own code
still knows the real value.
"""

import re

from ..analysis.redaction.placeholders import PLACEHOLDER
from ..loaders.values import Json, as_dict, as_list, as_text, encode

_PADDING = re.compile(rf"({PLACEHOLDER.pattern})~+")
_FORMATS = {
    "email": "person{}@example.com",
    "date": "19{:0>2.2}-01-01",
    "date-time": "19{:0>2.2}-01-01T00:00:00Z",
    "uri": "https://example.com/{}",
    "uuid": "00000000-0000-4000-8000-{:0>12}",
    "ipv4": "192.0.2.{:.2}",
}


def could_be(recorded: str, actual: str) -> bool:
    """Whether the actual text is the recorded one with values in place of its placeholders."""
    literals = PLACEHOLDER.split(recorded)[:: PLACEHOLDER.groups + 1]
    if len(literals) == 1 or PLACEHOLDER.search(actual):  # two placeholders are two values
        return False
    *inner, last = literals[1:]
    pattern = re.escape(literals[0]) + "".join(f"(?>.+?{re.escape(each)})" for each in inner) + f".+{re.escape(last)}"
    return re.fullmatch(pattern, actual, re.DOTALL) is not None


def padded(text: str, characters: int) -> str:
    """As long as it was before redaction, so that a harness that cut it then cuts it now."""
    return PLACEHOLDER.sub(lambda match: match[0] + "~" * characters, text, count=1) if characters else text


def unpadded(text: str) -> str:
    return _PADDING.sub(r"\1", text) if "]~" in text else text


def fitted(value: Json, schema: Json, root: Json = None) -> Json:
    """The value with a made-up one for each placeholder that the JSON Schema would refuse."""
    if not PLACEHOLDER.search(encode(value)):
        return value
    root = root or schema
    options = _options(schema, root, 0)
    if isinstance(value, dict):
        fields = {key: field for option in options for key, field in as_dict(option.get("properties")).items()}
        return {key: fitted(item, fields.get(key), root) for key, item in value.items()}
    if isinstance(value, list):
        items = next((option["items"] for option in options if "items" in option), None)
        return [fitted(item, items, root) for item in value]
    masked = PLACEHOLDER.fullmatch(unpadded(as_text(value)))
    stand_ins = [_stand_in(masked[0], masked["number"], option) for option in options] if masked else []
    return value if not stand_ins or None in stand_ins else stand_ins[0]


def _options(schema: Json, root: Json, depth: int) -> list[dict[str, Json]]:
    rules = as_dict(schema)
    if "$ref" in rules and depth < 10:
        target = root
        for key in as_text(rules["$ref"]).split("/")[1:]:
            target = as_dict(target).get(key)
        return _options(target, root, depth + 1)
    if choices := as_list(rules.get("anyOf") or rules.get("oneOf")):
        return [option for choice in choices for option in _options(choice, root, depth + 1)]
    return [] if rules.get("type") == "null" else [rules]


def _stand_in(placeholder: str, number: str, rules: dict[str, Json]) -> Json:
    """None if the placeholder will do."""
    types = as_list(rules.get("type")) or [rules.get("type")]
    if "string" not in types and ("integer" in types or "number" in types):
        return rules.get("minimum", 10_000 + int(number))
    if rules.get("format") in _FORMATS:
        return _FORMATS[as_text(rules["format"])].format(number)
    digits = [number.rjust(length, "5") for length in range(1, 20)]
    guesses = [placeholder, *digits, *(f"+{each}" for each in digits), *(f.format(number) for f in _FORMATS.values())]
    guess = next((each for each in guesses if _is_allowed(each, rules)), placeholder)
    return None if guess == placeholder else guess


def _is_allowed(text: str, rules: dict[str, Json]) -> bool:
    shortest, longest = rules.get("minLength"), rules.get("maxLength")
    if (isinstance(shortest, int) and len(text) < shortest) or (isinstance(longest, int) and len(text) > longest):
        return False
    try:
        return re.search(as_text(rules.get("pattern")), text) is not None
    except re.error:  # another dialect
        return True
