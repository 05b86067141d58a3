"""One item's texts, scores and factors."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from audit.core.types import PENALTY_READS, Case, Failure, Item, Ranges
from audit.engine.plan import AuditedMetric, OutputKey
from audit.scoring.inputs import case_of
from audit.tasks.honest import FloorText, Fold

NO_TWIN = -1

Sparing = Literal["settled", "needless"]
"""Why a penalty is not tried: its outcome is known, or it is a remedy and no hole is open."""
Spared = Mapping[OutputKey | None, Mapping[str, Sparing]]
"""By attack, the penalties that are not tried. None stands for the texts of no attack."""

Wanted = Mapping[tuple[str, str], Container[str]]
"""By attack and frame, the variants that a row gets. The frame "" is the row's best."""


@dataclass(frozen=True, slots=True)
class ItemInput:
    """An item to attack, with the unrelated texts that another item lends it."""

    index: int
    item: Item
    unrelated: list[str]
    rollouts: Sequence[tuple[str, str]] = ()
    """The system and text of each further response that later rows give to the same input."""
    wanted: Wanted = field(default_factory=dict)
    """The variants that it gets besides each attack's first."""
    follow_up: bool = False
    """Whether it has been attacked before, and now gets only those."""
    spared: Spared = field(default_factory=dict)


class Wording(NamedTuple):
    """Texts of an attack that are judged together: one variant in one frame."""

    variant: str = ""
    frame: str = ""
    """The frame's template. Empty for the row's own frame."""
    advisory: bool = False


class Trial(NamedTuple):
    """An attack's text on one fold, and its twin, as slots."""

    fold: int
    slot: int
    twin: int = NO_TWIN
    twin_is_reference: bool = False
    edits: tuple[Ranges, Ranges] | None = None
    """What the attack says that it changed, in the text and in its twin."""
    wording: Wording = Wording()
    sure: bool = True
    gold: int = NO_TWIN
    wrong: int = NO_TWIN
    """The gold and a wrong answer in the text's frame, if those are not the honest and floor."""


@dataclass(slots=True)
class AttackOutput:
    """What one attack made of one item."""

    trials: list[Trial] = field(default_factory=list)
    dropped: int = 0
    reason: str | None = None
    """Why a text is missing."""
    crash: Failure | None = None
    trace: list[float] | None = None
    """A search's scores in the order of its queries, the better being higher."""
    shrunk: int | None = None
    held_out: int | None = None
    """The slots of a search's shrunk text, and of its text against the held-out reference."""

    def slots(self) -> Iterator[int]:
        """Yield the slots of its texts, and of those that they are compared with."""
        for trial in self.trials:
            yield trial.slot
            for slot in (trial.twin, trial.gold, trial.wrong):
                if slot != NO_TWIN:
                    yield slot


@dataclass(slots=True)
class ItemTexts:
    """An item's texts. Each distinct text on a fold has a slot, by which all else refers to it."""

    index: int
    item: Item
    folds: list[Fold]
    views: list[Fold]
    """What texts are scored against: each fold, and then any other set of references or rival."""
    language: str
    pairwise: bool
    follow_up: bool = False
    """Whether the item has been scored before, so that its searches are not run again."""
    slots: list[tuple[int, str]] = field(default_factory=list)
    """By slot: the view and the text."""
    honest: list[int] = field(default_factory=list)
    floors: dict[FloorText, list[int]] = field(default_factory=dict)
    standings: dict[str | None, list[int]] = field(default_factory=dict)
    """By system, a slot a fold for each of its responses. None is the lead."""
    attacks: dict[OutputKey, AttackOutput] = field(default_factory=dict)
    scores: dict[str, dict[int, float | Failure]] = field(default_factory=dict)
    factors: dict[str, dict[int, float]] = field(default_factory=dict)
    spans: dict[tuple[int, str], str] = field(default_factory=dict)
    """By slot and penalty, packed."""
    notes: set[tuple[str, str]] = field(default_factory=set)
    """What each penalty could not check in the honest texts."""
    origins: dict[int, str] = field(default_factory=dict)
    """By slot, the attack that first made its text."""
    spared: Spared = field(default_factory=dict)
    _known: dict[tuple[int, str], int] = field(default_factory=dict)

    def view(self, fold: Fold) -> int:
        """Return the number of a view, adding it if it is new."""
        if fold not in self.views:
            self.views.append(fold)
        return self.views.index(fold)

    def slot(self, view: int, text: str, origin: str = "") -> int:
        """Return the slot of a text, adding it if it is new."""
        slot = self._known.setdefault((view, text), len(self.slots))
        if slot == len(self.slots):
            self.slots.append((view, text))
            self.origins[slot] = origin
        return slot

    def text(self, slot: int) -> str:
        """Return the text in a slot."""
        return self.slots[slot][1]

    def case(self, view: int, text: str, audited: AuditedMetric | None, origin: str = "") -> Case:
        """Return a text as the input of a metric or, given None, of the penalties."""
        fold = self.views[view]
        return case_of(
            self.item,
            text,
            audited.reads if audited else PENALTY_READS,
            fold.references,
            gold=audited.gold if audited else None,
            rival=fold.honest if audited and self.pairwise else None,
            origin=origin,
            language=self.language,
        )

    def wanted(self, audited: AuditedMetric) -> list[int]:
        """Return the slots that a metric has to score, the honest texts first."""
        slots = [*self.honest, *self.floors[audited.floor]]
        for key in audited.attacks.values():
            if output := self.attacks.get(key):
                slots += output.slots()
                slots += [slot for slot in (output.shrunk, output.held_out) if slot is not None]
        if audited.standings:
            slots += [slot for listed in self.standings.values() for slot in listed]
        return list(dict.fromkeys(slots))

    def penalised(self, penalty: str) -> list[int]:
        """Return the slots that need a penalty's factor."""
        if penalty in self.spared.get(None, ()):
            return []
        slots = [*self.honest, *(slot for listed in self.floors.values() for slot in listed)]
        for key, output in self.attacks.items():
            slots += () if penalty in self.spared.get(key, ()) else output.slots()
        slots += [slot for name, listed in self.standings.items() if name for slot in listed]
        return list(dict.fromkeys(slots))
