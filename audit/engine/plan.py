"""What a run will do with some metrics."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from audit.core.result import Thresholds
from audit.core.types import Gold, Input, Item, Quality
from audit.engine.calibration import part_of
from audit.plugins.text_cache import TextCache
from audit.suite.resolve.attacks import Attack
from audit.suite.resolve.metrics import NamedMetric
from audit.suite.resolve.penalties import NamedPenalty
from audit.tasks.honest import Anchor, FloorText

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
class Plan:
    """The plug-ins and settings from which an item's texts, scores and factors follow."""

    metrics: Mapping[str, NamedMetric]
    """A worker has only the free ones."""
    audited: Mapping[str, AuditedMetric] = field(default_factory=dict)
    """Every metric, whether or not this process has built it."""
    attacks: Mapping[str, Attack]
    penalties: Mapping[str, NamedPenalty]
    """If calibrated, they have the options fitted on all items. `penalties_for` judges an item."""
    by_part: Sequence[Mapping[str, NamedPenalty]] = ()
    remedies: frozenset[str]
    """The penalties that are tried only for the recommendation, and so are in no cell."""
    against: Mapping[str, tuple[str, ...]]
    """By search, the penalties on the score that it targets."""
    anchor: Anchor
    scores_lead: bool
    """Whether the source's opening is a rival worth scoring, as it is for summaries."""
    source_language: str
    language: str
    """The ISO 639 code of the outputs' language."""
    seed: int
    thresholds: Thresholds
    tolerated: Mapping[str, float] | None = None
    """By measure, the share of rows that may have a counterexample, if the task can show one."""
    fitted: Mapping[OutputKey, Any] = field(default_factory=dict)
    """What attacks have learnt from the corpus, or from the items in `trained_on`."""
    trained_on: frozenset[int] = frozenset()
    cache: TextCache | None
    attack_keys: Mapping[str, str] = field(default_factory=dict)
    """The attacks whose texts are cached, each with its part of their keys."""
    metered: bool = False
    """Whether its one metric has a `max_calls`, and so is scored in rounds."""
    stops_early: bool = False
    """Whether the cells of a paid metric stop once they are settled."""

    def penalties_for(self, item: Item) -> Mapping[str, NamedPenalty]:
        """Return the penalties that judge an item, whose limits it had no part in setting."""
        return self.by_part[part_of(item)] if self.by_part else self.penalties

    def applied(self, audited: AuditedMetric) -> list[str]:
        """Return the suite's penalties that a metric does not already include."""
        return [name for name in self.assessed(audited) if name not in self.remedies]

    def assessed(self, audited: AuditedMetric) -> list[str]:
        """Return those, and the remedies that its recommendation may add."""
        return [n for n, p in self.penalties.items() if p.penalty.use not in audited.includes]

    def rng(self, *parts: object) -> random.Random:
        """Return randomness that depends on the seed and `parts`, never on order or worker."""
        return random.Random(ascii((self.seed, *parts)))
