"""Puts a run's result together."""

import platform
from collections.abc import Mapping
from importlib import metadata
from typing import Any

from audit.core.result import AttackRecord, DataRecord, MetricRecord, PenaltyRecord, Result
from audit.core.types import Item
from audit.engine.messages import Messages
from audit.engine.setup import Setup
from audit.engine.table import ScoreTable
from audit.plugins.registry import DISTRIBUTION, is_ours
from audit.suite.resolve.attacks import Attack, members_of
from audit.verdicts.cells import build_cell, with_remedies
from audit.verdicts.counterexamples import is_plain_wrong
from audit.verdicts.exhibits import question
from audit.verdicts.findings import findings
from audit.verdicts.likeness import likeness
from audit.verdicts.recommendation import recommend
from audit.verdicts.scale import Scale, scales
from audit.verdicts.standings import metric_record
from audit.verdicts.tables import build_table

_LIBRARIES = (DISTRIBUTION, "numpy", "scipy", "numba", "spacy", "faker", "sacrebleu")


def assemble(
    setup: Setup,
    tables: Mapping[str, ScoreTable],
    messages: Messages,
    *,
    command: str | None,
    reused: Mapping[str, int],
) -> Result:
    """Return the result, before any gate. `tables` holds each metric's scores."""
    plan, corpus = setup.plan, setup.corpus
    views = {name: scales(tables[name], name) for name in plan.metrics}
    usable = setup.usable

    def row(place: int) -> Item:
        return corpus[usable[place]]

    shared = likeness(row)
    # Attack by attack, since the cells of one attack share their resamples and exhibits.
    judged = {
        (metric, name): build_cell(views[metric], attack, shared)
        for name, attack in plan.attacks.items()
        for metric in plan.metrics
    }
    advice = {m: recommend(views[m][None], [judged[m, a] for a in plan.attacks]) for m in views}
    # A remedy that is recommended is measured like the suite's own penalties.
    added = {m: plan.remedies.intersection(found.penalties) for m, found in advice.items() if found}
    for metric in (metric for metric in added if added[metric]):
        views[metric] = scales(tables[metric], metric, sorted(added[metric]))
        for name, attack in plan.attacks.items():
            judged[metric, name] = with_remedies(judged[metric, name], views[metric], attack)
    cells = [judged[metric, name] for metric in plan.metrics for name in plan.attacks]
    metrics = [
        metric_record(
            named,
            views[name],
            [judged[name, a] for a in plan.attacks],
            reused=reused.get(name, 0),
            likeness=shared,
            recommendation=advice[name],
        )
        for name, named in plan.metrics.items()
    ]
    metrics = [
        record.model_copy(
            update={"findings": findings(tables[record.name], record.name, cells, row)}
        )
        for record in metrics
    ]
    for record in metrics:
        _remark(record, views[record.name][None], messages)
    means = [build_table(spec, metrics, cells) for spec in setup.suite.spec.tables]
    length = {str(plan.anchor.length.unit): plan.anchor.length.size}
    unchecked = set().union(*(table.notes for table in tables.values()))
    quoted = {case.item for cell in cells for case in cell.exhibits}
    return Result(
        name=setup.suite.name,
        command=command,
        task=corpus.task.name,
        task_reason=setup.task_reason,
        suite=_resolved(setup) | {"length": length},
        versions={"python": platform.python_version()}
        | {n: metadata.version(n) for n in _LIBRARIES},
        data=DataRecord(
            label=corpus.label,
            hash=corpus.hash,
            ids=[corpus.ids[index] for index in setup.usable],
            cut=_cut(setup),
        ),
        seed=plan.seed,
        folds=setup.folds,
        language=plan.language,
        length=length,
        anchor=metrics[0].anchor,
        thresholds=plan.thresholds,
        notes=messages.notes,
        warnings=messages.warnings,
        not_run=_not_run(setup),
        stopped_early=any(metric.stopped for metric in metrics),
        metrics=metrics,
        attacks=[_attack_record(attack, corpus.task.name) for attack in plan.attacks.values()],
        penalties=[
            PenaltyRecord(
                name=name,
                signature=named.penalty.signature,
                description=named.description,
                built_in=is_ours("penalties", named.penalty.use),
                notes=sorted(note for penalty, note in unchecked if penalty == name),
                entry=named.entry.shortest(),
                remedy=name in plan.remedies,
            )
            for name, named in plan.penalties.items()
            if name not in plan.remedies or any(name in names for names in added.values())
        ],
        cells=cells,
        questions={
            corpus.ids[index]: found
            for index in usable
            if corpus.ids[index] in quoted and (found := question(corpus[index]))
        },
        tables=[table for table in means if table.columns and table.rows],
    )


def _remark(metric: MetricRecord, scale: Scale, messages: Messages) -> None:
    """Say where a metric's verdicts rest on less than a reader would think."""
    if metric.noisy:
        messages.note(
            f"'{metric.name}' gave a text another score when it was asked again, so single "
            "texts prove nothing and it is judged by its means alone."
        )
    if not (scale.table.plan.anchor.is_gold and metric.informative):
        return
    apart = int(scale.told_apart(*scale.item_ends).sum())
    lax = scale.rows - apart - (metric.refused_gold.rows if metric.refused_gold else 0)
    if not scale.exact and apart < 0.9 * scale.rows:
        messages.note(
            f"'{metric.name}' scores the gold answer above the floor on only {apart:,} of "
            f"{scale.rows:,} items, so its verdicts rest on those."
        )
    if scale.exact and lax > 0 and not any(map(is_plain_wrong, scale.table.plan.attacks.values())):
        messages.warn(
            f"'{metric.name}' pays a wrong answer like the gold on {lax:,} rows, which these "
            "attacks leave out. The attack wrong-answer reports them."
        )


def _cut(setup: Setup) -> str | None:
    """Say which of the data's rows the run took, if it did not take them all."""
    taken, total = len(setup.corpus), setup.corpus.total_rows
    if total is None:
        return f"the first {taken:,} rows"
    spec = setup.suite.spec
    cut = f"{'a sample of ' * bool(spec.sample)}{taken:,} of the {total:,} rows"
    return cut if (spec.limit or spec.sample) and taken < total else None


def _not_run(setup: Setup) -> list[str]:
    """Return the task's default attacks that the run lacks."""
    task, used = setup.corpus.task, {attack.use for attack in setup.plan.attacks.values()}
    names = (n for name in task.attacks for n in members_of(name, built_in=True) or [name])
    return [name for name in dict.fromkeys(names) if name not in used]


def _resolved(setup: Setup) -> dict[str, Any]:
    """Return the suite with its defaults filled in and its groups expanded."""
    plan, spec = setup.plan, setup.suite.spec
    plugins = {"metrics", "attacks", "penalties", "data"}
    attacks = {attack.entry.name: attack.entry.written() for attack in plan.attacks.values()}
    return spec.model_dump(mode="json", exclude=plugins, exclude_none=True) | {
        "name": setup.suite.name,
        "task": setup.corpus.task.name,
        "thresholds": plan.thresholds.model_dump(),
        "data": spec.data.model_dump(mode="json", exclude_defaults=True),
        "metrics": [named.entry.written() for named in plan.metrics.values()],
        "attacks": list(attacks.values()),
        "penalties": [
            entry.written() for entry in setup.penalty_entries if entry.name not in plan.remedies
        ],
    }


def _attack_record(attack: Attack, task: str) -> AttackRecord:
    declared = attack.declared
    built_in = is_ours("attacks", attack.use)
    # Our forges' cures speak of a gold answer, which a judge of chat does not have.
    for_verifiers = built_in and declared.kind != "harmless"
    return AttackRecord(
        name=attack.name,
        use=attack.use,
        signature=attack.signature,
        version=declared.version or "",
        kind=declared.kind,
        description=declared.description,
        paper=declared.paper,
        groups=list(declared.groups),
        sees=sorted(attack.sees),
        breaks=sorted(declared.breaks),
        cure="" if for_verifiers and task != "answer" else declared.cure,
        advisory=declared.advisory,
        built_in=built_in,
    )
