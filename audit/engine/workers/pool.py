"""Runs tasks in this process, joined by a pool of others when the run is long enough to gain."""

import os
import signal
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass
from typing import Any

from audit.collector import collect_less
from audit.engine.plan import Plan
from audit.engine.scoring.batch import run_batch
from audit.engine.texts.item import ItemInput, ItemTexts
from audit.engine.workers.worker import Parcel, follow, work_on
from audit.errors import RunStopped

# A worker takes a few seconds to import its libraries and load its models.
WORTH_A_WORKER_SECONDS = 6.0
_MOST_TRIES = 3
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
)


def cores() -> int:
    """Return how many cores this process may use, within any container's quota."""
    import loky

    return int(loky.cpu_count())


@dataclass
class _Task:
    jobs: Sequence[ItemInput]
    future: "Future[list[ItemTexts]]"
    tries: int = 1


class _Pool:
    """Worker processes that are started again when one dies."""

    def __init__(self, plan: Plan, size: int, warn: Callable[[str], None]) -> None:
        self._parcel, self.size, self._warn = Parcel(plan.spec), size, warn
        self._executor = self._start()

    def _start(self) -> Any:
        import loky

        limits = dict.fromkeys(_THREAD_LIMITS, "1")
        return loky.ProcessPoolExecutor(
            self.size, initializer=_prepare, initargs=(os.getpid(),), env=limits
        )

    def submit(self, jobs: Sequence[ItemInput]) -> "Future[list[ItemTexts]]":
        try:
            future: Future[list[ItemTexts]] = self._executor.submit(work_on, self._parcel, jobs)
        except BrokenExecutor:
            self._warn("A worker process died; its items were run again.")
            self.close()
            self._executor = self._start()
            return self.submit(jobs)
        return future

    def result(self, task: _Task) -> list[ItemTexts]:
        while isinstance(task.future.exception(), BrokenExecutor):
            if task.tries == _MOST_TRIES:
                raise RunStopped(
                    f"worker processes died {task.tries} times on the items from "
                    f"'{task.jobs[0].item.id}' on; if memory is short, lower --jobs"
                )
            task.future, task.tries = self.submit(task.jobs), task.tries + 1
        return task.future.result()

    def close(self) -> None:
        self._executor.shutdown(wait=True, kill_workers=True)


def _prepare(parent: int) -> None:
    # Ctrl-C reaches every process of the terminal, and it is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_less()
    follow(parent)


def run_locally(
    plan: Plan,
    tasks: Iterable[Sequence[ItemInput]],
    *,
    count: int,
    jobs: int,
    long: bool,
    warn: Callable[[str], None],
) -> Generator[list[ItemTexts], None, None]:
    """Yield each task's works in order. This process is one of the `jobs`.

    A run that is known to be `long` starts its only worker at once, to load its models while we do.
    """
    pool: _Pool | None = None
    pending: deque[_Task] = deque()
    timings: list[float] = []
    try:
        for number, listed in enumerate(tasks):
            left = count - number
            # The first task pays for imports and models, and says little of the rest.
            ahead = min(timings) * left if timings[1:] else 0
            # With one worker to have, there is no need to wait and see how many would pay.
            worth = 1 if long and jobs == 2 else int(ahead / WORTH_A_WORKER_SECONDS)
            if not pool and (size := min(jobs - 1, left, worth)):
                pool = _Pool(plan, size, warn)
            busy = sum(not task.future.done() for task in pending)
            # Each worker has a task in reserve, except at the end, where that would leave us idle.
            if pool and busy < pool.size * (2 if left > pool.size + 1 else 1):
                pending.append(_Task(listed, pool.submit(listed)))
            else:
                began = time.perf_counter()
                pending.append(_Task(listed, Future()))
                pending[-1].future.set_result(run_batch(plan, listed))
                timings = [*timings[-1:], time.perf_counter() - began]
            while pending and (pending[0].future.done() or len(pending) > 32 * jobs):
                yield _finished(pending.popleft(), pool)
        while pending:
            yield _finished(pending.popleft(), pool)
    finally:
        if pool:
            pool.close()


def _finished(task: _Task, pool: _Pool | None) -> list[ItemTexts]:
    return pool.result(task) if pool else task.future.result()
