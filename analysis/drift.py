"""How one shape departs from another, leaving aside what is merely optional."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from .names import singular, words_of
from .shapes import Shape, types_in

# An object with one of these comes in variants, each with its own fields.
_VARIANT_FIELDS = frozenset({"type", "kind", "status", "state", "source", "role", "mode", "event", "状态", "类型"})
_FREE_FORM = frozenset({"options", "attributes", "metadata", "meta", "properties", "specs", "extra", "labels", "tags",
                        "headers", "params", "parameters", "arguments", "input", "config", "env"})  # fmt: skip


class Drift(Struct, frozen=True):
    """`renamed` covers a field that moved, and `now` is its new path. For `retyped`, `was` and `now` are types."""

    kind: Literal["renamed", "retyped", "gone", "new"]
    path: str
    was: str = ""
    now: str = ""

    @property
    def breaks_readers(self) -> bool:
        """A field that has come or gone may be optional, but one with another name or type is not."""
        return self.kind in ("renamed", "retyped")

    def __str__(self) -> str:
        subject = f'"{self.path}"' if self.path else "the result"
        return {
            "renamed": f'{subject} became "{self.now}"',
            "retyped": f"{subject} went from {self.was} to {self.now}",
            "gone": f"{subject} is missing",
            "new": f"{subject} is new",
        }[self.kind]


def drift(before: Shape, after: Shape) -> list[Drift]:
    """Every departure, each at its outermost path. What is inside an empty list or a null is unknown, not gone."""
    if before == after:
        return []
    return list(_compare(_Tree(before), _Tree(after), ""))


class _Tree:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.children: dict[str, list[str]] = {}
        for path in shape:
            if path:
                self.children.setdefault(_parent(path), []).append(path)

    def types(self, path: str) -> set[str]:
        return types_in(self.shape.get(path, "null"))

    def fields(self, path: str) -> list[str]:
        return [child for child in self.children.get(path, ()) if not child.endswith(("[]", "*"))]

    def below(self, path: str) -> Iterator[str]:
        for child in self.children.get(path, ()):
            yield child
            yield from self.below(child)

    def names_below(self, path: str) -> set[str]:
        return {_name(child) for child in self.below(path) if not child.endswith("[]")}


def _compare(before: _Tree, after: _Tree, path: str) -> Iterator[Drift]:
    was, now = before.types(path), after.types(path)
    if not was or not now:
        return
    if was.isdisjoint(now):
        yield Drift("retyped", path, " or ".join(sorted(was)), " or ".join(sorted(now)))
        return
    gone = [field for field in before.fields(path) if field not in after.shape]
    new = [field for field in after.fields(path) if field not in before.shape]
    for field in list(gone):
        if successor := _successor(before, after, field, gone, new):
            yield Drift("renamed", field, now=successor)
            gone.remove(field)
            new = [other for other in new if other != successor]
    yield from (Drift("gone", field) for field in gone)
    yield from (Drift("new", field) for field in new)
    for child in before.children.get(path, ()):
        is_leaf = child not in before.children and child not in after.children
        if child in after.shape and not (is_leaf and before.shape[child] == after.shape[child]):
            inner = _compare(before, after, child)
            yield from (change for change in inner if _name(child) not in _FREE_FORM or not change.breaks_readers)


def _successor(before: _Tree, after: _Tree, field: str, gone: list[str], new: list[str]) -> str | None:
    """The new field that holds what this one held."""
    inside = before.names_below(field)
    for other in new:
        if _alike(_name(field), _name(other)):
            return other
        if inside and 2 * len(inside & (now := after.names_below(other))) > len(inside | now):
            return other
    for other in new:
        if wrapped := next((path for path in after.below(other) if _name(path) == _name(field)), None):
            return wrapped
        if _name(other) in inside:
            return other
    return _lone_substitute(before, after, field, new[0]) if len(gone) == len(new) == 1 else None


def _lone_substitute(before: _Tree, after: _Tree, field: str, other: str) -> str | None:
    """A field of the same type in the same place, with all else unchanged, is the same field under a new name."""
    old_fields, new_fields = before.fields(_parent(field)), after.fields(_parent(field))
    if len(old_fields) != len(new_fields) or before.types(field) != after.types(other):
        return None
    if before.types(field) == {"array"} and not (before.names_below(field) and after.names_below(other)):
        return other
    has_variants = any(_name(sibling) in _VARIANT_FIELDS for sibling in old_fields)
    same_place = old_fields.index(field) == new_fields.index(other)
    enough_else = len(old_fields) > (1 if _parent(field).endswith("[]") else 2)
    return other if same_place and enough_else and not has_variants and not before.names_below(field) else None


def _alike(name: str, other: str) -> bool:
    """`unit_price`, `unitPrice` and `price`."""
    words, others = ({singular(word) for word in words_of(each)} for each in (name, other))
    return bool(words and others) and (words <= others or others <= words or "".join(words_of(name)) == other.lower())


def _parent(path: str) -> str:
    return path[:-2] if path.endswith("[]") else path.rpartition(".")[0]


def _name(path: str) -> str:
    return path.rpartition(".")[2]
