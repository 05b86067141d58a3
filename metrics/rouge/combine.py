"""From the hits against each reference to a candidate's recall, precision and F."""

import numpy as np

from audit.core.helpers.kernels import kernel
from audit.metrics.rouge.encode import Array

POOL, BEST_RECALL, BEST_ROUNDED_RECALL, BEST_F = range(4)
"""What to do with several references. The last is the rouge-score package's, and never rounds."""


@kernel
def combine(
    hits: Array,
    wanted: Array,
    offered: Array,
    pairs: Array,
    offsets: Array,
    rule: int,
    alpha: float,
    weight: float,
) -> Array:
    """Return each case's recall, precision and F. They are NaN if any of its hits is NaN.

    Case i has the pairs `pairs[offsets[i] : offsets[i + 1]]`. A pair's reference has `wanted`
    units and its candidate `offered`. `weight` is 1 except in W.
    """
    scores = np.empty((len(offsets) - 1, 3))
    for case in range(len(scores)):
        found = of_references = of_candidate = 0.0
        best, refused = -1.0, False
        for at in range(offsets[case], offsets[case + 1]):
            pair = pairs[at]
            refused |= np.isnan(hits[pair])
            if rule != POOL:
                merit = _share(hits[pair], wanted[pair], weight)
                if rule == BEST_ROUNDED_RECALL:
                    merit = _rounded(merit)
                elif rule == BEST_F:
                    merit = _f(merit, _share(hits[pair], offered[pair], weight), alpha)
                if merit <= best:
                    continue
                best = merit
                found = of_references = of_candidate = 0.0
            found += hits[pair]
            # W's `wanted` is weighted already: the Perl weights it twice.
            of_references += wanted[pair] if weight == 1 else wanted[pair] ** weight
            of_candidate += offered[pair] if weight == 1 else offered[pair] ** weight
        recall = _share(found, of_references, weight)
        precision = _share(found, of_candidate, weight)
        if refused:
            recall = precision = f = np.nan
        elif rule == BEST_F:
            f = _f(recall, precision, alpha)
        else:
            recall, precision = _rounded(recall), _rounded(precision)
            f = _rounded(_f(recall, precision, alpha))
        scores[case, 0], scores[case, 1], scores[case, 2] = recall, precision, f
    return scores


@kernel
def _share(part: float, whole: float, weight: float) -> float:
    if whole == 0:
        return 0.0
    return part / whole if weight == 1 else float((part / whole) ** (1 / weight))


@kernel
def _f(recall: float, precision: float, alpha: float) -> float:
    mean = (1 - alpha) * precision + alpha * recall
    return precision * recall / mean if mean > 0 else 0.0


@kernel
def _rounded(value: float) -> float:
    """Round to 5 decimals as printf does: by the exact binary value, and a true tie to even."""
    scaled = value * 1e5
    if scaled - np.floor(scaled) == 0.5:
        # The product may itself have been rounded to the half. Dekker's split recovers by how much.
        spread = value * (2.0**27 + 1)
        high = spread - (spread - value)
        error = (high * 1e5 - scaled) + (value - high) * 1e5
        scaled += 0.25 if error > 0 else -0.25 if error < 0 else 0.0
    return float(np.rint(scaled)) / 1e5
