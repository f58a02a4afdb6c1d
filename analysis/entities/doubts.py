"""Why a value with no support may still be no fault."""

import re

from .arithmetic.operands import Pool
from .evidence import Evidence
from .matching import matches
from .reading.entity import Entity, Literal, Quantity
from .statement import Statement

_LARGEST_GUESSED_COUNT = 30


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
    if isinstance(entity, Literal) and entity.kind == "id" and _may_be_a_term(entity, evidence):
        return "it may be a common term"
    if isinstance(entity, Quantity) and entity.kind == "number":
        if statement.is_general_remark(entity):
            return "it is given as a general remark"
        if statement.is_condition(entity):
            return "it is only supposed"
        if entity.unit is None and statement.is_talk_about_code(entity):
            return "it may be a place or a constant in code"
        largest = max((size for size, _ in pool.collections), default=0)
        if entity.is_count and entity.value <= max(9 if entity.spelled else 2, min(largest, _LARGEST_GUESSED_COUNT)):
            return "it may be a count"
    return None


def _may_be_a_term(code: Literal, evidence: Evidence) -> bool:
    """MP3, UTF-8 and x86_64 look like ids. One is taken for an id if it is long, or the data has others of its shape."""
    text = code.text
    digits = sum(char.isdecimal() for char in text)
    is_scrambled = (
        len(text) >= 6 and text.isalnum() and (text.isupper() or digits > 2) and len(re.findall(r"\d+|\D+", text)) > 2
    )
    if is_scrambled or (digits >= 4 and "." not in text) or text.startswith(("#", "[")):
        return False
    if len(text) < 4:
        return True
    shape = (
        re.sub(r"\d", r"\\d", re.escape(text))
        if not (text.isalnum() and text.isupper())
        else rf"(?=[A-Z]*\d)[A-Z\d]{{{len(text)}}}"
    )
    pattern = re.compile(rf"(?<![\w-]){shape}(?![\w-])")
    return not any(pattern.search(passage.text) for passage in evidence.seen.recent)
