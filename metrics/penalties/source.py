"""The source's words, found once for all the texts of an item."""

from dataclasses import dataclass
from functools import lru_cache

from audit.core.types import Documents
from audit.metrics.penalties.words import Tokenized, split

# Reading more of a source would barely change its statistics, and would cost time and memory.
_MOST_CHARACTERS = 300_000


@dataclass(frozen=True, eq=False)
class SourceWords:
    """The documents that have any words. Caches are keyed by this object's identity."""

    documents: tuple[Tokenized, ...]
    notes: tuple[str, ...]


@lru_cache(maxsize=4)
def read_source(source: Documents, english: bool) -> SourceWords:
    """Split a source as its candidates are split. Of a huge one, read each document's opening."""
    size = sum(map(len, source))
    notes: tuple[str, ...] = ()
    if size > _MOST_CHARACTERS:
        source = tuple(text[: len(text) * _MOST_CHARACTERS // size] for text in source)
        notes = (f"Only {_MOST_CHARACTERS:,} characters of the source were read.",)
    documents = (split(text, english=english) for text in source)
    return SourceWords(tuple(words for words in documents if words.tokens), notes)
