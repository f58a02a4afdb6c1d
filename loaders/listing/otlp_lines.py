"""Lists plain OTLP JSON Lines from the spans' header fields alone.

Only the canonical spelling is taken here. Any other line, damaged or merely unusual, goes to the general reader.
"""

import os
import re
from collections.abc import Iterator
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct

from ..conventions.agentsight import STARTED_EVENT
from ..conventions.hints import CONVERSATION_KEYS
from ..formats.format import Origin
from ..formats.otlp_json import read_attributes
from ..reading import read_lines
from ..reading.limits import RECORD_BYTES, TOO_LARGE
from ..sources.spool import Spool
from ..values import as_text, decode
from .lines import line_start, next_line_start
from .parts import LOCATOR, Flaw, Kind, Listing, Outline, Part, Sift
from .spooled import spool_records

_SNIFFED_BYTES = 1 << 16
_OPENING = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{ ?"resource(?:Spans|Logs|Metrics)": ?\[ ?[{\]]')
_TRACE_ID = re.compile(r"(?!0{32})[0-9a-f]{32}")
_NOTHING = Raw()
_NO_PARENT = ("", "0" * 16)

_Time = Annotated[int, Meta(ge=0, le=2**63 - 1)]


class _Scope(Struct, forbid_unknown_fields=True, gc=False, rename="camel"):
    scope: Raw = _NOTHING
    spans: list[Raw] = []
    log_records: list[Raw] = []
    schema_url: Raw = _NOTHING


class _Resource(Struct, forbid_unknown_fields=True, gc=False, rename="camel"):
    resource: Raw = _NOTHING
    scope_spans: list[_Scope] = []
    scope_logs: list[_Scope] = []
    schema_url: Raw = _NOTHING


class _Request(Struct, forbid_unknown_fields=True, gc=False, rename="camel"):
    resource_spans: list[_Resource] = []
    resource_logs: list[_Resource] = []
    resource_metrics: Raw = _NOTHING


class _SpanHeader(Struct, gc=False, rename="camel"):
    trace_id: str
    span_id: Annotated[str, Meta(min_length=16, max_length=16)]
    start_time_unix_nano: _Time
    end_time_unix_nano: _Time = 0
    parent_span_id: str = ""
    name: str = ""
    attributes: Raw = Raw(b"[]")


class _LogHeader(Struct, gc=False, rename="camel"):
    trace_id: str = ""
    event_name: str = ""
    misspelt: None = msgspec.field(default=None, name="trace_id")

    def __post_init__(self) -> None:
        if self.event_name == STARTED_EVENT:
            raise ValueError("it stands for a span")


class _Attribute(Struct, gc=False):
    key: str = ""
    value: Raw = Raw(b"{}")


_decode_request = msgspec.json.Decoder(_Request).decode
_decode_span = msgspec.json.Decoder(_SpanHeader, strict=False).decode
_decode_log = msgspec.json.Decoder(_LogHeader).decode
_decode_attributes = msgspec.json.Decoder(list[_Attribute]).decode
_skip = msgspec.json.Decoder(Raw).decode


def is_otlp_lines(descriptor: int) -> bool:
    """Whether a file starts with a request on a line of its own."""
    head = os.pread(descriptor, _SNIFFED_BYTES, 0)
    if (opening := _OPENING.match(head)) is None:
        return False
    if (end := head.find(b"\n", opening.end())) < 0 and len(head) == _SNIFFED_BYTES:
        return True
    return is_json(head[head.index(b"{") : end if end >= 0 else None])


def whole_lines_end(descriptor: int, start: int, size: int) -> int:
    """Where a half-written last line starts. A last line that lacks only its newline is whole."""
    end = line_start(descriptor, size, start)
    if 0 < size - end <= RECORD_BYTES and os.pread(descriptor, 16, max(end, size - 16)).rstrip().endswith(b"}"):
        return size if is_json(os.pread(descriptor, size - end, end)) else end
    return end


def list_lines(
    descriptor: int, start: int, end: int, origin: Origin, spool: Spool, sift: Sift | None = None
) -> Listing:
    """The range holds whole lines, of which only the first may be a very long one."""
    listing = Listing()
    if end - start > RECORD_BYTES and (second := next_line_start(descriptor, start + 1, end)) - start > RECORD_BYTES:
        listing.flaws.append(Flaw(start, 1, TOO_LARGE))
        start = second
    data = os.pread(descriptor, end - start, start)
    for first, last in _Lister(data, start, listing).unusual_ranges():
        listing.unusual.append((start + first, start + last))
        spool_records(read_lines(data[first:last], origin, ""), listing, spool, start + first)
    if sift:
        for run_id, part in listing.parts.items():
            if not any(map(sift, _records(part, data, start))):
                listing.sifted_out[run_id] = part.outline.size
    return listing


def _records(part: Part, data: bytes, start: int) -> Iterator[bytes]:
    for kind, offset, length in LOCATOR.iter_unpack(part.locators):
        if kind > Kind.SCOPE:
            yield data[offset - start : offset - start + length]


def is_json(data: bytes) -> bool:
    try:
        _skip(data)
    except (ValueError, RecursionError):
        return False
    return True


class _Lister:
    def __init__(self, data: bytes, offset: int, listing: Listing) -> None:
        self._data = data
        self._offset = offset
        self._parts = listing.parts
        self._position = 0
        self._frames: dict[tuple[bytes, bytes], bytes] = {}
        self._frame_of_run: dict[str, bytes] = {}

    def unusual_ranges(self) -> list[tuple[int, int]]:
        """Lists every usual line, and returns the rest, with neighbours joined."""
        data, view = self._data, memoryview(self._data)
        unusual: list[tuple[int, int]] = []
        start = 0
        while start < len(data):
            end = data.find(b"\n", start) + 1 or len(data)
            try:
                self._list_line(view[start:end], start)
            except (ValueError, RecursionError):
                if unusual and unusual[-1][1] == start:
                    unusual[-1] = (unusual[-1][0], end)
                elif not data[start:end].isspace():
                    unusual.append((start, end))
            start = end
        return unusual

    def _list_line(self, line: memoryview, start: int) -> None:
        """Nothing is added until the whole line has proved usual."""
        request = _decode_request(line)
        spans = [
            (group, scope, [_decode_span(raw) for raw in scope.spans])
            for group in request.resource_spans
            for scope in group.scope_spans
        ]
        logs = [(raw, run_id) for raw in _log_records(request) if (run_id := _decode_log(raw).trace_id)]
        run_ids = {header.trace_id for _, _, headers in spans for header in headers} | {run_id for _, run_id in logs}
        new = [run_id for run_id in run_ids if run_id not in self._parts]
        if not all(map(_TRACE_ID.fullmatch, new)):
            raise ValueError("an id is not lower-case hex")
        for run_id in new:
            self._parts[run_id] = Part(Outline(), bytearray())
        self._position = start
        for group, scope, headers in spans:
            frame = self._frame(group.resource, scope.scope, start)
            for raw, header in zip(scope.spans, headers, strict=True):
                self._add_span(raw, header, frame)
        self._position = start
        for raw, run_id in logs:
            part = self._parts[run_id]
            part.locators += LOCATOR.pack(Kind.LOG, self._next(raw), len(raw))
            part.outline.size += len(raw)

    def _add_span(self, raw: Raw, header: _SpanHeader, frame: bytes) -> None:
        part = self._parts[header.trace_id]
        if self._frame_of_run.get(header.trace_id) is not frame:
            self._frame_of_run[header.trace_id] = frame
            part.locators += frame
        part.locators += LOCATOR.pack(Kind.SPAN, self._next(raw), len(raw))
        outline, is_root = part.outline, header.parent_span_id in _NO_PARENT
        outline.size += len(raw)
        outline.add_span(header.name, header.start_time_unix_nano, header.end_time_unix_nano, is_root=is_root)
        if not outline.active or (is_root and outline.conversation_id is None):
            _guess(header.attributes, outline)

    def _frame(self, resource: Raw, scope: Raw, line: int) -> bytes:
        """Locators of a resource and a scope. Equal ones share a place, so that a run reads it once."""
        key = (bytes(resource), bytes(scope))
        if (frame := self._frames.get(key)) is None:
            frame = self._frames[key] = b"".join(
                LOCATOR.pack(kind, self._offset + self._data.find(text, line), len(text))
                for kind, text in zip((Kind.RESOURCE, Kind.SCOPE), key, strict=True)
            )
        return frame

    def _next(self, raw: Raw) -> int:
        """Where a record is in the file. It usually follows the last one after a comma."""
        text, data = memoryview(raw), self._data
        found = self._position + 1
        if not data.startswith(text, found):
            # Searching for a long text costs time in its length, so look for its start first.
            found = data.find(text[:100], self._position)
            if not data.startswith(text, found):
                found = data.find(text, found)
        self._position = found + len(text)
        return self._offset + found


def _log_records(request: _Request) -> Iterator[Raw]:
    for group in request.resource_logs:
        for scope in group.scope_logs:
            yield from scope.log_records


def _guess(attributes: Raw, outline: Outline) -> None:
    try:
        values = {attribute.key: attribute.value for attribute in _decode_attributes(attributes)}
        outline.add_keys(values)
        if key := next((key for key in CONVERSATION_KEYS if key in values), None):
            value = read_attributes([{"key": key, "value": decode(bytes(values[key]))}])[key]
            outline.conversation_id = as_text(value) or None
    except (ValueError, RecursionError):
        outline.active = True  # analysis will tell
