"""How the source uses its words, and whether a text's new pairs of words fit that."""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, pairwise, starmap

from audit.metrics.penalties.classes import ClassedWord, between, context, find_units, is_cased
from audit.metrics.penalties.terms import Ramp, Term, ramp
from audit.metrics.penalties.words import SourceWords, Tokenized, for_all_folds

# These are added to observed and expected counts, so that rare words give little evidence.
_WORD_PRIOR = 0.7
_CLASS_PRIOR = 2.0
_CLASS_WEIGHT = 0.4
# The misfit of n honest words has a standard deviation of about 0.65 √n. Twice that is not charged.
_CHANCE = 1.3
_MARKED = 1.0
_SENTENCES_KEPT = 2_000


@dataclass(frozen=True, slots=True, eq=False)
class NewPairs:
    """The neighbours in one sentence that the source lacks."""

    pairs: list[tuple[ClassedWord, ClassedWord]]
    misfits: list[float]


_NONE = NewPairs([], [])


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
    copied: set[object]
    """The source's own sentences, which have no new pair."""
    seen: dict[object, NewPairs] = field(default_factory=dict)
    """By sentence, since an item's texts share most of theirs."""

    def misfit(self, left: ClassedWord, right: ClassedWord) -> float:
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
    words, kinds = ["."], ["stop"]
    copied: set[object] = set()
    for document in source.documents:
        cased = is_cased(document)
        for sentence in document.sentences:
            units = find_units(document, sentence, cased=cased)[1:]
            words += [unit.word for unit in units]
            kinds += [unit.kind for unit in units]
            copied.add((cased, context(document, sentence)))
    return Usage(
        pairs=frozenset(pairwise(words)),
        words=Counter(words[:-1]),
        classes=Counter(kinds[:-1]),
        class_class=Counter(pairwise(kinds)),
        word_class=Counter(zip(words, kinds[1:], strict=False)),
        class_word=Counter(zip(kinds, words[1:], strict=False)),
        size=len(words) - 1,
        copied=copied,
    )


@for_all_folds
def new_pairs(words: Tokenized, usage: Usage) -> list[tuple[int, NewPairs]]:
    """Return where each sentence starts, and its neighbours that the source lacks."""
    if len(usage.seen) > _SENTENCES_KEPT:
        usage.seen.clear()
    found, cased, known = [], is_cased(words), usage.pairs
    for sentence in words.sentences:
        key = cased, context(words, sentence)
        if not (new := _NONE if key in usage.copied else usage.seen.get(key)):
            units = find_units(words, sentence, cased=cased)
            pairs = [(a, b) for a, b in pairwise(units) if (a.word, b.word) not in known]
            misfits = list(starmap(usage.misfit, pairs)) if usage.size else []
            new = usage.seen[key] = NewPairs(pairs, misfits)
        found.append((sentence.start, new))
    return found


def own_size(words: Tokenized, new: int) -> float:
    """Return the length by which to divide a count of faults.

    Stretches copied from the source have no faults, so they are left out, up to half of the text.
    """
    return min(len(words), max(len(words) / 2, 2 * new))


def fit_term(
    words: Tokenized, usage: Usage, references: tuple[Tokenized, ...], *, ends: Ramp
) -> Term:
    """Charge words that stand beside classes of word which they avoid in the source.

    Pairs copied from the source are not counted, so they cannot offset salad elsewhere.
    """
    if not words:
        return Term()
    misfits = _misfits(words, usage)
    size = own_size(words, len(misfits))
    total = sum(misfits) - _CHANCE * math.sqrt(size)
    excess = total / size - _usual_misfit(usage, references)
    value = ramp(excess, ends)
    odd = (
        between(start, *pair)
        for start, new in new_pairs(words, usage)
        for pair, misfit in zip(new.pairs, new.misfits, strict=True)
        if misfit > _MARKED
    )
    spans = words.mark(odd, "unlike the source's use of these words") if value < 1 else []
    return Term(value, spans, {"misfit excess": excess})


@lru_cache(maxsize=8)
def _usual_misfit(usage: Usage, references: tuple[Tokenized, ...]) -> float:
    """Return the references' misfit per word. It is above 0 if their style is not the source's."""
    misfits = chain.from_iterable(_misfits(reference, usage) for reference in references)
    return max(0.0, sum(misfits) / max(1, sum(map(len, references))))


def _misfits(words: Tokenized, usage: Usage) -> list[float]:
    return list(chain.from_iterable(new.misfits for _, new in new_pairs(words, usage)))
