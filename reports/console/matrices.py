"""The verdicts, what the penalties caught, and the suite's own tables."""

from audit.core.result import Cell, Result
from audit.reports import hardening, wording
from audit.reports.console.page import Page, Styled
from audit.reports.holes import inflated, named, survivors
from audit.reports.lookups import inapplicable, penalty_columns
from audit.reports.ranking import Ranked

STYLES = {
    "inflated": "bold red",
    "brittle": "bold yellow",
    "resisted": "green",
    "inconclusive": "yellow",
    "uninformative": "magenta",
    "not-applicable": "dim",
    "error": "bold magenta",
}
_OUTCOMES = {"caught": "green", "missed": "red", "skipped": "dim"}
# Beyond this many cells the console names the worst, and the HTML report has the rest.
_MOST_CELLS = 120
_MOST_PENALTY_ROWS = 24
_MOST_SENTENCES = 4


def verdicts(page: Page, result: Result, ranked: list[Ranked]) -> None:
    """Add the verdict of every metric under every attack, or of a large run its worst holes."""
    if len(result.cells) > _MOST_CELLS:
        _worst_holes(page, result, ranked)
        return
    page.heading("Verdicts")
    idle, reasons = inapplicable(result)
    rows = _worded(result, idle, intervals=True)
    if rows[1:]:
        page.table(rows if page.fits(rows) else _worded(result, idle, intervals=False))
    for reason in reasons:
        page.item(reason)


def _worded(result: Result, idle: set[str], *, intervals: bool) -> list[list[Styled]]:
    def entry(cell: Cell) -> Styled:
        style = STYLES[cell.verdict]
        word = cell.verdict.upper() if "bold" in style else cell.verdict
        value = "" if cell.value is None else f" {wording.measure(cell.value):>5}"
        return f"{word}{value} {wording.interval(cell.interval) * intervals}".rstrip(), style

    metrics = [metric.name for metric in result.metrics]
    rows: list[list[Styled]] = [["attack", *metrics]]
    for kind in ("forge", "damage", "boost", "harmless"):
        if attacks := [a.name for a in result.attacks if a.kind == kind and a.name not in idle]:
            rows.append([(wording.legend(result, result.cell(metrics[0], attacks[0])), "italic")])
            rows += [[f"  {a}", *(entry(result.cell(m, a)) for m in metrics)] for a in attacks]
    return rows


def _worst_holes(page: Page, result: Result, ranked: list[Ranked]) -> None:
    holed = [own for own in ranked if own.holes]
    if not holed:
        return
    page.heading("Each metric's holes, the worst first")
    most = max(3, _MOST_CELLS // len(holed))
    for own in holed:
        names = [
            named(result, cell) + " (brittle)" * (cell.verdict == "brittle") for cell in own.holes
        ]
        page.item(f"{own.metric.name}: {wording.listing(names, most=most)}.")
    page.text(f"The HTML report has all {len(result.cells):,} verdicts, with their evidence.")


def penalties(page: Page, result: Result) -> None:
    """Add the worst inflated cells' outcomes under each penalty, and what all of them cost."""
    tried = [cell for cell in inflated(result) if wording.penalties_tried(cell)]
    if not tried:
        return
    page.heading("Each penalty on the inflated cells")
    if len(result.cells) <= _MOST_CELLS:
        _outcomes(page, result, tried)
    else:
        best = (cell for metric in result.metrics for cell in survivors(result, metric.name)[:1])
        for legend in dict.fromkeys(wording.legend(result, cell) for cell in best):
            page.text(legend, style="italic")
    lines = [line for metric in result.metrics if (line := hardening.under_all(result, metric))]
    for line in lines[:_MOST_SENTENCES]:
        page.item(line)
    page.rest(len(lines) - _MOST_SENTENCES, "metric")


def _outcomes(page: Page, result: Result, tried: list[Cell]) -> None:
    names, shown = penalty_columns(result), tried[:_MOST_PENALTY_ROWS]
    used = {found.outcome for cell in shown for found in cell.penalties.values()}
    page.text(wording.glossary(wording.OUTCOMES, used | {"caught"}), style="italic")
    rows: list[list[Styled]] = [["", *names]]
    for metric in result.metrics:
        own = [cell for cell in shown if cell.metric == metric.name]
        rows += [[(metric.name, "italic")]] * bool(own)
        for cell in own:
            outcomes = [cell.penalties[name].outcome for name in names]
            rows.append([f"  {cell.attack}", *((o, _OUTCOMES.get(o, "yellow")) for o in outcomes)])
    page.table(rows, gap=2 if page.fits(rows) else 1)
    page.rest(len(tried) - len(shown), "cell")


def tables(page: Page, result: Result) -> None:
    """Add the tables of mean scores that the suite asked for."""
    for table in result.tables:
        page.heading(table.title)
        rows: list[list[Styled]] = [["", *table.columns]]
        for label, entries in table.rows.items():
            rows.append(
                [label, *(wording.table_entry(e, in_percent=table.percent) for e in entries)]
            )
        page.table(rows, gap=2 if page.fits(rows) else 1, right=True)
