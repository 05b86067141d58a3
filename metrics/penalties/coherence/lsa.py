"""Latent semantic analysis: how alike a text's adjacent sentences are."""

import math
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from audit.core.helpers.kernels import kernel
from audit.metrics.penalties.coherence.bags import FloatArray, IntArray, bags_from, bags_of
from audit.metrics.penalties.terms import Ramp, Term, ramp
from audit.metrics.penalties.words import SourceWords, Tokenized

# The decomposition is cubic in the rows, so a long source's sentences are pooled.
_MOST_ROWS = 400


class _LatentSpace(NamedTuple):
    stems: IntArray
    """In rising order."""
    vectors: FloatArray
    """Each stem's direction, weighted by its idf."""


_NO_SPACE = _LatentSpace(np.zeros(0, np.int64), np.zeros((0, 0)))


def lsa_term(
    words: Tokenized,
    source: SourceWords,
    references: tuple[Tokenized, ...],
    *,
    ends: Ramp,
    dimensions: int,
    longest: int,
    window: int,
    raw: bool,
) -> Term:
    """Charge a text whose adjacent sentences say the same, more than in any reference.

    With `raw`, give their cosine.
    """
    settings = source, dimensions, longest, window
    units, cosines, discounted = _likeness(words, *settings)
    if not cosines:
        return Term()
    mean = _mean(cosines)
    figures = {"lsa cosine": mean}
    if raw:
        weak = (u for u, c in zip(units[1:], cosines, strict=True) if c < mean + 1e-8)
        value = min(1.0, max(0.0, mean))
        return Term(value, words.mark(weak, "unlike the sentence before"), figures)
    alike = (unit for unit, cosine in zip(units[1:], discounted, strict=True) if cosine > ends[0])
    if (value := ramp(_mean(discounted), ends)) < 1:
        usual = max((_mean(_likeness(each, *settings)[2]) for each in references), default=0.0)
        value = ramp(_mean(discounted) - max(0.0, usual - ends[0] + 1e-9), ends)
    spans = words.mark(alike, "restates the sentence before") if value < 1 else []
    return Term(value, spans, figures)


@lru_cache(maxsize=16)
def _likeness(
    words: Tokenized, source: SourceWords, dimensions: int, longest: int, window: int
) -> tuple[list[range], list[float], list[float]]:
    """Return the sentences, each one's cosine with the next, and the same after a discount."""
    if len(units := _units(words, longest, window)) < 2:
        return units, [], []
    space = _space(source, dimensions, longest, window)
    cosines, discounted = _cosines(*bags_of(words, units), *space).tolist()
    return units, cosines, discounted


def _mean(cosines: list[float]) -> float:
    # Rounding hides the last digits, which vary with the linear algebra library.
    return round(sum(cosines) / max(1, len(cosines)), 8)


def _units(words: Tokenized, longest: int, window: int) -> list[range]:
    """Return the sentences, with each overlong one cut into even windows."""
    longest, window = longest * words.per_word, window * words.per_word
    units = []
    for sentence in words.statements:
        size = len(sentence)
        if size <= longest:
            units.append(sentence)
            continue
        parts = max(1, round(size / window))
        units += [sentence[size * i // parts : size * (i + 1) // parts] for i in range(parts)]
    return units


@lru_cache(maxsize=4)
def _space(source: SourceWords, dimensions: int, longest: int, window: int) -> _LatentSpace:
    rows = [
        row
        for document in source.documents
        for unit in _units(document, longest, window)
        if any(row := document.stems[unit.start : unit.stop])
    ]
    if len(rows) < 2:
        return _NO_SPACE
    step = math.ceil(len(rows) / _MOST_ROWS)
    pooled = [list(chain.from_iterable(rows[i : i + step])) for i in range(0, len(rows), step)]
    bags = bags_from(pooled)
    stems, columns, spread = np.unique(bags.stems, return_inverse=True, return_counts=True)
    idf = 1 + np.log((1 + len(pooled)) / (1 + spread))
    matrix = sparse.csr_array(((1 + np.log(bags.counts)) * idf[columns], columns, bags.edges))
    matrix = sparse.diags_array(1 / np.sqrt((matrix * matrix).sum(axis=1))) @ matrix
    # The eigenvectors of the small Gram matrix give an exact SVD, with no random start.
    values, left = np.linalg.eigh((matrix @ matrix.T).toarray())
    # Dimensions that tie for the last embed are all dropped, since a choice would be arbitrary.
    cut = values[-dimensions - 1] if len(values) > dimensions else 0.0
    kept = values > cut + 1e-9
    if kept.sum() < 2:
        return _NO_SPACE
    right = matrix.T @ (left[:, kept] / np.sqrt(values[kept]))
    return _LatentSpace(stems, np.ascontiguousarray(right * idf[:, None]))


@kernel
def _cosines(
    edges: IntArray, stems: IntArray, counts: IntArray, known: IntArray, vectors: FloatArray
) -> FloatArray:
    """Return each sentence's cosine with the next, and the same after a discount.

    With no space, sentences are compared by their words. LSA ignores words that the source lacks,
    so the discount counts those that only one of the two has. Without it, two sentences would be
    equal if their only word from the source were the same name.
    """
    size, width = len(edges) - 1, vectors.shape[1]
    found, directions = np.zeros((2, size - 1)), np.zeros((size, width))
    last_square = last_unknown = 0.0
    for n in range(size):
        square = product = unknown = unknown_in_both = 0.0
        twin = edges[max(0, n - 1)]
        for k in range(edges[n], edges[n + 1]):
            weight, at = 1 + math.log(counts[k]), np.searchsorted(known, stems[k])
            while twin < edges[n] and stems[twin] < stems[k]:
                twin += 1
            shared = twin < edges[n] and stems[twin] == stems[k]
            if not width:
                square += weight**2
                product += weight * (1 + math.log(counts[twin])) if shared else 0.0
            elif at < len(known) and known[at] == stems[k]:
                for axis in range(width):
                    directions[n, axis] += weight * vectors[at, axis]
            else:
                unknown, unknown_in_both = unknown + 1, unknown_in_both + shared
        for axis in range(width):
            square += directions[n, axis] ** 2
            product += directions[n, axis] * directions[n - 1, axis]
        square = max(square, 1e-12)
        if n:
            differing = unknown + last_unknown - 2 * unknown_in_both
            found[0, n - 1] = product / math.sqrt(square * last_square)
            discount = 1 - differing / max(1, edges[n + 1] - edges[n - 1])
            found[1, n - 1] = found[0, n - 1] * discount
        last_square, last_unknown = square, unknown
    return found
