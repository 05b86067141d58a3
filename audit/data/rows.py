"""What every reader gives: rows of named values, with the place that each came from."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from audit.core.errors import AuditError

MAX_SOURCE = 20_000_000
MAX_TEXT = 1_000_000
MAX_DEPTH = 50
MAX_VALUES = 1_000_000
MAX_COLUMNS = 10_000
# This leaves room for the largest source, even if JSON escapes every character of it.
MAX_ROW = 100_000_000


KeyPath = tuple[str, ...]
"""A column, and the keys that lead to a value nested in it."""


class BadValue(Exception):
    """A fault in a value. Whoever knows the row turns it into an error that points there."""


class Row(NamedTuple):
    """One record, before its columns have a meaning."""

    values: dict[str, Any]
    file: str
    line: int | None = None
    place: str = ""
    """Where it is, if a line does not say: `row 7`."""

    def error(self, message: str) -> AuditError:
        """Return an error that points at this row."""
        located = f"{self.place}: {message}" if self.place else message
        return AuditError(located, file=self.file, line=self.line)


Rows = Generator[Row, None, None]


@dataclass(frozen=True, kw_only=True)
class RowStream:
    """A reader's rows, and what it knows about them."""

    rows: Rows
    label: str
    origin: str
    """The file or folder to name in an error about the whole table."""
    files: tuple[Path, ...] = ()
    """The files and folders that the rows come from."""
    untyped: bool = False
    """Whether every value is text, so that numbers and lists must be read out of it."""
    roles: Mapping[str, Any] = field(default_factory=dict)
    """Columns whose meaning the reader knows, in the form of a suite's `columns:`."""
    documents: bool = False
    """Whether a source that is a list is known to hold documents."""


@contextmanager
def reading(origin: Path | str, failure: str) -> Iterator[None]:
    """Turn the error of a library that reads a file into ours. Each library has its own kinds."""
    try:
        yield
    except (AuditError, MemoryError):
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        line = "".join(filter(str.isprintable, cause.strip().splitlines()[0][:400]))
        raise AuditError(f"{failure}: {line.rstrip('.')}.", file=origin) from None


def kind_of(value: object) -> str:
    """Return what a JSON value is, in words."""
    kinds = {str: "a text", list: "a list", dict: "a mapping", bool: "true or false"}
    return "null" if value is None else kinds.get(type(value), "a number")


def counted(number: int, noun: str) -> str:
    """Return `1 row` or `2 rows`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(name: str) -> str:
    """Return a name from the data, short and with no control characters, for a message."""
    return repr(name if len(name) <= 60 else name[:57] + "...")


def listed(names: list[str], most: int = 30) -> str:
    """Return names from the data as a list for a message."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more
