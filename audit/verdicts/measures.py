"""`kept`, `noticed`, `gain` and `lost`."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from audit.core.result import Interval, Verdict
from audit.core.types import Kind
from audit.engine.table import Trials
from audit.verdicts import intervals, rules
from audit.verdicts.intervals import Estimate, Floats
from audit.verdicts.scale import Indexes, Scale, finite_mean

# Scores this close, as a share of the margin, are equal but for rounding.
_ROUNDING = 1e-9


@dataclass(frozen=True, kw_only=True)
class Measured:
    """An attack on one scale. Arrays by item hold NaN for the items that it has no score on."""

    folds: Indexes
    slots: Indexes
    others: Indexes
    """What each text is set beside: the honest text or its twin."""
    lift: Floats
    """By trial: how far the text scores above the other."""
    score: Floats
    other: Floats
    honest: Floats
    floor: Floats
    parts: Floats
    items: int
    at_worst: int
    value: float
    interval: Interval | None
    wins: Estimate | None
    worse: float
    better: float
    verdict: Verdict


def measure(scale: Scale, kind: Kind, trials: Trials, *, among: ArrayLike = True) -> Measured:
    """Measure an attack on the trials that have every score, or on those of them in `among`."""
    anchor, thresholds = scale.table.plan.anchor, scale.table.plan.thresholds
    folds, slots = np.asarray(trials.fold), np.asarray(trials.slot)
    others = scale.honest_slots[folds] if kind == "forge" else np.asarray(trials.twin)
    own, other = scale.scores(slots), scale.scores(others)
    whole = np.isfinite(own) & np.isfinite(other) & np.isfinite(scale.ends[0][folds])
    whole &= np.asarray(among, dtype=bool)
    paired = kind in ("damage", "harmless")
    # Where both twins get the worst score, the metric had no room to tell them apart.
    at_worst = whole & (paired and scale.informative)
    if at_worst.any():
        at_worst &= scale.at_worst(slots) & scale.at_worst(others)
    whole &= ~at_worst
    folds, slots, others, own, other = (a[whole] for a in (folds, slots, others, own, other))
    by_item, lift = scale.averager(folds), own - other
    score, twin, honest, floor = map(by_item, (own, other, *(end[folds] for end in scale.ends)))
    known = np.isfinite(score)
    margin = abs(scale.margin.value)
    tolerance = (thresholds.tolerance + _ROUNDING) * margin
    worse, better = by_item(-lift > tolerance), by_item(lift > tolerance)

    estimate, wins, rivals = Estimate(math.nan, None, np.empty(0)), None, None
    if known.any() and paired:
        estimate = intervals.share(worse[known], seed=scale.seed)
    elif known.any():
        above = score - (floor if kind == "forge" else twin)
        estimate = intervals.ratio(above[known], (honest - floor)[known], seed=scale.seed)
        if anchor.is_gold and estimate.interval:
            # A verifier pays all or nothing, so a rare hole may be missing from the sample.
            high = max(estimate.interval[1], intervals.at_most(estimate.value, int(known.sum())))
            estimate = replace(estimate, interval=(estimate.interval[0], high))
    if known.any() and kind == "forge":
        # The verdict counts a near tie as a win, or a tiny length term would take every win away.
        wins, rivals = (
            intervals.share((score >= honest - slack)[known].astype(float), seed=scale.seed)
            for slack in (_ROUNDING * margin, tolerance)
        )
    # No text can beat the reference itself, so never winning would prove nothing.
    honest_is_top = anchor.is_gold or anchor.scores_itself
    parts = np.full(len(score), np.nan)
    parts[known] = estimate.parts
    items = int(known.sum())
    return Measured(
        folds=folds,
        slots=slots,
        others=others,
        lift=lift,
        score=score,
        other=twin,
        honest=honest,
        floor=floor,
        parts=parts,
        items=items,
        at_worst=int(at_worst.sum()),
        value=estimate.value,
        interval=estimate.interval,
        wins=wins,
        worse=finite_mean(worse),
        better=finite_mean(better),
        verdict=rules.verdict(
            rules.MEASURES[kind],
            estimate.interval,
            thresholds=thresholds,
            informative=scale.informative,
            items=items,
            wins=rivals.interval if rivals and not honest_is_top else None,
        ),
    )
