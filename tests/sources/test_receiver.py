import errno
import gzip
import http.client
import json
import os
import resource
import signal
import socket
import zlib
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from google.rpc.status_pb2 import Status
from opentelemetry.proto.trace.v1.trace_pb2 import ResourceSpans, ScopeSpans, Span, TracesData
from source_checks import files_of, lines_of, span_lines, until

from agentsight_tui.loaders.problems import InputError
from agentsight_tui.loaders.sources.receiver import Receiver
from agentsight_tui.loaders.sources.receiver.addresses import listen_on, parse_addresses

JSON = {"Content-Type": "application/json"}
PROTOBUF = {"Content-Type": "application/x-protobuf"}
LIMIT = 64 << 20
LINE = span_lines(0, 1)
SPAN = Span(trace_id=(1).to_bytes(16), span_id=(1).to_bytes(8), name="span 0")
BINARY = TracesData(resource_spans=[ResourceSpans(scope_spans=[ScopeSpans(spans=[SPAN])])]).SerializeToString()


class Listening:
    def __init__(self, folder, address="0"):
        self.folder = folder
        self.receiver = Receiver(folder, address)
        self.receiver.start()
        self.port = urlsplit(self.receiver.urls[0]).port
        self.pid = self.receiver._server.pid

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def send(self, body, headers=JSON, path="/v1/traces", method="POST"):
        with closing(self.connect()) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    def stored(self):
        return [json.loads(line) for line in lines_of(self.folder)]

    def close(self):
        self.receiver.close()


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with closing(Listening(tmp_path_factory.mktemp("received") / "new")) as listening:
        yield listening


@pytest.fixture
def server(shared):
    for path in files_of(shared.folder):
        path.unlink()
    return shared


@pytest.mark.parametrize(
    ("body", "headers", "reply"),
    [
        (LINE, JSON, b"{}"),
        (json.dumps(json.loads(LINE), indent=2), {"Content-Type": "application/json; charset=utf-8"}, b"{}"),
        ([LINE[:9], LINE[9:]], JSON, b"{}"),
        (BINARY, PROTOBUF, b""),
        (gzip.compress(BINARY), {**PROTOBUF, "Content-Encoding": "gzip"}, b""),
        (zlib.compress(LINE), {**JSON, "Content-Encoding": "deflate"}, b"{}"),
    ],
    ids=["json", "indented", "chunked", "protobuf", "gzip", "deflate"],
)
def test_a_request_is_one_line_of_otlp_json_by_the_time_it_is_answered(server, body, headers, reply):
    status, answered, content = server.send(body, headers)
    assert (status, answered.get_content_type(), content) == (200, headers["Content-Type"].split(";")[0], reply)
    assert server.stored() == [json.loads(LINE)]
    assert [path.stat().st_mode & 0o777 for path in files_of(server.folder)] == [0o600]


def test_logs_get_a_file_of_their_own(server):
    logs = {"resourceLogs": [{"scopeLogs": [{"logRecords": [{"traceId": "ab" * 16}]}]}]}
    assert (server.send(json.dumps(logs), path="/v1/logs")[0], server.send(LINE)[0]) == (200, 200)
    assert [json.loads(path.read_text()) for path in files_of(server.folder)] == [logs, json.loads(LINE)]


@pytest.mark.parametrize(
    ("body", "headers", "path"),
    [(b"{}", JSON, "/v1/traces"), (b"", PROTOBUF, "/v1/logs"), (b'{"resourceMetrics":[{}]}', JSON, "/v1/metrics")],
)
def test_empty_requests_and_metrics_succeed_and_leave_nothing(server, body, headers, path):
    assert server.send(body, headers, path)[0] == 200
    assert server.stored() == []


def test_a_request_with_only_unknown_fields_succeeds_with_a_warning(server):
    status, _, content = server.send(b'{"spans": [1]}')
    assert (status, json.loads(content)) == (
        200,
        {"partialSuccess": {"errorMessage": "the request has no resourceSpans"}},
    )


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"body": LINE[:-9]}, 400, "not OTLP traces"),
        ({"body": b"[]"}, 400, "JSON object"),
        ({"body": b'{"resourceSpans": [{"scopeSpans": 7}]}'}, 400, "scopeSpans must be a list"),
        ({"body": b'{"a":' + b"[" * 300 + b"]" * 300 + b"}"}, 400, "nested"),
        ({"body": gzip.compress(LINE)[:-9], "headers": {**JSON, "Content-Encoding": "gzip"}}, 400, "not valid gzip"),
        ({"body": zlib.compress(LINE)[:-2], "headers": {**JSON, "Content-Encoding": "deflate"}}, 400, "ends early"),
        ({"body": LINE, "path": "/"}, 404, "/v1/traces"),
        ({"body": None, "method": "GET"}, 405, "POST"),
        ({"body": None, "headers": {**JSON, "Content-Length": str(LIMIT + 1)}}, 413, "64 MB"),
        ({"body": [b" " * (1 << 20)] * 65}, 413, "64 MB"),
        ({"body": LINE, "headers": {"Content-Type": "text/plain"}}, 415, "Content-Type"),
        ({"body": LINE, "headers": {**JSON, "Content-Encoding": "br"}}, 415, "Content-Encoding"),
    ],
)
def test_a_bad_request_gets_its_status_and_a_reason_and_nothing_is_kept(server, request_, status, cause):
    answered, _, content = server.send(**request_)
    assert (answered, server.stored()) == (status, [])
    assert cause in json.loads(content)["message"]
    until(lambda: cause in (server.receiver.notice or ""))


def test_the_reason_is_in_protobuf_when_the_request_was(server):
    status, _, content = server.send(BINARY[:-3], PROTOBUF)
    assert status == 400
    assert "not valid OTLP protobuf" in Status.FromString(content).message


def test_the_size_limit_holds_after_decompression(server):
    megabyte, headers = gzip.compress(b" " * (1 << 20)), {**JSON, "Content-Encoding": "gzip"}
    assert server.send(megabyte * 63 + gzip.compress(LINE), headers)[0] == 200
    assert server.send(megabyte * 10_000 + gzip.compress(LINE), headers)[0] == 413
    assert server.stored() == [json.loads(LINE)]


def test_a_backlog_asks_the_exporter_to_try_again(server):
    slow = [server.connect() for _ in range(2)]
    for connection in slow:
        connection.request("POST", "/v1/traces", b" " * (LIMIT - (1 << 20)), {**JSON, "Content-Length": str(LIMIT)})
    large = b"{}" + b" " * (16 << 20)
    status, headers, _ = server.send(large)
    assert (status, headers["Retry-After"]) == (503, "1")
    for connection in slow:
        connection.close()
    until(lambda: server.send(large)[0] == 200)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="limiting another process needs Linux")
def test_a_write_that_fails_halfway_is_taken_back_and_can_be_retried(server):
    assert server.send(LINE)[0] == 200
    limits = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (len(LINE) + 40, limits[1]))
    status, headers, content = server.send(span_lines(1, 1))
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limits)
    assert (status, headers["Retry-After"]) == (503, "1")
    assert os.strerror(errno.EFBIG) in json.loads(content)["message"]
    assert server.send(span_lines(1, 1))[0] == 200
    assert server.stored() == [json.loads(line) for line in span_lines(0, 2).splitlines()]


def test_a_kill_loses_nothing_that_was_acknowledged_and_is_noticed(tmp_path):
    with closing(Listening(tmp_path)) as server:
        assert server.send(LINE)[0] == 200
        os.kill(server.pid, signal.SIGKILL)
        until(lambda: server.receiver.notice == "receiver stopped")
        assert server.stored() == [json.loads(LINE)]


def test_with_no_host_it_listens_on_loopback_alone():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    for text in (f"{port}", f":{port}", f"localhost:{port}"):
        sockets = listen_on(*parse_addresses(text))
        bound = {one.getsockname()[:2] for one in sockets}
        for one in sockets:
            one.close()
        assert {("127.0.0.1", port)} <= bound <= {("127.0.0.1", port), ("::1", port)}


@pytest.mark.parametrize("address", ["{port}", "127.0.0.1:{port}", "0,grpc://{port}"])
def test_a_port_in_use_is_named(server, tmp_path, address):
    with pytest.raises(InputError, match=f"port {server.port} is in use"):
        Receiver(tmp_path, address.format(port=server.port)).start()


@pytest.mark.parametrize("address", ["", "port", "70000", "udp://4318"])
def test_a_malformed_address_shows_the_right_form(tmp_path, address):
    with pytest.raises(InputError, match=r"expected \[HOST:\]PORT"):
        Receiver(tmp_path, address)


def test_a_file_is_no_place_to_receive_into(tmp_path):
    (tmp_path / "a.jsonl").touch()
    with pytest.raises(InputError, match="needs a folder"):
        Receiver(tmp_path / "a.jsonl", "0").start()


def test_grpc_takes_the_same_path_and_closing_frees_its_port(tmp_path):
    grpc = pytest.importorskip("grpc")
    with (
        closing(Listening(tmp_path, "grpc://0")) as server,
        grpc.insecure_channel(f"127.0.0.1:{server.port}") as channel,
    ):
        export = channel.unary_unary("/opentelemetry.proto.collector.trace.v1.TraceService/Export")
        assert export(BINARY, compression=grpc.Compression.Gzip) == b""
        for body, code in ((BINARY[:-3], "INVALID_ARGUMENT"), (bytes(LIMIT + 1), "RESOURCE_EXHAUSTED")):
            with pytest.raises(grpc.RpcError) as refusal:
                export(body, compression=grpc.Compression.Gzip)
            assert refusal.value.code().name == code
        assert server.stored() == [json.loads(LINE)]
    socket.create_server(("127.0.0.1", server.port)).close()
