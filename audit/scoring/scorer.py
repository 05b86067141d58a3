"""The one way in which every command calls a metric."""

import math
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from audit.core.errors import AuditError
from audit.core.picking import ScorePicker
from audit.core.types import PART_PREFIX, Case, Failure, Gold, Item, Score
from audit.scoring.calls import HangLimit, call, spread
from audit.scoring.groups import Ask, RowGroups
from audit.scoring.inputs import case_of
from audit.scoring.pairwise import preference, questions
from audit.scoring.store import Scope
from audit.suite.resolve.metrics import NamedMetric
from audit.tasks import line_to_add

_BATCH_SECONDS, _LONGEST_BATCH = 0.1, 512


class Scorer:
    """Scores texts with a metric. It owns the inputs, the gold, the key, the budget and failures.

    With a `scope`, each distinct case is scored once, and its score is stored on arrival.
    `scored` is told of each such score. In `training`, a score beyond `worst` is no error.
    """

    def __init__(
        self,
        named: NamedMetric,
        scope: Scope | None = None,
        *,
        hide_texts: bool = False,
        scored: Callable[[], None] = lambda: None,
        training: bool = False,
    ) -> None:
        self.named, self.metric, self.name = named, named.metric, named.name
        self._scope, self._hide_texts, self._scored = scope, hide_texts, scored
        entry = named.entry
        self._pick = ScorePicker(
            self.metric,
            name=self.name,
            use=entry.label,
            refuse=entry.place.error,
            checks_worst=not training,
        )
        self._limited = HangLimit(self.metric, entry.written())
        self.found_gold: Gold | None = None
        """The form of gold that probing found, for cases that name none."""
        self._pace = math.inf
        """The seconds that a case took in the latest batch."""
        self._groups = scope.groups if scope else RowGroups()

    def case(
        self,
        item: Item,
        text: str,
        references: tuple[str, ...] | None = None,
        *,
        gold: Gold | None = None,
        **more: Any,
    ) -> Case:
        """Return a text on a row as the metric reads it. `gold` is the form that probing found."""
        form = self.named.gold_form(gold or self.found_gold)
        return case_of(item, text, self.metric.reads, references, gold=form, **more)

    def __call__(self, cases: Sequence[Case]) -> list[float | Failure]:
        """Return a score for each case. A case with a rival is asked in both orders."""
        scores = self._asking(cases, self.replies)
        # Noticing takes calls that no budget has counted.
        if self._groups.needed is None and self.metric.takes_batches and not self.metric.max_calls:
            self._groups.notice(cases, scores, self._afresh)
            if self._groups.needed:
                return self(cases)
        return scores

    def again(self, cases: Sequence[Case]) -> list[float | Failure]:
        """Return scores that the metric gives anew. The store is neither read nor written.

        A score that depends on its batch would change with its company, so NaN stands for it.
        """
        if self._groups.needed:
            return [math.nan] * len(cases)
        return self._asking(cases, self._afresh)

    def replies(self, cases: Sequence[Case]) -> list[float | Failure]:
        """Return the score of one call a case, which for a pairwise metric is one order."""
        return list(map(self._pick, self._returned(cases)))

    def shares(self, cases: Sequence[Case]) -> list[dict[str, float]]:
        """Return what each part of a `sum` adds to each score. Other metrics have no parts."""
        if self.named.entry.use != "sum":
            return [{} for _ in cases]
        mappings = (found if isinstance(found, Mapping) else {} for found in self._returned(cases))
        return [
            {key.removeprefix(PART_PREFIX): share for key, share in found.items() if key != "score"}
            for found in mappings
        ]

    def check_inputs(self, items: Sequence[Item], *, every: bool, file: str | None = None) -> None:
        """Refuse rows if none of them, or with `every` if not each, has what the metric needs."""
        for part in sorted(self.named.needs):
            if not any(item.has(part) for item in items):
                problem = f"'{self.name}' reads the {part}, and the data has none."
                raise AuditError(f"{problem} {line_to_add(part)}", file=file)
            if every and (lacking := next((item for item in items if not item.has(part)), None)):
                problem = f"the row '{lacking.id}' has no {part}, which '{self.name}' reads"
                raise AuditError(problem, file=file)

    def check_alone(self, *, compares: bool = False) -> None:
        """Refuse a metric that cannot score new texts outside a run. A caller may have rivals."""
        if self.metric.expect or (self.metric.pairwise and not compares):
            why = "has scores for exported texts only" if self.metric.expect else "is pairwise"
            raise AuditError(
                f"'{self.name}' {why}, so it cannot score a text alone: use `audit run`"
            )

    def check_budget(self, cases: int, advice: str = "") -> None:
        """Refuse to score this many cases if their calls are more than `max_calls`."""
        calls, allowed = cases * self.metric.calls_per_case, self.metric.max_calls
        if allowed is not None and calls > allowed:
            problem = f"'{self.name}' needs {calls:,} calls, over its max_calls of {allowed:,}"
            raise AuditError(problem + advice)

    def _afresh(self, cases: Sequence[Case]) -> list[float | Failure]:
        return list(map(self._pick, self._direct(cases)))

    def _asking(self, cases: Sequence[Case], ask: Ask) -> list[float | Failure]:
        if not self.metric.pairwise:
            return self._groups.score(cases, ask) if self._groups.needed else ask(cases)
        asked = [questions(case) for case in cases]
        replies = iter(ask([question for own in asked for question in own]))
        return [preference([next(replies) for _ in own]) for own in asked]

    def _batch_size(self, cases: Sequence[Case]) -> int:
        if cases and cases[0].group:
            return len(cases)
        # A quick function takes less time over a text than sending the text to its worker does.
        # Only the user's own code has `on_error`, and its adapter splits a batch that is too long.
        own = self.metric.cost == "costly" and self.metric.on_error
        quick = min(_LONGEST_BATCH, int(_BATCH_SECONDS / self._pace)) if own else 0
        return max(self.metric.batch, quick)

    def _returned(self, cases: Sequence[Case]) -> list[Score]:
        return self._stored(cases, self._scope) if self._scope else self._direct(cases)

    def _direct(self, cases: Sequence[Case]) -> list[Score]:
        metric = self.metric
        if metric.cost == "free":
            return list(call(metric, cases, self.named.entry.written()))
        scores: dict[int, list[Score]] = {}
        size = self._batch_size(cases)

        def work(start: int) -> None:
            scores[start] = list(self._limited(cases[start : start + size]))

        starts = range(0, len(cases), size)
        spread(work, starts, metric.concurrency, threading.Event())
        return [found for start in starts for found in scores[start]]

    def _stored(self, cases: Sequence[Case], scope: Scope) -> list[Score]:
        metric = self.metric
        digests = [case.digest() for case in cases]
        known = scope.get(digests)
        # Half of a group would get other scores than all of it.
        known = {} if cases and cases[0].group and len(known) < len(cases) else known
        new = list({d: c for d, c in zip(digests, cases, strict=True) if d not in known}.items())
        stop = threading.Event()

        def work(batch: Sequence[tuple[str, Case]]) -> None:
            started, scores = time.perf_counter(), self._limited([case for _, case in batch])
            for (digest, _), found in zip(batch, scores, strict=True):
                known[digest] = found
                scope.watch(metric.code)
                if not isinstance(found, Failure):
                    scope.put(digest, found)
                # A failure during an interruption may be the interruption itself.
                elif not found.transient and not stop.is_set():
                    scope.put(digest, Failure("(hidden)") if self._hide_texts else found)
                self._scored()
                if stop.is_set():
                    break
            self._pace = max(time.perf_counter() - started, 1e-6) / len(batch)
            scope.flush()

        size = self._batch_size(cases)
        batches = [new[n : n + size] for n in range(0, len(new), size)]
        # The first batch goes alone, so that a wrong key costs few calls.
        for batch in batches[:1] if not self._pick.succeeded else []:
            work(batches.pop(0))
            self._pick(known[batch[0][0]])
        try:
            spread(work, batches, metric.concurrency, stop)
        finally:
            scope.flush()
        return [known[digest] for digest in digests]
