"""The unit of work: a few items, from their texts to their scores and factors."""

from collections.abc import Mapping, Sequence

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
    # Calibrated penalties differ between items.
    for together in [[texts] for texts in batch] if plan.by_part else [batch]:
        _assess(plan, together)


def distinct_cases(batch: Sequence[ItemTexts], audited: AuditedMetric) -> _Located:
    """Return the distinct cases that a metric must score, and where each item's slots are."""
    return _locate([(texts, texts.wanted(audited)) for texts in batch], audited)


def _locate(
    wanted: Sequence[tuple[ItemTexts, list[int]]], audited: AuditedMetric | None
) -> _Located:
    positions: dict[Case, int] = {}
    places = []
    for texts, slots in wanted:
        cases = (texts.case(*texts.slots[slot], audited, texts.origins[slot]) for slot in slots)
        places.append((texts, slots, [positions.setdefault(c, len(positions)) for c in cases]))
    return list(positions), places


def _assess(plan: Plan, batch: Sequence[ItemTexts]) -> None:
    needed = [
        n for n in plan.penalties if any(n in plan.assessed(r) for r in plan.audited.values())
    ]
    if not (needed and batch):
        return
    penalties = plan.penalties_for(batch[0].item)
    wanted = [
        (w, [s for s in w.penalised() if s not in w.factors.get(needed[0], ())]) for w in batch
    ]
    cases, places = _locate(wanted, None)
    for name in needed:
        assessments = penalties[name].penalty.assess(cases)
        shown = name not in plan.remedies
        for texts, slots, positions in places:
            factors = texts.factors.setdefault(name, {})
            for slot, position in zip(slots, positions, strict=True):
                found = assessments[position]
                factors[slot] = found.factor
                if found.factor < 1 and shown:
                    texts.spans[slot, name] = pack(found.spans)
                if found.notes and slot in texts.honest:
                    texts.notes.update((name, note) for note in found.notes)
