"""Asking whether another of the source's numbers, dates or names suits a sentence better.

A long source has most small numbers somewhere, so finding one there proves little. An honest
number suits the words around it as well as any other does, however freely they are paraphrased.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence

import numpy as np

from audit.metrics.penalties.support.alignment import Layout, Match
from audit.metrics.penalties.support.evidence import Evidence

# The words that judge a unit are this many units on each side. Near and rare ones count for more.
_REACH = 10
# A word that is this many units further off in the source than in the text counts for half.
_HALF = 3
# A word on the other side counts as this much further off.
_TURN = 2
_NEARBY = 3


def outranked(
    matches: Sequence[Match], layout: Layout, source: Evidence
) -> Iterator[tuple[Match, float]]:
    """Yield each unit that a rival beats, with the share by which it falls short."""
    judged = [i for i, m in enumerate(matches) if m.unit.role != "word" and 0 < m.fit < 1]
    if not judged:
        return
    rarity = np.log1p(len(source.mentions) / np.maximum(layout.counts, 1))
    rivals = source.by_role | {"name": _names_nearby(matches, source)}
    for index in judged:
        match = matches[index]
        around = range(max(0, index - _REACH), min(len(matches), index + _REACH + 1))
        others = [other for other in around if other != index and matches[other].places]
        # A neighbour's own places would suit it perfectly, so they do not compete.
        taken = {p for o in others if matches[o].unit.role != "word" for p in matches[o].places}
        places = match.places + [p for p in rivals[match.unit.role] if p not in taken]
        if len(places) == len(match.places):
            continue
        units = np.array(others)[:, None]
        steps = units - index
        excess = layout.excess(units, np.array(places), steps, turn=_TURN)
        suits = (rarity[units] / np.abs(steps) / (_HALF + excess)).sum(axis=0)
        mine, best = suits[: len(match.places)].max(), suits.max()
        if mine < best:
            yield match, float(1 - mine / best)


def _names_nearby(matches: Sequence[Match], source: Evidence) -> list[int]:
    """Return the names near each unit's best place. A source has too many to try them all."""
    names = source.by_role["name"]
    return [
        place
        for best in (match.place for match in matches if match.place is not None)
        for place in names[bisect(names, best - _NEARBY - 1) : bisect(names, best + _NEARBY)]
    ]
