"""Tests whether cells changed, paired by item."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtrit

from audit.core.result import Measure
from audit.verdicts.intervals import Floats
from audit.verdicts.rules import LEAST_ITEMS, worsening

ALPHA = 0.05
POWER = 0.9
# Up to this many changed items, the p-value is exact. Beyond it the normal curve is close.
_MOST_EXACT = 60
# On normal noise a rank test needs this many times the t-test's items, and on heavy tails fewer.
_RANK_COST = math.pi / 3
# A baseline's values are rounded, so an item that is as it was may seem to move by this much.
_ROUNDING = 0.005
# An item is far worse if it moves by most of the margin. Noise that only swaps a right score for a
# wrong one moves it by two margins at most.
_FAR, _BEYOND_A_SWAP = 0.75, 2.5
_OUTLIERS_ALPHA = 0.005


@dataclass(frozen=True)
class Paired:
    """One cell's values on the items that both runs have, at least two."""

    measure: Measure
    before: Floats
    now: Floats

    @property
    def changes(self) -> Floats:
        """By item, how much the measure worsened."""
        return np.round(worsening(self.measure) * (self.now - self.before), 9)

    @property
    def total_loss(self) -> bool:
        """Whether the cell has collapsed, which on a few items no test could confirm."""
        changes = self.changes
        worst = {"noticed": 0.0, "lost": 1.0}.get(self.measure)
        all_worst = len(changes) >= LEAST_ITEMS and (self.now == worst).all()
        collapsed = np.median(changes) >= 0.75 or (all_worst and changes.mean() >= 0.5)
        return bool(collapsed and changes.min() >= 0)


def pair(
    measure: Measure, old: Sequence[float | None], new: Sequence[float | None], at_worst: int = 0
) -> Paired | None:
    """Pair the items that have a value in both runs, if there are two.

    If the metric gives both texts of a pair its worst score in only one of the runs, the pair has
    no value there. It then counts as a miss.
    """
    if not old or not new:
        return None
    values = np.array([old, new], dtype=np.float64)
    if measure == "noticed" and at_worst:
        values = np.nan_to_num(values[:, np.isfinite(values).any(axis=0)])
    before, now = values[:, np.isfinite(values).all(axis=0)]
    return Paired(measure, before, now) if len(now) > 1 else None


@dataclass(frozen=True, kw_only=True)
class Change:
    """What the test found in a cell."""

    items: int
    before: float
    now: float
    size: float
    """The mean change or, where a few extreme items cancel that, the median change."""
    p: float
    """Twice the one-sided p-value, after Holm's correction."""
    detectable: float
    direction: int
    """1 for a regression, -1 for an improvement, else 0."""
    matters: bool
    """Whether it worsened by more than the gate's `min_change`."""
    far_worse: int
    """How many items got far worse, if noise would not explain them."""
    only_worse: bool
    """Whether items worsened and none improved, which noise would not bring about."""


def compare(pairs: Sequence[Paired | None], *, min_change: float) -> list[Change | None]:
    """Test every cell. The chance of any false finding among them is about `ALPHA` at most.

    Each direction is corrected on its own, so that no cell's change can excuse another's.
    """
    cells = [cell for cell in pairs if cell]
    # When noise moves the margin, every item that is as it was moves a little, and all the same
    # way. Ranks would take that for a sure change.
    slight = max(_ROUNDING, min_change / 2)
    tails = [signed_rank(cell.changes[np.abs(cell.changes) > slight]) for cell in cells]
    worse, better = (holm([2 * tail[side] for tail in tails]) for side in (0, 1))
    steady = all(cell.changes.min() >= -_ROUNDING for cell in cells)
    found = []
    for cell, p_worse, p_better in zip(cells, worse, better, strict=True):
        size, middle = float(cell.changes.mean()), float(np.median(cell.changes))
        least, direction = min_change + 1e-9, 0
        if max(size, middle) > least and (p_worse <= ALPHA or cell.total_loss):
            size, direction = size if size > least else middle, 1
        elif -size > least and p_better <= ALPHA:
            direction = -1
        change = Change(
            items=len(cell.now),
            before=float(cell.before.mean()),
            now=float(cell.now.mean()),
            size=size,
            p=min(p_worse, p_better),
            detectable=_detectable(cell, len(cells), min_change),
            direction=direction,
            matters=size > min_change,
            far_worse=_far_worse(cell.changes, len(cells), steady) if size > least else 0,
            only_worse=bool(cell.changes.min() >= -_ROUNDING and cell.changes.max() > _ROUNDING),
        )
        found.append(change)
    return [found.pop(0) if cell else None for cell in pairs]


def _far_worse(changes: Floats, cells: int, steady: bool) -> int:
    """Count the items that got far worse. They are too few for a test of ranks, which ignores size.

    In a `steady` run no item of any cell improved, so the metric has shown no noise. Otherwise the
    cell's largest improvement shows how far noise reaches. Even with tails as heavy as Cauchy's,
    k items lie r times as far on the other side with a chance of only (1 + r)^-k.
    """
    far = np.sort(changes[changes >= _FAR])[::-1]
    if not len(far):
        return 0
    if steady and (len(far) >= LEAST_ITEMS or far[0] > _BEYOND_A_SWAP):
        return len(far)
    chances = (1 + far / max(1.0, -changes.min())) ** -np.arange(1.0, len(far) + 1)
    return len(far) if chances.min() * cells <= _OUTLIERS_ALPHA else 0


def holm(p_values: Sequence[float]) -> list[float]:
    """Return Holm's adjusted p-values, in the order given."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values, kind="stable")):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted


def signed_rank(changes: Floats) -> tuple[float, float]:
    """Return Wilcoxon's one-sided p-values for a rise and for a fall. No outlier can sway ranks.

    Unchanged items are left out. scipy's version is not used: with ties it is exact only up to 13
    items, and it takes a second to import.
    """
    moved = changes[changes != 0]
    _, place, tied = np.unique(np.abs(moved), return_inverse=True, return_counts=True)
    # Tied values share their mean rank, which is a whole number once it is doubled.
    ranks = (2 * np.cumsum(tied) - tied + 1)[place]
    rising = int(ranks[moved > 0].sum())
    if len(ranks) > _MOST_EXACT:
        z = (2 * rising - ranks.sum()) / math.sqrt(np.square(ranks, dtype=float).sum())
        return float(ndtr(-z)), float(ndtr(z))
    chances = np.zeros(ranks.sum() + 1)
    chances[0] = 0.5 ** len(ranks)
    for rank in ranks:
        chances[rank:] = chances[rank:] + chances[:-rank]
    return float(chances[rising:].sum()), float(chances[: rising + 1].sum())


def _detectable(cell: Paired, cells: int, min_change: float) -> float:
    """Return the smallest regression that the test would find with a chance of `POWER`."""
    count = len(cell.now)
    critical, power = (float(stdtrit(count - 1, q)) for q in (1 - ALPHA / 2 / cells, POWER))
    # If every item changed by the same amount, the changes have no variance. Use the variance of
    # the items' values instead.
    spread = cell.changes if np.ptp(cell.changes) else cell.now
    # Ranks ignore how far an outlier lies, so this estimate must too.
    low, high = np.sort(spread)[[count // 10, -1 - count // 10]]
    spread = np.clip(spread, 2 * low - high, 2 * high - low) if high > low else spread
    error = float(spread.std(ddof=1)) * math.sqrt(_RANK_COST / count)
    smallest = max((critical + power) * error, min_change + power * error)
    if cell.measure in ("noticed", "lost") or not error:
        # A share, or a score of 0 or 1, may move by a few whole items, and enough of them must.
        moved = math.log2(2 * cells / ALPHA)
        smallest = max(smallest, min(1.0, (moved + power * math.sqrt(moved)) / count))
    return smallest
