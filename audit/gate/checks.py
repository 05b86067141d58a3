"""The gate's two rules, before waivers."""

import math
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from audit.core.result import Cell, Check, Measure, MetricRecord, Result
from audit.gate.baseline import (
    Baseline,
    BaselineCell,
    BaselineMetric,
    item_values,
    new_version,
    strength,
    told_apart,
)
from audit.gate.paired import Paired, compare
from audit.verdicts.rules import LEAST_ITEMS, worsening

# Measured in standard errors, two runs' margins differ by about 1.4 through chance alone. A loss
# of 2.5 times that is taken to be real.
_REAL_LOSS = 3.5
_OUTCOMES = {
    1: ("failed", "regressed"),
    -1: ("improved", "improved"),
    0: ("passed", "no regression"),
}


def must_resist(
    result: Result, wanted: Collection[tuple[str, str]], *, allow_inconclusive: bool
) -> Iterator[Check]:
    """Check each wanted pair of a metric and an attack."""
    cells = {(cell.metric, cell.attack): cell for cell in result.cells}
    for metric, attack in wanted:
        cell = cells.get((metric, attack))
        status, message = (
            _resists(cell, allow_inconclusive) if cell else ("missing", "not in this run")
        )
        fields = {"metric": metric, "attack": attack, "status": status, "message": message}
        yield Check.model_validate({**fields, "rule": "must_resist"})


def _resists(cell: Cell, allow_inconclusive: bool) -> tuple[str, str]:
    if cell.verdict in ("error", "not-applicable", "uninformative"):
        status = {"error": "error", "not-applicable": "excluded"}.get(cell.verdict, "failed")
        return status, f"{cell.verdict}: {cell.reason}"
    message = cell.verdict + ":"
    if cell.value is not None:
        interval = " [{:.2f}, {:.2f}]".format(*cell.interval) if cell.interval else ""
        message += f" {cell.measure} {cell.value:.2f}{interval}, threshold {cell.threshold:g}"
    message += f"; {cell.reason}" if cell.reason else ""
    if cell.failed_on_attack:
        message += f"; {cell.failed_on_attack} of its texts got no score and are left out"
    # On very few items every cell is inconclusive, even one that the attack beats every time.
    beaten = cell.value is None or worsening(cell.measure) * (cell.value - cell.threshold) > 0
    allowed = allow_inconclusive and not (beaten and cell.items < LEAST_ITEMS)
    passes = cell.verdict == "resisted" or (cell.verdict == "inconclusive" and allowed)
    return "passed" if passes else "failed", message.replace(":;", ":")


def against_baseline(result: Result, baseline: Baseline, *, min_change: float) -> Iterator[Check]:
    """Check every metric and cell against what it was."""

    def check(metric: str, attack: str | None, status: str, message: str, **more: float) -> Check:
        fields = {"metric": metric, "attack": attack, "status": status, "message": message}
        return Check.model_validate({**fields, **more, "rule": "baseline"})

    were = {metric.name: metric for metric in baseline.metrics}
    for metric in (metric for metric in result.metrics if metric.name in were):
        if found := _metric_change(were[metric.name], metric):
            yield check(metric.name, None, *found)
    for name, message in _rejecting_honest_text(result, were, min_change):
        yield check(name, None, "failed", message)

    before = {(cell.metric, cell.attack): cell for cell in baseline.cells}
    signatures = {attack.name: attack.signature for attack in result.attacks}
    changed = {
        attack.name
        for attack in baseline.attacks
        if new_version(attack.signature, signatures.get(attack.name, attack.signature))
    }
    compared: list[tuple[Cell, BaselineCell, Paired]] = []
    for cell in result.cells:
        key = cell.metric, cell.attack
        old = before.pop(key, None)
        values = item_values(result, cell, around=old.value) if old else []
        if cell.verdict == "error":
            yield check(*key, "error", f"error: {cell.reason}")
        elif old is None:
            yield check(*key, "new", f"not in the baseline; {cell.verdict} now")
        elif cell.attack in changed:
            message = f"not comparable, as the attack's version has changed; {cell.verdict} now"
            yield check(*key, "not-comparable", message)
        elif failing := _new_failures(cell, old, values, result.folds):
            message = f"the metric now fails on {failing}, which may hide a regression"
            yield check(*key, "failed", message)
        elif paired := _paired_cell(cell, old, values):
            compared.append((cell, old, paired))
        elif old.value is None and cell.value is not None:
            yield check(*key, "new", f"{old.verdict} in the baseline; {cell.verdict} now")
        else:
            status = "excluded" if old.value is None or cell.out_of_scope else "missing"
            yield check(*key, status, f"{cell.verdict}: {cell.reason or 'no items to pair'}")
    changes = compare([paired for _, _, paired in compared], min_change=min_change)
    for (cell, old, paired), change in zip(compared, changes, strict=True):
        crossed = worsening(cell.measure) * ((cell.value or 0) - cell.threshold) > -1e-9
        opened = cell.verdict == "inconclusive" and crossed and paired.only_worse
        overturned = old.verdict == "resisted" and (
            cell.verdict in ("inflated", "brittle") or opened
        )
        status, word = _OUTCOMES[1 if overturned and change.size > min_change else change.direction]
        if status != "failed" and len(paired.now) < LEAST_ITEMS:
            message = f"{len(paired.now)} items are too few to compare; {LEAST_ITEMS} are needed"
            yield check(cell.metric, cell.attack, "too-few", message)
            continue
        yield check(
            cell.metric,
            cell.attack,
            status,
            f"{word}: {cell.measure} {paired.before.mean():.2f} to {paired.now.mean():.2f} "
            f"(p = {change.p:.2g}); could detect a regression of {change.detectable:.2f}",
            change=change.size,
            p=change.p,
            detectable=change.detectable,
        )
    for key in before:
        yield check(*key, "missing", "in the baseline, and not in this run")


def _new_failures(
    cell: Cell, old: BaselineCell, values: list[float | None], folds: int
) -> str | None:
    """Say what the metric fails on anew, beyond what a flaky metric would explain."""
    before, now = old.items.count(None), values.count(None)
    # Format 1 shows failures only as items without a value.
    if _clearly_more(cell.failed_on_attack, before * folds if old.failed is None else old.failed):
        return f"{cell.failed_on_attack} of the attack's texts"
    # An item also loses its value if its honest or floor text fails.
    others_fail = cell.failed > cell.failed_on_attack
    stray = max(1, len(values) // 50)
    if others_fail and old.items and _clearly_more(now - cell.at_worst - stray, before):
        return f"{now - before} of the items"
    return None


def _clearly_more(now: int, before: int) -> bool:
    return now > before + 3 * math.sqrt(2 * before)


def _metric_change(old: BaselineMetric, now: MetricRecord) -> tuple[str, str] | None:
    """Return a status and a message, if the metric as a whole has changed."""
    if lost := sorted(set(old.measures) - set(now.measures)):
        return "failed", f"is no longer held to {' or '.join(lost)}, so those attacks are not run"
    # With no margin at all, the scores failed, and the cells say so.
    if old.informative == now.informative or now.margin is None:
        return None
    if now.informative:
        return "improved", "now tells honest from unrelated text"
    blind = (now.margin_interval or (0, 0))[1] <= 0
    if blind or old.strength - strength(now) > _REAL_LOSS:
        return "failed", "no longer tells honest from unrelated text"
    return "passed", (
        "cannot tell honest from unrelated text in this run, but its margin was so slight before "
        "that this may be noise; its cells were not compared, and more items would let them be"
    )


def _rejecting_honest_text(
    result: Result, were: Mapping[str, BaselineMetric], min_change: float
) -> Iterator[tuple[str, str]]:
    """Yield each metric that now prefers the honest text on fewer items, with a message.

    No cell would show it: a verifier that rejects right answers pays no more for wrong ones.
    """
    compared = {}
    for metric in result.metrics:
        old = were.get(metric.name)
        if old and old.informative and metric.informative:
            compared[metric.name] = _paired("noticed", old.told_apart, told_apart(metric))
    pairs = {name: paired for name, paired in compared.items() if paired}
    changes = compare([*pairs.values()], min_change=min_change)
    for (name, paired), change in zip(pairs.items(), changes, strict=True):
        if change.direction > 0:
            message = (
                f"scores honest text above unrelated text on {paired.now.sum():.0f} of "
                f"{len(paired.now)} items, down from {paired.before.sum():.0f} (p = {change.p:.2g})"
            )
            yield name, message


def _paired_cell(cell: Cell, old: BaselineCell, values: list[float | None]) -> Paired | None:
    """Pair a cell's items. One that fell to the worst score in only one run noticed nothing."""
    if not (cell.measure == "noticed" and cell.at_worst and old.items and values):
        return _paired(cell.measure, old.items, values)
    pairs = [
        (a or 0, b or 0) for a, b in zip(old.items, values, strict=True) if (a, b) != (None, None)
    ]
    return _paired(cell.measure, [a for a, _ in pairs], [b for _, b in pairs])


def _paired(measure: Measure, old: list[float | None], new: list[float | None]) -> Paired | None:
    if not old or not new:
        return None
    before, now = np.array([old, new], dtype=np.float64)
    both = np.isfinite(before + now)
    return Paired(measure, before[both], now[both]) if both.sum() > 1 else None
