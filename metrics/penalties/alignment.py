"""Where a text's sentences fall in other texts: the references, or the source's documents."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from audit.metrics.penalties.words import Tokenized

FloatArray = NDArray[np.float64]
Bags = tuple[tuple[str, ...], ...]
"""The content words of each sentence."""

_MOST_SENTENCES = 3_000
# This is added to the divisor, so that sentences that barely match give little evidence.
_SMOOTHING = 0.1


@dataclass(frozen=True, eq=False)
class _DocumentIndex:
    starts: NDArray[np.intp]
    """Each document's first sentence."""
    weights: Callable[[tuple[str, ...]], FloatArray]
    """How far a sentence matches each of the documents' sentences, memoised."""


class Alignment:
    """Evidence on a text's sentences. In each matrix, the row's sentence is the earlier one."""

    def __init__(self, weights: FloatArray, starts: NDArray[np.intp]) -> None:
        self._weights, self._starts = weights, starts
        by_document = np.add.reduceat(weights, starts, axis=1)
        self.same_document: FloatArray = by_document @ by_document.T
        self._divisor = self.same_document + _SMOOTHING
        self.earlier_document = _precedence(by_document)
        self.before = (_precedence(weights) - self.earlier_document) / self._divisor
        """From -1 to 1: whether one sentence's matches precede the other's in one document."""

    @property
    def opens(self) -> FloatArray:
        """How far each sentence matches the documents' first sentences."""
        opens: FloatArray = self._weights.take(self._starts, axis=1).sum(axis=1)
        return opens

    @property
    def follows_on(self) -> FloatArray:
        """How far one sentence's matches come right before the other's."""
        following = self._weights.copy()
        following[:, self._starts] = 0
        return self._weights[:, :-1] @ following[:, 1:].T / self._divisor


def align(
    bags: Bags, documents: tuple[Tokenized, ...], *, sharpness: int, floor: float
) -> Alignment:
    """Match sentences, given as their content words, to those of `documents` by cosine.

    Each cosine is raised to `sharpness`; `floor` is the weight of matching nothing.
    """
    index = _index(documents, sharpness, floor)
    return Alignment(np.array(list(map(index.weights, bags))), index.starts)


def _precedence(weights: FloatArray) -> FloatArray:
    """Return the chance that the row falls before the column, less the chance of the reverse."""
    not_after: FloatArray = weights.cumsum(axis=1) @ weights.T
    return not_after - not_after.T


@lru_cache(maxsize=8)
def _index(documents: tuple[Tokenized, ...], sharpness: int, floor: float) -> _DocumentIndex:
    every = ((words, sentence) for words in documents for sentence in words.sentences)
    sentences = list(islice(every, _MOST_SENTENCES))
    bags = [dict.fromkeys(words.content(sentence)) for words, sentence in sentences]
    spread = Counter(word for bag in bags for word in bag)
    idf = {word: _idf(count, len(bags)) for word, count in spread.items()}
    places: dict[str, list[int]] = defaultdict(list)
    weights: dict[str, list[float]] = defaultdict(list)
    for place, bag in enumerate(bags):
        norm = math.hypot(*(idf[word] for word in bag))
        for word in bag:
            places[word].append(place)
            weights[word].append(idf[word] ** 2 / norm)
    postings = cache(lambda word: (np.array(places[word]), np.array(weights[word])))
    size, unseen = len(bags), _idf(0, len(bags))

    @lru_cache(maxsize=512)
    def matches(content: tuple[str, ...]) -> FloatArray:
        bag = dict.fromkeys(content)
        found = [postings(word) for word in bag if word in idf]
        if not found:
            return np.zeros(size)
        where, products = map(np.concatenate, zip(*found, strict=True))
        norm = math.hypot(*[idf.get(word, unseen) for word in bag])
        sharpened: FloatArray = (np.bincount(where, products, size) / norm) ** sharpness
        return sharpened / (float(sharpened.sum()) + floor)

    return _DocumentIndex(
        np.flatnonzero([sentence.start == 0 for _, sentence in sentences]), matches
    )


def _idf(count: int, size: int) -> float:
    return math.log((size + 1) / (count + 0.5))
