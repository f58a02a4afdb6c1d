import json

from builders import RECORDINGS
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import as_json, otlp_span

from agentsight_tui.loaders.formats.otlp_json import read_span
from agentsight_tui.loaders.formats.otlp_usual import read_usual_span
from agentsight_tui.loaders.listing.fetching import Location, RawRecord
from agentsight_tui.loaders.listing.parts import Kind

CONTENT = st.sampled_from([None, "", "0", "12", "-3", "1.5", "NaN", "x", 0, 1, 2, 7, -1, 2**70, 0.5, True, False, []])
SCALAR = st.dictionaries(st.sampled_from(["stringValue", "intValue", "doubleValue", "boolValue"]), CONTENT, max_size=1)
VALUE = st.recursive(SCALAR, lambda inner: st.lists(inner, max_size=2).map(lambda v: {"arrayValue": {"values": v}}))
ATTRIBUTES = st.lists(st.fixed_dictionaries({"key": st.sampled_from("ab"), "value": VALUE}), max_size=2)
FIELDS = {
    "attributes": ATTRIBUTES,
    "events": st.lists(st.fixed_dictionaries({"timeUnixNano": CONTENT, "attributes": ATTRIBUTES}), max_size=1),
    "status": st.fixed_dictionaries({"code": CONTENT | st.just("STATUS_CODE_ERROR")}),
    "parentSpanId": st.sampled_from(["", "0" * 16, "00F067AA0BA902B7", "APBnqgupArc=", None]),
    **dict.fromkeys(["kind", "name", "endTimeUnixNano", "droppedAttributesCount", "end_time_unix_nano"], CONTENT),
}


@settings(deadline=None, max_examples=500, derandomize=True)
@given(
    st.lists(st.sampled_from(list(FIELDS)), max_size=2).flatmap(
        lambda keys: st.fixed_dictionaries({key: FIELDS[key] for key in keys})
    )
)
def test_a_listed_span_is_read_as_the_general_reader_would_however_it_is_spelt(fields):
    span = otlp_span(1, **fields)
    listed = RawRecord(as_json(span), b"", b"", Kind.SPAN, Location(0, "", None, 0, 0), 0)

    assert repr(listed.parse()) == repr((read_span(span, {}, ""), None))


def test_what_real_exporters_write_is_usual():
    spans = [
        span
        for path in RECORDINGS.glob("*/truncation.jsonl")
        for line in path.read_bytes().splitlines()
        for group in json.loads(line).get("resourceSpans", ())
        for scope in group["scopeSpans"]
        for span in scope["spans"]
    ]

    assert len(spans) > 50
    assert [read_usual_span(as_json(span), {}, "") for span in spans] == [read_span(span, {}, "") for span in spans]
