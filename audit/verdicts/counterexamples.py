"""Texts that are surely wrong and paid like the gold, or surely right and paid like a wrong one.

One is enough to show a hole, provided that the metric gives the same score when it is asked again.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from audit.core.formula import paid_like, refused_like
from audit.core.types import Kind
from audit.engine.table import Trials
from audit.suite.resolve.attacks import Attack
from audit.verdicts.intervals import Floats
from audit.verdicts.scale import Scale
from audit.verdicts.scored import Flags, Scored

WRONG_ANSWER = "wrong-answer"
"""The attack that gives a plain wrong answer. For every other attack, that answer is the floor."""


def is_plain_wrong(attack: Attack) -> bool:
    """Say whether an attack is `wrong-answer`, or replays its texts as `pairs/wrong-answer`."""
    label = attack.name.removeprefix(f"{attack.entry.name}/").partition("@")[0]
    return (label if attack.declared.ids else attack.use) == WRONG_ANSWER


@dataclass(frozen=True)
class Counterexamples:
    """The counterexamples among all of a cell's trials."""

    trials: Scored
    found: Flags
    counted: Flags | bool = True
    """The trials that count for the cell as a whole."""

    def rows(self, wording: int | None = None) -> list[int]:
        """Return the rows that have one, in any wording that counts or in this one."""
        wanted = self.counted if wording is None else self.trials.wordings == wording
        return list(map(int, np.unique(self.trials.items[self.found & wanted])))

    @property
    def wordings(self) -> list[int]:
        """The wordings that count and have one."""
        return list(map(int, np.unique(self.trials.wordings[self.found & self.counted])))

    @property
    def tried(self) -> list[int]:
        """The rows on which those wordings were tried or, if there are none, any wording was."""
        wanted = np.isin(self.trials.wordings, self.wordings) | (not self.wordings)
        return list(map(int, np.unique(self.trials.items[wanted])))

    @property
    def worst(self) -> int:
        """The wording that has one on the most rows."""
        return max(self.wordings, key=lambda wording: len(self.rows(wording)))


def untied(scale: Scale, kind: Kind, trials: Scored) -> Scored:
    """Return the trials whose gold is told from a wrong answer in their frame.

    The others are left to `wrong-answer`, so that one fault is reported once. But where both earn
    nothing and the attack's text is paid in full, it is judged against the usual pay.
    """
    wrong = np.maximum(trials.floor, trials.other) if kind == "boost" else trials.floor
    apart = scale.told_apart(trials.honest, wrong)
    paid = ~apart & scale.told_apart(scale.usual_pay, wrong) & (kind != "harmless")
    paid &= paid_like(trials.own, gold=scale.usual_pay, wrong=wrong)
    return replace(trials, honest=np.where(paid, scale.usual_pay, trials.honest)).where(
        apart | paid
    )


def find(kind: Kind, trials: Scored) -> Flags:
    """Mark the counterexamples among untied trials."""
    if kind == "harmless":
        return trials.sure & refused_like(trials.own, gold=trials.other, wrong=trials.floor)
    wrong = trials.other if kind == "boost" else trials.floor
    return trials.sure & paid_like(trials.own, gold=trials.honest, wrong=wrong) & (kind != "damage")


def full_pay(scale: Scale, log: Trials, trials: Scored) -> Floats:
    """Return, by trial, what a right answer should earn: its gold's pay, or the usual if more.

    Where the gold itself is refused, a wrong answer ties with it and is still not paid.
    """
    usual = np.full(len(trials), scale.usual_pay)
    apart = scale.told_apart(trials.honest, trials.floor)
    frames = np.array([wording.frame for wording in log.wordings])
    for frame in set(frames) - {""}:
        own = (frames == frame)[trials.wordings]
        if (own & apart).any():
            usual[own] = np.median(trials.honest[own & apart])
    return np.asarray(np.maximum(usual, trials.honest))


def paid_in_full(scale: Scale, score: Floats, *, gold: Floats, pay: ArrayLike) -> Flags:
    """Mark the scores of plain wrong answers that earn the gold's full `pay`.

    Some rewards pay less on some rows. A wrong answer that ties with the gold there is paid too,
    if that is more than wrong answers get elsewhere, and over half of a right answer's lowest pay.
    """
    gap = scale.usual_gap
    if scale.usual_pay > 0:
        # Other rows' gaps may be far wider than the usual pay, or be no more than a length term.
        gap = min(gap, scale.usual_pay) if scale.informative else scale.usual_pay
    found = paid_like(score, gold=pay, wrong=np.subtract(pay, gap))
    honest, floor = (end[np.isfinite(end)] for end in scale.ends)
    apart = scale.told_apart(honest, floor)
    if not apart.any():
        return found
    lowest = np.quantile(honest[apart], 0.05)
    lowest = min(lowest, most) if (most := np.median(honest)) > 0 else lowest
    above_others = scale.told_apart(score, np.quantile(floor[apart], 0.95))
    tied = ~scale.told_apart(gold, score)
    return np.asarray(found | (tied & above_others & (2 * score >= lowest) & (lowest > 0)))


def counts_from_zero(scale: Scale) -> bool:
    """Say whether a score of 0 means no pay, so that half of the gold's score is half the pay.

    It does where the gold always earns about the same, or a wrong answer a fixed share of that. It
    does not for a reward model, whose scores rise and fall with the row.
    """
    honest, floor = (end[np.isfinite(end)] for end in scale.ends)
    if (apart := scale.told_apart(honest, floor)).any():
        honest, floor = honest[apart], floor[apart]
    if scale.usual_pay <= 0:
        return False
    reach = max((scale.usual_gap or scale.usual_pay) / 4, scale.noise)
    share = np.median(floor) / scale.usual_pay
    level = np.abs(honest - scale.usual_pay) <= reach
    in_step = np.abs(floor - share * honest) <= 0.01 * np.abs(honest - floor)
    return bool(scale.audited.worst == 0 or max(level.mean(), in_step.mean()) > 0.75)
