"""What a `clickhouse://` URL asks for."""

import re
from typing import Annotated
from urllib.parse import parse_qsl, unquote

import msgspec

from ...problems import InputError

PASSWORD_VARIABLE = "CLICKHOUSE_PASSWORD"
_FORM = "clickhouse[s]://[USER@]HOST[:PORT][/DATABASE][?table=NAME&logs=NAME&service=NAME&runs=COUNT]"
_URL = re.compile(
    r"clickhouse(?P<tls>s?)://((?P<user>[^:/?@]+)@)?(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(:(?P<port>[0-9]{1,5}))?"
    r"(/(?P<database>[^/?@]*))?(\?(?P<options>[^@]*))?",
    re.IGNORECASE,
)
_PASSWORD = re.compile(r"://[^@]*:.*@|[?&]password=", re.IGNORECASE | re.DOTALL)


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    table: str = "otel_traces"
    logs: str = "otel_logs"
    service: str | None = None
    runs: Annotated[int, msgspec.Meta(gt=0, lt=10**9)] = 10_000


class Location(msgspec.Struct, frozen=True):
    host: str
    port: int
    secure: bool
    user: str | None
    database: str
    options: Options


def parse_url(url: str) -> Location:
    """Raises InputError, which never repeats the URL: one that is refused may hold a password."""
    if _PASSWORD.search(url):
        raise InputError(f"clickhouse://: leave the password out of the URL, and set {PASSWORD_VARIABLE} instead.")
    malformed = InputError(f"clickhouse://: the URL must have the form {_FORM}")
    if not (match := _URL.fullmatch(url)):
        raise malformed
    try:
        options = msgspec.convert(dict(parse_qsl(match["options"], strict_parsing=True)), Options, strict=False)
    except ValueError:
        raise malformed from None
    port = int(match["port"] or (8443 if match["tls"] else 8123))
    return Location(
        host=match["host"],
        port=port,
        secure=bool(match["tls"]) or port in (443, 8443),
        user=match["user"] and unquote(match["user"]),
        database=unquote(match["database"] or "default"),
        options=options,
    )
