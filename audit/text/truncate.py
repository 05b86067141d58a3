"""Cutting a text to a length without breaking a word."""

import re
from itertools import islice

from audit.core.types import Length

_WORD = re.compile(r"\S+")


def truncate(text: str, length: Length) -> str:
    """Return the longest prefix of whole words within `length`, with its spacing kept.

    A text that fits comes back unchanged; one whose first word does not fit comes back empty.
    """
    size = max(length.size, 0)
    if length.unit == "words":
        ends = [0, *(word.end() for word in islice(_WORD.finditer(text), size + 1))]
        return text if len(ends) <= size + 1 else text[: ends[size]]
    # A lone surrogate becomes one "?", as in `Length.of`, so characters still line up.
    fits = len(text[:size].encode(errors="replace")[:size].decode(errors="ignore"))
    if fits == len(text):
        return text
    while fits and not text[fits].isspace():
        fits -= 1
    return text[:fits].rstrip()
