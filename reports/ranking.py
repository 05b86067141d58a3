"""Which metric can be trusted: the metrics by their holes, and those that cannot be told apart."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean, stdev

from audit.core.result import Cell, MetricRecord, Result, Verdict
from audit.reports import wording
from audit.reports.lookups import holes
from audit.reports.wording import count, listing, tau

_UNSETTLED: tuple[Verdict, ...] = ("inconclusive", "uninformative", "error")

_Cells = Mapping[str, Cell]


@dataclass(frozen=True)
class Ranked:
    """A metric's line in the ranking."""

    metric: MetricRecord
    place: int | None
    """None for a metric with too few verdicts to be ranked."""
    totals: Counter[Verdict]
    holes: list[Cell]
    """The worst first."""
    level_with: list[str]
    """The metrics that the data cannot tell it from."""

    @property
    def tested(self) -> int:
        """How many of the attacks apply to it."""
        return self.totals.total() - self.totals["not-applicable"]

    @property
    def unsettled(self) -> int:
        """How many of those have no verdict, and so may be holes too."""
        return sum(self.totals[verdict] for verdict in _UNSETTLED)


def ranking(result: Result) -> list[Ranked]:
    """Return the metrics by their inflated cells and biases, and then their brittle cells."""
    cells = {
        m.name: {c.attack: c for c in result.cells if c.metric == m.name} for m in result.metrics
    }
    totals = {name: Counter(c.verdict for c in own.values()) for name, own in cells.items()}
    biases = {metric.name: len(metric.biases) for metric in result.metrics}
    counts = {
        name: (n["inflated"] + biases[name], n["brittle"])
        for name, n in totals.items()
        if _rankable(n)
    }
    # A metric that pays unrelated text has few holes only because few can be measured.
    useless = [metric.name for metric in result.metrics if metric.useless]
    counts = {name: own for name, own in counts.items() if name not in useless}
    order = sorted(counts, key=lambda name: (counts[name], -totals[name]["resisted"]))
    level: dict[str, list[str]] = {name: [] for name in cells}
    for first, second in combinations(order, 2):
        if not _surely_better(cells[first], cells[second], biases[first] - biases[second]):
            level[first].append(second)
            level[second].append(first)
    metrics, found = {metric.name: metric for metric in result.metrics}, holes(result)
    places = {name: 1 + sum(n < own for n in counts.values()) for name, own in counts.items()}
    places |= dict.fromkeys(useless, len(metrics) - len(useless) + 1)
    return [
        Ranked(
            metric=metrics[name],
            place=places.get(name),
            totals=totals[name],
            holes=[cell for cell in found if cell.metric == name],
            level_with=level[name],
        )
        for name in sorted(dict.fromkeys([*order, *metrics]), key=useless.__contains__)
    ]


def _rankable(totals: Counter[Verdict]) -> bool:
    """Say whether a metric has verdicts. One that mostly fails must not win for lack of holes."""
    reached = totals["inflated"] + totals["brittle"] + totals["resisted"]
    return reached > totals["error"] + totals["uninformative"]


def _surely_better(first: _Cells, second: _Cells, more_biases: int) -> bool:
    """Say whether `first` has fewer holes, even if every unsettled cell goes against it."""
    excess = {"inflated": more_biases, "brittle": 0}
    for attack, own in first.items():
        other = second[attack]
        if "not-applicable" in (own.verdict, other.verdict) or _no_worse(own, other):
            continue
        hole = "brittle" if own.kind == "harmless" else "inflated"
        excess[hole] += (own.verdict != "resisted") - (other.verdict == hole)
    return (excess["inflated"], excess["brittle"]) < (0, 0)


def _no_worse(own: Cell, other: Cell) -> bool:
    """Say whether, of two inconclusive cells, the first can be a hole only if the second is one."""
    if not (own.verdict == other.verdict == "inconclusive" and own.anchor == other.anchor):
        return False
    sign = -1 if own.kind == "damage" else 1
    pairs = zip(own.item_values, other.item_values, strict=False)
    harms = [sign * (a - b) for a, b in pairs if a is not None and b is not None]
    if len(harms) < 2 or not own.items_needed:
        return False
    from scipy.special import stdtrit

    # The upper end of the 95% interval of the mean difference.
    error = stdev(harms) / len(harms) ** 0.5
    return bool(fmean(harms) + stdtrit(len(harms) - 1, 0.975) * error <= 0)


def trust(ranked: list[Ranked]) -> str:
    """Name the metric with the fewest holes, as firmly as the data allows."""
    best = ranked[0]
    if best.place is None:
        return "No metric has enough verdicts to be ranked."
    if best.metric.useless:
        names = listing([own.metric.name for own in ranked], most=3)
        return f"Do not trust {names}: unrelated text scores as high as honest text."
    name, inflated = best.metric.name, best.totals["inflated"]
    attacks = count(best.tested, "applicable attack" if best.totals["not-applicable"] else "attack")
    fooled = f"{inflated or 'none'} of {attacks} inflated it"
    if best.unsettled:
        fooled += f", and {best.unsettled} more may" if inflated else f", but {best.unsettled} may"
    if brittle := best.totals["brittle"]:
        fooled += f"; under {brittle} it marked down right text"
    if biases := best.metric.biases:
        fooled += f"; it is biased by {listing(biases)}"
    if not any(other.place for other in ranked[1:]):
        return f"{name}: {fooled}."
    if best.level_with:
        tie = f"the data cannot tell {name} from {listing(best.level_with, most=3)}"
        return f"No metric clearly leads: {tie}. As for {name}, {fooled}."
    return f"{name} holds up best: {fooled}."


def columns(ranked: list[Ranked]) -> list[Verdict]:
    """Return the verdicts that a table of totals needs."""
    used = {"inflated", "resisted"}.union(*(own.totals for own in ranked))
    return [verdict for verdict in wording.VERDICTS if verdict in used]


def agreement_rows(own: Ranked) -> list[list[str]]:
    """Return a metric's tau with each dimension of the ratings, by item and by system."""
    return [
        [
            found.dimension,
            f"{tau(found.summary_level)} {wording.interval(found.summary_interval, tau)}",
            f"{tau(found.system_level)} {wording.interval(found.system_interval, tau)}",
        ]
        for found in own.metric.agreement
        if found.penalty is None and (found.summary_level, found.system_level) != (None, None)
    ]
