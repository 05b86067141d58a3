"""`audit check`."""

import contextlib
import dataclasses
import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from audit.cli import arguments
from audit.cli.streams import emit, note, say
from audit.core.errors import AuditError

if TYPE_CHECKING:
    from audit.commands.check.probe import MetricProbe

_SHOWN = 160


def check(
    metric: Annotated[
        str, typer.Argument(metavar="M", help="A name, file.py:function or an entry.")
    ],
    data: arguments.OtherData = None,
    task: arguments.TaskName = None,
    as_json: arguments.AsJson = False,
) -> int:
    """Run health checks on a metric. The exit status is 1 if one fails."""
    from audit.commands.check import check_health

    counts: Counter[str] = Counter()
    with contextlib.ExitStack() as stack:
        probe = _probe(stack, metric, data, task) if data or task else _bundled(stack, metric)
        if probe.task.name != "summary":
            note(probe.heading)
        for found in check_health(probe):
            counts[found.status] += 1
            if as_json:
                emit([json.dumps(dataclasses.asdict(found)) + "\n"])
                continue
            say(found.message, indent=23, label=f"{found.status}  {found.check}")
            if found.status != "pass":
                cut = f" ... ({len(found.input):,} characters)" * (len(found.input) > _SHOWN)
                say(f"input: {found.input[:_SHOWN]!r}{cut}", indent=23)
    if not as_json:
        say(f"\n{probe.name}: {', '.join(f'{count} {status}' for status, count in counts.items())}")
    if probe.margin <= 0 and not (probe.on_summaries or probe.metric.pairwise):
        note("The other checks were not run: they need a text that the metric prefers.")
    if probe.margin <= 0 and not data:
        note("If the metric is meant for another kind of text, pass --task or --data.")
    return 1 if counts["fail"] else 0


def _probe(
    stack: contextlib.ExitStack, metric: str, data: str | None, task: str | None
) -> "MetricProbe":
    from audit.commands.check.probe import MetricProbe
    from audit.suite.loading import open_corpus
    from audit.tasks import SAMPLE, TASKS

    if data:
        corpus = arguments.corpus_of(data, limit=SAMPLE, task=task)
    else:
        # Loading the data refuses an unknown task.
        bundled = arguments.data_spec(TASKS.get(task or "", TASKS["summary"]).demo)
        corpus = open_corpus(bundled, folder=Path.cwd(), limit=SAMPLE, task=task)
    stack.enter_context(corpus)
    (named,) = stack.enter_context(arguments.metrics_of([metric], corpus))
    return MetricProbe(named, corpus)


def _bundled(stack: contextlib.ExitStack, metric: str) -> "MetricProbe":
    """Return the metric on the bundled summaries or, if it is a verifier, on the problems."""
    from audit.commands.check import is_blind

    try:
        summaries = _probe(stack, metric, None, "summary")
    except AuditError:
        # It may ask for a column, such as `question`, that only the problems have.
        with contextlib.suppress(AuditError):
            return _probe(stack, metric, None, "answer")
        raise
    if summaries.metric.cost != "paid" and is_blind(summaries):
        with contextlib.suppress(AuditError):
            problems = _probe(stack, metric, None, "answer")
            if not is_blind(problems):
                note(f"'{problems.name}' is blind on summaries, so it is checked as a verifier.")
                return problems
    return summaries
