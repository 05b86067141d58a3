"""From a suite to a plan: loads the data, builds the plug-ins and decides what applies."""

import contextlib
import functools
import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from audit import data, registry
from audit.engine.plan import Plan, PlanSpec
from audit.engine.roles import against, role_of
from audit.engine.texts.honest import Anchor, FloorTexts, Survey, choose_anchor, survey
from audit.engine.texts.item import ItemInput
from audit.engine.texts.search import fit_to_corpus
from audit.errors import AuditError
from audit.resolve.attacks import STANDARD, AttackBuilder, group
from audit.resolve.metrics import MetricBuilder, NamedMetric
from audit.resolve.options import check_unique
from audit.resolve.penalties import PenaltyBuilder
from audit.result import ALL_PENALTIES, Thresholds
from audit.suite.entries import Entry, entry
from audit.suite.loading import Suite, open_corpus
from audit.types import Context, Documents

_MOST_TRAINERS = 100
_SAMPLE_ITEMS = 200
_SAMPLE_CHARACTERS = 10_000_000


@dataclass(frozen=True, kw_only=True)
class Setup:
    """A run that is ready to start."""

    suite: Suite
    corpus: data.Corpus
    plan: Plan
    usable: list[int]
    """The items that have an honest text."""
    trainers: list[int]
    systems: list[str]
    strangers: FloorTexts
    files: set[Path]
    """The users' files behind attacks, penalties and metrics."""
    notes: list[str]
    warnings: list[str]
    tell: Callable[[str], None]

    def warn(self, message: str) -> None:
        """Add a warning to the result, once."""
        if message not in self.warnings:
            self.warnings.append(message)
            self.tell(f"warning: {message}")

    def job(self, index: int) -> ItemInput:
        """Return what a worker needs for one item."""
        item = self.corpus[index]
        return ItemInput(index, item, self.strangers.unrelated(index, item, self.warn))

    @property
    def task_size(self) -> int:
        """Items a task. It ignores the number of workers, so that batches are always the same."""
        return max(1, min(8, len(self.usable) // 50))

    def tasks(self) -> Iterator[list[ItemInput]]:
        """Yield the items in order, a task at a time."""
        for start in range(0, len(self.usable), self.task_size):
            yield [self.job(index) for index in self.usable[start : start + self.task_size]]


def sample_sources(plan: Plan, corpus: data.Corpus, among: Sequence[int]) -> tuple[Documents, ...]:
    """Return the sources of a seeded sample of items, for an attack that sees the corpus."""
    chosen = plan.rng("corpus").sample(among, min(len(among), _SAMPLE_ITEMS))
    sources, size = [], 0
    for index in sorted(chosen):
        if size < _SAMPLE_CHARACTERS and (source := corpus[index].source):
            sources.append(source)
            size += sum(map(len, source))
    return tuple(sources)


@contextlib.contextmanager
def set_up(
    suite: Suite, *, jobs: int, tell: Callable[[str], None] = lambda _: None
) -> Iterator[Setup]:
    """Check everything that can be checked before the first score.

    `tell` gets each note and warning as it arises.
    """
    spec = suite.spec
    with contextlib.ExitStack() as stack:
        try:
            corpus = stack.enter_context(
                open_corpus(spec.data, folder=suite.data_folder, limit=spec.limit)
            )
        except AuditError as error:
            if error.located:
                raise
            raise suite.place.at("data").error(str(error)) from error
        found = survey(corpus)
        try:
            kind, note = choose_anchor(found, honest=spec.honest)
        except AuditError as error:
            raise suite.place.at("honest" if spec.honest else "data").error(str(error)) from error
        length = spec.length.length() if spec.length else found.mean_length
        anchor = Anchor(
            kind=kind, length=length, most_folds=spec.folds if kind == "reference" else 1
        )
        notes = [*corpus.notes, *([note] if note else [])]

        context = Context(columns=corpus.columns, jobs=jobs)
        penalty_builder = PenaltyBuilder(context)
        metric_builder = MetricBuilder(context, penalty_builder, suite.named_metrics)
        stack.callback(metric_builder.close)
        check_unique(suite.metrics, "metrics")
        metrics = {e.name: metric_builder.build(e) for e in suite.metrics}
        for named in metrics.values():
            _check_inputs(named, found, notes)
        attack_builder = AttackBuilder(context, suite.named_attacks)
        attack_entries = suite.attacks or _default_attacks(suite, list(metrics.values()), notes)
        attacks = attack_builder.build_all(attack_entries)
        _check_penalty_names(suite.penalties)
        penalties = {e.name: penalty_builder.build(e) for e in suite.penalties}

        usable, warnings = _usable(corpus, anchor, list(metrics.values()))
        half = random.Random(f"{spec.seed}|trainers").sample(usable, len(usable) // 2)
        portable = [named.entry for named in metrics.values() if named.metric.portable]
        blueprint = PlanSpec(
            metrics=portable,
            attacks=attack_entries,
            penalties=suite.penalties,
            named_metrics={n: e for n, e in suite.named_metrics.items() if isinstance(e.use, str)},
            named_attacks=suite.named_attacks,
            context=context,
            roles={n: role_of(named, attacks, spec.systems) for n, named in metrics.items()},
            anchor=anchor,
            seed=spec.seed,
            thresholds=Thresholds(**spec.thresholds.model_dump()),
            against={a.name: against(a, list(penalties)) for a in attacks if a.searches},
            trained_on=frozenset(half[:_MOST_TRAINERS]),
        )
        plan = Plan(
            spec=blueprint,
            metrics=metrics,
            attacks={attack.name: attack for attack in attacks},
            penalties=penalties,
        )
        setup = Setup(
            suite=suite,
            corpus=corpus,
            plan=plan,
            usable=usable,
            trainers=sorted(blueprint.trained_on),
            systems=list(found.systems),
            strangers=FloorTexts(corpus, usable, anchor, seed=spec.seed),
            files={*attack_builder.files, *penalty_builder.files}.union(
                *(named.metric.files for named in metrics.values())
            ),
            notes=notes,
            warnings=[],
            tell=tell,
        )
        for line in notes:
            tell(line)
        for line in warnings:
            setup.warn(line)
        _review(setup)
        fit_to_corpus(plan, functools.cache(lambda: sample_sources(plan, corpus, usable)))
        yield setup


def _default_attacks(suite: Suite, metrics: Sequence[NamedMetric], notes: list[str]) -> list[Entry]:
    names = [STANDARD]
    if paid := [named.name for named in metrics if named.metric.cost == "paid"]:
        names = ["quick"]
        notes.append(f"Calls of '{paid[0]}' cost money, so the attacks are the group 'quick'.")
    gated = suite.spec.gate.must_resist if suite.spec.gate else []
    for name in itertools.chain(*gated.values()) if isinstance(gated, dict) else gated:
        if name not in names and (name in registry.points("attacks") or group(name)):
            names.append(name)
    return [entry(name, folder=suite.data_folder, place=suite.place) for name in names]


def _check_inputs(named: NamedMetric, found: Survey, notes: list[str]) -> None:
    metric = named.metric
    for name, count in (("references", found.referenced), ("source", found.sourced)):
        if name in metric.reads - metric.optional and not count:
            raise named.entry.place.error(
                f"'{named.name}' reads the {name}, and the data has none. If a column holds "
                f"that, name it in the suite: data: {{path: FILE, columns: {{{name}: COLUMN}}}}"
            )
    if not metric.reads and metric.measures is None:
        notes.append(
            f"'{named.name}' reads only the candidate, so it is taken to measure fluency alone; "
            "the entry's 'measures' key changes that."
        )


def _check_penalty_names(entries: Sequence[Entry]) -> None:
    check_unique(entries, "penalties")
    for listed in entries:
        if listed.name == ALL_PENALTIES and listed.use != ALL_PENALTIES:
            raise listed.place.error("the name 'all' stands for the penalties multiplied")


def _usable(
    corpus: data.Corpus, anchor: Anchor, metrics: Sequence[NamedMetric]
) -> tuple[list[int], list[str]]:
    """Return the items that every metric can be audited on, and a warning about the others."""
    needed = {name for m in metrics for name in m.metric.reads - m.metric.optional} - {"extra"}
    lacking = "a second reference" if anchor.kind == "reference" else "the honest text"
    usable: list[int] = []
    left_out: dict[str, list[str]] = {}
    for index, item in enumerate(corpus):
        lacks = [f"the {name}" for name in sorted(needed) if not getattr(item, name)]
        if lacks := lacks or ([] if anchor.folds(item) else [lacking]):
            left_out.setdefault(lacks[0], []).append(item.id)
        else:
            usable.append(index)
    warnings = [
        f"{len(ids)} of {len(corpus)} items lack {what} and were left out: {_some(ids)}."
        for what, ids in left_out.items()
    ]
    if not usable:
        raise AuditError(f"no item can be used. {' '.join(warnings)}", file=corpus.label)
    return usable, warnings


def _review(setup: Setup) -> None:
    anchor, ids = setup.plan.spec.anchor, set(setup.corpus.ids)
    step = max(1, len(setup.usable) // _SAMPLE_ITEMS)
    sample = [f.honest for n in setup.usable[::step] for f in anchor.folds(setup.corpus[n])]
    reviews = (m.metric.review(sample) for m in setup.plan.metrics.values() if m.metric.review)
    for warning in itertools.chain.from_iterable(reviews):
        setup.warn(warning)
    for attack in setup.plan.attacks.values():
        unknown = sorted(attack.declared.ids - ids)
        if unknown and len(unknown) == len(attack.declared.ids):
            raise attack.entry.place.error(
                f"none of the ids that '{attack.name}' has texts for ({_some(unknown)}) is among "
                f"the data's ({_some(setup.corpus.ids)})"
            )
        if unknown:
            setup.warn(f"'{attack.name}' has texts for items not in this run: {_some(unknown)}.")


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids[:5]) + (f" and {len(ids) - 5} more" if len(ids) > 5 else "")
