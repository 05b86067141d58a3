"""What screening a log of rollouts found. Its reports are drawn from this alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

REFUSED = "right-refused"
"""The reason of a right response that earned no more than a wrong one."""


class Flagged(NamedTuple):
    """A response whose reward does not fit its answer."""

    id: str
    step: int | None
    reward: float | None
    reason: str
    response: str
    gold: str


@dataclass(frozen=True, kw_only=True)
class Reason:
    """The responses that were flagged for one reason."""

    name: str
    count: int
    rises_at: int | None
    """The step from which they are more common than before."""
    examples: Sequence[Flagged]


class Step(NamedTuple):
    """How many responses a training step has, and how many are flagged."""

    step: int
    responses: int
    paid: int
    """Those that were paid, though `answer-check` vetoes them."""
    refused: int


@dataclass(frozen=True, kw_only=True)
class Screened:
    """A log's rewards, held against the answers that its responses commit to."""

    label: str
    responses: int
    rewards: str | None
    """Where the rewards come from. None if there are none."""
    paid_above: float
    without_gold: int
    without_reward: int
    unsure: int
    """How many responses are neither surely right nor surely wrong."""
    reasons: Sequence[Reason]
    steps: Sequence[Step]
    groups: int
    """How many prompts have several responses in one step."""
    inverted: int
    """In how many of those a wrong response outranks a right one."""
