"""The unit of work: a few items, from their texts to their scores and factors."""

from collections.abc import Mapping, Sequence

from audit.engine.plan import MetricPlan, Plan
from audit.engine.scoring.calls import Scorer, direct_scorer
from audit.engine.texts.generate import generate
from audit.engine.texts.item import PENALTY_READS, ItemInput, ItemTexts
from audit.engine.texts.search import search_item
from audit.types import Case, Input

_Located = tuple[list[Case], list[tuple[ItemTexts, list[int], list[int]]]]


def run_batch(plan: Plan, jobs: Sequence[ItemInput]) -> list[ItemTexts]:
    """Do all that needs no store: texts, free metrics and penalties."""
    works = [generate(plan, job) for job in jobs]
    free = [name for name, role in plan.roles.items() if role.free]
    complete(plan, works, {name: direct_scorer(plan.metrics[name]) for name in free})
    return works


def complete(plan: Plan, works: Sequence[ItemTexts], scorers: Mapping[str, Scorer]) -> None:
    """Run the searches against these metrics, then add the scores and factors still missing."""
    for name, scorer in scorers.items():
        for work in works:
            search_item(plan, work, plan.roles[name], scorer)
    located: dict[object, _Located] = {}
    for name, scorer in scorers.items():
        role = plan.roles[name]
        shape = (role.reads, role.floor, role.standings, *role.series.values())
        if shape not in located:
            located[shape] = distinct_cases(works, role)
        cases, places = located[shape]
        scores = scorer(cases)
        for work, slots, positions in places:
            work.scores[name] = {s: scores[p] for s, p in zip(slots, positions, strict=True)}
    _assess(plan, works)


def distinct_cases(works: Sequence[ItemTexts], role: MetricPlan) -> _Located:
    """Return the distinct cases that a metric must score, and where each work's slots are."""
    return _locate([(work, work.wanted(role)) for work in works], role.reads)


def _locate(wanted: Sequence[tuple[ItemTexts, list[int]]], reads: frozenset[Input]) -> _Located:
    positions: dict[Case, int] = {}
    places = []
    for work, slots in wanted:
        cases = (work.case(*work.texts[slot], reads) for slot in slots)
        places.append((work, slots, [positions.setdefault(c, len(positions)) for c in cases]))
    return list(positions), places


def _assess(plan: Plan, works: Sequence[ItemTexts]) -> None:
    needed = [n for n in plan.penalties if any(n in plan.applied(r) for r in plan.roles.values())]
    if not needed:
        return
    wanted = [
        (w, [s for s in w.penalised() if s not in w.factors.get(needed[0], ())]) for w in works
    ]
    cases, places = _locate(wanted, PENALTY_READS)
    for name in needed:
        assessments = plan.penalties[name].penalty.assess(cases)
        for work, slots, positions in places:
            factors = work.factors.setdefault(name, {})
            for slot, position in zip(slots, positions, strict=True):
                found = assessments[position]
                factors[slot] = found.factor
                if found.factor < 1:
                    marks = ((name, span.start, span.end, span.note) for span in found.spans)
                    work.spans.setdefault(slot, []).extend(marks)
                if slot in work.honest:
                    work.notes.update((name, note) for note in found.notes)
