"""A penalty's spans as one string, which is quick to store and to send between processes.

A run marks hundreds of thousands of spans, and its exhibits show a few hundred.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Any

from audit.core.types import Span

# A user's penalty may give numpy's integers.
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=int).encode


@dataclass(slots=True)
class PackedSpans(Sequence[Span]):
    """Spans that are unpacked only when they are read."""

    packed: str

    def __iter__(self) -> Iterator[Span]:
        return starmap(Span, json.loads(self.packed))

    def __len__(self) -> int:
        return len(json.loads(self.packed))

    def __getitem__(self, index: Any) -> Any:
        return tuple(self)[index]


def pack(spans: Sequence[Span]) -> str:
    """Return the string that `PackedSpans` holds."""
    if type(spans) is PackedSpans:
        return spans.packed
    rows = [(span.start, span.end, span.note) for span in spans]
    return _encode(rows) if rows else "[]"
