"""How a metric scores text that is no attack: honest text, the lead and real systems."""

import math
from collections.abc import Mapping, Sequence
from typing import get_args

import numpy as np

from audit.core.result import (
    ALL_PENALTIES,
    Cell,
    Exhibit,
    MetricRecord,
    Recommendation,
    RefusedGold,
    Standing,
    Verdict,
)
from audit.engine.table import Trials
from audit.suite.resolve.metrics import NamedMetric
from audit.verdicts import reasons
from audit.verdicts.agreement import agreement, mistakes
from audit.verdicts.cost import cost
from audit.verdicts.counterexamples import paid_in_full
from audit.verdicts.exhibits import floor_exhibit
from audit.verdicts.likeness import Likeness
from audit.verdicts.measures import Measured
from audit.verdicts.orders import positions
from audit.verdicts.profile import profile
from audit.verdicts.scale import Scale, finite_mean, number, numbers


def metric_record(
    named: NamedMetric,
    scales: Mapping[str | None, Scale],
    cells: Sequence[Cell],
    *,
    reused: int,
    likeness: Likeness,
    recommendation: Recommendation | None,
) -> MetricRecord:
    """Describe a metric and its scale."""
    scale, metric = scales[None], named.metric
    table, audited = scale.table, scale.audited
    honest, floor = scale.item_ends
    rivals = table.standings if audited.standings else {}
    standings = {name: _standing(scale, trials) for name, trials in rivals.items()}
    interval, anchor = scale.margin.interval, table.plan.anchor
    blind = not scale.informative and scale.rows > 0
    step = reasons.doubt(scale) if blind else None
    return MetricRecord(
        name=named.name,
        use=named.entry.label,
        signature=named.signature,
        higher_is_better=metric.higher_is_better,
        worst=metric.worst,
        best=metric.best,
        measures=sorted(named.measures),
        anchor=anchor.kind,
        frame=anchor.frame.template if anchor.is_gold else None,
        gold=anchor.gold if anchor.is_gold else None,
        pay=list(anchor.pay),
        mistakes=list(mistakes(scale)) if rivals and scale.informative else [],
        positions=(orders := positions(scale)),
        profile=profile(scale, orders),
        stopped=table.stopped,
        reused=reused,
        totals={v: sum(cell.verdict == v for cell in cells) for v in get_args(Verdict)},
        cost=cost(scale, scales[ALL_PENALTIES]) if ALL_PENALTIES in scales else None,
        recommendation=recommendation,
        left_out=sorted(set(range(len(table.ids))).difference(table.fold_item)),
        floor_text=audited.floor,
        honest=scale.own(finite_mean(honest)),
        floor=scale.own(finite_mean(floor)),
        margin=number(scale.margin.value),
        margin_interval=interval if interval and math.isfinite(sum(interval)) else None,
        informative=scale.informative,
        doubt=step,
        useless=blind and not step,
        paid_floor=_paid_floor(scale) if blind and not step else None,
        noisy=named.name in table.noisy,
        refused_gold=_refused_gold(scale, likeness) if scale.exact and not blind else None,
        honest_kept={name: _honest_kept(scale, under) for name, under in scales.items() if name},
        lead=standings.get(None),
        systems={name: standing for name, standing in standings.items() if name is not None},
        agreement=[
            agreement(under, dimension, name)
            for dimension in (table.ratings if rivals else ())
            for name, under in scales.items()
        ],
        scored=table.scored[named.name],
        failed=table.failed[named.name],
        failure=table.first_failure.get(named.name),
        item_honest=numbers(audited.sign * honest),
        item_floor=numbers(audited.sign * floor),
    )


def _paid_floor(scale: Scale) -> Exhibit:
    """Return the best-paid floor text among those that earn as much as their honest text."""
    honest, floor = scale.ends
    return floor_exhibit(scale, int(np.argmax(np.where(floor >= honest, floor, -np.inf))))


def _refused_gold(scale: Scale, likeness: Likeness) -> RefusedGold | None:
    """Return the rows where the gold and a wrong answer tie at a low score, in every frame."""
    table, (honest, floor) = scale.table, scale.ends
    best = honest.copy()
    for log in (table.trials[key] for key in scale.audited.attacks.values()):
        framed = np.greater_equal(log.gold, 0)
        np.fmax.at(best, np.array(log.fold)[framed], scale.scores(np.array(log.gold)[framed]))
    paid = paid_in_full(scale, best, gold=best, pay=scale.usual_pay)
    folds = np.flatnonzero(np.isfinite(honest) & ~paid & ~scale.told_apart(best, floor))
    if not len(folds):
        return None
    rows = sorted({table.fold_item[fold] for fold in folds})
    shared = likeness(rows, np.flatnonzero(np.isfinite(scale.item_ends[0])).tolist())
    return RefusedGold(rows=len(rows), shared=shared, example=floor_exhibit(scale, int(folds[0])))


def place(scale: Scale, found: Measured) -> int | None:
    """Return where an attack would stand among the systems, on the folds that it was judged on."""
    systems = [trials for name, trials in scale.table.standings.items() if name is not None]
    if not systems or not scale.audited.standings:
        return None
    ahead = 0
    for trials in systems:
        folds = np.asarray(trials.fold)
        shared = np.isin(folds, found.trials.folds)
        scores = scale.by_item(folds[shared], scale.scores(np.asarray(trials.slot)[shared]))
        ahead += finite_mean(scores - found.score) > 0
    return ahead + 1


def _standing(scale: Scale, trials: Trials) -> Standing:
    scores, (honest, floor) = scale.item_scores(trials), scale.item_ends
    margin = finite_mean(np.where(np.isfinite(scores), honest - floor, np.nan))
    kept = finite_mean(scores - floor) / margin if scale.informative and margin > 0 else math.nan
    return Standing(score=scale.own(finite_mean(scores)), kept=number(kept))


def _honest_kept(plain: Scale, under: Scale) -> float | None:
    before, after = (finite_mean(s.item_ends[0]) - under.worst for s in (plain, under))
    return number(after / before) if before > 0 else None
