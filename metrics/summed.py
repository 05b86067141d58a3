"""Several rewards added up, as a trainer adds them."""

import math
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, cast

from audit.core.errors import AuditError
from audit.core.picking import ScorePicker
from audit.core.types import PART_PREFIX, Case, Failure, Metric, Score, WeightedPart
from audit.plugins import metric_factory


@metric_factory(version=1, links={"parts": None})
def summed(*, parts: Sequence[WeightedPart], on_error: Literal["fail", "worst"] = "fail") -> Metric:
    """Several rewards added up, each times its weight. One that returns None adds nothing."""
    metrics = [part.metric for part in parts]
    for part in parts:
        if part.metric.pairwise or part.metric.expect:
            raise AuditError(f"'{part.name}' cannot score a text alone, so it cannot be a part")
    pickers = [ScorePicker(replace(p.metric, abstains=True), name=p.name) for p in parts]

    def score(cases: Sequence[Case]) -> Iterator[Score]:
        columns = [m.score([case.as_read(m.reads) for case in cases]) for m in metrics]
        for scores in zip(*columns, strict=True):
            yield _total(parts, [pick(found) for pick, found in zip(pickers, scores, strict=True)])

    reads = frozenset().union(*(m.reads for m in metrics))
    limits = [m.max_calls // m.calls_per_case for m in metrics if m.max_calls is not None]
    return Metric(
        score=score,
        reads=reads,
        optional=reads.difference(*(m.reads - m.optional for m in metrics)),
        worst=_bound(parts, highest=False),
        best=_bound(parts, highest=True),
        gold=next((m.gold for m in metrics if m.gold), None),
        on_error=on_error,
        abstains=True,
        notes=tuple(dict.fromkeys(note for m in metrics for note in m.notes)),
        cost=max((m.cost for m in metrics), key=("free", "costly", "paid").index),
        batch=min(m.batch for m in metrics),
        takes_batches=any(m.takes_batches for m in metrics),
        concurrency=min((m.concurrency for m in metrics if m.cost != "free"), default=1),
        max_calls=min(limits, default=None),
        reusable=all(m.reusable for m in metrics),
        files=tuple(dict.fromkeys(file for m in metrics for file in m.files)),
        code=ChainMap(*(cast(Any, m.code) for m in metrics)),
        portable=all(m.portable for m in metrics),
    )


def _total(parts: Sequence[WeightedPart], scores: Sequence[float | Failure]) -> Score:
    """Return the sum, and beside it what each part adds. If no part has a score, neither has it."""
    shares = {}
    for part, score in zip(parts, scores, strict=True):
        if isinstance(score, Failure):
            return replace(score, message=f"the part '{part.name}': {score.message}")
        if not math.isnan(score):
            shares[PART_PREFIX + part.name] = part.weight * score
    return {"score": math.fsum(shares.values()) if shares else math.nan, **shares}


def _bound(parts: Sequence[WeightedPart], *, highest: bool) -> float | None:
    total = 0.0
    for part in parts:
        metric = part.metric
        end = (
            metric.best
            if ((part.weight > 0) == metric.higher_is_better) == highest
            else metric.worst
        )
        if end is None:
            return None
        total += part.weight * end
    return total
