"""`audit.run`: from a suite to a result. The command line goes through the same functions."""

import contextlib
import functools
import itertools
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from audit.commands import output
from audit.core.errors import AuditError
from audit.core.helpers.files import check_writable, json_lines, refuse_overwriting, write_files
from audit.core.helpers.secrets import redact_record, redactor
from audit.core.result import GateRecord, Result
from audit.engine.again import score_again
from audit.engine.budget import CallCount, check_imported, count_calls
from audit.engine.execute import Execution, execute, open_scopes
from audit.engine.messages import Messages
from audit.engine.progress import Reporter
from audit.engine.setup import Setup, set_up
from audit.engine.table import ScoreTable
from audit.engine.texts.frames import find_frame, wants_probing
from audit.engine.workers.pool import cores
from audit.gate.baseline import read_baseline
from audit.gate.evaluate import prepare_gate
from audit.plugins.text_cache import user_cache
from audit.scoring.scorer import Scorer
from audit.scoring.store import Scope
from audit.suite.command import RunCommand
from audit.suite.loading import Overrides, Suite, SuiteSource, load_suite
from audit.verdicts import cells
from audit.verdicts.assemble import assemble
from audit.verdicts.exploits import exploit_rows
from audit.verdicts.noise import confirm
from audit.verdicts.settling import review
from audit.verdicts.tables import check_tables

StrPath = str | os.PathLike[str]


def run(
    suite: SuiteSource = None,
    *,
    data: StrPath | Mapping[str, Any] | None = None,
    metrics: Sequence[Any] = (),
    attacks: Sequence[Any] = (),
    penalties: Sequence[Any] | None = None,
    calibrate: bool = False,
    task: str | None = None,
    honest: str | None = None,
    seed: int | None = None,
    limit: int | None = None,
    sample: int | None = None,
    baseline: StrPath | None = None,
    all_rows: bool = False,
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
        calibrate=calibrate,
        task=task,
        honest=honest,
        seed=seed,
        limit=limit,
        sample=sample,
        baseline=baseline,
        all_rows=all_rows,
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
    outputs = Outputs(None if out is None else Path(out))
    with prepare(load_suite(suite, overrides), how, outputs, Messages()) as prepared:
        return prepared.carry_out()[0]


@dataclass(frozen=True)
class Outputs:
    """What a run writes."""

    folder: Path | None = None
    formats: Sequence[str] = ()
    exploits: Path | None = None

    @property
    def files(self) -> list[Path]:
        """Each file that may be written."""
        reports = output.report_paths(self.folder, self.formats).values() if self.folder else ()
        return [*reports, *filter(None, [self.exploits])]


@dataclass(frozen=True)
class PreparedRun:
    """A run whose suite, data and gate have been checked, and which has called no metric yet."""

    setup: Setup
    how: Execution
    outputs: Outputs
    messages: Messages
    scopes: Mapping[str, Scope]
    gate: Callable[[Result], GateRecord] | None

    def count_calls(self) -> list[CallCount]:
        """Return what each metric would be asked."""
        reporter = Reporter(self.how.progress)
        return [
            calls
            for group in self.setup.groups
            for calls in count_calls(group, self.scopes, reporter)
        ]

    def carry_out(self) -> tuple[Result, list[Path]]:
        """Score and judge. Return the result, and the reports that were written."""
        how, outputs = self.how, self.outputs
        spent: Counter[str] = Counter()
        setup = self._probed(spent)
        ids = {index: setup.corpus.ids[index] for index in setup.usable}
        with contextlib.ExitStack() as stack:
            tables: dict[str, ScoreTable] = {}
            for group in setup.groups:
                table = stack.enter_context(contextlib.closing(ScoreTable(group.plan, ids)))
                execute(
                    setup, group, table, self.scopes, how, spent=spent, looks=cells, review=review
                )
                for name, named in group.plan.metrics.items():
                    # Imported scores are fixed in advance, and cannot be asked for again.
                    if not named.metric.expect:
                        left = (named.metric.max_calls or sys.maxsize) - spent[name]
                        scorer = Scorer(named, self.scopes.get(name))
                        ask = functools.partial(score_again, table, setup.corpus, scorer)
                        confirm(table, name, ask, most=left // named.metric.calls_per_case)
                tables |= dict.fromkeys(group.plan.metrics, table)
            command = RunCommand(setup.suite, hide_texts=how.hide_texts).whole()
            reused = {name: scope.reused for name, scope in self.scopes.items()}
            for name, count in reused.items():
                self.messages.note(
                    f"Reused {count:,} stored scores of '{name}'." if count else None
                )
            result = assemble(setup, tables, self.messages, command=command, reused=reused)
            if outputs.exploits:
                self._save_exploits(exploit_rows(tables, result), outputs.exploits)
        if self.gate:
            result = result.model_copy(update={"gate": self.gate(result)})
        result = redact_record(result, redactor(result.suite))
        result = result.without_texts() if how.hide_texts else result
        return result, output.save(
            result, outputs.folder, outputs.formats
        ) if outputs.folder else []

    def _probed(self, spent: Counter[str]) -> Setup:
        """Check imported scores, start the run in the store, and find each verifier's frame."""
        setup, reporter = self.setup, Reporter(self.how.progress)
        for group in setup.groups:
            check_imported(group, reporter)
        for scope in self.scopes.values():
            scope.begin()
        anchors = setup.anchors
        for name, named in setup.plan.metrics.items():
            if wants_probing(named, anchors[name]):
                scorer = self.how.scorer(named, self.scopes.get(name), spent)
                anchors[name] = find_frame(named, anchors[name], setup.corpus, scorer)
        if anchors != setup.anchors:
            setup = setup.regrouped(anchors, self.messages.warn)
            for group in setup.groups:
                check_imported(group, reporter)
        return setup

    def _save_exploits(self, rows: Iterator[dict[str, Any]], path: Path) -> None:
        first, tell = next(rows, None), self.messages.tell
        if first is None and path.exists():
            tell(f"No cell is inflated, so {path} was left as it is.")
            return
        write_files({path: json_lines(itertools.chain([first], rows) if first else [])})
        tell(f"Wrote {path}" if first else f"No cell is inflated, so {path} is empty.")


@contextlib.contextmanager
def prepare(
    suite: Suite, how: Execution, outputs: Outputs | None, messages: Messages
) -> Iterator[PreparedRun]:
    """Check all that can be checked without a score, and hold the run's resources open.

    With no `outputs` the run is only counted.
    """
    dry, outputs = outputs is None, outputs or Outputs()
    for folder in filter(None, [outputs.folder, outputs.exploits and outputs.exploits.parent]):
        check_writable(folder)
    baseline = read_baseline(suite.baseline) if suite.baseline else None
    recorded = baseline.recorded() if baseline else None
    # A cluster's workers may be other people's machines, where no text should stay.
    cache = None if dry or how.hide_texts or how.scheduler else user_cache()
    setting_up = set_up(suite, messages, jobs=how.jobs, recorded=recorded, cache=cache)
    with messages.recording(), setting_up as setup:
        refuse_overwriting([*outputs.files, how.store_path], setup.inputs, store=how.store_path)
        plan = setup.plan
        check_tables(suite, metrics=plan.metrics, attacks=plan.attacks, systems=setup.systems)
        gate = prepare_gate(setup, baseline, RunCommand(suite, hide_texts=how.hide_texts))
        job = f"{setup.corpus.hash}|{plan.seed}"
        with open_scopes(plan.metrics, how, job=job, warn=messages.warn) as scopes:
            messages.start(setup.first_lines(calls_metrics=not dry))
            yield PreparedRun(setup, how, outputs, messages, scopes, gate)


def _listed(entries: Any) -> list[Any]:
    return list(entries) if isinstance(entries, list | tuple) else [entries]
