"""The content words of each sentence, in arrays that compiled code can read."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from audit.core.helpers.kernels import kernel
from audit.metrics.penalties.words import Tokenized

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.int64]


class Bags(NamedTuple):
    """Sentence n has the stems from `edges[n]` to `edges[n + 1]`, each once, in rising order."""

    edges: IntArray
    stems: IntArray
    counts: IntArray


def bags_of(words: Tokenized, sentences: Sequence[range]) -> Bags:
    """Count the stems in each of these sentences of a text."""
    return bags_from([words.stems[sentence.start : sentence.stop] for sentence in sentences])


def bags_from(sentences: Sequence[Sequence[int]]) -> Bags:
    """Count the stems in each list."""
    cuts = np.array([0, *accumulate(map(len, sentences))])
    return Bags(*_count(np.fromiter(chain.from_iterable(sentences), np.int64), cuts))


@kernel
def _count(text: IntArray, cuts: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    edges, stems, counts = np.zeros_like(cuts), np.zeros_like(text), np.zeros_like(text)
    size = 0
    for n in range(len(cuts) - 1):
        last = 0  # Stop words have the stem 0, which sorts first.
        for stem in np.sort(text[cuts[n] : cuts[n + 1]]):
            if stem != last:
                stems[size] = last = stem
                size += 1
            if stem:
                counts[size - 1] += 1
        edges[n + 1] = size
    return edges, stems[:size], counts[:size]
