"""Says what some rows have in common, such as their `data_source` or a kind of gold answer."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from audit.core.types import Item
from audit.engine.table import storable
from audit.text.answers import final_answer

Likeness = Callable[[Sequence[int], Sequence[int]], str | None]
"""From some rows, and all the rows that they were found among: what sets them apart, if any."""

_LONGEST_VALUE = 60
# This many rows show well enough how common a trait is.
_ENOUGH_ROWS = 300
# A trait is named only if the rows would share it by chance less often than this.
_CHANCE = 0.01
_SHAPES = {
    "a negative gold": r"^[-\u2212]\s*[\d\\.]",
    "a gold with a decimal point": r"\d\.\d",
    "a gold that is a fraction": r"\d\s*/\s*\d|\\[dt]?frac",
    "a gold that is a whole number": r"^[-\u2212]?\d[\d,]*$",
    "a gold of 1,000 or more": r"^\d{4}|^\d{1,3},\d{3}",
    "a gold of one character": r"^.$",
    "a gold that is a percentage": r"\d\s*\\?%",
    "a gold in LaTeX": r"\\[a-zA-Z]",
    "a gold that is a list or a tuple": r"^(\\left)?[\[(].*,",
    "a gold of several words": r"[^\W\d]\s+[^\W\d]",
    "a gold that is no plain number": r"^(?![-\u2212]?[\d,]*\.?\d+$)",
}


def likeness(row: Callable[[int], Item]) -> Likeness:
    """Return the `Likeness` of a run's rows, which `row` looks up by their place in the run."""

    @functools.cache
    def traits(place: int) -> list[str]:
        return list(_traits(row(place)))

    def shared(found: Sequence[int], among: Sequence[int]) -> str | None:
        if not 1 < len(found) < len(among):
            return None
        common = traits(found[0])
        for place in found[1:]:
            if not (common := [trait for trait in common if trait in traits(place)]):
                return None
        sample = among[:: max(1, len(among) // _ENOUGH_ROWS)]
        overall = Counter(trait for place in sample for trait in traits(place))
        rarest = min(common, key=overall.__getitem__)
        if (overall[rarest] / len(sample)) ** (len(found) - 1) > _CHANCE:
            return None
        return storable(rarest)

    return shared


def _traits(item: Item) -> Iterator[str]:
    """Yield what can be said of a row, the most telling first."""
    yield from _columns(item.extra)
    if item.references:
        gold = final_answer(item.references[0])
        if len(gold) <= _LONGEST_VALUE:
            yield f"the gold `{gold}`"
        yield from (name for name, pattern in _SHAPES.items() if re.search(pattern, gold))
    if len(item.references) > 1:
        yield "several gold answers"


def _columns(values: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from _columns(value, f"{prefix}{name}.")
        elif isinstance(value, str | int) and 0 < len(str(value)) <= _LONGEST_VALUE:
            yield f"the {prefix}{name} `{value}`"
