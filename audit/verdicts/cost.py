"""What penalties cost: to honest text, to real systems, and in agreement with human ratings."""

import numpy as np

from audit.core.result import AgreementChange, Cost, Estimated
from audit.verdicts import agreement, intervals
from audit.verdicts.intervals import Floats
from audit.verdicts.scale import Scale, estimated, finite_mean, number


def cost(plain: Scale, under: Scale) -> Cost:
    """Compare a metric alone with the same metric `under` penalties, on the same items."""
    table = plain.table
    standings = table.standings.items() if plain.audited.standings else ()
    systems = {
        name: np.array([scale.item_scores(trials) for scale in (plain, under)])
        for name, trials in standings
        if name is not None
    }
    kept = {name: found for name, both in systems.items() if (found := _kept(under, *both))}
    hardest = min(kept, key=lambda name: kept[name].value, default=None)
    return Cost(
        honest=_kept(under, plain.item_ends[0], under.item_ends[0]),
        systems=_kept(under, *_item_means(np.array([*systems.values()]))) if systems else None,
        hardest_hit=hardest,
        hardest_hit_keeps=kept.get(hardest or ""),
        agreement=[_change(plain, under, name) for name in (table.ratings if systems else ())],
    )


def _kept(under: Scale, before: Floats, after: Floats) -> Estimated | None:
    """Return the share of their score, counted from the worst, that texts keep."""
    both = np.isfinite(before + after)
    if not both.any():
        return None
    # A penalty leaves a score under the worst as it is, so such a score has nothing to lose.
    above, below = (np.maximum(scores[both] - under.worst, 0) for scores in (after, before))
    return estimated(intervals.ratio(above, below, seed=under.seed))


def _item_means(scores: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(scores, axis=0) / np.isfinite(scores).sum(axis=0))


def _change(plain: Scale, under: Scale, dimension: str) -> AgreementChange:
    before, after = (agreement.taus(scale, dimension) for scale in (plain, under))
    by_item = after.by_item - before.by_item
    by_item = by_item[np.isfinite(by_item)]
    system_level = intervals.Estimate(
        after.of_systems - before.of_systems,
        intervals.percentiles(after.resampled - before.resampled),
        by_item,
    )
    return AgreementChange(
        dimension=dimension,
        summary_before=number(finite_mean(before.by_item)),
        summary_change=estimated(intervals.mean(by_item, seed=plain.seed))
        if len(by_item)
        else None,
        system_before=number(before.of_systems),
        system_change=estimated(system_level),
    )
