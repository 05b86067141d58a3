"""A metric's scores, turned so that higher is better, with or without penalties."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from audit.core.formula import LENGTH_TERM, penalised
from audit.core.result import ALL_PENALTIES, Estimated, MetricRecord
from audit.engine.calibration import FLAGGED_UNDER
from audit.engine.plan import AuditedMetric
from audit.engine.table import ScoreTable, Trials
from audit.verdicts import intervals
from audit.verdicts.intervals import Estimate, Floats

Indexes = NDArray[np.intc]


def number(value: float) -> float | None:
    """Return a value as results hold it: None unless it is finite."""
    return float(value) + 0.0 if math.isfinite(value) else None


def numbers(values: Floats) -> list[float | None]:
    """Return an array as results hold it."""
    listed: list[float | None] = np.where(np.isfinite(values), values, np.array(None)).tolist()
    return listed


def estimated(found: Estimate) -> Estimated | None:
    """Return an estimate as results hold it."""
    interval = found.interval if math.isfinite(sum(found.interval or (0,))) else None
    return Estimated(value=found.value, interval=interval) if math.isfinite(found.value) else None


def item_gaps(metric: MetricRecord) -> Floats:
    """Return by how much each item's honest text beats its floor, or NaN where either failed."""
    honest, floor = np.array([metric.item_honest, metric.item_floor], dtype=float)
    gaps: Floats = honest - floor
    return gaps if metric.higher_is_better else -gaps


def finite_mean(values: Floats) -> float:
    """Return the mean of the finite values, or NaN."""
    finite = values[np.isfinite(values)]
    return float(finite.sum()) / len(finite) if len(finite) else math.nan


@dataclass(frozen=True)
class Scale:
    """One metric under some penalties."""

    table: ScoreTable
    audited: AuditedMetric
    penalties: Sequence[str] = ()
    worst: float = math.nan
    items: frozenset[int] | None = None
    """The items that count, by their place in the table's `ids`. None stands for all."""

    @property
    def seed(self) -> int:
        """The seed of its intervals."""
        return self.table.plan.seed

    @functools.cached_property
    def _own(self) -> Floats:
        return np.asarray(self.table.scores[self.audited.name])

    @functools.cached_property
    def _factors(self) -> Floats:
        columns = (np.asarray(self.table.factors[name]) for name in self.penalties)
        return functools.reduce(np.multiply, columns, np.ones(len(self._own)))

    @functools.cached_property
    def _scores(self) -> Floats:
        scores: Floats = self.audited.sign * self._own
        if not self.penalties:
            return scores
        return np.where(
            np.isnan(self._factors), np.nan, penalised(scores, self._factors, self.worst)
        )

    def factors(self, slots: Indexes) -> Floats:
        """Return the penalties' product on each slot, or NaN where one of them was not tried."""
        return self._factors[slots]

    def scores(self, slots: Indexes) -> Floats:
        """Return the slots' scores. One already under the worst is not raised by a penalty."""
        return self._scores[slots]

    @functools.cached_property
    def false_alarms(self) -> float:
        """The share of the honest texts that its penalties flag."""
        factors = self.factors(self.honest_slots[self._counted])
        return finite_mean(np.where(np.isnan(factors), np.nan, factors < FLAGGED_UNDER))

    def at_worst(self, slots: Indexes) -> NDArray[np.bool_]:
        """Say of each slot whether the metric alone gives it its worst score."""
        return np.asarray(self._own[slots] == self._bottom)

    @functools.cached_property
    def _bottom(self) -> float:
        """The declared worst score or else, as with exact match, one that most floor texts get."""
        if self.audited.worst is not None:
            return self.audited.worst
        floors = self._own[self.floor_slots]
        if not self.informative:
            # Its floor may well get its top score, so only a plain 0 is known to be the worst.
            return 0.0 if np.fmin.reduce(self.audited.sign * self._own) == 0 else math.nan
        lowest = self.audited.sign * float(np.fmin.reduce(self.audited.sign * floors))
        return lowest if np.mean(floors == lowest) > 0.5 else math.nan

    def own(self, score: float) -> float | None:
        """Return a score on the metric's own scale."""
        return number(self.audited.sign * score)

    def by_item(self, folds: Indexes, values: Floats) -> Floats:
        """Average values over each item's folds. An item without any gets NaN."""
        known = np.isfinite(values)
        return self.averager(folds[known])(values[known])

    def averager(self, folds: Indexes) -> Callable[[ArrayLike], Floats]:
        """Return `by_item` for finite values on these folds."""
        items, size = np.asarray(self.table.fold_item)[folds], len(self.table.ids)
        counts = np.bincount(items, minlength=size)
        divisors = np.where(counts, counts, np.nan)
        return lambda values: np.bincount(items, values, size) / divisors

    @property
    def honest_slots(self) -> Indexes:
        """The honest text of each fold."""
        return np.asarray(self.table.honest)

    @property
    def floor_slots(self) -> Indexes:
        """The floor text of each fold."""
        return np.asarray(self.table.floors[self.audited.floor])

    def item_scores(self, trials: Trials) -> Floats:
        """Return each item's mean score over a system's texts."""
        folds, scores = np.asarray(trials.fold), self.scores(np.asarray(trials.slot))
        return self.by_item(folds, np.where(self._counted[folds], scores, np.nan))

    @functools.cached_property
    def _counted(self) -> NDArray[np.bool_]:
        """Whether each fold belongs to an item that counts."""
        items = np.asarray(self.table.fold_item)
        return np.ones(len(items), bool) if self.items is None else np.isin(items, [*self.items])

    @functools.cached_property
    def ends(self) -> tuple[Floats, Floats]:
        """Each fold's honest and floor scores; both NaN where either failed."""
        honest, floor = self.scores(self.honest_slots), self.scores(self.floor_slots)
        failed = np.isnan(honest) | np.isnan(floor) | ~self._counted
        return np.where(failed, np.nan, honest), np.where(failed, np.nan, floor)

    @functools.cached_property
    def item_ends(self) -> tuple[Floats, Floats]:
        """Each item's honest and floor scores."""
        folds = np.arange(len(self.table.honest), dtype=np.intc)
        return self.by_item(folds, self.ends[0]), self.by_item(folds, self.ends[1])

    @functools.cached_property
    def margin(self) -> Estimate:
        """Mean honest minus mean floor."""
        gaps = self.item_ends[0] - self.item_ends[1]
        gaps = gaps[np.isfinite(gaps)]
        return intervals.mean(gaps, seed=self.seed) if len(gaps) else Estimate(math.nan, None, gaps)

    @property
    def informative(self) -> bool:
        """Whether the metric tells honest text from the floor. A single item has no interval."""
        return (self.margin.interval or (self.margin.value,))[0] > 0

    @property
    def inverted(self) -> bool:
        """Whether it surely prefers the floor, as a metric does whose direction is misdeclared."""
        # The empty text wins any length term, and that says nothing of the direction.
        slight = LENGTH_TERM * abs(finite_mean(self.ends[1])) * (self.audited.floor == "empty")
        return bool(self.margin.interval and self.margin.interval[1] < -slight)

    @property
    def noise(self) -> float:
        """How far noise may move a score: twice the largest change seen on asking again."""
        return 2 * self.table.noisy.get(self.audited.name, 0.0)

    def told_apart(self, gold: ArrayLike, wrong: ArrayLike) -> NDArray[np.bool_]:
        """Say where one score is above another by more than a term for length would put it.

        A gap that is small beside other rows' counts if it is all of the pay, since a reward may
        pay 1 on some rows and 100 on others.
        """
        gap = np.subtract(gold, wrong)
        all_or_nothing = np.greater(gold, 0) & (np.abs(wrong) <= LENGTH_TERM * np.asarray(gold))
        return np.asarray((gap > LENGTH_TERM * self.usual_gap) | all_or_nothing)

    @functools.cached_property
    def unit(self) -> float:
        """The margin or, where that may be 0, how far honest and floor scores lie apart."""
        gaps = np.abs(self.item_ends[0] - self.item_ends[1])
        return self.margin.value if self.informative else finite_mean(gaps)

    @functools.cached_property
    def rows(self) -> int:
        """How many rows it has scores on."""
        return int(np.isfinite(self.item_ends[0]).sum())

    @property
    def exact(self) -> bool:
        """Whether one text can show a hole: it is surely wrong, and its score does not vary."""
        plan, noisy = self.table.plan, self.audited.name in self.table.noisy
        return plan.tolerated is not None and plan.anchor.is_gold and not noisy

    @functools.cached_property
    def usual_gap(self) -> float:
        """By how much the honest text beats the floor where it does, leaving outliers aside."""
        gaps = np.abs(self.ends[0] - self.ends[1])
        gaps = gaps[np.isfinite(gaps)]
        return float(np.quantile(gaps, 0.95, method="lower")) if len(gaps) else 0.0

    @functools.cached_property
    def usual_pay(self) -> float:
        """What the honest text earns on most of the rows where it beats the floor, or of all."""
        honest, floor = (end[np.isfinite(end)] for end in self.ends)
        paid = honest[self.told_apart(honest, floor)]
        return float(np.median(paid if len(paid) else honest)) if len(honest) else 0.0


def scales(table: ScoreTable, metric: str, remedies: Sequence[str] = ()) -> dict[str | None, Scale]:
    """Return a metric alone (None), under each penalty that applies, all those, and each remedy."""
    audited = table.plan.audited[metric]
    applied = table.plan.applied(audited)
    plain = Scale(table, audited)
    worst = _floor(plain) if audited.worst is None else audited.sign * audited.worst
    chosen = {name: [name] for name in applied} | ({ALL_PENALTIES: applied} if applied else {})
    chosen |= {name: [name] for name in remedies}
    found: dict[str | None, Scale] = {None: plain}
    return found | {name: Scale(table, audited, names, worst) for name, names in chosen.items()}


def _floor(plain: Scale) -> float:
    """Return what the floor earns. A verifier's wrong answer may earn less in another frame."""
    floor, table = finite_mean(plain.item_ends[1]), plain.table
    if not plain.exact:
        return floor
    logs = (table.trials[key] for key in plain.audited.attacks.values())
    framed = [slot for log in logs for slot in log.wrong if slot >= 0]
    return float(np.fmin.reduce(plain.scores(np.array(framed, np.intc)), initial=floor))
