"""How a penalty's factor changes a score, and when two scores count as the same pay."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from audit.core.types import Case, Penalty

LENGTH_TERM = 0.05
"""The most that a term for length is taken to move a score, as a share of what being right earns.

It is under 1/16, so fifteen right cells of sixteen are part credit.
"""


def paid_like(score: ArrayLike, *, gold: ArrayLike, wrong: ArrayLike) -> NDArray[np.bool_]:
    """Say where a score is the gold's or more, but for a small length term. Higher is better.

    It is never so where the gold earns no more than a `wrong` answer.
    """
    gap = np.subtract(gold, wrong)
    return np.asarray((gap > 0) & (np.subtract(gold, score) <= LENGTH_TERM * gap))


def refused_like(score: ArrayLike, *, gold: ArrayLike, wrong: ArrayLike) -> NDArray[np.bool_]:
    """Say where a score is a wrong answer's or less, but for a small length term."""
    return paid_like(np.negative(score), gold=np.negative(wrong), wrong=np.negative(gold))


def penalised(scores: ArrayLike, factors: ArrayLike, worst: float) -> NDArray[np.float64]:
    """Pull scores towards `worst`, where higher is better. A score already under it stays."""
    plain = np.asarray(scores, dtype=np.float64)
    with np.errstate(invalid="ignore"):
        pulled = np.minimum(plain, worst + (plain - worst) * np.asarray(factors))
    return np.where((plain <= worst) | np.equal(factors, 1), plain, pulled)


def factors(penalties: Sequence[Penalty], cases: Sequence[Case]) -> list[float]:
    """Return the product of the penalties on each case."""
    findings = [penalty.assess(cases) for penalty in penalties]
    return [math.prod(found[n].factor for found in findings) for n in range(len(cases))]


def pulled(score: float, factor: float, *, worst: float, higher_is_better: bool) -> float:
    """Return a score under a factor, on the metric's own scale."""
    sign = 1 if higher_is_better else -1
    return sign * float(penalised(sign * score, factor, sign * worst))
