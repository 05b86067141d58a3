"""A child process that is read line by line under a time-out, and does not outlive its parent."""

import collections
import contextlib
import io
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, TypeVar

import psutil

from audit.adapters.function.retry import CallFailed
from audit.core.errors import RunStopped
from audit.core.helpers.secrets import redact
from audit.core.types import Failure

Parsed = TypeVar("Parsed")

_LONGEST_LINE = 1 << 24
_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON")


class ChildProcess:
    """A running program. It has its own session, so Ctrl-C is not mistaken for its crash."""

    def __init__(
        self,
        argv: Sequence[str],
        *,
        siblings: int,
        cwd: Path | None,
        echo: Callable[[bytes], None] | None,
    ) -> None:
        self.timeout = 0.0
        """Seconds to wait for the next answer."""
        self.other_lines: collections.deque[str] = collections.deque(maxlen=200)
        """The latest lines of its output that were no answers."""
        self.killed = False
        self.streaming = False
        """Whether many lines are to come, so that it pays to read several at a time."""
        self._chunks: queue.SimpleQueue[list[bytes]] = queue.SimpleQueue()
        self._lines: collections.deque[bytes] = collections.deque()
        self._lock = threading.Lock()
        self._descendants: list[psutil.Process] = []
        self._errors: collections.deque[bytes] = collections.deque(maxlen=100)
        with contextlib.ExitStack() as stack:
            lifeline = os.pipe() if sys.platform == "linux" else ()
            for end in lifeline:
                stack.callback(os.close, end)
            self._process = subprocess.Popen(
                argv,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=_environment(siblings),
                cwd=cwd,
                start_new_session=True,
                pass_fds=lifeline[:1],
            )
            self._lifeline = stack.pop_all()
        if lifeline:
            _kill_group_on_close(lifeline[0], self._process.pid)
        threading.Thread(target=self._read, args=(self._process.stdout,), daemon=True).start()
        self._error_reader = threading.Thread(
            target=self._read_errors, args=(self._process.stderr, echo), daemon=True
        )
        self._error_reader.start()

    @property
    def stderr(self) -> str:
        """The end of its standard error, which is complete once it has been killed."""
        return redact(b"".join(self._errors.copy()).decode(errors="replace")).strip()[-4000:]

    def send(self, data: bytes, *, last: bool = False) -> None:
        """Write to its input. If it has died, `answers` will say so."""
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):
            try:
                self._process.stdin.write(data)
                self._process.stdin.flush()
            finally:
                if last:
                    self._process.stdin.close()

    def answers(self, parse: Callable[[bytes], Parsed | None]) -> Iterator[Parsed]:
        """Yield the lines that parse until it exits. Raises `CallFailed` if it hangs or crashes."""
        deadline = time.monotonic() + self.timeout
        while line := self._receive(deadline):
            if (answer := parse(line)) is not None:
                yield answer
                deadline = time.monotonic() + self.timeout
            elif line.strip():
                self.other_lines.append(line[:400].decode(errors="replace").rstrip())
        status = self.wait(max(0, deadline - time.monotonic()))
        if self.killed:
            raise RunStopped("the metric was closed during a call")
        if status is None:
            raise CallFailed(
                Failure(f"timed out after {self.timeout:g} s", transient=True, timed_out=True)
            )
        if status > 0:
            raise CallFailed(Failure(f"exited with status {status}"))
        if status < 0:
            names = {member.value: member.name for member in signal.Signals}
            # SIGKILL and SIGTERM come from outside, as when memory runs out.
            message = f"was killed by {names.get(-status, f'signal {-status}')}"
            raise CallFailed(Failure(message, transient=status in (-9, -15)))

    def wait(self, timeout: float) -> int | None:
        """Return its exit status, or None if it is still running after `timeout` seconds."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout)
        return self._process.returncode

    def terminate(self) -> None:
        """Ask it to stop, and add what it then writes to `other_lines`."""
        self.find_descendants()
        self._process.terminate()
        self.timeout = 0.5
        with contextlib.suppress(CallFailed):
            list(self.answers(lambda _: None))

    def find_descendants(self) -> None:
        """Note what it has started, while that can be seen. A sandbox leaves its process group."""
        if self._process.poll() is None:
            with contextlib.suppress(psutil.Error):
                self._descendants += psutil.Process(self._process.pid).children(recursive=True)

    def kill(self) -> None:
        """End it and everything that it started."""
        with self._lock:
            if self.killed:
                return
            self.killed = True
        self.find_descendants()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        for descendant in self._descendants:
            with contextlib.suppress(psutil.Error):
                descendant.kill()
        self._process.kill()
        self._process.wait()
        self._lifeline.close()
        self.send(b"", last=True)
        self._error_reader.join(0.5)

    def _receive(self, deadline: float) -> bytes:
        """Return its next line, or b"" at the end of its output or of the time."""
        exited = False
        while not self._lines and (left := deadline - time.monotonic()) > 0:
            try:
                self._lines += self._chunks.get(timeout=min(left, 0.5))
            except queue.Empty:
                # A process that it forked can hold the pipe open after its death.
                if exited:
                    break
                exited = self._process.poll() is not None
        return self._lines.popleft() if self._lines else b""

    def _read(self, output: io.BufferedReader) -> None:
        rest = b""
        with output:
            while not self.killed and (chunk := output.read1(1 << 16)):
                lines = io.BytesIO(rest + chunk).readlines()
                whole = lines[-1].endswith(b"\n") or len(lines[-1]) > _LONGEST_LINE
                rest = b"" if whole else lines.pop()
                self._chunks.put(lines)
                if self.streaming:
                    time.sleep(0.001)
        self._chunks.put([rest, b""] if rest else [b""])

    def _read_errors(self, errors: IO[bytes], echo: Callable[[bytes], None] | None) -> None:
        with errors:
            while line := errors.readline(1 << 16):
                self._errors.append(line)
                if echo:
                    echo(line)


def _environment(siblings: int) -> dict[str, str]:
    """Return the environment for one of `siblings` processes that share this machine's cores."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = os.environ.get("OMP_NUM_THREADS") or str(max(1, (cores or 1) // siblings))
    limits = {f"{name}_NUM_THREADS": threads.split(",")[0] for name in _THREAD_VARIABLES}
    # With a fixed seed, code that iterates over a set gives the same score in every process.
    return {**limits, "PYTHONHASHSEED": "0", **os.environ}


def _kill_group_on_close(pipe: int, group: int) -> None:
    """Have Linux kill a process group when our end of a pipe closes.

    That happens even after kill -9, and works on a child that is stuck in native code.
    """
    import fcntl

    with contextlib.suppress(OSError):
        fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(pipe, fcntl.F_SETOWN, -group)
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
