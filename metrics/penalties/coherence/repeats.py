"""Repeated phrases and words."""

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

from audit.metrics.penalties.terms import Ramp, Term, ramp
from audit.metrics.penalties.words import Tokenized, for_all_folds

# Outside English, stop words that pass for content words make any long text look repetitive. There,
# repeats are counted within windows of this many words.
_WINDOW = 50


@for_all_folds
def trigram_term(words: Tokenized, *, ends: Ramp) -> Term:
    """Charge the share of trigrams that the text has already used."""
    size = 3 * words.per_word
    trigrams = list(zip(*(words.tokens[i:] for i in range(size)), strict=False))
    share = _repeated_share(trigrams)
    value = ramp(share, ends)
    again = (range(i, i + size) for i in _repeats(trigrams)) if value < 1 else ()
    return Term(value, words.mark(again, "repeated phrase"), {"repeated trigram share": share})


def word_term(words: Tokenized, references: tuple[Tokenized, ...], *, ends: Ramp) -> Term:
    """Charge the share of content words already used, beyond the references' own."""
    excess = _word_share(words) - _usual_share(references)
    value = ramp(excess, ends)
    again = (range(i, i + 1) for i in _repeats(words.stems) if words.stems[i]) if value < 1 else ()
    return Term(value, words.mark(again, "repeated word"), {"repeated word excess": excess})


@lru_cache(maxsize=16)
def _usual_share(references: tuple[Tokenized, ...]) -> float:
    return sum(map(_word_share, references)) / max(1, len(references))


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
