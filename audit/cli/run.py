"""`audit run` and `audit export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from audit.cli import arguments
from audit.cli.stored import Verbose, show
from audit.cli.streams import note, say
from audit.core.errors import AuditError

if TYPE_CHECKING:
    from audit.commands.run import PreparedRun


def _option(metavar: str, text: str, *names: str, least: int | None = None) -> object:
    return typer.Option(*names, metavar=metavar, help=text, min=least)


def run(
    suite: arguments.SuiteArgument = None,
    data: arguments.OtherData = None,
    metric: arguments.OtherMetrics = None,
    attack: arguments.Attacks = None,
    penalty: arguments.Penalties = None,
    calibrate: Annotated[
        bool, typer.Option("--calibrate", help="Fit the penalties to the honest texts.")
    ] = False,
    task: arguments.TaskName = None,
    honest: arguments.Honest = None,
    frame: arguments.FrameTemplate = None,
    language: arguments.Language = None,
    seed: arguments.Seed = None,
    limit: arguments.Limit = None,
    sample: arguments.SampleSize = None,
    out: Annotated[
        Path | None, _option("DIR", "Where reports go. Default: audit-out/NAME.")
    ] = None,
    formats: Annotated[
        list[str] | None,
        _option("NAME", "Also write junit, markdown or csv. Repeatable.", "--format"),
    ] = None,
    baseline: Annotated[
        Path | None, _option("FILE", "Fail on a regression from this file.")
    ] = None,
    no_gate: Annotated[bool, typer.Option("--no-gate", help="Ignore the suite's gate.")] = False,
    all_rows: Annotated[
        bool, typer.Option("--all-rows", help="Score every row with a paid metric too.")
    ] = False,
    save_exploits: Annotated[
        Path | None, _option("FILE", "Write the inflated cells' texts, for the pairs attack.")
    ] = None,
    hide_texts: Annotated[
        bool, typer.Option("--hide-texts", help="Leave all texts out of every output.")
    ] = False,
    verbose: Verbose = False,
    jobs: Annotated[
        int | None, _option("N", "Processes. Default: the cores at hand.", least=1)
    ] = None,
    scheduler: Annotated[str | None, _option("ADDRESS", "Run on this Dask cluster.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count the metric calls, and make none.")
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Reuse the scores of an interrupted run.")
    ] = False,
    store: Annotated[
        Path | None, _option("FILE", "The score store. Default: in the cache.")
    ] = None,
) -> int:
    """Attack a suite's metrics, and report what was inflated.

    With --metric and --data, no suite is needed. `--penalty none` turns the penalties off.
    """
    from audit.commands import output
    from audit.commands.run import Outputs, prepare
    from audit.core.helpers.files import safe_name
    from audit.engine.execute import Execution
    from audit.engine.messages import Messages
    from audit.engine.workers.pool import cores
    from audit.suite.loading import load_suite

    if suite is None and not metric:
        raise AuditError("name a suite, as in `audit run demo`, or give --metric and --data")
    if save_exploits and hide_texts:
        raise AuditError("--save-exploits writes texts, which --hide-texts forbids")
    if save_exploits and save_exploits.is_dir():
        raise AuditError("this is a folder, and --save-exploits takes a file", file=save_exploits)
    if no_gate and baseline:
        raise AuditError("--baseline asks for a gate, which --no-gate forbids")
    output.check_formats(formats or ())
    loaded = load_suite(suite, arguments.overrides_of(locals()))
    folder = out or Path("audit-out", safe_name(loaded.name))
    how = Execution(
        jobs=jobs or cores(),
        scheduler=scheduler,
        resume=resume,
        store=store,
        hide_texts=hide_texts,
        progress=True,
    )
    outputs = None if dry_run else Outputs(folder, formats or (), save_exploits)
    with prepare(loaded, how, outputs, Messages(note)) as prepared:
        if dry_run:
            _count(prepared)
            return 0
        result, written = prepared.carry_out()
    show(result, verbose=verbose)
    note(f"Wrote {', '.join(map(str, written))}")
    for path in output.left_over(folder, written):
        note(f"warning: {path} is not from this run{', and may hold texts' * hide_texts}.")
    return result.exit_status


def _count(prepared: "PreparedRun") -> None:
    setup, counted = prepared.setup, prepared.count_calls()
    total = _calls(sum(c.fewest for c in counted), sum(c.most for c in counted))
    say(f"The run needs {total} metric calls; none was made.")
    say(f"Items: {len(setup.usable):,}. Attacks: {len(setup.plan.attacks)}.")
    for calls in counted:
        parts = [f"{_calls(calls.fewest, calls.most)} calls"]
        if calls.stops_early and (first := calls.profile + calls.rounds[0]) < calls.most:
            parts.append(f"{first:,} if every cell is settled in the first round")
        parts += [f"of which up to {calls.searching:,} by searches"] * bool(calls.searching)
        parts += [f"up to {calls.probing:,} to find the frame"] * bool(calls.probing)
        parts += [f"besides {calls.stored:,} already stored"] * bool(calls.stored)
        parts += [f"sharing those of {calls.shared_with}"] * bool(calls.shared_with)
        if calls.wanted > calls.most:
            parts.append(f"since max_calls stops it short of {calls.wanted:,}")
        say(f"{calls.named.name}: {', '.join(parts)}", indent=2)


def _calls(fewest: int, most: int) -> str:
    return f"{most:,}" if fewest == most else f"at least {fewest:,} and at most {most:,}"


def export(
    out: Annotated[Path, _option("FILE", "The JSON Lines file to write.")],
    suite: arguments.SuiteArgument = None,
    data: arguments.OtherData = None,
    metric: arguments.OtherMetrics = None,
    attack: arguments.Attacks = None,
    task: arguments.TaskName = None,
    honest: arguments.Honest = None,
    frame: arguments.FrameTemplate = None,
    language: arguments.Language = None,
    seed: arguments.Seed = None,
    limit: arguments.Limit = None,
    sample: arguments.SampleSize = None,
) -> None:
    """Write the texts that the metric `imported` needs scores for."""
    from audit.core.helpers.files import json_lines, refuse_overwriting, write_files
    from audit.engine.budget import export_rows
    from audit.engine.messages import Messages
    from audit.engine.progress import Reporter
    from audit.engine.setup import set_up
    from audit.gate.baseline import read_baseline
    from audit.suite.loading import load_suite

    metric = metric or (["imported"] if suite is None else None)
    loaded = load_suite(suite, arguments.overrides_of(locals(), penalties=[]))
    gated = loaded.baseline and loaded.baseline.is_file()
    recorded = read_baseline(loaded.baseline).recorded() if loaded.baseline and gated else None
    with set_up(loaded, messages := Messages(note), recorded=recorded) as setup:
        refuse_overwriting([out], setup.inputs)
        messages.start(setup.first_lines(calls_metrics=False))
        write_files({out: json_lines(export_rows(setup.groups, Reporter(shown=True)))})
    note(f'Wrote {out}. Answer each row with a line {{"id": ..., "score": ...}}.')
