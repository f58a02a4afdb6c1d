"""Making two sides comparable when one is redacted: mask both, then give the same values the same numbers."""

from collections import Counter
from collections.abc import Callable, Iterator

import msgspec
from msgspec.structs import replace

from ...loaders.envelopes import Envelope
from ...loaders.payloads import leaves
from ...loaders.values import Json, as_dict, as_list
from ..diagnosis import Diagnosis
from ..envelope import envelope_of
from ..redaction import RedactionSettings
from ..redaction.placeholders import PLACEHOLDER, placeholder, without_numbers
from ..redaction.redactor import Redactor
from ..redaction.runs import redact_case
from .alignment import Arguments, align

_NOT_CONTENT = frozenset({"kind", "index", "round", "thread", "span_id", "to", "delivery", "calls"})


def masked_alike(
    a: Diagnosis | Envelope, b: Diagnosis | Envelope, settings: RedactionSettings
) -> tuple[Envelope, Envelope]:
    before, after = _masked(a, settings), _masked(b, settings)
    names = _renumbering(before, after)
    return before, _rewritten(after, lambda text: PLACEHOLDER.sub(lambda match: names[match[0]], text))


def _masked(side: Diagnosis | Envelope, settings: RedactionSettings) -> Envelope:
    if isinstance(side, Diagnosis):
        return replace(envelope_of(redact_case(side.run, side.conversation, settings)[0]), is_redacted=True)
    if side.is_redacted:
        return side
    redactor = Redactor(settings)
    document = _plain(side)
    redactor.learn(document)
    for part in ("setups", "steps"):
        for entry in map(as_dict, as_list(document[part])):
            entry.update(redactor.mask_fields({key: entry[key] for key in entry if key not in _NOT_CONTENT}))
    document["harness"] = redactor.mask(document["harness"])
    return replace(msgspec.convert(document, Envelope), is_redacted=True)


def _renumbering(a: Envelope, b: Envelope) -> dict[str, str]:
    """For each placeholder of B, the one of A that first stands in the same place.

    A value that later turns up where the other run has another one then still shows as a change.
    """
    names: dict[str, str] = {}
    taken: set[str] = set()
    for ours, theirs in _side_by_side(a, b):
        if theirs not in names and ours not in taken:
            names[theirs] = ours
            taken.add(ours)
    in_a, in_b = (dict.fromkeys(PLACEHOLDER.findall(msgspec.json.encode(side).decode())) for side in (a, b))
    highest: Counter[str] = Counter()
    for kind, number in in_a:
        highest[kind] = max(highest[kind], int(number))
    for kind, number in in_b:
        if (theirs := placeholder(kind, number)) not in names:
            highest[kind] += 1
            names[theirs] = placeholder(kind, highest[kind])
    return names


def _side_by_side(a: Envelope, b: Envelope) -> Iterator[tuple[str, str]]:
    """Placeholders that stand in the same place; those in texts that are otherwise the same come first."""
    bare_a, bare_b = _rewritten(a, without_numbers), _rewritten(b, without_numbers)
    originals = {id(bare): step for bare, step in zip(bare_a.steps + bare_b.steps, a.steps + b.steps, strict=True)}
    parts: list[tuple[object, object]] = [(a.harness, b.harness), *zip(a.setups, b.setups, strict=False)]
    matches = align(bare_a, bare_b, Arguments(bare_a, bare_b))
    parts += [(originals[id(match.a)], originals[id(match.b)]) for match in matches if match.a and match.b]
    texts: list[tuple[str, str]] = []
    for ours, theirs in parts:
        others = dict(leaves(_plain(theirs)))
        for path, text in leaves(_plain(ours)):
            if isinstance(text, str) and "[" in text and isinstance(other := others.get(path), str):
                texts.append((text, other))
    for text, other in sorted(texts, key=lambda pair: without_numbers(pair[0]) != without_numbers(pair[1])):
        for one, two in zip(PLACEHOLDER.finditer(text), PLACEHOLDER.finditer(other), strict=False):
            if one["kind"] == two["kind"]:
                yield one[0], two[0]


def _plain(value: object) -> dict[str, Json]:
    return msgspec.json.decode(msgspec.json.encode(value))


def _rewritten(envelope: Envelope, rewrite: Callable[[str], str]) -> Envelope:
    """A placeholder needs no escaping, so it can be rewritten in the encoded envelope."""
    return msgspec.json.decode(rewrite(msgspec.json.encode(envelope).decode()), type=Envelope)
