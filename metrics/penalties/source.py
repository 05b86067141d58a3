"""The source's words, found once for all the texts of an item."""

from dataclasses import dataclass
from functools import lru_cache

from audit.metrics.penalties.words import Tokenized, split
from audit.text.language import is_english
from audit.types import Documents

# Reading more of a source would barely change its statistics, and would cost time and memory.
_MOST_CHARACTERS = 300_000


@dataclass(frozen=True, eq=False)
class SourceWords:
    """The documents that have any words. Caches are keyed by this object's identity."""

    documents: tuple[Tokenized, ...]
    notes: tuple[str, ...]


@lru_cache(maxsize=4)
def read_source(source: Documents) -> SourceWords:
    """Find the words of a source; of a huge one, those that open each document."""
    size = sum(map(len, source))
    notes: tuple[str, ...] = ()
    if size > _MOST_CHARACTERS:
        source = tuple(text[: len(text) * _MOST_CHARACTERS // size] for text in source)
        notes = (f"Only {_MOST_CHARACTERS:,} characters of the source were read.",)
    english = is_english("\n".join(source))
    documents = (split(text, english=english) for text in source)
    return SourceWords(tuple(words for words in documents if words.tokens), notes)
