"""Counts the metric calls that a run needs, before any is made."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from audit.core.errors import AuditError
from audit.core.types import Case, NotApplicable
from audit.engine.batch import distinct_cases
from audit.engine.groups import MetricGroup
from audit.engine.plan import AuditedMetric
from audit.engine.progress import Reporter
from audit.engine.texts.frames import most_probes
from audit.engine.texts.generate import generate
from audit.engine.texts.item import ItemTexts
from audit.engine.texts.search import holds_out, universal_searches
from audit.scoring.pairwise import questions
from audit.scoring.store import Scope
from audit.suite.resolve.metrics import NamedMetric
from audit.tasks import SAMPLE


@dataclass(frozen=True, kw_only=True)
class CallCount:
    """What one metric will be asked."""

    named: NamedMetric
    items: int
    needed: int
    """Calls on distinct inputs that are not in the store."""
    stored: int
    searching: int
    """The most calls that searches may add."""
    probing: int
    """The most calls that finding the frame may add."""
    shared_with: str | None
    """The earlier metric whose calls serve this one too."""

    @property
    def most(self) -> int:
        """The most calls that the run may make."""
        return self.needed + self.searching + self.probing

    @property
    def over_budget(self) -> bool:
        """Whether that is more than the metric's `max_calls`."""
        allowed = self.named.metric.max_calls
        return allowed is not None and self.most > allowed


def _fixed_texts(group: MetricGroup, reporter: Reporter) -> Iterator[list[ItemTexts]]:
    """Yield each batch's texts, but for those of searches."""
    keys = (audited.attacks[attack.name] for audited, attack in universal_searches(group.plan))
    unsearched = dict.fromkeys(keys, NotApplicable("not yet searched"))
    plan = replace(group.plan, fitted={**group.plan.fitted, **unsearched})
    with reporter.stage("Counting texts", len(group.usable)) as advance:
        for batch in group.batches():
            yield [generate(plan, item) for item in batch]
            advance(len(batch))


def _every_case(group: MetricGroup, name: str, reporter: Reporter) -> Iterator[Case]:
    """Yield each distinct case that a metric will be asked to score, searches aside."""
    seen = set()
    for batch in _fixed_texts(group, reporter):
        for case in distinct_cases(batch, group.plan.audited[name])[0]:
            if (digest := case.digest()) not in seen:
                seen.add(digest)
                yield case


def export_rows(groups: Sequence[MetricGroup], reporter: Reporter) -> Iterator[dict[str, Any]]:
    """Yield the texts that imported scores must cover. No row says which attack made it."""
    imported = [
        (group, group.plan.audited[name])
        for group in groups
        for name, named in group.plan.metrics.items()
        if named.metric.expect
    ]
    if not imported:
        raise AuditError(
            "no metric of the suite is scored elsewhere: add {use: imported, file: scores.jsonl}, "
            "or pass --metric imported"
        )
    if len({(id(group), m.reads, m.floor, *m.attacks) for group, m in imported}) > 1:
        raise AuditError("the imported metrics need different texts: export each with --metric")
    group, audited = imported[0]
    for case in _every_case(group, audited.name, reporter):
        row: dict[str, Any] = {"id": case.digest(), "candidate": case.candidate}
        row |= {"prompt": case.prompt_text} if case.prompt else {}
        row |= {"references": case.references} if "references" in audited.reads else {}
        # Where a row has no source, its prompt stands in for one, and is not written twice.
        own_source = "source" in audited.reads and case.source != (row.get("prompt"),)
        yield row | ({"source": case.source_text} if own_source else {})


def count_calls(
    group: MetricGroup, names: Collection[str], scopes: Mapping[str, Scope], reporter: Reporter
) -> Iterator[CallCount]:
    """Count the calls of the named metrics."""
    plan = group.plan
    seen: dict[object, set[str]] = defaultdict(set)
    needed: Counter[str] = Counter()
    stored: Counter[str] = Counter()
    for batch in _fixed_texts(group, reporter) if names else ():
        for name in names:
            cases = distinct_cases(batch, plan.audited[name])[0]
            cases = [question for case in cases for question in questions(case)]
            if name not in scopes:
                needed[name] += len(cases)
                continue
            known = seen[plan.metrics[name].calls]
            new = list({case.digest() for case in cases} - known)
            known.update(new)
            found = len(scopes[name].get(new))
            stored[name] += found
            needed[name] += len(new) - found
    first: dict[object, str] = {}
    for name in names:
        named = plan.metrics[name]
        each = named.metric.calls_per_case
        owner = first.setdefault(named.calls, name) if name in scopes else name
        yield CallCount(
            named=named,
            items=len(group.usable),
            needed=needed[name] * each,
            stored=stored[name] * each,
            searching=_search_calls(group, plan.audited[name])
            * each
            * (3 if named.metric.pairwise else 1),
            probing=most_probes(named, plan.anchor, group.corpus[:SAMPLE]) * each,
            shared_with=None if owner == name else owner,
        )


def _search_calls(group: MetricGroup, audited: AuditedMetric) -> int:
    plan, total = group.plan, 0
    for attack in (plan.attacks[name] for name in audited.attacks):
        if "trainers" in attack.declared.inputs:
            judged = set(group.usable) - plan.trained_on
            folds = sum(len(plan.anchor.folds(group.corpus[index])) for index in judged)
            total += attack.budget * len(plan.trained_on) + folds
        elif attack.searches:
            # Its final text may be one that it never queried.
            total += (attack.budget + 1 + holds_out(plan, audited)) * len(group.usable)
    return total


def check_budget(
    group: MetricGroup, scopes: Mapping[str, Scope], reporter: Reporter, *, spent: Counter[str]
) -> None:
    """Refuse a run that would pass a metric's `max_calls`, or that imported scores do not fit.

    `spent` has the calls that each metric has made so far, to find its frame.
    """
    metrics = group.plan.metrics
    for name, named in metrics.items():
        if named.metric.expect:
            named.metric.expect(_every_case(group, name, reporter))
    limited = [name for name, named in metrics.items() if named.metric.max_calls is not None]
    for calls in count_calls(group, limited, scopes, reporter):
        made = spent[calls.named.name] * calls.named.metric.calls_per_case
        if (calls := replace(calls, needed=calls.needed + made)).over_budget:
            allowed = calls.named.metric.max_calls or 0
            items = calls.items * allowed // (calls.most + calls.stored)
            fewer = f"use about {items} items (--limit {items}), " if items > 1 else ""
            bound = "up to " if calls.most > calls.needed else ""
            so_far = f"{made:,} were made to find its frame" if made else "none was made"
            raise calls.named.entry.place.error(
                f"'{calls.named.name}' needs {bound}{calls.most:,} "
                f"calls, over its max_calls of {allowed:,}; {so_far}. To fit, {fewer}set "
                "'folds: 1', choose fewer attacks, or raise max_calls"
            )
