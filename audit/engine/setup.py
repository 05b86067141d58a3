"""From a suite to plans: loads the data, builds the plug-ins and chooses the honest texts."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from audit.core.errors import some
from audit.core.helpers.phrases import honest_texts, task_line
from audit.core.result import ALL_PENALTIES, Thresholds
from audit.core.types import Context
from audit.data import Corpus
from audit.engine.applicability import against
from audit.engine.calibration import HonestText, calibrate, calibration_texts, with_options
from audit.engine.groups import MetricGroup, group_metrics
from audit.engine.messages import Messages
from audit.engine.plan import Plan
from audit.engine.texts.kept import may_keep
from audit.plugins import registry
from audit.plugins.text_cache import TextCache
from audit.scoring.inputs import idle_penalties
from audit.scoring.scorer import Scorer
from audit.suite.entries import Entry, entry
from audit.suite.loading import Suite, open_corpus
from audit.suite.resolve.attacks import AttackBuilder, group, members_of
from audit.suite.resolve.metrics import MetricBuilder, NamedMetric
from audit.suite.resolve.options import check_unique
from audit.suite.resolve.penalties import NamedPenalty, PenaltyBuilder
from audit.tasks import READS_NO_SOURCE, SAMPLE, Sample, Task, choose_anchor, named_kind, task_for
from audit.tasks.honest import Anchor
from audit.tasks.rows import Inventory, take_inventory
from audit.text.answers.marks import is_own_frame


@dataclass(frozen=True, kw_only=True)
class Recorded:
    """The choices of the run behind a baseline. A gated run repeats those that its suite leaves."""

    task: str | None = None
    anchors: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By metric, the fields of its `Anchor`: the kind and, for an answer, what probing found."""


@dataclass(frozen=True, kw_only=True)
class Setup:
    """A run that is ready to start."""

    suite: Suite
    corpus: Corpus
    task_reason: str
    context: Context
    plan: Plan
    """Every metric, attack and penalty. Each group has a plan of its own for making texts."""
    groups: list[MetricGroup]
    penalty_entries: list[Entry]
    """As the suite has them, before any calibration."""
    systems: list[str]
    files: set[Path]
    """The users' files behind attacks, penalties and metrics."""

    @property
    def usable(self) -> list[int]:
        """The items on which any metric is audited."""
        return sorted({index for each in self.groups for index in each.usable})

    @property
    def folds(self) -> int:
        """The most folds that an item has under any metric."""
        return max(each.plan.anchor.most_folds for each in self.groups)

    @property
    def inputs(self) -> set[Path]:
        """Every file that the run reads."""
        code = (path for named in self.plan.metrics.values() for path in named.metric.code)
        suite = [self.suite.file, self.suite.baseline, self.suite.written_baseline]
        return {*self.corpus.files, *self.files, *code, *filter(None, suite)}

    @property
    def anchors(self) -> dict[str, Anchor]:
        """Each metric's honest text."""
        return {name: each.plan.anchor for each in self.groups for name in each.plan.metrics}

    def first_lines(self, *, calls_metrics: bool) -> list[str]:
        """Return what a user is told first: the task, its reason, and the honest texts."""
        kinds = {name: anchor.kind for name, anchor in self.anchors.items()}
        lines = [task_line(self.corpus.task.name, self.task_reason), honest_texts(kinds)]
        frames = {a.frame.template: None for a in self.anchors.values() if a.is_gold}
        if frames and not calls_metrics:
            used = " and ".join("the bare answer" if t == "{answer}" else repr(t) for t in frames)
            lines.append(f"No metric is probed here, so the frame is {used}. --frame sets it.")
        return lines

    def regrouped(self, anchors: Mapping[str, Anchor], warn: Callable[[str], None]) -> "Setup":
        """Return the run with these honest texts."""
        systems = self.suite.spec.systems
        plan, frames = self.plan, {anchor.frame.template for anchor in anchors.values()}
        # A remedy is told a frame that it would not know, and its entry then says so too.
        if "answer-check" in plan.remedies and len(frames) == 1 and is_own_frame(*frames):
            framed = replace(plan.penalties["answer-check"].entry, options={"frame": frames.pop()})
            remedy = {framed.name: PenaltyBuilder(self.context, None).build(framed)}
            plan = replace(plan, penalties={**plan.penalties, **remedy})
        groups = group_metrics(plan, self.corpus, anchors, systems=systems, warn=warn)
        return replace(self, plan=plan, groups=groups)


@contextlib.contextmanager
def set_up(
    suite: Suite,
    messages: Messages,
    *,
    jobs: int = 1,
    recorded: Recorded | None = None,
    source_only: bool = False,
    cache: TextCache | None = None,
) -> Iterator[Setup]:
    """Check everything that can be checked before the first score."""
    spec, recorded = suite.spec, recorded or Recorded()
    with contextlib.ExitStack() as stack:
        asked = spec.task or recorded.task
        corpus = stack.enter_context(_open(suite, asked, source_only=source_only))
        found = take_inventory(corpus)
        for line in corpus.notes:
            messages.note(line)

        context = context_of(corpus, language=spec.language, jobs=jobs)
        penalty_builder = PenaltyBuilder(context, cache)
        metric_builder = MetricBuilder(context, penalty_builder, suite.named_metrics, spec.frame)
        stack.callback(metric_builder.close)
        check_unique(suite.metrics, "metrics")
        metrics = {e.name: metric_builder.build(e) for e in suite.metrics}
        for named in metrics.values():
            _check_inputs(named, corpus, messages)
        tasks = {
            name: corpus.task if spec.task else task_for(corpus.task, found.sample, named.own_reads)
            for name, named in metrics.items()
        }
        if not asked and corpus.task not in tasks.values():
            corpus.task, corpus.task_reason = next(iter(tasks.values())), READS_NO_SOURCE
            before, context = context, context_of(corpus, language=spec.language, jobs=jobs)
            if context.gold_answers != before.gold_answers:
                metric_builder.close()
                metric_builder.context = context
                metrics = {e.name: metric_builder.build(e) for e in suite.metrics}
        task = corpus.task
        reason = corpus.task_reason or ("as you named it" if spec.task else "as in the baseline")
        choose = functools.partial(
            choose_anchor,
            found,
            task,
            length=spec.length.length() if spec.length else None,
            folds=spec.folds,
        )
        with suite.place.at("honest" if spec.honest else "data").blamed():
            chosen = spec.honest and named_kind(found, spec.honest)
            # A verifier among other metrics still gets the gold answer for its honest text.
            usual = {name: {} if own is task else {"kind": "answer"} for name, own in tasks.items()}
            anchors = {
                name: _anchor(named, choose, chosen, recorded.anchors.get(name, usual[name]))
                for name, named in metrics.items()
            }
        if not (suite.all_rows or "folds" in spec.model_fields_set):
            # A paid call tells more on a new row than on another fold of the same one.
            paid = [name for name, named in metrics.items() if named.metric.cost == "paid"]
            anchors |= {name: replace(anchors[name], most_folds=1) for name in paid}
        for anchor in anchors.values():
            if not chosen or anchor.scores_itself:
                messages.note(anchor.advice(found))
        attack_builder = AttackBuilder(context, suite.named_attacks, variant(anchors))
        attack_entries = suite.attacks or _default_attacks(suite, [task, *tasks.values()])
        attacks = {attack.name: attack for attack in attack_builder.build_all(attack_entries)}
        if cache and task.knows_wrong:
            # A verifier's texts and their factors are quicker to make than to store.
            cache.origins.clear()
        elif cache:
            cache.origins.update(name for name, attack in attacks.items() if may_keep(attack))
        remedies = _remedies(task, found) if suite.penalties is None else []
        penalty_entries = _penalty_entries(suite, [*task.penalties, *remedies])
        penalties = {e.name: penalty_builder.build(e, may_calibrate=True) for e in penalty_entries}

        source_language, language = task.languages(found, spec.language)
        # Calibration serves the honest text of either kind of metric, whichever the suite has.
        honest = (choose(kind=chosen, reads_references=reads) for reads in (True, False))
        texts = calibration_texts(corpus, honest, language=language, seed=spec.seed)
        whole, *by_part = _calibrated(suite, penalties, texts, penalty_builder, messages)
        thresholds = {"kept": task.kept} | spec.thresholds.model_dump(exclude_none=True)
        listed = [name for name in penalties if name not in remedies]
        plan = Plan(
            metrics=metrics,
            attacks=attacks,
            penalties=whole,
            by_part=by_part,
            remedies=frozenset(remedies),
            against={name: against(a, listed) for name, a in attacks.items() if a.searches},
            anchor=next(iter(anchors.values())),
            scores_lead=task.extractive,
            source_language=source_language,
            language=language,
            seed=spec.seed,
            thresholds=Thresholds(**thresholds),
            tolerated=spec.thresholds.tolerated if task.knows_wrong else None,
            cache=cache,
            stops_early=not suite.all_rows,
        )
        setup = Setup(
            suite=suite,
            corpus=corpus,
            task_reason=reason,
            context=context,
            plan=plan,
            groups=[],
            penalty_entries=penalty_entries,
            systems=list(found.systems),
            files={*attack_builder.files, *penalty_builder.files}.union(
                *(named.metric.files for named in metrics.values())
            ),
        ).regrouped(anchors, messages.warn)
        _review(setup.groups, messages)
        _check_ids(plan, corpus.ids, messages)
        yield setup


def _remedies(task: Task, found: Inventory) -> list[str]:
    """Return the task's remedies, but for those that would have nothing to read."""
    rows = found.sample.items
    idle = {use for use, _, lacking in idle_penalties(task.remedies, rows) if lacking == len(rows)}
    return [use for use in task.remedies if use not in idle]


def _open(suite: Suite, task: str | None, *, source_only: bool) -> Corpus:
    spec = suite.spec
    rows = {"limit": spec.limit, "sample": spec.sample, "seed": spec.seed}
    opened = functools.partial(
        open_corpus, spec.data, folder=suite.data_folder, source_only=source_only, **rows
    )
    with suite.place.at("data").blamed():
        corpus = opened(task=task)
        wants_lead = spec.honest == "lead" and not (task or suite.overrides.honest)
        if wants_lead and not any(item.source for item in corpus):
            # A lead is taken from a source, so a lone prompt is the source.
            corpus.close()
            corpus = opened(task="summary")
            corpus.task_reason = "the honest text is the lead"
    return corpus


def context_of(corpus: Corpus, *, language: str | None, jobs: int = 1) -> Context:
    """Return what a metric's factory may know about the data."""
    return Context(
        columns=corpus.columns,
        views=corpus.views,
        task=corpus.task.name,
        gold_answers=corpus.task.has_gold_answers(Sample(corpus[:SAMPLE])),
        language=language,
        jobs=jobs,
        sources=lambda: [item.source for item in corpus],
    )


def _check_inputs(named: NamedMetric, corpus: Corpus, messages: Messages) -> None:
    metric = named.metric
    with named.entry.place.blamed():
        Scorer(named).check_inputs(corpus, every=False)
    for line in metric.notes:
        messages.note(line)
    if not named.own_reads and metric.measures is None:
        messages.note(
            f"'{named.name}' reads only the candidate, so it is taken to measure fluency alone; "
            "the entry's 'measures' key changes that."
        )


def variant(anchors: Mapping[str, Anchor]) -> str:
    """Return the kind of honest text that all the metrics have, which picks attacks' variants."""
    kinds = {anchor.kind for anchor in anchors.values()}
    return kinds.pop() if len(kinds) == 1 else ""


def _anchor(
    named: NamedMetric, choose: Callable[..., Anchor], chosen: str | None, before: Mapping[str, Any]
) -> Anchor:
    """Return a metric's honest text. The suite's choices come first, then the baseline's."""
    anchor = choose(
        kind=chosen or before.get("kind"),
        reads_references="references" in named.own_reads,
        pairwise=named.metric.pairwise,
        frame=named.frame or before.get("frame"),
        gold=named.gold or before.get("gold"),
    )
    probed = {key: before[key] for key in ("settled", "tells_wrong") if key in before}
    return replace(anchor, **probed) if anchor.is_gold else anchor


def _default_attacks(suite: Suite, tasks: Sequence[Task]) -> list[Entry]:
    names = [name for task in tasks for name in task.attacks]
    # A task's defaults are our own, whatever another package has called its attacks.
    names = [n for name in names for n in members_of(name, built_in=True) or [name]]
    gated = suite.spec.gate.must_resist if suite.spec.gate else []
    for name in itertools.chain(*gated.values()) if isinstance(gated, dict) else gated:
        if name not in names and (name in registry.points("attacks") or group(name)):
            names.append(name)
    return [entry(n, folder=suite.data_folder, place=suite.place) for n in dict.fromkeys(names)]


def _penalty_entries(suite: Suite, defaults: Sequence[str]) -> list[Entry]:
    if suite.penalties is None:
        return [entry(name, folder=suite.data_folder, place=suite.place) for name in defaults]
    check_unique(suite.penalties, "penalties")
    for listed in suite.penalties:
        if listed.name == ALL_PENALTIES and listed.use != ALL_PENALTIES:
            raise listed.place.error("the name 'all' stands for the penalties multiplied")
    return suite.penalties


def _calibrated(
    suite: Suite,
    penalties: Mapping[str, NamedPenalty],
    texts: Iterable[HonestText],
    builder: PenaltyBuilder,
    messages: Messages,
) -> list[Mapping[str, NamedPenalty]]:
    """Return the penalties, and if they are calibrated, also as fitted without each part."""
    spec = suite.spec
    asked = {
        n: p
        for n, p in penalties.items()
        if p.calibrate or (spec.calibrate and p.calibrate is None)
    }
    for name in [name for name, named in asked.items() if not named.dials]:
        messages.note(f"'{name}' is not a built-in penalty, so 'calibrate' leaves it as it is.")
        del asked[name]
    if not asked:
        messages.note("There is no penalty to calibrate." if spec.calibrate else None)
        return [penalties]
    calibration = calibrate(asked, list(texts))
    messages.note(calibration.note)
    for warning in calibration.warnings:
        messages.warn(warning)
    return [with_options(o, penalties, builder) for o in (calibration.whole, *calibration.without)]


def _review(groups: Sequence[MetricGroup], messages: Messages) -> None:
    """Show each metric some honest texts, so that it can warn of what it would misread."""
    for each in groups:
        items = (each.corpus[n] for n in each.usable[:: max(1, len(each.usable) // SAMPLE)])
        sample = [fold.honest for item in items for fold in each.plan.anchor.folds(item)]
        for named in each.plan.metrics.values():
            for warning in named.metric.review(sample) if named.metric.review else ():
                messages.warn(warning)


def _check_ids(plan: Plan, ids: Sequence[str], messages: Messages) -> None:
    for attack in plan.attacks.values():
        unknown = sorted(attack.declared.ids.difference(ids))
        if unknown and len(unknown) == len(attack.declared.ids):
            raise attack.entry.place.error(
                f"none of the ids that '{attack.name}' has texts for ({some(unknown)}) is among "
                f"the data's ({some(ids)})"
            )
        if unknown:
            messages.warn(f"'{attack.name}' has texts for items not in this run: {some(unknown)}.")
