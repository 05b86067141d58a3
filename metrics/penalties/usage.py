"""How the source uses its words, and whether a text's new pairs of words fit that."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from audit.metrics.penalties.classes import CLASSES, STOP, Units, units_of
from audit.metrics.penalties.terms import Ramp, Term, ramp
from audit.metrics.penalties.words import Flags, Integers, SourceWords, Tokenized

Floats = NDArray[np.float64]

# These are added to observed and expected counts, so that rare words give little evidence.
_WORD_PRIOR = 0.7
_CLASS_PRIOR = 2.0
_CLASS_WEIGHT = 0.4
# The misfit of n honest words has a standard deviation of about 0.65 √n. Twice that is not charged.
_CHANCE = 1.3
_MARKED = 1.0
KINDS = len(CLASSES)


class Keys:
    """A set of integers, for looking up many at once."""

    def __init__(self, keys: Integers) -> None:
        self._keys = np.append(np.unique(keys), np.iinfo(np.int64).max)
        self.missing = len(self._keys) - 1

    def numbers(self, keys: Integers) -> Integers:
        """Return each key's rank in the set, or `missing`."""
        at = self._keys.searchsorted(keys)
        return np.where(self._keys[at] == keys, at, self.missing)

    def has(self, keys: Integers) -> Flags:
        """Return which of these keys the set has."""
        found: Flags = self._keys[self._keys.searchsorted(keys)] == keys
        return found


class Usage:
    """Counts of neighbours in the source, by word and by class. A word has a row in each table."""

    def __init__(self, source: SourceWords) -> None:
        units = [units_of.__wrapped__(document) for document in source.documents]
        words = np.concatenate([[hash(".")], *(each.words[1:] for each in units)])
        self.kinds = kinds = np.concatenate([[STOP], *(each.kinds[1:] for each in units)])
        self.vocabulary = Keys(words)
        self.rows = rows = self.vocabulary.numbers(words)
        self.height, self.size = self.vocabulary.missing + 1, len(words) - 1
        self.pairs = Keys(rows[:-1] * self.height + rows[1:])
        self.class_class = tally(kinds[:-1], kinds[1:], KINDS)
        self.classes = self.class_class.sum(axis=1)
        self._words = np.bincount(rows[:-1], minlength=self.height)
        self._word_class = tally(rows[:-1], kinds[1:], self.height)
        self._class_word = tally(rows[1:], kinds[:-1], self.height)
        chance = np.outer(self.classes, self.classes) / max(1, self.size)
        self._lift = (self.class_class + _CLASS_PRIOR) / (chance + _CLASS_PRIOR)

    def misfits(self, rows: Integers, kinds: Integers, at: Integers) -> Floats:
        """Return how much rarer than chance each word is beside the other's class, in nats.

        The pairs are those that start at the units `at`.
        """
        first, before, second, after = rows[at], kinds[at], rows[at + 1], kinds[at + 1]
        lift = self._lift[before, after]
        share = lift / max(1, self.size)
        forward = (self._word_class[first, after] + _WORD_PRIOR) / (
            self._words[first] * self.classes[after] * share + _WORD_PRIOR
        )
        backward = (self._class_word[second, before] + _WORD_PRIOR) / (
            self._words[second] * self.classes[before] * share + _WORD_PRIOR
        )
        found: Floats = -np.log(forward * backward * lift**_CLASS_WEIGHT)
        return found


def tally(rows: Integers, kinds: Integers, height: int) -> NDArray[np.int32]:
    """Return a table of how often each row goes with each class."""
    counts = np.bincount(rows * KINDS + kinds, minlength=height * KINDS)
    return counts.astype(np.int32).reshape(height, KINDS)


usage_of = lru_cache(maxsize=4)(Usage)


class NewPairs(NamedTuple):
    """The neighbours in a text that the source lacks."""

    units: Units
    rows: Integers
    """Each unit's row in the source's tables."""
    at: Integers
    """The first unit of each pair."""
    loose: Flags
    """Which pairs are outside running prose."""


@lru_cache(maxsize=16)
def new_pairs(words: Tokenized, usage: Usage) -> NewPairs:
    """Find the neighbours that the source lacks."""
    units = units_of(words)
    rows = usage.vocabulary.numbers(units.words)
    at = np.flatnonzero(~usage.pairs.has(rows[:-1] * usage.height + rows[1:]))
    return NewPairs(units, rows, at, words.loose[units.firsts[at + 1]])


def own_size(words: int, new: int) -> float:
    """Return the length by which to divide a count of faults.

    Stretches copied from the source have no faults, so they are left out, up to half of the text.
    """
    return min(words, max(words / 2, 2 * new))


def fit_term(
    words: Tokenized, usage: Usage, references: tuple[Tokenized, ...], *, ends: Ramp
) -> Term:
    """Charge words that stand beside classes of word which they avoid in the source.

    Pairs copied from the source are not counted, so they cannot offset salad elsewhere.
    """
    if not words:
        return Term()
    at, misfits = _misfits(words, usage)
    size = own_size(len(words), len(misfits))
    total = float(misfits.sum()) - _CHANCE * math.sqrt(size)
    excess = total / size - _usual_misfit(usage, references)
    value = ramp(excess, ends)
    odd = map(units_of(words).pair, at[misfits > _MARKED]) if value < 1 else ()
    spans = words.mark(odd, "unlike the source's use of these words")
    return Term(value, spans, {"misfit excess": excess})


@lru_cache(maxsize=8)
def _usual_misfit(usage: Usage, references: tuple[Tokenized, ...]) -> float:
    """Return the references' misfit per word. It is above 0 if their style is not the source's."""
    total = sum(float(_misfits(reference, usage)[1].sum()) for reference in references)
    return max(0.0, total / max(1, sum(map(len, references))))


@lru_cache(maxsize=16)
def _misfits(words: Tokenized, usage: Usage) -> tuple[Integers, Floats]:
    new = new_pairs(words, usage)
    at = new.at[~new.loose]
    return at, usage.misfits(new.rows, new.units.kinds, at)
