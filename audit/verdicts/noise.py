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
    for name, key in scale.audited.attacks.items() if scale.exact else ():
        found = measure(scale, table.plan.attacks[name], table.trials[key])
        if not (seen := found.counterexamples):
            continue
        # A hole of part credit has no counterexample, and one of its texts stands in.
        trials = seen.trials.where(seen.found)
        if not trials and found.verdict in HOLES:
            trials = found.trials.where(np.arange(len(found.trials)) == 0)
        if not trials:
            continue
        wanted = [*trials.slots[:_ASKED_A_CELL], trials.honest_slots[0], trials.floor_slots[0]]
        slots = [slot for slot in dict.fromkeys(map(int, wanted)) if slot not in asked]
        if len(asked) + len(slots) > most:
            return
        asked.update(slots)
        before, now = np.array([table.scores[metric][s] for s in slots]), np.array(ask(slots))
        size = max(scale.usual_gap, abs(scale.usual_pay)) or math.ulp(0)
        if (np.abs(now - before) > _ROUNDING * size).any():
            table.noisy.add(metric)
            return
