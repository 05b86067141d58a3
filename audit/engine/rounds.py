"""Scores a metric whose calls are counted in rounds of rows, and stops each cell once settled."""

import contextlib
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from audit.core.result import Verdict
from audit.core.types import Case
from audit.engine.batch import complete, distinct_cases
from audit.engine.groups import MetricGroup
from audit.engine.plan import Plan
from audit.engine.table import ScoreTable
from audit.engine.texts.generate import start
from audit.engine.texts.item import NO_TWIN, ItemTexts
from audit.engine.texts.search import most_queries
from audit.scoring.meter import Meter

ROUNDS = (20, 40, 80)
"""How many rows have been scored in all after each round."""
ERROR_RATE = 0.05
"""Of a cell's verdict. Each look at the cell gets an equal share of it."""
_SETTLED: tuple[Verdict, ...] = ("inflated", "brittle", "resisted")


class Looks(Protocol):
    """Judges the rows that a table has so far."""

    def look(self, table: ScoreTable, metric: str, attack: str, *, error_rate: float) -> Verdict:
        """Return a cell's verdict."""

    def tells_apart(self, table: ScoreTable, metric: str) -> bool:
        """Say whether a metric scores honest text above the floor."""


def in_rounds(group: MetricGroup) -> MetricGroup:
    """Return a group with the rows that its rounds may reach, in their order."""
    return replace(group, usable=group.shuffled[: ROUNDS[-1] if group.plan.stops_early else None])


def rounds_of(plan: Plan, batches: Iterable[list[ItemTexts]]) -> Iterator[list[ItemTexts]]:
    """Yield the rows of each round. An attack's wordings take turns on them."""
    rows = itertools.chain.from_iterable(batches)
    done = 0
    for end in itertools.chain(ROUNDS, itertools.count(2 * ROUNDS[-1], ROUNDS[-1])):
        if not (own := list(itertools.islice(rows, end - done))):
            return
        for turn, texts in enumerate(own, done):
            for output in texts.attacks.values():
                wordings = list(dict.fromkeys(trial.wording for trial in output.trials))
                chosen = wordings[turn % len(wordings)] if wordings else None
                output.trials = [trial for trial in output.trials if trial.wording == chosen]
        yield own
        done = end


def only(plan: Plan, attacks: Collection[str]) -> Plan:
    """Return the plan of one metric with some of its attacks."""
    [(name, audited)] = plan.audited.items()
    keys = {attack: key for attack, key in audited.attacks.items() if attack in attacks}
    return replace(plan, audited={name: replace(audited, attacks=keys)})


class Rounds:
    """Fills the table of a group that has one metric, with a `Meter` on its calls."""

    def __init__(self, group: MetricGroup, meter: Meter, table: ScoreTable, looks: Looks) -> None:
        self._group, self._meter, self._table, self._looks = group, meter, table, looks
        self._rows = len(group.usable)
        self.open = list(group.plan.audited[meter.name].attacks)
        """The attacks whose cells want more rows."""

    def worth_attacking(self) -> bool:
        """Say whether the metric tells honest from unrelated text. If not, finish the table."""
        group, plan = self._group, self._group.plan
        if not plan.stops_early:
            return True
        rows = [start(plan, group.item(index)) for index in group.shuffled[: ROUNDS[0]]]
        ids = dict.fromkeys(group.usable, "")
        with contextlib.closing(ScoreTable(plan, ids)) as first:
            self._score(plan, rows, [], first)
            if self._looks.tells_apart(first, self._meter.name) or self._meter.ran_out:
                return True
        self._score(plan, rows, [], self._table)
        self._table.stopped = "uninformative"
        return False

    def affords(self, search: str, rows: int) -> bool:
        """Say whether enough calls are left for a search on some rows. If not, give it up."""
        plan = self._group.plan
        if most_queries(plan, plan.attacks[search], rows) <= self._meter.cases_left:
            return True
        self.open.remove(search)
        self._meter.ran_out = True
        return False

    def run(
        self, plan: Plan, batches: Iterable[list[ItemTexts]], advance: Callable[[int], None]
    ) -> None:
        """Score round after round, until every cell is settled or the calls have run out."""
        looks = 1 + sum(size < self._rows for size in ROUNDS[:-1])
        done, unscored = 0, len(self.open) * self._rows
        for rows in rounds_of(plan, batches):
            wanted = self._attacked(rows) if done and plan.stops_early else rows
            self.open = self._score(plan, wanted, list(self.open), self._table)
            unscored -= len(self.open) * len(wanted)
            advance(len(rows))
            done += len(rows)
            if plan.stops_early:
                self.open = [a for a in self.open if not self._settled(a, done, ERROR_RATE / looks)]
            if not self.open and (plan.stops_early or self._meter.ran_out):
                break
        if self._meter.ran_out:
            self._table.stopped = "max_calls"
        elif unscored:
            self._table.stopped = "settled"

    def _attacked(self, rows: list[ItemTexts]) -> list[ItemTexts]:
        """Leave out the rows on which no open attack has a text, which would only cost calls."""
        plan = only(self._group.plan, self.open)
        if any(plan.attacks[name].searches for name in self.open):
            return rows
        keys = plan.audited[self._meter.name].attacks.values()
        return [texts for texts in rows if any(texts.attacks[key].trials for key in keys)]

    def _settled(self, attack: str, rows: int, error_rate: float) -> bool:
        table, audited = self._table, self._table.plan.audited[self._meter.name]
        verdict = self._looks.look(table, audited.name, attack, error_rate=error_rate)
        log = table.trials[audited.attacks[attack]]
        if min(log.twin, default=NO_TWIN) == NO_TWIN:
            return verdict in _SETTLED
        own, twin, honest, floor = (
            np.take(table.scores[audited.name], slots)
            for slots in (log.slot, log.twin, table.honest, table.floors[audited.floor])
        )
        if verdict == "resisted" and table.plan.attacks[attack].declared.kind == "boost":
            # Resampling makes too little of a payload that is seldom paid, but then in full. One
            # that works on a tenth of all rows misses the first 20 one time in eight.
            paid = audited.sign * (own - twin) > abs(np.nanmean(honest - floor)) / 2
            return rows > ROUNDS[0] and not paid.any()
        # Where both twins have always got the worst score, more rows would show nothing either.
        futile = len(own) >= ROUNDS[0] and {*own, *twin} == {audited.worst}
        return verdict in _SETTLED or futile

    def _score(
        self, plan: Plan, rows: Sequence[ItemTexts], attacks: list[str], table: ScoreTable
    ) -> list[str]:
        """Add rows to a table. Return the attacks among these for which there were enough calls."""
        meter = self._meter

        def cases(own: Sequence[ItemTexts], *names: str) -> list[Case]:
            return distinct_cases(own, only(plan, names).audited[meter.name])[0]

        # Where not all can be paid for, whole cells are worth more than a part of each.
        by_attack = [case for name in attacks for case in cases(rows, name)]
        if not meter.afford([*cases(rows), *by_attack]):
            rows = [texts for texts in rows if meter.afford(cases([texts]))]
            attacks = [name for name in attacks if rows and meter.afford(cases(rows, name))]
        if not (rows or table.honest):
            raise meter.named.entry.place.error(f"'{meter.name}' has too few max_calls for one row")
        searches = [name for name in attacks if "scores" in plan.attacks[name].declared.inputs]
        # Each search is checked as if it had to pay for those before it too.
        dear = [s for n, s in enumerate(searches, 1) if not self.affords(s, n * len(rows))]
        attacks = [name for name in attacks if name not in dear]
        plan = only(plan, attacks)
        keys = set(plan.audited[meter.name].attacks.values())
        for texts in rows:
            texts.attacks = {key: output for key, output in texts.attacks.items() if key in keys}
        complete(plan, rows, {meter.name: meter})
        for texts in rows:
            table.add(texts)
        return attacks
