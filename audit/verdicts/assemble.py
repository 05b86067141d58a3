"""Puts a run's result together."""

import platform
from importlib import metadata
from typing import Any

from audit.engine.scoring.table import ScoreTable
from audit.engine.setup import Setup
from audit.registry import DISTRIBUTION, is_ours
from audit.resolve.attacks import Attack
from audit.result import AttackRecord, DataRecord, PenaltyRecord, Result
from audit.verdicts.cells import build_cell
from audit.verdicts.scale import scales
from audit.verdicts.standings import metric_record
from audit.verdicts.tables import build_table

_LIBRARIES = (DISTRIBUTION, "numpy", "scipy", "numba", "spacy", "faker", "sacrebleu")


def assemble(setup: Setup, table: ScoreTable, *, command: str | None) -> Result:
    """Return the result, before any gate."""
    plan, blueprint = setup.plan, setup.plan.spec
    views = {name: scales(plan, table, role) for name, role in plan.roles.items()}
    # Attack by attack, since the cells of one attack share their resamples and exhibits.
    judged = {
        (metric, name): build_cell(plan, views[metric], attack)
        for name, attack in plan.attacks.items()
        for metric in plan.metrics
    }
    cells = [judged[metric, name] for metric in plan.metrics for name in plan.attacks]
    metrics = [metric_record(named, views[name]) for name, named in plan.metrics.items()]
    tables = [build_table(spec, metrics, cells) for spec in setup.suite.spec.tables]
    length = {str(blueprint.anchor.length.unit): blueprint.anchor.length.size}
    return Result(
        name=setup.suite.name,
        command=command,
        suite=_resolved(setup) | {"length": length},
        versions={"python": platform.python_version()}
        | {n: metadata.version(n) for n in _LIBRARIES},
        data=DataRecord(label=setup.corpus.label, hash=setup.corpus.hash, ids=table.ids),
        seed=blueprint.seed,
        folds=blueprint.anchor.most_folds,
        length=length,
        anchor=blueprint.anchor.kind,
        thresholds=blueprint.thresholds,
        notes=setup.notes,
        warnings=setup.warnings,
        metrics=metrics,
        attacks=[_attack_record(attack) for attack in plan.attacks.values()],
        penalties=[
            PenaltyRecord(
                name=name,
                signature=named.penalty.signature,
                description=named.description,
                built_in=is_ours("penalties", named.penalty.use),
                notes=sorted(note for penalty, note in table.notes if penalty == name),
            )
            for name, named in plan.penalties.items()
        ],
        cells=cells,
        tables=[table for table in tables if table.columns and table.rows],
    )


def _resolved(setup: Setup) -> dict[str, Any]:
    """Return the suite with its defaults filled in and its groups expanded."""
    plan, spec = setup.plan, setup.suite.spec
    plugins = {"metrics", "attacks", "penalties", "data"}
    attacks = {attack.entry.name: attack.entry.written() for attack in plan.attacks.values()}
    return spec.model_dump(mode="json", exclude=plugins, exclude_none=True) | {
        "name": setup.suite.name,
        "data": spec.data.model_dump(mode="json", exclude_defaults=True),
        "metrics": [named.entry.written() for named in plan.metrics.values()],
        "attacks": list(attacks.values()),
        "penalties": [entry.written() for entry in setup.suite.penalties],
    }


def _attack_record(attack: Attack) -> AttackRecord:
    declared = attack.declared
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
        advisory=declared.advisory,
        built_in=is_ours("attacks", attack.use),
    )
