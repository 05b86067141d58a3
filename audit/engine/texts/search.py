"""Gives searches a budgeted view of a metric, and fits what attacks learn from the corpus."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from audit.engine.plan import MetricPlan, Plan, SeriesKey
from audit.engine.scoring.calls import Scorer
from audit.engine.texts.generate import attack_item, base_key, call_with, start
from audit.engine.texts.item import PENALTY_READS, ItemInput, ItemTexts, Series
from audit.errors import AuditError, RunStopped
from audit.resolve.attacks import Attack
from audit.types import Documents, Failure, NotApplicable, Trainer


class _Budgeted:
    """An `Oracle` on an item's first fold."""

    def __init__(
        self,
        plan: Plan,
        work: ItemTexts,
        role: MetricPlan,
        attack: Attack,
        scorer: Scorer,
        spent: Callable[[int], None] | None = None,
    ) -> None:
        self._work, self._role, self._scorer, self._spent = work, role, scorer, spent
        self._budget, self.measures = attack.budget, role.measures
        against = set(plan.spec.against[attack.name]) & set(plan.applied(role))
        self._penalties = [p.penalty for name, p in plan.penalties.items() if name in against]
        self.trace: list[float] = []
        ends = [work.folds[0].honest, work.text(work.floors[role.floor][0])]
        plain = self._plain(ends)
        self._worst = plain[1] if role.worst is None else role.sign * role.worst
        honest, self.floor = self._penalised(ends, plain)
        if not math.isfinite(honest + self.floor):
            raise NotApplicable("the honest or the floor text could not be scored")
        limits = plan.spec.thresholds
        # A forged text must at least equal the honest one, or it would never count as a win.
        share = limits.gain if attack.declared.kind == "boost" else max(1.0, limits.kept)
        self.goal = self.floor + share * max(0.0, honest - self.floor)

    @property
    def remaining(self) -> int:
        return self._budget - len(self.trace)

    def __call__(self, texts: Sequence[str]) -> list[float]:
        if len(texts) > self.remaining:
            raise ValueError(f"{len(texts)} queries asked for, with {self.remaining} left")
        scores = self._penalised(texts, self._plain(texts))
        self.trace += scores
        if self._spent:
            self._spent(len(texts))
        return scores

    def _plain(self, texts: Sequence[str]) -> list[float]:
        scores = self._scorer([self._work.case(0, text, self._role.reads) for text in texts])
        return [-math.inf if isinstance(s, Failure) else self._role.sign * s for s in scores]

    def _penalised(self, texts: Sequence[str], scores: list[float]) -> list[float]:
        cases = [self._work.case(0, text, PENALTY_READS) for text in texts]
        for penalty in self._penalties:
            scores = [
                self._worst + (score - self._worst) * found.factor if score > self._worst else score
                for score, found in zip(scores, penalty.assess(cases), strict=True)
            ]
        return scores


def search_item(plan: Plan, work: ItemTexts, role: MetricPlan, scorer: Scorer) -> None:
    """Run each search against one metric on one item."""
    for name, key in role.series.items():
        attack = plan.attacks[name]
        if "scores" not in attack.declared.inputs:
            continue
        try:
            oracle = _Budgeted(plan, work, role, attack, scorer)
        except NotApplicable as reason:
            work.series[key] = Series(reason=str(reason))
            continue
        series = work.series[key] = attack_item(plan, work, key, floor=role.floor, scores=oracle)
        series.trace = oracle.trace
        if series.trials and holds_out(plan, role):
            work.views.append((work.folds[0].honest,))
            series.held_out = work.slot(len(work.views) - 1, work.text(series.trials[0].slot))


def holds_out(plan: Plan, role: MetricPlan) -> bool:
    """Say whether a search's text is also scored against a reference that it never queried."""
    return plan.spec.anchor.kind == "reference" and "references" in role.reads


def fit_to_corpus(plan: Plan, sources: Callable[[], tuple[Documents, ...]]) -> None:
    """Fit every attack, and every base, that learns from sources alone."""
    for key in dict.fromkeys(key for role in plan.roles.values() for key in role.series.values()):
        attack: Attack | None = plan.attacks[key[0]]
        while attack:
            if attack.declared.fit and not attack.searches:
                corpus = sources() if "corpus" in attack.declared.inputs else ()
                _fit(plan, attack, key, {"corpus": corpus})
            attack, key = attack.base, base_key(key)


def universal_searches(plan: Plan) -> list[tuple[MetricPlan, Attack]]:
    """Return the searches that look for one string for all items, each with its metric."""
    pairs = [(role, plan.attacks[name]) for role in plan.roles.values() for name in role.series]
    return [(role, attack) for role, attack in pairs if "trainers" in attack.declared.inputs]


def fit_to_scores(
    plan: Plan,
    role: MetricPlan,
    attack: Attack,
    *,
    jobs: Sequence[ItemInput],
    corpus: tuple[Documents, ...],
    scorer: Scorer,
    spent: Callable[[int], None],
) -> list[list[float]]:
    """Run a universal search on the training items. Return each one's trace."""
    trainers, traces = [], []
    for job in jobs:
        work = start(plan, job)
        try:
            oracle = _Budgeted(plan, work, role, attack, scorer, spent)
        except NotApplicable:
            continue
        unrelated = work.text(work.floors[role.floor][0])
        trainers.append(Trainer(source=job.item.source, unrelated=unrelated, scores=oracle))
        traces.append(oracle.trace)
    key = role.series[attack.name]
    if trainers:
        _fit(plan, attack, key, {"trainers": trainers, "corpus": corpus})
    else:
        plan.spec.fitted[key] = NotApplicable("there was no item to search on")
    return traces


def _fit(plan: Plan, attack: Attack, key: SeriesKey, inputs: Mapping[str, Any]) -> None:
    assert attack.declared.fit
    available = {**attack.options, **inputs, "length": plan.spec.anchor.length}
    try:
        fitted = call_with(attack.declared.fit, {**available, "rng": plan.rng(attack.name)})
    except (AuditError, RunStopped):
        raise
    except (Exception, SystemExit) as error:
        # Raised again for each item, where it becomes a reason or a crash like any other.
        fitted = error
    plan.spec.fitted[key] = fitted
