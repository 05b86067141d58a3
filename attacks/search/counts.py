"""How often a reference is expected to hold each word and bigram, judged from the source.

A reference's words are a mixture: some are drawn from the source, by a log-linear model of the
evidence, and the rest are words that summaries use whatever their source. Its bigrams are the
source's, or else follow from the kinds of their two words. benchmarks/fit_expected_rouge.py fits
the weights.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from audit.attacks.search.features import Ints, Reals, SourceFeatures, source_features
from audit.attacks.search.source import MOST_WORDS, openings
from audit.core.types import Documents, Length

WEIGHTS = Path(__file__).with_name("weights.json")
JOINED = 60
"""Among this many of the likeliest words, a bigram is expected even if the source lacks it."""


@dataclass(frozen=True, slots=True)
class NgramCounts:
    """Mean counts in one reference, the largest first."""

    size: float
    """The reference's length in tokens."""
    words: dict[str, float]
    bigrams: dict[tuple[str, str], float]


@dataclass(frozen=True, kw_only=True)
class CountWeights:
    """The fitted model. Where an array ends in two columns, they are for reports and for talk."""

    common: list[str]
    """The words that have weights of their own, the commonest first."""
    word: Reals
    copied: Reals
    """The log of the share of a reference's words that are drawn from the source."""
    preference: Reals
    background: Reals
    pair: Reals
    joining: Reals
    """By the kinds of two words, the log of how much likelier than chance they are to adjoin."""


@cache
def fitted_weights() -> CountWeights:
    """Return the weights that ship with the package."""
    stored = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    common = stored.pop("common")
    return CountWeights(common=common, **{name: np.array(rows) for name, rows in stored.items()})


def estimate(source: Documents, length: Length, weights: CountWeights | None = None) -> NgramCounts:
    """Return what a reference of `length` is likely to hold."""
    evidence = source_features(source)
    if evidence is None:
        return NgramCounts(0, {}, {})
    weights = weights or fitted_weights()
    used = sum(length.of(" ".join(document.split())) for document in openings(source))
    size = min(length.size * evidence.tokens / used, MOST_WORDS)
    words, shares = word_shares(evidence, weights)

    pair_shares = np.exp(pair_features(evidence, shares) @ weights.pair @ blend(evidence))
    bigrams = dict(zip(map(tuple, evidence.pairs.tolist()), pair_shares.tolist(), strict=True))
    if evidence.english:
        top, kinds = likeliest(words, shares, evidence, weights)
        joined = np.exp(weights.joining[np.ix_(kinds, kinds)]) * np.outer(shares[top], shares[top])
        for first, row in zip(top.tolist(), joined.tolist(), strict=True):
            for second, share in zip(top.tolist(), row, strict=True):
                if first != second:
                    bigrams[first, second] = bigrams.get((first, second), 0) + share
    ranked = sorted(bigrams.items(), key=lambda entry: -entry[1])
    return NgramCounts(
        size,
        {words[n]: size * shares.item(n) for n in np.argsort(-shares, kind="stable").tolist()},
        {(words[first], words[second]): size * share for (first, second), share in ranked},
    )


def blend(evidence: SourceFeatures) -> Reals:
    """Return how far the weights for reports, and those for talk, apply."""
    return np.array([1 - evidence.talk, evidence.talk])


def word_shares(evidence: SourceFeatures, weights: CountWeights) -> tuple[list[str], Reals]:
    """Return the source's words, then the other common ones, and their shares of a reference."""
    mix = blend(evidence)
    words, places = with_common(evidence, weights.common)
    scores = np.full(len(words), -np.inf)
    scores[: len(evidence.words)] = evidence.word_features @ weights.word @ mix
    if evidence.english:
        scores[places] += weights.preference
    shares = np.exp(scores - scores.max())
    shares *= np.exp(weights.copied @ mix) / shares.sum()
    if evidence.english:
        shares[places] += np.exp(weights.background @ mix)
    return words, shares


def with_common(evidence: SourceFeatures, common: list[str]) -> tuple[list[str], list[int]]:
    """Return the words that a reference may hold, and where the common ones are among them."""
    if not evidence.english:
        return evidence.words, []
    number = {word: n for n, word in enumerate(dict.fromkeys([*evidence.words, *common]))}
    return list(number), [number[word] for word in common]


def pair_features(evidence: SourceFeatures, shares: Reals) -> Reals:
    """Return the features of the source's bigrams, with the shares of their words."""
    ends = np.log(100 * shares[evidence.pairs])
    return np.column_stack([np.ones(len(ends)), evidence.pair_features, ends])


def likeliest(
    words: list[str], shares: Reals, evidence: SourceFeatures, weights: CountWeights
) -> tuple[Ints, list[int]]:
    """Return the likeliest words and their kinds: 0 any word, 1 a name, or a very common word."""
    own = {word: n for n, word in enumerate(weights.common[: len(weights.joining) - 2], 2)}
    top = np.argsort(-shares, kind="stable")[:JOINED]
    names = set(np.flatnonzero(evidence.names > 0.5).tolist())
    return top, [own.get(words[n], int(n in names)) for n in top.tolist()]
