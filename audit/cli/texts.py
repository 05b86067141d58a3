"""`audit score` and `audit attack`."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, TypeGuard

import typer

from audit.cli import arguments
from audit.cli.streams import emit, note, say
from audit.core.errors import AuditError
from audit.core.helpers.secrets import redactor
from audit.core.helpers.terminal import printable
from audit.core.types import Failure

if TYPE_CHECKING:
    from audit.commands.score_rows import ScoredOutput
    from audit.suite.resolve.metrics import NamedMetric


def score(
    data: arguments.Data,
    metric: arguments.Metrics,
    language: arguments.Language = None,
    limit: arguments.Limit = None,
    as_json: arguments.AsJson = False,
) -> int:
    """Score each row's candidate, or else each of its systems' outputs."""
    from audit.commands.score_rows import score_rows

    language = arguments.language_of(language)
    with (
        arguments.corpus_of(data, limit=limit, need_candidate=True) as corpus,
        arguments.metrics_of(metric, corpus, language) as metrics,
    ):
        failures: dict[str, list[tuple[str, Failure]]] = {}

        def watched() -> Iterator["ScoredOutput"]:
            for row in score_rows(
                corpus, metrics, language=language or "", warn=lambda w: note(f"warning: {w}")
            ):
                for name, value in row.scores.items():
                    if isinstance(value, Failure):
                        failures.setdefault(name, []).append((row.id, value))
                yield row

        first = corpus[0]
        named = 0 if first.candidate is not None else 1 + max(map(len, first.systems))
        width = min(40, max(4, *map(len, corpus.ids))) + named
        emit(map(_json_line, watched()) if as_json else _table(watched(), width, metrics))
    for name, failed in failures.items():
        id_, why = failed[0][0], failed[0][1].message
        note(f"warning: '{name}' failed on {len(failed)} rows, first on '{id_}': {why}")
    return 3 if failures else 0


def _json_line(row: "ScoredOutput") -> str:
    scores = {name: score if _is_number(score) else None for name, score in row.scores.items()}
    system = {} if row.system is None else {"system": row.system}
    return json.dumps({"id": row.id, **system, "scores": scores}) + "\n"


def _is_number(score: float | Failure) -> TypeGuard[float]:
    """Say whether a metric neither failed on a text nor left it out."""
    return not (isinstance(score, Failure) or math.isnan(score))


def _table(
    rows: Iterator["ScoredOutput"], width: int, metrics: Sequence["NamedMetric"]
) -> Iterator[str]:
    from statistics import fmean

    names = [named.name for named in metrics]
    kept: dict[str | None, list[list[float]]] = defaultdict(lambda: [[] for _ in names])

    def line(label: str, system: str | None, cells: Sequence[str]) -> str:
        padded = [cell.rjust(max(9, len(name))) for cell, name in zip(cells, names, strict=True)]
        label = label if system is None else f"{label} {system}"
        return printable("  ".join([label.ljust(width), *padded]).replace("\n", "\\n")) + "\n"

    yield line("id", None, names)
    for id_, system, scores in rows:
        cells = []
        for values, score in zip(kept[system], scores.values(), strict=True):
            values += [score] if _is_number(score) else []
            failed = "failed" if isinstance(score, Failure) else "-"
            cells.append(f"{score:.5f}" if _is_number(score) else failed)
        yield line(id_, system, cells)
    for system, columns in kept.items():
        yield line("mean", system, [f"{fmean(each):.5f}" if each else "-" for each in columns])
    yield "\n"
    hide = redactor([named.entry.written() for named in metrics])
    yield from (printable(hide(f"{m.name}: {m.signature}")) + "\n" for m in metrics)


def attack(
    name: Annotated[str, typer.Argument(metavar="A", help="An attack, a group or an entry.")],
    data: arguments.Data,
    size: Annotated[
        int | None, typer.Option("--bytes", min=1, max=1_000_000, metavar="N", help="The length.")
    ] = None,
    words: Annotated[
        int | None, typer.Option(min=1, max=100_000, metavar="N", help="The length, in words.")
    ] = None,
    task: arguments.TaskName = None,
    honest: arguments.Honest = None,
    frame: arguments.FrameTemplate = None,
    language: arguments.Language = None,
    seed: arguments.Seed = None,
    limit: arguments.Limit = None,
    sample: arguments.SampleSize = None,
    as_json: arguments.AsJson = False,
) -> int:
    """Show an attack's texts."""
    from audit.engine.messages import Messages
    from audit.engine.setup import set_up
    from audit.engine.texts.preview import preview
    from audit.suite.loading import load_suite

    if size and words:
        raise AuditError("give --bytes or --words, not both")
    listed = arguments.entry_of(name, "the attack")
    # The texts are those of a run whose metric is scored elsewhere, so that none is called.
    attacks = [arguments.yaml_value(name, "the attack")]
    overrides = arguments.overrides_of(
        locals(), metrics=["imported"], attacks=attacks, penalties=[]
    )
    length = {"bytes": size} if size else {"words": words} if words else None
    suite = load_suite({"length": length, "systems": False}, overrides)
    missing: Counter[tuple[str, str]] = Counter()
    crashed = False
    with set_up(suite, messages := Messages(note), source_only=True) as setup:
        messages.start(setup.first_lines(calls_metrics=False))
        for made_by, id_, output, texts in preview(setup.groups[0]):
            crashed |= bool(output.crash)
            if output.crash or not texts:
                why = output.crash.message if output.crash else output.reason
                state = "crashed on" if output.crash else "is not-applicable to"
                missing[f"'{made_by}' {state}", why or "the attack changed nothing"] += 1
            label = {} if made_by == listed.name else {"attack": made_by}
            for text in texts:
                if as_json:
                    emit([json.dumps({"id": id_, **text, **label}) + "\n"])
                    continue
                say(" ".join([id_, *label.values()]))
                for key in reversed(text):
                    say(text[key], indent=12, label=f"  {key}:")
                say()
    for (what, why), count in missing.items():
        note(f"{what} {count} of the items: {why}")
    return 3 if crashed else 0
