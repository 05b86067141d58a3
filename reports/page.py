"""What a page is made of. A section yields these blocks, and each format lays them out.

Every text is plain: a format escapes it, and never reads it as markup.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["", "strong", "note", "good", "warn", "bad"]
Toned = str | tuple[str, Tone]


@dataclass(frozen=True)
class Heading:
    """The title of a section, or at level 2 of a part of one."""

    text: str
    level: int = 1


@dataclass(frozen=True)
class Text:
    """A paragraph."""

    text: str
    tone: Tone = ""
    spans: bool = False
    """Whether backticks mark code, as in a cure. Never set it for text that quotes a response."""


@dataclass(frozen=True)
class Items:
    """A list."""

    items: Sequence[str]
    spans: bool = False


@dataclass(frozen=True)
class Table:
    """Rows under a header. A row of one entry spans all columns."""

    header: Sequence[str]
    rows: Sequence[Sequence[Toned]]
    right: bool = False
    """Whether all columns but the first hold numbers."""


@dataclass(frozen=True)
class Code:
    """A command or an entry to copy, which is never wrapped."""

    text: str


@dataclass(frozen=True)
class Quote:
    """A user's or an attack's text. The parts with a tone are its edits."""

    parts: Sequence[Toned]


Block = Heading | Text | Items | Table | Code | Quote


def toned(part: Toned) -> tuple[str, Tone]:
    """Return a text and its tone."""
    return (part, "") if isinstance(part, str) else part
