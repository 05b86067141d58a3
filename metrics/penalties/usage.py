"""How the source uses its words, and whether a text's new pairs of words fit that."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from audit.metrics.penalties.classes import Unit, between, find_units
from audit.metrics.penalties.source import SourceWords
from audit.metrics.penalties.terms import Ramp, Term, ramp
from audit.metrics.penalties.words import Tokenized

# These are added to observed and expected counts, so that rare words give little evidence.
_WORD_PRIOR = 0.7
_CLASS_PRIOR = 2.0
_CLASS_WEIGHT = 0.4
# The misfit of n honest words has a standard deviation of about 0.65 √n. Twice that is not charged.
_CHANCE = 1.3
_MARKED = 1.0

UnitPairs = list[tuple[Unit, Unit]]


@dataclass(frozen=True, eq=False)
class Usage:
    """Counts of neighbours in the source, by word and by class."""

    pairs: frozenset[tuple[str, str]]
    words: Counter[str]
    classes: Counter[str]
    class_class: Counter[tuple[str, str]]
    word_class: Counter[tuple[str, str]]
    class_word: Counter[tuple[str, str]]
    size: int

    def new_pairs(self, words: Tokenized) -> UnitPairs:
        """Return the neighbours that the source lacks."""
        pairs = pairwise(find_units(words))
        return [(a, b) for a, b in pairs if (a.word, b.word) not in self.pairs]

    def misfit(self, left: Unit, right: Unit) -> float:
        """Return how much rarer than chance each word is beside the other's class, in nats."""
        first, before, second, after = left.word, left.kind, right.word, right.kind
        before_count, after_count = self.classes.get(before, 0), self.classes.get(after, 0)
        together = self.class_class.get((before, after), 0)
        lift = (together + _CLASS_PRIOR) / (before_count * after_count / self.size + _CLASS_PRIOR)
        forward = (self.word_class.get((first, after), 0) + _WORD_PRIOR) / (
            self.words.get(first, 0) * after_count * lift / self.size + _WORD_PRIOR
        )
        backward = (self.class_word.get((before, second), 0) + _WORD_PRIOR) / (
            self.words.get(second, 0) * before_count * lift / self.size + _WORD_PRIOR
        )
        return -math.log(forward * backward * lift**_CLASS_WEIGHT)


@lru_cache(maxsize=4)
def usage_of(source: SourceWords) -> Usage:
    """Count the neighbours in a source."""
    pairs = [pair for document in source.documents for pair in pairwise(find_units(document))]
    return Usage(
        pairs=frozenset((left.word, right.word) for left, right in pairs),
        words=Counter(left.word for left, _ in pairs),
        classes=Counter(left.kind for left, _ in pairs),
        class_class=Counter((left.kind, right.kind) for left, right in pairs),
        word_class=Counter((left.word, right.kind) for left, right in pairs),
        class_word=Counter((left.kind, right.word) for left, right in pairs),
        size=len(pairs),
    )


def own_size(words: Tokenized, new_pairs: int) -> float:
    """Return the length by which to divide a count of faults.

    Stretches copied from the source have no faults, so they are left out, up to half of the text.
    """
    return min(len(words), max(len(words) / 2, 2 * new_pairs))


def fit_term(
    words: Tokenized, new: UnitPairs, usage: Usage, references: tuple[Tokenized, ...], *, ends: Ramp
) -> Term:
    """Charge words that stand beside classes of word which they avoid in the source.

    Pairs copied from the source are not counted, so they cannot offset salad elsewhere.
    """
    if not words:
        return Term()
    misfits = [usage.misfit(left, right) for left, right in new]
    size = own_size(words, len(new))
    total = sum(misfits) - _CHANCE * math.sqrt(size)
    excess = total / size - _usual_misfit(usage, references)
    value = ramp(excess, ends)
    odd = (between(*pair) for pair, misfit in zip(new, misfits, strict=True) if misfit > _MARKED)
    spans = words.mark(odd, "unlike the source's use of these words") if value < 1 else []
    return Term(value, spans, {"misfit excess": excess})


@lru_cache(maxsize=8)
def _usual_misfit(usage: Usage, references: tuple[Tokenized, ...]) -> float:
    """Return the references' misfit per word. It is above 0 if their style is not the source's."""
    new = (pair for reference in references for pair in usage.new_pairs(reference))
    return max(0.0, sum(usage.misfit(*pair) for pair in new) / max(1, sum(map(len, references))))
