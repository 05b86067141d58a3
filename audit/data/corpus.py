"""A corpus that lives on disk, so that its size does not matter to the memory."""

import marshal
import os
import tempfile
import threading
import weakref
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, overload

from audit.core.errors import AuditError
from audit.core.types import Item, Part
from audit.tasks import Task


class Spool:
    """Plain values in an anonymous temporary file, read back by number from any thread."""

    def __init__(self) -> None:
        # The file has no name, so the system deletes it even if the process is killed.
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._ends = array("q", [0])
        self._lock = threading.Lock()
        self.close = weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return len(self._ends) - 1

    def append(self, value: Any) -> None:
        """Add a value. All are added before the first is read."""
        data = memoryview(marshal.dumps(value))
        self._ends.append(self._ends[-1] + len(data))
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise AuditError(
                f"cannot keep a working copy of the data in {tempfile.gettempdir()}: "
                f"{error.strerror}. Set TMPDIR to a folder with more room."
            ) from None

    def get(self, index: int) -> Any:
        """Return the value with this number."""
        start, end = self._ends[index], self._ends[index + 1]
        # A forked process shares the file's position, which no lock of ours can guard.
        if hasattr(os, "pread"):
            return marshal.loads(os.pread(self._file.fileno(), end - start, start))
        with self._lock:
            self._file.seek(start)
            data = self._file.read(end - start)
        return marshal.loads(data)


@dataclass(kw_only=True, eq=False, repr=False)
class Corpus(Sequence[Item]):
    """The items of the data, in order."""

    spool: Spool
    ids: list[str]
    """Each item's id; no two are the same."""
    total_rows: int | None
    """How many rows there are before any sample is drawn. None if a limit left some unread."""
    hash: str
    """A digest of the items' content, whatever the file's format or encoding."""
    columns: frozenset[str]
    """The keys of every item's `extra`."""
    views: Mapping[str, Part]
    """The part that each mapped column holds, for the columns that are not in `extra`."""
    task: Task
    task_reason: str
    """Why the task was chosen; empty if the user named it."""
    files: tuple[Path, ...]
    """The files and folders that were read, as absolute paths."""
    label: str
    """The name of the file or data set."""
    notes: list[str]
    """Sentences for the user on how the data was read. They hold none of its text."""

    def __len__(self) -> int:
        return len(self.ids)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        fields = self.spool.get(range(len(self))[index])
        fields["extra"] = {name: v for name, v in fields["extra"].items() if name in self.columns}
        return Item(**fields)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Delete the working copy. The items can no longer be read."""
        self.spool.close()
