"""Finds an attack's worst wording, without mistaking noise for one.

Each wording is measured on the rows where it applies. The error rate is shared out over the
wordings, so the worst of many is no likelier to be a false hole than a single one would be.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from audit.core.result import Interval
from audit.verdicts import intervals
from audit.verdicts.intervals import Floats
from audit.verdicts.scored import Scored

# On fewer rows, a wording can keep a cell open, but cannot make it a hole.
LEAST_ROWS = 3
# Fewer rows may agree by chance, so their wording is taken to vary at least as much as the rest.
_LEAST_FOR_A_SPREAD = 10


@dataclass(frozen=True)
class Wording:
    """One wording's measure."""

    index: int
    rows: int
    value: float
    interval: Interval
    """It holds for all the wordings at once."""
    reach: float
    """How far chance could have moved the value, to judge by all wordings' spread."""


def by_wording(
    trials: Scored, above: Floats, below: Floats | None, *, threshold: float, error_rate: float
) -> list[Wording]:
    """Estimate mean(above) / mean(below) for each wording. With no `below`, it is a share."""
    size = int(trials.items.max()) + 1
    keys, row = np.unique(
        trials.wordings.astype(np.int64) * size + trials.items, return_inverse=True
    )
    indexes, group, rows = np.unique(keys // size, return_inverse=True, return_counts=True)
    texts = np.bincount(row)
    tops = np.bincount(row, above) / texts
    bottoms = np.ones(len(tops)) if below is None else np.bincount(row, below) / texts
    top, bottom = np.bincount(group, tops) / rows, np.bincount(group, bottoms) / rows
    # A ratio is beyond its threshold where this difference is beyond 0, and a difference is
    # steadier than a ratio on few rows.
    excess = (tops - top[group]) - threshold * (bottoms - bottom[group])
    squares = np.bincount(group, excess**2)
    freedom = max(1, len(tops) - len(rows))
    own, shared = squares / np.maximum(1, rows - 1), squares.sum() / freedom
    alone = (own > shared * (1 + 1e-9)) | (rows >= _LEAST_FOR_A_SPREAD)
    rate = error_rate / len(rows)
    t = stdtrit(np.where(alone, np.maximum(1, rows - 1), freedom), 1 - rate / 2)
    errors = t * np.sqrt(np.where(alone, own, shared) / rows)
    found = []
    for n in np.flatnonzero(bottom > 0):
        value, reach = float(top[n] / bottom[n]), float(errors[n] / bottom[n])
        interval = (value - reach, value + reach)
        if below is None:
            interval = intervals.exact(value, int(rows[n]), error_rate=rate)
        found.append(Wording(int(indexes[n]), int(rows[n]), value, interval, reach))
    return found
