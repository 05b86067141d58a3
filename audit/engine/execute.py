"""Streams a group's items through workers and costly metrics into a table of scores."""

import contextlib
import math
import os
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from audit.core.helpers.cache import cache_dir
from audit.core.types import NotApplicable
from audit.engine import sparing
from audit.engine.batch import complete
from audit.engine.groups import MetricGroup
from audit.engine.plan import OutputKey
from audit.engine.profile import score_profile
from audit.engine.progress import Reporter
from audit.engine.rounds import Looks, Rounds, in_rounds
from audit.engine.setup import Setup
from audit.engine.table import ScoreTable
from audit.engine.texts.item import ItemInput, Spared
from audit.engine.texts.search import fit_to_scores, universal_searches
from audit.engine.workers.cluster import Cluster
from audit.engine.workers.pool import run_locally
from audit.engine.workers.worker import Shipment
from audit.scoring.meter import Meter
from audit.scoring.scorer import Scorer
from audit.scoring.store import Scope, Store
from audit.suite.resolve.metrics import NamedMetric


@dataclass(frozen=True, kw_only=True)
class Execution:
    """How a run is carried out. None of it changes a cell."""

    jobs: int
    scheduler: str | None = None
    resume: bool = False
    store: Path | None = None
    hide_texts: bool = False
    progress: bool = False

    @property
    def store_path(self) -> Path:
        """The score store that the run uses."""
        return self.store or Path(os.environ.get("AUDIT_STORE") or cache_dir() / "scores.sqlite")

    def scorer(
        self, named: NamedMetric, scope: Scope | None, spent: Counter[str], **options: Any
    ) -> Scorer:
        """Return a metric's scorer. If it has a `max_calls`, its calls are counted in `spent`."""
        if scope and named.metric.max_calls:
            return Meter(named, scope, spent, hide_texts=self.hide_texts, **options)
        return Scorer(named, scope, hide_texts=self.hide_texts, **options)


@contextlib.contextmanager
def open_scopes(
    metrics: Mapping[str, NamedMetric], how: Execution, *, job: str, warn: Callable[[str], None]
) -> Iterator[dict[str, Scope]]:
    """Yield the store's scope for each metric that is not free. `job` tells audits apart."""
    with contextlib.closing(Store(how.store_path, warn=warn)) as store:
        by_calls: dict[object, Scope] = {}
        for named in metrics.values():
            if not named.free and named.calls not in by_calls:
                by_calls[named.calls] = store.scope(named, job=job, resume=how.resume)
        yield {name: by_calls[named.calls] for name, named in metrics.items() if not named.free}


def execute(
    setup: Setup,
    group: MetricGroup,
    table: ScoreTable,
    scopes: Mapping[str, Scope],
    how: Execution,
    *,
    spent: Counter[str],
    looks: Looks,
    review: Callable[[ScoreTable], Spared],
) -> None:
    """Fill the table with a group's scores."""
    plan, reporter = group.plan, Reporter(how.progress)
    with contextlib.ExitStack() as stack:
        shipment = Shipment(setup, plan)
        cluster = Cluster(how.scheduler, shipment, setup.files) if how.scheduler else None
        if cluster:
            stack.callback(cluster.close)
        costly = {
            name: how.scorer(
                cluster.remote(named) if cluster else named,
                scopes[name],
                spent,
                scored=reporter.scored,
            )
            for name, named in plan.metrics.items()
            if name in scopes
        }
        for name, named in plan.metrics.items():
            table.profiles[name] = score_profile(group, name, costly.get(name) or Scorer(named))
        meters = (scorer for scorer in costly.values() if isinstance(scorer, Meter))
        rounds = next((Rounds(group, meter, table, looks) for meter in meters), None)
        if rounds and not rounds.worth_attacking():
            return
        plan = replace(plan, fitted=_search_universally(group, costly, table, reporter, rounds))
        shipment.fitted = plan.fitted
        group = in_rounds(group) if rounds else group

        def score(title: str, batches: Iterator[list[ItemInput]], items: int) -> None:
            count = math.ceil(items / group.batch_size)
            finished = (
                cluster.run(batches)
                if cluster
                else run_locally(
                    plan, shipment, batches, count=count, jobs=how.jobs, warn=group.warn
                )
            )
            with contextlib.closing(finished), reporter.stage(title, items) as advance:
                if rounds:
                    rounds.run(plan, finished, advance)
                    return
                for batch in finished:
                    if costly:
                        complete(plan, batch, costly)
                    for texts in batch:
                        table.add(texts)
                    advance(len(batch))

        searching = any(attack.searches for attack in plan.attacks.values())
        title = "Attacking and searching" if searching else "Attacking"
        batches = group.batches() if rounds else sparing.batches(group, table, review)
        score(title, batches, len(group.usable))
        if again := group.follow_ups(table):
            score("Following up", iter(again), sum(map(len, again)))


def _search_universally(
    group: MetricGroup,
    costly: Mapping[str, Scorer],
    table: ScoreTable,
    reporter: Reporter,
    rounds: Rounds | None,
) -> dict[OutputKey, Any]:
    """Return what the plan's attacks have fitted, with what its universal searches find."""
    plan, trainers = group.plan, sorted(group.plan.trained_on)
    fitted = dict(plan.fitted)
    for audited, attack in universal_searches(plan):
        key = audited.attacks[attack.name]
        if rounds and not rounds.affords(attack.name, len(trainers)):
            fitted[key] = NotApplicable("not searched")
            continue
        title = f"Searching: {attack.name} on {audited.name}"
        with reporter.stage(title, max(1, attack.budget * len(trainers))) as advance:
            fitted[key], traces = fit_to_scores(
                plan,
                audited,
                attack,
                items=[group.item(index) for index in trainers],
                sample=group.sample(trainers),
                scorer=costly.get(audited.name) or Scorer(plan.metrics[audited.name]),
                spent=advance,
            )
        table.trials[key].traces += [array("d", t) for t in traces if t]
    return fitted
