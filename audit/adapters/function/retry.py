"""Gives each request an id, and repeats what a fault left unanswered until its cause is alone."""

import itertools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from audit.core.errors import RunStopped
from audit.core.helpers.secrets import redact
from audit.core.types import Case, Failure, Score

Requests = Mapping[str, Case]
Answers = Iterator[tuple[str, Score]]
"""Scores, each with the id of its request, in any order."""

_MOST_LOSSES = 20


@dataclass
class CallFailed(Exception):
    """A fault that ended a call before every request had its answer."""

    failure: Failure
    lost: bool = True
    """Whether the code hung or its process ended, as opposed to raising an exception."""
    suspect: int | None = None
    """The position of the likely cause among the unanswered requests, if there is a clue."""
    certain: bool = False
    """Whether the first unanswered request is known to be the cause."""


class RetryingScorer:
    """Feeds cases to a user's code, so that a fault costs only the score of the text behind it."""

    def __init__(self, ask: Callable[[Requests], Answers], *, size: int, label: str) -> None:
        self._ask, self._size, self._label = ask, size, label
        prefix = os.urandom(8).hex()
        self._ids = map((prefix + "{:016x}").format, itertools.count())
        self._answered = False
        self._losses = 0

    def __call__(self, cases: Sequence[Case]) -> Iterator[Score]:
        """Yield one score a case, in order, each as soon as it is known."""
        done = 0
        while done < len(cases):
            # The cases of a group arrive by themselves, and stay together.
            size = len(cases) if cases[done].group else self._size
            requests = {next(self._ids): case for case in cases[done : done + size]}
            order, early = list(reversed(requests)), {}
            for name, score in self._settle(requests):
                early[name] = score
                while order and order[-1] in early:
                    yield early.pop(order.pop())
            done += len(requests)

    def _settle(self, requests: Requests) -> Answers:
        parts = [list(requests)]
        while parts:
            part = parts.pop(0)
            waiting = {name: requests[name] for name in part}
            try:
                for name, score in self._ask(dict(waiting)):
                    del waiting[name]
                    self._answered = True
                    yield name, score
            except CallFailed as fault:
                rest, at = list(waiting), fault.suspect
                if rest and (len(part) == 1 or fault.certain):
                    yield rest[0], self._counted(fault)
                    parts[:0] = filter(None, [rest[1:]])
                elif at is not None:
                    parts[:0] = filter(None, [rest[:at], rest[at : at + 1], rest[at + 1 :]])
                else:
                    parts[:0] = ([name] for name in rest)
                    if fault.failure.transient and fault.lost:
                        # It may be the number of texts that took too long or too much memory.
                        self._size = min(self._size, len(part) // 2)

    def _counted(self, fault: CallFailed) -> Failure:
        self._losses += fault.lost
        if self._losses > _MOST_LOSSES and not self._answered:
            cause = f"{fault.failure.message}\n{fault.failure.traceback}".strip()
            raise RunStopped(
                redact(f"{self._label} has given no score for {self._losses} texts: {cause}")
            )
        return fault.failure
