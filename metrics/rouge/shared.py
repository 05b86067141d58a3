"""Scoring for suite entries. Entries that get the same cases share the work of tokenising them."""

import math
import threading
from collections.abc import Sequence

from cachetools import LRUCache, cached

from audit.core.types import Case, Documents, Failure
from audit.metrics.rouge.batch import RougeBatch, parts, refusal
from audit.metrics.rouge.options import RougeOptions, TokenOptions

_HELD_CHARACTERS = 1 << 25


def score_cases(
    cases: Sequence[Case], *, variant: str, column: int, options: RougeOptions
) -> list[float | Failure]:
    """Return one column of recall, precision and F, or a failure, for each case."""
    candidates = tuple([case.candidate for case in cases])
    references = tuple([tuple(case.references) for case in cases])
    values: list[float] = []
    for part in parts(candidates=candidates, references=references):
        batch = _batch(options.reading, candidates[part], references[part])
        values += batch.scores(variant, options)[:, column].tolist()
    scores: list[float | Failure] = list(values)
    if not all(references) or math.isnan(sum(values)):
        for i, value in enumerate(values):
            if not references[i]:
                scores[i] = Failure("ROUGE needs at least one reference.")
            elif math.isnan(value):
                scores[i] = Failure(refusal(variant))
    return scores


def _size(batch: RougeBatch) -> int:
    """Count a small batch as a sixteenth of the cache, so that at most 16 are held."""
    return max(batch.characters, _HELD_CHARACTERS // 16)


@cached(LRUCache(_HELD_CHARACTERS, getsizeof=_size), lock=threading.Lock())
def _batch(
    reading: TokenOptions, candidates: Sequence[str], references: Sequence[Documents]
) -> RougeBatch:
    return RougeBatch(candidates=candidates, references=references, reading=reading)
