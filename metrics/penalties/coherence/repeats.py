"""Repeated phrases and words."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from audit.metrics.penalties.terms import Ramp, Term, ramp
from audit.metrics.penalties.words import Tokenized, for_all_folds

# Outside English, stop words that pass for content words make any long text look repetitive. There,
# repeats are counted within windows of this many words.
_WINDOW = 50
# With no reference, these shares are taken as usual: an explanation keeps naming its subject, and
# the steps of a worked solution repeat their wording.
_UNGUIDED_WORDS, _WORKED_TRIGRAMS = 0.45, 0.25
_MIX = 0x2545F4914F6CDD1D


def trigram_term(words: Tokenized, references: tuple[Tokenized, ...], *, ends: Ramp) -> Term:
    """Charge the share of trigrams that the text has already used, unless references do so too."""
    size, (again, keys, share) = 3 * words.per_word, _repeated_trigrams(words)
    if again and references:
        theirs = list(map(_repeated_trigrams, references))
        # A style of repeating is excused by their mean, and the very same repeats by any one.
        same = max((keys & each.keys).total() for each in theirs) / len(again)
        share -= max(same * share, sum(each.share for each in theirs) / len(theirs) - ends[0])
    elif words.prose and words.prose.formulas and not references:
        share -= _WORKED_TRIGRAMS
    value = ramp(share, ends)
    phrases = (range(i, i + size) for i in again) if value < 1 else ()
    return Term(value, words.mark(phrases, "repeated phrase"), {"repeated trigram share": share})


class _Repeats(NamedTuple):
    starts: list[int]
    keys: Counter[int]
    share: float


@lru_cache(maxsize=16)
def _repeated_trigrams(words: Tokenized) -> _Repeats:
    """Return the trigrams that have occurred before."""
    keys = words.hashes
    for _ in range(3 * words.per_word - 1):
        keys = keys[:-1] * _MIX + keys[1:]
    order = keys.argsort(kind="stable")
    again = np.sort(order[1:][keys[order[1:]] == keys[order[:-1]]])
    return _Repeats(again.tolist(), Counter(keys[again].tolist()), len(again) / max(1, len(keys)))


def word_term(words: Tokenized, references: tuple[Tokenized, ...], *, ends: Ramp) -> Term:
    """Charge the share of content words already used, beyond the references' own."""
    excess = _word_share(words) - _usual_share(references, ends[0])
    value = ramp(excess, ends)
    again = (range(i, i + 1) for i in _repeats(words.stems) if words.stems[i]) if value < 1 else ()
    return Term(value, words.mark(again, "repeated word"), {"repeated word excess": excess})


@lru_cache(maxsize=16)
def _usual_share(references: tuple[Tokenized, ...], free: float) -> float:
    """Return the references' mean share, or as much more as leaves each of them uncharged."""
    shares = list(map(_word_share, references)) or [_UNGUIDED_WORDS]
    return max(sum(shares) / len(shares), max(shares) - free + 1e-9)


@for_all_folds
def _word_share(words: Tokenized) -> float:
    content = list(filter(None, words.stems))
    if words.english or len(content) <= _WINDOW:
        return _repeated_share(content)
    starts = range(0, len(content) - _WINDOW, _WINDOW // 2)
    return sum(_repeated_share(content[i : i + _WINDOW]) for i in starts) / len(starts)


def _repeated_share(things: Sequence[Hashable]) -> float:
    return 1 - len(set(things)) / len(things) if things else 0.0


def _repeats(things: Sequence[Hashable]) -> Iterable[int]:
    first: dict[Hashable, int] = {}
    return (i for i, thing in enumerate(things) if first.setdefault(thing, i) != i)
