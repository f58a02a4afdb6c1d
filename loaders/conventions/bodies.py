"""A model call that was recorded as its API's request and response bodies, or as a framework's copy of them."""

from ..messages import Message
from ..payloads import opens_a_container, parse_if_text
from ..steps import Usage
from ..values import Json, as_dict, as_int, as_list, as_text, first, text_of
from .call_details import read_finish, read_sampling, read_tools, read_usage
from .chat import ChatReader, Request
from .parts import outside_langchain
from .readings import ModelCall
from .reprs import read_object

type Fields = dict[str, Json]

_HISTORY = ("messages", "contents", "input", "prompts", "prompt", "args")
_SYSTEM = ("system", "instructions", "system_instruction", "systemInstruction")
_SETTINGS = ("config", "generation_config", "generationConfig", "inferenceConfig", "kwargs")
_MESSAGE_KEYS = ("role", "content", "parts", "tool_calls", "toolCalls", "type", "lc")


def read_bodies(sent: Json, answered: Json, chat: ChatReader) -> ModelCall:
    sent, response = parse_if_text(sent), read_object(parse_if_text(answered))
    if isinstance(whole := read_object(as_dict(sent).get("prompt")), dict):  # DSPy's request
        sent = whole
    body, fields = as_dict(sent), as_dict(response)
    settings = as_dict(first(body, *_SETTINGS)) | body
    choice = _choice(fields)
    message = outside_langchain(as_dict(choice.get("message")) or choice)
    about = as_dict(message.get("response_metadata")) | as_dict(choice.get("generation_info")) | choice
    cut_short = as_dict(fields.get("incomplete_details")).get("reason")
    return ModelCall(
        model=text_of(settings, "model", "modelId"),
        snapshot=text_of(fields, "model", "model_version", "modelVersion") or text_of(about, "model_name"),
        response_id=text_of(fields, "id") if "object" in fields or fields.get("type") == "message" else None,
        sampling=read_sampling(settings) or (read_sampling(fields) if "object" in fields else None),
        tools=read_tools(
            settings.get("tools") or as_dict(body.get("toolConfig")).get("tools") or fields.get("tools"), chat
        ),
        request=_request(sent, first(settings, *_SYSTEM) or fields.get("instructions"), chat),
        continues=bool(settings.get("previous_response_id") or fields.get("previous_response_id")) or None,
        output=_output(answered, response, choice, chat),
        finish=read_finish(cut_short or first(about, "finish_reason", "finishReason", "stop_reason", "stopReason")),
        usage=read_any_usage(
            first(fields, "usage", "usage_metadata", "usageMetadata") or message.get("usage_metadata")
        ),
    )


def _request(sent: Json, system: Json, chat: ChatReader) -> Request | None:
    history = sent
    if isinstance(sent, dict) and "role" not in sent:
        history = as_dict(sent.get("kwargs")).get("messages") or first(sent, *_HISTORY)
    request = chat.request(history)
    if request is None and (texts := [text for text in as_list(history) if isinstance(text, str)]):
        request = Request([chat.text("user", "\n".join(texts))])
    if request and not request.has_system:
        return Request(chat.system(system) + request.messages, request.whole)
    return request


def _choice(response: Fields) -> Fields:
    choices = first(response, "choices", "candidates", "generations")
    if not isinstance(choices, list):
        return response
    while isinstance(choices, list) and choices:  # LangChain has a list for each prompt
        choices = choices[0]
    return as_dict(choices)


def _output(answered: Json, response: Json, choice: Fields, chat: ChatReader) -> Message | None:
    if isinstance(response, list) and response and all(_is_output(as_dict(item)) for item in response):
        calls = all("role" not in as_dict(item) and "type" not in as_dict(item) for item in response)
        return chat.output({"tool_calls": response} if calls else response)
    if isinstance(response, dict):
        if "messages" in response and "tools" in response:  # a request, which a method has prepared
            return None
        inner = first(choice, "message", "output", "messages")
        inner = as_dict(inner).get("message", inner)  # Bedrock
        if isinstance(inner, (dict, list)) and inner:
            return chat.output(inner)
        if "parts" in as_dict(choice.get("content")):  # Gemini
            return chat.output(choice["content"])
        if not choice.keys().isdisjoint(_MESSAGE_KEYS):
            return chat.output({"content": choice.get("text")} | choice)
        if text := text_of(choice, "text", "completion", "output"):
            return chat.assistant(text, "", [])
        if choice is not response or not response.keys().isdisjoint(("usage", "usage_metadata", "error_code")):
            return None
    # Anything else is the model's own text, which may itself be JSON, unless the recorder cut it off.
    text = response if isinstance(response, str) else as_text(answered)
    is_cut = isinstance(response, str) and opens_a_container(text) and text.lstrip("[{ \n").startswith('"')
    return chat.assistant(text, "", []) if text and response not in (None, {}, []) and not is_cut else None


def _is_output(item: Fields) -> bool:
    return not item.keys().isdisjoint(("role", "type", "toolCallId", "function", "lc"))


def read_any_usage(usage: Json) -> Usage | None:
    """The usage object of any provider."""
    counts = as_dict(parse_if_text(usage))
    inside = as_dict(first(counts, "prompt_tokens_details", "input_tokens_details", "input_token_details"))
    within = as_dict(first(counts, "completion_tokens_details", "output_tokens_details", "output_token_details"))
    given = as_int(
        first(counts, "input_tokens", "prompt_tokens", "inputTokens", "prompt_token_count", "promptTokenCount")
    )
    written = as_int(
        first(
            counts,
            "output_tokens",
            "completion_tokens",
            "outputTokens",
            "candidates_token_count",
            "candidatesTokenCount",
        )
    )
    read = as_int(first(counts, "cache_read_input_tokens", "cacheReadInputTokens")) or 0
    stored = as_int(first(counts, "cache_creation_input_tokens", "cacheWriteInputTokens")) or 0
    if given is not None and "total_tokens" not in counts:  # Anthropic and Bedrock count the cache apart
        given += read + stored
    thoughts = as_int(first(counts, "thoughts_token_count", "thoughtsTokenCount")) or 0  # and Gemini its thinking
    return read_usage(
        given,
        written if written is None else written + thoughts,
        read or first(inside, "cached_tokens", "cache_read") or first(counts, "cached_content_token_count"),
        stored or first(inside, "cache_write_tokens", "cache_creation"),
        thoughts or first(within, "reasoning_tokens", "reasoning"),
    )
