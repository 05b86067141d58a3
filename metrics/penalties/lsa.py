"""Latent semantic analysis: how alike a text's adjacent sentences are."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from audit.metrics.penalties.source import SourceWords
from audit.metrics.penalties.terms import Ramp, Term, ramp
from audit.metrics.penalties.words import Tokenized, for_all_folds

# The decomposition is cubic in the rows, so a long source's sentences are pooled.
_MOST_ROWS = 400


@dataclass(frozen=True, slots=True)
class _SentenceVector:
    """A sentence's word weights and, where there is a source, its direction in the LSA space."""

    weights: dict[str, float]
    direction: NDArray[np.float64] | None
    unknown: frozenset[str]
    """Its words that the source lacks."""


@dataclass(frozen=True, eq=False)
class _LatentSpace:
    columns: dict[str, int]
    vectors: NDArray[np.float64]
    """Each word's direction, weighted by its idf."""


@for_all_folds
def lsa_term(
    words: Tokenized,
    source: SourceWords,
    *,
    ends: Ramp,
    dimensions: int,
    longest: int,
    window: int,
    raw: bool,
) -> Term:
    """Charge a text whose adjacent sentences say the same; with `raw`, give their cosine."""
    units = _units(words, longest, window)
    if len(units) < 2:
        return Term()
    embed = _embedder(source, dimensions, longest, window)
    pairs = list(pairwise(embed(words.content(unit)) for unit in units))
    cosines = [_cosine(*pair) for pair in pairs]
    mean = _mean(cosines)
    figures = {"lsa cosine": mean}
    if raw:
        weak = (u for u, c in zip(units[1:], cosines, strict=True) if c < mean + 1e-8)
        value = min(1.0, max(0.0, mean))
        return Term(value, words.mark(weak, "unlike the sentence before"), figures)
    cosines = [cosine * _discount(*pair) for cosine, pair in zip(cosines, pairs, strict=True)]
    alike = (unit for unit, cosine in zip(units[1:], cosines, strict=True) if cosine > ends[0])
    value = ramp(_mean(cosines), ends)
    spans = words.mark(alike, "restates the sentence before") if value < 1 else []
    return Term(value, spans, figures)


def _mean(cosines: list[float]) -> float:
    # Rounding hides the last digits, which vary with the linear algebra library.
    return round(sum(cosines) / len(cosines), 8)


def _discount(left: _SentenceVector, right: _SentenceVector) -> float:
    """Return a discount on two sentences' cosine, for differences that LSA cannot see.

    LSA ignores words that the source lacks. Without the discount, two sentences would count as
    equal if their only word from the source were the same name.
    """
    return 1 - len(left.unknown ^ right.unknown) / max(1, len(left.weights) + len(right.weights))


def _units(words: Tokenized, longest: int, window: int) -> list[range]:
    """Return the sentences, with each overlong one cut into even windows."""
    longest, window = longest * words.per_word, window * words.per_word
    units = []
    for sentence in words.sentences:
        size = len(sentence)
        if size <= longest:
            units.append(sentence)
            continue
        parts = max(1, round(size / window))
        units += [sentence[size * i // parts : size * (i + 1) // parts] for i in range(parts)]
    return units


@lru_cache(maxsize=4)
def _embedder(
    source: SourceWords, dimensions: int, longest: int, window: int
) -> Callable[[tuple[str, ...]], _SentenceVector]:
    """Return `_embed` for one source, memoised, since an item's texts share most sentences."""
    return lru_cache(maxsize=1024)(partial(_embed, _space(source, dimensions, longest, window)))


def _space(source: SourceWords, dimensions: int, longest: int, window: int) -> _LatentSpace | None:
    rows = [
        content
        for document in source.documents
        for unit in _units(document, longest, window)
        if (content := document.content(unit))
    ]
    if len(rows) < 2:
        return None
    step = math.ceil(len(rows) / _MOST_ROWS)
    bags = [
        Counter(word for row in rows[i : i + step] for word in row)
        for i in range(0, len(rows), step)
    ]
    spread = Counter(word for bag in bags for word in bag)
    columns = {word: column for column, word in enumerate(spread)}
    idf = 1 + np.log((1 + len(bags)) / (1 + np.array(list(spread.values()))))
    indexes = np.array([columns[word] for bag in bags for word in bag])
    weights = (1 + np.log([count for bag in bags for count in bag.values()])) * idf[indexes]
    matrix = sparse.csr_array((weights, indexes, np.cumsum([0, *map(len, bags)])))
    matrix = sparse.diags_array(1 / np.sqrt((matrix * matrix).sum(axis=1))) @ matrix
    # The eigenvectors of the small Gram matrix give an exact SVD, with no random start.
    values, left = np.linalg.eigh((matrix @ matrix.T).toarray())
    # Dimensions that tie for the last embed are all dropped, since a choice would be arbitrary.
    cut = values[-dimensions - 1] if len(values) > dimensions else 0.0
    kept = values > cut + 1e-9
    if kept.sum() < 2:
        return None
    right = matrix.T @ (left[:, kept] / np.sqrt(values[kept]))
    return _LatentSpace(columns, right * idf[:, None])


def _embed(space: _LatentSpace | None, content: tuple[str, ...]) -> _SentenceVector:
    weights = dict.fromkeys(content, 1.0)
    if len(weights) < len(content):
        weights = {word: 1 + math.log(count) for word, count in Counter(content).items()}
    if space is None:
        return _SentenceVector(weights, None, frozenset())
    known = [word for word in weights if word in space.columns]
    rows = space.vectors.take([space.columns[word] for word in known], axis=0)
    vector = np.array([weights[word] for word in known]) @ rows
    direction = vector / max(math.sqrt(vector @ vector), 1e-6)
    return _SentenceVector(weights, direction, frozenset(weights).difference(known))


def _cosine(left: _SentenceVector, right: _SentenceVector) -> float:
    if left.direction is not None and right.direction is not None:
        return float(left.direction @ right.direction)
    shared = sum(weight * right.weights.get(word, 0.0) for word, weight in left.weights.items())
    sizes = math.hypot(*left.weights.values()) * math.hypot(*right.weights.values())
    return shared / sizes if shared else 0.0
