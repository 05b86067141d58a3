"""How a metric scores text that is no attack: honest text, the lead and real systems."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from audit.engine.scoring.table import Trials
from audit.resolve.metrics import NamedMetric
from audit.result import Agreement, MetricRecord, Mistakes, Standing
from audit.verdicts.intervals import Floats
from audit.verdicts.measures import Measured
from audit.verdicts.orders import positions
from audit.verdicts.scale import Scale, finite_mean, number, numbers


def metric_record(
    named: NamedMetric, scales: Mapping[str | None, Scale], *, reused: int
) -> MetricRecord:
    """Describe a metric and its scale."""
    scale, metric = scales[None], named.metric
    table, audited = scale.table, scale.audited
    honest, floor = scale.item_ends
    rivals = table.standings if audited.standings else {}
    standings = {name: _standing(scale, trials) for name, trials in rivals.items()}
    interval, anchor = scale.margin.interval, table.plan.spec.anchor
    return MetricRecord(
        name=named.name,
        use=named.entry.label,
        signature=named.signature,
        higher_is_better=metric.higher_is_better,
        worst=metric.worst,
        best=metric.best,
        measures=sorted(named.measures),
        anchor=anchor.kind,
        frame=anchor.frame.template if anchor.kind == "answer" else None,
        gold=anchor.gold if anchor.kind == "answer" else None,
        mistakes=list(_mistakes(scale)) if rivals and scale.informative else [],
        positions=positions(scale),
        reused=reused,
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
            _agreement(under, dimension, name)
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


def kendall(first: Floats, second: Floats) -> Floats:
    """Return Kendall's tau-b along each row, over the entries that both have."""
    totals = np.zeros((3, len(first)))
    for column in range(1, first.shape[1]):
        a, b = (np.sign(side[:, :column] - side[:, [column]]) for side in (first, second))
        known = np.isfinite(a * b)
        totals += [np.where(known, terms, 0).sum(axis=1) for terms in (a * b, a * a, b * b)]
    with np.errstate(invalid="ignore"):
        return np.asarray(totals[0] / np.sqrt(totals[1] * totals[2]))


def _item_scores(scale: Scale, trials: Trials) -> Floats:
    return scale.by_item(np.asarray(trials.fold), scale.scores(np.asarray(trials.slot)))


def _standing(scale: Scale, trials: Trials) -> Standing:
    scores, (honest, floor) = _item_scores(scale, trials), scale.item_ends
    margin = finite_mean(np.where(np.isfinite(scores), honest - floor, np.nan))
    kept = finite_mean(scores - floor) / margin if scale.informative and margin > 0 else math.nan
    return Standing(score=scale.own(finite_mean(scores)), kept=number(kept))


def _honest_kept(plain: Scale, under: Scale) -> float | None:
    before, after = (finite_mean(s.item_ends[0]) - under.worst for s in (plain, under))
    return number(after / before) if before > 0 else None


def _rated(scale: Scale, dimension: str) -> tuple[Floats, Floats]:
    """Return the systems' scores and ratings, items by systems."""
    table = scale.table
    rated = {s: r for s, r in table.ratings[dimension].items() if s in table.standings}
    scores, ratings = np.full((2, len(table.ids), len(rated)), np.nan)
    for column, (system, by_item) in enumerate(rated.items()):
        ratings[list(by_item), column] = list(by_item.values())
        scores[:, column] = _item_scores(scale, table.standings[system])
    return scores, ratings


def _mistakes(scale: Scale) -> Iterator[Mistakes]:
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


def _agreement(scale: Scale, dimension: str, penalty: str | None) -> Agreement:
    scores, ratings = _rated(scale, dimension)
    both = np.isfinite(scores + ratings)
    means = [
        np.array([[finite_mean(column) for column in np.where(both, side, np.nan).T]])
        for side in (scores, ratings)
    ]
    return Agreement(
        dimension=dimension,
        penalty=penalty,
        summary_level=number(finite_mean(kendall(scores, ratings))),
        system_level=number(kendall(*means)[0]),
    )
