"""The longest common subsequence of two texts' words."""

from collections.abc import Sequence
from typing import Literal

from audit.core.types import Metric
from audit.metrics.comparison import Against, Multi, comparing, overlap
from audit.plugins import metric_factory
from audit.text.tokens import words


@metric_factory(version=1)
def lcs(
    *,
    score: Literal["f", "recall", "precision", "length"] = "f",
    against: Against = "references",
    multi: Multi = "best",
) -> Metric:
    """The longest common subsequence of words with a reference, or with the source."""

    def compare(candidate: list[str], target: list[str]) -> float:
        shared = _length(*sorted((candidate, target), key=len))
        if score == "length":
            return float(shared)
        return overlap(score, shared=shared, candidate=len(candidate), reference=len(target))

    return Metric(
        score=comparing(words, compare, against, multi),
        reads=frozenset({against}),
        worst=0.0,
        best=None if score == "length" else 1.0,
    )


def _length(shorter: Sequence[str], longer: Sequence[str]) -> int:
    """Return the LCS's length. Each row of the usual table is held as the bits of one integer."""
    places: dict[str, int] = {}
    for place, word in enumerate(shorter):
        places[word] = places.get(word, 0) | 1 << place
    row = everywhere = (1 << len(shorter)) - 1
    for word in longer:
        if matches := row & places.get(word, 0):
            row = ((row + matches) | (row - matches)) & everywhere
    return len(shorter) - row.bit_count()
