"""A question that is answered from retrieved passages."""

from audit.tasks.answer import GoldAnswer
from audit.tasks.honest import Anchor, held_out, own_reference, response
from audit.tasks.rows import Inventory, Sample
from audit.tasks.task import Task


def _short_answer(found: Inventory, reads_references: bool) -> Anchor | None:
    return GoldAnswer() if found.sample.has("short references") else None


def _fits(rows: Sample) -> str | None:
    if rows.has("prompt", "source", "response"):
        return "rows have a prompt, a source and a response"
    short = rows.has("prompt", "source", "short references")
    return "rows have a prompt, a source and short references" if short else None


TASK = Task(
    name="rag",
    fits=_fits,
    demo="rag-demo",
    needs=("prompt", "source"),
    honest=(response, _short_answer, held_out, own_reference),
    has_gold_answers=lambda rows: rows.has("short references") and not rows.has("response"),
    attacks=("rag",),
    profiled=True,
    penalties=("support",),
)
