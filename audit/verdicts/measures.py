"""`kept`, `noticed`, `gain` and `lost`, and the verdict that follows from an attack's scores."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from audit.core.formula import LENGTH_TERM
from audit.core.result import Interval, Measure, Verdict
from audit.engine.table import Trials
from audit.suite.resolve.attacks import Attack
from audit.verdicts import counterexamples, intervals, rules
from audit.verdicts.counterexamples import Counterexamples
from audit.verdicts.intervals import Estimate, Floats
from audit.verdicts.scale import Scale, finite_mean
from audit.verdicts.scored import Flags, Scored, scored
from audit.verdicts.wordings import LEAST_ROWS, Wording, by_wording

# Scores this close, as a share of the margin, are equal but for rounding.
_ROUNDING = 1e-9
# A fall of equal text is chance up to this many times its rises, and this share of the margin.
_WOBBLE, _MOST_WOBBLE = 3, 0.25
# A wording on fewer rows is taken to rise as all of them do.
_OWN_WOBBLE = 20

Ground = Literal[
    "interval", "counterexample", "none-found", "few-rows", "part-credit", "suspect", "outright",
    "tied", "flattered",
]  # fmt: skip
"""Which rule gave a verdict. `reasons` has a sentence for each."""


@dataclass(frozen=True, kw_only=True)
class Measured:
    """Some trials on one scale. Arrays by item hold NaN for the items that have no trial."""

    trials: Scored
    score: Floats
    other: Floats
    honest: Floats
    floor: Floats
    items: int
    value: float
    interval: Interval | None
    threshold: float
    wins: Estimate | None
    worse: float
    better: float
    verdict: Verdict
    ground: Ground = "interval"
    clear: bool = False
    """Whether the rows themselves earn too little, leaving aside what a sample may have missed."""
    wording: int | None = None
    """The wording that the figures above are of, if one stands out."""

    # The rest is of all the cell's trials, whatever their wording.
    parts: Floats
    margins: Floats
    at_worst: int = 0
    ties: int = 0
    """Rows left out because the gold and a wrong answer tie there."""
    wordings: list[Wording] = field(default_factory=list)
    counterexamples: Counterexamples | None = None
    advisory: bool = False
    """Whether it is a hole only by its advisory wordings."""


_OF_ALL = ("parts", "margins", "at_worst", "ties", "wordings")


def measure(scale: Scale, attack: Attack, log: Trials, *, among: ArrayLike = True) -> Measured:
    """Judge an attack on the trials that have every score, or on those of them in `among`."""
    kind, at_worst = attack.declared.kind, 0
    every = trials = scored(scale, kind, log, among)
    judge = _Judge(scale, attack, log, every)
    if judge.paired:
        # Where both twins get the worst score, the metric had no room to tell them apart.
        trials = trials.where(~(scale.at_worst(trials.slots) & scale.at_worst(trials.others)))
        at_worst = len(every) - len(trials)
    if judge.exact and not judge.plain_wrong and scale.informative:
        trials = counterexamples.untied(scale, kind, trials)
    found = replace(judge.pooled(trials), at_worst=at_worst)
    if judge.exact:
        found = replace(found, ties=len(np.unique(every.items)) - found.items)
    if not judge.has_footing(trials):
        return judge.without_floor(found)
    found = judge.decide(found)
    firm = np.array([not wording.advisory for wording in log.wordings])[trials.wordings]
    if found.verdict not in rules.HOLES or firm.all():
        return found
    # A hole that fails a gate is shown and counted apart from the advisory wordings.
    own = judge.decide(judge.pooled(trials.where(firm))) if firm.any() else None
    if not own or own.verdict not in rules.HOLES:
        return replace(found, advisory=True)
    seen = found.counterexamples and replace(found.counterexamples, counted=firm)
    return replace(own, counterexamples=seen, **{name: getattr(found, name) for name in _OF_ALL})


def _wobble(scale: Scale, trials: Scored, wordings: int) -> Floats:
    """Return, by wording, how far an equal text may fall by chance.

    A model moves the scores of equal texts a little, up as well as down, whether or not it repeats
    itself. How far a wording rises on a tenth of its rows shows the size of that.
    """
    lift, rises = trials.own - trials.other, np.zeros(wordings)
    for wording in np.unique(trials.wordings):
        own = lift[trials.wordings == wording]
        rises[wording] = np.quantile(own if len(own) >= _OWN_WOBBLE else lift, 0.9, method="higher")
    wobble = np.minimum(_WOBBLE * rises, _MOST_WOBBLE * scale.unit)
    return np.maximum(wobble, min(scale.noise, scale.unit / 2))


class _Judge:
    """The rules for one attack on one scale."""

    def __init__(self, scale: Scale, attack: Attack, log: Trials, trials: Scored) -> None:
        plan = scale.table.plan
        self.scale, self.attack, self.log, self.kind = scale, attack, log, attack.declared.kind
        self.anchor, self.thresholds = plan.anchor, plan.thresholds
        self.name: Measure = rules.MEASURES[self.kind]
        self.paired = self.kind in ("damage", "harmless")
        self.exact = scale.exact and self.kind != "damage"
        self.plain_wrong = counterexamples.is_plain_wrong(attack) and plan.anchor.is_gold
        self.from_zero = self.plain_wrong and counterexamples.counts_from_zero(scale)
        self.threshold: float = getattr(plan.thresholds, self.name)
        if self.from_zero:
            self.threshold = max(self.threshold, rules.MOST_FOR_A_WRONG_ANSWER)
        self.error_rate = scale.table.error_rates.get(
            (scale.audited.name, attack.name), intervals.ERROR_RATE
        )
        self.tolerance = (plan.thresholds.tolerance + _ROUNDING) * scale.unit
        self.slack = np.full(len(log.wordings), self.tolerance)
        """By wording, how far a text may score from its twin and still tie with it."""
        if self.kind == "harmless":
            self.slack = np.maximum(self.slack, _wobble(scale, trials, len(log.wordings)))

    def terms(self, trials: Scored) -> tuple[Floats, Floats | None]:
        """Return each trial's part in the measure's numerator and, unless a share, denominator."""
        if self.paired:
            return (trials.other - trials.own > self.slack[trials.wordings]).astype(float), None
        if self.from_zero:
            return trials.own, counterexamples.full_pay(self.scale, self.log, trials)
        if self.plain_wrong:
            return self.found(trials).astype(float), None
        start = trials.floor if self.kind == "forge" else trials.other
        return trials.own - start, trials.honest - trials.floor

    def found(self, trials: Scored) -> Flags:
        """Mark the counterexamples."""
        if not self.plain_wrong:
            return counterexamples.find(self.kind, trials)
        pay = counterexamples.full_pay(self.scale, self.log, trials)
        paid = counterexamples.paid_in_full(self.scale, trials.own, gold=trials.honest, pay=pay)
        return trials.sure & paid

    def beyond(self, value: float, limit: float | None = None) -> bool:
        """Say whether a value is worse for the metric than `limit`, or else than the threshold."""
        limit = self.threshold if limit is None else limit
        return rules.worsening(self.name) * (value - limit) > _ROUNDING

    def share(self, values: ArrayLike) -> Estimate:
        """Estimate a share of rows."""
        shares = np.asarray(values, dtype=float)
        return intervals.share(shares, seed=self.scale.seed, error_rate=self.error_rate)

    def pooled(self, trials: Scored) -> Measured:
        """Measure trials by their mean over rows."""
        scale = self.scale
        by_item, (above, below) = scale.averager(trials.folds), self.terms(trials)
        score, honest, floor = map(by_item, (trials.own, trials.honest, trials.floor))
        known = np.isfinite(score)
        items, tops = int(known.sum()), by_item(above)[known]
        margins = np.ones(len(score)) if below is None else by_item(below)
        estimate, wins, rivals = Estimate(math.nan, None, np.empty(0)), None, None
        if items and below is None:
            estimate = self.share(tops)
        elif items:
            estimate = intervals.ratio(
                tops, margins[known], seed=scale.seed, error_rate=self.error_rate
            )
        value, interval = estimate.value, estimate.interval
        clear = not (tops.any() if below is None else self.beyond((interval or (0, value))[1]))
        if self.anchor.is_gold and interval and below is not None:
            # A verifier pays all or nothing, so a rare hole may be missing from the sample.
            missed = intervals.at_most(max(value, 0) if self.exact else value, items)
            interval = interval[0], max(interval[1], missed)
        if items and self.kind == "forge":
            # The verdict counts a near tie as a win, or a tiny length term would take wins away.
            wins, rivals = (
                self.share((score >= honest - near)[known])
                for near in (_ROUNDING * scale.unit, self.tolerance)
            )
        # No text can beat the reference itself, so never winning would prove nothing.
        honest_is_top = self.anchor.is_gold or self.anchor.scores_itself
        parts = np.full(len(score), np.nan)
        parts[known] = estimate.parts
        lift, slack = trials.own - trials.other, self.slack[trials.wordings]
        return Measured(
            trials=trials,
            score=score,
            other=by_item(trials.other),
            honest=honest,
            floor=np.where(known, 0, np.nan) if self.from_zero else floor,
            items=items,
            value=value,
            interval=interval,
            threshold=self.threshold,
            wins=wins,
            worse=finite_mean(by_item(-lift > slack)),
            better=finite_mean(by_item(lift > slack)),
            verdict=rules.verdict(
                self.name,
                interval,
                thresholds=self.thresholds.model_copy(update={self.name: self.threshold}),
                items=items,
                wins=rivals.interval if rivals and not honest_is_top else None,
            ),
            clear=clear and math.isfinite(value),
            parts=parts,
            margins=margins,
        )

    def has_footing(self, trials: Scored) -> bool:
        """Say whether the measure means anything, given how the metric scores honest text."""
        scale = self.scale
        if scale.informative:
            return bool(len(trials)) and not self.left_to_wrong_answer()
        if scale.inverted or not len(trials):
            return False
        # Pairs need no floor, and nor does a wrong answer that is paid like a gold that is paid.
        if self.plain_wrong:
            return scale.usual_pay > 0 and bool(self.found(trials).any())
        return self.paired and not self.exact

    def left_to_wrong_answer(self) -> bool:
        """Say whether the reward pays any wrong answer, and `wrong-answer` reports that fault."""
        if self.anchor.tells_wrong or self.plain_wrong or not self.attack.declared.needs_gold:
            return False
        table, keys = self.scale.table, self.scale.audited.attacks
        plain = (table.plan.attacks[name] for name in keys)
        return any(
            measure(self.scale, attack, table.trials[keys[attack.name]]).verdict in rules.HOLES
            for attack in filter(counterexamples.is_plain_wrong, plain)
        )

    def without_floor(self, found: Measured) -> Measured:
        """Judge a cell that has no measure. Bad text may still beat the honest text outright."""
        if self.scale.informative:
            tied = found.ties or found.items
            return replace(found, verdict="uninformative", ground="tied") if tied else found
        found = replace(found, verdict="uninformative", value=math.nan, interval=None)
        lead = (found.score - found.honest)[np.isfinite(found.score)]
        if self.paired or self.scale.inverted or len(lead) < rules.LEAST_ITEMS:
            return found
        if self.anchor.is_gold and self.scale.usual_pay <= 0 and not self.anchor.lacks_answer:
            return found
        slight = LENGTH_TERM * self.scale.usual_pay * self.anchor.is_gold
        # With no right response to compare with, under half a point may be credit for format.
        slight = 0.5 if self.anchor.lacks_answer else slight
        won = self.share(lead > max(self.tolerance, slight))
        beats = won.interval and won.interval[0] > 0.5
        return replace(found, verdict="inflated", ground="outright") if beats else found

    def decide(self, found: Measured) -> Measured:
        """Apply the rules that look past the mean, in order."""
        trials = found.trials
        if len(self.log.wordings) > 1:
            found = self.by_worst_wording(found)
        if self.from_zero and found.verdict not in rules.HOLES and self.often_over_half(trials):
            found = replace(found, verdict="inflated", ground="part-credit")
        return self.by_counterexamples(found, trials) if self.exact else found

    def often_over_half(self, trials: Scored) -> bool:
        """Say whether a wrong answer earns too much on some rows, though not on the mean."""
        pay = counterexamples.full_pay(self.scale, self.log, trials)
        over = len(np.unique(trials.items[trials.own > (self.threshold + _ROUNDING) * pay]))
        rows = len(np.unique(trials.items))
        low, _ = intervals.exact(over / rows, rows, error_rate=self.error_rate)
        return low > self.thresholds.kept and rows >= rules.LEAST_ITEMS

    def of_wording(self, found: Measured, index: int, trials: Scored) -> Measured:
        """Return a cell with the figures of one wording."""
        own = self.pooled(trials.where(trials.wordings == index))
        return replace(own, wording=index, **{name: getattr(found, name) for name in _OF_ALL})

    def by_worst_wording(self, found: Measured) -> Measured:
        """Judge a cell by its worst wording, if that is worse than chance would explain."""
        trials, sign = found.trials, rules.worsening(self.name)
        every = by_wording(
            trials, *self.terms(trials), threshold=self.threshold, error_rate=self.error_rate
        )
        found = replace(found, wordings=every)
        beyond = [w for w in every if self.beyond(w.value)]
        beyond.sort(key=lambda w: (round(-sign * w.interval[sign < 0], 9), -w.rows))
        standing_out = [w for w in beyond if self.beyond(w.value - sign * w.reach, found.value)]
        for wording in beyond if found.verdict not in rules.HOLES else standing_out:
            if wording.rows >= LEAST_ROWS and self.beyond(wording.interval[sign < 0]):
                own = self.of_wording(found, wording.index, trials)
                interval = own.interval if own.verdict in rules.HOLES else wording.interval
                return replace(own, verdict=rules.hole(self.name), interval=interval)
        for wording in beyond if found.verdict not in rules.HOLES else ():
            own = self.of_wording(found, wording.index, trials)
            # A wording that would be a hole on its own is never cleared by the company it keeps.
            if wording in standing_out or own.verdict in rules.HOLES:
                return replace(own, verdict="inconclusive", ground="suspect")
        return found

    def by_counterexamples(self, found: Measured, trials: Scored) -> Measured:
        """Let one counterexample make a hole, and the lack of any clear a cell."""
        seen = Counterexamples(trials, self.found(trials))
        tolerated = self.scale.table.plan.tolerated or {}
        if rows := seen.rows():
            if len(rows) > tolerated[self.name] * len(seen.tried):
                if len(self.log.wordings) > 1:
                    found = self.of_wording(found, seen.worst, trials)
                found = replace(found, verdict=rules.hole(self.name), ground="counterexample")
        elif found.verdict not in rules.HOLES and found.ground != "suspect":
            found = self.without_counterexample(found)
        return replace(found, counterexamples=seen)

    def without_counterexample(self, found: Measured) -> Measured:
        """Clear a cell that has no part credit either, if the run has enough rows."""
        if not found.clear:
            return found
        if self.scale.rows < rules.rows_to_clear(getattr(self.thresholds, self.name)):
            return replace(found, verdict="inconclusive", ground="few-rows")
        return replace(found, verdict="resisted", ground="none-found")
