"""A result, arranged the way that the templates walk it."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

from audit.core.formula import penalised
from audit.core.result import Cell, FirstFailure, MetricRecord, Result, Shown
from audit.core.types import Kind
from audit.reports import wording
from audit.reports.digest import Digest
from audit.reports.lookups import KINDS, built_in, checks_by_cell, inflated, penalty_columns, state

_STATUSES = (
    "error",
    "failed",
    "waived",
    "improved",
    "missing",
    "not-comparable",
    "too-few",
    "new",
    "advisory",
    "excluded",
)
_MOST_FAILURES = 40
_RERUN_CHARACTERS = 300_000


@dataclass(frozen=True)
class FailureView:
    """A first failure, and the metrics and cells that met it."""

    first: FirstFailure
    metrics: list[MetricRecord]
    cells: list[Cell]


class View(Digest):
    """A digest, with look-ups by name."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        result = self.result
        self.kinds = {
            kind: attacks
            for kind in KINDS
            if (attacks := [attack for attack in result.attacks if attack.kind == kind])
        }
        self.cells = {(cell.metric, cell.attack): cell for cell in result.cells}
        self.verdicts = Counter(self.shade(cell) for cell in result.cells)
        self.leading = {self.anchor(finding.cell) for finding in self.findings if finding.cell}
        self.penalties = penalty_columns(result)
        self.checks = sorted(
            result.gate.checks if result.gate else [],
            key=lambda check: (*_STATUSES, "passed").index(check.status),
        )
        self.cell_checks = checks_by_cell(self.checks)
        self.reruns = set(self._reruns())
        failures = self._failures()
        self.failures, self.more_failures = (
            failures[:_MOST_FAILURES],
            len(failures[_MOST_FAILURES:]),
        )
        self.failure_numbers = {
            self.anchor(cell): n
            for n, failure in enumerate(self.failures)
            for cell in failure.cells
        }
        self.suite = json.dumps(result.suite, indent=2, ensure_ascii=False)

    def anchor(self, of: Cell | str) -> str:
        """Return the part of an id that names a cell or a metric, and is the same in every run."""
        metric, *attack = [of] if isinstance(of, str) else [of.metric, of.attack]
        names = [self.full_names[metric], *attack]
        quoted = (quote(name, safe=":+@/=,", errors="backslashreplace") for name in names)
        # Two hyphens part the names, so none within a name may be taken for one of them.
        return "--".join(re.sub("^-|-(?=-|$)", "%2D", name) for name in quoted)

    def part_of(self, cell: Cell, penalty: str) -> str:
        """Say what part a penalty has in a cell's scores, if it was not applied on top of them."""
        if penalty in cell.penalties and cell.penalties[penalty].outcome != "skipped":
            return ""
        uses = (p.signature.split("|")[0] for p in self.result.penalties if p.name == penalty)
        own = built_in(self.metrics[cell.metric], next(uses, penalty))
        return "(built in)" if own else "(not applied to this metric)"

    def untried(self, cell: Cell, shown: Shown) -> list[str]:
        """Return the suite's penalties that had stopped on an attack before an exhibit's item."""
        listed = (p.name for p in self.result.penalties if not p.remedy)
        return [n for n in listed if n not in shown.factors and not self.part_of(cell, n)]

    def after_penalties(self, cell: Cell, shown: Shown) -> float | None:
        """Return the score of an exhibit's text under the suite's penalties, where they apply."""
        metric = self.metrics[cell.metric]
        worst = metric.floor if metric.worst is None else metric.worst
        applied = [name for name in shown.factors if not self.part_of(cell, name)]
        if not applied or self.untried(cell, shown) or worst is None or shown.score is None:
            return None
        sign = 1 if metric.higher_is_better else -1
        factor = math.prod(shown.factors[name] for name in applied)
        return sign * float(penalised(sign * shown.score, factor, sign * worst))

    def shade(self, cell: Cell) -> str:
        """Return a cell's verdict, or `caught` for an inflated one that its metric's fix closes."""
        closed = cell.verdict == "inflated" and state(self.result, cell) == "closed"
        return "caught" if closed else cell.verdict

    def of(self, metric: str, kind: Kind) -> list[Cell]:
        """Return a metric's cells under the attacks of one kind."""
        return [self.cells[metric, attack.name] for attack in self.kinds.get(kind, [])]

    def penalised(self, metric: str) -> list[Cell]:
        """Return the rows of a metric's penalty table: the inflated cells, then the open ones."""
        rest = [
            cell
            for cell in self.result.cells
            if cell.verdict == "inconclusive"
            or (
                cell.verdict == "resisted"
                and any(found.outcome == "backfired" for found in cell.penalties.values())
            )
        ]
        cells = (cell for cell in inflated(self.result) + rest if cell.metric == metric)
        return [cell for cell in cells if wording.penalties_tried(cell)]

    def false_alarms(self, metric: str, penalty: str) -> float | None:
        """Return the share of honest texts that a penalty flags, which every cell repeats."""
        under = (c.penalties.get(penalty) for c in self.result.cells if c.metric == metric)
        return next((p.false_alarms for p in under if p and p.false_alarms is not None), None)

    @staticmethod
    def systems(metric: MetricRecord) -> list[str]:
        """Return a metric's systems, the best first."""
        sign = -1 if metric.higher_is_better else 1
        scores = {name: found.score for name, found in metric.systems.items()}
        return sorted(scores, key=lambda name: (scores[name] is None, sign * (scores[name] or 0)))

    def _reruns(self) -> Iterator[str]:
        """Yield the commands that there is room for. A command cut short would be of no use."""
        room = _RERUN_CHARACTERS
        for command in (check.rerun for check in self.checks if check.rerun):
            room -= len(command)
            if room < 0:
                return
            yield command

    def _failures(self) -> list[FailureView]:
        found: dict[FirstFailure, FailureView] = {}
        for metric in self.result.metrics:
            if first := metric.failure:
                found.setdefault(first, FailureView(first, [], [])).metrics.append(metric)
        for cell in self.result.cells:
            if first := cell.failure:
                found.setdefault(first, FailureView(first, [], [])).cells.append(cell)
        return list(found.values())
