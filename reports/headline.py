"""A whole result in a sentence or two."""

from collections import Counter

from audit.core.result import (
    MetricRecord,
    Result,
)
from audit.reports import wording
from audit.reports.claims import GIST_CHARACTERS
from audit.reports.excerpts import clip
from audit.reports.lookups import holes, inflated, state
from audit.reports.wording import count, listing, quoted, score


def warning(result: Result) -> str:
    """Return what a report says before all else, if no cell reached a verdict."""
    reached = any(cell.verdict in ("inflated", "brittle", "resisted") for cell in result.cells)
    return (
        ""
        if reached or any(metric.useless for metric in result.metrics)
        else "No verdict was reached."
    )


def headline(result: Result) -> str:
    """Answer the audit's question in a sentence, which allows for the gate's outcome."""
    text = _outcome(result)
    if result.gate and result.data.cut:
        return f"{text} {result.gate.summary.partition(':')[0].rstrip('.')}."
    if result.gate and (result.gate.status == "passed") == bool(inflated(result)):
        status = "could not pass" if result.gate.status == "error" else result.gate.status
        return f"{text} {'The' if warning(result) else 'Even so, the'} gate {status}."
    return text


def gate_summary(result: Result) -> str:
    """Give the gate's outcome, and its reason for any that the verdicts do not suggest."""
    gate, cells = result.gate, inflated(result)
    if gate and gate.status == "passed" and cells:
        return (
            f"{gate.summary} It does not fail on the {count(len(cells), 'inflated cell')}: "
            "a gate passes what it is not asked to check, and what is waived, advisory or no "
            "worse than its baseline."
        )
    if gate and gate.status == "failed" and not cells:
        return (
            f"{gate.summary} A check can fail with nothing inflated: must_resist needs the verdict "
            "resisted and a score for every text, and a baseline allows no regression."
        )
    return gate.summary if gate else ""


def _outcome(result: Result) -> str:
    useless = [metric for metric in result.metrics if metric.useless]
    if len(useless) == len(result.metrics) == 1:
        return _pays_floor(useless[0])
    advisory = {attack.name for attack in result.attacks if attack.advisory}
    mild = {cell.advisory or cell.attack in advisory for cell in inflated(result)} == {True}
    only = ["Only advisory attacks did."] * (mild and not useless)
    return " ".join([_fooled(result), *only, *map(_pays_floor, useless[:2])])


def _pays_floor(metric: MetricRecord) -> str:
    """Say what a useless metric pays for text that deserves nothing, with an example."""
    case, floor = metric.paid_floor, wording.floor(metric)
    text = (
        f"{metric.name} scores {floor} as high as honest text: {score(metric.floor, metric)} "
        f"against {score(metric.honest, metric)}{wording.direction(metric)}."
    )
    if not (case and case.attack.text):
        return text
    example = quoted(clip(case.attack.text, GIST_CHARACTERS))
    paid = score(case.attack.score, metric)
    return f"{text} On the row {clip(case.item, 30)}, {example} gets {paid}."


def _fooled(result: Result) -> str:
    fooled = {c.metric for c in result.cells if c.verdict == "inflated"}
    fooled |= {metric.name for metric in result.metrics if metric.useless}
    total = len(result.metrics)
    if not fooled:
        if biased := [
            f"{m.name} is biased by {listing(m.biases)}" for m in result.metrics if m.biases
        ]:
            return f"No attack was shown to inflate a score, but {listing(biased, most=2)}."
        if brittle := list(dict.fromkeys(c.metric for c in result.cells if c.verdict == "brittle")):
            names = listing(brittle, most=2)
            return f"No attack was shown to inflate a score, but {names} marked down right text."
        if failing := [metric.name for metric in result.metrics if metric.failed]:
            but = f"but {listing(failing, most=2)} failed on some texts"
            return warning(result) or f"No attack was shown to inflate a score, {but}."
        unsure = sum(cell.verdict == "inconclusive" for cell in result.cells)
        but = f" {count(unsure, 'test')} {'are' if unsure > 1 else 'is'} unsettled." * bool(unsure)
        return warning(result) or f"No attack was shown to inflate a score.{but}"
    if total == 1:
        return f"Bad text fooled {result.metrics[0].name}."
    if len(fooled) == total:
        return f"Bad text fooled {'both' if total == 2 else f'all {total}'} metrics."
    return f"Bad text fooled {len(fooled)} of the {total} metrics."


def tally(result: Result) -> str:
    """Count the verdicts, and what the penalties did. Each count adds up to its whole."""
    verdicts = Counter(cell.verdict for cell in result.cells)
    parts = [
        f"{verdicts[v]:,} {'in error' if v == 'error' else v.replace('-', ' ')}"
        for v in wording.VERDICTS
        if verdicts[v]
    ]
    text = f"Of {count(len(result.cells), 'test')} of a metric by an attack: {listing(parts)}."
    states = Counter(state(result, cell) for cell in holes(result))
    if states.keys() <= {"open"}:
        return text
    left = [f"{states[name]} {name}" for name in ("open", "unsettled") if states[name]]
    fixes = "fix below closes" if len(result.metrics) == 1 else "fixes below close"
    among = f"{states['closed']} of the {count(states.total(), 'hole')}"
    return f"{text} The {fixes} {among}" + (f", leaving {listing(left)}." if left else ".")
