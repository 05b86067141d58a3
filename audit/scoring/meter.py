"""A scorer that counts a metric's calls, and makes none past its `max_calls`."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from audit.core.types import Case, Failure
from audit.scoring.pairwise import questions
from audit.scoring.scorer import Scorer
from audit.scoring.store import Scope
from audit.suite.resolve.metrics import NamedMetric

_OVER = Failure("not scored, since the metric has reached its max_calls", transient=True)


class Meter(Scorer):
    """`spent` has each metric's calls in this run. A stored score costs none."""

    def __init__(
        self, named: NamedMetric, scope: Scope, spent: Counter[str], **options: Any
    ) -> None:
        super().__init__(named, scope, **options)
        self._store, self._spent = scope, spent
        # The store keeps no passing failure, and such a case must not be paid for twice.
        self._failed: dict[str, Failure] = {}
        self.ran_out = False
        """Whether anything was left unscored for lack of calls."""

    @property
    def cases_left(self) -> int:
        """How many more cases may be asked, each in one order."""
        allowed = self.metric.max_calls or sys.maxsize
        return max(0, allowed - self._spent[self.name]) // self.metric.calls_per_case

    def afford(self, cases: Sequence[Case]) -> bool:
        """Score all of these cases if the calls suffice, and say whether they did."""
        asked = [question for case in cases for question in questions(case)]
        enough = len(self._new(asked)) <= self.cases_left and _OVER not in self.replies(asked)
        self.ran_out |= not enough
        return enough

    def replies(self, cases: Sequence[Case]) -> list[float | Failure]:
        """Return the score of one call a case, or a failure where no call is left for it."""
        new, turns = self._new(cases), self.metric.second_turns
        while new and (left := self.cases_left):
            # Any of a judge's calls may need a second turn, so it gets half of those that are left.
            size = max(1, left // 2) if turns else left
            part, new, before = new[:size], new[size:], turns() if turns else 0
            for case, reply in zip(part, super().replies(part), strict=True):
                if isinstance(reply, Failure) and reply.transient:
                    self._failed[case.digest()] = reply
            again = turns() - before if turns else 0
            self._spent[self.name] += len(part) * self.metric.calls_per_case + again
        self.ran_out |= bool(new)
        missing = self._failed | dict.fromkeys((case.digest() for case in new), _OVER)
        failures = [missing.get(case.digest()) for case in cases]
        stored = iter(super().replies([c for c, f in zip(cases, failures, strict=True) if not f]))
        return [failure or next(stored) for failure in failures]

    def _new(self, cases: Iterable[Case]) -> list[Case]:
        distinct = {case.digest(): case for case in cases}
        known = self._store.get(list(distinct)).keys() | self._failed.keys()
        return [case for digest, case in distinct.items() if digest not in known]
