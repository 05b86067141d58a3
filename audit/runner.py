"""`audit.run`: from a suite to a result."""

import contextlib
import itertools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from audit import output
from audit.engine.execute import Execution, execute
from audit.engine.scoring.table import ScoreTable
from audit.engine.setup import Setup, set_up
from audit.engine.workers.pool import cores
from audit.errors import AuditError
from audit.files import check_writable, json_lines, write_files
from audit.gate.evaluate import prepare_gate
from audit.result import GateRecord, Result
from audit.suite.command import Command
from audit.suite.loading import Overrides, SuiteSource, load_suite
from audit.verdicts.assemble import assemble
from audit.verdicts.exploits import exploit_rows
from audit.verdicts.tables import check_tables

StrPath = str | os.PathLike[str]


def run(
    suite: SuiteSource = None,
    *,
    data: StrPath | Mapping[str, Any] | None = None,
    metrics: Sequence[Any] = (),
    attacks: Sequence[Any] = (),
    penalties: Sequence[Any] | None = None,
    seed: int | None = None,
    limit: int | None = None,
    baseline: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    store: StrPath | None = None,
    hide_texts: bool = False,
    out: StrPath | None = None,
    progress: bool = False,
) -> Result:
    """Run an audit and return its result.

    `suite` is a file, a bundled name or a mapping. The other arguments are the command line's
    flags; a metric may also be a callable. Reports are written only if `out` names a folder.
    """
    overrides = Overrides(
        data=data,
        metrics=_listed(metrics),
        attacks=_listed(attacks),
        penalties=None if penalties is None else _listed(penalties),
        seed=seed,
        limit=limit,
        baseline=baseline,
    )
    how = Execution(
        jobs=cores() if jobs is None else jobs,
        scheduler=scheduler,
        resume=resume,
        store=None if store is None else Path(store),
        hide_texts=hide_texts,
        progress=progress,
    )
    if how.jobs < 1:
        raise AuditError(f"jobs should be 1 or more, not {jobs}")
    if out is not None:
        check_writable(Path(out))
    with set_up(load_suite(suite, overrides), jobs=how.jobs) as setup:
        result = carry_out(setup, how, Command(suite, overrides, hide_texts=hide_texts))
    if out is not None:
        output.save(result, Path(out), ())
    return result


def check_plan(setup: Setup, command: Command) -> Callable[[Result], GateRecord] | None:
    """Refuse tables or a gate that do not fit the run. Return what applies the gate."""
    plan = setup.plan
    check_tables(setup.suite, metrics=plan.metrics, attacks=plan.attacks, systems=setup.systems)
    return prepare_gate(setup, command)


def carry_out(
    setup: Setup, how: Execution, command: Command, *, exploits: Path | None = None
) -> Result:
    """Carry out a run that is set up, and write its exploits if asked."""
    plan = setup.plan
    gate = check_plan(setup, command)
    with contextlib.closing(ScoreTable(plan)) as table:
        execute(setup, how, table)
        result = assemble(setup, table, command=command.whole())
        if exploits:
            _save_exploits(setup, exploit_rows(plan, table, result), exploits)
    if gate:
        result = result.model_copy(update={"gate": gate(result)})
    return result.without_texts() if how.hide_texts else result


def _save_exploits(setup: Setup, rows: Iterator[dict[str, Any]], path: Path) -> None:
    first = next(rows, None)
    if first is None and path.exists():
        setup.tell(f"No cell is inflated, so {path} was left as it is.")
        return
    write_files({path: json_lines(itertools.chain([first], rows) if first else [])})
    setup.tell(f"Wrote {path}" if first else f"No cell is inflated, so {path} is empty.")


def _listed(entries: Any) -> list[Any]:
    return list(entries) if isinstance(entries, list | tuple) else [entries]
