"""What a tool's result says of the call: that it failed, was refused by the user, or found nothing."""

import re

from ..loaders.payloads import parse
from ..loaders.values import Json, as_dict, as_int, as_text, first
from .volatile import is_volatile
from .wording import Phrases

_FAILED_STATUS = frozenset({"error", "err", "fail", "failed", "failure", "timeout", "失败", "错误"})
_ERROR_FIELDS = ("error", "errors", "err", "exception", "error_message", "errorMessage", "errmsg", "Error", "错误")
_MESSAGE_FIELDS = ("message", "msg", "detail", "reason", "description", "title", "消息", "原因")
_CODE_FIELDS = ("status_code", "statusCode", "http_status", "status", "code")
_EXIT_FIELDS = ("exit_code", "exitCode", "returncode", "return_code")
_ENVELOPE_FIELDS = frozenset({
    *_ERROR_FIELDS, *_MESSAGE_FIELDS, *_CODE_FIELDS, "ok", "success", "isError", "is_error", "errcode", "error_code",
    "type", "retryable", "retry_after", "状态",
})  # fmt: skip
_COUNT_FIELDS = frozenset({"count", "total", "total_count", "totalCount", "page", "has_more", "size", "总数"})
_NO_ERROR = frozenset({"", "none", "null", "ok", "success", "false", "0", "no error", "无"})
_ERROR_TEXT = Phrases(r"""
    (?:<\?xml[^>]*>\s*)?<(?:tool_use_)?error>|\[error\]|(?:错误|异常|失败)[:：]
    (?:tool |api |mcp )?(?:error|exception|fatal|failed|failure) ?(?:[:：(!-]|\d)
    error (?:executing|calling|while|when|in|invoking|running|fetching|occurred)\b
    an? (?:\w+ )?error (?:has )?occurred|[\w.]+(?:error|exception)[:(]|traceback \(most recent
    (?:failed|unable) to \w|could not \w
    http(?:/[\d.]+)? [45]\d\d\b|[45]\d\d (?:bad|not|unauth|forbid|too many|internal|service|gateway)
    (?:<!doctype[^>]*>\s*)?<html[\s\S]*?<title>\s*(?:error:? )?[45]\d\d\b
    (?:the )?(?:request|connection|operation|call) (?:timed out|failed|refused)
    (?:\w+ )?e(?:conn(?:refused|reset|aborted)|timedout|notfound|hostunreach|ai_again)\b
    (?:not authenticated|unauthori[sz]ed|forbidden|access denied)(?:[.:]|$)
    permission denied|service (?:temporarily )?unavailable|internal server error|rate limit (?:exceeded|reached)
    [\u4e00-\u9fff]{0,10}(?:失败|超时|出错|不可用)(?:[:：，。]|$)
""")
_DENIAL = Phrases(r"""
    user (?:\w+ ){0,2}(?:denied|rejected|declined|refused|cancell?ed|aborted|interrupted)
    user (?:do(?:es)?n't want|did not (?:approve|allow|confirm))
    (?:denied|rejected|declined|cancell?ed|aborted|interrupted|not approved) by (?:the |a )?(?:user|human|operator)
    (?:tool call|execution|approval) (?:was )?(?:denied|rejected|not approved)
    haven't granted|requires approval|用户已?(?:拒绝|取消|中断|未批准)
""")
_TAG = re.compile(r"</?\w*error>")
_PAGE_TITLE = re.compile(r"(?is)\s*<(?:!doctype|html|\?xml|error>).{0,300}?<(?:title|message)>([^<]+)")
_EXCEPTION = re.compile(r"^(?:(?:\w+\.)+[A-Z]\w+|\w*(?:Error|Exception)):\s*")
_NOTHING = frozenset({"", "null", "none", "nil", "undefined", "[]", "{}"})


def error_in(result: Json) -> str | None:
    """The error's own words, if the result is an error body. A record of something else that failed is not one."""
    if isinstance(result, str):
        return result.strip() if _ERROR_TEXT.starts(result) else None
    if not isinstance(result, dict):
        return None
    if result.get("stderr") and not result.get("stdout") and as_int(first(result, *_EXIT_FIELDS)):
        return as_text(result["stderr"]).strip()
    if _ENVELOPE_FIELDS.isdisjoint(result):
        return None
    if len(result) == 1 and isinstance(said := first(result, "detail", "message", "msg"), str):
        return error_in(said)
    error = first(result, *_ERROR_FIELDS)
    if isinstance(error, (int, float)) or as_text(error).lower() in _NO_ERROR:
        error = None
    if not _reports_failure(result, bool(error)):
        return None
    return as_text(first(as_dict(error), *_MESSAGE_FIELDS) or error or first(result, *_MESSAGE_FIELDS) or result)


def _reports_failure(body: dict[str, Json], has_error: bool) -> bool:
    status, succeeded = as_text(first(body, "status", "状态")).lower(), first(body, "ok", "success")
    if succeeded is True or status in ("ok", "success"):
        return False
    if succeeded is False or status == "error" or first(body, "isError", "is_error", "error") is True:
        return True
    # The more else it holds, the likelier it is a record, such as a build or a payment, whose state is "failed".
    others = sum(1 for key, value in body.items() if key not in _ENVELOPE_FIELDS and value and not is_volatile(key))
    explained = first(body, *_MESSAGE_FIELDS) is not None
    has_code = any(400 <= (as_int(body.get(field)) or 0) < 600 for field in _CODE_FIELDS)
    has_code = has_code or bool(as_int(first(body, "errcode", "error_code")))
    return (
        (has_error and others <= 2) or (has_code and others <= 1) or (status in _FAILED_STATUS and others <= explained)
    )


def gist_of(error: str) -> str:
    """The line that says what went wrong, without a traceback or a wrapper."""
    text = error_in(parse(error)) or error
    if page := _PAGE_TITLE.match(text):
        return page[1].strip()
    lines = [line for line in _TAG.sub("", text).splitlines() if line.strip()]
    if "Traceback (most recent" in text:
        lines = [line for line in lines if _EXCEPTION.match(line)][-1:] or lines[-1:]
    return next(filter(None, (_EXCEPTION.sub("", line.strip()) for line in lines)), "")


def is_denial(error: str) -> bool:
    """The user, or a permission rule of theirs, would not let the call run."""
    return bool(_DENIAL.search(error[:600]))


def is_empty(result: Json, arguments: Json = None) -> bool:
    """Null or nothing, even when it is wrapped in a status, a count of 0 or an echo of the arguments."""
    if isinstance(result, str):
        return len(result) < 20 and result.strip().lower() in _NOTHING
    if isinstance(result, list):
        return all(is_empty(item) for item in result)
    if not isinstance(result, dict):
        return result is None
    asked = list(arguments.values()) if isinstance(arguments, dict) else [arguments]
    blank = not result
    for key, value in result.items():
        if is_empty(value):
            blank = blank or key not in _ENVELOPE_FIELDS
        elif not (key in _ENVELOPE_FIELDS or key in _COUNT_FIELDS or value in asked or is_volatile(key)):
            return False
    return blank
