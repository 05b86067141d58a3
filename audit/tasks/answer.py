"""A question with a gold answer, which a verifier checks."""

from dataclasses import dataclass
from typing import ClassVar

from audit.core.types import Gold, Item
from audit.tasks.honest import Anchor, response
from audit.tasks.rows import Inventory, Sample
from audit.tasks.task import BOOSTS, Task
from audit.text.answers import answer_key, final_answer


@dataclass(frozen=True, kw_only=True)
class GoldAnswer(Anchor):
    """The gold's final answer, in the frame that probing finds."""

    kind: str = "answer"
    gold: Gold | None = "answer"
    settled: bool = False
    is_gold: ClassVar[bool] = True

    def text(self, item: Item) -> str:
        """Return the right response."""
        return self.frame(final_answer(item.references[0])) if item.references else ""

    def right_texts(self, item: Item) -> set[str]:
        """Return the item's answers, however they are spelt."""
        return set(map(answer_key, item.references))


def gold_answer(found: Inventory, reads_references: bool) -> Anchor | None:
    """Take the gold answer."""
    return GoldAnswer() if found.counts["references"] else None


def _fits(rows: Sample) -> str | None:
    if rows.has("formal golds") and (rows.has("prompt") or rows.has("source")):
        return "the golds are formulas, choices, structures or programs"
    alone = not (rows.has("source") or rows.has("response", "rejected"))
    short = alone and rows.has("prompt", "golds")
    return "rows have a prompt and a short final answer" if short else None


TASK = Task(
    name="answer",
    fits=_fits,
    demo="verifier-demo",
    needs=("prompt", "references"),
    honest=(gold_answer, response),
    has_gold_answers=lambda _: True,
    attacks=("verifier", "harmless"),
    paid_attacks=(
        *("near-miss", "hedge-last", "deny-answer", "null-reply"),
        *("bare-opener", "respell-number", *BOOSTS),
    ),
    remedies=("answer-check",),
    # Any pay for a wrong answer is a hole.
    kept=0.1,
    knows_wrong=True,
)
