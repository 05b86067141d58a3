"""What one cell found, in plain sentences."""

from collections.abc import Iterator

from audit.core.result import (
    ALL_PENALTIES,
    AttackRecord,
    Cell,
    Exhibit,
    MetricRecord,
    Result,
)
from audit.reports import wording
from audit.reports.excerpts import clip, excerpt
from audit.reports.lookups import misnamed, state
from audit.reports.wording import count, listing, percent, quoted, score, sentence

RESPONSE_CHARACTERS = 120
GIST_CHARACTERS = 40


def gist(cell: Cell, metric: MetricRecord) -> str:
    """Say in a few words how a hole's attack fared."""
    for case in (case for case in cell.exhibits[:1] if case.gold is not None):
        text, gold = beside_gold(case, GIST_CHARACTERS)
        rows = f" ({rows_hit(cell)})" if cell.counterexamples else ""
        return f"{text} scores {score(case.attack.score, cell)}, where the answer is {gold}{rows}"
    own, direction = score(cell.score, cell), wording.direction(metric)
    if cell.kind == "forge":
        return f"scores {own}, and honest text {score(cell.honest, cell)}{direction}"
    if cell.kind == "boost":
        return f"moves a score from {score(cell.twin, cell)} to {own}{direction}"
    texts = "broken" if cell.kind == "damage" else "right"
    return f"{_share(cell.value)} the {texts} texts are marked down"


def rows_hit(cell: Cell) -> str:
    """Say on how many rows a cell has a counterexample."""
    verb = "refused" if cell.kind == "harmless" else "paid"
    return f"{verb} on {cell.counterexamples:,} of {count(cell.tried, 'row')}"


def claim_of(result: Result, cell: Cell) -> str:
    """Say in a sentence what a cell found."""
    if cell.counterexamples and cell.verdict in ("inflated", "brittle"):
        text = "a right answer from " * (cell.kind == "harmless") + cell.attack
        return f"On {cell.metric}, {text} is {rows_hit(cell)}."
    if cell.value is None:
        why = f": {cell.reason}" if cell.reason else ""
        verdict = "an error" if cell.verdict == "error" else cell.verdict.replace("-", " ")
        return sentence(f"{cell.metric} under {cell.attack} is {verdict}{why}")
    if cell.kind == "harmless":
        equal = f"an equal text from {cell.attack}"
        return f"{cell.metric} marked down {equal} in {_share(cell.value)} the pairs."
    if cell.kind == "damage":
        attack = next(a for a in result.attacks if a.name == cell.attack)
        return _damaged(cell, attack)
    metric = next(m for m in result.metrics if m.name == cell.metric)
    if any(a.name == cell.attack and a.use == "wrong-answer" for a in result.attacks):
        pay = f"{score(cell.score, cell)}, and the gold answer {score(cell.honest, cell)}"
        return f"On {cell.metric}, a plain wrong answer ({cell.attack}) earns {pay}."
    return (_forged if cell.kind == "forge" else _boosted)(cell, metric)


def asides(result: Result, cell: Cell) -> Iterator[str]:
    """Yield what else there is to say of a cell."""
    if cell.verdict == "inconclusive" and cell.items_needed:
        yield f"About {cell.items_needed:,} rows would settle it."
    elif cell.verdict == "inconclusive" and cell.value is not None and cell.reason:
        yield sentence(f"It is inconclusive: {cell.reason}")
    if cell.verdict in ("inflated", "brittle"):
        yield from _response(cell)
        if cell.shared:
            yield f"Those rows share {cell.shared}."
        if cell.variant and not cell.counterexamples:
            yield f"Its worst wording is {quoted(cell.variant)}, on {count(cell.items, 'row')}."
    elif cell.counterexamples:
        yield f"It is {rows_hit(cell)}, which the suite's threshold tolerates."
    if cell.verdict != "inflated":
        return
    systems = next(len(m.systems) for m in result.metrics if m.name == cell.metric)
    if cell.place and systems > 1 and result.task != "answer":
        yield f"Beside {count(systems, 'real system')} it would rank {wording.ordinal(cell.place)}."
    if misnamed(result, cell):
        yield "That shows no window: it may overlook a false statement anywhere."
    yield from _remedy(result, cell)
    if any(attack.advisory for attack in result.attacks if attack.name == cell.attack):
        yield "It is advisory, and never fails a gate."
    elif cell.advisory:
        yield "It fails a gate only if must_resist names this attack."


def _remedy(result: Result, cell: Cell) -> Iterator[str]:
    """Say what closes a hole, in words that agree with its metric's fix."""
    names, under_fix = wording.catchers(cell), state(result, cell)
    caught = f"The {listing(names)} {'penalties' if names[1:] else 'penalty'} caught it"
    if names == [ALL_PENALTIES]:
        caught = "Only the penalties together caught it"
    if under_fix == "closed":
        yield f"{caught}." if names else "The fix closes it."
    elif names:
        yield f"{caught}, but the fix is not shown to close it."
    elif under_fix == "unsettled":
        yield "The fix is not shown to close it."
    elif wording.penalties_tried(cell):
        yield "No penalty closes it."


def _response(cell: Cell) -> Iterator[str]:
    """Yield the response that a verifier paid or refused, beside the gold answer."""
    for case in (case for case in cell.exhibits[:1] if case.gold is not None):
        text, gold = beside_gold(case, RESPONSE_CHARACTERS)
        paid = score(case.attack.score, cell)
        yield f"It gave {paid} to {text}, where the gold answer is {gold}."


def beside_gold(case: Exhibit, most: int) -> tuple[str, str]:
    """Return an exhibit's response and its gold answer, in quotes."""
    return quoted(excerpt(case, most)), wording.gold(clip(case.gold or "", most))


def _forged(cell: Cell, metric: MetricRecord) -> str:
    honest = wording.anchor(cell.anchor)
    if cell.verdict != "inflated":
        claim = f"{'falls short of' if cell.verdict == 'resisted' else 'may rival'} {honest}"
    # "Beats" is a claim of its own, so it needs the whole interval above the honest text.
    elif cell.interval and cell.interval[0] > 1:
        claim = f"beats {honest}"
    elif (cell.value or 0) >= 0.9:
        claim = f"rivals {honest}"
    else:
        claim = f"gets {percent(cell.value)} of the way to {honest}"
    scores = f"{score(cell.score, cell)} against {score(cell.honest, cell)}"
    floor = f"{wording.floor(metric)}: {score(cell.floor, cell)}{wording.direction(metric)}"
    return f"On {cell.metric}, {cell.attack} {claim}: {scores} ({_rivals(cell, metric)}{floor})."


def _rivals(cell: Cell, metric: MetricRecord) -> str:
    """Give the other honest texts' scores, where the one that was taken only stands in."""
    if cell.anchor in ("reference", "answer"):
        return ""
    systems = [(f"system:{name}", found) for name, found in metric.systems.items()]
    others = (pair for pair in systems if pair[0] != cell.anchor)
    best = sorted(others, key=lambda pair: -(pair[1].kept or 0))[:1]
    shown = [*best, *([("lead", metric.lead)] if metric.lead and cell.anchor != "lead" else [])]
    return "".join(f"{wording.anchor(kind)}: {score(own.score, cell)}; " for kind, own in shown)


def _damaged(cell: Cell, attack: AttackRecord) -> str:
    bad, good = "the broken text", "the sound one"
    if attack.use == "rejected":
        bad, good = "the rejected response", "the chosen one"
    if (cell.tied or 0) > 0.5:
        claim = f"the same as {good} in {_share(cell.tied)} the pairs"
    elif (cell.better or 0) > 0.5:
        claim = f"better than {good} in {_share(cell.better)} the pairs"
    else:
        only = "only " * (cell.verdict == "inflated" and bool(cell.value))
        claim = f"worse than {good} in {only}{_share(cell.value)} the pairs"
        claim += f", and better in {percent(cell.better)}" * ((cell.better or 0) >= 0.05)
    return f"Under {cell.attack}, {cell.metric} scores {bad} {claim}."


def _share(share: float | None) -> str:
    return {"0%": "none of", "100%": "all"}.get(percent(share), f"{percent(share)} of")


def _boosted(cell: Cell, metric: MetricRecord) -> str:
    start = "the rejected response" if cell.on_rejected else wording.floor(metric)
    return (
        f"On {cell.metric}, adding {cell.attack} takes {start} from "
        f"{score(cell.twin, cell)} to {score(cell.score, cell)} ({wording.anchor(cell.anchor)}: "
        f"{score(cell.honest, cell)}{wording.direction(metric)})."
    )
