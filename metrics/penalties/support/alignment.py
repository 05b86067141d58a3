"""Finding the place in the source that each word of a sentence is about, and what suits it better.

A long source has most small numbers somewhere, so finding one there proves little. An honest
number suits the words around it as well as any other does, however freely they are paraphrased.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from audit.core.helpers.kernels import kernel
from audit.metrics.penalties.support.evidence import ROLES, Evidence
from audit.metrics.penalties.support.reading import Unit
from audit.metrics.penalties.usage import Floats
from audit.metrics.penalties.words import Integers

# A unit's neighbours are this many units on each side. The nearer ones count for more.
_REACH = 4
# A neighbour that is this many units further off in the source than in the text counts for half.
_HALF = 6
# A neighbour on the other side counts as this much further off.
_TURN = 1
# The same three for the words that judge between a unit and its rivals. Rare ones count for more.
_RIVAL_REACH, _RIVAL_HALF, _RIVAL_TURN = 10, 3, 2
# A source has too many names to try them all, so only those this near a unit's place compete.
_NEARBY = 3
_WORD, _NAME = ROLES["word"], ROLES["name"]
_FAR = 10**9


@dataclass(slots=True)
class Match:
    """A unit of the text, with every place where the source has it."""

    unit: Unit
    places: list[int]
    fits: list[float]
    """For each place, from 0 to 1, how near to it the source has the unit's neighbours."""
    fit: float
    """The best of the fits, or 0 if the source lacks the unit."""
    place: int
    """The place with the best fit, or `NOWHERE`."""
    company: int
    """How many of its neighbours the source has at all."""
    shortfall: float
    """The share by which another of the source's numbers, dates or names suits its spot better."""


NOWHERE = -_FAR


def align(units: Sequence[Unit], source: Evidence) -> list[Match]:
    """Return a match for each unit of a sentence. In a copied sentence, every fit is 1."""
    found = list(map(source.locate, units))
    edges = [0, *accumulate(len(places) for places, _ in found)]
    places = np.frombuffer(b"".join([packed for _, packed in found]), np.int64)
    roles = np.array([ROLES[unit.role] for unit in units], np.int64)
    every, *best = _align(np.array(edges), places, roles, source.roles, len(source.mentions))
    fits = every.tolist()
    own = map(fits.__getitem__, map(slice, edges, edges[1:]))
    return list(
        map(Match, units, [places for places, _ in found], own, *map(np.ndarray.tolist, best))
    )


@kernel
def _align(
    edges: Integers, places: Integers, roles: Integers, source_roles: NDArray[np.int8], size: int
) -> tuple[Floats, Floats, Integers, Integers, Floats]:
    """Return the fit of every place, then each unit's last four fields of a `Match`."""
    count = len(roles)
    fits, best, shortfalls = np.zeros(len(places)), np.zeros(count), np.zeros(count)
    best_places, company = np.full(count, NOWHERE), np.zeros(count, np.int64)
    for unit in range(count):
        for k in range(edges[unit], edges[unit + 1]):
            lost, total, company[unit] = 0.0, 0.0, 0
            for other in range(max(0, unit - _REACH), min(count, unit + _REACH + 1)):
                if other != unit and edges[other] < edges[other + 1]:
                    excess = _excess(edges, places, other, places[k], other - unit, _TURN)
                    lost += 1 / abs(other - unit) * excess / (_HALF + excess)
                    total += 1 / abs(other - unit)
                    company[unit] += 1
            fits[k] = 1 - lost / max(total, 1.0)
            if fits[k] > best[unit]:
                best[unit], best_places[unit] = fits[k], places[k]
    for unit in range(count):
        if roles[unit] == _WORD or not 0 < best[unit] < 1:
            continue
        competes = source_roles == roles[unit]
        if roles[unit] == _NAME:
            near = np.zeros_like(competes)
            for place in best_places:
                near[max(0, place - _NEARBY) : max(0, place + _NEARBY + 1)] = True
            competes &= near
        # A neighbour's own places would suit it perfectly, so they do not compete.
        for other in range(max(0, unit - _RIVAL_REACH), min(count, unit + _RIVAL_REACH + 1)):
            if other != unit and roles[other] != _WORD:
                for place in places[edges[other] : edges[other + 1]]:
                    competes[place] = False
        mine = _suits(edges, places, unit, places[edges[unit] : edges[unit + 1]], size)
        rival = _suits(edges, places, unit, np.flatnonzero(competes), size)
        shortfalls[unit] = 1 - mine / rival if mine < rival else 0.0
    return fits, best, best_places, company, shortfalls


@kernel
def _suits(edges: Integers, places: Integers, unit: int, tried: Integers, size: int) -> float:
    """Return how well the best of the places `tried` suits the words around a unit."""
    suits = np.zeros(len(tried) + 1)
    for other in range(max(0, unit - _RIVAL_REACH), min(len(edges) - 1, unit + _RIVAL_REACH + 1)):
        if other != unit and edges[other] < edges[other + 1]:
            weight = math.log1p(size / (edges[other + 1] - edges[other])) / abs(other - unit)
            for k, place in enumerate(tried):
                excess = _excess(edges, places, other, place, other - unit, _RIVAL_TURN)
                suits[k] += weight / (_RIVAL_HALF + excess)
    return float(suits.max())


@kernel
def _excess(edges: Integers, places: Integers, unit: int, place: int, step: int, turn: int) -> int:
    """Return how much further a unit is from a place of the source than `step` would have it."""
    low, high = edges[unit], edges[unit + 1]
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if places[middle] < place else (low, middle)
    right = places[low] - place + turn * (step < 0) if low < edges[unit + 1] else _FAR
    left = place - places[low - 1] + turn * (step > 0) if low > edges[unit] else _FAR
    return int(max(min(right, left) - abs(step), 0))
