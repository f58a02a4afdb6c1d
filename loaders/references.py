"""Trusted records, which tool results are checked against."""

from msgspec import Struct

from .values import Json


class Reference(Struct, frozen=True, kw_only=True):
    source: str
    key: str  # the field that tells the records apart
    records: dict[str, dict[str, Json]]
    fingerprint: str
