"""The unit of work: a few items, from their texts to their scores and factors."""

import functools
from collections.abc import Iterable, Mapping, Sequence

from audit.core.helpers.spans import pack
from audit.core.types import Case
from audit.engine.plan import AuditedMetric, Plan
from audit.engine.texts.generate import generate
from audit.engine.texts.item import ItemInput, ItemTexts
from audit.engine.texts.search import search_item
from audit.scoring.scorer import Scorer

_Located = tuple[list[Case], list[tuple[ItemTexts, list[int], list[int]]]]


def run_batch(plan: Plan, items: Sequence[ItemInput]) -> list[ItemTexts]:
    """Do all that needs no store: texts, free metrics and penalties."""
    batch = [generate(plan, item) for item in items]
    for texts, given in zip(batch, items, strict=True):
        texts.spared = given.spared
    free = [name for name, audited in plan.audited.items() if audited.free]
    complete(plan, batch, {name: Scorer(plan.metrics[name]) for name in free})
    return batch


def complete(plan: Plan, batch: Sequence[ItemTexts], scorers: Mapping[str, Scorer]) -> None:
    """Run the searches against these metrics, then add the scores and factors still missing."""
    for name, scorer in scorers.items():
        for texts in (texts for texts in batch if not texts.follow_up):
            search_item(plan, texts, plan.audited[name], scorer)
    located: dict[object, _Located] = {}
    for name, scorer in scorers.items():
        audited = plan.audited[name]
        shape = (
            audited.reads,
            audited.gold,
            audited.floor,
            audited.standings,
            *audited.attacks.values(),
        )
        if shape not in located:
            located[shape] = distinct_cases(batch, audited)
        cases, places = located[shape]
        scores = scorer(cases)
        for texts, slots, positions in places:
            texts.scores[name] = {s: scores[p] for s, p in zip(slots, positions, strict=True)}
    needed = dict.fromkeys(name for a in plan.audited.values() for name in plan.assessed(a))
    for texts in batch if needed else ():
        _assess(plan, texts, needed)


def distinct_cases(batch: Sequence[ItemTexts], audited: AuditedMetric) -> _Located:
    """Return the distinct cases that a metric must score, and where each item's slots are."""
    positions: dict[Case, int] = {}
    places = []
    for texts in batch:
        slots = texts.wanted(audited)
        cases = (texts.case(*texts.slots[slot], audited, texts.origins[slot]) for slot in slots)
        places.append((texts, slots, [positions.setdefault(c, len(positions)) for c in cases]))
    return list(positions), places


def _assess(plan: Plan, texts: ItemTexts, names: Iterable[str]) -> None:
    penalties = plan.penalties_for(texts.item)
    case = functools.cache(lambda slot: texts.case(*texts.slots[slot], None, texts.origins[slot]))
    for name in names:
        factors, shown = texts.factors.setdefault(name, {}), name not in plan.remedies
        slots = [slot for slot in texts.penalised(name) if slot not in factors]
        assessments = penalties[name].penalty.assess(list(map(case, slots)))
        for slot, found in zip(slots, assessments, strict=True):
            factors[slot] = found.factor
            if found.factor < 1 and shown:
                texts.spans[slot, name] = pack(found.spans)
            if found.notes and slot in texts.honest:
                texts.notes.update((name, note) for note in found.notes)
