"""A source's words and n-grams, cached for all the attacks on an item."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from audit.core.types import Documents
from audit.text.lexicon import rouge_stopwords
from audit.text.stem import stem
from audit.text.tokens import whole_words

Gram = tuple[str, ...]


@lru_cache(maxsize=4)
def read(source: Documents, stems: bool, no_stopwords: bool) -> Sequence[str]:
    """Return the words of all the documents, adapted to ROUGE's settings."""
    if not stems and not no_stopwords:
        return whole_words("\n".join(source))
    return adapt(read(source, False, False), stems=stems, no_stopwords=no_stopwords)


def adapt(words: Sequence[str], *, stems: bool, no_stopwords: bool) -> list[str]:
    """Return `words` without what ROUGE ignores, spelled so that it still reads them the same."""
    dropped = rouge_stopwords() if no_stopwords else frozenset()
    words = [word for word in words if word not in dropped]
    if not stems:
        return words
    stem_of = {word: stem(word) if word.isascii() else word for word in dict.fromkeys(words)}
    spelling: dict[str, str] = {}
    for word in sorted(stem_of, key=len):
        root = stem_of[word]
        if root not in spelling:
            # ROUGE stems the summary too, and a stem may change again or be a stop word.
            stable = root == word or (stem(root) == root and root not in dropped)
            spelling[root] = root if stable else word
    return [spelling[stem_of[word]] for word in words]


def count_grams(words: Sequence[str], order: int) -> Counter[Gram]:
    """Count the n-grams of `words`. The keys are in order of first occurrence."""
    return Counter(zip(*(words[skip:] for skip in range(order)), strict=False))


@lru_cache(maxsize=4)
def source_grams(
    source: Documents, order: int, stems: bool, no_stopwords: bool
) -> Mapping[Gram, int]:
    """Count the n-grams of the source as `read` gives it."""
    return count_grams(read(source, stems, no_stopwords), order)
