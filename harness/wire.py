"""A reply in the shapes of OpenAI's Chat Completions and Responses APIs, whole or as a stream of events."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from secrets import token_hex

from msgspec import Struct

from ..loaders.playbooks import Call, Reply, Said
from ..loaders.values import Json, as_dict, as_list, as_text

type Object = dict[str, Json]

_PIECE = 24  # characters of text in one event
_INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter"}


class Request(Struct, frozen=True):
    body: Object
    messages: list[Json]  # all that the model is given, in either API's shape

    @property
    def model(self) -> str:
        return as_text(self.body.get("model"))

    @property
    def tools(self) -> list[Json]:
        return as_list(self.body.get("tools"))


def chat_messages(messages: Iterable[Said]) -> list[Json]:
    """The API needs ids, which some recordings lack."""
    written: list[Json] = []
    waiting: deque[Json] = deque()
    for place, said in enumerate(messages):
        message: Object = {"role": said.role, "content": said.text}
        if said.calls:
            calls = [_chat_call(call, f"call_{place}_{number}") for number, call in enumerate(said.calls)]
            waiting = deque(call["id"] for call in calls)
            message |= {"content": said.text or None, "tool_calls": [*calls]}
        elif said.role == "tool" and (said.call_id or waiting):
            message["tool_call_id"] = said.call_id or waiting.popleft()
        elif said.role == "tool":
            message["role"] = "user"
        written.append(message)
    return written


def _chat_call(call: Call, spare_id: str) -> Object:
    return {"id": call.id or spare_id, "type": "function", "function": _function(call)}


def _function(call: Call) -> Object:
    return {"name": call.name, "arguments": as_text(call.arguments) or "{}"}


def _pieces(text: str) -> list[str]:
    return [text[start : start + _PIECE] for start in range(0, len(text), _PIECE)]


def completion(request: Request, reply: Reply) -> Object:
    finish = reply.finish if reply.finish in _INCOMPLETE else "tool_calls" if reply.calls else "stop"
    given, written = reply.input_tokens or 0, reply.output_tokens or 0
    return {
        "id": f"chatcmpl-{token_hex(12)}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": request.model,
        "choices": [{"index": 0, "message": chat_messages([reply.said])[0], "finish_reason": finish}],
        "usage": {"prompt_tokens": given, "completion_tokens": written, "total_tokens": given + written},
    }


def completion_chunks(request: Request, whole: Object) -> Iterator[Object]:
    choice = as_dict(as_list(whole["choices"])[0])
    message = as_dict(choice["message"])
    head: Object = whole | {"object": "chat.completion.chunk", "usage": None}
    deltas: list[Json] = [{"role": "assistant"}, *({"content": each} for each in _pieces(as_text(message["content"])))]
    for index, call in enumerate(as_list(message.get("tool_calls"))):
        deltas.append({"tool_calls": [as_dict(call) | {"index": index}]})
    for delta in deltas:
        yield {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    if as_dict(request.body.get("stream_options")).get("include_usage"):
        yield head | {"choices": [], "usage": whole["usage"]}


def response(request: Request, reply: Reply) -> Object:
    output: list[Json] = []
    if reply.text or not reply.calls:
        part: Json = {"type": "output_text", "text": reply.text, "annotations": [], "logprobs": []}
        output.append({**_item("message", "msg"), "role": "assistant", "content": [part]})
    output += [_item("function_call", "fc") | {"call_id": call.id} | _function(call) for call in reply.calls]
    given, written = reply.input_tokens or 0, reply.output_tokens or 0
    return {
        "id": f"resp_{token_hex(12)}",
        "object": "response",
        "created_at": int(time.time()),
        "model": request.model,
        "status": "incomplete" if reply.finish in _INCOMPLETE else "completed",
        "incomplete_details": {"reason": _INCOMPLETE[reply.finish]} if reply.finish in _INCOMPLETE else None,
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": request.body.get("tool_choice", "auto"),
        "tools": request.tools,
        "usage": {
            "input_tokens": given,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": written,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": given + written,
        },
    }


def _item(kind: str, prefix: str) -> Object:
    return {"type": kind, "id": f"{prefix}_{token_hex(12)}", "status": "completed"}


def response_events(whole: Object) -> Iterator[Object]:
    begun: Json = whole | {"status": "in_progress", "output": [], "usage": None, "incomplete_details": None}
    events: list[tuple[str, Object]] = [("created", {"response": begun}), ("in_progress", {"response": begun})]
    for index, item in enumerate(as_list(whole["output"])):
        events += _item_events(as_dict(item), index)
    events.append((as_text(whole["status"]), {"response": whole}))
    for number, (kind, fields) in enumerate(events):
        yield {"type": f"response.{kind}", "sequence_number": number, **fields}


def _item_events(item: Object, index: int) -> Iterator[tuple[str, Object]]:
    at: Object = {"output_index": index, "item_id": item["id"]}
    empty: Object = {"content": []} if "content" in item else {"arguments": ""}
    yield "output_item.added", {"output_index": index, "item": item | empty | {"status": "in_progress"}}
    if "content" in item:
        part = as_dict(as_list(item["content"])[0])
        at["content_index"] = 0
        yield "content_part.added", {**at, "part": {**part, "text": ""}}
        for piece in _pieces(as_text(part["text"])):
            yield "output_text.delta", at | {"delta": piece, "logprobs": []}
        yield "output_text.done", at | {"text": part["text"], "logprobs": []}
        yield "content_part.done", {**at, "part": part}
    else:
        yield "function_call_arguments.delta", at | {"delta": item["arguments"]}
        yield "function_call_arguments.done", at | {"name": item["name"], "arguments": item["arguments"]}
    yield "output_item.done", {"output_index": index, "item": item}
