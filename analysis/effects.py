"""Whether a tool call reads something or changes something, as far as its name and arguments tell."""

import re
from functools import lru_cache
from typing import Literal

from ..loaders.values import Json, as_dict, as_text, first
from .names import words_of

type Effect = Literal["read", "write", "unknown"]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_READ_VERBS = _words("""
    get list search find fetch read lookup look query check view show describe retrieve browse inspect count calculate
    compute convert estimate preview validate verify compare grep glob ls cat think summarize summarise translate
    analyze analyse recall poll track is has load select scrape explain parse classify extract""")
_WRITE_VERBS = _words("""
    create update delete remove set send cancel modify edit write insert upsert save submit approve reject assign
    publish deploy restart reboot rename revoke enable disable subscribe unsubscribe unlock append reserve notify
    pay register reschedule rebook upload apply put replace reset terminate kill withdraw escalate remember forget
    activate deactivate suspend redeem provision""")
# These are nouns as often, so `refund_order` writes and `refund_status` does not.
_WRITE_NOUNS = _words("""
    add book order refund charge transfer post email message reply schedule issue place return exchange purchase buy
    sell ship move copy close merge commit push patch store record mark grant block lock invite file deposit credit
    dispatch renew archive forward change make upgrade downgrade checkout rollback scale""")
_READ_NOUNS = _words("""
    status detail details info information policy history quote balance summary eligibility price prices rate rates
    availability options metadata stats total content contents tracker""")
_HAND_OFF = re.compile(r"transfer (?:back\b|to (?!.*(?:account|savings|wallet|bank)))|hand ?off|delegate")
_FILLER = _words("create update set by to tool api info details data")
_CHINESE_READ = re.compile("查|获取|搜索|检索|读取|列出|计算")
_CHINESE_WRITE = re.compile("创建|新建|添加|删除|修改|更新|取消|发送|提交|退款|支付|转账|下单|预订|预约|保存|写入")

_SHELLS = _words("bash sh shell zsh terminal powershell cmd exec command")
_READING_PROGRAMS = _words("""
    cd ls cat head tail grep egrep rg find fd wc nl sed awk sort uniq cut tr diff pwd echo printf which tree stat file
    du df ps env date whoami jq less true sleep""")
_READING_COMMAND = re.compile(
    r"(?:git (?:status|diff|log|show|blame|grep)|(?:kubectl|docker) (?:get|describe|logs|ps))\b"
)
_WRITING_COMMAND = re.compile(
    r"(?:sudo )?(?:rm|mv|cp|mkdir|rmdir|touch|tee|chmod|chown|ln|patch|apply_patch|kill"
    r"|(?:sed|perl) (?:-\w+ )*-\w*i"
    r"|git (?:add|commit|push|checkout|reset|restore|stash|merge|rebase|apply|rm|mv|clean|pull|revert|switch)"
    r"|(?:pip3?|npm|pnpm|yarn|uv|apt(?:-get)?|cargo|brew|helm) (?:install|uninstall|add|remove|upgrade|publish)"
    r"|kubectl (?:apply|delete|create|scale|patch|rollout)|find .* -delete)\b"
)
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_REDIRECT = re.compile(r"(?<![-=\d&])>>?\s*(?!/dev/null|&)[\w./~$]")
_SEPARATOR = re.compile(r"&&|\|\|?|;|\n")
_SQL = re.compile(r"\s*(?:(select|with|show|explain|describe)\s|insert into|update \S+ set|delete from|"
                  r"(?:create|drop|alter|truncate) (?:table|index|view))", re.IGNORECASE)  # fmt: skip
_TELLING_ARGUMENTS = _words("sql statement query method command action operation")
_METHODS: dict[str, Effect] = {"GET": "read", "POST": "write", "PUT": "write", "PATCH": "write", "DELETE": "write"}


def effect_of(name: str, arguments: Json = None) -> Effect:
    """`unknown` is for a call that could do either, such as running a script."""
    fields = as_dict(arguments)
    if fields.get("dry_run") is True:
        return "read"
    if (command := shell_command(name, arguments)) is not None:
        return _effect_of_command(command)
    named = _effect_of_name(name)
    if _TELLING_ARGUMENTS.isdisjoint(fields):
        return named
    if named != "write" and (statement := _SQL.match(as_text(first(fields, "sql", "statement", "query")))):
        return "read" if statement[1] else "write"
    if named != "write" and (method := _METHODS.get(as_text(fields.get("method")).upper())):
        return method if named == "unknown" else named
    action = first(fields, "command", "action", "operation")
    if isinstance(action, str) and action.isidentifier() and (acted := _effect_of_name(action)) != "unknown":
        return acted
    return named


def shell_command(name: str, arguments: Json) -> str | None:
    """The command line, if this is a call to a shell."""
    if _SHELLS.isdisjoint(words_of(name)):
        return None
    command = first(arguments, "command", "cmd", "script", "keystrokes") if isinstance(arguments, dict) else arguments
    if isinstance(command, list):
        parts = [as_text(part) for part in command]
        return parts[2] if len(parts) == 3 and parts[1] in ("-c", "-lc") else " ".join(parts)
    return command if isinstance(command, str) else None


def subject_of(name: str) -> str:
    """A tool's name without its verb: `get_shipping_quote` is about "shipping quote"."""
    return " ".join(
        word for word in words_of(name.rpartition("__")[2]) if word not in _READ_VERBS and word not in _FILLER
    )


@lru_cache(maxsize=1024)
def _effect_of_name(name: str) -> Effect:
    words = words_of(name.rpartition("__")[2])  # an MCP tool's name starts with its server's
    if not words or words == ("add",):  # on its own, that is arithmetic
        return "unknown"
    if _HAND_OFF.match(" ".join(words)):
        return "unknown"
    if words[0] in _WRITE_NOUNS and words[-1] not in _READ_NOUNS | _READ_VERBS:
        return "write"
    for word in words:
        if word in _READ_VERBS:
            return "write" if "or" in words and words[-1] in _WRITE_VERBS else "read"
        if word in _WRITE_VERBS:
            return "write"
    if words[-1] in _READ_NOUNS:
        return "read"
    if words[0] in ("process", "initiate", "start", "do") or (len(words) > 2 and words[1] in ("add", "post", "book")):
        return "unknown" if _WRITE_NOUNS.isdisjoint(words) and "payment" not in words else "write"
    return "read" if _CHINESE_READ.search(name) else "write" if _CHINESE_WRITE.search(name) else "unknown"


def _effect_of_command(command: str) -> Effect:
    start, heredoc, rest = command.partition("<<")
    line = _QUOTED.sub("_", start + rest.partition("\n")[0])
    parts = [part for part in map(str.strip, _SEPARATOR.split(line)) if part]
    if _REDIRECT.search(line) or any(_WRITING_COMMAND.match(part) for part in parts):
        return "write"
    reads = all(part.split()[0] in _READING_PROGRAMS or _READING_COMMAND.match(part) for part in parts)
    return "read" if reads and not heredoc and "-exec" not in line else "unknown"
