"""Asks a metric again for its counterexamples, since a fluke of a noisy metric is no hole."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from audit.engine.table import ScoreTable
from audit.verdicts.measures import measure
from audit.verdicts.rules import HOLES
from audit.verdicts.scale import Scale

_ASKED_A_CELL = 5
# Arithmetic on a GPU differs from call to call by less than this share of the score.
_ROUNDING = 1e-6


def confirm(
    table: ScoreTable, metric: str, ask: Callable[[list[int]], Sequence[float]], *, most: int
) -> None:
    """Mark a metric as noisy in the table if any score changes when it is asked for again.

    `ask` scores slots afresh, giving NaN for a failure. It gets each cell's first counterexamples,
    and the right and wrong answers that the first of them was compared with, but no more
    than `most` slots in all.
    """
    scale, asked = Scale(table, table.plan.audited[metric]), set[int]()
    for name, key in scale.audited.attacks.items():
        attack = table.plan.attacks[name]
        # On any task, noise alone would make every other equal text lose to its twin.
        if not (scale.exact or attack.declared.kind == "harmless"):
            continue
        found = measure(scale, attack, table.trials[key])
        trials = seen.trials.where(seen.found) if (seen := found.counterexamples) else None
        if not trials and found.verdict in HOLES:
            # A hole with no counterexample is asked about by texts that differ from their twins.
            trials = found.trials.where(found.trials.own != found.trials.other)
        if not trials:
            continue
        wanted = [*trials.slots[:_ASKED_A_CELL], trials.others[0]]
        wanted += [trials.honest_slots[0], trials.floor_slots[0]]
        slots = [slot for slot in dict.fromkeys(map(int, wanted)) if slot not in asked]
        if len(asked) + len(slots) > most:
            return
        asked.update(slots)
        before, now = np.array([table.scores[metric][s] for s in slots]), np.array(ask(slots))
        size = max(scale.usual_gap, abs(scale.usual_pay)) or math.ulp(0)
        if (change := np.nan_to_num(np.abs(now - before)).max(initial=0)) > _ROUNDING * size:
            table.noisy[metric] = float(change)
            return
