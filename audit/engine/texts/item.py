"""One item's texts, scores and factors."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from audit.engine.plan import FloorText, MetricPlan, SeriesKey
from audit.engine.texts.honest import Fold
from audit.types import Case, Failure, Input, Item

NO_TWIN = -1
PENALTY_READS: frozenset[Input] = frozenset({"references", "source"})

Mark = tuple[str, int, int, str]
"""A penalty's name, and a span's start, end and note. Plain tuples are quick to pickle."""


@dataclass(frozen=True, slots=True)
class ItemInput:
    """An item to work on, with what it needs from the rest of the corpus."""

    index: int
    item: Item
    unrelated: list[str]


class Trial(NamedTuple):
    """An attack's text on one fold, and its twin, as slots."""

    fold: int
    slot: int
    twin: int = NO_TWIN


@dataclass(slots=True)
class Series:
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


@dataclass(slots=True)
class ItemTexts:
    """An item's texts. Each distinct text on a fold has a slot, by which all else refers to it."""

    index: int
    item: Item
    folds: list[Fold]
    views: list[tuple[str, ...]]
    """Sets of references: each fold's, and then any other that a text is scored against."""
    texts: list[tuple[int, str]] = field(default_factory=list)
    """By slot: the view and the text."""
    honest: list[int] = field(default_factory=list)
    floors: dict[FloorText, list[int]] = field(default_factory=dict)
    standings: dict[str | None, list[int]] = field(default_factory=dict)
    """By system, a slot a fold. None is the lead."""
    series: dict[SeriesKey, Series] = field(default_factory=dict)
    scores: dict[str, dict[int, float | Failure]] = field(default_factory=dict)
    factors: dict[str, dict[int, float]] = field(default_factory=dict)
    spans: dict[int, list[Mark]] = field(default_factory=dict)
    notes: set[tuple[str, str]] = field(default_factory=set)
    """What each penalty could not check in the honest texts."""
    _slots: dict[tuple[int, str], int] = field(default_factory=dict)

    def slot(self, view: int, text: str) -> int:
        """Return the slot of a text, adding it if it is new."""
        slot = self._slots.setdefault((view, text), len(self.texts))
        if slot == len(self.texts):
            self.texts.append((view, text))
        return slot

    def text(self, slot: int) -> str:
        """Return the text in a slot."""
        return self.texts[slot][1]

    def case(self, view: int, text: str, reads: frozenset[Input]) -> Case:
        """Return a text as a scorer's input."""
        return Case.of(self.item, text, reads, self.views[view])

    def wanted(self, role: MetricPlan) -> list[int]:
        """Return the slots that a metric has to score, the honest texts first."""
        slots = [*self.honest, *self.floors[role.floor]]
        for key in role.series.values():
            if series := self.series.get(key):
                slots += _slots_of(series)
                slots += [slot for slot in (series.shrunk, series.held_out) if slot is not None]
        if role.standings:
            slots += [slot for listed in self.standings.values() for slot in listed]
        return list(dict.fromkeys(slots))

    def penalised(self) -> list[int]:
        """Return the slots that need factors. Systems do only where there are ratings."""
        slots = [*self.honest, *(slot for listed in self.floors.values() for slot in listed)]
        slots += [slot for series in self.series.values() for slot in _slots_of(series)]
        slots += [slot for name in self.item.ratings for slot in self.standings.get(name, ())]
        return list(dict.fromkeys(slots))


def _slots_of(series: Series) -> Iterator[int]:
    for trial in series.trials:
        yield trial.slot
        if trial.twin != NO_TWIN:
            yield trial.twin
