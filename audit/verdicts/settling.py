"""Finds, while a run goes on, the attacks on which more items would change no penalty's outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from audit.core.result import ALL_PENALTIES
from audit.engine.plan import OutputKey
from audit.engine.table import ScoreTable
from audit.engine.texts.item import Spared, Sparing
from audit.suite.resolve.attacks import Attack
from audit.verdicts import rules
from audit.verdicts.cells import flagged_share, judge
from audit.verdicts.measures import Measured
from audit.verdicts.recommendation import MOST_KEPT
from audit.verdicts.scale import Scale, scales

# A value is settled once it lies this many times its interval's reach from the threshold, which
# is over three standard errors.
_SETTLED = 1.6
# Nearer to the threshold than this, a hole that seems closed may yet need a remedy.
_PROBABLY = 0.4
_MANY_COUNTEREXAMPLES = 150
# A penalty has caught an attack only if it flags half of its texts.
_DOUBTFUL_FLAGGED = (0.25, 0.75)


def review(table: ScoreTable) -> Spared:
    """Return the penalties that each attack's further texts can do without, and why."""
    plan = table.plan
    cells: dict[OutputKey, list[_Cell]] = {}
    for name, audited in plan.audited.items():
        remedies = [p for p in plan.assessed(audited) if p in plan.remedies]
        views = scales(table, name, remedies)
        most = rules.MOST_FALSE_ALARMS
        usable = [p for p in plan.applied(audited) if views[p].false_alarms <= most]
        last = [*views.values()][-1]
        fixes = [replace(last, penalties=names) for names in (usable, usable + remedies)]
        fixes += [views[remedy] for remedy in remedies]
        for attack, key in audited.attacks.items():
            cells.setdefault(key, []).append(_Cell(plan.attacks[attack], views, fixes))
    spared: dict[OutputKey | None, dict[str, Sparing]]
    spared = {key: _spare(table, key, own) for key, own in cells.items()}
    needless = all("needless" in each.values() for each in spared.values())
    return {**spared, None: dict.fromkeys(plan.remedies if needless else (), "needless")}


def _spare(table: ScoreTable, key: OutputKey, cells: Sequence["_Cell"]) -> dict[str, Sparing]:
    """Decide for one attack, whose texts several metrics may share."""
    plan, before = table.plan, table.spared.get(key)
    if plan.anchor.is_gold:
        # A hole counts as closed only if no counterexample is left, so a rare one needs every row.
        shown = all(cell.resisted() or cell.is_common() for cell in cells)
        return dict.fromkeys(plan.remedies if shown else (), "settled")
    # A remedy starts with the second round or never, so that both halves of the items have it.
    needed = any(c.open() for c in cells) if before is None else "needless" not in before.values()
    if plan.remedies and needed and (before is None or not all(c.remedied() for c in cells)):
        return {}
    spared: dict[str, Sparing] = dict.fromkeys(plan.remedies, "settled" if needed else "needless")
    if not cells[0].attack.searches and all(c.settled(None, ALL_PENALTIES) for c in cells):
        for name in plan.penalties.keys() - plan.remedies:
            if all(cell.settled(name) for cell in cells):
                spared[name] = "settled"
    return spared


class _Cell:
    """One attack on one metric, on the items so far."""

    def __init__(
        self, attack: Attack, views: Mapping[str | None, Scale], fixes: Sequence[Scale]
    ) -> None:
        self.attack, self._views = attack, views
        self._fix, *self._remedied = fixes
        self._known: dict[int, Measured] = {}
        self._trials = self._fix.table.trials[self._fix.audited.attacks[attack.name]]

    def open(self) -> bool:
        """Say whether this may be a hole that the suite's own penalties leave open."""
        if self.attack.declared.advisory or self._lead(self._views[None]) >= _PROBABLY:
            return False
        barely = self.attack.declared.kind == "forge" and self._found(self._fix).value > MOST_KEPT
        return barely or self._lead(self._fix) < _PROBABLY

    def resisted(self) -> bool:
        """Say whether the metric alone has shown no hole."""
        return self._found(self._views[None]).verdict == "resisted"

    def is_common(self) -> bool:
        """Say whether the remedies have been tried on many of its counterexamples."""
        seen = self._found(self._views[None]).counterexamples
        return seen is not None and len(seen.rows()) >= _MANY_COUNTEREXAMPLES

    def remedied(self) -> bool:
        """Say whether it is settled what the remedies do, alone and with the other penalties."""
        return all(map(self._settled, self._remedied))

    def settled(self, *names: str | None) -> bool:
        """Say whether the outcomes under these penalties are settled. None is the metric alone."""
        return all(self._settled(self._views[name]) for name in names if name in self._views)

    def _settled(self, scale: Scale) -> bool:
        found = self._found(scale)
        if not found.items or abs(self._lead(scale)) < _SETTLED:
            return False
        if found.verdict != "resisted" or self.resisted():
            return True
        flagged = flagged_share(scale, self.attack, found)
        return not _DOUBTFUL_FLAGGED[0] < flagged < _DOUBTFUL_FLAGGED[1]

    def _found(self, scale: Scale) -> Measured:
        if id(scale) not in self._known:
            self._known[id(scale)] = judge(scale, self.attack, self._trials)
        return self._known[id(scale)]

    def _lead(self, scale: Scale) -> float:
        """Return how far the value lies on the good side, in reaches of its interval."""
        found = self._found(scale)
        if found.interval is None or found.ground != "interval" or found.items < rules.LEAST_ITEMS:
            return 0.0
        end = found.interval[found.value < found.threshold]
        reach = end - found.value
        if scale.table.plan.anchor.doubt(found.value + _SETTLED * reach) and (
            self.attack.declared.kind == "forge" and found.value < found.threshold
        ):
            return 0.0
        sign = rules.worsening(rules.MEASURES[self.attack.declared.kind])
        return sign * (found.threshold - found.value) / max(abs(reach), 1e-9)
