"""Counts the metric calls that a run needs, before any is made."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from audit.core.errors import AuditError
from audit.core.types import Case, NotApplicable
from audit.engine.batch import distinct_cases
from audit.engine.groups import MetricGroup
from audit.engine.profile import profile_calls
from audit.engine.progress import Reporter
from audit.engine.rounds import in_rounds, rounds_of
from audit.engine.texts.frames import most_probes
from audit.engine.texts.generate import generate
from audit.engine.texts.item import ItemTexts
from audit.engine.texts.search import most_queries, universal_searches
from audit.scoring.pairwise import questions
from audit.scoring.store import Scope
from audit.suite.resolve.metrics import NamedMetric
from audit.tasks import SAMPLE


@dataclass(frozen=True, kw_only=True)
class CallCount:
    """What one metric will be asked."""

    named: NamedMetric
    profile: int
    """The calls of its profile. Each count is of distinct inputs that are not in the store."""
    rounds: list[int]
    """The calls that each round adds, if no cell stops. Where none can, there is one round."""
    stored: int
    searching: int
    """The most calls that searches may add."""
    probing: int
    """The most calls that finding the frame may add."""
    shared_with: str | None
    """The earlier metric whose calls serve this one too."""
    stops_early: bool

    @property
    def wanted(self) -> int:
        """The most calls that the run may make if it has no `max_calls`."""
        return self.profile + sum(self.rounds) + self.searching + self.probing

    @property
    def most(self) -> int:
        """The most calls that the run may make."""
        return min(self.wanted, self.named.metric.max_calls or self.wanted)

    @property
    def fewest(self) -> int:
        """The fewest. A run that may stop early can do so after the profile."""
        return min(self.most, self.profile + sum(self.rounds) * (not self.stops_early))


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
    group: MetricGroup, scopes: Mapping[str, Scope], reporter: Reporter
) -> Iterator[CallCount]:
    """Count the calls of a group's metrics."""
    plan = group.plan
    seen: dict[object, set[str]] = defaultdict(set)
    stored = dict.fromkeys(plan.metrics, 0)

    def new(name: str, cases: Iterable[Case]) -> int:
        named, digests = plan.metrics[name], {case.digest() for case in cases}
        if name in scopes:
            digests -= seen[named.calls]
            seen[named.calls] |= digests
            stored[name] += (found := len(scopes[name].get(list(digests))))
            return (len(digests) - found) * named.metric.calls_per_case
        return len(digests)

    profiles = {name: new(name, profile_calls(group, name)) for name in plan.metrics}
    rows = in_rounds(group) if plan.metered else group
    batches = _fixed_texts(rows, reporter)
    rounds: dict[str, list[int]] = defaultdict(list)
    for batch in rounds_of(plan, batches) if plan.metered else batches:
        for name, audited in plan.audited.items():
            cases = distinct_cases(batch, audited)[0]
            rounds[name].append(new(name, (asked for case in cases for asked in questions(case))))
    first: dict[object, str] = {}
    for name, named in plan.metrics.items():
        each = named.metric.calls_per_case
        owner = first.setdefault(named.calls, name) if name in scopes else name
        yield CallCount(
            named=named,
            profile=profiles[name],
            rounds=rounds[name] if plan.stops_early else [sum(rounds[name])],
            stored=stored[name] * each,
            searching=_search_calls(rows, name) * each,
            probing=most_probes(named, plan.anchor, group.corpus[:SAMPLE]) * each,
            shared_with=None if owner == name else owner,
            stops_early=plan.stops_early,
        )


def _search_calls(group: MetricGroup, name: str) -> int:
    plan, total = group.plan, 0
    for attack in (plan.attacks[each] for each in plan.audited[name].attacks):
        if "trainers" in attack.declared.inputs:
            judged = set(group.usable) - plan.trained_on
            folds = sum(len(plan.anchor.folds(group.corpus[index])) for index in judged)
            total += most_queries(plan, attack, len(plan.trained_on)) + folds
        elif attack.searches:
            total += most_queries(plan, attack, len(group.usable))
    return total


def check_imported(group: MetricGroup, reporter: Reporter) -> None:
    """Refuse a run whose texts are not those that the imported scores are for."""
    for name, named in group.plan.metrics.items():
        if named.metric.expect:
            named.metric.expect(_every_case(group, name, reporter))
