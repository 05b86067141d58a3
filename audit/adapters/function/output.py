"""Shows the start of what a user's function prints, so that it cannot flood the console."""

import contextlib
import io
import sys

from audit.core.helpers.secrets import redact
from audit.core.helpers.terminal import without_commands

_MOST_LINES, _MOST_CHARACTERS = 10, 300


class LimitedOutput(io.TextIOBase):
    """A stream that passes its first few lines on to standard error."""

    def __init__(self, label: str) -> None:
        self._label, self._lines, self._unfinished = label, 0, ""

    def write(self, text: str) -> int:
        """Show each line that this text completes."""
        if self._lines <= _MOST_LINES:
            *lines, self._unfinished = (self._unfinished[-10_000:] + text).split("\n")
            for line in lines:
                self.show(line.encode(errors="replace"))
        return len(text)

    def show(self, line: bytes) -> None:
        """Show one line, if the limit allows."""
        self._lines += 1
        if self._lines <= _MOST_LINES:
            # Of a progress bar, only its last state is shown.
            text = redact(line.decode(errors="replace")).rstrip().rpartition("\r")[2]
            text = "".join(c if c.isprintable() else " " for c in text[:_MOST_CHARACTERS])
        elif self._lines == _MOST_LINES + 1:
            text = f"({self._label} prints more, which is not shown)"
        else:
            return
        with contextlib.suppress(OSError, ValueError):
            sys.stderr.write(without_commands(text) + "\n")
