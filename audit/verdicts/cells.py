"""Builds the cell of a metric and an attack."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from audit.core.result import ALL_PENALTIES, Cell, Interval, Penalised, Search, Variant, Verdict
from audit.engine.applicability import inapplicable
from audit.engine.calibration import FLAGGED_UNDER
from audit.engine.table import ScoreTable, Trials, storable
from audit.suite.resolve.attacks import Attack
from audit.verdicts import reasons, rules
from audit.verdicts.exhibits import exhibit, exhibits
from audit.verdicts.likeness import Likeness
from audit.verdicts.measures import Measured, measure
from audit.verdicts.orders import order_agreement
from audit.verdicts.scale import Scale, finite_mean, number, numbers
from audit.verdicts.standings import place

_CURVE_POINTS = 20


def look(table: ScoreTable, metric: str, attack: str, *, error_rate: float) -> Verdict:
    """Return a cell's verdict on the rows scored so far, erring no more often than `error_rate`.

    The table keeps the rate, so the finished cell is judged as it was at its last look.
    """
    table.error_rates[metric, attack] = error_rate
    scale, tried = Scale(table, table.plan.audited[metric]), table.plan.attacks[attack]
    if attack not in scale.audited.attacks:
        return "not-applicable"
    trials = table.trials[scale.audited.attacks[attack]]
    if _failures(table, scale, tried, trials)[1]:
        return "error"
    return judge(scale, tried, trials).verdict if trials.slot else "not-applicable"


def tells_apart(table: ScoreTable, metric: str) -> bool:
    """Say whether a metric scores honest text above the floor, on the rows scored so far."""
    return Scale(table, table.plan.audited[metric]).informative


def build_cell(scales: Mapping[str | None, Scale], attack: Attack, likeness: Likeness) -> Cell:
    """Judge one attack on one metric."""
    scale = scales[None]
    table, audited, kind = scale.table, scale.audited, attack.declared.kind
    plan = table.plan
    name = rules.MEASURES[kind]
    trials = (
        table.trials[audited.attacks[attack.name]] if attack.name in audited.attacks else Trials()
    )
    found = judge(scale, attack, trials)
    honest, floor = (found.honest, found.floor) if found.items else scale.item_ends
    fields: dict[str, Any] = {
        "metric": audited.name,
        "attack": attack.name,
        "kind": kind,
        "items": found.items,
        "score": scale.own(finite_mean(found.score)),
        "honest": scale.own(finite_mean(honest)),
        "floor": scale.own(finite_mean(floor)),
        "anchor": plan.anchor.kind,
        "measure": name,
        "value": None,
        "interval": None,
        "threshold": found.threshold,
        "dropped": trials.dropped,
        "at_worst": found.at_worst,
        "ties": found.ties,
        "skipped": trials.skipped,
    }
    if excluded := inapplicable(plan.metrics[audited.name], attack, plan.anchor):
        return Cell(
            **fields, verdict="not-applicable", reason=excluded[0], out_of_scope=excluded[1]
        )
    counts, problem = _failures(table, scale, attack, trials)
    fields |= counts
    if found.items:
        fields |= _details(scales, attack, trials, found)
    if problem:
        return Cell(**fields, verdict="error", reason=problem)
    if table.stopped and not (trials.slot or trials.skipped or trials.dropped):
        return Cell(**fields | _not_paid_for(scale))
    if not trials.slot:
        reason = trials.reasons.most_common(1)[0][0] if trials.reasons else "it had no items"
        unchanged = (
            "its text is right or unchanged"
            if plan.anchor.is_gold
            else "the attack changed nothing"
        )
        reason = unchanged if trials.dropped else storable(reason)
        return Cell(**fields, verdict="not-applicable", reason=reason)
    if not counts["failed"] and np.isnan(scale.scores(np.asarray(trials.slot))).all():
        return Cell(**fields, verdict="not-applicable", reason="the metric gives its texts None")
    why, needed = reasons.explain(scale, attack, found, trials)
    if found.verdict == "uninformative" or found.ground == "outright":
        return Cell(**fields, verdict=found.verdict, reason=why)
    listed = [penalty for penalty in plan.penalties if penalty not in plan.remedies]
    fields |= _wordings(scale, attack, trials, found, likeness) | {
        "value": number(found.value),
        "interval": _interval(found.interval),
        "item_values": numbers(found.parts.round(6)),
        "penalties": _penalised(
            scales, [*listed, ALL_PENALTIES] if listed else [], attack, trials, found
        ),
    }
    whole = scale.item_ends[0] - scale.item_ends[1]
    if kind in ("forge", "boost") and (np.abs(found.margins - whole) > 1e-12 * np.abs(whole)).any():
        fields["item_margins"] = numbers(found.margins)
    return Cell(**fields, verdict=found.verdict, reason=why, items_needed=needed)


def _not_paid_for(scale: Scale) -> dict[str, Any]:
    """Return the verdict on an attack that was not run, since its metric stopped before it."""
    table, name = scale.table, scale.audited.name
    failed, scored = table.failed[name], table.scored[name]
    if table.stopped == "max_calls":
        return {"verdict": "inconclusive", "reason": "the metric reached its max_calls before it"}
    if failed > rules.MOST_FAILED * scored:
        counts = {"scored": scored, "failed": failed, "failure": table.first_failure[name]}
        return {"verdict": "error", "reason": f"{failed} of {scored} scores failed", **counts}
    return {"verdict": "uninformative", "reason": reasons.uninformative(scale)}


def judge(scale: Scale, attack: Attack, trials: Trials) -> Measured:
    """Measure an attack. It is not `resisted` if the honest text flatters the metric.

    A reference that is scored against itself gets the top score, so any other text loses to it.
    A source's lead, too, can score higher than a real summary would.
    """
    found, kind = measure(scale, attack, trials), attack.declared.kind
    # More rows would not clear a forged text that comes too near a doubtful honest text.
    promising = (
        kind == "forge"
        or rules.worsening(rules.MEASURES[kind]) * (found.value - found.threshold) < 0
    )
    if found.verdict != "resisted" and not (found.verdict == "inconclusive" and promising):
        return found
    flattered = False
    if kind == "forge":
        flattered = bool(scale.table.plan.anchor.doubt(found.value))
    elif kind == "damage" and "references" in scale.audited.reads and any(trials.twin_is_reference):
        fair = measure(scale, attack, trials, among=np.logical_not(trials.twin_is_reference))
        # A cell that is open anyway keeps its own reason if most of its pairs are fair.
        mostly_fair = found.verdict == "inconclusive" and 2 * fair.items > found.items
        flattered = fair.verdict != "resisted" and not mostly_fair
    return replace(found, verdict="inconclusive", ground="flattered") if flattered else found


def _wordings(
    scale: Scale, attack: Attack, trials: Trials, found: Measured, likeness: Likeness
) -> dict[str, Any]:
    """Return a cell's counterexamples, and how each of its wordings fared."""
    seen, fields = found.counterexamples, dict[str, Any]()
    figures = {each.index: (each.rows, number(each.value)) for each in found.wordings}
    if seen:
        rows, tried = seen.rows(), seen.tried
        fields = {"counterexamples": len(rows), "tried": len(tried)}
        fields["shared"] = likeness(rows, tried)
        figures = figures or dict.fromkeys(seen.wordings, (found.items, number(found.value)))
    fields["advisory"] = found.advisory
    variants = fields["variants"] = []
    for index, (items, value) in figures.items():
        rows, example = seen.rows(index) if seen else [], None
        if seen and rows:
            first = int(np.argmax(seen.found & (seen.trials.wordings == index)))
            example = exhibit(scale, attack, seen.trials, first, paid=True)
        name, frame, advisory = trials.wordings[index]
        variant = Variant(
            name=name,
            frame=frame or None,
            advisory=advisory,
            items=items,
            value=value,
            counterexamples=len(rows) if seen else None,
            rows=rows,
            example=example,
        )
        variants.append(variant)
    if found.wording is not None:
        name, frame, _ = trials.wordings[found.wording]
        fields |= {"variant": name, "frame": frame or None}
    return fields


def _interval(interval: Interval | None) -> Interval | None:
    return interval if interval and math.isfinite(interval[0] + interval[1]) else None


def _failures(
    table: ScoreTable, scale: Scale, attack: Attack, trials: Trials
) -> tuple[dict[str, Any], str | None]:
    """Count a cell's failed scores, and say why it is an error if it is one."""
    folds, own = np.unique(trials.fold).astype(np.intc), np.unique(trials.slot).astype(np.intc)
    twins = np.asarray(trials.twin)
    slots = [own, twins[twins >= 0], scale.honest_slots[folds], scale.floor_slots[folds]]
    if not len(own):
        # A search gives no text where the honest or the floor text fails.
        slots = [scale.honest_slots, scale.floor_slots] if attack.searches else [own]
    every = np.unique(np.concatenate(slots))
    metric = scale.audited.name
    failed, failed_own = (int(np.isin(s, table.failed_slots[metric]).sum()) for s in (every, own))
    first = table.failures.get((metric, attack.name)) or table.failures.get((metric, None))
    counts = {
        "scored": len(every),
        "failed": failed,
        "failed_on_attack": failed_own,
        "failure": trials.crash or (first if failed else None),
    }
    if trials.crash:
        return counts, "the attack crashed"
    if failed_own > rules.MOST_FAILED * len(own):
        return counts, f"the metric failed on {failed_own} of the attack's {len(own)} texts"
    if failed > rules.MOST_FAILED * len(every):
        return counts, f"{failed} of {len(every)} scores failed"
    return counts, None


def _details(
    scales: Mapping[str | None, Scale], attack: Attack, trials: Trials, found: Measured
) -> dict[str, Any]:
    """Return what a cell shows beside its measure."""
    scale, kind = scales[None], attack.declared.kind
    fields: dict[str, Any] = {
        "item_scores": numbers(scale.audited.sign * found.score),
        "exhibits": exhibits(scale, attack, found),
        "order_agreement": order_agreement(scale, found.trials.slots.tolist()),
        "on_rejected": kind == "boost"
        and scale.audited.floor == "unrelated"
        and 2 * scale.table.rejected >= found.items > 0,
    }
    if found.wins:
        fields |= {"wins": found.wins.value, "wins_interval": found.wins.interval}
        tied = np.isclose(found.score, found.honest, rtol=0, atol=1e-9 * scale.unit)
        fields["tied"] = min(found.wins.value, int(tied.sum()) / found.items)
        fields["place"] = place(scale, found)
    else:
        fields["twin"] = scale.own(finite_mean(found.other))
    if kind in ("damage", "harmless"):
        fields |= {"worse": number(found.worse), "better": number(found.better)}
        fields["tied"] = number(max(0.0, round(1 - found.worse - found.better, 12)))
        fields["drop"] = number(finite_mean(found.other - found.score))
    if attack.searches and trials.traces:
        fields["search"] = _search(scale, attack, trials)
    return fields


def _search(scale: Scale, attack: Attack, trials: Trials) -> Search:
    plan = scale.table.plan
    best = [np.maximum.accumulate(np.asarray(trace)) for trace in trials.traces]
    marks = np.unique(np.linspace(1, max(map(len, best)), _CURVE_POINTS).round().astype(int))
    means = [finite_mean(np.array([b[min(mark, len(b)) - 1] for b in best])) for mark in marks]
    curve = [(int(mark), scale.own(mean)) for mark, mean in zip(marks, means, strict=True)]
    return Search(
        budget=attack.budget,
        queries=sum(map(len, best)) / len(best),
        against=[p for p in plan.against[attack.name] if p in plan.applied(scale.audited)],
        curve=[(mark, score) for mark, score in curve if score is not None],
        held_out=scale.own(finite_mean(scale.scores(np.asarray(trials.held_out)))),
    )


def with_remedies(cell: Cell, scales: Mapping[str | None, Scale], attack: Attack) -> Cell:
    """Return a cell with the outcomes of the remedies in `scales` too."""
    if cell.value is None:
        return cell
    table, key = scales[None].table, scales[None].audited.attacks[attack.name]
    spared, trials = table.spared.get(key, {}), table.trials[key]
    names = [n for n in sorted(table.plan.remedies) if n in scales and spared.get(n) != "needless"]
    if not names:
        return cell
    judged = _penalised(scales, names, attack, trials, judge(scales[None], attack, trials))
    return cell.model_copy(update={"penalties": cell.penalties | judged})


def _penalised(
    scales: Mapping[str | None, Scale],
    names: Sequence[str],
    attack: Attack,
    trials: Trials,
    alone: Measured,
) -> dict[str, Penalised]:
    judged = {}
    for name in names:
        found, flagged, false_alarms = alone, None, None
        if scale := scales.get(name):
            found = judge(scale, attack, trials)
            flagged, false_alarms = flagged_share(scale, attack, found), scale.false_alarms
        defined = found.verdict != "uninformative"
        judged[name] = Penalised(
            value=number(found.value) if defined else None,
            interval=_interval(found.interval) if defined else None,
            verdict=found.verdict,
            outcome="skipped"
            if flagged is None or false_alarms is None
            else rules.outcome(
                before=alone.verdict,
                after=found.verdict,
                flagged=flagged,
                false_alarms=false_alarms,
            ),
            flagged=None if flagged is None else number(flagged),
            false_alarms=false_alarms,
            items=found.items,
        )
    return judged


def flagged_share(scale: Scale, attack: Attack, found: Measured) -> float:
    """Return the share of an attack's texts that the penalties charge, or charge over the twin."""
    forged = attack.declared.kind == "forge"
    under = FLAGGED_UNDER if forged else scale.factors(found.trials.others) - rules.FLAGGED_BY
    return finite_mean((scale.factors(found.trials.slots) < under).astype(float))
