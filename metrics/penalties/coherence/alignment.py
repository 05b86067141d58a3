"""Where a text's sentences fall in other texts: the references, or the source's documents."""

import math
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from audit.core.helpers.kernels import kernel
from audit.metrics.penalties.coherence.bags import Bags, FloatArray, IntArray, bags_from
from audit.metrics.penalties.words import Tokenized

_MOST_SENTENCES = 3_000
# This is added to the divisor, so that sentences that barely match give little evidence.
_SMOOTHING = 0.1


class _Index(NamedTuple):
    """Stem n occurs in the sentences `places[edges[n] : edges[n + 1]]`."""

    stems: IntArray
    edges: IntArray
    places: IntArray
    weights: FloatArray
    documents: IntArray
    """Each sentence's document."""


class Alignment(NamedTuple):
    """Evidence on a text's sentences. In each matrix, the row's sentence is the earlier one."""

    opens: FloatArray
    """How far each sentence matches the documents' first sentences."""
    same_document: FloatArray
    earlier_document: FloatArray
    before: FloatArray
    """From -1 to 1: whether one sentence's matches precede the other's in one document."""
    follows_on: FloatArray
    """How far one sentence's matches come right before the other's."""


def align(
    bags: Bags, documents: tuple[Tokenized, ...], *, sharpness: int, floor: float
) -> Alignment:
    """Match sentences to those of `documents` by the cosine of their content words.

    Each cosine is raised to `sharpness`; `floor` is the weight of matching nothing.
    """
    index = _index(documents)
    size = len(index.documents)
    matches = _matches(bags.edges, bags.stems, *index[:-1], size, sharpness, floor)
    return Alignment(*_compare(matches, index.documents))


@lru_cache(maxsize=8)
def _index(documents: tuple[Tokenized, ...]) -> _Index:
    every = ((n, each) for n, words in enumerate(documents) for each in words.sentences)
    sentences = list(islice(every, _MOST_SENTENCES))
    bags = bags_from([documents[n].stems[each.start : each.stop] for n, each in sentences])
    size = len(sentences)
    stems, which, spread = np.unique(bags.stems, return_inverse=True, return_counts=True)
    squares = np.log((size + 1) / (spread + 0.5))[which] ** 2
    places = np.repeat(np.arange(size), np.diff(bags.edges))
    weights = squares / np.sqrt(np.bincount(places, squares, size))[places]
    by_stem = np.argsort(which, kind="stable")
    edges = np.concatenate([[0], spread.cumsum()])
    owners = np.array([n for n, _ in sentences])
    return _Index(stems, edges, places[by_stem], weights[by_stem], owners)


@kernel
def _matches(
    own_edges: IntArray,
    own_stems: IntArray,
    stems: IntArray,
    edges: IntArray,
    places: IntArray,
    weights: FloatArray,
    size: int,
    sharpness: int,
    floor: float,
) -> FloatArray:
    """Return how far each of the documents' sentences, a row, matches each of the text's."""
    matches = np.zeros((size, len(own_edges) - 1))
    for n in range(len(own_edges) - 1):
        products, squares = np.zeros(size), 0.0
        for stem in own_stems[own_edges[n] : own_edges[n + 1]]:
            at, spread = np.searchsorted(stems, stem), 0
            if at < len(stems) and stems[at] == stem:
                spread = edges[at + 1] - edges[at]
                for k in range(edges[at], edges[at + 1]):
                    products[places[k]] += weights[k]
            squares += math.log((size + 1) / (spread + 0.5)) ** 2
        total = floor
        for place in range(size):
            if products[place]:
                products[place] = (products[place] / math.sqrt(squares)) ** sharpness
                total += products[place]
        for place in range(size):
            matches[place, n] = products[place] / total
    return matches


@kernel
def _compare(
    matches: FloatArray, documents: IntArray
) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray, FloatArray]:
    """Return the fields of an `Alignment`."""
    size, n = matches.shape
    opens, here, passed = np.zeros(n), np.zeros(n), np.zeros(n)
    # Until the last step, these four are indexed by the later sentence first.
    same, earlier = np.zeros((n, n)), np.zeros((n, n))
    before, follows = np.zeros((n, n)), np.zeros((n, n))
    for place in range(size):
        first = place == 0 or documents[place - 1] != documents[place]
        for j in range(n):
            weight = matches[place, j]
            if first:
                opens[j] += weight
            elif weight:
                for i in range(n):
                    before[j, i] += weight * here[i]
                    follows[j, i] += weight * matches[place - 1, i]
        for j in range(n):
            here[j] += matches[place, j]
        if place == size - 1 or documents[place + 1] != documents[place]:
            for j in range(n):
                for i in range(n):
                    same[j, i] += here[j] * here[i]
                    earlier[j, i] += here[j] * passed[i]
            for j in range(n):
                passed[j], here[j] = passed[j] + here[j], 0.0
    for i in range(n):
        for j in range(i + 1):
            divisor = same[i, j] + _SMOOTHING
            lead = earlier[j, i] - earlier[i, j]
            earlier[i, j], earlier[j, i] = lead, -lead
            lead = (before[j, i] - before[i, j]) / divisor
            before[i, j], before[j, i] = lead, -lead
            follows[i, j], follows[j, i] = follows[j, i] / divisor, follows[i, j] / divisor
    return opens, same, earlier, before, follows
