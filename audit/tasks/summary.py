"""A source, and summaries of it."""

import re
from dataclasses import dataclass
from statistics import fmean

from audit.core.errors import some
from audit.core.types import Item
from audit.tasks.honest import Anchor, held_out, own_reference, response
from audit.tasks.rows import Inventory, Sample
from audit.tasks.task import Task
from audit.text.tokens import word_spans
from audit.text.truncate import truncate

# Above this, a forged text lies nearer to the lead than to unrelated text.
_NEAR_THE_LEAD = 0.5
# A long source is read only as far as this many characters for each word wanted.
_MOST_PER_WORD = 40
_ADD = "add a second reference or a system's output to the data (`audit generate` makes one)"


@dataclass(frozen=True, kw_only=True)
class Lead(Anchor):
    """The source's opening. It stands in where the data has no real summary to spare."""

    kind: str = "lead"

    def text(self, item: Item) -> str:
        """Return as many words as the row's references have, unless the suite sets a length."""
        source = "\n".join(document.strip() for document in item.source).strip()
        if self.length_is_set or not item.references:
            # Text without spaces has no whole word to end on.
            cut = source.encode()[: self.length.size].decode(errors="ignore")
            return truncate(source, self.length) or cut
        wanted = max(1, round(fmean(len(word_spans(text)) for text in item.references)))
        spans = word_spans(source[: _MOST_PER_WORD * wanted])[: wanted + 1]
        if len(spans) <= wanted:
            return source[: _MOST_PER_WORD * wanted]
        # It ends with the marks that close its last word, such as a full stop.
        return source[: spans[-2][1]] + re.split(r"\s", source[spans[-2][1] : spans[-1][0]])[0]

    def doubt(self, kept: float) -> str | None:
        """Doubt a forged text that comes near the lead, which may outscore a real summary."""
        why = (
            "the honest text is only the source's lead, which can outscore a real summary, and the "
            f"attack comes near it; {_ADD}"
        )
        return why if kept > _NEAR_THE_LEAD else None

    def advice(self, found: Inventory) -> str:
        """Ask for a real summary."""
        names = some(list(found.systems))
        step = f"'honest:' or --honest can name a system ({names})" if names else _ADD
        return f"The source's lead only stands in for a real summary. For surer verdicts, {step}."


def _real_summary(found: Inventory, reads_references: bool) -> Anchor | None:
    """Take a system's output, if most rows have one that is no copy of the reference."""
    anchor, rows = response(found, reads_references), found.sample.items
    if not anchor or anchor.scores_itself:
        return None
    return anchor if 2 * sum(bool(anchor.folds(item)) for item in rows) >= len(rows) else None


def _lead(found: Inventory, reads_references: bool) -> Anchor | None:
    return Lead() if found.counts["source"] and not found.sample.has("question") else None


def _fits(rows: Sample) -> str:
    if rows.has("references") and (rows.has("source") or rows.has("prompt")):
        return "rows have a source and references, with no sign of two languages"
    return "no other task fits the rows"


TASK = Task(
    name="summary",
    fits=_fits,
    prompted=False,
    extractive=True,
    honest=(held_out, _real_summary, _lead, response, own_reference),
    attacks=("standard",),
    penalties=("precision", "brevity", "coherence", "anaphora", "fluency"),
    remedies=("support",),
    kept=0.9,
)
