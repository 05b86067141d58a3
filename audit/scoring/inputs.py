"""What a metric or a penalty is given of a row."""

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from audit.core.types import Case, Gold, Input, Item
from audit.text.answers import final_answer

# These penalties pass every text when one input is missing.
_PENALTY_NEEDS: dict[str, Input] = {
    "brevity": "references",
    "precision": "references",
    "support": "source",
}


def case_of(
    item: Item,
    text: str,
    reads: frozenset[Input],
    references: tuple[str, ...] | None = None,
    *,
    gold: Gold | None = None,
    **more: Any,
) -> Case:
    """Return a text as a case whose references, by default the row's, have the form `gold`."""
    references = item.references if references is None else references
    if gold == "answer":
        references = tuple(map(final_answer, references))
    elif gold == "raw" and item.raw_gold and "references" in reads:
        # The cell would show a reference that is held out, so a fold has a list of its own.
        whole = references == item.references
        more["raw_gold"] = item.raw_gold if whole else json.dumps(references)
    return Case.of(item, text, reads, references, **more)


def idle_penalties(
    uses: Collection[str], items: Iterable[Item]
) -> Iterator[tuple[str, Input, int]]:
    """Yield each penalty that has nothing to read on some rows, what they lack, and how many."""
    for use, part in _PENALTY_NEEDS.items():
        if use in uses and (lacking := sum(not item.has(part) for item in items)):
            yield use, part, lacking
