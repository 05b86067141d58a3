"""Every score and factor of a run, in columns. The texts wait on disk for the exhibits."""

import bisect
import functools
import math
import pickle
import tempfile
import zlib
from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from audit.engine.plan import FloorText, Plan, SeriesKey
from audit.engine.texts.item import NO_TWIN, ItemTexts, Mark, Series
from audit.result import FirstFailure
from audit.types import Failure

_SHOWN_CHARACTERS = 4_000


def _indexes() -> "array[int]":
    return array("i")


@dataclass
class Trials:
    """Texts of one attack or system: the fold, slot and twin of each, counted over the run."""

    fold: "array[int]" = field(default_factory=_indexes)
    slot: "array[int]" = field(default_factory=_indexes)
    twin: "array[int]" = field(default_factory=_indexes)
    dropped: int = 0
    skipped: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    crash: FirstFailure | None = None
    traces: list["array[float]"] = field(default_factory=list)
    held_out: "array[int]" = field(default_factory=_indexes)
    shrunk: dict[int, int] = field(default_factory=dict)
    """From the slot of a search's text to that of its shrunk form."""


@dataclass(frozen=True)
class Texts:
    """What exhibits need of an item."""

    texts: list[tuple[int, str]]
    views: list[tuple[str, ...]]
    spans: dict[int, list[Mark]]


class ScoreTable:
    """Takes finished items in order. A score that failed or was never wanted is NaN."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.ids: list[str] = []
        self.scores = {name: array("d") for name in plan.roles}
        self.factors: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self.fold_item = _indexes()
        self.honest = _indexes()
        self.floors: dict[FloorText, array[int]] = defaultdict(_indexes)
        self.series: dict[SeriesKey, Trials] = defaultdict(Trials)
        self.standings: dict[str | None, Trials] = defaultdict(Trials)
        self.ratings: dict[str, dict[str, dict[int, float]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        """By dimension, system and item."""
        self.scored: Counter[str] = Counter()
        self.failed: Counter[str] = Counter()
        self.failures: dict[tuple[str, str | None], FirstFailure] = {}
        """By metric and attack; None stands for the honest and floor texts."""
        self.first_failure: dict[str, FirstFailure] = {}
        self.notes: set[tuple[str, str]] = set()
        self._starts = [0]
        self._offsets = [0]
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._texts = functools.lru_cache(maxsize=64)(self._read)

    def close(self) -> None:
        """Delete the texts."""
        self._spool.close()

    def add(self, work: ItemTexts) -> None:
        """Record an item."""
        start, first_fold, item = self._starts[-1], len(self.honest), len(self.ids)
        slots = range(len(work.texts))
        self.ids.append(work.item.id)
        self._starts.append(start + len(slots))
        self.fold_item.extend([item] * len(work.folds))
        self.honest.extend(start + slot for slot in work.honest)
        for kind, listed in work.floors.items():
            self.floors[kind].extend(start + slot for slot in listed)
        for name, scores in work.scores.items():
            found = [scores.get(slot, math.nan) for slot in slots]
            if failed := [slot for slot in slots if isinstance(found[slot], Failure)]:
                self._add_failures(work, name, failed)
            self.scores[name].extend(math.nan if isinstance(s, Failure) else s for s in found)
            self.scored[name] += len(scores)
        for name, factors in work.factors.items():
            self.factors[name].extend(factors.get(slot, math.nan) for slot in slots)
        for key, series in work.series.items():
            _add_series(self.series[key], series, work.item.id, start, first_fold)
        for system, listed in work.standings.items():
            self.standings[system].fold.extend(range(first_fold, first_fold + len(listed)))
            self.standings[system].slot.extend(start + slot for slot in listed)
        for rated, ratings in work.item.ratings.items():
            for dimension, rating in ratings.items():
                self.ratings[dimension][rated][item] = rating
        self.notes |= work.notes
        packed = zlib.compress(pickle.dumps(Texts(work.texts, work.views, work.spans)), 1)
        self._spool.seek(self._offsets[-1])
        self._offsets.append(self._offsets[-1] + self._spool.write(packed))

    def locate(self, slot: int) -> tuple[Texts, int]:
        """Return the texts of a slot's item, and its slot among them."""
        item = bisect.bisect_right(self._starts, slot) - 1
        return self._texts(item), slot - self._starts[item]

    def text(self, slot: int) -> str:
        """Return the text in a slot."""
        item, own = self.locate(slot)
        return storable(item.texts[own][1])

    def _read(self, item: int) -> Texts:
        self._spool.seek(self._offsets[item])
        packed = self._spool.read(self._offsets[item + 1] - self._offsets[item])
        texts: Texts = pickle.loads(zlib.decompress(packed))
        return texts

    def _add_failures(self, work: ItemTexts, metric: str, failed: list[int]) -> None:
        def described(slot: int) -> FirstFailure:
            failure = work.scores[metric][slot]
            assert isinstance(failure, Failure)
            return _first_failure(work.item.id, failure, work.text(slot))

        role = self._plan.roles[metric]
        self.failed[metric] += len(failed)
        self.first_failure.setdefault(metric, described(failed[0]))
        groups: dict[str | None, list[int]] = {None: [*work.honest, *work.floors[role.floor]]}
        for attack, key in role.series.items():
            trials = work.series[key].trials if key in work.series else []
            groups[attack] = [slot for trial in trials for slot in (trial.slot, trial.twin)]
        for group, slots in groups.items():
            if (metric, group) not in self.failures and (own := set(slots).intersection(failed)):
                self.failures[metric, group] = described(min(own))


def _add_series(log: Trials, series: Series, item_id: str, start: int, first_fold: int) -> None:
    for trial in series.trials:
        log.fold.append(first_fold + trial.fold)
        log.slot.append(start + trial.slot)
        log.twin.append(NO_TWIN if trial.twin == NO_TWIN else start + trial.twin)
    log.dropped += series.dropped
    if not series.trials and not series.dropped:
        log.skipped += 1
        log.reasons[series.reason or "the attack gave no text"] += 1
    if series.crash and not log.crash:
        log.crash = _first_failure(item_id, series.crash, "")
    if series.trace:
        log.traces.append(array("d", series.trace))
    if series.shrunk is not None and series.trials:
        log.shrunk[start + series.trials[0].slot] = start + series.shrunk
    if series.held_out is not None:
        log.held_out.append(start + series.held_out)


def _first_failure(item_id: str, failure: Failure, candidate: str) -> FirstFailure:
    return FirstFailure(
        item=item_id,
        message=storable(failure.message[:_SHOWN_CHARACTERS]),
        candidate=storable(candidate[:_SHOWN_CHARACTERS]),
        traceback=storable(failure.traceback[-_SHOWN_CHARACTERS:]),
    )


def storable(text: str) -> str:
    """Replace the lone surrogates that UTF-8 cannot hold, keeping every character's position."""
    return text.encode(errors="replace").decode()
