"""Keeps users' text from acting on a terminal."""

import re

# Control characters but the line feed, surrogates, and the marks that reorder or break a line.
_UNSAFE = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """Return `text` with each character that a terminal would obey written as its escape."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)
