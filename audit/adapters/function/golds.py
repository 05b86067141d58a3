"""Offers a function the gold as the data has it: a list or a mapping, as a trainer would pass.

Nothing in `def f(solution_str, ground_truth)` says whether it wants `["Oslo", "Christiania"]` or
one of the two at a time, and the wrong choice gives a wrong score with no error. So the function is
called with the whole value, which notes how it is read. If that was not as a collection, the
function is called again with the references as texts.
"""

import json
from collections.abc import Callable
from typing import Any

from audit.core.types import listed_answers


class OfferedGold(str):
    """A gold's cell as JSON, with a record of what a function did with its value."""

    holds_texts: bool
    """Whether the cell only lists the references, as opposed to being one answer, like a grid."""
    as_collection = as_text = False

    def __init__(self, cell: str) -> None:
        value = json.loads(cell)
        inner = listed_answers(value) if isinstance(value, dict) else value
        self.holds_texts = isinstance(inner, list) and all(isinstance(v, str) for v in inner)

    @property
    def taken(self) -> bool:
        """Whether the score that the function gave with it stands."""
        return self.as_collection or not (self.holds_texts or self.as_text)

    def value(self) -> Any:
        """Return the list, mapping or number to pass."""
        value = json.loads(self)
        watched = _WATCHED[type(value)](value)
        watched.offer = self
        return watched


def _reading(name: str) -> Callable[..., Any]:
    def method(self: "_Watched", *arguments: Any) -> Any:
        self.offer.as_collection = True
        return getattr(super(_Watched, self), name)(*arguments)

    return method


class _Watched:
    offer: OfferedGold

    def __eq__(self, other: object) -> bool:
        self.offer.as_text |= isinstance(other, str)
        self.offer.as_collection |= isinstance(other, list | dict) and bool(other)
        return super().__eq__(other)

    def __getattr__(self, name: str) -> Any:
        self.offer.as_text |= hasattr("", name)
        raise AttributeError(f"the gold is no text, and has no attribute '{name}'")

    def __reduce_ex__(self, protocol: object) -> Any:
        """Give a copy, or another process, the plain value."""
        return json.loads, (str(self.offer),)


class _WatchedCollection(_Watched):
    __contains__, __iter__, __getitem__ = map(_reading, ("__contains__", "__iter__", "__getitem__"))


class _WatchedList(_WatchedCollection, list[Any]):
    index, count = map(_reading, ("index", "count"))


class _WatchedDict(_WatchedCollection, dict[str, Any]):
    get, items, keys, values = map(_reading, ("get", "items", "keys", "values"))


class _WatchedInt(_Watched, int):
    __hash__ = int.__hash__


class _WatchedBool(_WatchedInt):
    """True or false as a number, since `bool` allows no subclass."""

    def __repr__(self) -> str:
        return repr(bool(self))


class _WatchedFloat(_Watched, float):
    __hash__ = float.__hash__


_WATCHED: dict[type, Callable[[Any], _Watched]] = {
    list: _WatchedList,
    dict: _WatchedDict,
    int: _WatchedInt,
    bool: _WatchedBool,
    float: _WatchedFloat,
}
