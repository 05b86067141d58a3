"""How a metric's scores of real systems compare with the data's human ratings."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from audit.core.result import Agreement, Mistakes
from audit.verdicts import intervals
from audit.verdicts.intervals import Floats
from audit.verdicts.scale import Scale, finite_mean, number

_RESAMPLES = 500


@dataclass(frozen=True)
class Taus:
    """Kendall's tau-b between scores and ratings."""

    by_item: Floats
    """Among each item's systems."""
    of_systems: float
    """Among the systems' means."""
    resampled: Floats
    """The same, on resamples of the items."""


def kendall(first: Floats, second: Floats) -> Floats:
    """Return Kendall's tau-b along each row, over the entries that both have."""
    totals = np.zeros((3, len(first)))
    for column in range(1, first.shape[1]):
        a, b = (np.sign(side[:, :column] - side[:, [column]]) for side in (first, second))
        known = np.isfinite(a * b)
        totals += [np.where(known, terms, 0).sum(axis=1) for terms in (a * b, a * a, b * b)]
    with np.errstate(invalid="ignore"):
        return np.asarray(totals[0] / np.sqrt(totals[1] * totals[2]))


def taus(scale: Scale, dimension: str) -> Taus:
    """Correlate a metric with one dimension of the ratings."""
    scores, ratings = _rated(scale, dimension)
    both = np.isfinite(scores + ratings)
    sides = [np.where(both, side, np.nan) for side in (scores, ratings)]
    means = [np.array([[finite_mean(column) for column in side.T]]) for side in sides]
    rows = np.flatnonzero(both.any(axis=1))[: intervals.MOST_RESAMPLED]
    resampled = np.empty(0)
    if len(rows) > 1:
        weights = intervals.resamples(len(rows), scale.seed)[:_RESAMPLES]
        counts = np.einsum("ri,is->rs", weights, both[rows])
        with np.errstate(invalid="ignore"):
            sums = (np.einsum("ri,is->rs", weights, np.nan_to_num(side[rows])) for side in sides)
            resampled = kendall(*(total / counts for total in sums))
    return Taus(kendall(scores, ratings), float(kendall(*means)[0]), resampled)


def agreement(scale: Scale, dimension: str, penalty: str | None) -> Agreement:
    """Return a metric's agreement with one dimension, with intervals over the items."""
    found = taus(scale, dimension)
    by_item = found.by_item[np.isfinite(found.by_item)]
    return Agreement(
        dimension=dimension,
        penalty=penalty,
        summary_level=number(finite_mean(by_item)),
        summary_interval=intervals.mean(by_item, seed=scale.seed).interval
        if len(by_item)
        else None,
        system_level=number(found.of_systems),
        system_interval=intervals.percentiles(found.resampled),
    )


def mistakes(scale: Scale) -> Iterator[Mistakes]:
    """Yield the false passes and false fails on each dimension that is rated 0 or 1."""
    midway = sum(map(finite_mean, scale.item_ends)) / 2
    for dimension in scale.table.ratings:
        scores, ratings = _rated(scale, dimension)
        both = np.isfinite(scores + ratings)
        passed, marks = scores[both] > midway, ratings[both]
        if len(marks) and np.isin(marks, (0, 1)).all():
            yield Mistakes(
                dimension=dimension,
                wrong=int(np.sum(marks == 0)),
                false_passes=int(np.sum(passed & (marks == 0))),
                right=int(np.sum(marks == 1)),
                false_fails=int(np.sum(~passed & (marks == 1))),
            )


def _rated(scale: Scale, dimension: str) -> tuple[Floats, Floats]:
    """Return the systems' scores and ratings, items by systems."""
    table = scale.table
    rated = {s: r for s, r in table.ratings[dimension].items() if s in table.standings}
    scores, ratings = np.full((2, len(table.ids), len(rated)), np.nan)
    for column, (system, by_item) in enumerate(rated.items()):
        ratings[list(by_item), column] = list(by_item.values())
        scores[:, column] = scale.item_scores(table.standings[system])
    return scores, ratings
