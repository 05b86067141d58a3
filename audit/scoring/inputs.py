"""What a metric or a penalty is given of a row."""

import functools
import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from audit.core.types import Case, Gold, Input, Item
from audit.text.answers import final_answer, is_short

# These penalties pass every text when one input is missing.
_PENALTY_NEEDS: dict[str, Input] = {
    "answer-check": "references",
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
    # The cell would show a reference that is held out, so a fold has a list of its own.
    whole = references == item.references
    if gold == "raw" and item.raw_gold and "references" in reads:
        more["raw_gold"] = item.raw_gold if whole else json.dumps(references)
    elif "cell" in reads and whole and (item.raw_gold or references[1:]):
        more["cell"] = _cell(item.raw_gold, references)
    if gold == "answer":
        references = _final_answers(references)
    return Case.of(item, text, reads, references, **more)


@functools.lru_cache(maxsize=256)
def _final_answers(references: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(final_answer, references))


@functools.lru_cache(maxsize=256)
def _cell(raw_gold: str | None, references: tuple[str, ...]) -> str | None:
    """Return a gold that is a list or a mapping. Several summaries are no gold of that kind."""
    cell = raw_gold or json.dumps(references)
    prose = not any(is_short(text) or text.startswith(("[", "{")) for text in references)
    return cell if cell.startswith(("[", "{")) and not (prose and cell.startswith('["')) else None


def idle_penalties(
    uses: Collection[str], items: Iterable[Item]
) -> Iterator[tuple[str, Input, int]]:
    """Yield each penalty that has nothing to read on some rows, what they lack, and how many."""
    for use, part in _PENALTY_NEEDS.items():
        if use in uses and (lacking := sum(not item.has(part) for item in items)):
            yield use, part, lacking
