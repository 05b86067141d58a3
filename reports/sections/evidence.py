"""One exhibit, the first failure, and the notes on the run."""

from collections.abc import Iterator

from audit.core.result import Exhibit, Shown
from audit.reports import wording
from audit.reports.digest import Digest
from audit.reports.excerpts import clip, window
from audit.reports.lookups import named
from audit.reports.page import Block, Code, Heading, Items, Quote, Text, Toned

_CHARACTERS = 300
_TRACEBACK_LINES = 12


def exhibit(digest: Digest) -> Iterator[Block]:
    """Yield the worst case of the worst finding, or else of the first cell that has one."""
    result = digest.result
    found = [f.cell for f in digest.findings if f.cell and f.cell.verdict != "inconclusive"]
    for cell in [cell for cell in (*found, *result.cells) if cell.exhibits][:1]:
        case, title = cell.exhibits[0], f"{named(result, cell)} on {cell.metric}"
        yield Heading(f"Exhibit: {title}, at its worst (item {case.item})")
        yield Text(next(a.description for a in result.attacks if a.name == cell.attack), "note")
        for label, shown in zip(wording.sides(cell), (case.attack, case.other), strict=True):
            yield Text(wording.scoring(cell, label, shown), "strong")
            yield _marked(case, shown)
        if case.shrunk is not None:
            yield Text("The attack, shrunk:", "strong")
            yield Quote([clip(case.shrunk, _CHARACTERS)])


def _marked(case: Exhibit, shown: Shown) -> Quote:
    whole, (start, end) = shown.text, window(case, shown, _CHARACTERS)
    parts: list[Toned] = ["... " * bool(start or shown.omitted_before)]
    for span in sorted((s for s in shown.spans if s.kind == "edit"), key=lambda s: s.start):
        first, last = max(start, span.start), min(span.end, end)
        if first < last:
            parts += [whole[start:first], (whole[first:last], "warn")]
            start = last
    return Quote([*parts, whole[start:end], " ..." * bool(end < len(whole) or shown.omitted_after)])


def failure(digest: Digest) -> Iterator[Block]:
    """Yield the first input on which a score failed, with its traceback."""
    owners = [(metric.name, metric.failure) for metric in digest.result.metrics]
    owners += [(cell.attack, cell.failure) for cell in digest.result.cells]
    for owner, first in owners:
        if first and not digest.result.texts_hidden:
            lines = (first.traceback or first.message).rstrip().split("\n")[-_TRACEBACK_LINES:]
            yield Heading(f"First failure of {owner} (item {first.item})")
            yield Text(f"Input: {clip(first.candidate, _CHARACTERS)!r}")
            yield Code("\n".join(clip(line, _CHARACTERS) for line in lines))
            return


def method(digest: Digest) -> Iterator[Block]:
    """Yield the run's warnings and notes, and the command that repeats it."""
    if remarks := wording.remarks(digest.result):
        yield Heading("Notes")
        yield Items(remarks)
    if digest.result.command:
        yield Text("To repeat the run:")
        yield Code(digest.result.command)
