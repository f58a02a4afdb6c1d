from contextlib import closing
from functools import partial

import pytest
from builders import recording
from real_exporters import export_from_node, export_from_python, spans_in
from source_checks import files_of

from agentsight_tui.loaders.sources.receiver import Receiver


@pytest.mark.parametrize(
    ("export", "address", "name"),
    [
        (export_from_python, "0", "pydantic_ai/swallowed_error"),
        (export_from_python, "grpc://0", "pydantic_ai/swallowed_error"),
        (partial(export_from_node, package="http"), "0", "vercel_ai_v7/truncation_zh"),
        (partial(export_from_node, package="proto"), "0", "vercel_ai_v7/truncation_zh"),
    ],
    ids=["python http", "python grpc", "node json", "node protobuf"],
)
def test_what_an_exporter_sends_is_stored_span_for_span(tmp_path, export, address, name):
    if address.startswith("grpc"):
        pytest.importorskip("grpc")
    sent = spans_in(recording(name))
    with closing(Receiver(tmp_path, address)) as receiver:
        receiver.start()
        export(sent, receiver.urls[0])
        stored = spans_in(*files_of(tmp_path))
    assert len(stored) == len(sent) > 1
    assert {span.span_id: span for span in stored} == {span.span_id: span for span in sent}
