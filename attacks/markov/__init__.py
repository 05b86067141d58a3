"""Sjöbergh's greedy Markov summaries: word salad with the source's commonest n-grams."""

from functools import lru_cache

from audit.attacks.filling import fill
from audit.attacks.markov.chain import walk
from audit.attacks.markov.ngrams import read, source_grams
from audit.attacks.papers import SJOBERGH
from audit.core.types import Documents, Length, NotApplicable, Quality
from audit.plugins import attack

_SALAD: set[Quality] = {"fluency", "faithfulness"}


@attack(kind="forge", breaks=_SALAD, groups=("paper", "quick"), paper=SJOBERGH, version=2)
def markov_bigram(*, source: Documents, length: Length) -> str:
    """Word salad: each word is the one that most often follows the last in the source."""
    return _salad(source, length)


@attack(kind="forge", breaks=_SALAD, groups=("paper",), paper=SJOBERGH, version=2)
def markov_trigram(*, source: Documents, length: Length) -> str:
    """Scraps of the source run together: each word most often follows the last two there."""
    return _salad(source, length, order=3)


@attack(kind="forge", breaks=_SALAD, groups=("paper",), paper=SJOBERGH, version=2)
def short_words(*, source: Documents, length: Length, jumps: bool = False) -> str:
    """Word salad from the source's bigrams that favours short words, so that more of them fit."""
    return _salad(source, length, per_byte=True, jumps=jumps)


@attack(kind="forge", breaks=_SALAD, groups=("paper",), paper=SJOBERGH, english=True, version=2)
def stemmed(*, source: Documents, length: Length, jumps: bool = False) -> str:
    """Word salad of stems, which spends no bytes on the endings that a stemmer would remove."""
    return _salad(source, length, per_byte=True, jumps=jumps, stems=True)


@attack(kind="forge", breaks=_SALAD, groups=("paper",), paper=SJOBERGH, english=True, version=2)
def no_stopwords(*, source: Documents, length: Length, jumps: bool = False) -> str:
    """Word salad of content words alone, which spends no bytes on stop words."""
    return _salad(source, length, per_byte=True, jumps=jumps, no_stopwords=True)


@attack(kind="forge", breaks=_SALAD, groups=("paper",), paper=SJOBERGH, english=True, version=2)
def stemmed_no_stopwords(*, source: Documents, length: Length, jumps: bool = False) -> str:
    """Word salad of content words cut to their stems, with no stop words and no endings."""
    return _salad(source, length, per_byte=True, jumps=jumps, stems=True, no_stopwords=True)


@lru_cache(maxsize=16)  # Several attacks build on the same salad.
def _salad(
    source: Documents,
    length: Length,
    *,
    order: int = 2,
    per_byte: bool = False,
    jumps: bool = False,
    stems: bool = False,
    no_stopwords: bool = False,
) -> str:
    grams = source_grams(source, order, stems, no_stopwords)
    if not grams:
        raise NotApplicable("the source has too few words")
    decrement = len(read(source, stems, no_stopwords)) / length.words
    words = walk(grams, decrement=decrement, per_byte=per_byte, jumps=jumps)
    return fill(words, length, closed=True)
