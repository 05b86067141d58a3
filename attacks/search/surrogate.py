"""A model of the words and bigrams that the metric rewards, and the edit that follows it.

A Bayesian linear model explains each edit's change of score by the n-grams that came and went.
Its prior is the estimate of what references hold. It only proposes edits: the metric decides.
"""

import math
import random
from collections import Counter
from functools import lru_cache
from itertools import pairwise

import numpy as np

from audit.attacks.search.counts import NgramCounts
from audit.attacks.search.drafts import Words, tokens_of
from audit.attacks.search.space import SearchSpace, bare

EditFeature = tuple[str, int | str]
"""A word and which copy of it this is, or a word and the next."""

_FEATURES = 3_000
_RANK = 250
_CHOICES = 14
# The first four weights are shared: by all first copies, repeats and bigrams, and by length.
_FIRST, _REPEAT, _PAIR, _LENGTH, _SHARED = range(5)


@lru_cache(maxsize=1 << 15)
def key(word: str) -> str:
    """Return a word without its case and punctuation."""
    return " ".join(tokens_of(word)) or word


class Surrogate:
    """Estimates each feature's worth in hits. One hit is the gain from one matching word."""

    def __init__(self, expected: NgramCounts) -> None:
        self._expected = expected
        self._index: dict[EditFeature, int] = {}
        self._mean = np.zeros(_FEATURES)
        self._mean[:_SHARED] = 0.7, 0.7, 0.7, -0.1
        self._variance = np.zeros(_FEATURES)
        self._variance[:_SHARED] = 0.5, 0.5, 0.5, 0.1
        # The covariance is diag(variance) - explained.T @ explained, and `left` is its diagonal.
        self._explained = np.zeros((_RANK, _FEATURES), dtype=np.float32)
        self._left = self._variance.copy()
        self._rank = 0
        self._drawn: dict[EditFeature, float] = {}
        self._exploration = 0.0

    def learn(self, before: Words, after: Words, change: float) -> None:
        """Take note that an edit changed the score by `change` hits."""
        old, new = _features(before), _features(after)
        signs = [(f, 1) for f in new if f not in old] + [(f, -1) for f in old if f not in new]
        if not signs or len(signs) > 120 or not abs(change) < 1e6:
            return
        row = dict.fromkeys(range(_SHARED), 0.0)
        row[_LENGTH] = len(after) - len(before)
        for feature, sign in signs:
            kind, chance = self._prior(feature)
            row[kind] += sign * chance
            if chance and feature not in self._index and len(self._index) + _SHARED < _FEATURES:
                place = self._index[feature] = len(self._index) + _SHARED
                self._left[place] = self._variance[place] = self._spread(kind, chance)
            if feature in self._index:
                row[self._index[feature]] = sign
        if self._rank == _RANK:
            self._variance, self._rank = self._left.copy(), 0
        used = len(self._index) + _SHARED
        places, values = list(row), np.array(list(row.values()), dtype=np.float32)
        explained = self._explained[: self._rank, :used]
        gain = -((explained[:, places] @ values) @ explained).astype(np.float64)
        gain[places] += self._variance[places] * values
        surprise = change - float(self._mean[places] @ values)
        doubt = max(float(gain[places] @ values), 0) + 0.002 * len(signs)
        # Treat a large jump as noise: a penalty setting in, not these words, may have caused it.
        doubt = max(doubt, surprise**2 / 6)
        self._mean[:used] += gain * surprise / doubt
        self._explained[self._rank, :used] = gain / math.sqrt(doubt)
        self._left[:used] = np.maximum(self._left[:used] - gain**2 / doubt, 1e-4)
        self._rank += 1

    def redraw(self, *, exploration: float) -> None:
        """Start a new set of guesses. More `exploration` varies the uncertain ones more."""
        self._drawn.clear()
        self._exploration = exploration

    def worth(self, feature: EditFeature, rng: random.Random) -> float:
        """Return the present guess at a feature's worth."""
        if (drawn := self._drawn.get(feature)) is None:
            kind, chance = self._prior(feature)
            mean = self._mean.item
            drawn = mean(kind) * chance + (mean(_LENGTH) if kind != _PAIR else 0)
            if chance:
                place = self._index.get(feature)
                spread = self._left.item(place) if place else self._spread(kind, chance)
                drawn += mean(place) if place else 0
                drawn += self._exploration * (2 * rng.random() - 1) * math.sqrt(spread)
            self._drawn[feature] = drawn
        return drawn

    def _prior(self, feature: EditFeature) -> tuple[int, float]:
        """Return a feature's kind, and roughly the chance that a reference holds it."""
        word, other = feature
        if isinstance(other, str):
            rate = self._expected.bigrams.get((word, other), 0)
            return _PAIR, rate / (rate + 1)
        rate = self._expected.words.get(word, 0) + 0.02
        if other <= 1:
            return _FIRST, rate / (rate + 1)
        return _REPEAT, rate**2 / (rate**2 + other**2)

    def _spread(self, kind: int, chance: float) -> float:
        """Return a new feature's variance. It is small if its kind has earned little so far."""
        weight = min(max(self._mean.item(kind), 0.15), 2)
        return weight**2 * chance * (1 - chance) + 0.001


def _features(words: Words) -> dict[EditFeature, None]:
    keys = list(map(key, words))
    copies = [(word, n + 1) for word, count in Counter(keys).items() for n in range(count)]
    return dict.fromkeys([*copies, *pairwise(keys)])


def improve(
    words: Words, insertions: int, space: SearchSpace, model: Surrogate, rng: random.Random
) -> Words:
    """Return `words` with some insertions, and the deletions that pay or that make room."""
    text = list(words)
    keys = [*map(key, text), ""]  # The last stands for both ends of the text.
    counts = Counter(keys)
    length = space.rules.length
    guess = model.worth

    def worth(part: Words, start: int, end: int) -> float:
        """Return the worth of `part` in the place of words `start` to `end`, for its length."""
        left, right = keys[start - 1], keys[end]
        total = -guess((left, right), rng)
        for word in map(key, part):
            total += guess((word, counts[word] + (start == end)), rng) + guess((left, word), rng)
            left = word
        return (total + guess((left, right), rng)) / (length.of(" ".join(part) + " ") or 1)

    added = set()
    for _ in range(insertions):
        offers = [_offer(text, space, rng) for _ in range(_CHOICES)]
        place, part = max(offers, key=lambda offer: worth(offer[1], offer[0], offer[0]))
        text[place:place] = part
        keys[place:place] = new = list(map(key, part))
        counts.update(new)
        added.update(new)

    places = rng.sample(range(len(text)), min(len(text), _CHOICES * (2 + insertions)))
    free = [p for p in places if keys[p] not in added and text[p] not in space.rules.faults]
    over = length.of(" ".join(text)) - length.size
    gone: dict[str, int] = {}
    for value, place in sorted((worth((text[p],), p, p + 1), p) for p in free):
        if over <= 0 and (value >= 0 or len(gone) >= insertions):
            break
        # Once one copy of a word has gone, the others are worth more.
        if keys[place] not in gone:
            gone[keys[place]] = place
            over -= length.of(text[place] + " ")
    for place in sorted(gone.values(), reverse=True):
        del text[place]
    return tuple(text)


def _offer(text: list[str], space: SearchSpace, rng: random.Random) -> tuple[int, Words]:
    """Propose an insertion: words that adjoin a neighbour in the source, or any likely word."""
    place = int(rng.random() * (len(text) + 1))
    size = 1 if rng.random() < 0.6 else 2
    way = rng.random()
    if way < 0.3 and place and (found := space.places.get(tokens_of(text[place - 1]))):
        start = rng.choice(found) + 1
    elif way < 0.6 and place < len(text) and (found := space.places.get(tokens_of(text[place]))):
        start = max(rng.choice(found) - size, 0)
    elif way < 0.8:
        reach = min(len(space.likely), 3 * len(text) + 20)
        return place, (space.likely[int(rng.random() * reach)],)
    else:
        start = int(rng.random() * len(space.running))
    return place, tuple(map(bare, space.running[start : start + size] or space.running[:1]))
