"""Finding the place in the source that each word of a sentence is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from audit.metrics.penalties.support.evidence import Evidence
from audit.metrics.penalties.support.reading import Unit

Integers = NDArray[np.int64]

# A unit's neighbours are this many units on each side. The nearer ones count for more.
_REACH = 4
_STEPS = np.array([step for step in range(-_REACH, _REACH + 1) if step])
# A neighbour that is this many units further off in the source than in the text counts for half.
_HALF = 6
# A neighbour on the other side counts as this much further off.
_TURN = 1
_STRETCH = 10**9
# A word that the source has more often than this is near everything, and is not looked up.
_MOST_PLACES = 2_000


@dataclass(slots=True)
class Match:
    """A unit of the text, with every place where the source has it."""

    unit: Unit
    places: list[int]
    fits: list[float]
    """For each place, from 0 to 1, how near to it the source has the unit's neighbours."""
    fit: float
    """The best of the fits, or 0 if the source lacks the unit."""
    place: int | None
    """The place with the best fit."""
    company: int
    """How many of its neighbours the source has at all."""


class Layout:
    """The places of a sentence's units, arranged for measuring many distances at once."""

    def __init__(self, places: Sequence[list[int]]) -> None:
        self.counts = np.array([len(found) for found in places], dtype=np.int64)
        self.owners = np.repeat(np.arange(len(places)), self.counts)
        self.places = np.fromiter(chain.from_iterable(places), dtype=np.int64)
        # Each unit's places are moved to a stretch of their own, so one search serves them all.
        stretched = self.owners * _STRETCH + self.places
        self._ordered = np.concatenate(([-(_STRETCH**2)], stretched, [_STRETCH**2]))

    def excess(self, units: Integers, places: Integers, steps: Integers, *, turn: int) -> Integers:
        """Return how much further each unit is from each place than `steps` would have it."""
        wanted = units * _STRETCH + places
        after = self._ordered.searchsorted(wanted)
        right = self._ordered[after] - wanted + turn * (steps < 0)
        left = wanted - self._ordered[after - 1] + turn * (steps > 0)
        excess: Integers = np.maximum(np.minimum(right, left) - np.abs(steps), 0)
        return excess


def align(units: Sequence[Unit], evidence: Evidence) -> tuple[list[Match], Layout]:
    """Return a match for each unit of a sentence. In a copied sentence, every fit is 1."""
    places = [_places(unit, evidence) for unit in units]
    layout = Layout(places)
    # Each column is one place of one unit, and each row is one of that unit's neighbours.
    steps = _STEPS[:, None]
    neighbours = layout.owners + steps
    known = np.array([False] * _REACH + [bool(p) for p in places] + [False] * _REACH)
    present = known[neighbours + _REACH]
    excess = layout.excess(neighbours, layout.places, steps, turn=_TURN)
    weights = present / np.abs(steps)
    lost = (weights * excess / (_HALF + excess)).sum(axis=0)
    fits = (1 - lost / np.maximum(weights.sum(axis=0), 1)).tolist()
    company = present.sum(axis=0)

    matches, start = [], 0
    for unit, found in zip(units, places, strict=True):
        if own := fits[start : start + len(found)]:
            best = max(own)
            place = found[own.index(best)]
            matches.append(Match(unit, found, own, best, place, int(company[start])))
        else:
            matches.append(Match(unit, [], [], 0.0, None, 0))
        start += len(found)
    return matches, layout


def _places(unit: Unit, evidence: Evidence) -> list[int]:
    found = [p for key in unit.keys if len(p := evidence.find(key, unit)) <= _MOST_PLACES]
    return found[0] if len(found) == 1 else sorted(set(chain.from_iterable(found)))
