"""The values in a row, and those that an export wrote as text. Nothing here runs any of them."""

import ast
import json
import math
import re
import warnings
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from audit.core.errors import nearest
from audit.data.limits import crowded, marks
from audit.data.names import fold
from audit.data.rows import MAX_DEPTH, MAX_SOURCE, MAX_TEXT, MAX_VALUES, BadValue, KeyPath

_STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)
_STRINGS = re.compile(rf"\[\s*+(?:(?:{_STRING.pattern})\s*+,?\s*+)++\]", re.DOTALL)
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]+)?([eE][-+][0-9]{1,3})?")
# A string, which is kept; what numpy wraps around a list; or a gap where it left out a comma.
_ARRAY_SYNTAX = re.compile(
    rf"({_STRING.pattern})|array(?=\()|,\s*+dtype=[\w<>']++|(?<=[}})])(\s++)(?=[{{a])", re.DOTALL
)
_TRUTH = {"true": True, "false": False}


def structure(text: str) -> Any:
    """Return the list or mapping that `text` spells in JSON, Python or numpy, or else None."""
    text = text.strip()
    if text[:1] + text[-1:] not in ("[]", "{}") or crowded(text):
        return None
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        pass
    # numpy prints no commas, and Python would read ['a' 'b'] as one string.
    quotes = text.count("'") + text.count('"')
    if len(text) <= 4 * MAX_SOURCE and quotes < MAX_VALUES and _STRINGS.fullmatch(text):
        strings = [
            _literal(string.replace("\n", "\\n")) if "\\" in string else string[1:-1]
            for string in _STRING.findall(text)
        ]
        return None if None in strings else strings
    # A syntax tree takes far more memory than its text.
    value = _literal(text) if len(text) <= MAX_TEXT and marks(text) < 100_000 else None
    return value if isinstance(value, list | dict) else None


def unspelt(value: Any) -> Any:
    """Return the list or mapping that a text spells, and any other value as it is."""
    return (structure(value) or value) if isinstance(value, str) else value


def as_json(value: Any) -> str:
    """Return a value as JSON that a person can read in any script."""
    return json.dumps(plain(value), ensure_ascii=False)


def typed(text: str) -> Any:
    """Return the number, truth value, list or mapping that a cell spells, or else None."""
    text = text.strip()
    if number := _NUMBER.fullmatch(text):
        value = float(text) if number[1] or number[2] else int(text)
        return value if math.isfinite(value) else None
    if len(text) <= 5 and text.lower() in _TRUTH:
        return _TRUTH[text.lower()]
    return structure(text)


def with_arrays(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return a row with the cells read that hold nested numpy arrays, as pandas prints them."""
    read = dict(values)
    for name, text in values.items():
        nested = isinstance(text, str) and text.startswith(("[{'", "{'", "[array("))
        if nested and len(text) <= MAX_TEXT and structure(text) is None:
            python = _ARRAY_SYNTAX.sub(lambda found: found[1] or ("," if found[2] else ""), text)
            read[name] = structure(python) or text
    return read


def dig(values: Mapping[str, Any], path: KeyPath) -> Any:
    """Return the value at a path. In a list, a number picks an element and a key maps over all."""
    value = values.get(path[0])
    for key in path[1:]:
        if isinstance(value, str):
            value = structure(value)
        if not isinstance(value, list):
            value = _member(value, key, path)
        elif re.fullmatch("[0-9]{1,9}", key) and not any(
            key in v for v in value if type(v) is dict
        ):
            value = value[int(key)] if int(key) < len(value) else None
        else:
            value = [_member(element, key, path) for element in value]
    return value


def _member(value: Any, key: str, path: KeyPath) -> Any:
    if not isinstance(value, dict):
        return None
    for name in (key, *(name for name in value if fold(str(name)) == fold(key))):
        if name in value:
            return value[name]
    raise BadValue(f"there is no '{'.'.join(path)}'. {nearest(key, map(str, value))}")


def plain(value: Any, depth: int = 1, *, maps: bool = False) -> Any:
    """Return a value as strict JSON has it. With `maps`, a list of pairs is one of Arrow's maps."""
    if depth > MAX_DEPTH:
        raise BadValue(f"a value is nested more than {MAX_DEPTH} levels deep.")
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if maps and isinstance(value, list) and value and isinstance(value[0], tuple):
        value = dict(value)
    if isinstance(value, dict):
        return {str(key): plain(member, depth + 1, maps=maps) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [plain(element, depth + 1, maps=maps) for element in value]
    return (
        value.decode(errors="strict" if maps else "replace") if type(value) is bytes else str(value)
    )


def _literal(text: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return None
