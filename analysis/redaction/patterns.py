"""Values that can be told by their form, or by the words just before them."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from .dates import WRITTEN_DATE


class Pattern(Struct, frozen=True):
    """Group 1 is the value, if the expression has a group."""

    kind: str
    expression: re.Pattern[str]
    cues: tuple[str, ...] = ()  # the lower-case text holds one of these; far cheaper to test than the expression
    accepts: Callable[[str], object] = bool


def _is_card(text: str) -> bool:
    digits = [int(character) for character in reversed(text) if character.isdigit()]
    luhn = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return 13 <= len(digits) <= 19 and luhn % 10 == 0


def _is_iban(text: str) -> bool:
    compact = text.replace(" ", "")
    return int("".join(str(int(character, 36)) for character in compact[4:] + compact[:4])) % 97 == 1


def _is_phone(text: str) -> bool:
    return 7 <= sum(map(str.isdigit, text)) <= 15 and not re.fullmatch(r"\d{4}-\d\d-\d\d.*|\+?\d+\.\d+", text)


def looks_random(text: str) -> bool:
    """Tells a credential from a word or a name in code, as in `token = next_token`."""
    return len(text) >= 8 and bool(re.search(r"\d|[A-Za-z]{20}", text)) and not re.search(r"[\s()\[\]{}<>]", text)


def _is_no_word(text: str) -> bool:
    return len(text) >= 4 and not text.isalpha()


def _pattern(kind: str, expression: str, cues: str = "", accepts: Callable[[str], object] = bool) -> Pattern:
    return Pattern(kind, re.compile(expression, re.ASCII), tuple(filter(None, cues.split("|"))), accepts)


_IS = r"(?:[ \t*]*+(?:is|was|:|=|：|是|为|#)){0,3}[ \t*]*+"
_CAPITALISED = r"[A-ZÀ-Þ][a-zß-ÿ]*+(?:['’-]?[A-Za-zß-ÿ]++)?"
_NO_SURNAME = "Assistant|Agent|Bot|Code|Copilot|Support"  # an agent introduces itself too
_STREET = "Street|St|Avenue|Ave|Road|Rd|Drive|Dr|Lane|Ln|Boulevard|Blvd|Way|Court|Ct|Place|Terrace|Parkway|Highway"
_KEY_PREFIXES = r"sk-|[spr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|hf_|gsk_|npm_|pypi-|AIza|ya29\."

# HTTP libraries keep headers as pairs, such as `("Cookie", "sid=…")`.
HEADER_PAIR = _pattern(
    "SECRET",
    r"""(?i)[\[(]b?["'][\w-]{0,30}(?:cookie|authorization|api-?key|-token)["'], ?b?["']([^"'\n]{8,})""",
    "cookie|authorization|key|-token",
    lambda text: any(map(looks_random, text.split())),
)

PATTERNS = (
    _pattern(
        "PASSWORD",
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----[A-Za-z0-9+/=\s]*[A-Za-z0-9+/=](?:\s*-----END [A-Z ]*PRIVATE KEY-----)?",
        "private key",
    ),
    _pattern("SECRET", rf"(?<![\w-])(?:{_KEY_PREFIXES})[\w-]{{16,}}", "k-|_|pat-|xox|pypi-|aiza|ya29", looks_random),
    _pattern("SECRET", r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b", "akia|asia"),
    _pattern("SECRET", r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]+)?", "eyj"),
    _pattern("SECRET", r"(?i)\bbearer +([\w.~+/-]*[\w~+/-]=*)", "bearer ", looks_random),
    _pattern("SECRET", r"(?i)[?&;](?:[a-z-]+-)?sig(?:nature)?=([\w%+/=-]{16,})", "sig=|signature="),
    HEADER_PAIR,
    _pattern("PASSWORD", r"://[^\s/:@]*:([^\s/@\"']+)@", "://"),
    _pattern(
        "PASSWORD",
        r"(?i)(?:\b(?:password|passcode|api key|token) +is|密码[是为：])[ :]*([!#-&(-~]*[\w!#$%&*=@])",
        "password is|passcode is|api key is|token is|密码",
        _is_no_word,
    ),
    _pattern("PASSWORD", r"--(?:password|token|api-key|secret)[ =]([^\s\"'$<-][^\s\"']{3,})", "--", _is_no_word),
    _pattern(
        "PASSWORD",
        r"(?im)^[ \t]*+(?:export )?\w{0,40}passw(?:or)?d(?:: |=)(?!string|bytes|object|optional)([a-z]{5,})$",
        "passw",
    ),
    _pattern(
        "EMAIL",
        r"(?<![\w.%+À-ɏ-])[.%+-]*+([\wÀ-ɏ][\w.%+À-ɏ-]{0,63}+@(?:[A-Za-z0-9À-ɏ-]+\.)+[A-Za-z]{2,})(?![\w(])",
        "@",
        lambda text: not text.startswith("git@") and not text.endswith((".png", ".jpg", ".svg")),
    ),
    _pattern("CARD", r"(?<![\w.-])[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{4}){3}|[ -]\d{6}[ -]\d{4,5})(?![\w-])", "", _is_card),
    _pattern("ACCOUNT", r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?\b", "", _is_iban),
    _pattern("PERSONAL_ID", r"(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])", "-"),
    _pattern("PERSONAL_ID", r"\b[1-9]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dXx]\b"),
    _pattern("PHONE", r"(?<![\w+.)])\+[1-9]\d{0,2}[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d(?:[ .-]?\d){6,12}\b", "+", _is_phone),
    _pattern("PHONE", r"(?<![\w.-])(?:\(\d{3}\) ?\d{3}[ .-]|\d{3}-\d{3}-|\d{3}\.\d{3}\.)\d{4}(?![\w-])"),
    _pattern("PHONE", r"(?<![\w.#-])1[3-9]\d(?:\d{8}|[ -]\d{4}[ -]\d{4})(?![\w-]|\.\d)"),
    _pattern(
        "PHONE",
        rf"(?i)(?:\b(?:(?:tele)?phone|mobile|tel\.?|(?:call|reach|text) me (?:at|on))(?: number)?|电话|手机)号?码?{_IS}"
        r"(\+?\(?\d[\d ()/-]{5,18}\d)",
        "phone|mobile|tel|me at|me on|电话|手机",
        _is_phone,
    ),
    _pattern(
        "BIRTH_DATE",
        rf"(?i)(?:\b(?:date of birth|birth ?da(?:te|y)|dob|born(?: on)?)|出生日期|出生于|生日){_IS}\(?({WRITTEN_DATE})",
        "birth|dob|born|出生|生日",
    ),
    _pattern("ADDRESS", rf"\b\d{{1,5}} (?:(?:[A-Z][a-z]+|\d+(?:st|nd|rd|th)) ){{1,3}}(?:{_STREET})\b"),
    _pattern("ADDRESS", r"\b(?:Suite|Apt\.?|Apartment) #?\d{1,5}[A-Z]?\b", "suite |apt|apartment "),
    _pattern(
        "ADDRESS",
        rf"(?i:\b(?:zip|postal|post) ?code|\bzip|邮编){_IS}(\d{{5,6}}(?:-\d{{4}})?|[A-Z]\w{{1,3}} \d\w\w)\b",
        "zip|post|邮编",
    ),
    _pattern("ADDRESS", r", [A-Z]{2},? (\d{5}(?:-\d{4})?)\b", ", "),
    _pattern(
        "ADDRESS",
        r"(?:(?![在到是为往至址的住寄送])[一-鿿]){2,20}[路街道巷弄]\d{1,5}号(?:\d{1,4}(?:号楼|单元|[栋幢楼层室]))*",
        "号",
    ),
    _pattern(
        "NAME",
        rf"(?:\b(?i:(?:my|his|her) (?:(?:first|last|full) )?name(?: is|['’]s))|\bM(?:rs?|s)\.) "
        rf"({_CAPITALISED}(?: (?!I\b){_CAPITALISED}){{0,2}})",
        "name is|name's|name’s|mr.|mrs.|ms.",
    ),
    _pattern(
        "NAME",
        rf"\bI(?:['’]m| am) ({_CAPITALISED} (?!{_NO_SURNAME}){_CAPITALISED})(?=[,.!]| and |$)",
        "i'm |i’m |i am ",
    ),
    _pattern("NAME", rf"\bDear ((?!Sir|Madam|Valued|Team|All)(?:{_CAPITALISED} )?{_CAPITALISED}),", "dear "),
    _pattern("NAME", rf"(?<![\w-])({_CAPITALISED} {_CAPITALISED})\"? <[\w.+-]+@", " <"),
    _pattern("NAME", r"(?:我叫|我的名字[是叫])(?![了的你他她])([一-鿿]{2,3})(?![一-鿿])", "我叫|名字"),
    _pattern("USER", r"(?:/home/|\bUsers[/\\])([A-Za-z][\w.-]*\w)(?=[/\\\s\"']|$)", "/home/|users/|users\\"),
    _pattern(
        "USER",
        rf"(?i)\b(?:user ?name|user id|login){_IS}[\"'`]?([a-z]{{2,}}[._][a-z]{{2,}}[._]?\d+)\b",
        "username|user name|user id|login",
    ),
)


def recognise(text: str, patterns: tuple[Pattern, ...]) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each value."""
    lower = text.lower()
    for pattern in patterns:
        if pattern.cues and not any(cue in lower for cue in pattern.cues):
            continue
        for match in pattern.expression.finditer(text):
            start, end = match.span(1 if match.re.groups and match[1] else 0)
            if pattern.accepts(text[start:end]):
                yield pattern.kind, start, end
