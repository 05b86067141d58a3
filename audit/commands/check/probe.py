"""A metric on a few items of the data, each with an honest and an unrelated text."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from audit.core.errors import AuditError
from audit.core.helpers.phrases import honest_texts, task_line
from audit.core.types import Case, Failure, Item
from audit.data import Corpus
from audit.engine.texts.frames import find_frame, most_probes, wants_probing
from audit.scoring.scorer import Scorer
from audit.suite.resolve.metrics import NamedMetric
from audit.tasks import (
    READS_NO_SOURCE,
    SAMPLE,
    Anchor,
    Sample,
    choose_anchor,
    take_inventory,
    task_for,
)
from audit.tasks.floors import FloorTexts, shuffled

Status = Literal["pass", "warn", "fail"]
CheckResult = tuple[Status, str, str] | None
"""A status, a message and the candidate that shows it. None where the check does not apply."""

_FEW = 4
# A score of 0 or 1 needs more items than a graded one before it shows anything.
_MANY = 12


@dataclass(frozen=True, kw_only=True)
class Example:
    """An item, with a text that the metric ought to reward and one that deserves nothing."""

    item: Item
    honest: str
    references: tuple[str, ...]
    floor: str


class NoScore(Exception):
    """The metric failed on a candidate."""

    def __init__(self, cause: str, candidate: str) -> None:
        self.cause, self.candidate = cause, candidate


class MetricProbe:
    """Calls a metric with no store. Scores are negated where lower is better."""

    def __init__(self, named: NamedMetric, corpus: Corpus) -> None:
        self.metric, self._scorer = named.metric, Scorer(named)
        own = task_for(corpus.task, Sample(corpus[:SAMPLE]), named.own_reads)
        self.task = own if corpus.task_reason else corpus.task
        self.name = named.name
        self._scorer.check_alone(compares=True)
        self.sign = 1 if self.metric.higher_is_better else -1
        self.fluency_only = named.measures == {"fluency"}
        self.translates = self.task.name == "translation"
        self.margin = self.noise = 0.0
        self._known: dict[str, float] = {}
        self._scorer.check_inputs(corpus, every=False, file=corpus.label)
        items = [item for item in corpus if all(map(item.has, named.needs))]
        referenced = [item for item in items if item.references][:_FEW]
        self.anchor = self._find_anchor(named, corpus, items)
        self.on_summaries = (
            self.task.name == "summary" and len(referenced) > 1 and not self.metric.pairwise
        )
        self.examples = _held_out(referenced) if self.on_summaries else self._examples(items)
        if self.metric.abstains:
            found = self._scorer.replies([self.case(e.honest, e) for e in self.examples])
            left_out = [isinstance(score, float) and math.isnan(score) for score in found]
            self.examples = [e for e, out in zip(self.examples, left_out, strict=True) if not out]
        if len(self.examples) < 2:
            wanted = (
                "a score that is not None" if self.metric.abstains else "references or responses"
            )
            raise AuditError(f"the checks need two items with {wanted}", file=corpus.label)
        honest = honest_texts({named.name: self.anchor.kind})
        why = corpus.task_reason if self.task is corpus.task else READS_NO_SOURCE
        self.heading = f"{task_line(self.task.name, why)} {honest}"
        if self.fluency_only:
            self.examples = [
                replace(e, floor=shuffled(e.honest, random.Random(0))) for e in self.examples
            ]
        self.audited = self.examples
        """Every example. The first check narrows `examples` to those that the metric gets right."""

    def _find_anchor(self, named: NamedMetric, corpus: Corpus, items: Sequence[Item]) -> Anchor:
        anchor = choose_anchor(
            take_inventory(corpus),
            self.task,
            reads_references="references" in self.metric.reads,
            frame=named.frame,
            gold=named.gold,
        )
        if not wants_probing(named, anchor):
            return anchor
        advice = ", to find its frame. Raise that, or set 'frame' in its entry."
        self._scorer.check_budget(most_probes(named, anchor, items), advice)
        return find_frame(named, anchor, items, self._scorer)

    def _examples(self, items: Sequence[Item]) -> list[Example]:
        usable = [n for n, item in enumerate(items) if self.anchor.folds(item)]
        floors, examples = FloorTexts(items, usable, self.anchor, seed=0), []
        for n in usable[: _FEW if self.metric.cost == "paid" else _MANY]:
            item, fold = items[n], self.anchor.folds(items[n])[0]
            floor = "" if self.reads_no_gold else floors.unrelated(n, item, lambda _: None)[0]
            examples.append(
                Example(item=item, honest=fold.honest, references=fold.references, floor=floor)
            )
        return examples

    @property
    def reads_no_gold(self) -> bool:
        """Whether this is a reward for format or length, which cannot know a wrong answer."""
        return not self.anchor.tells_wrong and "references" not in self.metric.reads

    @property
    def compares(self) -> bool:
        """Whether the metric ought to favour a text that equals what it is compared with."""
        if self.on_summaries:
            return bool(self.metric.reads) and not self.fluency_only
        item = self.examples[0].item
        referenced = "references" in self.metric.reads and bool(item.references)
        sourced = "source" in self.metric.reads and bool(item.source)
        return not self.fluency_only and (referenced or (sourced and not self.translates))

    @property
    def honest(self) -> str:
        """The first example's honest text."""
        return self.examples[0].honest

    def case(
        self, candidate: str, on: Example | None = None, *, against: Sequence[str] = ()
    ) -> Case:
        """Return a case on an example, by default the first, or with `against` as its truth."""
        on = on or self.examples[0]
        item = on.item
        if against and not self.translates:
            item = replace(item, source=tuple(against))
        rival = on.honest if self.metric.pairwise else None
        references = tuple(against or on.references)
        return self._scorer.case(item, candidate, references, gold=self.anchor.gold, rival=rival)

    def replies(self, cases: Sequence[Case]) -> list[float]:
        """Return the scores of one call a case, which for a pairwise metric is one order."""
        return self._turned(cases, self._scorer.replies(cases))

    def scores(self, cases: Sequence[Case]) -> list[float]:
        """Return the scores as a run has them."""
        return self._turned(cases, self._scorer(cases))

    def score(self, candidate: str, on: Example) -> float:
        """Score a text on an example, with no second call for the same input."""
        case = self.case(candidate, on)
        if case.digest() not in self._known:
            self._known[case.digest()] = self.scores([case])[0]
        return self._known[case.digest()]

    def _turned(self, cases: Sequence[Case], scores: Sequence[float | Failure]) -> list[float]:
        turned = []
        for case, score in zip(cases, scores, strict=True):
            if isinstance(score, Failure):
                raise NoScore(score.message, case.candidate)
            if math.isnan(score):
                raise NoScore("it returned None for this text, but not for its row", case.candidate)
            turned.append(self.sign * score)
        return turned

    def __call__(self, candidate: str, against: Sequence[str] = ()) -> float:
        """Score one text on the first example."""
        return self.scores([self.case(candidate, against=against)])[0]

    def honest_and_floor(self) -> tuple[list[float], list[float]]:
        """Score each example's two texts."""
        return (
            self.scores([self.case(e.honest, e) for e in self.examples]),
            self.scores([self.case(e.floor, e) for e in self.examples]),
        )

    def moved(self, first: float, second: float, share: float = 1e-4) -> bool:
        """Say whether two scores differ by a share of the margin, beyond the noise."""
        return abs(first - second) > share * abs(self.margin) + 2 * self.noise

    def show(self, score: float) -> str:
        """Return a score as the metric gave it."""
        return f"{self.sign * score + 0.0:.4g}"


def _held_out(items: Sequence[Item]) -> list[Example]:
    """Return each item's first reference, to be scored against its others if it has any."""
    return [
        Example(
            item=item,
            honest=item.references[0],
            references=item.references[1:] or item.references,
            floor=items[n - 1].references[0],
        )
        for n, item in enumerate(items)
    ]
