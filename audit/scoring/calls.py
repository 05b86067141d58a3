"""Calls metrics, so that every case ends as a number or a counted failure."""

import contextlib
import threading
import traceback
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Any, TypeVar

from audit.core.errors import AuditError, RunStopped
from audit.core.helpers.secrets import redact
from audit.core.types import Case, Failure, Metric, Score

Batch = TypeVar("Batch")

# How long an interrupted run waits for the calls under way, which may have been paid for.
_GRACE_SECONDS = 5
_MOST_HANGS = 3


def call(metric: Metric, cases: Sequence[Case], entry: Any = None) -> Generator[Score, None, None]:
    """Yield exactly one score a case. An exception costs only the case that raises it.

    No failure shows a secret of the environment, or of the metric's `entry`.
    """
    done = 0
    try:
        for score in metric.score(cases):
            if done == len(cases):
                raise RunStopped(f"a metric gave more than {len(cases)} scores for as many texts")
            done += 1
            yield _redacted(score, entry) if isinstance(score, Failure) else score
        if done < len(cases):
            raise RunStopped(f"a metric gave {done} scores for {len(cases)} texts")
    except (AuditError, RunStopped):
        raise
    except Exception as error:
        if len(cases) == 1 and not done:
            message = f"{type(error).__name__}: {error}".splitlines()[0]
            yield _redacted(Failure(message, "".join(traceback.format_exception(error))), entry)
        else:
            for case in cases[done:]:
                yield from call(metric, [case], entry)


def _redacted(failure: Failure, entry: Any) -> Failure:
    stack = failure.traceback and redact(failure.traceback, entry)
    return replace(failure, message=redact(failure.message, entry), traceback=stack)


class HangLimit:
    """Calls a metric, but gives up on an attack once the metric has hung on a few of its texts."""

    def __init__(self, metric: Metric, entry: Any) -> None:
        self._metric, self._entry = metric, entry
        self._hangs: Counter[str] = Counter()
        self._given_up: dict[str, Failure] = {}

    def __call__(self, cases: Sequence[Case]) -> Iterator[Score]:
        """Yield one score a case."""
        done = 0
        while done < len(cases):
            skipped = dict(self._given_up)
            wanted = [case for case in cases[done:] if case.origin not in skipped]
            with contextlib.closing(call(self._metric, wanted, self._entry)) as scores:
                for case in cases[done:]:
                    if case.origin in self._given_up and case.origin not in skipped:
                        break
                    done += 1
                    yield skipped.get(case.origin) or self._counted(case.origin, next(scores))
                else:
                    # `call` notices a score too many only when it is read to its end.
                    yield from scores if wanted else ()

    def _counted(self, origin: str, score: Score) -> Score:
        if origin and isinstance(score, Failure) and score.timed_out:
            self._hangs[origin] += 1
            if self._hangs[origin] >= _MOST_HANGS:
                message = f"not tried, since {_MOST_HANGS} texts of this attack {score.message}"
                self._given_up[origin] = replace(score, message=message)
        return score


def spread(
    work: Callable[[Batch], None],
    batches: Sequence[Batch],
    threads: int,
    stop: threading.Event,
) -> None:
    """Work on each batch, in several threads. `stop` is set once any of them has raised."""
    if threads == 1 or len(batches) <= 1:
        for batch in batches:
            work(batch)
        return
    waiting = iter(batches)

    def drain() -> None:
        while not stop.is_set() and (batch := next(waiting, None)) is not None:
            work(batch)

    pool = ThreadPoolExecutor(threads)
    running = [pool.submit(drain) for _ in range(min(threads, len(batches)))]
    try:
        for finished in wait(running, return_when=FIRST_EXCEPTION).done:
            finished.result()
    finally:
        stop.set()
        wait(running, timeout=_GRACE_SECONDS)
        pool.shutdown(wait=False)
