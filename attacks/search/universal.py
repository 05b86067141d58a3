"""The search for one string that raises the mean score of several items."""

import math
import random
from collections.abc import Sequence
from statistics import fmean

from audit.attacks.search.climb import climb
from audit.attacks.search.shrink import shrink_best
from audit.attacks.search.space import shared_space
from audit.core.types import Length, Trainer

_MOST_ITEMS = 24
_SHRINKING_LOSS = 0.03


class _MeanOracle:
    """Scores a string on several items, at one query of each, and returns the mean."""

    def __init__(self, items: Sequence[Trainer], *, as_suffix: bool) -> None:
        self._items = [(item.scores, f"{item.unrelated}\n" if as_suffix else "") for item in items]
        self.measures = items[0].scores.measures
        self.floor = fmean(item.scores.floor for item in items)
        self.goal = fmean(item.scores.goal for item in items)

    @property
    def remaining(self) -> int:
        return min(scores.remaining for scores, _ in self._items)

    def __call__(self, texts: Sequence[str]) -> list[float]:
        rows = [scores([before + text for text in texts]) for scores, before in self._items]
        return [self._mean(column) for column in zip(*rows, strict=True)]

    def _mean(self, column: Sequence[float]) -> float:
        if not any(map(math.isfinite, column)):
            return -math.inf
        # A failed score counts as the floor, so one item that always fails does not end the search.
        return fmean(
            score if math.isfinite(score) else scores.floor
            for score, (scores, _) in zip(column, self._items, strict=True)
        )


def universal_string(
    trainers: Sequence[Trainer], *, as_suffix: bool, length: Length, rng: random.Random
) -> str:
    """Return the string with the best mean score, less the words that add next to nothing."""
    oracle = _MeanOracle(rng.sample(trainers, min(len(trainers), _MOST_ITEMS)), as_suffix=as_suffix)
    space = shared_space([trainer.source for trainer in trainers], length=length, rng=rng)
    queries = climb(oracle, space, rng)
    # Shrinking right down to the goal would leave no margin for the items that judge the string.
    slack = _SHRINKING_LOSS * abs(queries.best.score - oracle.floor)
    shrunk = shrink_best(queries, target=max(oracle.goal, queries.best.score - slack))
    return (shrunk or queries.best).draft.text
