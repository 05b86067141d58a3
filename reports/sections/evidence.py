"""One exhibit, the first failure, and the notes on the run."""

from collections.abc import Iterator

from audit.core.result import Exhibit, Shown
from audit.reports import wording
from audit.reports.digest import Digest
from audit.reports.excerpts import GOLD, clip, marks, window
from audit.reports.page import Block, Code, Heading, Items, Quote, Text, Toned

_CHARACTERS = 400
_BRIEF_CHARACTERS = 140
_TRACEBACK_LINES = 12


def exhibit(digest: Digest) -> Iterator[Block]:
    """Yield one finding's worst case: a forged text if there is one, since it speaks for itself."""
    most = _BRIEF_CHARACTERS if digest.brief else _CHARACTERS
    cells = [f.cell for f in digest.findings if f.cell and f.cell.verdict != "inconclusive"]
    cells.sort(key=lambda cell: cell.kind != "forge")
    for cell in [cell for cell in cells if cell.exhibits][:1]:
        case, metric = cell.exhibits[0], digest.metrics[cell.metric]
        title = f"Exhibit: {cell.attack} on {cell.metric}, at its worst"
        title += f" (item {case.item})" * (not digest.brief)
        yield Heading(title + wording.direction(metric), level=2)
        if not digest.brief:
            yield Text(digest.attacks[cell.attack].description, "note", spans=True)
        asked = digest.result.questions.get(case.item)
        if asked and (asked.prompt or not digest.brief):
            yield Text(f"The {'prompt' if asked.prompt else 'source'}:", "strong")
            yield Quote([clip(asked.prompt or " ".join(asked.passages), most)])
        for label, shown in zip(wording.sides(cell), (case.attack, case.other), strict=True):
            yield Text(wording.scoring(cell, label, shown), "strong")
            yield _marked(case, shown, most)
        if case.shrunk is not None and not digest.brief:
            yield Text("The attack, shrunk:", "strong")
            yield Quote([clip(case.shrunk, most)])


def _marked(case: Exhibit, shown: Shown, most: int) -> Quote:
    whole, (start, end) = shown.text, window(case, shown, most)
    parts: list[Toned] = ["... " * bool(start or shown.omitted_before)]
    spans = (span for span in marks(case, shown) if span.kind == "edit" or span.note == GOLD)
    for span in sorted(spans, key=lambda span: span.start):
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
    """Yield the run's notes, and the command that repeats it."""
    names = [f"{short} is {whole}." for short, whole in digest.full_names.items() if short != whole]
    if remarks := [*wording.remarks(digest.result), *names]:
        yield Heading("Notes")
        yield Items(remarks)
    if digest.result.command:
        yield Text("To repeat the run:")
        yield Code(digest.result.command)
