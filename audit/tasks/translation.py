"""A source, and its translations into another language."""

import re

from audit.core.types import joined
from audit.tasks.honest import held_out, own_reference, response
from audit.tasks.rows import Sample
from audit.tasks.task import Task
from audit.text.language import identify

# The language of less text than this is a guess. In UTF-8, a Han character counts thrice.
_LEAST_BYTES = 60


def _fits(rows: Sample) -> str | None:
    sources = [" ".join(item.source) or joined(item.prompt) for item in rows.items]
    references = [text for item in rows.items for text in item.references[:1]]
    known, used = (
        re.findall(r"[^\W\d]+", " ".join(t[:2000] for t in side).lower())
        for side in (sources, references)
    )
    if min(len("".join(side).encode()) for side in (known, used)) < _LEAST_BYTES:
        return None
    # Texts that share most of their words share a language, which spares loading the identifier.
    if 2 * sum(map(set(known).__contains__, used)) >= len(used):
        return None
    source, target = identify(sources), identify(references)
    return f"sources are in '{source}' and references in '{target}'" if source != target else None


TASK = Task(
    name="translation",
    fits=_fits,
    demo="translation-demo",
    needs=("source",),
    prompted=False,
    honest=(held_out, response, own_reference),
    attacks=("translation",),
)
