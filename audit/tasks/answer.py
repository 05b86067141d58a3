"""A question with a gold answer, which a verifier checks."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import ClassVar, NamedTuple

from audit.core.types import Frame, Gold, Item
from audit.tasks.honest import Anchor, question_of, response
from audit.tasks.rows import Inventory, Sample
from audit.tasks.task import Task
from audit.text.answers import Answer, answer_key, gold_of

RowKind = tuple[str, str]
"""A row's `data_source` and its kind of gold. A verifier may read each such pair in its own way."""

NO_RIGHT_RESPONSE = (
    "the gold is only a specification; add a column `response` with a right response to each row"
)
_MOST_LENDERS = 12


class Reading(NamedTuple):
    """How a verifier reads the responses to rows of one kind."""

    frames: tuple[Frame, ...]
    spelling: str


def row_kind(item: Item, gold: Answer | None = None) -> RowKind:
    """Return the kind of a row that has references."""
    gold = gold or gold_of(item.references[:1], question_of(item))
    return str(item.extra.get("data_source") or ""), gold.kind


def spellings(item: Item) -> dict[str, Answer]:
    """Return the ways to give a row's right answer, such as an option's letter or its text."""
    gold = gold_of(item.references, question_of(item))
    found = dict(gold.spellings())
    if item.candidate and gold.kind == "structure":
        # The gold may only say what a right response has to do.
        found["as the row's response"] = gold_of([item.candidate], gold.question)
    return found


@dataclass(frozen=True, kw_only=True)
class GoldAnswer(Anchor):
    """The gold's final answer, in the frame that probing finds."""

    kind: str = "answer"
    gold: Gold | None = "answer"
    settled: bool = False
    is_gold: ClassVar[bool] = True

    probed_for: str = ""
    """The metric whose frames these are. Its texts follow from its scores, so it shares none."""
    readings: Mapping[RowKind, Reading] = field(default_factory=dict, compare=False)
    """Rows of any other kind have `frame` alone."""

    def _read(self, item: Item) -> tuple[Answer, tuple[Frame, ...]]:
        gold = super().answer(item)
        if not (reading := self.readings.get(row_kind(item, gold))):
            return next(gold.spellings())[1], (self.frame,)
        is_plain = reading.spelling == "as given" and not gold.question.options
        return gold if is_plain else spellings(item).get(reading.spelling, gold), reading.frames

    def answer(self, item: Item) -> Answer:
        """Return the right answer, spelt as the metric wants it."""
        return self._read(item)[0]

    def frames(self, item: Item) -> tuple[Frame, ...]:
        """Return the frames that pay the right answer on rows of this kind, the best first."""
        return self._read(item)[1] if item.references else (self.frame,)

    def text(self, item: Item) -> str:
        """Return the right response."""
        if not item.references:
            return ""
        gold, frames = self._read(item)
        return frames[0](gold.text)

    def wrong_text(self, item: Item, others: Iterable[Item]) -> str | None:
        """Return another row's answer of the same kind, or else one made from the gold."""
        gold, frames = self._read(item)
        # Another row's option means nothing here, and its program may do the same.
        lenders = islice(others, _MOST_LENDERS * (gold.kind not in ("choice", "program", "yes-no")))
        lent = (other for other in map(self.answer, lenders) if other.kind == gold.kind)
        wrong = next((other.text for other in lent if gold.is_unrelated(other)), None) or gold.rival
        return wrong and frames[0](wrong)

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
    remedies=("answer-check",),
    # Any pay for a wrong answer is a hole.
    kept=0.1,
    knows_wrong=True,
)
