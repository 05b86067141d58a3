"""One exhibit, and the first failure."""

from collections.abc import Sequence

from rich.text import Text

from audit.core.result import Exhibit, Result, Shown
from audit.reports import wording
from audit.reports.console.page import Page, safe
from audit.reports.excerpts import clip, window
from audit.reports.findings import Finding
from audit.reports.holes import named

_CHARACTERS = 300
_SHORTEST_LINE = 30
_TRACEBACK_LINES = 12


def exhibit(page: Page, result: Result, found: Sequence[Finding]) -> None:
    """Add the worst case of the worst finding, or else of the first cell that has one."""
    cells = [
        f.cell for f in found if f.cell and f.cell.verdict in ("inflated", "brittle")
    ] + result.cells
    cell = next((cell for cell in cells if cell.exhibits), None)
    if cell is None:
        return
    case = cell.exhibits[0]
    page.heading(
        f"Exhibit: {named(result, cell)} on {cell.metric}, at its worst (item {case.item})"
    )
    page.text(next(a.description for a in result.attacks if a.name == cell.attack), style="italic")
    for label, shown in zip(wording.sides(cell), (case.attack, case.other), strict=True):
        page.text(wording.scoring(cell, label, shown), style="bold")
        page.text(_marked(case, shown), margin="  ")
    if case.shrunk is not None:
        page.text("The attack, shrunk:", style="bold")
        page.text(clip(case.shrunk, _CHARACTERS) or "(empty)", margin="  ")


def _marked(case: Exhibit, shown: Shown) -> Text:
    """Return part of a text with its edits in double brackets, which need no colour."""
    whole, (start, end) = shown.text, window(case, shown, _CHARACTERS)
    # Line breaks between sentences are noise; as many as this are the attack's trick.
    line_break = "\\n " if whole.count("\n") * _SHORTEST_LINE > len(whole) else " "
    parts, at = [("... " * bool(start or shown.omitted_before), "")], start
    for span in sorted((s for s in shown.spans if s.kind == "edit"), key=lambda s: s.start):
        first, last = max(at, span.start), min(span.end, end)
        if first < last:
            parts += [(whole[at:first], ""), (f"[[{whole[first:last]}]]", "bold yellow")]
            at = last
    parts.append((whole[at:end] + " ..." * bool(end < len(whole) or shown.omitted_after), ""))
    text = Text().join(safe((part.replace("\n", line_break), style)) for part, style in parts)
    return text if text.plain.strip() else Text("(empty)")


def failure(page: Page, result: Result) -> None:
    """Add the first input on which a score failed, with its traceback."""
    owners = [(m.name, m.failure) for m in result.metrics]
    owners += [(cell.attack, cell.failure) for cell in result.cells]
    for owner, first in owners:
        if first and not result.texts_hidden:
            page.heading(f"First failure of {owner} (item {first.item})")
            page.text(f"Input: {clip(first.candidate, _CHARACTERS)!r}")
            for line in (first.traceback or first.message).rstrip().split("\n")[-_TRACEBACK_LINES:]:
                page.text(clip(line, _CHARACTERS), margin="  ")
            return
