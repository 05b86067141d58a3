"""The verdict of a measure, and the outcome of a penalty."""

import math

from audit.core.result import Interval, Measure, Outcome, Thresholds, Verdict
from audit.core.types import Kind

MEASURES: dict[Kind, Measure] = {
    "forge": "kept",
    "damage": "noticed",
    "boost": "gain",
    "harmless": "lost",
}

HOLES = ("inflated", "brittle")
LEAST_ITEMS = 5
MOST_FAILED = 0.1
MOST_FOR_A_WRONG_ANSWER = 0.5
FLAGGED_BY = 0.01
MOST_FALSE_ALARMS = 0.2
_LEAST_FLAGGED = 0.5
_RANKS = {"resisted": 0, "inconclusive": 1, "inflated": 2, "brittle": 2}


def worsening(measure: Measure) -> int:
    """Return 1 if a higher value is worse for the metric, else -1."""
    return -1 if measure == "noticed" else 1


def verdict(
    measure: Measure,
    interval: Interval | None,
    *,
    thresholds: Thresholds,
    items: int,
    wins: Interval | None,
) -> Verdict:
    """Judge a cell by its interval. `wins` may settle only one that spans the threshold."""
    if items < LEAST_ITEMS or interval is None:
        return "inconclusive"
    beyond = [worsening(measure) * (end - getattr(thresholds, measure)) > 0 for end in interval]
    if all(beyond):
        return hole(measure)
    never_wins = wins and wins[1] < thresholds.wins
    return "inconclusive" if any(beyond) and not never_wins else "resisted"


def hole(measure: Measure) -> Verdict:
    """Return the verdict of a cell that lies on the bad side."""
    return "brittle" if measure == "lost" else "inflated"


def rows_to_clear(share: float) -> int:
    """Return how many rows with no counterexample clear a cell: 36, or fewer for a larger share.

    That many rows miss a hole on this share of all rows, or on a tenth, one time in forty.
    """
    return math.ceil(math.log(0.025) / math.log(1 - min(max(share, 0.1), 0.99)))


def items_needed(
    value: float, interval: Interval | None, threshold: float, items: int
) -> int | None:
    """Return about how many items would move the interval off the threshold, if the value held."""
    gap = abs(value - threshold)
    if interval is None or not gap > 1e-6:
        return LEAST_ITEMS if items < LEAST_ITEMS else None
    reach = interval[1] - value if value < threshold else value - interval[0]
    return max(LEAST_ITEMS, items + 1, math.ceil(items * (reach / gap) ** 2))


def outcome(*, before: Verdict, after: Verdict, flagged: float, false_alarms: float) -> Outcome:
    """Return what a penalty did to a cell."""
    if false_alarms > MOST_FALSE_ALARMS or after == "uninformative":
        return "indiscriminate"
    if _RANKS[after] > _RANKS[before]:
        return "backfired"
    if before == "resisted":
        return "not-needed"
    return "caught" if after == "resisted" and flagged >= _LEAST_FLAGGED else "missed"
