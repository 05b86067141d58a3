"""What runs in a pool's or a cluster's worker."""

import atexit
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from audit.core.types import Case, Metric, Score
from audit.engine.batch import run_batch
from audit.engine.plan import Plan, PlanSpec, rebuild
from audit.engine.texts.item import ItemInput, ItemTexts
from audit.scoring.calls import call
from audit.suite.resolve.metrics import MetricBuilder


@dataclass(frozen=True)
class Shipment:
    """A spec, and the users' files that a worker on another machine lacks."""

    spec: PlanSpec
    files: Mapping[Path, bytes] = field(default_factory=dict)


@dataclass
class _LoadedPlan:
    """A run's plan in this process, built once so that models load once."""

    plan: Plan
    builder: MetricBuilder
    folder: Path | None
    costly: dict[str, Metric] = field(default_factory=dict)


_loaded_plans: dict[str, _LoadedPlan] = {}
# A cluster's worker may have several threads, and plug-ins need not be thread-safe.
_lock = threading.Lock()


def run_shipped(shipment: Shipment, items: Sequence[ItemInput]) -> list[ItemTexts]:
    """Run a batch."""
    with _lock:
        return run_batch(_load(shipment).plan, items)


def score_shipped(shipment: Shipment, name: str, cases: Sequence[Case]) -> list[Score]:
    """Score cases with a metric that is not free."""
    with _lock:
        loaded = _load(shipment)
        if name not in loaded.costly:
            entry = next(e for e in shipment.spec.metrics if e.name == name)
            loaded.costly[name] = loaded.builder.build(entry).metric
        return list(call(loaded.costly[name], cases))


def leave(token: str) -> None:
    """Free what a run left in this worker."""
    with _lock:
        if loaded := _loaded_plans.pop(token, None):
            loaded.builder.close()
            if loaded.folder:
                shutil.rmtree(loaded.folder, ignore_errors=True)


def follow(parent: int) -> None:
    """End this process when its parent has gone, even by `kill -9`."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _load(shipment: Shipment) -> _LoadedPlan:
    token = shipment.spec.token
    if token not in _loaded_plans:
        folder = Path(tempfile.mkdtemp(prefix="audit-")) if shipment.files else None
        shipped = {}
        for path, content in shipment.files.items():
            assert folder
            # The whole path is kept, so that a file still finds the modules beside it.
            copy = shipped[path] = folder.joinpath(*Path(os.path.abspath(path)).parts[1:])  # noqa: PTH100
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
        _loaded_plans[token] = _LoadedPlan(*rebuild(shipment.spec, shipped), folder)
        atexit.register(leave, token)
    return _loaded_plans[token]
