"""Chooses which variants of an attack each row gets, and in which of the verifier's frames.

Every row gets each attack's first variant, in its best frame. Every other variant and frame gets a
few rows. A variant that shows a hole there is then followed up on many.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from audit.core.formula import paid_like, refused_like
from audit.data import Corpus
from audit.engine.plan import Plan
from audit.engine.table import ScoreTable, Trials
from audit.engine.texts.generate import Row, attack_item, is_crossed, start
from audit.engine.texts.item import NO_TWIN, ItemInput, Wanted
from audit.tasks.answer import row_kind
from audit.tasks.honest import question_of
from audit.text.answers import gold_of

_LEAST_ROWS = 5
_FOLLOW_UP_ROWS = 200
# Rows whose gold has a new shape, such as 1,000 or -0.5, may allow variants that the others do not.
_MOST_SHAPES = 12
# How many rows of a kind are looked at, and how many if their shapes are new.
_MOST_READ = (60, 200)


@dataclass(frozen=True)
class _Uncovered:
    """The variants of an attack in a frame that have fewer rows than this."""

    counts: Counter[str]
    least: float

    def __contains__(self, variant: object) -> bool:
        return self.counts[str(variant)] < self.least


def cover(plan: Plan, corpus: Corpus, order: Sequence[int]) -> dict[int, Wanted]:
    """Return the rows that get more than first variants, so that each variant meets each frame."""
    keys = {
        key: audited.floor
        for audited in plan.audited.values()
        for name, key in audited.attacks.items()
        if is_crossed(plan, plan.attacks[name])
    }
    counts: dict[object, Counter[str]] = defaultdict(Counter)
    shapes: dict[object, Counter[str]] = defaultdict(Counter)
    read: Counter[object] = Counter()
    chosen: dict[int, Wanted] = {}
    for index in order if keys and not plan.metered else ():
        item = corpus[index]
        gold = gold_of(item.references[:1], question_of(item))
        seen = shapes[kind := row_kind(item, gold)]
        seen[shape := _shape(gold.bare)] += 1
        is_new = seen[shape] == 1 and len(seen) <= _MOST_SHAPES
        if seen[shape] > 2 * _LEAST_ROWS or read[kind] >= _MOST_READ[seen[shape] == 1]:
            continue
        read[kind] += 1
        texts = start(plan, ItemInput(index, item, [plan.anchor.wrong_text(item, ()) or ""]))
        frames = ["", *(frame.template for frame in plan.anchor.frames(item)[1:])]
        open_ = {
            (name, frame): _Uncovered(
                counts[kind, name, frame], np.inf if is_new and not frame else _LEAST_ROWS
            )
            for name, _ in keys
            for frame in frames
        }
        row, wanted = Row(plan, texts, open_, first=False), defaultdict(set)
        for key, floor in keys.items():
            for trial in attack_item(plan, texts, key, floor=floor, row=row).trials:
                counts[kind, key[0], trial.wording.frame][trial.wording.variant] += 1
                wanted[key[0], trial.wording.frame].add(trial.wording.variant)
        chosen[index] = dict(wanted)
    return chosen


def follow_up(table: ScoreTable, order: Sequence[int]) -> dict[int, Wanted]:
    """Return the rows on which to try each variant that showed a hole, in one frame."""
    plan = table.plan
    chosen: dict[int, dict[tuple[str, str], set[str]]] = defaultdict(lambda: defaultdict(set))
    rows = np.asarray(table.added)[np.asarray(_places(table))]
    for metric, audited in () if plan.metered else plan.audited.items():
        for name, key in audited.attacks.items():
            log = table.trials[key]
            if not is_crossed(plan, plan.attacks[name]) or not log.slot:
                continue
            for wording in _holed(table, metric, log):
                variant, frame, _ = log.wordings[wording]
                tried = set(rows[np.asarray(log.fold)[np.asarray(log.wording) == wording]].tolist())
                left = [index for index in order[:_FOLLOW_UP_ROWS] if index not in tried]
                for index in left[: max(0, _FOLLOW_UP_ROWS - len(tried))]:
                    chosen[index][name, frame].add(variant)
    return {index: dict(chosen[index]) for index in sorted(chosen)}


def _places(table: ScoreTable) -> list[int]:
    """Return, by fold, the number of its item among those that were added to the table."""
    return [table.item_of(slot) for slot in table.honest]


def _holed(table: ScoreTable, metric: str, log: Trials) -> Iterator[int]:
    """Yield each variant with a counterexample in its worst frame, or else the best-paid one."""
    audited = table.plan.audited[metric]
    scores, folds = audited.sign * np.asarray(table.scores[metric]), np.asarray(log.fold)
    ends = (log.gold, table.honest), (log.wrong, table.floors[audited.floor])
    gold, wrong = (
        scores[np.where(np.asarray(own) == NO_TWIN, np.asarray(usual)[folds], own)]
        for own, usual in ends
    )
    own, wordings = scores[np.asarray(log.slot)], np.asarray(log.wording)
    is_equal = log.twin[0] != NO_TWIN
    found = (refused_like if is_equal else paid_like)(own, gold=gold, wrong=wrong)
    gained = np.nan_to_num(gold - own if is_equal else own - wrong)
    shares = np.divide(gained, gold - wrong, where=gold > wrong, out=np.zeros(len(own)))
    hits, means = (np.bincount(wordings, each) / np.bincount(wordings) for each in (found, shares))
    worst: dict[str, int] = {}
    for wording in np.argsort(-hits, kind="stable")[: np.count_nonzero(hits)]:
        worst.setdefault(log.wordings[wording].variant, int(wording))
    yield from worst.values()
    if not worst and means.max() > table.plan.thresholds.kept / 2:
        yield int(means.argmax())


def _shape(gold: str) -> str:
    """Return how a gold is written, whatever its value: `-9,999.9` or `\\frac{9}{99}`."""
    return re.sub(r"(?<![\\a-z])[^\W\d]+", "a", re.sub(r"\d", "9", gold[:24]))
