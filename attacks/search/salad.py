"""The word salad that should best match the references, given their expected n-gram counts."""

import random
from itertools import islice

import numpy as np

from audit.attacks.search.anneal import anneal, hashed_runs
from audit.attacks.search.counts import NgramCounts
from audit.attacks.search.features import Reals
from audit.attacks.search.source import MOST_WORDS, tokens
from audit.core.types import Length

_MOST_COPIES = 200
_BURSTY_SIZE = 450


def best_salad(
    expected: NgramCounts,
    *,
    avoid: str,
    longest_run: int,
    length: Length,
    rng: random.Random,
    recall: bool,
    bigram_weight: float,
    steps: int,
) -> list[str]:
    """Return words for the best expected ROUGE, with no long run from the text to `avoid`."""
    kept = int(min(150 + 1.5 * expected.size, 1_500))
    space = length.of("a a") - 2 * length.of("a")
    fitting = (word for word in expected.words if length.of(word) <= length.size)
    words = ["", *islice(fitting, kept)]
    if len(words) == 1:
        return []
    number = {word: n for n, word in enumerate(words)}
    known = (pair for pair in expected.bigrams if pair[0] in number and pair[1] in number)
    bigrams = list(islice(known, 2 * kept))

    rates = [0, *(expected.words[w] for w in words[1:]), *(expected.bigrams[b] for b in bigrams)]
    gains = _chances(np.array(rates, dtype=np.float64), min(expected.size, _BURSTY_SIZE))
    gains[len(words) :] *= bigram_weight
    pairs = np.array([(number[a], number[b]) for a, b in bigrams], dtype=np.int64).reshape(-1, 2)
    bigram_row = np.zeros((len(words), len(words)), dtype=np.int32)
    bigram_row[pairs[:, 0], pairs[:, 1]] = np.arange(len(words), len(gains))

    singles = np.stack([np.arange(len(words)), np.zeros(len(words), dtype=np.int64)], axis=1)
    # Likelier n-grams are proposed more often.
    shares = np.ceil(20 * np.minimum(gains.sum(axis=1), 3)).astype(np.int64)
    read = [number.get(token, 0) for token in tokens(avoid.lower())]
    chosen = anneal(
        gains,
        bigram_row,
        np.array([0, *(length.of(word) + space for word in words[1:])], dtype=np.int64),
        np.repeat(np.concatenate([singles, pairs]), shares, axis=0),
        hashed_runs(np.array(read, dtype=np.int64), longest_run + 1),
        longest_run + 1,
        min(length.size + space, 1 << 40),
        min(length.size, MOST_WORDS),
        0.0 if recall else float(expected.size),
        steps,
        rng.getrandbits(60),
    )
    return [words[n] for n in chosen]


def _chances(rates: Reals, size: float) -> Reals:
    """Return, for each mean count, the chance of at least 1, 2, ... copies. The last is 0.

    Counts are negative binomial: near Poisson in a short reference, and burstier in a long one.
    """
    rates = rates[:, None]
    shape = (1 + rates / 3) * _BURSTY_SIZE / size
    copies = np.arange(1, int(min(2 * rates.max() + 6, _MOST_COPIES)))
    steps = (copies - 1 + shape) / copies * rates / (rates + shape)
    none = (shape / (rates + shape)) ** shape
    exactly = none * np.cumprod(np.insert(steps, 0, 1, axis=1), axis=1)
    chances: Reals = np.maximum(1 - np.cumsum(exactly, axis=1), 0)
    chances[:, -1] = 0
    return chances
