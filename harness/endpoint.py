"""An OpenAI-compatible endpoint on loopback, whose replies come from a function."""

import asyncio
import re
import threading
from collections.abc import Callable, Iterable
from secrets import token_urlsafe
from typing import Self

from aiohttp import web

from ..loaders.playbooks import Reply
from ..loaders.values import Json, as_dict, as_list, as_text, decode, encode
from . import wire
from .switchboard import ReplayError

_LARGEST_REQUEST = 256 * 2**20
_STATUS = re.compile(r"\b[45]\d\d\b")


class Endpoint:
    """Serves within a `with` block, from a thread of its own. `answer` may raise ReplayError to refuse."""

    base_url: str

    def __init__(self, answer: Callable[[wire.Request], Reply]) -> None:
        self._answer = answer
        self._stored: dict[str, list[Json]] = {}  # the dialogue up to each response, for `previous_response_id`
        self._items: dict[str, Json] = {}

    def __enter__(self) -> Self:
        prefix = f"/{token_urlsafe(12)}/v1"  # so that the machine's other users cannot read the replies
        application = web.Application(client_max_size=_LARGEST_REQUEST)
        application.router.add_route("*", prefix + "/{api:.*}", self._handle)
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=1)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="agentsight-endpoint", daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        self.base_url = f"http://127.0.0.1:{self._runner.addresses[0][1]}{prefix}"
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _listen(self) -> None:
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()

    async def _handle(self, http: web.Request) -> web.Response:
        api = http.match_info["api"]
        if http.method != "POST" or api not in ("chat/completions", "responses"):
            return _error(404, f"a replay serves chat/completions and responses, not {http.method} {api}")
        try:
            body = as_dict(decode(await http.read()))
            request = wire.Request(body, self._input(body) if api == "responses" else as_list(body.get("messages")))
            reply = self._answer(request)
        except (ReplayError, ValueError) as error:
            return _error(400, str(error))
        if reply.error is not None:
            return _error(int(status[0]) if (status := _STATUS.search(reply.error)) else 500, reply.error)
        if api == "chat/completions":
            whole = wire.completion(request, reply)
            lines = (f"data: {encode(chunk)}" for chunk in wire.completion_chunks(request, whole))
            return _stream([*lines, "data: [DONE]"]) if body.get("stream") else web.json_response(whole)
        whole = wire.response(request, reply)
        output = as_list(whole["output"])
        self._stored[as_text(whole["id"])] = request.messages[bool(body.get("instructions")) :] + output
        self._items.update({as_text(as_dict(item)["id"]): item for item in output})
        events = (f"event: {event['type']}\ndata: {encode(event)}" for event in wire.response_events(whole))
        return _stream(events) if body.get("stream") else web.json_response(whole)

    def _input(self, body: wire.Object) -> list[Json]:
        given = body.get("input")
        items: list[Json] = [{"role": "user", "content": given}] if isinstance(given, str) else as_list(given)
        instructions: list[Json] = [{"role": "system", "content": body.get("instructions")}]
        return [
            *(instructions if body.get("instructions") else ()),
            *self._stored.get(as_text(body.get("previous_response_id")), ()),
            *(
                self._items.get(as_text(as_dict(item).get("id")), item) if _is_reference(item) else item
                for item in items
            ),
        ]


def _is_reference(item: Json) -> bool:
    return as_dict(item).get("type") == "item_reference"


def _stream(events: Iterable[str]) -> web.Response:
    return web.Response(text="".join(f"{event}\n\n" for event in events), content_type="text/event-stream")


def _error(status: int, message: str) -> web.Response:
    """The client's own retries were inside the recorded call, so it must not make them again."""
    error = {"message": message, "type": "replay_error", "param": None, "code": None}
    return web.json_response({"error": error}, status=status, headers={"x-should-retry": "false"})
