"""What reading may cost. A file is read in time proportional to its size on disk, or refused."""

import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from audit.core.errors import AuditError
from audit.data.rows import MAX_ROW, MAX_VALUES, Row, Rows

_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_MEMORY = 1_200_000_000
TOO_MANY_VALUES = f"the row is over the limit of {MAX_VALUES:,} values."
OUT_OF_PROPORTION = (
    "the data is over the limit on how much a file of its size may unpack to. If it is meant to be "
    "this large, save it as JSON Lines, uncompressed."
)


def allowance(files: Iterable[Path]) -> int:
    """Return the work that reading these files may take, in the units of `row_cost`."""
    return 5_000_000 + 20 * sum(file.stat().st_size for file in files if file.is_file())


def row_cost(row: Row) -> int:
    """Return the work of reading a row: 1 for each value or 40 characters, and 50 for the row.

    A row of too many values is an error.
    """
    count, characters, level = 0, 0, list(row.values.values())
    while level:
        count += len(level)
        members: list[Any] = []
        for value in level:
            if type(value) is str:
                # A list or mapping that is written as text is slow to parse.
                characters += len(value) + 200 * (value.startswith(("[", "{")) and marks(value))
            elif value and type(value) in (list, dict):
                members += [*value.values(), "".join(value)] if type(value) is dict else value
        if count + len(members) > MAX_VALUES:
            raise row.error(TOO_MANY_VALUES)
        level = members
    return 50 + count + characters // 40


def marks(text: str) -> int:
    """Return a bound on how many values a JSON text holds, without parsing it."""
    return sum(map(text.count, ",[{"))


def crowded(text: str, most: int = MAX_VALUES) -> bool:
    """Whether a JSON text holds over `most` values. Each takes far more memory than its text."""
    if len(text) <= most or marks(text) <= most:
        return False
    bare, strings = _JSON_STRING.subn("", text, count=2 * most)
    return strings == 2 * most or marks(bare) > most


def confined(read: Callable[..., Rows], path: Path, *arguments: Any, notes: list[str]) -> Rows:
    """Yield the rows of `read(path, *arguments, notes)`, which runs in a process with limits.

    A small workbook or Parquet file can ask its library for any amount of memory, and calamine
    ends the whole process when it cannot have it.
    """
    # Both libraries would otherwise reserve memory that they do not use, which the limit counts.
    frugal = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__} as limits; limits.serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | frugal | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    ) as child:
        assert child.stdin and child.stdout
        try:
            with child.stdin:
                pickle.dump((read, path, arguments), child.stdin)
            while (message := pickle.load(child.stdout)) is not None:
                if isinstance(message, AuditError):
                    raise message
                row, fresh = message
                notes += fresh
                yield row
        except (EOFError, pickle.UnpicklingError, BrokenPipeError):
            raise AuditError(
                "the file is damaged, or over the limit on the memory or time that reading it may "
                "take. Delete any stray cells far from the table, or save the rows as CSV or JSON "
                "Lines.",
                file=path,
            ) from None
        finally:
            child.kill()


def serve() -> None:
    """Run one reader for `confined`, and write its rows to standard output."""
    read, path, arguments = pickle.load(sys.stdin.buffer)
    # Windows has no such limits.
    with suppress(ImportError):
        import resource

        files = [file for file in path.rglob("*") if file.is_file()] or [path]
        seconds = 6 + len(files) // 20 + sum(file.stat().st_size for file in files) // 100_000
        for kind, most in (("CORE", 0), ("CPU", seconds), ("DATA", _MEMORY)):
            # Setting a limit fails where a lower one is in force already.
            with suppress(ValueError, OSError):
                resource.setrlimit(getattr(resource, f"RLIMIT_{kind}"), (most, most))
    notes: list[str] = []
    outcome = None
    try:
        for row in read(path, *arguments, notes):
            row_cost(row)
            if len(data := pickle.dumps((row, notes))) > MAX_ROW:
                raise row.error(f"the row is over the limit of {MAX_ROW // 10**6} MB.")
            sys.stdout.buffer.write(data)
            notes.clear()
    except AuditError as error:
        outcome = error
    sys.stdout.buffer.write(pickle.dumps(outcome))
