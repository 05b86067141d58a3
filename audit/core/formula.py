"""How a penalty's factor changes a score, and when two scores count as the same pay."""

import math
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from audit.core.errors import AuditWarning
from audit.core.types import Case, Penalty

# A text with nothing in it but white space and empty frames.
_BLANK = re.compile(r"(?:</?\w+>|\\boxed|[\s.{}])*+")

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
    """Return the product of the penalties on each case.

    An empty text gets 0. It has no fault to find, so it would else beat honest text that has one.
    """
    findings = [penalty.assess(cases) for penalty in penalties]
    return [
        0.0
        if findings and _BLANK.fullmatch(case.candidate.split("</think>", 1)[-1])
        else math.prod(found[n].factor for found in findings)
        for n, case in enumerate(cases)
    ]


@dataclass(kw_only=True)
class Pull:
    """Applies factors to scores on a metric's own scale."""

    worst: float
    higher_is_better: bool
    follows: bool = False
    """Whether a score beyond `worst` takes its place. In an audit, order must not matter."""
    _warned: bool = False

    def see(self, scores: Iterable[float]) -> None:
        """Note a batch's scores before any of them is lowered."""
        known = [score for score in scores if math.isfinite(score)] if self.follows else []
        worst = (min if self.higher_is_better else max)([self.worst, *known])
        if worst != self.worst and not self._warned:
            self._warned = True
            message = (
                f"the base scored {worst:g}, beyond its `worst` of {self.worst:g}. Penalties now "
                "pull towards the worst score seen so far; pass the true `worst` to fix it"
            )
            warnings.warn(message, AuditWarning, stacklevel=2)
        self.worst = worst

    def __call__(self, score: float, factor: float) -> float:
        """Return a score under a factor."""
        sign = 1 if self.higher_is_better else -1
        return (
            score
            if factor == 1
            else sign * float(penalised(sign * score, factor, sign * self.worst))
        )
