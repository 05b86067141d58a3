"""The verdicts, what the penalties caught, and the suite's own tables."""

from collections.abc import Mapping
from itertools import zip_longest

from audit.reports import hardening, wording
from audit.reports.console.page import Page, Styled
from audit.reports.findings import inflated
from audit.reports.lookups import penalty_columns
from audit.result import Cell, Result

# By verdict: its word, its letter in a large matrix, and its style.
_VERDICTS = {
    "inflated": ("INFLATED", "I", "bold red"),
    "brittle": ("BRITTLE", "B", "bold yellow"),
    "resisted": ("resisted", ".", "green"),
    "inconclusive": ("inconclusive", "?", "yellow"),
    "uninformative": ("uninformative", "u", "magenta"),
    "not-applicable": ("not-applicable", "-", "dim"),
    "error": ("ERROR", "E", "bold magenta"),
}
_OUTCOMES = {"caught": "green", "missed": "red", "skipped": "dim"}
# Beyond this many cells the console sums up, and the HTML report has the rest.
_MOST_CELLS = 120
_MOST_PENALTY_ROWS = 6
# Beyond this many rows, a table is folded.
_LONG_TABLE = 24
_MOST_SENTENCES = 3

_Cells = Mapping[tuple[str, str], Cell]


def verdicts(page: Page, result: Result) -> None:
    """Add the verdict of every metric under every attack."""
    page.heading("Verdicts")
    cells = {(cell.metric, cell.attack): cell for cell in result.cells}
    metrics = [metric.name for metric in result.metrics]
    if len(cells) > _MOST_CELLS:
        _letters(page, result, cells)
        return
    rows = _worded(result, cells, metrics, intervals=True)
    page.table(rows if page.fits(rows) else _worded(result, cells, metrics, intervals=False))


def _worded(
    result: Result, cells: _Cells, metrics: list[str], *, intervals: bool
) -> list[list[Styled]]:
    def entry(cell: Cell) -> Styled:
        word, _, style = _VERDICTS[cell.verdict]
        value = "" if cell.value is None else f" {wording.measure(cell.value):>5}"
        return f"{word}{value} {wording.interval(cell.interval) * intervals}".rstrip(), style

    rows: list[list[Styled]] = [["attack", *metrics]]
    for kind in ("forge", "damage", "boost", "harmless"):
        if attacks := [attack.name for attack in result.attacks if attack.kind == kind]:
            rows.append([(wording.legend(cells[metrics[0], attacks[0]]), "italic")])
            rows += [[f"  {a}", *(entry(cells[m, a]) for m in metrics)] for a in attacks]
    return rows


def _letters(page: Page, result: Result, cells: _Cells) -> None:
    def letter(cell: Cell) -> Styled:
        if cell.verdict == "inflated" and wording.catchers(cell):
            return "c", "red"
        return _VERDICTS[cell.verdict][1:]

    metrics, attacks = [m.name for m in result.metrics], [a.name for a in result.attacks]
    quiet = [a for a in attacks if all(cells[m, a].verdict == "resisted" for m in metrics)]
    attacks = [attack for attack in attacks if attack not in quiet]
    turned = len(metrics) > len(attacks)
    down, across = (metrics, attacks) if turned else (attacks, metrics)
    if attacks:
        # Ten columns still get one digit each.
        numbers = [str(n % 10 if len(across) == 10 else n) for n in range(1, len(across) + 1)]
        key = "  ".join(f"{n}={name}" for n, name in zip(numbers, across, strict=True))
        page.text(key, style="italic")
        header: list[Styled] = ["", *numbers]
        rows: list[list[Styled]] = [
            [name, *(letter(cells[(name, other) if turned else (other, name)]) for other in across)]
            for name in down
        ]
        folded = _side_by_side(header, rows)
        fold = len(rows) > _LONG_TABLE and page.fits(folded, gap=1)
        page.table(folded if fold else [header, *rows], gap=1)
        page.text("I inflated  c inflated, but caught by a penalty  . resisted", style="italic")
        page.text(
            "? inconclusive  u uninformative  - not-applicable  E error  B brittle", style="italic"
        )
    if quiet:
        page.text(f"Resisted by every metric: {', '.join(quiet)}.")


def _side_by_side(header: list[Styled], rows: list[list[Styled]]) -> list[list[Styled]]:
    half = (len(rows) + 1) // 2
    blank: list[Styled] = [""] * len(header)
    pairs = [(header, header), *zip_longest(rows[:half], rows[half:], fillvalue=blank)]
    return [[*left, "", *right] for left, right in pairs]


def penalties(page: Page, result: Result) -> None:
    """Add each inflated cell's outcome under each penalty."""
    holes = inflated(result)
    if not holes or not result.penalties:
        return
    page.heading("Penalties on the inflated cells")
    names = penalty_columns(result)
    tried = [cell for cell in holes if wording.penalties_tried(cell)]
    shown = tried
    if len(result.cells) > _MOST_CELLS:
        worst: dict[str, Cell] = {}
        for cell in tried:
            worst.setdefault(cell.attack, cell)
        shown = list(worst.values())[:_MOST_PENALTY_ROWS]
    rows: list[list[Styled]] = [["", *names]]
    for metric in result.metrics:
        own = [cell for cell in shown if cell.metric == metric.name]
        rows += [[(metric.name, "italic")]] * bool(own)
        missed = [c for c in own if len(shown) > _LONG_TABLE and _all_missed(c)]
        for cell in (cell for cell in own if not any(cell is other for other in missed)):
            outcomes = [cell.penalties[name].outcome for name in names]
            rows.append([f"  {cell.attack}", *((o, _OUTCOMES.get(o, "yellow")) for o in outcomes)])
        if missed:
            rows.append([(f"  Missed by every one: {', '.join(c.attack for c in missed)}", "red")])
    if shown:
        page.table(rows, gap=2 if page.fits(rows) else 1)
    if len(shown) < len(tried):
        page.text(f"The HTML report has the other {len(tried) - len(shown)}.")
    if included := sorted({c.metric for c in holes} - {c.metric for c in tried}):
        page.text(f"Skipped, as already accounted for: {wording.listing(included, most=4)}.")
    if len(result.metrics) <= _MOST_SENTENCES:
        for metric in result.metrics:
            if survival := hardening.survival(result, metric.name):
                page.item(survival)
    if cost := hardening.cost(result):
        page.text(cost)


def _all_missed(cell: Cell) -> bool:
    return all(found.outcome in ("missed", "skipped") for found in cell.penalties.values())


def ratings(page: Page, result: Result) -> None:
    """Add how well the first metrics agree with the data's human ratings."""
    if lines := [hardening.agreement(metric) for metric in result.metrics if metric.agreement]:
        page.heading("Agreement with human ratings")
        for line in lines[:_MOST_SENTENCES]:
            page.item(line)
        if rest := lines[_MOST_SENTENCES:]:
            page.text(f"The HTML report has the other {len(rest)}.")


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
