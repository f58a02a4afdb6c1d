"""Values that can be told by the key they stand under, and by the keys around it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from .dates import WRITTEN_DATE
from .fields import Field, Group
from .patterns import looks_random

_PERSON = (
    "customer|passenger|travell?er|guest|patient|recipient|sender|contact|person|people|employee|member|buyer|owner"
    "|holder|cardholder|author|user|enduser|driver|student|applicant|attendee|beneficiary|profile|billing|shipping"
)
_NOT_POSTAL = "server|peer|local|host|bind|listen|socket|network|memory|base|remote|proxy|destination_ip|web|url"

# Each is matched against the end of a key, written as lower-case words with `_` between. The first that fits wins.
_ENDINGS = {
    "": rf"(?:page|next|continuation|cursor|sync|stop|eos|bos|pad|first|last|per)_token|(?:{_NOT_POSTAL})_address"
    "|(?:first|last|latest|previous|failed|successful)_login",
    "PASSWORD": "pass(?:word|wd|phrase|code)?|pwd|cvv|cvc|security_code|pin_code|otp|密码",
    "SECRET": "secret|(?:api|access|secret|private|signing|license|subscription)_?key|authorization|cookies?"
    "|credentials?|token|令牌|密钥",
    "EMAIL": "e_?mails?(?:_address(?:es)?)?|邮箱",
    "PHONE": "(?:(?:tele|cell|mobile_?)?phones?|mobile|tel|fax|msisdn)(?:_numbers?|_no)?|.*(?:电话|手机)号?码?",
    "CARD": "(?:card|cc)_(?:number|num|no)|.*卡号",
    "ACCOUNT": "iban|(?:account|routing)_(?:number|no)|bank_account",
    "PERSONAL_ID": "ssn|social_security(?:_number)?|(?:passport|national_id|tax_id|id_card|drivers?_licen[cs]e)"
    "(?:_number|_no)?|身份证号?码?|护照号?码?",
    "BIRTH_DATE": "dob|date_of_birth|birth_?(?:date|day)|born|出生日期|生日",
    "ADDRESS": "address(?:es)?(?:_lines?)?|addr|street(?:_name)?|house_number|zip(?:_?code)?|post(?:al)?_?code"
    "|ship_to|client_ip|.*[地住]址|邮编",
    "USER": "user_?name|login|screen_name",
    "NAME": rf"(?:first|last|middle|given|family|maiden|sur|fore|nick|legal|real|(?:{_PERSON})s?(?:_full)?)_?names?"
    "|.*姓名|收件人|收货人|联系人",
    "PERSON": rf"(?:{_PERSON})s?(?:_(?:details?|info|data|record|account))?|full_?name|display_name",
    "USER_ID": rf"(?:{_PERSON})_id",
}
_LONGEST_ENDING = 100
_KINDS = [(kind, re.compile(rf"(?:^|_)(?:{ending})$")) for kind, ending in _ENDINGS.items()]

_WORD = r"[A-ZÀ-ÞА-Я](?:[^\W\d_]|['’.-])*"
_PERSONS_NAME = re.compile(rf"{_WORD}(?:,? (?:{_WORD}|van|von|de|der|da|bin|al)){{0,3}}|[一-鿿]{{2,4}}")
_ID_SPELLING_A_NAME = re.compile(r"[A-Za-z]{2,}[._][A-Za-z]{2,}(?:[._]?\d+)?")
_TOWN_KEYS = {"city", "town", "district", "suburb", "locality", "城市"}
_WIDE_KEYS = {"country", "country_code", "state", "province", "region", "type", "kind", "label", "id", "status"}
_NAME_PARTS = {"first", "last", "middle", "given", "family", "full"}
_SCHEMA_KEYS = {"type", "description", "title", "format", "pattern", "$ref"}

# What a value with no quotes must start with, to be data and not code or prose.
_BARE = {
    "PASSWORD": re.compile(r"(?=[^\s,]*[\d!@#$%^*])[^\s,;(\[{<]{3,}(?![^\s,;])"),
    "SECRET": re.compile(r"(?:Basic|Bearer|Token) [\w.~+/=-]{8,}|[\w-]+=[^\s;]+(?:; [\w-]+=[^\s;]+)*|[^\s,;]+"),
    "EMAIL": re.compile(r"[\w.+-]+@[\w.-]*\w"),
    "PHONE": re.compile(r"\+?\(?\d[\d ()-]{5,}\d"),
    "CARD": re.compile(r"\d[\d -]{10,}\d"),
    "ACCOUNT": re.compile(r"[A-Z]{0,2}\d[\d -]{4,}\d"),
    "PERSONAL_ID": re.compile(r"[A-Z]{0,3}\d[\dA-Z-]{5,}"),
    "BIRTH_DATE": re.compile(WRITTEN_DATE, re.IGNORECASE),
    "ADDRESS": re.compile(r"\d+ [A-Z][^;=:]*\w(?![\w=:])|\d{4,6}\b(?!\.\d)|[一-鿿][\w-]{5,}"),
    "USER": re.compile(r"[A-Za-z][\w.-]*\d\b"),
    "NAME": _PERSONS_NAME,
    "CITY": re.compile(rf"{_WORD}(?: {_WORD}){{0,2}}|[一-鿿]{{2,8}}"),
}
_ANY_BARE = re.compile(r"[^\s,;]+")


@lru_cache(maxsize=4096)
def words(key: str) -> str:
    """`billingAddress2` and `Billing-Address` are both `billing_address`."""
    return "_".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key))).lower()


@lru_cache(maxsize=4096)
def _kind_of(key: str, own_keys: tuple[str, ...]) -> str:
    name = words(key)
    for own in map(words, own_keys):
        if f"_{name}".endswith(f"_{own}"):
            return own.upper() if own.isascii() and own else "PRIVATE"
    return next((kind for kind, ending in _KINDS if ending.search(name[-_LONGEST_ENDING:])), "")


def names_a_person(key: str) -> bool:
    return _kind_of(key, ()) == "PERSON"


def sensitive(group: Group, own_keys: tuple[str, ...]) -> Iterator[tuple[str, Field]]:
    """Each field that is to be masked, with its kind."""
    fields = _with_named_values(group.fields)
    kinds = [_kind_of(field.key, own_keys) for field in fields]
    outer = _kind_of(group.parents[-1], own_keys) if group.parents else ""
    is_schema = "properties" in group.parents or any(field.key == "type" for field in fields)
    for field, own_kind in zip(fields, kinds, strict=True):
        if is_schema and field.key in _SCHEMA_KEYS:
            continue
        kind = _confirmed(own_kind, field) if own_kind else _from_surroundings(field, group, outer, kinds)
        if kind and field.is_quoted:
            yield kind, field
        elif kind and (bare := _BARE.get(kind, _ANY_BARE).match(field.value)) and _is_data(kind, bare[0]):
            yield kind, replace(field, value=bare[0])


def _with_named_values(fields: list[Field]) -> list[Field]:
    """Headers and forms are often lists of `{"name": …, "value": …}`."""
    if len(fields) == 2 and fields[0].key in ("name", "key") and fields[1].key == "value":
        return [replace(fields[1], key=fields[0].value)]
    return fields


def _confirmed(kind: str, field: Field) -> str:
    """Some keys are sensitive only with a value of the right form."""
    if kind == "PERSON":
        written = field.value.title() if words(field.key).endswith("name") else field.value
        is_name = _PERSONS_NAME.fullmatch(written) and (" " in field.value or not field.value.isascii())
        return "NAME" if is_name and field.is_quoted else ""
    if kind == "EMAIL":
        return kind if "@" in field.value or field.is_cut else ""
    if kind == "USER_ID":
        return "USER" if _ID_SPELLING_A_NAME.fullmatch(field.value) else ""
    if kind == "PASSWORD" and words(field.key).endswith(("pass", "pwd")):  # also a test's verdict, and a folder
        value = re.split(r"[\s,;]", field.value)[0]
        return kind if looks_random(value) and not re.match(r"[/~]|\w:", value) else ""
    if kind == "SECRET" and words(field.key) in ("token", "credentials"):
        return kind if looks_random(field.value.split(" ")[0]) or len(field.value) >= 20 else ""
    if kind in ("PHONE", "CARD", "ACCOUNT", "PERSONAL_ID", "BIRTH_DATE"):
        return kind if any(map(str.isdigit, field.value)) else ""
    return kind


def _from_surroundings(field: Field, group: Group, outer: str, kinds: list[str]) -> str:
    key = words(field.key)
    if key == "name":
        is_person = outer in ("PERSON", "ADDRESS") or not {"EMAIL", "PHONE", "BIRTH_DATE"}.isdisjoint(kinds)
        value = field.value if field.is_quoted else field.value.split(",")[0]
        return "NAME" if is_person and _PERSONS_NAME.fullmatch(value) else ""
    if key in _TOWN_KEYS and (outer == "ADDRESS" or "ADDRESS" in kinds):
        return "CITY"
    if key in _NAME_PARTS and group.parents and words(group.parents[-1]).endswith("name"):
        return "NAME"
    if outer in ("PERSON", "USER_ID", "USER", "NAME", "EMAIL") or key in _WIDE_KEYS:
        return ""
    return outer and _confirmed(outer, field)


def _is_data(kind: str, value: str) -> bool:
    return kind != "SECRET" or looks_random(value) or bool(re.match(r"(?:Basic|Bearer|Token) |[\w-]+=.*; ", value))
