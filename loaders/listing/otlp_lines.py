"""Lists plain OTLP JSON Lines from the spans' header fields alone.

Only the canonical spelling is taken here. Any other line, damaged or merely unusual, goes to the general reader.
"""

import os
import re
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct

from ..conventions.agentsight import STARTED_EVENT
from ..conventions.hints import ACTIVITY_MARKS, CONVERSATION_KEYS
from ..formats.format import Origin
from ..formats.otlp_json import read_attributes
from ..reading.limits import RECORD_BYTES, TOO_LARGE
from ..sources.spool import Spool
from ..values import as_text, decode
from .lines import line_start, next_line_start
from .parts import LOCATOR, Flaw, Kind, Listing, Outline, Part, Sift
from .spooled import spool_records
lazy from ..reading.file_reader import read_lines

_SNIFFED_BYTES = 1 << 16
_OPENING = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{ ?"resource(?:Spans|Logs|Metrics)": ?\[ ?[{\]]')
_TRACE_ID = re.compile(r"(?!0{32})[0-9a-f]{32}")
_ACTIVE_KEY = re.compile(f'"key":"(?:{"|".join(map(re.escape, ACTIVITY_MARKS))})'.encode()).search
_NOTHING = Raw()
_NO_PARENT = ("", "0" * 16)

type _Time = Annotated[int, Meta(ge=0, le=2**63 - 1)]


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


class _Attributes(Struct, gc=False):
    attributes: list[_Attribute] = []


type _Found[H] = tuple[H, memoryview, int, bytes]  # with its text, its place in the data, and its frame's locators


_decode_request = msgspec.json.Decoder(_Request).decode
_decode_span = msgspec.json.Decoder(_SpanHeader, strict=False).decode
_decode_log = msgspec.json.Decoder(_LogHeader).decode
_decode_attributes = msgspec.json.Decoder(_Attributes).decode
_skip = msgspec.json.Decoder(Raw).decode


def is_otlp_lines(descriptor: int) -> bool:
    """Whether a file starts with a request on a line of its own."""
    head = os.pread(descriptor, _SNIFFED_BYTES, 0)
    if (opening := _OPENING.match(head)) is None:
        return False
    end = head.find(b"\n", opening.end())
    if end < 0:
        return len(head) == _SNIFFED_BYTES or is_json(head[head.index(b"{") :])
    # Inside a record that spans lines, a closing brace is followed by a comma or by another bracket.
    return head[end - 16 : end].rstrip().endswith(b"}") and head[end : end + 256].lstrip()[:1] in (b"{", b"")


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
    lister = _Lister(data, start, listing, sift)
    for first, last in lister.unusual_ranges():
        listing.unusual.append((start + first, start + last))
        spool_records(read_lines(data[first:last], origin, ""), listing, spool, start + first)
    if sift:
        listing.sifted_out = {id_: part.outline.size for id_, part in listing.parts.items() if id_ not in lister.passed}
    return listing


def is_json(data: bytes) -> bool:
    try:
        _skip(data)
    except ValueError, RecursionError:
        return False
    return True


class _Lister:
    def __init__(self, data: bytes, offset: int, listing: Listing, sift: Sift | None) -> None:
        self.passed: set[str] = set()  # the runs with a record that the sift let through
        self._sift = sift
        self._data = data
        self._offset = offset
        self._parts = listing.parts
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
            except ValueError, RecursionError:
                if unusual and unusual[-1][1] == start:
                    unusual[-1] = (unusual[-1][0], end)
                elif not data[start:end].isspace():
                    unusual.append((start, end))
            start = end
        return unusual

    def _list_line(self, line: memoryview, start: int) -> None:
        """Nothing is added until the whole line has proved usual."""
        request, parts = _decode_request(line), self._parts
        spans, logs = self._spans_of(request, start), self._logs_of(request, start) if request.resource_logs else []
        if new := {header.trace_id for header, _, _, _ in (*spans, *logs) if header.trace_id not in parts}:
            if not all(map(_TRACE_ID.fullmatch, new)):
                raise ValueError("an id is not lower-case hex")
            parts.update({run_id: Part(Outline(), bytearray()) for run_id in new})
        for header, text, place, frame in spans:
            part = self._add(header.trace_id, Kind.SPAN, text, place, frame)
            outline, is_root = part.outline, header.parent_span_id in _NO_PARENT
            outline.add_span(header.name, header.start_time_unix_nano, header.end_time_unix_nano, is_root)
            if not (outline.active or is_root):
                outline.active = _ACTIVE_KEY(text) is not None
            if not outline.active or (is_root and outline.conversation_id is None):
                _guess(text, outline)
        for log, text, place, frame in logs:
            self._add(log.trace_id, Kind.LOG, text, place, frame)

    def _spans_of(self, request: _Request, position: int) -> list[_Found[_SpanHeader]]:
        found: list[_Found[_SpanHeader]] = []
        for group in request.resource_spans:
            before, resource = position, bytes(group.resource)
            for scope in group.scope_spans:
                frame = self._frame(resource, bytes(scope.scope), before)
                for text in map(memoryview, scope.spans):
                    place = self._place_of(text, position)
                    found.append((self._header_of(text, place), text, place, frame))
                    position = place + len(text)
        return found

    def _logs_of(self, request: _Request, position: int) -> list[_Found[_LogHeader]]:
        found: list[_Found[_LogHeader]] = []
        for scope in (scope for group in request.resource_logs for scope in group.scope_logs):
            for text in map(memoryview, scope.log_records):
                place = self._place_of(text, position)
                if (header := _decode_log(text)).trace_id:
                    found.append((header, text, place, b""))
                position = place + len(text)
        return found

    def _add(self, run_id: str, kind: int, text: memoryview, place: int, frame: bytes) -> Part:
        part = self._parts[run_id]
        if frame and self._frame_of_run.get(run_id) is not frame:
            self._frame_of_run[run_id] = frame
            part.locators += frame
        part.locators += LOCATOR.pack(kind, self._offset + place, len(text))
        part.outline.size += len(text)
        if self._sift and run_id not in self.passed and self._sift(text):
            self.passed.add(run_id)
        return part

    def _frame(self, resource: bytes, scope: bytes, position: int) -> bytes:
        """Locators of a resource and a scope. Equal ones share a place, so that a run reads it once."""
        if (frame := self._frames.get((resource, scope))) is None:
            frame = self._frames[resource, scope] = b"".join(
                LOCATOR.pack(kind, self._offset + self._place_of(text, position), len(text))
                for kind, text in ((Kind.RESOURCE, resource), (Kind.SCOPE, scope))
            )
        return frame

    def _place_of(self, text: bytes | memoryview, position: int) -> int:
        """Where the text next occurs. A record usually follows the last one after a comma."""
        data = self._data
        if data.startswith(text, position + 1):
            return position + 1
        # Searching for a long text costs time in its length, so look for its start first.
        found = data.find(text[:64], position)
        return found if data.startswith(text, found) else data.find(text, found)

    def _header_of(self, span: memoryview, place: int) -> _SpanHeader:
        """The usual writers put the header before the attributes, which then need not be passed over again."""
        if (end := self._data.find(b',"attributes":[', place + 100, place + min(len(span), 600))) > 0:
            try:
                header = _decode_span(self._data[place:end] + b"}")
            except ValueError:
                return _decode_span(span)
            if header.parent_span_id and header.end_time_unix_nano:
                return header
        return _decode_span(span)


def _guess(span: memoryview, outline: Outline) -> None:
    try:
        values = {attribute.key: attribute.value for attribute in _decode_attributes(span).attributes}
        outline.add_keys(values)
        if key := next(filter(values.__contains__, CONVERSATION_KEYS), None):
            value = read_attributes([{"key": key, "value": decode(bytes(values[key]))}])[key]
            outline.conversation_id = as_text(value) or None
    except ValueError, RecursionError:
        outline.active = True  # analysis will tell
