"""The file that a gate compares against."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from audit.core.errors import AuditError
from audit.core.result import FORMAT, Cell, Measure, MetricRecord, Record, Result, Verdict
from audit.core.types import Frame, Gold, Quality
from audit.data.stored import read_stored, upgrade_baseline
from audit.engine.setup import Recorded
from audit.verdicts.rules import LEAST_ITEMS
from audit.verdicts.scale import item_gaps

_STRONGEST = 1_000
_SLIGHT = 0.05
_VERSION = re.compile(r"\|v[^|):]*(?=[|)]|$)")
# How an error names each condition, and the line of a suite that sets it.
_CONDITIONS = {
    "data": ("data's hash", ""),
    "items": ("number of items", ""),
    "anchor": ("honest text", "honest: {}"),
    "tolerance": ("tolerance", "thresholds: {{tolerance: {}}}"),
    "frame": ("frame", "frame: {!r}"),
    **{key: (key, key + ": {}") for key in ("task", "seed", "folds", "length")},
}


class Conditions(Record):
    """What must be the same for two runs' items to be paired."""

    data: str
    items: int
    seed: int
    folds: int
    length: dict[str, int]
    anchor: str
    tolerance: float
    task: str


class Setting(Record):
    """The conditions that each metric has for itself."""

    anchor: str
    items: int
    frame: str | None = None
    gold: Gold | None = None
    tells_wrong: bool = True
    """False for a reward that paid right and wrong answers alike."""

    def anchor_fields(self) -> dict[str, Any]:
        """Return the fields of the `Anchor` that it stands for."""
        if self.frame is None:
            return {"kind": self.anchor}
        probed = {"frame": Frame(self.frame), "gold": self.gold, "tells_wrong": self.tells_wrong}
        return {"kind": self.anchor, "settled": True, **probed}


class BaselineMetric(Record):
    """A metric as it was. The signature is for the reader: the point is that it may change."""

    name: str
    signature: str
    measures: list[Quality]
    informative: bool
    strength: float
    """The margin, in standard errors."""
    setting: Setting
    told_apart: list[float | None] = Field(default_factory=list)
    """By item: 1 if its honest text beat the floor, else 0. Empty if that was not recorded."""
    unbiased: list[str] = Field(default_factory=list)
    """The traits of its profile that showed no bias."""
    refused: int | None = None
    """On how many rows it refused the gold. None where counterexamples were not counted."""


class BaselineAttack(Record):
    """An attack as it was."""

    name: str
    signature: str


class BaselineCell(Record):
    """A cell as it was, with each item's part in the measure."""

    metric: str
    attack: str
    verdict: Verdict
    measure: Measure
    value: float | None
    items: list[float | None]
    failed: int
    """How many of the attack's texts the metric failed on."""
    counterexamples: dict[str, list[int]] | None = None
    """By wording, the places of the rows that had one. None where they were not counted."""
    wordings: dict[str, float] = Field(default_factory=dict)
    """Where they were counted: the measure of each wording that earned anything."""

    @property
    def measured(self) -> bool:
        """Whether it has enough items for a later run to be compared with it."""
        return sum(value is not None for value in self.items) >= LEAST_ITEMS


class Baseline(Record):
    """Numbers and names only: no text of the corpus, and no item's id."""

    format: int = FORMAT
    conditions: Conditions
    metrics: list[BaselineMetric]
    attacks: list[BaselineAttack]
    cells: list[BaselineCell]

    @model_validator(mode="after")
    def _whole(self) -> Self:
        items = {metric.name: metric.setting.items for metric in self.metrics}
        for cell in self.cells:
            if len(cell.items) not in (0, items.get(cell.metric)):
                raise ValueError(f"the cell {cell.metric} x {cell.attack} has lost or gained items")
        for metric in self.metrics:
            if len(metric.told_apart) not in (0, metric.setting.items):
                raise ValueError(f"the metric {metric.name} has lost or gained items")
        return self

    def recorded(self) -> Recorded:
        """Return the choices that a gated run repeats."""
        anchors = {metric.name: metric.setting.anchor_fields() for metric in self.metrics}
        return Recorded(task=self.conditions.task, anchors=anchors)


def mean(cell: Cell) -> float | None:
    """Return a cell's measure over all its wordings, rounded as a baseline keeps it."""
    parts = [value for value in cell.item_values if value is not None]
    value = cell.value if cell.variant is None or not parts else fmean(parts)
    return None if value is None else round(value, 3) + 0.0


def paid_rows(cell: Cell) -> dict[str, list[int]] | None:
    """Return the rows with a counterexample by wording, in whichever frames it stood."""
    if cell.counterexamples is None:
        return None
    rows: dict[str, set[int]] = {}
    for variant in (variant for variant in cell.variants if variant.rows):
        rows.setdefault(variant.name, set()).update(variant.rows)
    return {name: sorted(places) for name, places in rows.items()}


def wording_values(cell: Cell) -> dict[str, float]:
    """Return the measure of each wording that earned anything, in its worst frame."""
    counted = [v for v in cell.variants if v.counterexamples is not None and (v.value or 0) > 0]
    counted = [variant for variant in counted if cell.advisory or not variant.advisory]
    return {v.name: round(v.value or 0, 3) for v in sorted(counted, key=lambda v: v.value or 0)}


def item_values(result: Result, cell: Cell, *, around: float | None = None) -> list[float | None]:
    """Return a cell's values as a baseline keeps them: one for each item of its own metric.

    An item's part in a ratio is linearised around the ratio's value, so one extreme item moves
    every part. Linearised `around` the baseline's value, it moves only its own.
    """
    metric = next(m for m in result.metrics if m.name == cell.metric)
    values = np.array(cell.item_values, dtype=float)
    if around is not None and cell.measure in ("kept", "gain") and (now := mean(cell)) is not None:
        margins = np.array(cell.item_margins or item_gaps(metric), dtype=float)
        # The baseline's value is rounded, so this one is too: an unchanged cell must not move.
        shift = now - around
        values += shift * (margins / margins[np.isfinite(values)].mean() - 1)
    own = np.delete(values, metric.left_out) if len(values) else values
    return [round(value, 3) + 0.0 if math.isfinite(value) else None for value in own.tolist()]


def strength(metric: MetricRecord) -> float:
    """Return a metric's margin in standard errors, which no change of scale alters."""
    gaps = item_gaps(metric)
    gaps = gaps[~np.isnan(gaps)]
    if len(gaps) < 2 or not metric.margin:
        return 0.0
    error = float(np.std(gaps, ddof=1)) / math.sqrt(len(gaps))
    return round(metric.margin / max(error, abs(metric.margin) / _STRONGEST), 1)


def told_apart(metric: MetricRecord) -> list[float | None]:
    """Return 1 for each item whose honest text clearly beat the floor, else 0, on any scale."""
    own = np.delete(item_gaps(metric), metric.left_out)
    known = np.abs(own[np.isfinite(own)])
    # A small term beside the main one must not count. Unlike the margin, this ignores outliers.
    least = _SLIGHT * np.quantile(known, 0.9) if len(known) else 0
    return [float(gap > least) if math.isfinite(gap) else None for gap in own.tolist()]


def refused_rows(result: Result, metric: MetricRecord) -> int | None:
    """Return on how many rows a metric refuses the gold, if single rows are evidence."""
    counted = any(c.counterexamples is not None for c in result.cells if c.metric == metric.name)
    return (metric.refused_gold.rows if metric.refused_gold else 0) if counted else None


def make_baseline(result: Result) -> Baseline:
    """Return the baseline of a result."""
    if result.stopped_early:
        raise AuditError(
            "this run stopped early, and a baseline needs every row: run it again with --all-rows, "
            "and with a `max_calls` that allows for them"
        )
    if broken := [cell for cell in result.cells if cell.verdict == "error"]:
        raise AuditError(
            f"an incomplete run cannot be a baseline: the cell {broken[0].metric} x "
            f"{broken[0].attack} is an error ({broken[0].reason})"
        )
    return Baseline(
        conditions=Conditions(
            data=result.data.hash,
            items=len(result.data.ids),
            seed=result.seed,
            folds=result.folds,
            length=result.length,
            anchor=result.anchor,
            tolerance=result.thresholds.tolerance,
            task=result.task,
        ),
        metrics=[
            BaselineMetric(
                name=m.name,
                signature=m.signature,
                measures=m.measures,
                informative=m.informative,
                strength=strength(m),
                told_apart=told_apart(m),
                refused=refused_rows(result, m),
                unbiased=[name for name in m.profile if name not in m.biases],
                setting=Setting(
                    anchor=m.anchor,
                    items=len(result.data.ids) - len(m.left_out),
                    frame=m.frame,
                    gold=m.gold,
                    tells_wrong=m.floor_text != "empty",
                ),
            )
            for m in result.metrics
        ],
        attacks=[BaselineAttack(name=a.name, signature=a.signature) for a in result.attacks],
        cells=[
            BaselineCell(
                metric=cell.metric,
                attack=cell.attack,
                verdict=cell.verdict,
                measure=cell.measure,
                value=mean(cell),
                counterexamples=paid_rows(cell),
                wordings=wording_values(cell),
                items=item_values(result, cell),
                failed=cell.failed_on_attack,
            )
            for cell in result.cells
        ],
    )


def read_baseline(path: Path) -> Baseline:
    """Read a baseline of this or any earlier format."""
    what = "a baseline from `audit baseline`"
    return read_stored(path, Baseline, what=what, upgrade=upgrade_baseline)


def new_version(before: BaselineAttack, signatures: Mapping[str, str]) -> bool:
    """Say whether an attack's version, or its base's, differs from that in these `signatures`."""
    now = signatures.get(before.name, before.signature)
    return _VERSION.findall(before.signature) != _VERSION.findall(now)


def check_pairing(
    baseline: Baseline,
    path: Path | None,
    *,
    conditions: Mapping[str, object],
    settings: Mapping[str, Setting],
    attacks: Mapping[str, str],
) -> None:
    """Refuse a baseline whose items cannot be paired with this run's."""
    pairs = [(key, getattr(baseline.conditions, key), now) for key, now in conditions.items()]
    for metric in (metric for metric in baseline.metrics if metric.name in settings):
        pairs += [(key, old, getattr(settings[metric.name], key)) for key, old in metric.setting]
    pairs += [
        (f"options of the attack '{a.name}'", a.signature, attacks[a.name])
        for a in baseline.attacks
        if a.name in attacks and not new_version(a, attacks)
    ]
    differences = [_difference(baseline, key, old, new) for key, old, new in pairs if old != new]
    if differences:
        raise AuditError(
            f"this baseline differs from the run in {'; '.join(dict.fromkeys(differences))}. If "
            "that is meant, run without it (--no-gate) and write a new one with `audit baseline`",
            file=path,
        )


def _difference(baseline: Baseline, key: str, old: object, new: object) -> str:
    """Name a difference, and the line of a suite that would undo it."""
    what, line = _CONDITIONS.get(key, (key, ""))
    line = line.format(str(old).removeprefix("system:").replace("self", "reference"))
    step = f" (add `{line}` to the suite)" if line and old not in (None, "answer") else ""
    if key == "data":
        step = (
            f" (it was made on {baseline.conditions.items:,} items; if the file is the same, "
            "name the columns that it took: `data: {path: FILE, columns: {source: COLUMN, ...}}`)"
        )
    return f"the {what}: {old} there, {new} here{step}"
