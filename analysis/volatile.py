"""Values with their timestamps and random ids ignored, so that two calls can be compared in substance."""

import re
from functools import lru_cache

from ..loaders.values import Json
from .names import words_of

IGNORED = "…"

# Fields that describe the exchange, not its subject.
_REQUEST_ID_FIELD = re.compile(
    r"(?:^| )(?:request|req|trace|span|correlation|call|invocation|execution|response|query|attempt|log|ray|chunk)"
    r" ?(?:id|uuid|ref|token)$|(?:^| )(?:nonce|etag|traceparent|idempotency(?: key| token| id)?|client token)$"
    r"|^(?:rid|trace|correlation|(?:attempt|retry)(?: count| number| no)?)$"
    r"|^(?:cache ?bust\w*|请求 ?(?:id|号|编号)|(?:请求)?流水号)$"
)
_CLOCK_FIELD = re.compile(
    r"(?:^| )(?:time ?stamp|ts|now|as of|uptime|took|elapsed|latency)(?: (?:ms|s|seconds|utc|unix|iso|time))?$"
    r"|(?:^| )(?:generated|retrieved|fetched|requested|checked|queried|served|polled|sent|received) (?:at|on)$"
    r"|^(?:server|current|request|response|query|processing|execution|wall|client) time(?: \w+)?$"
    r"|^duration (?:ms|us|ns)$|^(?:时间戳|当前时间|请求时间|查询时间|耗时)$"
)
# A time on the full minute is more likely a departure or an appointment than a clock's reading.
_CLOCK = r"(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:(?:\d\d[.,]\d*[1-9]\d*|(?!00)\d\d(?:\.0+)?)(?:Z|[+-]\d\d:?\d\d)?"
_RANDOM_ID = (
    r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|0x[0-9a-f]{8,16}|(?=\d*[a-f])[0-9a-f]{16,64}"
    r"|(?:req|request|trace|call|toolu|chatcmpl|resp|msg|run)[-_](?=[A-Za-z]*\d)[A-Za-z0-9]{6,64}"
)
_TIMING = r"(?:(?<=in )|(?<=took )|(?<=after )|(?<=time: ))\d+(?:\.\d+ ?(?:s|secs?|seconds)| ?ms|\.\d+ ?ms)"
_MINUTES_AND_SECONDS = re.compile(r":\d\d:\d\d")  # far quicker to look for than a whole clock
_CLOCKS = re.compile(rf"(?<![0-9A-Za-z])(?:{_CLOCK})(?![0-9A-Za-z])")
_NOISE = re.compile(rf"(?<![0-9A-Za-z])(?:{_CLOCK}|{_RANDOM_ID}|{_TIMING})(?![0-9A-Za-z])")


def steady(value: Json) -> Json:
    """The value with clock readings, timings and random ids replaced by `IGNORED`, in fields and in text."""
    return _masked(value, _NOISE)


def steady_arguments(value: Json) -> Json:
    """As `steady`, but a random id stays unless its field says that it names the request: it may name a record."""
    return _masked(value, _CLOCKS)


@lru_cache(maxsize=4096)
def names_the_request(field: str) -> bool:
    return bool(_REQUEST_ID_FIELD.search(" ".join(words_of(field))))


@lru_cache(maxsize=4096)
def is_volatile(field: str) -> bool:
    return names_the_request(field) or bool(_CLOCK_FIELD.search(" ".join(words_of(field))))


def _masked(value: Json, noise: re.Pattern[str]) -> Json:
    if isinstance(value, str):
        may_have_noise = len(value) >= 7 and (noise is _NOISE or _MINUTES_AND_SECONDS.search(value))
        return noise.sub(IGNORED, value) if may_have_noise else value
    if isinstance(value, dict):
        return {
            key: IGNORED if is_volatile(key) and not isinstance(item, (dict, list)) else _masked(item, noise)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_masked(item, noise) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
