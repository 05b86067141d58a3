"""Changes the scores in what a reward returned, and keeps its form."""

import copy
import dataclasses
import math
from collections.abc import Callable, Mapping
from typing import Any

from audit.adapters.function.values import fields_of, listed, read_score
from audit.core.errors import AuditError, nearest
from audit.core.picking import default_key

ScoreChange = Callable[[int, float], float]
"""From a text's place in its batch and its score, the new score."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class ResultRewriter:
    """Rewrites one function's results. Anything but a finite score raises an error."""

    label: str
    key: str | None
    may_abstain: bool
    """Whether None or NaN stands for "not my task", as it does in a TRL batch."""

    def one(self, result: Any, change: ScoreChange, place: int = 0) -> Any:
        """Return one text's result with its score changed."""
        return self._inside(result, self.key, lambda value: self._number(value, change, place))

    def batch(self, result: Any, change: ScoreChange, count: int) -> Any:
        """Return a batch's result: a list, an array or a tensor, or a mapping that holds one."""
        if type(result) is tuple and result and isinstance(result[0], list):
            return self.batch(result[0], change, count), *result[1:]
        if fields_of(result) is None:
            return self._row(result, count, lambda value, n: self.one(value, change, n))
        return self._inside(
            result,
            self.key,
            lambda row: self._row(row, count, lambda value, n: self._number(value, change, n)),
        )

    def _key_among(self, values: Mapping[Any, Any], key: str | None) -> Any:
        """Return which of a mapping's keys holds the score."""
        names = list(map(str, values))
        if key is None:
            numeric = [
                k for k, v in values.items() if v is not None and isinstance(read_score(v), float)
            ]
            if (name := default_key(values) or default_key(numeric)) is not None:
                return name
            raise AuditError(
                f"'{self.label}' returns the keys {', '.join(names)}: pick one, as in "
                f"audit.harden(..., key='{next(iter(names), 'NAME')}')"
            )
        for name in (key, key.partition(".")[0]):
            if name in values:
                return name
        raise AuditError(f"'{self.label}' returned no key '{key}'. {nearest(key, names)}")

    def _inside(self, result: Any, key: str | None, rewrite: Callable[[Any], Any]) -> Any:
        if type(result) is tuple and result:
            return self._inside(result[0], key, rewrite), *result[1:]
        if (values := fields_of(result)) is None:
            if key and result is not None:
                raise AuditError(f"'{self.label}' returned no mapping, so it has no key '{key}'")
            return rewrite(result)
        name = self._key_among(values, key)
        rest = key and key.removeprefix(name).removeprefix(".")
        new = self._inside(values[name], rest or None, rewrite)
        if isinstance(result, Mapping):
            return {**result, name: new}
        if isinstance(result, tuple):
            return result._replace(**{name: new})  # type: ignore[attr-defined]
        result = copy.copy(result)
        object.__setattr__(result, name, new)  # A dataclass may be frozen.
        return result

    def _row(self, row: Any, count: int, rewrite: Callable[[Any, int], Any]) -> Any:
        values = listed(row)
        if values is None and count == 1:
            return rewrite(row, 0)
        if values is None or len(values) != count:
            raise AuditError(f"'{self.label}' did not return one score for each of {count} texts")
        return _like(row, [rewrite(value, n) for n, value in enumerate(values)])

    def _number(self, value: Any, change: ScoreChange, place: int) -> Any:
        number = read_score(value)
        if self.may_abstain and isinstance(number, float) and math.isnan(number):
            return value
        if not isinstance(number, float) or not math.isfinite(number):
            raise AuditError(f"'{self.label}' gave no score: it returned {value!r:.60}")
        return _like(value, change(place, number))


def _like(old: Any, new: Any) -> Any:
    """Return new numbers as a tensor or an array of the same shape, if the old ones were one."""
    if hasattr(old, "new_tensor"):
        return (old if old.is_floating_point() else old.float()).new_tensor(new).reshape(old.shape)
    if getattr(old, "ndim", 0):
        import numpy as np

        return np.reshape(new, old.shape)
    return new
