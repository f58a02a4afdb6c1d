"""ClickHouse's real engine (chdb) behind as much of its HTTP interface as the real client needs.

Run as a script, it prints its port and serves until its standard input closes. The user `default` needs PASSWORD.
"""

import base64
import json
import subprocess
import sys
import threading
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

PASSWORD = "s3cr3t/p@ss"
_AUTHORIZATION = "Basic " + base64.b64encode(f"default:{PASSWORD}".encode()).decode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        arguments = dict(parse_qsl(urlsplit(self.path).query, keep_blank_values=True)) | self._body()
        query = arguments["query"]
        if self.headers.get("Authorization") != _AUTHORIZATION:
            return self._answer(
                403, b"Code: 516. DB::Exception: default: Authentication failed. (AUTHENTICATION_FAILED)"
            )
        if self.path == "/history":
            return self._answer(200, json.dumps(self.server.history).encode())
        parameters = {
            name.removeprefix("param_"): text for name, text in arguments.items() if name.startswith("param_")
        }
        read_only = arguments.get("readonly") == "1"
        self.server.history.append({"query": query, "parameters": parameters, "read_only": read_only})
        session = self.server.reader if read_only else self.server.writer
        layout = query.split()[-1] if query.split()[-2] == "FORMAT" else "TabSeparated"
        try:
            with self.server.engine_lock:
                answer = session.query(query, layout, params=parameters).bytes()
        except RuntimeError as error:
            return self._answer(500, str(error).encode())
        return self._answer(200, answer)

    def log_message(self, *_):
        pass

    def _body(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get_content_maintype() != "multipart":
            return {"query": body.decode()}
        form = message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + body)
        return {
            part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True).decode()
            for part in form.get_payload()
        }

    def _answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if status != 200:
            self.send_header("X-ClickHouse-Exception-Code", "1")
        self.end_headers()
        self.wfile.write(body)


def serve(folder):
    from chdb.session import Session

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.history, server.engine_lock = [], threading.Lock()
    server.writer, server.reader = Session(folder), Session(folder)
    server.reader.query("SET readonly = 1")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()


class ClickHouse:
    def __init__(self, folder):
        self._process = subprocess.Popen(
            [sys.executable, __file__, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.port = int(self._process.stdout.readline())

    def execute(self, query, path="/"):
        request = Request(f"http://127.0.0.1:{self.port}{path}", query.encode(), {"Authorization": _AUTHORIZATION})
        with build_opener(ProxyHandler({})).open(request) as response:
            return response.read()

    def history(self):
        return json.loads(self.execute("", "/history"))

    def close(self):
        self._process.kill()
        self._process.communicate()


if __name__ == "__main__":
    serve(sys.argv[1])
