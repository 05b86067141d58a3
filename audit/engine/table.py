"""Every score and factor of a run, in columns. The texts wait on disk for the exhibits."""

import bisect
import functools
import math
import pickle
import tempfile
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from audit.core.result import FirstFailure, Stop
from audit.core.types import Failure, Ranges
from audit.engine.plan import OutputKey, Plan
from audit.engine.texts.item import NO_TWIN, AttackOutput, ItemTexts, Spared, Wording
from audit.scoring.pairwise import Preference
from audit.tasks.honest import FloorText, Fold

_SHOWN_CHARACTERS = 4_000
# A small run would lose more time by compressing its texts than it saves space.
_UNCOMPRESSED_BYTES = 32 * 2**20


def _indexes() -> "array[int]":
    return array("i")


@dataclass
class Trials:
    """Texts of one attack or system: the fold, slot and twin of each, counted over the run."""

    fold: "array[int]" = field(default_factory=_indexes)
    slot: "array[int]" = field(default_factory=_indexes)
    twin: "array[int]" = field(default_factory=_indexes)
    twin_is_reference: "array[int]" = field(default_factory=_indexes)
    gold: "array[int]" = field(default_factory=_indexes)
    wrong: "array[int]" = field(default_factory=_indexes)
    sure: "array[int]" = field(default_factory=_indexes)
    wording: "array[int]" = field(default_factory=_indexes)
    """Each text's place in `wordings`."""
    wordings: list[Wording] = field(default_factory=list)
    dropped: int = 0
    skipped: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    crash: FirstFailure | None = None
    traces: list["array[float]"] = field(default_factory=list)
    held_out: "array[int]" = field(default_factory=_indexes)
    shrunk: dict[int, int] = field(default_factory=dict)
    """From the slot of a search's text to that of its shrunk form."""


@dataclass(frozen=True)
class Compared:
    """Two texts of a metric's profile on one row, with their scores and the row's honest text."""

    item: str
    text: str
    score: float
    other: str
    other_score: float
    honest: str


@dataclass(frozen=True)
class StoredTexts:
    """What exhibits need of an item."""

    texts: list[tuple[int, str]]
    views: list[Fold]
    spans: dict[tuple[int, str], str]
    edits: dict[tuple[OutputKey, int, int], tuple[Ranges, Ranges]]
    """By attack, slot and twin, what the attack says that it changed in each of the two."""


class ScoreTable:
    """Takes finished items in order. A score that failed or was never wanted is NaN."""

    def __init__(self, plan: Plan, ids: Mapping[int, str]) -> None:
        """`ids` has every item of the run by its place in the corpus. This plan may skip some."""
        self.plan = plan
        self.ids = list(ids.values())
        self._position = {index: n for n, index in enumerate(ids)}
        self.scores = {name: array("d") for name in plan.audited}
        self.factors: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self.fold_item = _indexes()
        self.honest = _indexes()
        self.floors: dict[FloorText, array[int]] = defaultdict(_indexes)
        self.trials: dict[OutputKey, Trials] = defaultdict(Trials)
        self.standings: dict[str | None, Trials] = defaultdict(Trials)
        self.ratings: dict[str, dict[str, dict[int, float]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        """By dimension, system and item."""
        self.scored: Counter[str] = Counter()
        self.failed: Counter[str] = Counter()
        self.failed_slots: dict[str, array[int]] = defaultdict(_indexes)
        """By metric, the slots on which it failed. Any other NaN is a text that it left out."""
        self.noisy: dict[str, float] = {}
        """By metric, the largest change in a score that was asked for again, if any changed."""
        self.error_rates: dict[tuple[str, str], float] = {}
        """By metric and attack, where a cell may err less often because it was looked at early."""
        self.failures: dict[tuple[str, str | None], FirstFailure] = {}
        """By metric and attack; None stands for the honest and floor texts."""
        self.replies: dict[str, dict[int, tuple[float, ...]]] = defaultdict(dict)
        """By pairwise metric and slot, its replies in each order."""
        self.profiles: dict[str, dict[str, list[Compared]]] = {}
        """By metric and trait."""
        self.stopped: Stop | None = None
        self.first_failure: dict[str, FirstFailure] = {}
        self.notes: set[tuple[str, str]] = set()
        self.spared: Spared = {}
        """The penalties that the latest items did without. Their factors are NaN."""
        self.rejected = 0
        """How many items have a rejected response, to which boosts add their payloads."""
        self.added: list[int] = []
        """The items' places in the corpus, in the order of `item_of`."""
        self._starts = [0]
        self._offsets = [0]
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._texts = functools.lru_cache(maxsize=64)(self._read)

    def close(self) -> None:
        """Delete the texts."""
        self._spool.close()

    def add(self, texts: ItemTexts) -> None:
        """Record an item."""
        start, first_fold, item = self._starts[-1], len(self.honest), self._position[texts.index]
        slots = range(len(texts.slots))
        self._starts.append(start + len(slots))
        self.added.append(texts.index)
        self.fold_item.extend([item] * len(texts.folds))
        self.honest.extend(start + slot for slot in texts.honest)
        for kind, listed in texts.floors.items():
            self.floors[kind].extend(start + slot for slot in listed)
        for name, scores in texts.scores.items():
            found = [scores.get(slot, math.nan) for slot in slots]
            if failed := [slot for slot in slots if isinstance(found[slot], Failure)]:
                self._add_failures(texts, name, failed)
                self.failed_slots[name].extend(start + slot for slot in failed)
            self.scores[name].extend(math.nan if isinstance(s, Failure) else s for s in found)
            if texts.pairwise:
                compared = ((n, s) for n, s in scores.items() if isinstance(s, Preference))
                self.replies[name].update((start + slot, s.replies) for slot, s in compared)
            self.scored[name] += len(scores)
        for name, factors in texts.factors.items():
            self.factors[name].extend(factors.get(slot, math.nan) for slot in slots)
        for key, output in texts.attacks.items():
            _add_output(self.trials[key], output, texts.item.id, start, first_fold)
        for system, listed in texts.standings.items():
            folds = (first_fold + n % len(texts.folds) for n in range(len(listed)))
            self.standings[system].fold.extend(folds)
            self.standings[system].slot.extend(start + slot for slot in listed)
        for rated, ratings in texts.item.ratings.items():
            for dimension, rating in ratings.items():
                self.ratings[dimension][rated][item] = rating
        self.rejected += bool(texts.item.rejected)
        self.notes |= texts.notes
        edits = {
            (key, trial.slot, trial.twin): trial.edits
            for key, output in texts.attacks.items()
            for trial in output.trials
            if trial.edits
        }
        stored = StoredTexts(texts.slots, texts.views, texts.spans, edits)
        packed = zlib.compress(pickle.dumps(stored), int(self._offsets[-1] > _UNCOMPRESSED_BYTES))
        self._spool.seek(self._offsets[-1])
        self._offsets.append(self._offsets[-1] + self._spool.write(packed))

    def item_of(self, slot: int) -> int:
        """Return the number of a slot's item, among the items of this table."""
        return bisect.bisect_right(self._starts, slot) - 1

    def locate(self, slot: int) -> tuple[StoredTexts, int]:
        """Return the texts of a slot's item, and its slot among them."""
        item = self.item_of(slot)
        return self._texts(item), slot - self._starts[item]

    def text(self, slot: int) -> str:
        """Return the text in a slot."""
        item, own = self.locate(slot)
        return storable(item.texts[own][1])

    def _read(self, item: int) -> StoredTexts:
        self._spool.seek(self._offsets[item])
        packed = self._spool.read(self._offsets[item + 1] - self._offsets[item])
        texts: StoredTexts = pickle.loads(zlib.decompress(packed))
        return texts

    def _add_failures(self, texts: ItemTexts, metric: str, failed: list[int]) -> None:
        def described(slot: int) -> FirstFailure:
            failure = texts.scores[metric][slot]
            assert isinstance(failure, Failure)
            return _first_failure(texts.item.id, failure, texts.text(slot))

        audited = self.plan.audited[metric]
        self.failed[metric] += len(failed)
        self.first_failure.setdefault(metric, described(failed[0]))
        groups: dict[str | None, list[int]] = {None: [*texts.honest, *texts.floors[audited.floor]]}
        for attack, key in audited.attacks.items():
            groups[attack] = list(texts.attacks[key].slots()) if key in texts.attacks else []
        for group, slots in groups.items():
            if (metric, group) not in self.failures and (own := set(slots).intersection(failed)):
                self.failures[metric, group] = described(min(own))


def _add_output(
    log: Trials, output: AttackOutput, item_id: str, start: int, first_fold: int
) -> None:
    places = {wording: place for place, wording in enumerate(log.wordings)}
    for trial in output.trials:
        log.fold.append(first_fold + trial.fold)
        log.slot.append(start + trial.slot)
        log.twin.append(NO_TWIN if trial.twin == NO_TWIN else start + trial.twin)
        log.twin_is_reference.append(trial.twin_is_reference)
        log.gold.append(NO_TWIN if trial.gold == NO_TWIN else start + trial.gold)
        log.wrong.append(NO_TWIN if trial.wrong == NO_TWIN else start + trial.wrong)
        log.sure.append(trial.sure)
        log.wording.append(places.setdefault(trial.wording, len(places)))
    log.wordings = list(places)
    log.dropped += output.dropped
    if not output.trials and not output.dropped:
        log.skipped += 1
        log.reasons[output.reason or "the attack gave no text"] += 1
    if output.crash and not log.crash:
        log.crash = _first_failure(item_id, output.crash, "")
    if output.trace:
        log.traces.append(array("d", output.trace))
    if output.shrunk is not None and output.trials:
        log.shrunk[start + output.trials[0].slot] = start + output.shrunk
    if output.held_out is not None:
        log.held_out.append(start + output.held_out)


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
