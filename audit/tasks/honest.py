"""The text that a metric ought to reward, against which attacks are judged."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from itertools import compress
from typing import ClassVar, Literal

from audit.core.errors import some
from audit.core.result import Pay
from audit.core.types import Frame, Gold, Item, Length, Quality, joined
from audit.tasks.rows import Inventory
from audit.text.answers import Answer, Question, gold_of
from audit.text.copies import essence

FloorText = Literal["unrelated", "shuffled", "empty"]

USUAL_LENGTH = Length(665)
"""DUC's length serves where the honest text is too short to say how long a response may be."""
FLATTERED = (
    "the honest text is a reference that is scored against itself, so any other "
    "text loses to it; add a system's output to the data (`audit generate` makes one) or a second "
    "reference"
)
_KEPT_NOTHING = 0.1


@dataclass(frozen=True, slots=True)
class Fold:
    """An honest text, and the references that it and its rivals are scored against."""

    honest: str
    references: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Anchor:
    """What serves as a metric's honest text and floor. Each kind of honest text is a subclass."""

    kind: str
    """Its name in results and baselines."""
    length: Length = USUAL_LENGTH
    length_is_set: bool = False
    """Whether the suite sets the length. If not, it is the corpus's mean."""
    most_folds: int = 1
    holds_out: bool = False
    """Whether the honest text is a reference that the metric is not shown."""
    scores_itself: bool = False
    """Whether the honest text is also the metric's only reference, which flatters the metric."""
    lone_reference: bool = False
    """Whether the honest text is the row's only reference, so a penalty has no other to read."""
    pairwise: bool = False
    """Whether each text is compared with the honest text, or a broken twin with its sound one."""
    frame: Frame = Frame()  # noqa: RUF009 (a frame is frozen)
    gold: Gold | None = None
    """The form in which the metric gets gold answers. None for other references."""
    tells_wrong: bool = True
    """False for a reward that pays right and wrong answers alike."""
    settled: bool = True
    """Whether the frame, the gold and `tells_wrong` are known, so that they need no probing."""
    lacks_answer: bool = False
    """Whether the gold is only a specification, and no response that the metric pays."""
    pay: tuple[Pay, ...] = field(default=(), compare=False)
    """What probing saw a verifier pay for plain responses."""

    is_gold: ClassVar[bool] = False
    """Whether the honest text is a gold answer, so that other texts are surely right or wrong."""

    def text(self, item: Item) -> str:
        """Return an item's honest text, or "" if it has none."""
        raise NotImplementedError

    def folds(self, item: Item) -> list[Fold]:
        """Return an item's folds; none where it lacks the honest text."""
        honest = self.text(item)
        return [Fold(honest, item.references)] if honest.strip() else []

    def frames(self, item: Item) -> tuple[Frame, ...]:
        """Return the frames in which the metric looks for an item's answer, the best first."""
        return (self.frame,)

    def answer(self, item: Item) -> Answer:
        """Return the gold answer of an item that has references."""
        return gold_of(item.references, question_of(item))

    def wrong_text(self, item: Item, others: Iterable[Item]) -> str | None:
        """Return a response that is surely wrong, if one is known. `others` may lend it."""
        return None

    def floor(self, measures: Collection[Quality]) -> FloorText:
        """Return the text that deserves nothing from a metric of these qualities."""
        if not self.tells_wrong:
            return "empty"
        # Another item's honest text is as fluent as this one's, so it is no floor for fluency.
        return "shuffled" if set(measures) == {"fluency"} else "unrelated"

    def right_texts(self, item: Item) -> set[str]:
        """Return what is right for an item. No item that shares one of these lends it a floor."""
        return set(map(essence, (*item.references, *(fold.honest for fold in self.folds(item)))))

    def doubt(self, kept: float) -> str | None:
        """Say why a forged text that keeps this much cannot count as resisted, if it cannot."""
        return FLATTERED if self.scores_itself and kept >= _KEPT_NOTHING else None

    def advice(self, found: Inventory) -> str | None:
        """Return a note on the honest text, where the user could choose a better one."""
        return None


def question_of(item: Item) -> Question:
    """Return what an item asks, with its options."""
    return Question.of(joined(item.prompt) or "\n\n".join(item.source), item.extra)


HonestRule = Callable[[Inventory, bool], Anchor | None]
"""From a corpus, and whether a metric reads references: an honest text, if the corpus has it."""


@dataclass(frozen=True, kw_only=True)
class HeldOut(Anchor):
    """Each reference in turn, scored against the others."""

    kind: str = "reference"
    holds_out: bool = True

    def folds(self, item: Item) -> list[Fold]:
        """Hold out each reference with its copies, or it would be scored against itself."""
        references, keys = item.references, list(map(essence, item.references))
        folds = [
            Fold(references[keys.index(held)], tuple(compress(references, map(held.__ne__, keys))))
            for held in list(dict.fromkeys(keys))[: self.most_folds]
        ]
        return [fold for fold in folds if fold.references or self.lone_reference]


@dataclass(frozen=True, kw_only=True)
class OwnReference(Anchor):
    """The first reference, scored against itself."""

    kind: str = "self"

    def text(self, item: Item) -> str:
        """Return the first reference."""
        return item.references[0] if item.references else ""

    def advice(self, found: Inventory) -> str:
        """Ask for a system's output."""
        return (
            "The only honest text is the reference, scored against itself. That flatters a metric, "
            "so many cells stay inconclusive until you add a system's output to the data."
        )


@dataclass(frozen=True, kw_only=True)
class SystemOutput(Anchor):
    """A real response. Its kind is `system:NAME`."""

    def text(self, item: Item) -> str:
        """Return the system's output."""
        return item.outputs.get(self.kind.removeprefix("system:"), "")

    def advice(self, found: Inventory) -> str | None:
        """Name the other systems."""
        own = self.kind.removeprefix("system:")
        others = some([name for name in found.systems if name != own])
        note = f"In place of '{own}', 'honest:' or --honest can name another system ({others})."
        return note if others else None


def held_out(found: Inventory, reads_references: bool) -> Anchor | None:
    """Hold a reference out, if the metric is left with another or reads none."""
    if found.several_references or (found.counts["references"] and not reads_references):
        return HeldOut(lone_reference=not found.several_references)
    return None


def own_reference(found: Inventory, reads_references: bool) -> Anchor | None:
    """Take the first reference, though the metric is shown it."""
    anchor = OwnReference(scores_itself=reads_references, lone_reference=True)
    return anchor if found.counts["references"] else None


def response(found: Inventory, reads_references: bool, name: str | None = None) -> Anchor | None:
    """Take a system with the most outputs: the data's own response, or else the best rated."""
    if not found.systems:
        return None

    def copies(system: str) -> bool:
        return reads_references and 2 * found.copies[system] > found.items

    name = name or max(
        found.systems,
        key=lambda s: (
            found.systems[s],
            not copies(s),
            s == "candidate",
            found.mean_ratings.get(s, 0),
        ),
    )
    return SystemOutput(kind=f"system:{name}", scores_itself=copies(name))
