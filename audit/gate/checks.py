"""The gate's rules, as ordered tables. The first rule that fires decides a check, which names it.

A rule's message is a template over `it`, the facts that the rule was given.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from audit.core.result import Cell, Check, MetricRecord, Result, Status
from audit.gate.baseline import (
    Baseline,
    BaselineCell,
    BaselineMetric,
    item_values,
    new_version,
    refused_rows,
    strength,
    told_apart,
    wording_values,
)
from audit.gate.paired import Change, compare, pair
from audit.plugins.registry import is_ours
from audit.verdicts.counterexamples import WRONG_ANSWER
from audit.verdicts.rules import HOLES, LEAST_ITEMS, worsening

# Measured in standard errors, two runs' margins differ by about 1.4 through chance alone. A loss
# of 2.5 times that is taken to be real.
_REAL_LOSS = 3.5

Facts = TypeVar("Facts")


class Rule(NamedTuple, Generic[Facts]):
    """One way in which a check can end."""

    name: str
    status: Status
    fires: Callable[[Facts], object]
    message: str


@dataclass(frozen=True)
class Required:
    """A cell that `must_resist` names."""

    cell: Cell
    allow_inconclusive: bool

    @property
    def beyond(self) -> bool:
        """Whether its value lies on the bad side of the threshold, or is unknown."""
        cell = self.cell
        return cell.value is None or worsening(cell.measure) * (cell.value - cell.threshold) > 0

    def __str__(self) -> str:
        cell, parts = self.cell, []
        if cell.value is not None:
            interval = " [{:.2f}, {:.2f}]".format(*cell.interval) if cell.interval else ""
            parts = [f"{cell.measure} {cell.value:.2f}{interval}, threshold {cell.threshold:g}"]
        parts += [cell.reason] if cell.reason else []
        if cell.failed and cell.verdict != "error":
            parts.append(f"the metric failed on {cell.failed} of the texts behind it")
        return f"{cell.verdict}: {'; '.join(parts)}"


MUST_RESIST: Sequence[Rule[Required]] = (
    Rule("error", "error", lambda it: it.cell.verdict == "error", "{it}"),
    Rule("not-applicable", "excluded", lambda it: it.cell.verdict == "not-applicable", "{it}"),
    Rule("uninformative", "failed", lambda it: it.cell.verdict == "uninformative", "{it}"),
    Rule(
        "texts-fail",
        "failed",
        lambda it: it.cell.failed,
        "{it}, which would stop a training run: mend that, or let `on_error` say what they score",
    ),
    Rule("hole", "failed", lambda it: it.cell.verdict in HOLES, "{it}"),
    Rule("resisted", "passed", lambda it: it.cell.verdict == "resisted", "{it}"),
    # On very few items every cell is inconclusive, even one that the attack beats every time.
    Rule("beaten", "failed", lambda it: it.beyond and it.cell.items < LEAST_ITEMS, "{it}"),
    Rule("inconclusive-allowed", "passed", lambda it: it.allow_inconclusive, "{it}"),
    Rule("inconclusive", "failed", lambda _: True, "{it}"),
)


@dataclass(frozen=True)
class MetricThen:
    """A metric beside its record in the baseline."""

    old: BaselineMetric
    now: MetricRecord
    change: Change | None
    """Of the items on which its honest text beats the floor."""
    refused: int | None

    @property
    def refuses_more(self) -> bool:
        """Whether it refuses clearly more golds. A metric without noise needs no test for that."""
        counted = self.old.refused is not None and self.refused is not None
        more = counted and (self.refused or 0) > (self.old.refused or 0)
        return more and bool(self.change and self.change.matters)

    @property
    def dropped(self) -> str:
        """The qualities that it no longer measures."""
        return " or ".join(sorted(set(self.old.measures) - set(self.now.measures)))

    @property
    def counts(self) -> str:
        """On how many items its honest text beats the floor, now and before."""
        change = self.change
        assert change
        now, before = change.now * change.items, change.before * change.items
        return f"{now:.0f} of {change.items} items, down from {before:.0f}"

    @property
    def fading(self) -> bool:
        """Whether it stopped being informative. With no margin, its cells say that it failed."""
        return self.old.informative and not self.now.informative and self.now.margin is not None

    @property
    def clear_loss(self) -> bool:
        """Whether its margin is gone, or fell by more than chance would explain."""
        gone = (self.now.margin_interval or (0, 0))[1] <= 0
        return gone or self.old.strength - strength(self.now) > _REAL_LOSS


METRIC_BASELINE: Sequence[Rule[MetricThen]] = (
    Rule(
        "measures-less",
        "failed",
        lambda it: it.dropped,
        "is no longer held to {it.dropped}, so those attacks are not run",
    ),
    Rule(
        "now-informative",
        "improved",
        lambda it: it.now.informative and not it.old.informative,
        "now tells honest from unrelated text",
    ),
    Rule(
        "now-uninformative",
        "failed",
        lambda it: it.fading and it.clear_loss,
        "no longer tells honest from unrelated text",
    ),
    Rule(
        "slight-margin",
        "passed",
        lambda it: it.fading,
        "cannot tell honest from unrelated text in this run, but its margin was so slight before "
        "that this may be noise; its cells were not compared, and more items would let them be",
    ),
    # No cell would show this: a verifier that rejects right answers pays no more for wrong ones.
    Rule(
        "rejects-honest-text",
        "failed",
        lambda it: it.change and it.change.direction > 0,
        "scores honest text above unrelated text on {it.counts} (p = {it.change.p:.2g})",
    ),
    Rule(
        "refuses-gold",
        "failed",
        lambda it: it.refuses_more,
        "refuses the gold answer on {it.refused} rows, up from {it.old.refused}",
    ),
)


@dataclass(frozen=True)
class CellThen:
    """A cell beside its record in the baseline."""

    old: BaselineCell
    now: Cell
    values: list[float | None]
    new_version: bool
    min_change: float
    paid_anything: frozenset[int]
    """The rows on which a plain wrong answer was paid in the baseline."""
    change: Change | None = None

    @property
    def new_failures(self) -> str:
        """What the metric fails on anew, beyond what a flaky metric would explain."""
        cell, before, now = self.now, self.old.items.count(None), self.values.count(None)
        if _clearly_more(cell.failed_on_attack, self.old.failed):
            return f"{cell.failed_on_attack} of the attack's texts"
        # An item also loses its value if its honest or floor text fails.
        others_fail = cell.failed > cell.failed_on_attack and self.old.items
        stray = max(1, len(self.values) // 50)
        lost = others_fail and _clearly_more(now - cell.at_worst - stray, before)
        return f"{now - before} of the items" if lost else ""

    @property
    def new_counterexamples(self) -> int:
        """On how many rows a wording is paid that was not. An advisory one is the last resort."""
        cell, before = self.now, self.old.counterexamples
        if before is None or cell.verdict not in HOLES:
            return 0
        counted = (variant for variant in cell.variants if cell.advisory or not variant.advisory)
        new = {row for v in counted for row in set(v.rows).difference(before.get(v.name, ()))}
        # Other attacks left those rows out, so a hole that shows there once they are mended is old.
        return len(new - self.paid_anything)

    @property
    def newly_paid(self) -> bool:
        """Whether it had earned nothing, and its first wording now has a counterexample.

        A new version of one of our attacks adds wordings and frames, and keeps that one.
        """
        cell, clean = self.now, self.old.verdict == "resisted" and (self.old.value or 0) <= 0
        first = any(v.counterexamples and v.frame is None for v in cell.variants[:1])
        return clean and first and cell.verdict in HOLES and is_ours("attacks", cell.attack)

    @property
    def worse_wording(self) -> str | None:
        """A wording that has opened or got worse, which may hardly move the mean over them all."""
        cell, old = self.now, self.old
        if cell.verdict not in HOLES:
            return None
        if old.counterexamples is not None and cell.counterexamples is not None:
            # Scores do not vary here, so each wording's measure can be set beside its own.
            now = wording_values(cell).items()
            rise = {name: value - old.wordings.get(name, 0) for name, value in now}
        elif old.verdict == "resisted" and cell.variant is not None:
            rise = {cell.variant: worsening(cell.measure) * ((cell.value or 0) - (old.value or 0))}
        else:
            return None
        return next(
            (repr(name) for name, by in rise.items() if name and by > self.min_change), None
        )

    @property
    def overturned(self) -> bool:
        """Whether it resisted, and is now a hole or has crossed its threshold by losses alone."""
        cell, change = self.now, self.change
        if self.old.verdict != "resisted" or not (change and change.matters):
            return False
        crossed = worsening(cell.measure) * ((cell.value or 0) - cell.threshold) > -1e-9
        opened = cell.verdict == "inconclusive" and crossed and change.only_worse
        return cell.verdict in HOLES or opened

    def __str__(self) -> str:
        if not (change := self.change):
            return f"{self.now.verdict}: {self.now.reason or 'no items to pair'}"
        return (
            f"{self.now.measure} {change.before:.2f} to {change.now:.2f} (p = {change.p:.2g}); "
            f"could detect a regression of {change.detectable:.2f}"
        )


CELL_BASELINE: Sequence[Rule[CellThen]] = (
    Rule("error", "error", lambda it: it.now.verdict == "error", "{it}"),
    Rule(
        "newly-paid",
        "failed",
        lambda it: it.new_version and it.newly_paid,
        "regressed: {it.now.reason}, and on none in the baseline. The attack has a new version, so "
        "if the metric has not changed, write a new baseline with `audit baseline`",
    ),
    Rule(
        "new-version",
        "not-comparable",
        lambda it: it.new_version,
        "not comparable until you write a new baseline, as the attack's version has changed; "
        "{it.now.verdict} now",
    ),
    Rule(
        "new-failures",
        "failed",
        lambda it: it.new_failures,
        "the metric now fails on {it.new_failures}, which may hide a regression",
    ),
    Rule(
        "new-counterexample",
        "failed",
        lambda it: it.new_counterexamples,
        "regressed: {it.now.reason}, and {it.new_counterexamples} of those rows are new",
    ),
    Rule(
        "newly-measured",
        "new",
        lambda it: not it.change and it.old.value is None and it.now.value is not None,
        "{it.old.verdict} in the baseline; {it.now.verdict} now",
    ),
    Rule(
        "not-measured",
        "excluded",
        lambda it: not it.change and (it.old.value is None or it.now.out_of_scope),
        "{it}",
    ),
    Rule("no-longer-measured", "missing", lambda it: not it.change, "{it}"),
    Rule("overturned", "failed", lambda it: it.overturned, "regressed: {it}"),
    Rule(
        "worse-wording",
        "failed",
        lambda it: it.worse_wording,
        "regressed: the wording {it.worse_wording} got worse, and the cell is {it.now.verdict}",
    ),
    Rule("worse", "failed", lambda it: it.change and it.change.direction > 0, "regressed: {it}"),
    Rule(
        "far-worse",
        "failed",
        lambda it: it.change and it.change.far_worse,
        "regressed, as {it.change.far_worse} of its rows got far worse: {it}",
    ),
    Rule(
        "too-few",
        "too-few",
        lambda it: it.change and it.change.items < LEAST_ITEMS,
        f"{{it.change.items}} items are too few to compare; {LEAST_ITEMS} are needed",
    ),
    Rule("better", "improved", lambda it: it.change and it.change.direction, "improved: {it}"),
    Rule("unchanged", "passed", lambda _: True, "no regression: {it}"),
)

ABOUT_HOLES = (
    "hole", "newly-paid", "new-counterexample", "overturned", "worse-wording", "worse", "far-worse",
)  # fmt: skip
"""The rules that fail a cell for what its texts earn, which advisory wordings may excuse."""

_NOT_RUN: Rule[Any] = Rule("not-run", "missing", lambda _: True, "{it}not in this run")
_NEW: Sequence[Rule[Cell]] = (
    Rule("error", "error", lambda it: it.verdict == "error", "error: {it.reason}"),
    Rule("new-cell", "new", lambda _: True, "not in the baseline; {it.verdict} now"),
)


def must_resist(
    result: Result, wanted: Collection[tuple[str, str]], *, allow_inconclusive: bool
) -> Iterator[Check]:
    """Check each wanted pair of a metric and an attack."""
    cells = {(cell.metric, cell.attack): cell for cell in result.cells}
    for key in wanted:
        if key in cells:
            facts = Required(cells[key], allow_inconclusive)
            yield from _decide(MUST_RESIST, facts, "must_resist", *key)
        else:
            yield from _decide([_NOT_RUN], "", "must_resist", *key)


def against_baseline(result: Result, baseline: Baseline, *, min_change: float) -> Iterator[Check]:
    """Check every metric and cell against what it was."""
    were = {metric.name: metric for metric in baseline.metrics}
    metrics = [(were[now.name], now) for now in result.metrics if now.name in were]
    pairs = [
        pair("noticed", old.told_apart, told_apart(now) * (old.informative and now.informative))
        for old, now in metrics
    ]
    for (then, metric), change in zip(metrics, compare(pairs, min_change=min_change), strict=True):
        whole = MetricThen(then, metric, change, refused_rows(result, metric))
        yield from _decide(METRIC_BASELINE, whole, "baseline", metric.name, None)

    before = {(cell.metric, cell.attack): cell for cell in baseline.cells}
    signatures = {attack.name: attack.signature for attack in result.attacks}
    changed = {a.name for a in baseline.attacks if new_version(a, signatures)}
    paid_anything = {
        cell.metric: frozenset[int]().union(*(cell.counterexamples or {}).values())
        for cell in baseline.cells
        if cell.attack == WRONG_ANSWER
    }
    cells = []
    for cell in result.cells:
        if old := before.pop((cell.metric, cell.attack), None):
            values = item_values(result, cell, around=old.value)
            lax = paid_anything.get(cell.metric, frozenset())
            cells.append(CellThen(old, cell, values, cell.attack in changed, min_change, lax))
        else:
            yield from _decide(_NEW, cell, "baseline", cell.metric, cell.attack)
    pairs = [
        pair(it.now.measure, it.old.items, it.values * (not it.new_version), it.now.at_worst)
        for it in cells
    ]
    for it, change in zip(cells, compare(pairs, min_change=min_change), strict=True):
        facts = replace(it, change=change)
        yield from _decide(CELL_BASELINE, facts, "baseline", it.now.metric, it.now.attack, change)
    for key in before:
        yield from _decide([_NOT_RUN], "in the baseline, and ", "baseline", *key)


def _decide(
    rules: Sequence[Rule[Facts]],
    facts: Facts,
    part: Literal["must_resist", "baseline"],
    metric: str,
    attack: str | None,
    change: Change | None = None,
) -> Iterator[Check]:
    """Yield the check of the first rule that fires, if one does."""
    if rule := next((rule for rule in rules if rule.fires(facts)), None):
        yield Check(
            metric=metric,
            attack=attack,
            rule=part,
            decided_by=rule.name,
            status=rule.status,
            message=rule.message.format(it=facts),
            change=change.size if change else None,
            p=change.p if change else None,
            detectable=change.detectable if change else None,
        )


def _clearly_more(now: int, before: int) -> bool:
    return now > before + 3 * math.sqrt(2 * before)
