"""The fewest penalties that close the most of a metric's holes."""

import functools
import io
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML

from audit.core.result import Cell, Recommendation, Remedied
from audit.engine.sparing import drawn
from audit.suite.entries import Entry
from audit.verdicts import rules
from audit.verdicts.cost import cost
from audit.verdicts.measures import Measured, measure
from audit.verdicts.scale import Scale, finite_mean, number

# More items would slow the choice and seldom change it.
_MOST_CHOSEN_ON = 100
# A forged text that keeps more than this is barely stopped, and a search would reopen the hole.
MOST_KEPT = 0.5
# On fewer items, not even noticing every pair would count as resisting.
_LEAST_MEASURED_ON = 13

_Under = Callable[[tuple[str, ...], frozenset[int] | None], Scale]
"""Returns the metric under some penalties, on some items."""


def recommend(plain: Scale, cells: Sequence[Cell]) -> Recommendation | None:
    """Choose penalties on one half of the items, and measure them on the other.

    There is no recommendation for a metric without a hole, or with no penalty left to try.
    """
    table, plan = plain.table, plain.table.plan
    judged = [
        cell
        for cell in cells
        if cell.value is not None and not plan.attacks[cell.attack].declared.advisory
    ]
    items = drawn(set(table.fold_item), plain.seed)
    tried = [p for p in plan.assessed(plain.audited) if p not in table.spared.get(None, ())]
    holes = any(cell.verdict == "inflated" for cell in judged)
    if not (holes and tried) or len(items) < 2 * rules.LEAST_ITEMS:
        return None
    half = max(rules.LEAST_ITEMS, min(len(items) // 2, len(items) - _LEAST_MEASURED_ON))
    first, second = frozenset(items[: min(half, _MOST_CHOSEN_ON)]), frozenset(items[half:])
    if plain.exact:
        # One counterexample is a hole, so a hole is closed only if no row at all has one left.
        first = second = frozenset(items)
    worst = _worst(plain, judged)
    under = functools.cache(lambda names, among: Scale(table, plain.audited, names, worst, among))
    chosen = _choose(under, first, tried, judged)
    alone = replace(plain, items=second)
    hardened = replace(alone, penalties=chosen, worst=worst)
    after, weakened = {}, {}
    for cell in judged:
        found = _measure(under, chosen, second, cell)
        if cell.verdict == "inflated" or found.verdict in ("inflated", "brittle"):
            after[cell.attack] = _remedied(found)
        elif chosen and cell.verdict == "resisted":
            # Half of the items may leave open what all of them would settle.
            found = found if found.verdict == "resisted" else _measure(under, chosen, None, cell)
            if found.verdict != "resisted":
                weakened[cell.attack] = _remedied(found)
    entry = {
        "use": "hardened",
        "name": f"{plain.audited.name.rpartition(':')[2]}-hardened",
        "base": _base(plan.metrics[plain.audited.name].entry),
        "penalties": [plan.penalties[name].entry.shortest() for name in chosen],
        "worst": plain.own(worst),
    }
    return Recommendation(
        penalties=chosen,
        tried=tried,
        entry=_one_line(entry) if chosen and not plan.anchor.pairwise else None,
        chosen_on=len(first),
        measured_on=len(second),
        holes=after,
        closed=[name for name, found in after.items() if found.verdict == "resisted"],
        open=[name for name, found in after.items() if found.verdict in ("inflated", "brittle")],
        unsettled=[n for n, f in after.items() if f.verdict in ("inconclusive", "uninformative")],
        cost=cost(alone, hardened) if chosen else None,
        weakened=weakened,
    )


def _remedied(found: Measured) -> Remedied:
    interval = found.interval if math.isfinite(sum(found.interval or (0,))) else None
    return Remedied(value=number(found.value), interval=interval, verdict=found.verdict)


def _base(entry: Entry) -> str | dict[str, Any]:
    """Return a metric's entry without its name. A callable is named by its file or module."""
    use = entry.label
    if not isinstance(entry.use, str):
        module = getattr(entry.use, "__module__", "")
        script = Path(getattr(sys.modules["__main__"], "__file__", "my_metric.py")).name
        use = f"{script if module == '__main__' else module}:{use}"
    return replace(entry, use=use, name=use).shortest()


def _worst(plain: Scale, cells: Sequence[Cell]) -> float:
    """Return what a wrong answer earns; else the declared worst score, or the lowest one seen."""
    audited, floors = plain.audited, plain.ends[1]
    overpaid = any(cell.attack == "wrong-answer" and cell.verdict == "inflated" for cell in cells)
    if plain.exact and not overpaid and np.isfinite(floors).any():
        # A vetoed hedge then never beats a wrong answer, and credit for the format stays.
        return float(np.nanmin(floors))
    if audited.worst is not None:
        return audited.sign * audited.worst
    lowest = float(np.nanmin(audited.sign * np.asarray(plain.table.scores[audited.name])))
    # A term for length takes a long text below 0. A vetoed answer that low would lose to any junk.
    starts_at_zero = any(cell.attack == "empty" and cell.score == 0 for cell in cells)
    return max(lowest, 0.0) if plain.exact and starts_at_zero else lowest


def _choose(
    under: _Under, items: frozenset[int], tried: Sequence[str], cells: Sequence[Cell]
) -> list[str]:
    """Start from every penalty, and drop one at a time as long as no more holes open."""

    # A set that leaves too many holes shows it soonest on these.
    cells = sorted(cells, key=lambda cell: cell.verdict != "inflated")

    def harm(names: Sequence[str], most: int) -> tuple[int, float]:
        """Count the holes, up to one more than `most`, and what honest text loses."""
        found = (cell for cell in cells if _is_open(_measure(under, names, items, cell), cell))
        before, after = (under(tuple(each), items).item_ends[0] for each in ((), names))
        return len(list(islice(found, most + 1))), finite_mean(before - after)

    chosen = [p for p in tried if under((p,), items).false_alarms <= rules.MOST_FALSE_ALARMS]
    holes = harm(chosen, len(cells))[0]
    while chosen:
        # Among sets that leave as many holes, the one that costs honest text the least wins.
        fewer = [[name for name in chosen if name != dropped] for dropped in chosen]
        (left, _), best = min((harm(names, holes), names) for names in fewer)
        if left > holes:
            break
        holes, chosen = left, best
    return chosen


def _measure(
    under: _Under, names: Sequence[str], items: frozenset[int] | None, cell: Cell
) -> Measured:
    """Measure a cell under those of the penalties that were tried on it.

    Where the first items settled an outcome, they are all that there is to measure it on.
    """
    plain = under((), None)
    table, key = plain.table, plain.audited.attacks[cell.attack]
    attack, spared = table.plan.attacks[cell.attack], table.spared.get(key, {})
    tried = tuple(name for name in names if spared.get(name) != "needless")
    items = items if spared.keys().isdisjoint(tried) else None
    found = measure(under(tried, items), attack, table.trials[key])
    closed = cell.verdict == "inflated" and found.verdict == "resisted"
    if closed and table.spared and (plain.exact or not items):
        # A hole that showed only on later items was never put to the penalties.
        among = np.isin(table.trials[key].slot, found.trials.slots)
        if measure(plain, attack, table.trials[key], among=among).verdict == "resisted":
            return replace(found, verdict="inconclusive")
    return found


def _is_open(found: Measured, cell: Cell) -> bool:
    """Say whether an attack lies on the bad side. Half of the items seldom settle a verdict."""
    if found.verdict in ("uninformative", *rules.HOLES):
        return True
    if cell.verdict == "inflated" and cell.measure == "kept" and found.value > MOST_KEPT:
        return True
    bad_side = rules.worsening(cell.measure) * (found.value - cell.threshold) > 0
    return found.verdict != "resisted" and bad_side


def _one_line(entry: dict[str, Any]) -> str:
    """Write an entry as YAML that fits after `--metric`."""
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.width, yaml.sort_base_mapping_type_on_output = True, 10**6, False  # type: ignore[assignment]
    yaml.dump(entry, text)
    return text.getvalue().strip()
