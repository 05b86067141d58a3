"""What a run will do with some metrics, in a form that can travel to a worker."""

import random
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from audit.core.result import Thresholds
from audit.core.types import Context, Gold, Input, Item, Quality
from audit.engine.calibration import Calibration, part_of, with_options
from audit.plugins.text_cache import TextCache
from audit.suite.entries import Entry
from audit.suite.resolve.attacks import Attack, AttackBuilder
from audit.suite.resolve.metrics import MetricBuilder, NamedMetric
from audit.suite.resolve.penalties import NamedPenalty, PenaltyBuilder
from audit.tasks.honest import Anchor

FloorText = Literal["unrelated", "shuffled", "empty"]

OutputKey = tuple[str, str]
"""An attack's name, and what its texts depend on: the metric, the kind of floor, or nothing."""


@dataclass(frozen=True, kw_only=True)
class AuditedMetric:
    """What the engine needs to know about a metric in order to make and choose its texts."""

    name: str
    reads: frozenset[Input]
    sign: int
    """1 if higher is better, else -1."""
    worst: float | None
    measures: frozenset[Quality]
    includes: frozenset[str]
    floor: FloorText
    gold: Gold | None
    free: bool
    standings: bool
    """Whether it scores the lead and the systems too."""
    attacks: Mapping[str, OutputKey]
    """The attacks that apply to it."""


@dataclass(frozen=True, kw_only=True)
class PlanSpec:
    """Everything from which a worker builds the same plan."""

    metrics: Sequence[Entry] = ()
    attacks: Sequence[Entry]
    penalties: Sequence[Entry]
    named_metrics: Mapping[str, Entry]
    named_attacks: Mapping[str, Entry]
    variant: str
    """Which variant of an attack runs, where it has several."""
    context: Context
    audited: Mapping[str, AuditedMetric] = field(default_factory=dict)
    anchor: Anchor
    scores_lead: bool
    """Whether the source's opening is a rival worth scoring, as it is for summaries."""
    source_language: str
    language: str
    """The ISO 639 code of the outputs' language."""
    seed: int
    thresholds: Thresholds
    against: Mapping[str, tuple[str, ...]]
    """By search, the penalties on the score that it targets."""
    calibration: Calibration | None = None
    fitted: dict[OutputKey, Any] = field(default_factory=dict)
    remedies: frozenset[str] = frozenset()
    """The penalties that are tried only for the recommendation, and so are in no cell."""
    trained_on: frozenset[int] = frozenset()
    cache: TextCache | None = None
    attack_keys: dict[str, str] = field(default_factory=dict)
    """The attacks whose texts are cached, each with its part of their keys."""
    token: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A `PlanSpec` with its plug-ins built."""

    spec: PlanSpec
    metrics: Mapping[str, NamedMetric]
    attacks: Mapping[str, Attack]
    penalties: Mapping[str, NamedPenalty]
    """If calibrated, they have the options fitted on all items. `penalties_for` judges an item."""
    by_part: Sequence[Mapping[str, NamedPenalty]] = ()

    def calibrated(self, builder: PenaltyBuilder) -> "Plan":
        """Return the plan with the options of its spec's calibration, if it has one."""
        if not (found := self.spec.calibration):
            return self
        return replace(
            self,
            penalties=with_options(found.whole, self.penalties, builder),
            by_part=[with_options(fitted, self.penalties, builder) for fitted in found.without],
        )

    def penalties_for(self, item: Item) -> Mapping[str, NamedPenalty]:
        """Return the penalties that judge an item, whose limits it had no part in setting."""
        return self.by_part[part_of(item)] if self.by_part else self.penalties

    @property
    def audited(self) -> Mapping[str, AuditedMetric]:
        """The plan's metrics by name, whether or not this process has built them."""
        return self.spec.audited

    def applied(self, audited: AuditedMetric) -> list[str]:
        """Return the suite's penalties that a metric does not already include."""
        return [name for name in self.assessed(audited) if name not in self.spec.remedies]

    def assessed(self, audited: AuditedMetric) -> list[str]:
        """Return those, and the remedies that its recommendation may add."""
        return [n for n, p in self.penalties.items() if p.penalty.use not in audited.includes]

    def rng(self, *parts: object) -> random.Random:
        """Return randomness that depends on the seed and `parts`, never on order or worker."""
        return random.Random(ascii((self.spec.seed, *parts)))


def rebuild(spec: PlanSpec, shipped: Mapping[Path, Path]) -> tuple[Plan, MetricBuilder]:
    """Build a worker's plan, with the free metrics only, and the builder of the others."""
    context = replace(spec.context, jobs=1, shipped=shipped)
    penalties = PenaltyBuilder(context, spec.cache)
    metrics = MetricBuilder(context, penalties, spec.named_metrics)
    attacks = AttackBuilder(context, spec.named_attacks, spec.variant).build_all(spec.attacks)
    plan = Plan(
        spec=spec,
        metrics={e.name: metrics.build(e) for e in spec.metrics if spec.audited[e.name].free},
        attacks={attack.name: attack for attack in attacks},
        penalties={e.name: penalties.build(e, may_calibrate=True) for e in spec.penalties},
    )
    return plan.calibrated(penalties), metrics
