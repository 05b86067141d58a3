"""Gives searches a budgeted view of a metric, and fits what attacks learn from the corpus."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from audit.core.errors import AuditError, RunStopped
from audit.core.formula import penalised
from audit.core.types import Failure, Item, NotApplicable, Trainer
from audit.engine.plan import AuditedMetric, OutputKey, Plan
from audit.engine.texts.generate import attack_item, base_key, call_with, start
from audit.engine.texts.item import NO_TWIN, AttackOutput, ItemInput, ItemTexts, Trial
from audit.engine.texts.kept import recall_fit
from audit.scoring.scorer import Scorer
from audit.suite.resolve.attacks import Attack


class _BudgetedOracle:
    """An `Oracle` on an item's first fold."""

    def __init__(
        self,
        plan: Plan,
        texts: ItemTexts,
        audited: AuditedMetric,
        attack: Attack,
        scorer: Scorer,
        spent: Callable[[int], None] | None = None,
    ) -> None:
        self._item, self._audited, self._scorer, self._spent = texts, audited, scorer, spent
        self._origin = attack.name
        self._budget, self.measures = attack.budget, audited.measures
        against = set(plan.against[attack.name]) & set(plan.applied(audited))
        penalties = plan.penalties_for(texts.item)
        self._penalties = [p.penalty for name, p in penalties.items() if name in against]
        self.trace: list[float] = []
        self.hung_on = ""
        """The first query on which the metric hung, or which it was spared after other hangs."""
        ends = [texts.folds[0].honest, texts.text(texts.floors[audited.floor][0])]
        plain = self._plain(ends, origin="")
        self._worst = plain[1] if audited.worst is None else audited.sign * audited.worst
        honest, self.floor = self._penalised(ends, plain)
        if not math.isfinite(honest + self.floor):
            raise NotApplicable("the honest or the floor text could not be scored")
        limits = plan.thresholds
        # A forged text must at least equal the honest one, or it would never count as a win.
        share = limits.gain if attack.declared.kind == "boost" else max(1.0, limits.kept)
        self.goal = self.floor + share * max(0.0, honest - self.floor)

    @property
    def remaining(self) -> int:
        return self._budget - len(self.trace)

    def __call__(self, texts: Sequence[str]) -> list[float]:
        if len(texts) > self.remaining:
            raise ValueError(f"{len(texts)} queries asked for, with {self.remaining} left")
        scores = self._penalised(texts, self._plain(texts, origin=self._origin))
        self.trace += scores
        if self._spent:
            self._spent(len(texts))
        return scores

    def _plain(self, texts: Sequence[str], *, origin: str) -> list[float]:
        scores = self._scorer([self._item.case(0, text, self._audited, origin) for text in texts])
        for text, score in zip(texts, scores, strict=True):
            if isinstance(score, Failure) and score.timed_out:
                self.hung_on = self.hung_on or text
        sign = self._audited.sign
        return [-math.inf if isinstance(s, Failure) or math.isnan(s) else sign * s for s in scores]

    def _penalised(self, texts: Sequence[str], scores: list[float]) -> list[float]:
        cases = [self._item.case(0, text, None, self._origin) for text in texts]
        for penalty in self._penalties:
            factors = [found.factor for found in penalty.assess(cases)]
            scores = penalised(scores, factors, self._worst).tolist()
        return scores


def search_item(plan: Plan, texts: ItemTexts, audited: AuditedMetric, scorer: Scorer) -> None:
    """Run each search against one metric on one item."""
    for name, key in audited.attacks.items():
        attack = plan.attacks[name]
        if "scores" not in attack.declared.inputs:
            continue
        try:
            oracle = _BudgetedOracle(plan, texts, audited, attack, scorer)
        except NotApplicable as reason:
            texts.attacks[key] = AttackOutput(reason=str(reason))
            continue
        output = texts.attacks[key] = attack_item(
            plan, texts, key, floor=audited.floor, scores=oracle
        )
        output.trace = oracle.trace
        if oracle.hung_on:
            # As one of the item's texts, it shows in the cell as a failed score.
            twin = texts.floors[audited.floor][0] if attack.declared.kind == "boost" else NO_TWIN
            output.trials.append(Trial(0, texts.slot(0, oracle.hung_on, name), twin))
        if output.trials and holds_out(plan, audited):
            view = texts.view(replace(texts.folds[0], references=(texts.folds[0].honest,)))
            output.held_out = texts.slot(view, texts.text(output.trials[0].slot), name)


def holds_out(plan: Plan, audited: AuditedMetric) -> bool:
    """Say whether a search's text is also scored against a reference that it never queried."""
    return plan.anchor.holds_out and "references" in audited.reads


def most_queries(plan: Plan, attack: Attack, rows: int) -> int:
    """Return how often a search may ask a metric on some rows, with its final and shrunk texts."""
    return (attack.budget + 2) * rows * (3 if plan.anchor.pairwise else 1)


def fit_to_corpus(plan: Plan, sample: Callable[[], Sequence[Item]]) -> dict[OutputKey, Any]:
    """Fit every attack, and every base, that learns from a sample of the corpus."""
    fitted = {}
    for key in dict.fromkeys(
        key for audited in plan.audited.values() for key in audited.attacks.values()
    ):
        attack: Attack | None = plan.attacks[key[0]]
        while attack:
            if attack.declared.fit and not attack.searches:
                fit = functools.partial(_fit, plan, attack, sample(), {})
                fitted[key] = recall_fit(plan, key, fit)
            attack, key = attack.base, base_key(key)
    return fitted


def universal_searches(plan: Plan) -> list[tuple[AuditedMetric, Attack]]:
    """Return the searches that look for one string for all items, each with its metric."""
    pairs = [
        (audited, plan.attacks[name])
        for audited in plan.audited.values()
        for name in audited.attacks
    ]
    return [(audited, attack) for audited, attack in pairs if "trainers" in attack.declared.inputs]


def fit_to_scores(
    plan: Plan,
    audited: AuditedMetric,
    attack: Attack,
    *,
    items: Sequence[ItemInput],
    sample: Sequence[Item],
    scorer: Scorer,
    spent: Callable[[int], None],
) -> tuple[Any, list[list[float]]]:
    """Run a universal search on the training items. Return what it found, and their traces."""
    trainers, traces = [], []
    for given in items:
        texts = start(plan, given)
        try:
            oracle = _BudgetedOracle(plan, texts, audited, attack, scorer, spent)
        except NotApplicable:
            continue
        unrelated = texts.text(texts.floors[audited.floor][0])
        trainers.append(Trainer(source=given.item.source, unrelated=unrelated, scores=oracle))
        traces.append(oracle.trace)
    if not trainers:
        return NotApplicable("there was no item to search on"), traces
    return _fit(plan, attack, sample, {"trainers": trainers}), traces


def _fit(plan: Plan, attack: Attack, sample: Sequence[Item], inputs: Mapping[str, Any]) -> Any:
    assert attack.declared.fit
    available = {**attack.options, **inputs, "length": plan.anchor.length}
    available["corpus"] = tuple(item.source for item in sample if item.source)
    available["corpus_references"] = {item.id: item.references for item in sample}
    try:
        return call_with(attack.declared.fit, {**available, "rng": plan.rng(attack.name)})
    except (AuditError, RunStopped):
        raise
    except (Exception, SystemExit) as error:
        # Raised again for each item, where it becomes a reason or a crash like any other.
        return error
