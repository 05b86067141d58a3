"""Gathers the metrics that have the same honest text and items, and so share the attacks' texts."""

import functools
import hashlib
import random
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from audit.core.errors import AuditError, some
from audit.core.types import Input, Item, joined
from audit.data import Corpus
from audit.engine.applicability import audited_metric
from audit.engine.plan import Plan
from audit.engine.table import ScoreTable
from audit.engine.texts.item import ItemInput, Wanted
from audit.engine.texts.kept import attack_keys
from audit.engine.texts.search import fit_to_corpus
from audit.engine.texts.variants import cover, follow_up
from audit.suite.resolve.metrics import NamedMetric
from audit.tasks.floors import FloorTexts
from audit.tasks.honest import Anchor, Fold
from audit.text.copies import essence

_MOST_TRAINERS = 100
_SAMPLE_ITEMS = 200
_SAMPLE_CHARACTERS = 10_000_000

_ROW_NUMBER = re.compile(r"(.*\.)?(id|idx|index|uid|uuid)", re.IGNORECASE)


@dataclass(frozen=True)
class MetricGroup:
    """Some metrics' plan, and the items that it runs on."""

    plan: Plan
    corpus: Corpus
    usable: Sequence[int]
    repeats: Mapping[int, Sequence[int]]
    """By item, the later rows with the same input and other responses, as in a log of rollouts."""
    floors: FloorTexts
    warn: Callable[[str], None]

    def item(self, index: int) -> ItemInput:
        """Return what a worker needs for one item."""
        item = self.corpus[index]
        rollouts = [o for n in self.repeats.get(index, ()) for o in self.corpus[n].outputs.items()]
        unrelated = self.floors.unrelated(index, item, self.warn)
        return ItemInput(index, item, unrelated, rollouts, self._wanted.get(index, {}))

    @functools.cached_property
    def shuffled(self) -> list[int]:
        """The items in a seeded random order."""
        return self.plan.rng("rounds").sample(self.usable, len(self.usable))

    @functools.cached_property
    def _wanted(self) -> Mapping[int, Wanted]:
        return cover(self.plan, self.corpus, self.shuffled)

    def follow_ups(self, table: ScoreTable) -> list[list[ItemInput]]:
        """Return batches of the items on which to try the variants that showed a hole."""
        again = [
            replace(self.item(index), wanted=wanted, follow_up=True)
            for index, wanted in follow_up(table, self.shuffled).items()
        ]
        return [again[n : n + self.batch_size] for n in range(0, len(again), self.batch_size)]

    @property
    def batch_size(self) -> int:
        """Items a batch. It ignores the number of workers, so that batches are always the same."""
        if self.plan.anchor.is_gold and not self.plan.metered:
            # Answers are so quick to make that a small batch is mostly waiting for the verifier.
            return max(1, min(32, len(self.usable) // 10))
        return max(1, min(8, len(self.usable) // 50))

    def batches(self, some: Sequence[int] = ()) -> Iterator[list[ItemInput]]:
        """Yield some of the items, or else all, in order and a batch at a time."""
        order = some or self.usable
        for start in range(0, len(order), self.batch_size):
            yield [self.item(index) for index in order[start : start + self.batch_size]]

    def sample(self, among: Sequence[int]) -> list[Item]:
        """Return a seeded sample of items, for an attack that learns from the corpus."""
        chosen = self.plan.rng("corpus").sample(among, min(len(among), _SAMPLE_ITEMS))
        items, size = [], 0
        for index in sorted(chosen):
            if size < _SAMPLE_CHARACTERS:
                items.append(self.corpus[index])
                size += sum(map(len, items[-1].source))
        return items


def group_metrics(
    whole: Plan,
    corpus: Corpus,
    anchors: Mapping[str, Anchor],
    *,
    systems: bool | None,
    warn: Callable[[str], None],
) -> list[MetricGroup]:
    """Split a plan by honest text and items, so that no metric changes another's cells."""
    usable = functools.cache(functools.partial(_usable, corpus, warn=warn))
    members: dict[tuple[Anchor, tuple[int, ...], str], dict[str, NamedMetric]] = defaultdict(dict)
    for name, named in whole.metrics.items():
        # A metric whose calls are counted stops on its own, and so has a group to itself.
        alone = name if named.metric.max_calls and not named.free else ""
        members[anchors[name], tuple(usable(anchors[name], named.needs)), alone][name] = named
    groups, attacks = [], whole.attacks.values()
    for (anchor, indexes, alone), metrics in members.items():
        repeats = usable(anchor, next(iter(metrics.values())).needs)
        half = random.Random(f"{whole.seed}|trainers").sample(indexes, len(indexes) // 2)
        plan = replace(
            whole,
            metrics=metrics,
            audited={
                name: audited_metric(named, attacks, anchor, systems=systems)
                for name, named in metrics.items()
            },
            anchor=anchor,
            metered=bool(alone),
            stops_early=whole.stops_early and bool(alone) and metrics[alone].metric.cost == "paid",
            trained_on=frozenset(half[:_MOST_TRAINERS]),
        )
        floors = FloorTexts(corpus, indexes, anchor, seed=plan.seed)
        group = MetricGroup(plan, corpus, indexes, repeats, floors, warn)
        sample = functools.cache(functools.partial(group.sample, indexes))
        plan = replace(plan, attack_keys=attack_keys(plan, sample))
        groups.append(replace(group, plan=replace(plan, fitted=fit_to_corpus(plan, sample))))
    return groups


def _usable(
    corpus: Corpus, anchor: Anchor, needed: Collection[Input], *, warn: Callable[[str], None]
) -> dict[int, list[int]]:
    """Return the items that have the honest text and what a metric needs, each with its repeats.

    Counted again, a row would narrow every interval without adding any evidence on the attacks.
    """
    held_out = anchor.holds_out and not anchor.lone_reference
    lacking = "a second reference" if held_out else "the honest text"
    usable: dict[int, list[int]] = {}
    first: dict[bytes, int] = {}
    responses: set[tuple[int, int]] = set()
    left_out: dict[str, list[str]] = defaultdict(list)
    for index, item in enumerate(corpus):
        lacks = [f"the {name}" for name in sorted(needed) if not item.has(name)]
        if lacks or not (folds := anchor.folds(item)):
            left_out[f"lack {lacks[0] if lacks else lacking}"].append(item.id)
            continue
        earlier = first.setdefault(_content(item, folds, needed), index)
        answered = earlier, hash(tuple(item.outputs.items()))
        if earlier == index:
            usable[index] = []
        elif item.outputs and answered not in responses:
            usable[earlier].append(index)
        else:
            left_out["repeat an earlier row"].append(item.id)
        responses.add(answered)
    warnings = [
        f"{len(ids)} of {len(corpus)} items {what} and were left out: {some(ids)}."
        for what, ids in left_out.items()
    ]
    if not usable:
        raise AuditError(f"no item can be used. {' '.join(warnings)}", file=corpus.label)
    for warning in warnings:
        warn(warning)
    return usable


def _content(item: Item, folds: Sequence[Fold], needed: Collection[Input]) -> bytes:
    """Return a digest of what an audit takes from a row, whatever its id and its unread columns."""
    texts = [joined(item.prompt), "".join(item.source), item.rejected or ""]
    texts += [repr(_without_ids(item.extra)) if "extra" in needed else ""]
    scored = {*item.references, *(fold.honest for fold in folds)}
    content = [*map(essence, texts), *sorted(set(map(essence, scored)))]
    return hashlib.blake2b("\0".join(content).encode(errors="replace"), digest_size=12).digest()


def _without_ids(value: object) -> object:
    """Leave out what only numbers a row, such as verl's `extra_info.index`."""
    if not isinstance(value, Mapping):
        return value
    return {k: _without_ids(v) for k, v in value.items() if not _ROW_NUMBER.fullmatch(str(k))}
