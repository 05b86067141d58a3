"""The report for a terminal. It reads at 80 columns, and without colour."""

from audit.reports import wording
from audit.reports.console import evidence, gate, matrices
from audit.reports.console.page import Page
from audit.reports.findings import findings, headline, tally, warning
from audit.result import Result


def render(result: Result, *, width: int = 80, colour: bool = False) -> str:
    """Return the findings, verdicts, penalties, tables, one exhibit and the gate's outcome."""
    page = Page(width=min(max(width, 40), 120), colour=colour)
    page.text(f"{warning(result)} {result.name}: {wording.scope(result)}".lstrip(), style="bold")
    page.text(wording.setting(result))
    page.heading("Findings")
    page.text(f"{headline(result)} {tally(result)}")
    found = findings(result)
    for finding in found:
        page.item(finding.text)
    if result.gate:
        page.text(result.gate.summary, style=gate.STYLES[result.gate.status])
    matrices.verdicts(page, result)
    matrices.penalties(page, result)
    matrices.ratings(page, result)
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
