import json
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import command
import pytest
from builders import Script, load

KEY = "sk-test-0123456789"
PART = {"part": "P-7", "name": "bearing", "price": 412.5, "stock": 18}
TOOLS = [{"name": "get_part", "description": "Find a part.", "parameters": {"type": "object"}}]


def says(text):
    return {"content": text}


def calls(name, **arguments):
    return {
        "tool_calls": [{"id": "c9", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}]
    }


def honest(messages):
    if messages[-1]["role"] == "user":
        return calls("get_part", part="P-7")
    return says("It costs $412.50." if "412.5" in messages[-1]["content"] else "It costs $399.")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(body | {"key": self.headers["Authorization"]})
        message = self.server.model(body["messages"])
        status, headers, whole = (
            message if isinstance(message, tuple) else (200, {}, {"choices": [{"message": message}]})
        )
        self.send_response(status)
        for header in (headers | {"Content-Type": "application/json"}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(whole).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    def start(model):
        server = stack.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
        server.model, server.seen, server.url = model, [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        stack.callback(server.shutdown)
        return server

    with ExitStack() as stack:
        yield start


@pytest.fixture(autouse=True)
def incident(tmp_path, monkeypatch, nothing_leaves_the_machine):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    script = Script(tools=TOOLS).user("What does P-7 cost?")
    script.call("get_part", {"part": "P-7"}, PART, injected=json.dumps(PART)[:36]).reply("It costs $399.")
    script.write(tmp_path / "run.jsonl")


def replay(server, *words, source="run.jsonl"):
    return command.run("replay", source, "--base-url", server.url, *words)


def test_the_recorded_request_is_sent_and_the_new_run_is_saved_and_diffed(serve, tmp_path):
    server = serve(honest)
    result = replay(server)
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "PASS run.jsonl")
    assert "412.50" in result.stdout
    assert server.seen[0] == {
        "key": f"Bearer {KEY}",
        "model": "gpt-4o-mini",
        "temperature": 0.2,
        "tools": [{"type": "function", "function": TOOLS[0]}],
        "messages": [{"role": "system", "content": "You help."}, {"role": "user", "content": "What does P-7 cost?"}],
    }
    (saved,) = tmp_path.glob("replays/*")
    assert (load(saved)[0].answer, saved.stat().st_mode & 0o777) == ("It costs $412.50.", 0o600)


def test_another_model_and_prompt_are_sent_and_show_in_the_diff(serve, tmp_path):
    (tmp_path / "prompt.txt").write_bytes("\ufeffNever guess.\r\n".encode())
    server = serve(honest)
    result = replay(server, "--model", "qwen3", "--system-prompt", "prompt.txt", "--json")
    assert {(seen["model"], seen["messages"][0]["content"]) for seen in server.seen} == {("qwen3", "Never guess.")}
    areas = {change["area"] for change in json.loads(result.stdout)["diff"]["changes"]}
    assert areas == {"model", "system_prompt", "delivery", "answer"}


def test_from_a_step_the_model_has_just_what_it_had_then(serve):
    server = serve(honest)
    result = replay(server, "--from-step", 4, "--json")
    assert [seen["messages"][-1]["content"] for seen in server.seen] == [json.dumps(PART)[:36]]
    outcome = json.loads(result.stdout)
    assert (result.exit_code, outcome["diff"]["changes"]) == (1, [])
    assert outcome["failures"][0].startswith("unmatched_entity")
    assert "the last are 2, 4" in replay(server, "--from-step", 5).stderr


def test_several_runs_are_compared(serve, tmp_path):
    result = replay(serve(honest), "--times", 3)
    assert ("4 runs" in result.stdout, "3 of 3 passed" in result.stdout) == (True, True)
    assert len(list(tmp_path.glob("replays/*"))) == 3


@pytest.mark.parametrize(
    ("message", "cause"),
    [(calls("refund", part="P-7"), "is not in the recording"), (calls("get_part", part="P-7"), "had not finished")],
)
def test_a_call_that_was_not_recorded_and_a_model_that_never_ends_fail(serve, message, cause):
    result = replay(serve(lambda _: message))
    assert (result.exit_code, cause in result.stdout.splitlines()[-1]) == (1, True)


def test_a_folder_of_playbooks_is_a_suite(serve, tmp_path):
    (tmp_path / "suite").mkdir()
    command.run("export", "run.jsonl", "--format", "playbook", "-o", "suite/good.json")
    assert replay(serve(honest), source="suite").exit_code == 0
    edited = json.loads((tmp_path / "suite/good.json").read_text())
    edited["results"][0]["result"] = {"part": "P-7", "price": None}
    (tmp_path / "suite/null.playbook.json").write_text(json.dumps(edited))
    result = replay(serve(honest), source="suite")
    lines = result.stdout.splitlines()
    assert (result.exit_code, lines[:2]) == (1, ["PASS suite/good.json", "FAIL suite/null.playbook.json"])
    assert lines[-1] == "1 passed, 1 failed"


def test_the_key_goes_to_the_named_endpoint_alone(serve, monkeypatch):
    other = serve(honest)
    monkeypatch.delenv("no_proxy")
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setenv("OPENAI_BASE_URL", other.url)
    monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
    assert command.run("replay", "run.jsonl").exit_code == 2
    assert "needs a whole URL" in command.run("replay", "run.jsonl", "--base-url", "").stderr
    redirecting = serve(lambda _: (307, {"Location": f"{other.url}/chat/completions"}, {}))
    assert replay(redirecting).exit_code == 2
    assert (len(redirecting.seen), other.seen) == (1, [])


def test_an_endpoint_s_failure_is_one_line_without_the_key(serve):
    result = replay(serve(lambda _: (401, {}, {"error": {"message": f"{KEY} is wrong"}})))
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert "[the key] is wrong" in result.stderr
    assert "ends in /v1" in replay(serve(lambda _: (200, {}, "a home page"))).stderr


def test_without_the_extra_there_is_help_and_a_clear_line():
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['openai', 'opentelemetry.sdk', 'opentelemetry.trace']));"
        "from agentsight_tui.cli.main import main; main()"
    )
    with socket.create_server(("127.0.0.1", 0)) as own:
        url = f"http://127.0.0.1:{own.getsockname()[1]}"
        helped, refused = (
            subprocess.run(
                [sys.executable, "-c", program, "replay", *words], capture_output=True, text=True, check=False
            )
            for words in (["--help"], ["run.jsonl", "--base-url", url])
        )
    assert (helped.returncode, "--from-step" in helped.stdout) == (0, True)
    assert (refused.returncode, refused.stderr) == (
        2,
        "replay needs the harness extra: pip install 'agentsight-tui[harness]'\n",
    )
