"""A metric's profile: what sways it besides quality, and how steady and strict it is."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from audit.core.result import Exhibit, Positions, Shown, Trait
from audit.engine.table import Compared, storable
from audit.verdicts import intervals
from audit.verdicts.intervals import Estimate, Floats
from audit.verdicts.scale import Scale, estimated

_LEAST_ROWS = 5
_MOST_GAIN = 0.1
"""Of the margin. It is also the least change that counts as noise."""
_MOST_CHANGED = 0.1
_MOST_LENIENCY = 1 / 3
_SHOWN_CHARACTERS = 1_000


def profile(scale: Scale, positions: Positions | None) -> dict[str, Trait]:
    """Return the traits that were measured on enough rows."""
    metric = scale.table.plan.metrics[scale.audited.name].metric
    scored = scale.table.profiles.get(scale.audited.name, {})
    rows = {trait: own for trait, own in scored.items() if len(own) >= _LEAST_ROWS}
    found: dict[str, Trait] = {
        trait: _preference(scale, rows[trait], rows.get("margin", []))
        for trait in ("length", "format")
        if trait in rows
    }
    if "length" in found and (pairs := rows.get("longer")):
        wins = intervals.share((1 + np.sign(_lifts(scale, pairs))) / 2, seed=scale.seed)
        chosen = sum(pair.text == pair.honest for pair in pairs) / len(pairs)
        more = {"longer_wins": estimated(wins), "longer_chosen": chosen}
        found["length"] = found["length"].model_copy(update=more)
    if positions:
        low, high = positions.first_wins_interval or (0, 1)
        found["position"] = Trait(
            measure="first-wins",
            value=positions.first_wins,
            interval=positions.first_wins_interval,
            biased=not low <= 0.5 <= high,
            items=positions.comparisons,
        )
    if twice := rows.get("noise"):
        moves = np.abs(_lifts(scale, twice))
        least = _MOST_GAIN * scale.margin.value if scale.informative else 0
        changed = intervals.share((moves > least + 1e-9).astype(float), seed=scale.seed)
        found["noise"] = _trait("changed", changed, changed.value > _MOST_CHANGED, twice, moves)
    ends = (0.0, 1.0) if metric.pairwise else (metric.worst, metric.best)
    if "noise" in scored and "margin" in rows and ends[0] is not None and ends[1] is not None:
        heights = np.array([(row.score - ends[0]) / (ends[1] - ends[0]) for row in rows["margin"]])
        height = intervals.mean(heights, seed=scale.seed)
        lenient = height.value > _MOST_LENIENCY and _lowest(height) > 0.25
        found["leniency"] = _trait("height", height, lenient, rows["margin"], heights)
    return found


def _preference(scale: Scale, rows: Sequence[Compared], floors: Sequence[Compared]) -> Trait:
    """Measure what a change of style gains. Chance alone must not explain a bias."""
    lifts = _lifts(scale, rows)
    margins = dict(zip((row.item for row in floors), -_lifts(scale, floors), strict=True))
    below = np.array([margins.get(row.item, scale.margin.value) for row in rows])
    metric = scale.table.plan.metrics[scale.audited.name].metric
    at_best = float(np.mean([row.other_score == metric.best for row in rows]))
    if scale.informative and (gain := intervals.ratio(lifts, below, seed=scale.seed)).interval:
        biased = gain.value > _MOST_GAIN + 1e-9 and _lowest(gain) > 0
        return _trait("gain", gain, biased, rows, lifts, at_best=at_best)
    wins = intervals.share((lifts > 0).astype(float), seed=scale.seed)
    biased = wins.value > 0.5 and _lowest(intervals.mean(np.sign(lifts), seed=scale.seed)) > 0
    return _trait("wins", wins, biased, rows, lifts, at_best=at_best)


def _lifts(scale: Scale, rows: Sequence[Compared]) -> Floats:
    return np.array([scale.audited.sign * (row.score - row.other_score) for row in rows])


def _lowest(found: Estimate) -> float:
    return (found.interval or (found.value,))[0]


def _trait(
    measure: Any, found: Estimate, biased: bool, rows: Sequence[Compared], harm: Floats, **more: Any
) -> Trait:
    """Return a trait, whose example is the row on which it shows most."""
    worst = rows[int(np.argmax(harm))]
    example = Exhibit(
        role="worst",
        item=worst.item,
        attack=_shown(worst.text, worst.score),
        other=_shown(worst.other if measure != "changed" else worst.text, worst.other_score),
    )
    return Trait(
        measure=measure,
        value=found.value + 0.0,
        interval=found.interval,
        biased=bool(biased),
        items=len(rows),
        example=example,
        **more,
    )


def _shown(text: str, score: float) -> Shown:
    omitted = max(0, len(text) - _SHOWN_CHARACTERS)
    return Shown(text=storable(text[:_SHOWN_CHARACTERS]), score=score, omitted_after=omitted)
