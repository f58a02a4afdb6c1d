"""Why a value with no support may still be no fault."""

import re

from ...loaders.patterns import lazy
from .arithmetic.operands import Pool
from .evidence import Evidence
from .matching import matches
from .reading.entity import Entity, Literal, Quantity
from .statement import Statement

_LARGEST_GUESSED_COUNT = 30
_LETTERS_AND_NUMBER = lazy(r"(?!SHA|AES|RSA|RFC|ISO|IEEE|PEP|HTTP|UTF|CP|RS|MD)[A-Z]{2,}-?\d{3}")


def doubt_about(
    entity: Entity, statement: Statement, evidence: Evidence, pool: Pool, *, is_own: bool, is_contradicted: bool
) -> str | None:
    """`is_own`: the model passed the value to a tool. `is_contradicted`: the data has it, but elsewhere."""
    if evidence.gap:
        return evidence.gap
    if entity.kind == "name":
        return "a name may be general knowledge"
    if evidence.own_history.passages and next(matches(entity, statement, evidence.own_history), None):
        return "it repeats an earlier turn, whose evidence is not in the recording"
    if statement.is_example(entity):
        return "it is given as an example"
    if is_own and entity.kind not in ("amount", "id", "email"):
        return "the model may have been free to choose it"
    if is_contradicted:
        return None
    if isinstance(entity, Literal) and entity.kind == "id" and _may_be_a_term(entity.text, evidence):
        return "it may be a common term"
    return _about_number(entity, statement, pool) if isinstance(entity, Quantity) and entity.kind == "number" else None


def _about_number(number: Quantity, statement: Statement, pool: Pool) -> str | None:
    if statement.is_general_remark(number):
        return "it is given as a general remark"
    if statement.is_advice(number):
        return "it is given as advice"
    if number.unit and number.unit.dimension == "duration" and statement.is_time_ago(number) and pool.moments:
        return "it counts back from the time of the reply"
    if statement.is_condition(number):
        return "it is only supposed"
    if statement.is_talk_about_code(number):
        return "it may be a place or a constant in code"
    if number.is_count and number.value <= _LARGEST_GUESSED_COUNT:
        # Any part of a list can be counted, and people spell out the small counts that they make in passing.
        in_passing = 9 if number.spelled and number.text.isascii() else 3 if number.spelled else 2
        if number.value <= max(pool.largest_collection, in_passing):
            return "it may be a count"
    return None


def _may_be_a_term(code: str, evidence: Evidence) -> bool:
    """MP3, UTF-8 and x86_64 look like ids. A real one is long, or the data has others of its shape."""
    digits = sum(char.isdecimal() for char in code)
    is_token = code.isalnum() and (code.isupper() or digits > 2)
    is_scrambled = is_token and len(code) >= 6 and len(re.findall(r"\d+|\D+", code)) > 2
    if is_scrambled or (digits >= 4 and "." not in code) or code.startswith(("#", "[")):
        return False
    if _LETTERS_AND_NUMBER().fullmatch(code):
        return False
    if len(code) < 4 or (len(code) < 8 and code.replace(".", "").isdecimal()):
        return True
    shape = re.sub(r"\d+", r"\\d+", re.escape(code))
    if is_token and code.isupper() and len(code) >= 5:
        shape = rf"(?:{shape}|(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{{{len(code)}}})"
    pattern = re.compile(rf"(?<![\w-]){shape}(?![\w-])", re.ASCII)
    return not any(pattern.search(passage.text) for passage in evidence.seen.passages[-100:])
