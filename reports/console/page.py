"""Lays out text for a terminal. Nothing that passes through here is read as markup or an escape."""

import io
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from audit.core.helpers.terminal import printable
from audit.reports.wording import count

Styled = str | tuple[str, str]
"""Text, or text and its style."""


def safe(part: Styled) -> Text:
    """Return one line of text for the terminal."""
    text, style = (part, "") if isinstance(part, str) else part
    return Text(printable(text).replace("\n", "\\n"), style=style)


class Page:
    """A report under way."""

    def __init__(self, *, width: int, colour: bool) -> None:
        self.width = width
        self._file = io.StringIO()
        self._console = Console(
            file=self._file,
            width=width,
            height=25,
            force_terminal=colour,
            force_jupyter=False,
            color_system="standard" if colour else None,
        )

    def finish(self) -> str:
        """Return the report."""
        return "".join(line.rstrip(" ") + "\n" for line in self._file.getvalue().split("\n")[:-1])

    def line(self, text: Text | Styled = "") -> None:
        """Add a line that is never wrapped, such as a command to copy."""
        self._console.print(text if isinstance(text, Text) else safe(text), soft_wrap=True)

    def heading(self, title: str) -> None:
        """Start a section."""
        self.line()
        self.text(title, style="bold underline")

    def text(self, text: Text | str, *, style: str = "", margin: str = "", hang: int = 0) -> None:
        """Add a paragraph. Its first line starts with `margin`; the rest are `hang` further in."""
        body = text if isinstance(text, Text) else safe((text, style))
        for number, line in enumerate(body.wrap(self._console, self.width - len(margin) - hang)):
            line.rstrip()
            self.line(Text(" " * (len(margin) + hang) if number else margin) + line)

    def item(self, text: str) -> None:
        """Add an item of a list."""
        self.text(text, margin="- ")

    def rest(self, number: int, noun: str) -> None:
        """Say how many things are left to the HTML report, if any are."""
        if number > 0:
            self.text(f"The HTML report has the other {count(number, noun)}.")

    def fits(self, rows: Sequence[Sequence[Styled]], *, gap: int = 2) -> bool:
        """Say whether a table would fit the width whole."""
        widths = _widths([[safe(part) for part in row] for row in rows])
        return sum(widths) + gap * (len(widths) - 1) <= self.width

    def table(self, rows: Sequence[Sequence[Styled]], *, gap: int = 2, right: bool = False) -> None:
        """Add a table with a header row. Columns that do not fit continue below."""
        texts = [[safe(part) for part in row] for row in rows]
        widths = _widths(texts)
        # Names are cut only where the first column would leave no room for another.
        if widths[0] + gap + max(widths[1:], default=0) > self.width:
            widths = [min(width, self.width // 2 - gap) for width in widths]
        for text in texts[0]:
            text.stylize("bold")
        blocks: list[list[int]] = [[0]]
        for column in range(1, len(widths)):
            if sum(widths[n] + gap for n in blocks[-1]) + widths[column] > self.width:
                blocks.append([0])
            blocks[-1].append(column)
        for block in blocks:
            for row in texts:
                if len(row) == 1:
                    self.text(row[0], hang=len(row[0]) - len(row[0].plain.lstrip()))
                    continue
                cells = [row[n].copy() for n in block]
                for cell, n in zip(cells, block, strict=True):
                    cell.truncate(widths[n], overflow="ellipsis")
                    cell.align("right" if right and n else "left", widths[n])
                self.line(Text(" " * gap).join(cells))


def _widths(rows: Sequence[Sequence[Text]]) -> list[int]:
    """Return each column's width. A row of one text is a subheading, and spans them all."""
    whole = [row for row in rows if len(row) == len(rows[0])]
    return [max(cell_len(text.plain) for text in column) for column in zip(*whole, strict=True)]
