"""The words of a text that can be moved or dropped."""

import re
import unicodedata
from collections.abc import Iterator

from audit.text.sentences import sentence_spans
from audit.text.tokens import written_words


def inner_words(text: str) -> Iterator[list[re.Match[str]]]:
    """Yield, for each sentence, the words that can move or go with no other trace.

    That leaves out the first word, which holds the capital, and words that touch punctuation.
    """
    for span in sentence_spans(text):
        yield [word for word in written_words(text, *span)[1:] if _is_bare(word[0])]


def _is_bare(word: str) -> bool:
    # A hash sign belongs to a tag or a placeholder for a name.
    return word not in {"n't", "n’t"} and all(
        edge == "#" or unicodedata.category(edge)[0] in "LMN" for edge in (word[0], word[-1])
    )
