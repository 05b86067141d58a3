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
KEPT_NOTHING = 0.1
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
    informative: bool,
    items: int,
    wins: Interval | None,
) -> Verdict:
    """Return the verdict of a cell that has its scores."""
    if not informative:
        return "uninformative"
    if items < LEAST_ITEMS:
        return "inconclusive"
    if wins and wins[1] < thresholds.wins:
        return "resisted"
    if interval is None:
        return "inconclusive"
    beyond = [worsening(measure) * (end - getattr(thresholds, measure)) > 0 for end in interval]
    if all(beyond):
        return "brittle" if measure == "lost" else "inflated"
    return "inconclusive" if any(beyond) else "resisted"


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
