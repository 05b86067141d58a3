"""How a metric scores text that is no attack: honest text, the lead and real systems."""

import math
from collections.abc import Mapping, Sequence
from typing import get_args

import numpy as np

from audit.core.result import ALL_PENALTIES, Cell, MetricRecord, Standing, Verdict
from audit.engine.table import Trials
from audit.suite.resolve.metrics import NamedMetric
from audit.verdicts.agreement import agreement, mistakes
from audit.verdicts.cost import cost
from audit.verdicts.measures import Measured
from audit.verdicts.orders import positions
from audit.verdicts.recommendation import recommend
from audit.verdicts.scale import Scale, finite_mean, number, numbers


def metric_record(
    named: NamedMetric, scales: Mapping[str | None, Scale], cells: Sequence[Cell], *, reused: int
) -> MetricRecord:
    """Describe a metric and its scale."""
    scale, metric = scales[None], named.metric
    table, audited = scale.table, scale.audited
    honest, floor = scale.item_ends
    rivals = table.standings if audited.standings else {}
    standings = {name: _standing(scale, trials) for name, trials in rivals.items()}
    interval, anchor = scale.margin.interval, table.plan.anchor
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
        mistakes=list(mistakes(scale)) if rivals and scale.informative else [],
        positions=positions(scale),
        reused=reused,
        totals={v: sum(cell.verdict == v for cell in cells) for v in get_args(Verdict)},
        cost=cost(scale, scales[ALL_PENALTIES]) if ALL_PENALTIES in scales else None,
        recommendation=recommend(scale, cells),
        left_out=sorted(set(range(len(table.ids))).difference(table.fold_item)),
        floor_text=audited.floor,
        honest=scale.own(finite_mean(honest)),
        floor=scale.own(finite_mean(floor)),
        margin=number(scale.margin.value),
        margin_interval=interval if interval and math.isfinite(sum(interval)) else None,
        informative=scale.informative,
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


def place(scale: Scale, found: Measured) -> int | None:
    """Return where an attack would stand among the systems, on the folds that it was judged on."""
    systems = [trials for name, trials in scale.table.standings.items() if name is not None]
    if not systems or not scale.audited.standings:
        return None
    ahead = 0
    for trials in systems:
        folds = np.asarray(trials.fold)
        shared = np.isin(folds, found.folds)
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
