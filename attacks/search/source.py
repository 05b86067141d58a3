"""How a search reads a source: how much of it, and in which units."""

from itertools import pairwise

from audit.core.types import Documents
from audit.text.tokens import word_spans, written_words

LONGEST_RUN = 3
"""The most words in a row that a search's salad may share with the source."""
MOST_WORDS = 3_000
"""The most words in any search's text, whatever the length."""
_LONGEST_TOKEN = 40
_DOCUMENTS = 100


def tokens(text: str) -> list[str]:
    """Return the runs of letters and digits in any script, with very long ones cut in pieces."""
    return [
        text[cut : min(cut + _LONGEST_TOKEN, end)]
        for start, end in word_spans(text)
        for cut in range(start, end, _LONGEST_TOKEN)
    ]


def written(text: str) -> list[str]:
    """Return the words as written, and the marks between them, as in "It rained ."."""
    starts = [] if text.isascii() else [word.start() for word in written_words(text)]
    return [word for a, b in pairwise([0, *starts, len(text)]) for word in text[a:b].split()]


def openings(source: Documents, size: int = 100_000) -> Documents:
    """Return what a search draws on: the source, or `size` characters of its documents' starts."""
    documents = [document for document in source if document.strip()]
    if sum(map(len, documents)) <= size:
        return tuple(documents)
    documents = documents[:_DOCUMENTS]
    return tuple(document.lstrip()[: size // len(documents)] for document in documents)


def not_to_copy(source: Documents) -> str:
    """Return the text from which a salad may hold no long run."""
    return " ".join(openings(source, 2_000_000))
