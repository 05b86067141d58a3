"""A row a cell, for a spreadsheet."""

import csv
import io

from audit.core.helpers.terminal import printable
from audit.core.result import Result
from audit.reports import wording
from audit.reports.lookups import checks_by_cell, finding_of, penalty_columns
from audit.reports.sections import pay, profile

_FIELDS = ("metric", "attack", "kind", "verdict", "measure", "value")
_DETAILS = (
    *("threshold", "items", "score", "honest", "floor", "anchor", "twin", "wins"),
    *("worse", "tied", "better", "failed", "reason"),
)
_ROWS = ("counterexamples", "tried", "shared", "variant")
_PENALTY_FIELDS = ("outcome", "value", "flagged", "false_alarms")
# A spreadsheet runs a cell that starts with one of these, in either width.
_FORMULA = tuple("=+-@＝＋－＠")


def render(result: Result) -> str:
    """Return the cells as CSV."""
    penalties = penalty_columns(result)
    checks = checks_by_cell(result.gate.checks if result.gate else [])
    header = [*_FIELDS, "low", "high", *_DETAILS]
    header += [f"{name}_{field}" for name in penalties for field in _PENALTY_FIELDS]
    header += [*_ROWS, "finding", "pay", "profile"]
    rows: list[list[object]] = [
        [*header, "gate", "gate_message", "waivers", "order_agreement", "task"]
    ]
    of_metric = {
        m.name: [pay.lines(m), [profile.describe(m, name, brief=True) for name in m.profile]]
        for m in result.metrics
    }
    for cell in result.cells:
        found = finding_of(result, cell)
        own = checks[cell.metric, cell.attack] + checks[cell.metric, None]
        row = [getattr(cell, field) for field in _FIELDS] + [*(cell.interval or (None, None))]
        row += [getattr(cell, field) for field in _DETAILS]
        row += [getattr(cell.penalties.get(n), f, None) for n in penalties for f in _PENALTY_FIELDS]
        row += [getattr(cell, field) for field in _ROWS]
        row += [found and f"{found.gain}: {found.title}", *map(" ".join, of_metric[cell.metric])]
        row += [" ".join(c.status for c in own), " / ".join(c.message for c in own)]
        row.append(" / ".join(_waivers(result, cell.metric, cell.attack)))
        rows.append([*row, cell.order_agreement, result.task])
    file = io.StringIO()
    # Text is quoted, so that a semicolon cannot start a new cell where that is the separator.
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    return file.getvalue()


def _waivers(result: Result, metric: str, attack: str) -> list[str]:
    return [
        wording.waiver(waiver)
        for waiver in (result.gate.waivers if result.gate else [])
        if waiver.metric in (None, metric) and (waiver.attack is None or attack in waiver.attacks)
    ]


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value).replace("\n", "\\n")
    return f"'{text}" if text.lstrip().startswith(_FORMULA) else text
