"""Calls metrics, so that every case ends as a number or a counted failure."""

import contextlib
import math
import threading
import traceback
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import TypeVar

from audit.core.errors import AuditError, RunStopped, nearest
from audit.core.helpers.secrets import redact, redactor
from audit.core.types import Case, Failure, Metric, Score
from audit.scoring.store import Scope
from audit.suite.resolve.metrics import NamedMetric

Batch = TypeVar("Batch")
Scorer = Callable[[Sequence[Case]], list[float | Failure]]

# How long an interrupted run waits for the calls under way, which may have been paid for.
_GRACE_SECONDS = 5
_MOST_HANGS = 3
# Where verl, autoevals and OpenRLHF put the score among other numbers.
_USUAL_KEYS = ("score", "rewards")
_ON_ERROR_HINT = " (if that is on purpose, `on_error: worst` gives such a text the worst score)"


def call(metric: Metric, cases: Sequence[Case]) -> Generator[Score, None, None]:
    """Yield exactly one score a case. An exception costs only the case that raises it."""
    done = 0
    try:
        for score in metric.score(cases):
            if done == len(cases):
                raise RunStopped(f"a metric gave more than {len(cases)} scores for as many texts")
            done += 1
            yield _redacted(score) if isinstance(score, Failure) else score
        if done < len(cases):
            raise RunStopped(f"a metric gave {done} scores for {len(cases)} texts")
    except (AuditError, RunStopped):
        raise
    except Exception as error:
        if len(cases) == 1 and not done:
            message = f"{type(error).__name__}: {error}".splitlines()[0]
            yield _redacted(Failure(message, "".join(traceback.format_exception(error))))
        else:
            for case in cases[done:]:
                yield from call(metric, [case])


def _redacted(failure: Failure, hide: Callable[[str], str] = redact) -> Failure:
    stack = failure.traceback and hide(failure.traceback)
    return replace(failure, message=hide(failure.message), traceback=stack)


class _HangLimit:
    """Calls a metric, but gives up on an attack once the metric has hung on a few of its texts."""

    def __init__(self, metric: Metric) -> None:
        self._metric = metric
        self._hangs: Counter[str] = Counter()
        self._given_up: dict[str, Failure] = {}

    def __call__(self, cases: Sequence[Case]) -> Iterator[Score]:
        done = 0
        while done < len(cases):
            skipped = dict(self._given_up)
            wanted = [case for case in cases[done:] if case.origin not in skipped]
            with contextlib.closing(call(self._metric, wanted)) as scores:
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


class _Picker:
    """Takes a metric's number out of what it returned."""

    def __init__(self, named: NamedMetric) -> None:
        self._named, self._key = named, named.metric.key
        self.succeeded = False
        if named.metric.on_error == "worst" and named.metric.worst is None:
            raise named.entry.place.error(
                "`on_error: worst` needs a `worst` score, as in `worst: 0`"
            )

    def __call__(self, score: Score) -> float | Failure:
        if type(score) is not float or self._key:
            score = self._pick(score)
            if isinstance(score, Failure):
                return score
        if not math.isfinite(score):
            return Failure(f"the score is {score}")
        metric = self._named.metric
        if (
            metric.on_error == "worst"
            and metric.worst is not None
            and (score < metric.worst if metric.higher_is_better else score > metric.worst)
        ):
            raise self._named.entry.place.error(
                f"`on_error: worst` gives {metric.worst:g}, but the metric itself goes as far as "
                f"{score:g}. Set its true worst, as in `worst: {score:g}`"
            )
        self.succeeded = True
        return score

    def _pick(self, score: Score) -> float | Failure:
        key, name = self._key, self._named.name
        if isinstance(score, Failure):
            return self._on_error(score)
        if not isinstance(score, Mapping):
            if key is None:
                return float(score)
            problem = f"'{name}' returns one number, so it has no key '{key}'"
        elif key is not None and key in score:
            return float(score[key])
        elif key is not None:
            problem = f"'{name}' returned no number under the key '{key}'. {nearest(key, score)}"
        elif len(score) == 1:
            return float(*score.values())
        elif usual := [name for name in _USUAL_KEYS if name in score]:
            return float(score[usual[0]])
        else:
            example = f"{{use: {self._named.entry.label}, key: {next(iter(score), 'NAME')}}}"
            problem = f"'{name}' returns the keys {', '.join(score)}: pick one, as in {example}"
        # The first case is an honest text, so a key that is missing there is the suite's fault.
        if not self.succeeded:
            raise self._named.entry.place.error(problem)
        return Failure(problem)

    def _on_error(self, failure: Failure) -> float | Failure:
        metric = self._named.metric
        if failure.transient or metric.on_error is None:
            return failure
        if metric.on_error == "worst" and metric.worst is not None:
            return metric.worst
        return replace(failure, message=failure.message + _ON_ERROR_HINT)


def direct_scorer(named: NamedMetric) -> Scorer:
    """Return a scorer that calls the metric for every case, with no store."""
    metric, pick, limited = named.metric, _Picker(named), _HangLimit(named.metric)

    def score(cases: Sequence[Case]) -> list[float | Failure]:
        if metric.cost == "free":
            return [pick(found) for found in call(metric, cases)]
        scores: dict[int, list[Score]] = {}

        def work(start: int) -> None:
            scores[start] = list(limited(cases[start : start + metric.batch]))

        starts = range(0, len(cases), metric.batch)
        _spread(work, starts, metric.concurrency, threading.Event())
        return [pick(found) for start in starts for found in scores[start]]

    return score


def stored_scorer(
    named: NamedMetric, scope: Scope, *, hide_texts: bool, scored: Callable[[], None]
) -> Scorer:
    """Return a scorer that scores each distinct case once, and stores the score on arrival."""
    metric, pick, limited = named.metric, _Picker(named), _HangLimit(named.metric)
    hide = redactor(named.entry.written())

    def score(cases: Sequence[Case]) -> list[float | Failure]:
        digests = [case.digest() for case in cases]
        known = scope.get(digests)
        new = list({d: c for d, c in zip(digests, cases, strict=True) if d not in known}.items())
        stop = threading.Event()

        def work(batch: Sequence[tuple[str, Case]]) -> None:
            scores = limited([case for _, case in batch])
            for (digest, _), found in zip(batch, scores, strict=True):
                known[digest] = found
                scope.watch(metric.code)
                if not isinstance(found, Failure):
                    scope.put(digest, found)
                # A failure during an interruption may be the interruption itself.
                elif not found.transient and not stop.is_set():
                    scope.put(digest, Failure("(hidden)") if hide_texts else _redacted(found, hide))
                scored()
                if stop.is_set():
                    return

        batches = [new[n : n + metric.batch] for n in range(0, len(new), metric.batch)]
        # The first batch goes alone, so that a wrong key costs few calls.
        for batch in batches[:1] if not pick.succeeded else []:
            work(batches.pop(0))
            pick(known[batch[0][0]])
        _spread(work, batches, metric.concurrency, stop)
        return [pick(known[digest]) for digest in digests]

    return score


def _spread(
    work: Callable[[Batch], None],
    batches: Sequence[Batch],
    threads: int,
    stop: threading.Event,
) -> None:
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
