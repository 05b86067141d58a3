"""Progress bars on standard error."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from audit.core.helpers.terminal import printable


@dataclass
class Reporter:
    """Shows how far a run has come, or nothing unless `shown`. A log gets a line a tenth."""

    shown: bool
    _calls: int = 0
    _bar: Progress | None = None

    def scored(self) -> None:
        """Count one call of a costly metric."""
        self._calls += 1
        if bar := self._bar:
            bar.update(bar.task_ids[0], calls=f"{self._calls:,} scored")

    @contextlib.contextmanager
    def stage(self, title: str, total: int) -> Iterator[Callable[[int], None]]:
        """Show a bar while the block runs, and yield the function that advances it."""
        console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.fields[calls]}"),
            console=console,
            transient=True,
            redirect_stdout=False,
        )
        task = bar.add_task(printable(title), total=total, calls="")
        logged = [0, 0.0]

        def advance(steps: int) -> None:
            bar.advance(task, steps)
            done, elapsed = int(bar.tasks[0].completed), bar.tasks[0].elapsed or 0
            due = done == total or (10 * done // total > logged[0] and elapsed > logged[1] + 10)
            if self.shown and not console.is_terminal and due:
                logged[:] = 10 * done // total, elapsed
                console.print(f"{printable(title)}: {done:,} of {total:,}")

        with bar if self.shown and console.is_terminal else contextlib.nullcontext():
            self._bar = bar
            try:
                yield advance
            finally:
                self._bar = None
