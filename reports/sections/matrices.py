"""The verdicts, what the penalties caught, agreement with ratings, and the suite's own tables."""

from collections import defaultdict
from collections.abc import Iterator

from audit.core.result import Cell
from audit.reports import hardening, ranking, wording
from audit.reports.digest import Digest
from audit.reports.lookups import KINDS, inflated, penalty_columns
from audit.reports.page import Block, Heading, Items, Table, Text, Tone, Toned

TONES: dict[str, Tone] = {
    **dict.fromkeys(("inflated", "brittle", "error"), "bad"),
    **dict.fromkeys(("resisted", "caught"), "good"),
    **dict.fromkeys(("inconclusive", "uninformative", "backfired", "indiscriminate"), "warn"),
    **dict.fromkeys(("not-applicable", "missed", "not-needed", "skipped"), ""),
}
MOST_METRICS = 10


def rest(number: int, noun: str) -> Text:
    """Say how many things are left to the HTML report, if any are."""
    return Text(f"The HTML report has the other {wording.count(number, noun)}." * (number > 0))


def agreement(digest: Digest) -> Iterator[Block]:
    """Yield each metric's tau with the data's ratings, beside its holes."""
    rows: list[list[str]] = []
    for own in (own for own in digest.ranked if ranking.agreement_rows(own)):
        rows.append([f"{own.metric.name}, inflated by {own.totals['inflated']} of {own.tested}"])
        rows += [[f"  {dimension}", *taus] for dimension, *taus in ranking.agreement_rows(own)]
    if rows:
        yield Heading("Agreement with the ratings")
        yield Text(wording.TAU, "note")
        yield Table(["rating", "tau by item", "tau by system"], rows)


def verdicts(digest: Digest) -> Iterator[Block]:
    """Yield the verdict of every metric under every attack that applies to one."""
    result, metrics = digest.result, list(digest.fixes)
    cells = {(cell.metric, cell.attack): cell for cell in result.cells}
    applied = {cell.attack for cell in result.cells if cell.verdict != "not-applicable"}

    def entry(cell: Cell) -> Toned:
        word = cell.verdict.upper() if TONES[cell.verdict] == "bad" else cell.verdict
        room = len(metrics) <= 2 and not cell.counterexamples
        interval = wording.interval(cell.interval) * room
        return f"{word} {wording.figure(cell):>5} {interval}".rstrip(), TONES[cell.verdict]

    yield Heading("Verdicts")
    for kind in KINDS:
        if attacks := [a.name for a in result.attacks if a.kind == kind and a.name in applied]:
            yield Text(wording.legend(result, cells[metrics[0], attacks[0]]), "note")
            rows = [[a, *(entry(cells[m, a]) for m in metrics)] for a in attacks]
            yield Table(["attack", *metrics], rows)
    idle = defaultdict(list)
    for attack in (a.name for a in result.attacks if a.name not in applied):
        idle[cells[metrics[0], attack].reason or ""].append(attack)
    yield Items(
        [
            f"{', '.join(attacks)}: not-applicable{f' ({reason})' * bool(reason)}."
            for reason, attacks in idle.items()
        ]
    )


def penalties(digest: Digest) -> Iterator[Block]:
    """Yield the inflated cells' outcomes under each penalty, and what all of them cost."""
    result, names = digest.result, penalty_columns(digest.result)
    if not (tried := [cell for cell in inflated(result) if wording.penalties_tried(cell)]):
        return
    rows: list[list[Toned]] = []
    for metric in digest.fixes:
        own = [cell for cell in tried if cell.metric == metric]
        rows += [[(metric, "strong")]] * bool(own)
        for cell in own:
            outcomes = [found.outcome if (found := cell.penalties.get(n)) else "-" for n in names]
            rows.append([f"  {cell.attack}", *((word, TONES.get(word, "")) for word in outcomes)])
    used = {found.outcome for cell in tried for found in cell.penalties.values()}
    lines = [line for own in digest.ranked if (line := hardening.under_all(result, own.metric))]
    yield Heading("Each penalty on the inflated cells")
    yield Text(wording.glossary(wording.OUTCOMES, used | {"caught"}), "note")
    yield Text(wording.remedies(result), "note")
    yield Table(["attack", *names], rows)
    yield Items(lines[:MOST_METRICS])
    yield rest(len(lines) - MOST_METRICS, "metric")


def tables(digest: Digest) -> Iterator[Block]:
    """Yield the tables of mean scores that the suite asked for."""
    for table in digest.result.tables:
        rows = [
            [label, *(wording.table_entry(e, in_percent=table.percent) for e in entries)]
            for label, entries in table.rows.items()
        ]
        yield Heading(table.title)
        yield Table(["", *table.columns], rows, right=True)
