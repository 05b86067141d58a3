"""The three answers that open the report: the ranking, the findings and the fixes."""

from collections.abc import Sequence

from audit.core.result import Result
from audit.reports import hardening, ranking, wording
from audit.reports.console.matrices import STYLES
from audit.reports.console.page import Page, Styled
from audit.reports.findings import Finding, tally
from audit.reports.holes import named
from audit.reports.ranking import Ranked

_MOST_METRICS = 10
_HEADERS = {"not-applicable": "n/a"}


def trust(page: Page, result: Result, ranked: list[Ranked]) -> None:
    """Add the metrics in order, each with its totals, its worst hole and its fix."""
    page.heading(wording.QUESTIONS[0])
    page.text(" ".join([ranking.trust(ranked), *ranking.ties(ranked)]))
    verdicts = ranking.columns(ranked)
    rows: list[list[Styled]] = [["   metric", *(_HEADERS.get(v, v) for v in verdicts)]]
    for own in ranked:
        totals = [(str(own.totals[v]), STYLES[v] if own.totals[v] else "") for v in verdicts]
        rows.append([(f"{own.place or '-':>2} {own.metric.name}", "bold"), *totals])
        for cell in own.holes[:1]:
            action = hardening.fix(result, own).action
            rows.append([f"     Worst hole: {named(result, cell)}. Fix: {action}."])
    page.table(rows, gap=2 if page.fits(rows) else 1)
    page.text(f"{wording.PREMISE} {wording.glossary(wording.VERDICTS, verdicts)}", style="italic")
    rated = [own for own in ranked if ranking.agreement_rows(own)]
    rows = [["", "tau by item", "tau by system"]]
    for own in rated[:_MOST_METRICS]:
        rows.append([f"{own.metric.name}, inflated by {own.totals['inflated']} of {own.tested}"])
        rows += [[f"  {dimension}", *taus] for dimension, *taus in ranking.agreement_rows(own)]
    if rated:
        page.heading("Agreement with the ratings")
        page.text(wording.TAU, style="italic")
        page.table(rows)
        page.rest(len(rated) - _MOST_METRICS, "metric")


def holes(page: Page, result: Result, found: Sequence[Finding]) -> None:
    """Add the findings."""
    page.heading(wording.QUESTIONS[1])
    page.text(tally(result) + f" {hardening.PENALTY}" * bool(result.penalties))
    for finding in found:
        page.item(finding.text)


def fixes(page: Page, result: Result, ranked: list[Ranked], found: Sequence[Finding]) -> None:
    """Add each metric's entry to paste, what stays open and what it costs."""
    page.heading(wording.QUESTIONS[2])
    shown = {own.metric.name: hardening.fix(result, own) for own in ranked[:_MOST_METRICS]}
    if any(fix.entry for fix in shown.values()):
        page.text(hardening.HOW, style="italic")
    told = {f.cell.attack for f in found if f.cell and f.cell.verdict in ("inflated", "brittle")}
    for name, fix in shown.items():
        page.item(f"{name}: {fix.advice} {fix.basis}")
        if fix.entry:
            page.line((f"  {fix.entry}", "bold"))
        for state, names in fix.states.items():
            if state != "Closed":
                page.text(f"{state}: {', '.join(names)}.", margin="  ")
        if told & fix.cures.keys():
            page.text("The findings above give the cures.", margin="  ")
        for attack in (attack for attack in fix.cures if attack not in told):
            page.text(f"Cure for {attack}: {fix.cures[attack]}", margin="  ")
        if fix.cost:
            rows = [hardening.COST_HEADER, *hardening.cost_rows(fix.cost)]
            page.table([[f"  {first}", *rest] for first, *rest in rows])
    page.rest(len(ranked) - _MOST_METRICS, "metric")
