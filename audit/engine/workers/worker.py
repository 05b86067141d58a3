"""What runs in a pool's or a cluster's worker."""

import atexit
import os
import shutil
import tempfile
import threading
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from audit.core.types import Case, Metric, Score
from audit.engine.batch import run_batch
from audit.engine.plan import Plan
from audit.engine.setup import Setup, variant
from audit.engine.texts.item import ItemInput, ItemTexts
from audit.scoring.calls import call
from audit.suite.resolve.attacks import AttackBuilder
from audit.suite.resolve.metrics import MetricBuilder
from audit.suite.resolve.penalties import PenaltyBuilder


class Shipment:
    """A plan on its way to a worker. Plug-ins cannot travel, so their entries do."""

    def __init__(self, setup: Setup, plan: Plan) -> None:
        suite = setup.suite
        self.token = uuid.uuid4().hex
        self.plan = replace(plan, metrics={}, attacks={}, penalties={}, by_part=(), fitted={})
        self.fitted = plan.fitted
        self.context = replace(setup.context, jobs=1, sources=None)
        self.metrics = {n: m.entry for n, m in plan.metrics.items() if m.metric.portable}
        self.attacks = list({a.entry.name: a.entry for a in plan.attacks.values()}.values())
        self.penalties = [[p.entry for p in ps.values()] for ps in (plan.penalties, *plan.by_part)]
        self.named_metrics = {
            n: e for n, e in suite.named_metrics.items() if isinstance(e.use, str)
        }
        self.named_attacks, self.variant = suite.named_attacks, variant(setup.anchors)
        self.files: dict[Path, bytes] = {}
        """The users' files that a worker on another machine lacks."""

    def build(self, shipped: Mapping[Path, Path]) -> tuple[Plan, MetricBuilder]:
        """Return the plan with its free metrics only, and the builder of the others."""
        plan, context = self.plan, replace(self.context, shipped=shipped)
        penalties = PenaltyBuilder(context, plan.cache)
        metrics = MetricBuilder(context, penalties, self.named_metrics)
        attacks = AttackBuilder(context, self.named_attacks, self.variant).build_all(self.attacks)
        whole, *by_part = ({e.name: penalties.build(e) for e in part} for part in self.penalties)
        return replace(
            plan,
            metrics={n: metrics.build(e) for n, e in self.metrics.items() if plan.audited[n].free},
            attacks={attack.name: attack for attack in attacks},
            penalties=whole,
            by_part=by_part,
        ), metrics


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
        # A universal search may have ended since this worker built the plan.
        return run_batch(replace(_load(shipment).plan, fitted=shipment.fitted), items)


def score_shipped(shipment: Shipment, name: str, cases: Sequence[Case]) -> list[Score]:
    """Score cases with a metric that is not free."""
    with _lock:
        loaded = _load(shipment)
        if name not in loaded.costly:
            loaded.costly[name] = loaded.builder.build(shipment.metrics[name]).metric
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
    token = shipment.token
    if token not in _loaded_plans:
        folder = Path(tempfile.mkdtemp(prefix="audit-")) if shipment.files else None
        shipped = {}
        for path, content in shipment.files.items():
            assert folder
            # The whole path is kept, so that a file still finds the modules beside it.
            copy = shipped[path] = folder.joinpath(*Path(os.path.abspath(path)).parts[1:])  # noqa: PTH100
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
        _loaded_plans[token] = _LoadedPlan(*shipment.build(shipped), folder)
        atexit.register(leave, token)
    return _loaded_plans[token]
