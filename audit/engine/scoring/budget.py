"""Counts the metric calls that a run needs, before any is made."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from audit.engine.plan import MetricPlan, Plan
from audit.engine.progress import Reporter
from audit.engine.scoring.batch import distinct_cases
from audit.engine.scoring.store import Scope
from audit.engine.setup import Setup
from audit.engine.texts.generate import generate, start
from audit.engine.texts.item import ItemTexts
from audit.engine.texts.search import holds_out, universal_searches
from audit.errors import AuditError
from audit.types import Case, NotApplicable


@dataclass(frozen=True, kw_only=True)
class Calls:
    """What one metric will be asked."""

    metric: str
    needed: int
    """Calls on distinct inputs that are not in the store."""
    stored: int
    searching: int
    """The most calls that searches may add."""
    shared_with: str | None
    """The earlier metric whose calls serve this one too."""


def static_works(setup: Setup, reporter: Reporter) -> Iterator[list[ItemTexts]]:
    """Yield each task's texts, but for those of searches."""
    plan = setup.plan
    for role, attack in universal_searches(plan):
        plan.spec.fitted[role.series[attack.name]] = NotApplicable("not yet searched")
    with reporter.stage("Counting texts", len(setup.usable)) as advance:
        for jobs in setup.tasks():
            yield [generate(plan, job) for job in jobs]
            advance(len(jobs))


def every_case(setup: Setup, role: MetricPlan, reporter: Reporter) -> Iterator[Case]:
    """Yield each distinct case that a metric will be asked to score, searches aside."""
    seen = set()
    for works in static_works(setup, reporter):
        for case in distinct_cases(works, role)[0]:
            if (digest := case.digest()) not in seen:
                seen.add(digest)
                yield case


def export_rows(setup: Setup, reporter: Reporter) -> Iterator[dict[str, Any]]:
    """Yield the texts that imported scores must cover. No row says which attack made it."""
    plan = setup.plan
    roles = [plan.roles[name] for name, named in plan.metrics.items() if named.metric.expect]
    if not roles:
        raise AuditError(
            "no metric of the suite is scored elsewhere: add {use: imported, file: scores.jsonl}, "
            "or pass --metric imported"
        )
    if len({(role.reads, role.floor, *role.series) for role in roles}) > 1:
        raise AuditError("the imported metrics need different texts: export each with --metric")
    for case in every_case(setup, roles[0], reporter):
        row: dict[str, Any] = {"id": case.digest(), "candidate": case.candidate}
        row |= {"references": case.references} if "references" in roles[0].reads else {}
        yield row | ({"source": case.source_text} if "source" in roles[0].reads else {})


def count_calls(
    setup: Setup, names: Sequence[str], scopes: Mapping[str, Scope], reporter: Reporter
) -> list[Calls]:
    """Count the calls of the named metrics."""
    plan = setup.plan
    seen: dict[object, set[str]] = defaultdict(set)
    needed: Counter[str] = Counter()
    stored: Counter[str] = Counter()
    for works in static_works(setup, reporter):
        for name in names:
            cases = distinct_cases(works, plan.roles[name])[0]
            if plan.roles[name].free:
                needed[name] += len(cases)
                continue
            known = seen[plan.metrics[name].calls]
            new = [digest for case in cases if (digest := case.digest()) not in known]
            known.update(new)
            found = len(scopes[name].get(new))
            stored[name] += found
            needed[name] += len(new) - found
    first: dict[object, str] = {}
    calls = []
    for name in names:
        named, role = plan.metrics[name], plan.roles[name]
        each = named.metric.calls_per_case
        owner = name if role.free else first.setdefault(named.calls, name)
        calls.append(
            Calls(
                metric=name,
                needed=needed[name] * each,
                stored=stored[name] * each,
                searching=_search_calls(setup, plan, role) * each,
                shared_with=None if owner == name else owner,
            )
        )
    return calls


def _search_calls(setup: Setup, plan: Plan, role: MetricPlan) -> int:
    total = 0
    for attack in (plan.attacks[name] for name in role.series):
        if "trainers" in attack.declared.inputs:
            judged = set(setup.usable) - set(setup.trainers)
            folds = sum(len(start(plan, setup.job(index)).folds) for index in judged)
            total += attack.budget * len(setup.trainers) + folds
        elif attack.searches:
            # Its final text may be one that it never queried.
            total += (attack.budget + 1 + holds_out(plan, role)) * len(setup.usable)
    return total


def check_budget(setup: Setup, scopes: Mapping[str, Scope], reporter: Reporter) -> None:
    """Refuse a run that would pass a metric's `max_calls`, or that imported scores do not fit."""
    metrics = setup.plan.metrics
    for name, named in metrics.items():
        if named.metric.expect:
            named.metric.expect(every_case(setup, setup.plan.roles[name], reporter))
    limited = [name for name, named in metrics.items() if named.metric.max_calls is not None]
    for calls in count_calls(setup, limited, scopes, reporter) if limited else []:
        named, total = metrics[calls.metric], calls.needed + calls.searching
        if total > (allowed := named.metric.max_calls or 0):
            items = len(setup.usable) * allowed // (total + calls.stored)
            fewer = f"use about {items} items (--limit {items}), " if items > 1 else ""
            raise named.entry.place.error(
                f"'{named.name}' needs {'up to ' * bool(calls.searching)}{total:,} calls, over its "
                f"max_calls of {allowed:,}; none was made. To fit, {fewer}set 'folds: 1', choose "
                "fewer attacks, or raise max_calls"
            )
