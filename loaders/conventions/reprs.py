"""Objects that an instrumentation could not serialise, and recorded as `Name(field=value, …)`."""

import ast
import re
import warnings

from ..values import Json

_OPENING = re.compile(r"[A-Z]\w*\(\s*\w+=")
_STRING_OR_OBJECT = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")|<[\w.]+: ('\w*')>|<[^<>]*>""")
_LONGEST = 2_000_000


def is_object(text: str) -> bool:
    return _OPENING.match(text) is not None


def read_object(value: Json) -> Json:
    """The object's fields, or the value as it is if it spells no object. Nothing is evaluated."""
    if not isinstance(value, str) or not is_object(value) or len(value) > _LONGEST:
        return value
    source = _STRING_OR_OBJECT.sub(lambda match: match[1] or match[2] or "None", value)
    try:
        with warnings.catch_warnings(action="ignore"):  # of odd escapes
            return _data(ast.parse(source, mode="eval").body) or value
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return value


def _data(node: ast.expr | None) -> Json:
    match node:
        case ast.Call(keywords=keywords):
            return {field.arg.lstrip("_"): _data(field.value) for field in keywords if field.arg}
        case ast.Dict(keys=keys, values=values):
            return {str(_data(key)): _data(item) for key, item in zip(keys, values, strict=True)}
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_data(item) for item in items]
        case ast.Constant(value=str() as text):
            return text.encode(errors="replace").decode()
        case ast.Constant(value=bool() | int() | float() as number):
            return number
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case _:
            return None
