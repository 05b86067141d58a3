"""Scoring a candidate against one text at a time: each reference, or the source."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

from audit.core.types import Case, Failure

Against = Literal["references", "source"]
Multi = Literal["best", "average"]
ScorePart = Literal["f", "recall", "precision"]


def comparing(
    read: Callable[[str], Any],
    compare: Callable[[Any, Any], float],
    against: Against = "references",
    multi: Multi = "best",
    *,
    read_target: Callable[[str], Any] | None = None,
) -> Callable[[Sequence[Case]], Iterator[float | Failure]]:
    """Return a scorer that gives each case's best or mean value of `compare(candidate, target)`.

    `read` prepares each text. The folds of one item share most of their texts, so one call of the
    scorer prepares a text once, and compares a pair once.
    """

    def score(cases: Sequence[Case]) -> Iterator[float | Failure]:
        candidate, target = lru_cache(32)(read), lru_cache(32)(read_target or read)
        value = lru_cache(4096)(lambda text, other: compare(candidate(text), target(other)))
        for case in cases:
            others = case.references
            if against == "source":
                others = (case.source_text,) if case.source else ()
            values = [value(case.candidate, other) for other in others]
            if not values:
                yield lacking(against)
            else:
                yield max(values) if multi == "best" else math.fsum(values) / len(values)

    return score


def lacking(what: str) -> Failure:
    """Return the failure for an item that has nothing to compare with."""
    return Failure(f"the item has no {what}")


def part_of(score: ScorePart, *, precision: float, recall: float) -> float:
    """Return the precision, the recall, or their harmonic mean."""
    if score != "f":
        return precision if score == "precision" else recall
    return 2 * precision * recall / (precision + recall) if precision and recall else 0.0


def overlap(score: ScorePart, *, shared: int, candidate: int, reference: int) -> float:
    """Return a score from the number of units in both texts, and in each."""
    if not shared:
        return 0.0
    return part_of(score, precision=shared / candidate, recall=shared / reference)


def cosine_of(first: Mapping[str, float], second: Mapping[str, float]) -> float:
    """Return the cosine of two sparse vectors, or 0 if they share nothing."""
    dot = math.fsum(first[word] * second[word] for word in first.keys() & second.keys())
    if not dot:
        return 0.0
    squares = (math.fsum(weight**2 for weight in v.values()) for v in (first, second))
    return min(1.0, dot / math.sqrt(math.prod(squares)))
