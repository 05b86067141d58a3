"""Reads scores out of whatever a user's code returns."""

import dataclasses
import math
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

from audit.core.helpers.secrets import redact
from audit.core.types import Failure, Score

Combine = Literal["mean", "max", "min", "first"]
_DEEPEST = 4
_MOST_SHOWN = 80
_WHOLE_TEXTS = reprlib.Repr()
_WHOLE_TEXTS.maxstring = _WHOLE_TEXTS.maxother = 100_000
_WINNERS = {"a": 1.0, "b": 0.0, "tie": 0.5}


def read_score(value: Any) -> Score:
    """Return one text's score: a number, or the numbers of a mapping under dotted keys.

    None is NaN. Of a tuple, such as `(1.0, "why")`, the first value counts, as it does in verl.
    """
    if type(value) is tuple and value:
        value = value[0]
    if value is None:
        return math.nan
    if (number := _number(value)) is not None:
        return number
    numbers = {
        key: math.nan if number is None else number
        for key, leaf in _leaves(value).items()
        if (number := _number(leaf)) is not None or (leaf is None and key != "error")
    }
    if numbers:
        return numbers
    return Failure(f"returned {_shown(value)}, not a number or a mapping of numbers")


def read_winner(value: Any) -> Score:
    """Return the probability that `a` is better, from "a", "b", "tie" or that probability."""
    fields = fields_of(value) or {}
    verdict = fields.get("winner", fields.get("score", value))
    number = _WINNERS.get(verdict.strip().lower()) if isinstance(verdict, str) else _number(verdict)
    if number is not None and 0 <= number <= 1:
        return number
    return Failure(f'returned {_shown(value)}, not "a", "b", "tie" or a probability')


def read_scores(value: Any, count: int, read: Callable[[Any], Score]) -> list[Score] | None:
    """Return the scores in a batch's result, or None unless it has one for each of `count`."""
    if type(value) is tuple and value and isinstance(value[0], list) and len(value[0]) == count:
        value = value[0]
    if leaves := _leaves(value):
        lists = {key: row for key, leaf in leaves.items() if (row := listed(leaf)) is not None}
        columns = {key: row for key, row in lists.items() if len(row) == count}
        if count == 1:
            return [read(value)]
        # A lone number is an aggregate, and a list beside it (BLEU's four precisions) may match
        # the count by chance. OpenRLHF's `rewards` are known to be one for each text.
        lone = any(_number(leaf) is not None for leaf in leaves.values())
        if not columns or (lone and "rewards" not in columns):
            return None
        return [read({key: row[i] for key, row in columns.items()}) for i in range(count)]
    rows = listed(value)
    if rows is None:
        return [read(value)] if count == 1 else None
    return [read(row) for row in rows] if len(rows) == count else None


def combined(scores: Sequence[Score], how: Combine) -> Score:
    """Join one text's scores against each of its references. If one failed, so does the whole."""
    if len(scores) == 1:
        return scores[0]
    if failures := [score for score in scores if isinstance(score, Failure)]:
        return failures[0]
    mappings = [score for score in scores if isinstance(score, Mapping)]
    if not mappings:
        return _joined([score for score in scores if isinstance(score, float)], how)
    if len(mappings) < len(scores):
        return Failure("returned a number for one reference and a mapping for another")
    return {key: _joined([m.get(key, math.nan) for m in mappings], how) for key in mappings[0]}


def _joined(numbers: Sequence[float], how: Combine) -> float:
    if not all(map(math.isfinite, numbers)):
        return math.nan
    if how == "mean":
        return math.fsum(numbers) / len(numbers)
    return max(numbers) if how == "max" else min(numbers)


def _number(value: Any, depth: int = 0) -> float | None:
    if type(value) is float or type(value) is bool:
        return float(value)
    if isinstance(value, str | bytes) or depth > _DEEPEST or fields_of(value) is not None:
        return None
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return _number(value[0], depth + 1) if len(value) == 1 else None
    try:
        # sacrebleu's results are objects with the number in `score`.
        number = getattr(value, "score", value)
        return None if isinstance(number, str | bytes) else float(number)
    except (TypeError, ValueError, OverflowError):
        return None


def fields_of(value: Any) -> Mapping[Any, Any] | None:
    """Return the values of a mapping, a named tuple or a dataclass by name, or else None."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return None


def _leaves(value: Any, prefix: str = "", depth: int = 0) -> dict[str, Any]:
    leaves: dict[str, Any] = {}
    for key, inner in (fields_of(value) or {}).items():
        if fields_of(inner) is None:
            leaves[f"{prefix}{key}"] = inner
        elif depth < _DEEPEST:
            leaves |= _leaves(inner, f"{prefix}{key}.", depth + 1)
    return leaves


def listed(value: Any) -> list[Any] | None:
    """Return the elements of a sequence, an array or a tensor, or else None."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str | bytes | set | frozenset | Mapping):
        return None
    return list(value) if isinstance(value, Iterable) else None


def _shown(value: Any) -> str:
    """Return a value in brief. Keys are hidden first, as a shortened one would not be found."""
    text = redact(_WHOLE_TEXTS.repr(value))
    return text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}..."
