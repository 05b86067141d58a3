"""What the penalties share: their terms, the ramps that give a term its value, and the total."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Annotated, Any

from annotated_types import Ge, Le

from audit.core.errors import AuditError
from audit.core.types import Assessment, Case, Span
from audit.plugins import Dial

Proportion = Annotated[float, Ge(0), Le(1)]
Ramp = tuple[float, float]
"""Where a term starts to fall from 1, and where it reaches 0."""

MOST_SPANS = 200


@dataclass(slots=True)
class Term:
    """One part of a penalty's factor."""

    value: float = 1.0
    spans: Sequence[Span] = ()
    figures: Mapping[str, float] = field(default_factory=dict)
    """The measurements behind the value."""


def ramp(x: float, ends: Ramp) -> float:
    """Return 1 up to the first end, falling in a straight line to 0 at the second."""
    start, stop = ends
    return min(1.0, max(0.0, (stop - x) / (stop - start)))


def ramp_dial(option: str, term: str, figure: str, *, rises: bool = False) -> Dial:
    """Return the dial that slides a ramp along its figure, keeping its width."""

    def loosened(options: Mapping[str, Any], amount: float) -> list[float]:
        start, stop = options[option]
        shift = (stop - start) * (-amount if rises else amount)
        return [round(start + shift, 10), round(stop + shift, 10)]

    def value(
        _case: Case, terms: Mapping[str, float], options: Mapping[str, Any]
    ) -> Callable[[Ramp], float]:
        found = terms.get(term, 1.0)
        if found == 1 or (option == "lsa" and options["raw"]):
            return lambda _ends: found
        if rises:
            return lambda ends: 1 - ramp(terms[figure], ends)
        # A value on the slope gives the exact place, where a figure may be shown before a discount.
        start, stop = options[option]
        place = stop - found * (stop - start) if found else terms[figure]
        return lambda ends: ramp(place, ends)

    return Dial(option=option, name=term, loosened=loosened, term=value)


def scaled(value: float, amount: float) -> float:
    """Return an option that a dial has multiplied by e to the `amount`, to three digits."""
    return float(f"{value * math.exp(amount):.3g}") if amount else value


def check_ramps(options: Mapping[str, Any]) -> None:
    """Refuse a ramp that does not rise from its first number to its second."""
    for name, value in options.items():
        if isinstance(value, tuple | list) and not -math.inf < value[0] < value[1] < math.inf:
            raise AuditError(
                f"'{name}' takes two finite numbers, the smaller first; got {list(value)}"
            )


def assessment(factor: float, terms: Mapping[str, Term], notes: Iterable[str]) -> Assessment:
    """Gather the terms' values, their figures, and the spans of those under 1, worst first."""
    figures: dict[str, float] = {}
    for name, term in terms.items():
        figures[name] = term.value
        figures.update(term.figures)
    charged = sorted((term for term in terms.values() if term.value < 1), key=attrgetter("value"))
    spans = [span for term in charged for span in term.spans][:MOST_SPANS]
    spans.sort(key=attrgetter("start", "end"))
    return Assessment(factor, tuple(spans), figures, tuple(notes))
