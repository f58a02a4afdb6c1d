"""What differs between two retrievals: which documents came back, in what order, with what score and text."""

from math import isclose

from ...loaders.envelopes import Passage, Search
from ...loaders.values import Json
from ..envelope import content_hash
from ..volatile import steady_arguments
from .changes import Area, Change
from .values import value_changes

_SCORE_TOLERANCE = 1e-3  # embedding services do not give the same floats twice


def document_changes(a: Search, b: Search, unknown: set[Area]) -> list[Change]:
    changes: list[Change] = []
    if a.query is not None and b.query is not None:
        changes += value_changes("retrieval", "query", a.query, b.query, steady_arguments)
    if a.error != b.error:
        changes += value_changes("retrieval", "error", a.error, b.error)
    if a.documents and b.documents and _recorded(a).isdisjoint(_recorded(b)):
        unknown.add("retrieval")
        return changes
    pairs = _pairs(a.documents, b.documents)
    for i, j in pairs.items():
        changes += _changes_within(a.documents[i], b.documents[j])
    order = [pairs[i] for i in sorted(pairs)]
    if order != sorted(order):
        before, after = ([_label(document) for document in side.documents] for side in (a, b))
        changes.append(Change("retrieval", "order", [*before], [*after], "moved"))
    gone = [document for i, document in enumerate(a.documents) if i not in pairs]
    new = [document for j, document in enumerate(b.documents) if j not in order]
    changes += [Change("retrieval", _label(document), _whole(document), None, "removed") for document in gone]
    return changes + [Change("retrieval", _label(document), None, _whole(document), "added") for document in new]


def _recorded(search: Search) -> set[str]:
    return {part for part in ("id", "text") if any(getattr(document, part) for document in search.documents)}


def _pairs(a: tuple[Passage, ...], b: tuple[Passage, ...]) -> dict[int, int]:
    """By text first, since an index that is built again often gives its documents new ids."""
    pairs: dict[int, int] = {}
    for identify in (_text_hash, _id):
        taken = set(pairs.values())
        free: dict[str | None, list[int]] = {}
        for j, document in enumerate(b):
            if j not in taken and identify(document):
                free.setdefault(identify(document), []).append(j)
        for i, document in enumerate(a):
            if i not in pairs and (twins := free.get(identify(document))):
                pairs[i] = twins.pop(0)
    return pairs


def _text_hash(document: Passage) -> str | None:
    return content_hash(document.text)


def _id(document: Passage) -> str | None:
    return document.id


def _changes_within(a: Passage, b: Passage) -> list[Change]:
    changes: list[Change] = []
    if a.text is not None and b.text is not None and _text_hash(a) != _text_hash(b):
        changes.append(Change("retrieval", f"{_label(b)}.text", a.text, b.text))
    if a.score is not None and b.score is not None and not isclose(a.score, b.score, rel_tol=_SCORE_TOLERANCE):
        changes.append(Change("retrieval", f"{_label(b)}.score", a.score, b.score))
    return changes


def _label(document: Passage) -> str:
    return document.id or document.hash or "document"


def _whole(document: Passage) -> Json:
    parts: dict[str, Json] = {"id": document.id, "score": document.score, "hash": document.hash, "text": document.text}
    return {name: part for name, part in parts.items() if part is not None}
