"""Runs batches in this process, joined by a pool of others when the run is long enough to gain."""

import os
import signal
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass
from typing import Any

from audit.core.errors import RunStopped
from audit.core.helpers.collector import collect_less
from audit.engine.batch import run_batch
from audit.engine.plan import Plan
from audit.engine.texts.generate import start
from audit.engine.texts.item import ItemInput, ItemTexts
from audit.engine.texts.kept import KeptTexts
from audit.engine.workers.worker import Shipment, follow, run_shipped

# A worker takes a few seconds to import its libraries and load its models.
WORTH_A_WORKER_SECONDS = 6.0
# Batches times attacks times penalties: from here on, a run outlasts a worker's start.
_LONG_RUN = 2_000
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
class _Pending:
    items: Sequence[ItemInput]
    future: "Future[list[ItemTexts]]"
    tries: int = 1


class _WorkerPool:
    """Worker processes that are started again when one dies."""

    def __init__(self, shipment: Shipment, size: int, warn: Callable[[str], None]) -> None:
        self._shipment, self.size, self._warn = shipment, size, warn
        self._executor = self._start()

    def _start(self) -> Any:
        import loky

        limits = dict.fromkeys(_THREAD_LIMITS, "1")
        return loky.ProcessPoolExecutor(
            self.size, initializer=_prepare, initargs=(os.getpid(),), env=limits
        )

    def submit(self, items: Sequence[ItemInput]) -> "Future[list[ItemTexts]]":
        try:
            future: Future[list[ItemTexts]] = self._executor.submit(
                run_shipped, self._shipment, items
            )
        except BrokenExecutor:
            self._warn("A worker process died; its items were run again.")
            self.close()
            self._executor = self._start()
            return self.submit(items)
        return future

    def result(self, batch: _Pending) -> list[ItemTexts]:
        while isinstance(batch.future.exception(), BrokenExecutor):
            if batch.tries == _MOST_TRIES:
                raise RunStopped(
                    f"worker processes died {batch.tries} times on the items from "
                    f"'{batch.items[0].item.id}' on; if memory is short, lower --jobs"
                )
            batch.future, batch.tries = self.submit(batch.items), batch.tries + 1
        return batch.future.result()

    def close(self) -> None:
        self._executor.shutdown(wait=True, kill_workers=True)


def _prepare(parent: int) -> None:
    # Ctrl-C reaches every process of the terminal, and it is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_less()
    follow(parent)


def run_locally(
    plan: Plan,
    shipment: Shipment,
    batches: Iterable[Sequence[ItemInput]],
    *,
    count: int,
    jobs: int,
    warn: Callable[[str], None],
) -> Generator[list[ItemTexts], None, None]:
    """Yield each batch's texts in order. This process is one of the `jobs`.

    At an empty batch, all earlier ones are finished before the next is asked for.
    """
    long = count * len(plan.attacks) * len(plan.penalties) >= _LONG_RUN
    pool: _WorkerPool | None = None
    pending: deque[_Pending] = deque()
    timings: list[float] = []
    number = -1
    try:
        for listed in batches:
            if not listed:
                while pending:
                    yield _finished(pending.popleft(), pool)
                continue
            number += 1
            # Rounds end in short batches, so there may be more than were counted.
            left = count - number
            # Where the cache knows the data, the run may be over before a worker is ready.
            long = long and (number > 0 or KeptTexts(plan, start(plan, listed[0])).empty)
            # The first batch pays for imports and models, and says little of the rest.
            ahead = min(timings) * left if timings[1:] else 0
            # If only one worker is allowed, a long run starts it at once, to load its models early.
            worth = 1 if long and jobs == 2 else int(ahead / WORTH_A_WORKER_SECONDS)
            if not pool and (size := min(jobs - 1, left, worth)) > 0:
                pool = _WorkerPool(shipment, size, warn)
            busy = sum(not batch.future.done() for batch in pending)
            # Each worker has a batch in reserve, except at the end, where that would leave us idle.
            if pool and busy < pool.size * (2 if left > pool.size + 1 else 1):
                pending.append(_Pending(listed, pool.submit(listed)))
            else:
                began = time.perf_counter()
                pending.append(_Pending(listed, Future()))
                pending[-1].future.set_result(run_batch(plan, listed))
                timings = [*timings[-1:], time.perf_counter() - began]
            while pending and (pending[0].future.done() or len(pending) > 32 * jobs):
                yield _finished(pending.popleft(), pool)
        while pending:
            yield _finished(pending.popleft(), pool)
    finally:
        if pool:
            pool.close()


def _finished(batch: _Pending, pool: _WorkerPool | None) -> list[ItemTexts]:
    return pool.result(batch) if pool else batch.future.result()
