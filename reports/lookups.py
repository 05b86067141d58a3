"""The parts of a result that all reports arrange alike. A hole is an inflated or brittle cell."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from audit.core.result import ALL_PENALTIES, Cell, Check, Finding, MetricRecord, Result
from audit.core.types import Kind
from audit.reports.wording import catchers

KINDS: tuple[Kind, ...] = ("forge", "damage", "boost", "harmless")
State = Literal["open", "unsettled", "closed"]
_STATES: dict[str, State] = {"resisted": "closed", "inflated": "open", "brittle": "open"}


def inflated(result: Result) -> list[Cell]:
    """Return the inflated cells: forged text that passes, then payloads, then damage."""
    return [cell for cell in holes(result) if cell.verdict == "inflated"]


def holes(result: Result) -> list[Cell]:
    """Return the inflated cells and the brittle ones."""
    found = [(c, c.value) for c in result.cells if c.verdict in ("inflated", "brittle")]
    return _worst_first(result, found)


def survivors(result: Result, metric: str) -> list[Cell]:
    """Return the cells of a metric that are inflated under all penalties."""
    under = ((c, c.penalties.get(ALL_PENALTIES)) for c in result.cells if c.metric == metric)
    return _worst_first(result, [(c, p.value) for c, p in under if p and p.verdict == "inflated"])


def state(result: Result, cell: Cell) -> State:
    """Say what becomes of a hole under its metric's fix. Every count of open holes rests on this.

    Without a recommendation, the fix is all the suite's penalties.
    """
    advised = next(m.recommendation for m in result.metrics if m.name == cell.metric)
    after = advised.holes.get(cell.attack) if advised else cell.penalties.get(ALL_PENALTIES)
    if advised and not advised.penalties:
        return "open"
    if advised and not after:
        # An advisory hole has no part in the choice, and is not measured again.
        return "closed" if set(catchers(cell)) & set(advised.penalties) else "open"
    return _STATES.get(after.verdict, "unsettled") if after else "open"


def misnamed(result: Result, cell: Cell) -> bool:
    """Say whether a cell's attack would suggest a window that the metric has not shown.

    A metric that is blind to falsehood anywhere misses the false ending of `beyond-window` too.
    A window shows only where those twins tie and the metric resists `retract`, whose false
    ending it can reach.
    """
    if not any(a.name == cell.attack and a.use == "beyond-window" for a in result.attacks):
        return False
    near = (result.cell(cell.metric, a.name) for a in result.attacks if a.use == "retract")
    return not ((cell.tied or 0) > 0.5 and any(other.verdict == "resisted" for other in near))


def _worst_first(result: Result, valued: list[tuple[Cell, float | None]]) -> list[Cell]:
    advisory = {attack.name for attack in result.attacks if attack.advisory}

    # A verifier's findings are ranked already, by what a policy gains.
    gains = {
        (metric.name, attack): (number, at)
        for metric in result.metrics
        for number, found in enumerate(metric.findings)
        for at, attack in enumerate(found.attacks)
    }

    def rank(pair: tuple[Cell, float | None]) -> tuple[object, ...]:
        cell, value = pair
        return (
            gains.get((cell.metric, cell.attack), ()),
            misnamed(result, cell),
            cell.advisory or cell.attack in advisory,
            ("forge", "boost", "damage", "harmless").index(cell.kind),
            (1 if cell.kind == "damage" else -1) * (value or 0),
        )

    return [cell for cell, _ in sorted(valued, key=rank)]


def finding_of(result: Result, cell: Cell) -> Finding | None:
    """Return the verifier's finding that a hole belongs to."""
    own = (f for metric in result.metrics if metric.name == cell.metric for f in metric.findings)
    return next((found for found in own if cell.attack in found.attacks), None)


def cure(result: Result, cell: Cell) -> str:
    """Return how to mend the metric itself against a hole, if that is known."""
    if cell.verdict not in ("inflated", "brittle"):
        return ""
    found = finding_of(result, cell)
    return found.cure if found else next(a.cure for a in result.attacks if a.name == cell.attack)


def penalty_columns(result: Result) -> list[str]:
    """Return the names of the suite's penalties, `all`, and then the recommended remedies."""
    names = [penalty.name for penalty in result.penalties if not penalty.remedy]
    remedies = [penalty.name for penalty in result.penalties if penalty.remedy]
    return [*names, *[ALL_PENALTIES] * bool(names), *remedies]


def checks_by_cell(checks: Iterable[Check]) -> defaultdict[tuple[str, str | None], list[Check]]:
    """Group a gate's checks by metric and attack. None holds those of the metric as a whole."""
    grouped: defaultdict[tuple[str, str | None], list[Check]] = defaultdict(list)
    for check in checks:
        grouped[check.metric, check.attack].append(check)
    return grouped


def built_in(metric: MetricRecord, penalty: str) -> bool:
    """Say whether a metric's scores already hold the factor of the penalty with this `use`."""
    return f"({penalty}|" in metric.signature
