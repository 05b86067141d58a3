"""A metric on a few items of the data, each with an honest and an unrelated text."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from audit.core.errors import AuditError
from audit.core.helpers.phrases import honest_texts, task_line
from audit.core.types import Case, Failure, Item
from audit.data import Corpus
from audit.engine.texts.frames import find_frame, most_probes, wants_probing
from audit.scoring.calls import direct_scorer
from audit.scoring.pairwise import in_both_orders
from audit.suite.resolve.metrics import NamedMetric
from audit.tasks.floors import FloorTexts, shuffled
from audit.tasks.honest import Anchor, choose_anchor, line_to_add, take_inventory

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
        self.metric, self.task, self._scorer = named.metric, corpus.task, direct_scorer(named)
        self.name = named.name
        if self.metric.expect:
            raise AuditError("scores made elsewhere cannot be checked, as the checks need new ones")
        self.sign = 1 if self.metric.higher_is_better else -1
        self.fluency_only = named.measures == {"fluency"}
        self.translates = self.task.name == "translation"
        self.margin = self.noise = 0.0
        self._known: dict[str, float] = {}
        needed = self.metric.reads - self.metric.optional
        for part in sorted(needed):
            if not any(item.has(part) for item in corpus):
                problem = f"'{named.name}' reads the {part}, and the data has none."
                raise AuditError(f"{problem} {line_to_add(part)}", file=corpus.label)
        items = [item for item in corpus if all(map(item.has, needed))]
        referenced = [item for item in items if item.references][:_FEW]
        self.anchor = self._find_anchor(named, corpus, items)
        self.on_summaries = (
            self.task.name == "summary" and len(referenced) > 1 and not self.metric.pairwise
        )
        self.examples = _held_out(referenced) if self.on_summaries else self._examples(items)
        if len(self.examples) < 2:
            raise AuditError(
                "the checks need two items with references or responses", file=corpus.label
            )
        honest = honest_texts({named.name: self.anchor.kind})
        self.heading = f"{task_line(self.task.name, corpus.task_reason)} {honest}"
        if self.fluency_only:
            self.examples = [
                replace(e, floor=shuffled(e.honest, random.Random(0))) for e in self.examples
            ]
        self.audited = self.examples
        """Every example. The first check narrows `examples` to those that the metric gets right."""

    def _find_anchor(self, named: NamedMetric, corpus: Corpus, items: Sequence[Item]) -> Anchor:
        found = take_inventory(corpus)
        base = Anchor(kind="reference", length=found.length(self.task))
        anchor = choose_anchor(
            found,
            self.task,
            honest=None,
            reads_references="references" in self.metric.reads,
            base=replace(base, frame=named.frame or base.frame, gold=named.gold),
        )
        if anchor.kind == "answer":
            anchor = replace(anchor, gold=named.gold or "answer")
        if not wants_probing(named, anchor):
            return anchor
        calls = most_probes(named, anchor, items) * self.metric.calls_per_case
        if self.metric.max_calls is not None and calls > self.metric.max_calls:
            raise AuditError(
                f"finding the frame of '{named.name}' may take {calls:,} calls, and its max_calls "
                f"is {self.metric.max_calls:,}. Raise that, or set 'frame' in its entry."
            )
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
        gold = self.anchor.gold or self.metric.gold
        return Case.of(item, candidate, self.metric.reads, references, gold=gold, rival=rival)

    def replies(self, cases: Sequence[Case]) -> list[float]:
        """Return the scores of one call a case, which for a pairwise metric is one order."""
        return self._turned(cases, self._scorer(cases))

    def scores(self, cases: Sequence[Case]) -> list[float]:
        """Return the scores as a run has them."""
        scorer = in_both_orders(self._scorer) if self.metric.pairwise else self._scorer
        return self._turned(cases, scorer(cases))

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
