"""The report for a terminal. It reads at 80 columns, and without colour."""

import io
from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.text import Text

from audit.core.helpers.terminal import printable
from audit.core.result import Result
from audit.reports import page
from audit.reports.digest import Digest
from audit.reports.sections import ANSWERS, BRIEF, DETAILS, GATE, blocks

_STYLES = {"strong": "bold", "note": "italic", "good": "green", "warn": "yellow", "bad": "bold red"}
_SHORTEST_LINE = 30


def render(result: Result, *, width: int = 80, colour: bool = False, verbose: bool = True) -> str:
    """Return the three answers, the details if `verbose`, and the gate's outcome."""
    more = DETAILS if verbose else BRIEF
    content = blocks(Digest(result, brief=not verbose), *ANSWERS, *more, GATE)
    return layout(content, width=width, colour=colour)


def layout(content: Iterable[page.Block], *, width: int = 80, colour: bool = False) -> str:
    """Return a page as lines of text."""
    console = Console(
        file=(file := io.StringIO()),
        width=min(max(width, 40), 120),
        height=25,
        force_terminal=colour,
        force_jupyter=False,
        color_system="standard" if colour else None,
    )
    for block in content:
        for line in _lines(block, console):
            line.rstrip()
            console.print(line, soft_wrap=True)
    return file.getvalue()


def _lines(block: page.Block, console: Console) -> Iterator[Text]:
    match block:
        case page.Heading(text, level):
            yield Text()
            title = _safe((text, "strong"))
            title.stylize("underline" if level == 1 else "")
            yield from _wrapped(title, console)
        case page.Text(text, tone) if text:
            yield from _wrapped(_safe((text, tone)), console)
        case page.Items(items):
            for item in items:
                yield from _wrapped(_safe(item), console, "- ")
        case page.Code(text):
            yield from (_safe(f"  {line}") for line in text.split("\n"))
        case page.Quote():
            yield from _wrapped(_quoted(block), console, "  ")
        case page.Table():
            yield from _table(block, console)


def _safe(part: page.Toned) -> Text:
    """Return one line of text, none of which is read as markup or an escape."""
    text, tone = page.toned(part)
    return Text(printable(text).replace("\n", "\\n"), style=_STYLES.get(tone, ""))


def _wrapped(text: Text, console: Console, margin: str = "") -> Iterator[Text]:
    for number, line in enumerate(text.wrap(console, console.width - len(margin))):
        yield Text(" " * len(margin) if number else margin) + line


def _quoted(quote: page.Quote) -> Text:
    """Return a text with its edits in double brackets, which need no colour."""
    parts = list(map(page.toned, quote.parts))
    whole = "".join(text for text, _ in parts)
    # Line breaks between sentences are noise; as many as this are the attack's trick.
    line_break = "\\n " if whole.count("\n") * _SHORTEST_LINE > len(whole) else " "
    marked = ((f"[[{text}]]" if tone else text, tone) for text, tone in parts)
    line = Text().join(_safe((text.replace("\n", line_break), tone)) for text, tone in marked)
    return line if line.plain.strip() else Text("(empty)")


def _table(table: page.Table, console: Console) -> Iterator[Text]:
    """Yield a table's lines. Columns that do not fit continue below."""
    rows = [[_safe((title, "strong")) for title in table.header]]
    rows += [list(map(_safe, row)) for row in table.rows]
    whole = (row for row in rows if len(row) == len(table.header))
    widths = [max(text.cell_len for text in column) for column in zip(*whole, strict=True)]
    gap = 2 if sum(widths) + 2 * (len(widths) - 1) <= console.width else 1
    # Names are cut only where the first column would leave no room for another.
    if widths[0] + gap + max(widths[1:], default=0) > console.width:
        widths = [min(width, console.width // 2 - gap) for width in widths]
    parts: list[list[int]] = [[0]]
    for column in range(1, len(widths)):
        if sum(widths[n] + gap for n in parts[-1]) + widths[column] > console.width:
            parts.append([0])
        parts[-1].append(column)
    for columns in parts:
        for row in rows:
            if len(row) == 1:
                indent = len(row[0]) - len(row[0].plain.lstrip())
                yield from _wrapped(row[0][indent:], console, " " * indent)
                continue
            cells = [row[n].copy() for n in columns]
            for cell, n in zip(cells, columns, strict=True):
                cell.truncate(widths[n], overflow="ellipsis")
                cell.align("right" if table.right and n else "left", widths[n])
            yield Text(" " * gap).join(cells)
