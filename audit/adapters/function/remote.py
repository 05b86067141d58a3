"""A function that runs in worker processes, which every suite entry that names it shares."""

import contextlib
import os
import pickle
import re
import sys
import threading
import weakref
from dataclasses import replace
from pathlib import Path
from typing import Any

from audit.adapters.function.calling import is_machinery
from audit.adapters.function.child import ChildProcess
from audit.adapters.function.loading import FunctionLocation
from audit.adapters.function.output import LimitedOutput
from audit.adapters.function.plan import CASE_FIELDS, CallPlan
from audit.adapters.function.pool import ProcessPool
from audit.adapters.function.retry import Answers, CallFailed, Requests
from audit.adapters.function.watching import Stamp, stamp
from audit.core.errors import AuditError, RunStopped
from audit.core.helpers.hashing import file_hash
from audit.core.types import Failure

# -P keeps the working folder, where a user's audit.py may lie, off the module path.
_WORKER = (sys.executable, "-P", "-m", "audit.adapters.function.worker")
_STREAM = 32
_FRAME = re.compile(r'  File "(.*)", line (\d+) in (.*)')


class RemoteFunction:
    """The first worker starts at once, to describe the function; the others when all are busy."""

    def __init__(self, location: FunctionLocation, *, size: int, patience: float) -> None:
        self._location, self._patience = location, patience
        self._loaded: weakref.WeakSet[ChildProcess] = weakref.WeakSet()
        self._data: dict[Path, Stamp] = {}
        self._environment = dict(os.environ), sys.path.copy()
        self.users = 0
        self.pool = ProcessPool(_WORKER, size=size, echo=LimitedOutput(location.place).show)
        with self.pool.process() as child:
            self.info, self.files = self._load(child)
        # A file that is loaded already keeps the hash that it had then.
        self.pool.add_code((f, file_hash(f)) for f in self.files if f not in self.pool.code)
        self.code = self.pool.code

    def ask(self, plan: CallPlan, requests: Requests, timeout: float) -> Answers:
        """Yield the answers as a worker sends them."""
        waiting = set(requests)
        with self.pool.process() as child:
            if child not in self._loaded:
                self._load_again(child)
            rows = {name: CASE_FIELDS(case) for name, case in requests.items()}
            for name, reply, corrected in self._exchange(child, (plan, rows), timeout):
                child.streaming = len(waiting) > _STREAM
                plan.bindings = corrected or plan.bindings
                if name in waiting:
                    waiting.remove(name)
                    if not waiting or isinstance(reply, CallFailed):
                        break
                    yield name, reply
        # The worker is back in the pool, so it survives if the caller stops after this answer.
        if isinstance(reply, CallFailed):
            raise reply
        yield name, reply

    def outdated(self) -> bool:
        """Say whether a new worker might differ: in its code, its files or its environment."""
        edited = any(stamp(file) != before for file, before in list(self._data.items()))
        return (
            edited or bool(self.pool.changed()) or self._environment != (dict(os.environ), sys.path)
        )

    def close(self) -> None:
        """End the workers, once every entry that shares them is done."""
        self.users -= 1
        if self.users <= 0:
            self.pool.close()

    def _load(self, child: ChildProcess) -> Any:
        path = [str(Path(folder).absolute()) for folder in sys.path]
        self._loaded.add(child)
        try:
            return next(self._exchange(child, (self._location, path), self._patience))
        except CallFailed as fault:
            message = f"{self._location.place} {fault.failure.message} on import"
            raise AuditError(f"{message}\n{fault.failure.traceback}".strip()) from None

    def _exchange(self, child: ChildProcess, request: tuple[Any, Any], timeout: float) -> Any:
        """Send a request and yield the replies, noting the code that was loaded for each."""
        child.timeout = timeout
        child.send(pickle.dumps(request))
        try:
            for reply, loaded, read in child.answers(_parse):
                if isinstance(reply, AuditError):
                    raise reply
                self.pool.add_code(loaded)
                self._data.update(read)
                yield reply
            failure = Failure("exited with status 0")
        except CallFailed as fault:
            failure = fault.failure
        one_by_one = isinstance(request[0], CallPlan) and not request[0].batch
        raise CallFailed(_with_stack(child, failure), certain=one_by_one)

    def _load_again(self, child: ChildProcess) -> None:
        try:
            self._load(child)
        except AuditError as error:
            hint = "It loaded before: if only one copy fits, set `concurrency: 1`."
            raise RunStopped(f"{error}. {hint}") from None


_IN_USE: weakref.WeakValueDictionary[object, RemoteFunction] = weakref.WeakValueDictionary()
_LOCK = threading.Lock()


def shared_function(location: FunctionLocation, *, size: int, patience: float) -> RemoteFunction:
    """Return the workers that are serving a function's present code, or new ones."""
    with _LOCK:
        found = _IN_USE.get(key := (location, size, os.getpid()))
        if found is None or found.users <= 0 or found.outdated():
            found = _IN_USE[key] = RemoteFunction(location, size=size, patience=patience)
        found.users += 1
        return found


def _with_stack(child: ChildProcess, failure: Failure) -> Failure:
    """Add where a worker was when it hung or died."""
    if failure.timed_out:
        child.terminate()
    else:
        failure = replace(failure, message=f"crashed: its process {failure.message}")
    frames = [
        f'  File "{file}", line {number}, in {name}\n'
        for file, number, name in reversed(_FRAME.findall("\n".join(child.other_lines)))
        if not is_machinery(file) and Path(file).name != "threading.py"
    ]
    stack = "Stack (most recent call last):\n" + "".join(frames) if frames else ""
    return replace(failure, traceback=stack)


def _parse(line: bytes) -> Any:
    with contextlib.suppress(ValueError):
        if line.startswith(b"=") and line.endswith(b"\n"):
            return pickle.loads(bytes.fromhex(line[1:-1].decode()))
    return None
