"""The parts of a result that several reports arrange in the same way."""

import math
from collections import defaultdict
from collections.abc import Iterable

from audit.core.result import ALL_PENALTIES, Cell, Check, Result
from audit.reports.wording import sentence


def penalty_columns(result: Result) -> list[str]:
    """Return the names of the suite's penalties and then `all`, or nothing if it has none."""
    names = [penalty.name for penalty in result.penalties]
    return [*names, ALL_PENALTIES] if names else []


def inapplicable(result: Result) -> tuple[set[str], list[str]]:
    """Return the attacks that apply to no metric, and a sentence for each reason."""
    applied = {cell.attack for cell in result.cells if cell.verdict != "not-applicable"}
    reasons = {
        cell.attack: cell.reason or "" for cell in result.cells if cell.attack not in applied
    }
    grouped = defaultdict(list)
    for attack, reason in reasons.items():
        grouped[reason].append(attack)
    return set(reasons), [
        sentence(f"{', '.join(attacks)}: not-applicable" + f" ({reason})" * bool(reason))
        for reason, attacks in grouped.items()
    ]


def rows_needed(result: Result, cell: Cell) -> int:
    """Return the items that would settle a cell, with those that its attack does not apply to."""
    metric = next(metric for metric in result.metrics if metric.name == cell.metric)
    audited = len(result.data.ids) - len(metric.left_out)
    return math.ceil((cell.items_needed or 0) * max(1, audited / (cell.items or audited)))


def checks_by_cell(checks: Iterable[Check]) -> defaultdict[tuple[str, str | None], list[Check]]:
    """Group a gate's checks by metric and attack. None holds those of the metric as a whole."""
    grouped: defaultdict[tuple[str, str | None], list[Check]] = defaultdict(list)
    for check in checks:
        grouped[check.metric, check.attack].append(check)
    return grouped
