"""Streams the items through tasks and costly metrics into a table."""

import contextlib
import math
import os
from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from audit.cache import cache_dir
from audit.engine.progress import Reporter
from audit.engine.scoring.batch import complete
from audit.engine.scoring.budget import check_budget
from audit.engine.scoring.calls import Scorer, direct_scorer, stored_scorer
from audit.engine.scoring.store import Scope, Store
from audit.engine.scoring.table import ScoreTable
from audit.engine.setup import Setup, sample_sources
from audit.engine.texts.search import fit_to_scores, universal_searches
from audit.engine.workers.cluster import Cluster
from audit.engine.workers.pool import run_locally

# Items times attacks times penalties: from here on, a run outlasts a worker's start.
_LONG_RUN = 2_000


@dataclass(frozen=True, kw_only=True)
class Execution:
    """How a run is carried out. None of it changes a cell."""

    jobs: int
    scheduler: str | None = None
    resume: bool = False
    store: Path | None = None
    hide_texts: bool = False
    progress: bool = False


@contextlib.contextmanager
def open_scopes(setup: Setup, how: Execution) -> Iterator[dict[str, Scope]]:
    """Yield the store's scope for each metric that is not free."""
    path = how.store or Path(os.environ.get("AUDIT_STORE") or cache_dir() / "scores.sqlite")
    store = Store(path, warn=setup.warn)
    job = f"{setup.corpus.hash}|{setup.plan.spec.seed}"
    with contextlib.closing(store):
        by_calls: dict[object, Scope] = {}
        scopes = {}
        for name, named in setup.plan.metrics.items():
            if not setup.plan.roles[name].free:
                if named.calls not in by_calls:
                    by_calls[named.calls] = store.scope(named, job=job, resume=how.resume)
                scopes[name] = by_calls[named.calls]
        yield scopes


def execute(setup: Setup, how: Execution, table: ScoreTable) -> None:
    """Fill the table."""
    plan, reporter = setup.plan, Reporter(how.progress)
    with contextlib.ExitStack() as stack:
        scopes = stack.enter_context(open_scopes(setup, how))
        check_budget(setup, scopes, reporter)
        cluster = Cluster(how.scheduler, plan, setup.files) if how.scheduler else None
        if cluster:
            stack.callback(cluster.close)
        costly = {}
        for name, scope in scopes.items():
            scope.begin()
            named = cluster.remote(plan.metrics[name]) if cluster else plan.metrics[name]
            costly[name] = stored_scorer(
                named, scope, hide_texts=how.hide_texts, scored=reporter.scored
            )
        _search_universally(setup, costly, table, reporter)
        count = math.ceil(len(setup.usable) / setup.task_size)
        long = len(setup.usable) * len(plan.attacks) * len(plan.penalties) >= _LONG_RUN
        finished = (
            cluster.run(setup.tasks())
            if cluster
            else run_locally(
                plan, setup.tasks(), count=count, jobs=how.jobs, long=long, warn=setup.warn
            )
        )
        stack.callback(finished.close)
        searching = any(attack.searches for attack in plan.attacks.values())
        title = "Attacking and searching" if searching else "Attacking"
        advance = stack.enter_context(reporter.stage(title, len(setup.usable)))
        for works in finished:
            if costly:
                complete(plan, works, costly)
            for work in works:
                table.add(work)
            advance(len(works))


def _search_universally(
    setup: Setup, costly: Mapping[str, Scorer], table: ScoreTable, reporter: Reporter
) -> None:
    plan = setup.plan
    for role, attack in universal_searches(plan):
        title = f"Searching: {attack.name} on {role.name}"
        with reporter.stage(title, max(1, attack.budget * len(setup.trainers))) as advance:
            traces = fit_to_scores(
                plan,
                role,
                attack,
                jobs=[setup.job(index) for index in setup.trainers],
                corpus=sample_sources(plan, setup.corpus, setup.trainers),
                scorer=costly.get(role.name) or direct_scorer(plan.metrics[role.name]),
                spent=advance,
            )
        table.series[role.series[attack.name]].traces += [array("d", t) for t in traces if t]
