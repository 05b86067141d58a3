"""The three answers that open a report: the ranking, the findings and the fixes."""

from collections.abc import Iterator

from audit.reports import hardening, ranking, wording
from audit.reports.digest import Digest
from audit.reports.findings import gate_summary, headline, tally, warning
from audit.reports.lookups import named
from audit.reports.page import Block, Code, Heading, Items, Table, Text, Toned
from audit.reports.sections.matrices import MOST_METRICS, TONES, rest


def opening(digest: Digest) -> Iterator[Block]:
    """Yield what was audited, and the outcome in a sentence."""
    result = digest.result
    yield Text(f"{warning(result)} {result.name}: {wording.scope(result)}".lstrip(), "strong")
    yield Text(wording.setting(result))
    yield Text(headline(result), "strong")
    yield Text(gate_summary(result))


def trust(digest: Digest) -> Iterator[Block]:
    """Yield the metrics in order, each with its totals, its worst hole and its fix."""
    ranked, verdicts = digest.ranked, ranking.columns(digest.ranked)
    yield Heading(wording.QUESTIONS[0])
    yield Text(" ".join([ranking.trust(ranked), *ranking.ties(ranked)]))
    rows: list[list[Toned]] = []
    for own in ranked:
        totals = [(str(own.totals[v]), TONES[v] if own.totals[v] else "") for v in verdicts]
        rows.append([(f"{own.place or '-':>2} {own.metric.name}", "strong"), *totals])
        for cell in own.holes[:1]:
            action = digest.fixes[own.metric.name].action
            rows.append([f"     Worst hole: {named(digest.result, cell)}. Fix: {action}."])
    yield Table(["   metric", *(v.replace("not-applicable", "n/a") for v in verdicts)], rows)
    yield Text(f"{wording.PREMISE} {wording.glossary(wording.VERDICTS, verdicts)}", "note")


def holes(digest: Digest) -> Iterator[Block]:
    """Yield the findings."""
    yield Heading(wording.QUESTIONS[1])
    yield Text(tally(digest.result) + f" {hardening.PENALTY}" * bool(digest.result.penalties))
    yield Items([finding.text for finding in digest.findings])


def fixes(digest: Digest) -> Iterator[Block]:
    """Yield each metric's entry to paste, what stays open and what it costs."""
    shown = list(digest.fixes.items())[:MOST_METRICS]
    told = " ".join(finding.more for finding in digest.findings)
    yield Heading(wording.QUESTIONS[2])
    if any(fix.entry for _, fix in shown):
        yield Text(hardening.HOW, "note")
    for name, fix in shown:
        yield Text(f"{name}: {fix.advice} {fix.basis}")
        if fix.entry:
            yield Code(fix.entry)
        states = [f"{state}: {', '.join(names)}." for state, names in fix.states.items()]
        cures = [f"Cure for {a}: {cure}" for a, cure in fix.cures.items() if cure not in told]
        yield Items([*states, *cures])
        if fix.cost:
            yield Table(hardening.COST_HEADER, hardening.cost_rows(fix.cost))
    yield rest(len(digest.fixes) - MOST_METRICS, "metric")
