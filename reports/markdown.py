"""GitHub-flavoured Markdown, for a pull request or a job summary."""

import re
from collections.abc import Iterator, Sequence

from audit.core.helpers.terminal import printable
from audit.core.result import Cell, GateRecord, Result
from audit.reports import hardening, ranking, wording
from audit.reports.excerpts import window
from audit.reports.findings import findings, gate_summary, gist, headline, tally, warning
from audit.reports.holes import inflated, named
from audit.reports.lookups import inapplicable, penalty_columns

# A comment on GitHub holds 65,536 characters.
_MOST_ROWS = 100
_MOST_METRICS = 10
_EXHIBIT_CHARACTERS = 700


def render(result: Result) -> str:
    """Return the ranking, the findings and the fixes, then the gate and the details."""
    ranked, found = ranking.ranking(result), findings(result)
    blocks = [
        f"## metric-audit: {_text(result.name)}",
        _text(f"{warning(result)} {wording.scope(result)}. {wording.setting(result)}"),
    ]
    blocks.append(f"**{_text(headline(result))}** {_text(gate_summary(result))}".rstrip())
    blocks += _trust(result, ranked)
    blocks += [f"### {wording.QUESTIONS[1]}", _text(tally(result)), _list([f.text for f in found])]
    blocks += _fixes(result, ranked)
    if result.gate:
        blocks += _gate(result.gate)
    blocks += [*_verdicts(result), *_penalties(result)]
    for table in result.tables:
        rows = [
            [_text(label), *(wording.table_entry(e, in_percent=table.percent) for e in entries)]
            for label, entries in table.rows.items()
        ]
        blocks += [f"### {_text(table.title)}", _table(["text", *table.columns], rows)]
    for cell in [f.cell for f in found if f.cell and f.cell.exhibits][:1]:
        blocks += _exhibit(cell)
    if remarks := wording.remarks(result):
        blocks += ["### Notes", _list(remarks)]
    if result.command:
        blocks += ["To repeat the run:", _code(result.command)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _trust(result: Result, ranked: list[ranking.Ranked]) -> Iterator[str]:
    verdicts = ranking.columns(ranked)
    rows = [
        [
            str(own.place or "-"),
            own.metric.name,
            *(str(own.totals[verdict]) for verdict in verdicts),
            "".join(f"{named(result, cell)}: {gist(cell)}" for cell in own.holes[:1]),
            hardening.fix(result, own).advice,
        ]
        for own in ranked
    ]
    yield f"### {wording.QUESTIONS[0]}"
    yield _text(" ".join([ranking.trust(ranked), *ranking.ties(ranked)]))
    yield _plain_table(["rank", "metric", *verdicts, "worst hole", "fix"], rows)
    yield _text(f"{wording.PREMISE} {wording.glossary(wording.VERDICTS, verdicts)}")
    if rows := [
        [own.metric.name, str(own.totals["inflated"]), *row]
        for own in ranked
        for row in ranking.agreement_rows(own)
    ]:
        yield _text(wording.TAU)
        yield _plain_table(["metric", "inflated", "rating", "tau by item", "tau by system"], rows)


def _fixes(result: Result, ranked: list[ranking.Ranked]) -> Iterator[str]:
    fixes = {own.metric.name: hardening.fix(result, own) for own in ranked[:_MOST_METRICS]}
    yield f"### {wording.QUESTIONS[2]}"
    yield (
        _text(f"{hardening.PENALTY} {hardening.HOW}")
        if any(fix.entry for fix in fixes.values())
        else ""
    )
    for name, fix in fixes.items():
        yield f"#### {_text(name)}"
        yield _text(f"{fix.advice} {fix.basis}")
        yield _code(fix.entry) if fix.entry else ""
        states = [f"{state}: {', '.join(names)}." for state, names in fix.states.items()]
        yield _list([*states, *(f"{attack}: {cure}" for attack, cure in fix.cures.items())])
        if fix.cost:
            yield _plain_table(hardening.COST_HEADER, hardening.cost_rows(fix.cost))
    if rest := ranked[_MOST_METRICS:]:
        yield f"The HTML report has the other {wording.count(len(rest), 'metric')}."


def _verdicts(result: Result) -> Iterator[str]:
    cells = {(cell.metric, cell.attack): cell for cell in result.cells}
    metrics = [metric.name for metric in result.metrics]
    idle, reasons = inapplicable(result)
    rows = [
        [_text(a.name), cells[metrics[0], a.name].measure]
        + [_verdict(cells[metric, a.name]) for metric in metrics]
        for a in result.attacks
        if a.name not in idle
    ]
    yield "### Verdicts"
    yield _list(list(dict.fromkeys(wording.legend(result, cell) for cell in result.cells)))
    yield _table(["attack", "measure", *metrics], rows)
    yield _list(reasons)


def _penalties(result: Result) -> Iterator[str]:
    if not (holes := [cell for cell in inflated(result) if wording.penalties_tried(cell)]):
        return
    names = penalty_columns(result)
    rows = [
        [_text(cell.metric), _text(cell.attack)]
        + [cell.penalties[name].outcome.replace("caught", "**caught**") for name in names]
        for cell in holes
    ]
    used = {found.outcome for cell in holes for found in cell.penalties.values()}
    yield "### Each penalty on the inflated cells"
    yield _text(wording.glossary(wording.OUTCOMES, used | {"caught"}))
    yield _table(["metric", "attack", *names], rows)
    lines = [hardening.under_all(result, metric) for metric in result.metrics[:_MOST_METRICS]]
    yield _list([line for line in lines if line])


def _exhibit(cell: Cell) -> Iterator[str]:
    case = cell.exhibits[0]
    yield f"### {_text(f'Exhibit: {cell.attack} on {cell.metric}, at its worst')}"
    for label, shown in zip(wording.sides(cell), (case.attack, case.other), strict=True):
        start, end = window(case, shown, _EXHIBIT_CHARACTERS)
        before = "... " * bool(start or shown.omitted_before)
        after = " ..." * bool(end < len(shown.text) or shown.omitted_after)
        yield _text(wording.scoring(cell, label, shown))
        yield _code(before + shown.text[start:end] + after)


def _gate(gate: GateRecord) -> Iterator[str]:
    yield f"### Gate: {gate.status}"
    yield _text(gate.summary)
    yield _list([f"Waiver: {wording.waiver(waiver)}" for waiver in gate.waivers])
    # Failures first, so that a cut table keeps them.
    checks = sorted(
        gate.checks, key=lambda c: (c.status not in ("failed", "error"), c.status == "passed")
    )
    rows = [
        [c.status, _text(c.metric), _text(c.attack or ""), _text(c.rule), _text(c.message)]
        for c in checks
    ]
    yield _table(["status", "metric", "attack", "rule", "detail"], rows)
    if reruns := list(dict.fromkeys(check.rerun for check in checks if check.rerun)):
        yield "To rerun the failed cells:"
        yield _code("\n".join(reruns[:_MOST_ROWS]))


def _verdict(cell: Cell) -> str:
    word = (
        f"**{cell.verdict}**" if cell.verdict in ("inflated", "brittle", "error") else cell.verdict
    )
    return word if cell.value is None else f"{word} {wording.measure(cell.value)}"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [[_text(title) for title in header], ["---"] * len(header), *rows[:_MOST_ROWS]]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    rest = len(rows) - _MOST_ROWS
    return table + f"\n\nThe HTML report has the other {rest} rows." * (rest > 0)


def _plain_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return _table(header, [[_text(part) for part in row] for row in rows])


def _list(items: Sequence[str]) -> str:
    return "\n".join(f"- {_text(item)}" for item in items)


def _text(text: str) -> str:
    """Escape markup, HTML, and what GitHub would turn into a link, a mention or mathematics."""
    text = printable(text).replace("\n", " ").strip()
    text = re.sub(r"[\\`*_\[\]|~#$!]|^[-+=]", lambda found: f"\\{found[0]}", text)
    text = re.sub(r"^(\d+)([.)])(?!\d)", r"\1\\\2", text)
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # Links and mentions are found after escapes are read, so a word joiner has to break them.
    return re.sub(r"@|#(?=\d)|:(?=//)|\bwww(?=\.)", lambda found: f"{found[0]}&#8288;", text)


def _code(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{printable(text)}\n{fence}"
