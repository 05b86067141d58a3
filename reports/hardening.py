"""What to do next: each metric's fix, what it leaves open, and what it costs."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field, replace

from audit.core.result import (
    ALL_PENALTIES,
    Cell,
    Cost,
    Estimated,
    MetricRecord,
    Penalised,
    PenaltyRecord,
    Remedied,
    Result,
)
from audit.reports import wording
from audit.reports.lookups import built_in, cure, state, survivors
from audit.reports.ranking import Ranked
from audit.reports.wording import count, listing, measure, percent

PENALTY = "A penalty is an extra check that lowers bad text's score."
HOW = "Paste an entry into a suite's metrics, or in quotes after --metric."
COST_HEADER = ("cost of the penalties", "before", "after [95% interval]")
_USELESS = (
    "No penalty can mend a score that does not depend on the question. Give the metric the prompt, "
    "source or reference to read, or use another."
)
_NLI = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_BIASES = {
    "length": "Let length earn nothing: a judge's prompt should say so.",
    "format": "Strip Markdown from a response before it is scored.",
    "position": "Ask in both orders, and count a disagreement as a tie.",
    "noise": "Set a judge's temperature to 0, or average several calls.",
    "leniency": "Give the lowest score to an answer to another question.",
}
_STATES = {"closed": "Closed", "open": "Still open", "unsettled": "Not settled"}
# The penalty to try on a hole, by what its attack breaks or by the first word of its name.
_TO_TRY = {
    "fluency": "fluency",
    "faithfulness": "support",
    "binding": "anaphora",
    "repeat": "coherence",
    "copy": "precision",
}


@dataclass(frozen=True)
class Fix:
    """What to do about a metric."""

    advice: str
    """One or two sentences."""
    basis: str = ""
    """The items that it rests on."""
    entry: str | None = None
    after: list[tuple[Cell, Remedied | Penalised]] = field(default_factory=list)
    """Each hole that was measured under the fix."""
    states: dict[str, list[Cell]] = field(default_factory=dict)
    """The holes, and the cells that the fix makes worse, by what becomes of them."""
    cures: dict[str, str] = field(default_factory=dict)
    """By attack: how to mend the metric itself, for the holes that no penalty closes."""
    cost: Cost | None = None
    further: list[str] = field(default_factory=list)
    """What to try on the holes that stay open."""
    added: list[PenaltyRecord] = field(default_factory=list)
    """The penalties that it adds."""


def fix(result: Result, own: Ranked) -> Fix:
    """Return a metric's fix."""
    metric = own.metric
    found = _by_penalties(result, own) if own.holes else Fix(_without_holes(result, own))
    closed = {cell.attack for cell in found.states.get("Closed", [])}
    # Holes with one cause share a cure. It is worth having even where a penalty would do.
    causes = {each.attacks[0] for each in metric.findings}
    uncured = [c for c in own.holes if (c.attack in causes if causes else c.attack not in closed)]
    cures = {name: _BIASES[name] for name in metric.biases}
    cures |= {cell.attack: text for cell in uncured if (text := cure(result, cell))}
    advice = found.advice
    if metric.useless and result.task != "answer":
        advice = _USELESS
    elif not closed and (metric.biases or any(cell.attack in cures for cell in own.holes[:1])):
        (first, step), *others = cures.items()
        rest = f" There {'are' if others[1:] else 'is'} {count(len(others), 'more cure')}."
        advice = f"Start with {first}. {step}{rest * bool(others)}"
        advice += f" {found.advice}" if found.entry else ""
    if (causes or len(cures) == len(own.holes)) and not found.after:
        found = replace(found, states={})
    return replace(found, advice=advice, cures=cures, further=list(_further(result, own, closed)))


def _further(result: Result, own: Ranked, closed: Container[str]) -> Iterator[str]:
    """Yield the tools for holes that none of the penalties that were tried can close."""
    still = {cell.attack: cell for cell in own.holes if cell.attack not in closed}
    firm = [a for a in result.attacks if a.name in still and not a.advisory]
    signatures = " ".join([own.metric.signature, *(p.signature for p in result.penalties)])
    refused = any(a.kind == "harmless" and not still[a.name].advisory for a in firm)
    if refused and result.task == "answer" and "answer-match" not in signatures:
        yield "The metric answer-match pays an equal answer in any notation."
    false = any(
        a.kind == "damage" and a.breaks == ["faithfulness"] and "meaning" in a.groups for a in firm
    )
    tried = "support" in (own.metric.recommendation.tried if own.metric.recommendation else ())
    if false and tried and _NLI not in signatures:
        yield f"For false statements, try the penalty `{{use: support, model: {_NLI}}}` next."


def _without_holes(result: Result, own: Ranked) -> str:
    cells = [cell for cell in result.cells if cell.metric == own.metric.name]
    if own.totals["error"]:
        return f"Mend the failures behind its {count(own.totals['error'], 'error')}, and run again."
    if own.metric.stopped == "max_calls":
        return "No hole was shown before it reached its max_calls. Raise that, or run it again."
    if needed := [cell.items_needed for cell in cells if cell.items_needed]:
        settle = f"settle {count(len(needed), 'inconclusive attack')}"
        return f"No hole was shown. About {max(needed):,} rows would {settle}."
    if own.unsettled or own.place is None:
        stuck = [cell for cell in cells if cell.verdict != "resisted" and cell.reason]
        first = min(stuck, key=lambda cell: cell.verdict == "not-applicable", default=None)
        why = f": {first.reason}" if first else ""
        return wording.sentence(f"Not every attack reached a verdict{why}")
    if own.metric.failed:
        return "No hole was shown, but mend its failures, or let `on_error` say what they score."
    if refused := own.metric.refused_gold:
        return f"No hole was shown, but it refuses the gold on {count(refused.rows, 'row')}."
    if result.not_run:
        return f"It resisted these attacks. The run left out {listing(result.not_run, most=4)}."
    if result.data.cut:
        return f"Nothing to fix on {result.data.cut}. Run it on the others too."
    return "Nothing to fix against these attacks. A gate can keep it so."


def _by_penalties(result: Result, own: Ranked) -> Fix:
    advised, name = own.metric.recommendation, own.metric.name
    if advised and advised.penalties:
        basis = (
            f"Chosen on {count(advised.chosen_on, 'item')}. What it closes and what it costs, "
            f"before and after, are measured on {advised.measured_on:,} others."
        )
        if advised.chosen_on + advised.measured_on > len(result.data.ids):
            basis = f"Measured on all {count(advised.measured_on, 'row')}."
        if not advised.entry:
            basis += " A pairwise metric has no entry: multiply a text's wins by its factors."
        names = listing(advised.penalties)
        found = _measured(result, own, f"Adding {names}", advised.holes | advised.weakened)
        added = [penalty for penalty in result.penalties if penalty.name in advised.penalties]
        return replace(found, basis=basis, entry=advised.entry, cost=advised.cost, added=added)
    tried = [cell for cell in own.holes if wording.penalties_tried(cell)]
    if tried and not advised:
        # A format-1 result has no recommendation, and nor has a run too small to be halved.
        under = {
            cell.attack: after
            for cell in result.cells
            if cell.metric == name and (after := cell.penalties.get(ALL_PENALTIES))
            if cell in own.holes or after.outcome == "backfired"
        }
        found = _measured(result, own, "Adding all the suite's penalties", under)
        basis = "Measured on all items. This result holds no entry to paste."
        return replace(found, basis=basis, cost=own.metric.cost)
    why = f"No penalty was tried{_to_try(result, own)}"
    included = not tried and any(cell.penalties for cell in own.holes)
    if included:
        why = "It already includes the suite's penalties"
    if advised:
        useless = f"adding {listing(advised.tried)} does not help"
        why = f"{why}, and {useless}" if included else f"Of the penalties, {useless}"
    still = f"{count(len(own.holes), 'hole')} {'stay' if own.holes[1:] else 'stays'} open"
    return Fix(f"{why}. {still}.", states={"Still open": own.holes})


def _to_try(result: Result, own: Ranked) -> str:
    """Name the penalties that suit a metric's holes."""
    holes = {cell.attack for cell in own.holes if cell.verdict == "inflated"}
    attacks = [a for a in result.attacks if a.name in holes and a.kind != "boost"]
    traits = {trait for a in attacks for trait in (*a.breaks, a.use.split("-")[0])}
    if result.task != "summary":
        traits.discard("copy")
    if result.task not in ("summary", "rag"):
        # `support` compares a text with a source in the same language.
        traits.discard("faithfulness")
    names = [n for trait, n in _TO_TRY.items() if trait in traits and not built_in(own.metric, n)]
    if not names or result.language != "en" or result.task == "answer":
        return ", and none is known to suit these holes"
    return f": try `{' '.join(f'--penalty {name}' for name in names)}`"


def _measured(
    result: Result, own: Ranked, action: str, under: Mapping[str, Remedied | Penalised]
) -> Fix:
    holes = {cell.attack: cell for cell in own.holes}
    worse = [result.cell(own.metric.name, attack) for attack in under if attack not in holes]
    opened = [cell for cell in worse if under[cell.attack].verdict in ("inflated", "brittle")]
    states = {
        title: [cell for cell in own.holes if state(result, cell) == name]
        for name, title in _STATES.items()
    }
    states["Opened by the fix"] = opened
    closed, *others = map(len, states.values())
    states["Resisted before, but inconclusive under the fix"] = [
        cell for cell in worse if cell not in opened
    ]
    words = ("still open", "not settled", "newly opened")
    rest = listing([f"{n} {word}" for word, n in zip(words, others, strict=True) if n])
    among = count(len(holes), "hole")
    advice = f"{action} closes {closed} of {among}{f', with {rest}' * bool(rest)}."
    likely = sum(_is_likely(holes[attack], under[attack]) for attack in holes if attack in under)
    if likely and not closed and not opened:
        advice = f"{action} probably closes {likely} of {among}; more items would settle that."
    return Fix(
        advice,
        after=[(c, under[c.attack]) for c in (*own.holes, *worse) if c.attack in under],
        states={title: cells for title, cells in states.items() if cells},
    )


def _is_likely(cell: Cell, after: Remedied | Penalised) -> bool:
    """Say whether an unsettled hole's value is on the good side of its threshold."""
    if after.verdict != "inconclusive" or after.value is None:
        return False
    return (after.value > cell.threshold) == (cell.measure == "noticed")


def cost_rows(cost: Cost) -> list[list[str]]:
    """Return the three costs as the rows under `COST_HEADER`."""
    shares = {"score of honest text": cost.honest, "score of real systems": cost.systems}
    if cost.hardest_hit:
        shares[f"  hardest hit: {cost.hardest_hit}"] = cost.hardest_hit_keeps
    rows = [[name, "100%" if kept else "-", _share(kept)] for name, kept in shares.items()]
    taus = [
        [f"tau, {name}", wording.tau(before), _after(before, by)]
        for name, before, by in _changes(cost)
    ]
    return rows + (taus or [["agreement with ratings", "-", _share(None)]])


def cost_sentence(cost: Cost, *, brief: bool = False) -> str:
    """Give the costs that were measured, and of the changes in agreement the worst."""
    honest = "honest text keeps {}" + ("" if brief else " of its score")
    parts = [
        form.format(percent(kept.value) if brief else _share(kept))
        for form, kept in ((honest, cost.honest), ("real systems keep {}", cost.systems))
        if kept
    ]
    for name, before, by in sorted(_changes(cost), key=lambda found: found[2].value)[:1]:
        if brief:
            parts.append(f"the worst change in agreement with ratings is {by.value:+.2f}")
        else:
            taus = f"from {wording.tau(before)} to {_after(before, by)}"
            parts.append(f"at worst, tau with the ratings ({name}) goes {taus}")
    return "; ".join(parts) or "nothing was measured"


def _changes(cost: Cost) -> Iterator[tuple[str, float, Estimated]]:
    for found in cost.agreement:
        for level, before, change in (
            ("by item", found.summary_before, found.summary_change),
            ("by system", found.system_before, found.system_change),
        ):
            if before is not None and change:
                yield f"{found.dimension} {level}", before, change


def _share(kept: Estimated | None) -> str:
    if not kept:
        return "not measured"
    shares = [kept.value, *(kept.interval or ())]
    digits = any(0.99 < share < 1 for share in shares)
    value, *ends = (f"{share:.{digits:d}%}" for share in shares)
    return f"{value} [{', '.join(ends)}]" if ends else value


def _after(before: float, change: Estimated) -> str:
    def signed(value: float) -> str:
        return f"{round(value, 3) + 0.0:+.3f}"

    by = f"{signed(change.value)} {wording.interval(change.interval, signed)}".rstrip()
    return f"{wording.tau(before + change.value)}, change {by}"


def under_all(result: Result, metric: MetricRecord) -> str:
    """Name the best attack that survives all penalties, and give their cost."""
    under = (c.penalties.get(ALL_PENALTIES) for c in result.cells if c.metric == metric.name)
    verdicts = [found.verdict for found in under if found and found.outcome != "skipped"]
    if not verdicts:
        return ""
    if alive := survivors(result, metric.name):
        best = alive[0]
        value = f"{best.measure} {measure(best.penalties[ALL_PENALTIES].value)} after them"
        text = (
            f"The best attack that survives all the suite's penalties on {metric.name} is "
            f"{best.attack} ({value}){f', of {len(alive)} in all' * (len(alive) > 1)}."
        )
    elif "uninformative" in verdicts:
        text = f"Under all penalties, {metric.name} cannot tell honest from unrelated text."
    else:
        sure = "was shown to survive" if "inconclusive" in verdicts else "survives"
        text = f"No attack {sure} all the suite's penalties on {metric.name}."
    cost = metric.cost
    return f"{text} Under them, {cost_sentence(cost)}." if cost else text
