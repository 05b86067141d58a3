"""Where a text's sentences fall in other texts: the references, or the source's documents."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from audit.metrics.penalties.words import Tokenized

FloatArray = NDArray[np.float64]

_MOST_SENTENCES = 3_000
# This is added to the divisor, so that sentences that barely match give little evidence.
_SMOOTHING = 0.1


@dataclass(frozen=True, slots=True)
class Alignment:
    """Evidence on a text's sentences. In each matrix, the row's sentence is the earlier one."""

    opens: FloatArray
    """How far each sentence matches the documents' first sentences."""
    before: FloatArray
    """From -1 to 1: whether one sentence's matches precede the other's in the same document."""
    earlier_document: FloatArray
    same_document: FloatArray
    follows_on: FloatArray


@dataclass(frozen=True, eq=False)
class _DocumentIndex:
    starts: NDArray[np.intp]
    """Each document's first sentence."""
    cosines: Callable[[tuple[str, ...]], FloatArray]
    """A sentence's cosine with each of the documents' sentences, memoised."""


def align(
    bags: Sequence[tuple[str, ...]],
    documents: tuple[Tokenized, ...],
    *,
    sharpness: int,
    floor: float,
) -> Alignment:
    """Match sentences, given as their content words, to those of `documents` by cosine.

    Each cosine is raised to `sharpness`; `floor` is the weight of matching nothing.
    """
    index = _index(documents)
    weights = np.array([index.cosines(bag) for bag in bags]) ** sharpness
    weights /= weights.sum(axis=1, keepdims=True) + floor
    by_document = np.add.reduceat(weights, index.starts, axis=1)
    same = by_document @ by_document.T
    earlier = _precedence(by_document)
    following = weights.copy()
    following[:, index.starts] = 0
    return Alignment(
        opens=weights[:, index.starts].sum(axis=1),
        before=(_precedence(weights) - earlier) / (same + _SMOOTHING),
        earlier_document=earlier,
        same_document=same,
        follows_on=weights[:, :-1] @ following[:, 1:].T / (same + _SMOOTHING),
    )


def _precedence(weights: FloatArray) -> FloatArray:
    """Return the chance that the row falls before the column, less the chance of the reverse."""
    not_after: FloatArray = weights.cumsum(axis=1) @ weights.T
    return not_after - not_after.T


@lru_cache(maxsize=8)
def _index(documents: tuple[Tokenized, ...]) -> _DocumentIndex:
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
    postings = {word: (np.array(places[word]), np.array(weights[word])) for word in places}
    size, unseen = len(bags), _idf(0, len(bags))

    @lru_cache(maxsize=512)
    def cosines(content: tuple[str, ...]) -> FloatArray:
        bag = dict.fromkeys(content)
        found = [postings[word] for word in bag if word in postings]
        if not found:
            return np.zeros(size)
        where, products = map(np.concatenate, zip(*found, strict=True))
        return np.bincount(where, products, size) / math.hypot(*[idf.get(w, unseen) for w in bag])

    return _DocumentIndex(
        np.flatnonzero([sentence.start == 0 for _, sentence in sentences]), cosines
    )


def _idf(count: int, size: int) -> float:
    return math.log((size + 1) / (count + 0.5))
