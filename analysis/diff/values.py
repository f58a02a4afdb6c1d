"""Path-level differences between two JSON values, leaving out timestamps, random ids and serialisation."""

from collections.abc import Callable, Iterator

from rapidfuzz.distance import Postfix, Prefix

from ...loaders.values import Json, encode
from ..volatile import steady
from .changes import Area, Change
from .sequences import unequal_pairs

type Steady = Callable[[Json], Json]


def fingerprint(value: Json) -> str:
    """Equal for values that differ only in the order of keys, in spacing, or as 2 does from 2.0."""
    return encode(_plain(value), sort_keys=True)


def _plain(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, str):
        return "\n".join(line.rstrip() for line in value.strip().splitlines())
    return int(value) if isinstance(value, float) and value.is_integer() else value


def join(path: str, key: str) -> str:
    if key.startswith("["):
        return path + key
    return f"{path}.{key}" if path and key else path or key


def value_changes(area: Area, path: str, a: Json, b: Json, without_noise: Steady = steady) -> list[Change]:
    if encode(a) == encode(b):
        return []
    return list(_Walk(area, without_noise).changes(path, "", a, b))


class _Walk:
    def __init__(self, area: Area, without_noise: Steady) -> None:
        self._area: Area = area
        self._without_noise = without_noise

    def changes(self, path: str, key: str, a: Json, b: Json) -> Iterator[Change]:
        if type(a) is type(b) and a == b and encode(a) == encode(b):  # to Python, [1] is [True]
            return
        if isinstance(a, dict) and isinstance(b, dict):
            yield from self._of_objects(path, a, b)
        elif isinstance(a, list) and isinstance(b, list):
            yield from self._of_lists(path, key, a, b)
        elif self._substance(key, a) != self._substance(key, b):
            yield Change(self._area, path, a, b)

    def _substance(self, key: str, value: Json) -> str:
        return fingerprint(self._without_noise({key: value}))

    def _of_objects(self, path: str, a: dict[str, Json], b: dict[str, Json]) -> Iterator[Change]:
        # A key may itself be a random id, as in a table of records.
        gone, new = ([key for key in one if key not in other] for one, other in ((a, b), (b, a)))
        if gone and list(map(self._without_noise, gone)) == list(map(self._without_noise, new)):
            for old_key, key in zip(gone, new, strict=True):
                yield from self.changes(join(path, key), key, a[old_key], b[key])
            gone = new = []
        for key in a:
            if key in b:
                yield from self.changes(join(path, key), key, a[key], b[key])
        yield from (Change(self._area, join(path, key), a[key], None, "removed") for key in gone)
        yield from (Change(self._area, join(path, key), None, b[key], "added") for key in new)

    def _of_lists(self, path: str, key: str, a: list[Json], b: list[Json]) -> Iterator[Change]:
        # Taking the noise out is slow, so the items that the lists start and end with are set aside first.
        exact_a, exact_b = list(map(encode, a)), list(map(encode, b))
        head = Prefix.similarity(exact_a, exact_b)
        tail = Postfix.similarity(exact_a[head:], exact_b[head:])
        keys_a, keys_b = ([self._substance(key, item) for item in side[head : len(side) - tail]] for side in (a, b))
        if keys_a != keys_b and sorted(keys_a) == sorted(keys_b):
            yield Change(self._area, path, a, b, "moved")
            return
        for pair in unequal_pairs(keys_a, keys_b):
            in_a, in_b = (None if place is None else head + place for place in pair)
            if in_a is not None and in_b is not None:
                yield from self.changes(f"{path}[{in_b}]", key, a[in_a], b[in_b])
            elif in_a is not None:
                yield Change(self._area, f"{path}[{in_a}]", a[in_a], None, "removed")
            elif in_b is not None:
                yield Change(self._area, f"{path}[{in_b}]", None, b[in_b], "added")
