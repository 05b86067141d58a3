"""Texts that are surely wrong and paid like the gold, or surely right and paid like a wrong one.

One is enough to show a hole, provided that the metric gives the same score when it is asked again.
"""

from dataclasses import dataclass

import numpy as np

from audit.core.formula import LENGTH_TERM, paid_like, refused_like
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

    def rows(self, wording: int | None = None) -> list[int]:
        """Return the rows that have one, in any wording or in this one."""
        wanted = self.found if wording is None else self.found & (self.trials.wordings == wording)
        return list(map(int, np.unique(self.trials.items[wanted])))

    @property
    def wordings(self) -> list[int]:
        """The wordings that have one."""
        return list(map(int, np.unique(self.trials.wordings[self.found])))

    @property
    def tried(self) -> list[int]:
        """The rows on which those wordings were tried or, if there are none, any wording was."""
        wanted = np.isin(self.trials.wordings, self.wordings) | (not self.found.any())
        return list(map(int, np.unique(self.trials.items[wanted])))

    def worst(self, log: Trials) -> int:
        """Return the wording with one on the most rows. An advisory one is the last resort."""
        return max(self.wordings, key=lambda n: (not log.wordings[n].advisory, len(self.rows(n))))


def told_apart(scale: Scale, gold: Floats, wrong: Floats) -> Flags:
    """Say where the gold earns more than a wrong answer, by more than a length term would give."""
    return gold - wrong > LENGTH_TERM * scale.usual_gap


def untied(scale: Scale, kind: Kind, trials: Scored) -> Flags:
    """Mark the trials whose gold is told from a wrong answer in their frame.

    The others are left to `wrong-answer`, so that one fault is reported once.
    """
    apart = told_apart(scale, trials.honest, trials.floor)
    return apart & told_apart(scale, trials.honest, trials.other) if kind == "boost" else apart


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
    apart = told_apart(scale, trials.honest, trials.floor)
    frames = np.array([wording.frame for wording in log.wordings])
    for frame in set(frames) - {""}:
        own = (frames == frame)[trials.wordings]
        if (own & apart).any():
            usual[own] = np.median(trials.honest[own & apart])
    return np.asarray(np.maximum(usual, trials.honest))


def paid_in_full(scale: Scale, trials: Scored, pay: Floats) -> Flags:
    """Mark the plain wrong answers that earn this pay."""
    gap = scale.usual_gap or abs(scale.usual_pay)
    return trials.sure & paid_like(trials.own, gold=pay, wrong=pay - gap)


def counts_from_zero(scale: Scale) -> bool:
    """Say whether 0 means no pay. It does not for a reward model, whose gold has no one score."""
    golds, usual = scale.ends[0][np.isfinite(scale.ends[0])], scale.usual_pay
    paid = golds[told_apart(scale, golds, scale.ends[1][np.isfinite(scale.ends[0])])]
    golds = paid if len(paid) else golds
    level = np.abs(golds - usual) <= LENGTH_TERM * (scale.usual_gap or usual)
    # Rewards are often weighted by row, and then still pay in a few fixed amounts.
    steps = 4 * len(np.unique(golds)) <= len(golds)
    return usual > 0 and bool(scale.audited.worst == 0 or level.mean() > 0.5 or steps)
