"""Turns a judge that compares two texts into a metric that scores one against its rival."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from audit.core.types import Case, Failure

# One comparison in this many is asked again in the same order, to tell noise from position bias.
_REPEAT_EVERY = 10


class Preference(float):
    """How far a text is preferred to its rival, over both orders: 1 a win, 0.5 a tie or a split."""

    replies: tuple[float, ...]
    """The chance that the first text is better: in one order, the other, perhaps the one again."""

    def __new__(cls, replies: Sequence[float]) -> Self:
        self = super().__new__(cls, (replies[0] + 1 - replies[1]) / 2)
        self.replies = tuple(replies)
        return self


def questions(case: Case) -> list[Case]:
    """Return what the metric is asked for a case. A text ties with itself, with no call."""
    if case.rival is None:
        return [case]
    if case.rival == case.candidate:
        return []
    turned = replace(case, candidate=case.rival, rival=case.candidate)
    repeated = int(case.digest(), 16) % _REPEAT_EVERY == 0
    return [case, turned, *[replace(case, again=True)] * repeated]


def preference(replies: Sequence[float | Failure]) -> float | Failure:
    """Return a case's score from the replies to its questions."""
    if not replies:
        return 0.5
    failure = next((reply for reply in replies[:2] if isinstance(reply, Failure)), None)
    return failure or Preference([reply for reply in replies if not isinstance(reply, Failure)])
