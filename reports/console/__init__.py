"""The report for a terminal. It reads at 80 columns, and without colour."""

from audit.core.result import Result
from audit.reports import wording
from audit.reports.console import answers, evidence, gate, matrices
from audit.reports.console.page import Page
from audit.reports.findings import findings, gate_summary, headline, warning
from audit.reports.ranking import ranking


def render(result: Result, *, width: int = 80, colour: bool = False) -> str:
    """Return the ranking, the findings and the fixes, then the details and the gate's outcome."""
    page = Page(width=min(max(width, 40), 120), colour=colour)
    page.text(f"{warning(result)} {result.name}: {wording.scope(result)}".lstrip(), style="bold")
    page.text(wording.setting(result))
    page.line()
    page.text(headline(result), style="bold")
    if result.gate:
        page.text(gate_summary(result))
    ranked, found = ranking(result), findings(result)
    answers.trust(page, result, ranked)
    answers.holes(page, result, found)
    answers.fixes(page, result, ranked, found)
    matrices.verdicts(page, result, ranked)
    matrices.penalties(page, result)
    evidence.exhibit(page, result, found)
    evidence.failure(page, result)
    matrices.tables(page, result)
    if remarks := wording.remarks(result):
        page.heading("Notes")
        for remark in remarks:
            page.item(remark)
    if result.gate:
        gate.outcome(page, result.gate)
    return page.finish()
