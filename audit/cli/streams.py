"""Results go to standard output; progress, warnings and errors to standard error."""

import errno
import io
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable

from audit.core.errors import AuditError
from audit.core.helpers.secrets import redact, redactor
from audit.core.helpers.terminal import printable, without_commands

NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


def emit(pieces: Iterable[str], *, encoding: str | None = None) -> None:
    """Write text that is already safe. A reader that leaves early, such as `head`, is no error."""
    if encoding and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=encoding, errors="replace", newline="")
    try:
        sys.stdout.writelines(map(without_commands, map(redactor(), pieces)))
        sys.stdout.flush()
    except OSError as error:
        if not isinstance(error, BrokenPipeError) and error.errno not in NO_ROOM:
            raise
        # Python would try again at exit to write what is left in the buffer.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in NO_ROOM:
            raise AuditError(
                f"cannot be written: {error.strerror}", file="standard output"
            ) from None


def say(text: str = "", *, indent: int = 0, label: str = "") -> None:
    """Write a paragraph that may hold users' text, wrapped, with `label` in its margin."""
    room = max(20, width() - indent)
    lines = [
        part
        for line in printable(redact(text)).split("\n")
        for part in textwrap.wrap(line, room) or [""]
    ]
    label = printable(label)
    margins = [label.ljust(indent)] + [" " * indent] * len(lines)
    emit((margin + line).rstrip() + "\n" for margin, line in zip(margins, lines, strict=False))


def note(text: str) -> None:
    """Write to standard error."""
    print(printable(redact(text)), file=sys.stderr, flush=True)


def width() -> int:
    """Return the terminal's width, or 80."""
    return shutil.get_terminal_size((80, 24)).columns


def coloured() -> bool:
    """Say whether standard output is a terminal that wants colour."""
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return wanted and sys.stdout.isatty()
