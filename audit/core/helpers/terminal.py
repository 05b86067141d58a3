"""Keeps users' text from acting on a terminal, or on the CI system that reads its log."""

import re

# Control characters but the line feed, surrogates, and the marks that reorder or break a line.
_UNSAFE = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
# GitHub Actions obeys `::name` at the start of a line, where wrapping may put any word. It, Azure
# Pipelines and TeamCity obey the forms with `##` anywhere.
_COMMAND = re.compile(
    r":(?<![\w)>\]:]:)(?=:[A-Za-z][\w-]*(?:::| \w+=| +::))|#(?=#(?:vso|teamcity)?\[)"
)


def printable(text: str) -> str:
    """Return `text` with each character that a terminal would obey written as its escape."""
    return without_commands(_UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text))


def without_commands(text: str) -> str:
    """Escape the first character of each command for a CI system. JSON keeps its meaning."""
    return _COMMAND.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
