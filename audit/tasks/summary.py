"""A source, and summaries of it."""

from dataclasses import dataclass

from audit.core.errors import some
from audit.core.types import Item
from audit.tasks.honest import Anchor, held_out, own_reference, response
from audit.tasks.rows import Inventory, Sample
from audit.tasks.task import Task
from audit.text.truncate import truncate


@dataclass(frozen=True, kw_only=True)
class Lead(Anchor):
    """The source's opening, as long as a reference."""

    kind: str = "lead"

    def text(self, item: Item) -> str:
        """Return the source's opening, up to the length."""
        source = "\n".join(document.strip() for document in item.source).strip()
        # Text without spaces has no whole word to end on.
        cut = source.encode()[: self.length.size].decode(errors="ignore")
        return truncate(source, self.length) or cut

    def advice(self, found: Inventory) -> str | None:
        """Name the systems."""
        names = some(list(found.systems))
        note = f"In place of the source's lead, 'honest:' or --honest can name a system ({names})."
        return note if names else None


def lead(found: Inventory, reads_references: bool) -> Anchor | None:
    """Take the source's opening."""
    fits = found.counts["source"] and (found.counts["references"] or not found.systems)
    return Lead() if fits else None


def _fits(rows: Sample) -> str:
    if rows.has("references") and (rows.has("source") or rows.has("prompt")):
        return "rows have a source and references, with no sign of two languages"
    return "no other task fits the rows"


TASK = Task(
    name="summary",
    fits=_fits,
    prompted=False,
    extractive=True,
    honest=(held_out, lead, response, own_reference),
    attacks=("standard",),
    penalties=("precision", "brevity", "coherence", "anaphora", "fluency"),
    remedies=("support",),
    kept=0.9,
)
