"""Reads a suite from a file, a bundled name or a mapping, and applies overrides."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from audit.core.errors import AuditError, nearest
from audit.data import Corpus, load, read_text
from audit.data.spec import DataSpec
from audit.plugins import registry
from audit.suite import document
from audit.suite.document import Place
from audit.suite.entries import Entry, distinct_names, entry
from audit.suite.model import GateSpec, SuiteSpec
from audit.suite.validation import validate

SuiteSource = str | os.PathLike[str] | Mapping[str, Any] | None


@dataclass(frozen=True, kw_only=True)
class Overrides:
    """What the caller sets in place of the suite's own keys. Paths start at the working folder."""

    data: str | os.PathLike[str] | Mapping[str, Any] | None = None
    metrics: Sequence[Any] = ()
    attacks: Sequence[Any] = ()
    penalties: Sequence[Any] | None = None
    calibrate: bool = False
    task: str | None = None
    honest: str | None = None
    frame: str | None = None
    language: str | None = None
    seed: int | None = None
    limit: int | None = None
    sample: int | None = None
    baseline: str | os.PathLike[str] | None = None
    no_gate: bool = False
    all_rows: bool = False


@dataclass(frozen=True, kw_only=True)
class Suite:
    """A checked suite, with its entries read and its paths anchored."""

    source: SuiteSource
    file: Path | None
    overrides: Overrides
    spec: SuiteSpec
    name: str
    place: Place
    data_folder: Path
    baseline: Path | None
    written_baseline: Path | None
    """The one that the file names, even where a flag sets it aside."""
    metrics: list[Entry]
    attacks: list[Entry]
    """Empty where the default attacks apply."""
    penalties: list[Entry] | None
    """None where the task's default penalties apply."""
    named_metrics: Mapping[str, Entry]
    named_attacks: Mapping[str, Entry]
    """The suite's own entries, which a `base` or an override may name."""
    all_rows: bool
    """Whether paid metrics score every row, as they must for a gate or its baseline."""
    narrowed: bool
    """Whether overrides chose the metrics or attacks, so that the gate may name absent ones."""


def load_suite(source: SuiteSource, overrides: Overrides) -> Suite:
    """Return the suite that a run follows."""
    here, path = Path.cwd(), None
    if source is None or isinstance(source, Mapping):
        values, place, folder, stem = dict(source or {}), Place("the suite"), here, ""
    else:
        path = _find(source)
        values, place = _read(path, shown=str(source))
        folder, stem = path.absolute().parent, path.stem
    own = {key: values.get(key) or [] for key in ("metrics", "attacks")}
    gate = values.get("gate")
    written = gate.get("baseline") if isinstance(gate, Mapping) else None
    spec = validate(SuiteSpec, _merged(values, overrides, place), place)

    def entries(key: str, listed: Any) -> list[Entry]:
        listed = listed if isinstance(listed, list | tuple) else [listed]
        return [entry(v, folder=folder, place=place.at(key, n)) for n, v in enumerate(listed)]

    def chosen(given: Sequence[Any], noun: str, written: list[Entry]) -> list[Entry]:
        named = {e.name: e for e in written}
        return [
            named[value]
            if isinstance(value, str) and value in named
            else entry(value, folder=here, place=Place(f"--{noun}"))
            for value in given
        ]

    metrics = distinct_names(entries("metrics", own["metrics"]))
    attacks = entries("attacks", own["attacks"])
    penalties = None if spec.penalties is None else entries("penalties", spec.penalties)
    if overrides.penalties is not None:
        penalties = chosen(overrides.penalties, "penalty", penalties or [])
    baseline = folder / spec.gate.baseline if spec.gate and spec.gate.baseline else None
    if overrides.baseline is not None:
        baseline = Path(overrides.baseline)
        spec.gate = (spec.gate or GateSpec()).model_copy(update={"baseline": str(baseline)})
    return Suite(
        source=source,
        file=path,
        overrides=overrides,
        spec=spec,
        name=spec.name or stem or Path(spec.data.path or "audit").name.partition(".")[0] or "audit",
        place=place,
        data_folder=folder if overrides.data is None else here,
        baseline=baseline,
        all_rows=overrides.all_rows or bool(gate or spec.gate),
        written_baseline=folder / written if isinstance(written, str) else None,
        metrics=distinct_names(chosen(overrides.metrics, "metric", metrics)) or metrics,
        attacks=chosen(overrides.attacks, "attack", attacks) or attacks,
        penalties=penalties,
        named_metrics={e.name: e for e in metrics},
        named_attacks={e.name: e for e in attacks},
        narrowed=bool(overrides.metrics or overrides.attacks),
    )


def open_corpus(spec: DataSpec, *, folder: Path, limit: int | None, **needs: Any) -> Corpus:
    """Load a suite's data."""
    return load(with_bundled(spec, folder), folder=folder, limit=limit, **needs)


def with_bundled(spec: DataSpec, folder: Path) -> DataSpec:
    """Return `spec`, with the corpus of a bundled suite in place of its name, such as `demo`."""
    name = spec.path or ""
    if registry.is_ours("suites", name) and not (folder / name).is_file():
        bundled = registry.load("suites", name).with_suffix(".jsonl")
        # A user's folder of data keeps its name, unless that is the reserved `demo`.
        if bundled.is_file() and (name == "demo" or not (folder / name).exists()):
            return spec.model_copy(update={"path": str(bundled)})
    return spec


def _find(source: str | os.PathLike[str]) -> Path:
    path, bundled = Path(source), registry.points("suites")
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        return path
    if str(source) in bundled:
        return Path(registry.load("suites", str(source)))
    if os.path.isdir(path):  # noqa: PTH112
        raise AuditError("this is a folder, and a suite is a YAML file", file=path)
    beside = [str(file) for file in path.parent.glob("*.y*ml")]
    hint = nearest(str(source), [*bundled, *beside])
    raise AuditError(f"no such file or bundled suite. {hint}", file=path)


def _read(path: Path, *, shown: str) -> tuple[dict[str, Any], Place]:
    if path.stat().st_size > document.MAX_BYTES:
        raise AuditError("a suite is limited to 1 MB", file=shown)
    values, place = document.parse(read_text(path), file=shown)
    if not isinstance(values, dict):
        raise place.error("a suite is a mapping with 'data' and 'metrics'. `audit init` writes one")
    return values, place


def _merged(values: dict[str, Any], overrides: Overrides, place: Place) -> dict[str, Any]:
    given = {
        "data": overrides.data,
        "metrics": list(overrides.metrics) or None,
        "calibrate": overrides.calibrate or None,
        "task": overrides.task,
        "honest": overrides.honest,
        "frame": overrides.frame,
        "language": overrides.language,
        "seed": overrides.seed,
    }
    if overrides.limit is not None or overrides.sample is not None:
        # Either flag takes the place of both keys, so that --sample draws from all the rows.
        values = values | {"limit": overrides.limit, "sample": overrides.sample}
    merged = values | {key: value for key, value in given.items() if value is not None}
    if merged.keys() <= SuiteSpec.model_fields.keys():
        for key, flag in (("data", "--data FILE"), ("metrics", "--metric NAME")):
            if merged.get(key) is None:
                raise place.error(f"no '{key}' given: add the key, or pass {flag}")
    if overrides.no_gate:
        merged.pop("gate", None)
    if "gate" in merged and merged["gate"] is None:
        raise place.at("gate").error("this gate checks nothing: give it must_resist or a baseline")
    if merged.get("penalties") == "none":
        merged["penalties"] = []
    if isinstance(merged.get("tables"), bool):
        merged["tables"] = [{}] if merged["tables"] else []
    return merged
