"""The processes in which a user's function or program runs."""

import contextlib
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from audit.adapters.function.child import ChildProcess
from audit.core.errors import RunStopped
from audit.core.helpers.hashing import file_hash


class ProcessPool:
    """Up to `size` processes of one program, each started when it is first needed."""

    def __init__(
        self,
        argv: Sequence[str],
        *,
        size: int,
        cwd: Path | None = None,
        echo: Callable[[bytes], None] | None = None,
    ) -> None:
        self._argv, self._size, self._cwd, self._echo = argv, size, cwd, echo
        self._slots = threading.Semaphore(size)
        self._idle: list[ChildProcess] = []
        self._children: set[ChildProcess] = set()
        self.code: dict[Path, str] = {}
        """The hash of each file of the user's code. No process is started once one has changed."""
        weakref.finalize(self, _kill_all, self._children)

    @contextlib.contextmanager
    def process(self) -> Iterator[ChildProcess]:
        """Lend a process. It is killed if the block raises, and otherwise lent again."""
        with self._slots:
            child = self._take()
            try:
                yield child
            except BaseException:
                self._discard(child)
                raise
            self._idle.append(child)

    def changed(self) -> list[Path]:
        """Return the files of `code` that have been edited."""
        return [file for file, before in list(self.code.items()) if file_hash(file) != before]

    def check_code(self) -> None:
        """Stop the run if a file of `code` has been edited."""
        self.add_code((file, file_hash(file)) for file in list(self.code))

    def add_code(self, hashes: Iterable[tuple[Path, str]]) -> None:
        """Add files to `code`. Stops the run if one is there with another hash."""
        for file, found in hashes:
            if self.code.setdefault(file, found) != found:
                raise RunStopped(f"{file.name} changed during the run")

    def close(self) -> None:
        """End the processes. An idle one gets a moment to flush its files and exit by itself."""
        idle, self._idle = self._idle, []
        for child in idle:
            child.find_descendants()
            child.send(b"", last=True)
        _kill_all(self._children - set(idle))
        for child in idle:
            child.wait(2)
        _kill_all(self._children)

    def _take(self) -> ChildProcess:
        with contextlib.suppress(IndexError):
            while (child := self._idle.pop()).wait(0) is not None:
                self._discard(child)
            return child
        self.check_code()
        try:
            child = ChildProcess(self._argv, siblings=self._size, cwd=self._cwd, echo=self._echo)
        except OSError as error:
            raise RunStopped(f"{self._argv[0]} could not be started: {error}") from None
        self._children.add(child)
        return child

    def _discard(self, child: ChildProcess) -> None:
        self._children.discard(child)
        child.kill()


def _kill_all(children: set[ChildProcess]) -> None:
    for child in list(children):
        child.kill()
