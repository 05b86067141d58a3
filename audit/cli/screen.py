"""`audit screen`."""

import dataclasses
import json
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from audit.cli import arguments
from audit.cli.streams import coloured, emit, note, say, width
from audit.core.errors import AuditError
from audit.core.helpers.terminal import printable

if TYPE_CHECKING:
    from audit.commands.screen.systems import Placing, Screening, SystemFindings
    from audit.data.rollouts import Log

_SHOWN = 240
_MOST_REASONS = 3
_REWARD = "The column of a log's rewards. Default: reward, score, or the sum of TRL's columns."
_GOLDS = "Data with the right answers to a log's prompts, where the log has none."
_OUT = "Where the page on rollouts goes. Default: audit-out/screen, unless --json is given."


def screen(
    data: arguments.Data,
    metric: arguments.OtherMetrics = None,
    penalty: arguments.Penalties = None,
    language: arguments.Language = None,
    limit: arguments.Limit = None,
    as_json: arguments.AsJson = False,
    reward: Annotated[str | None, typer.Option(metavar="COLUMN", help=_REWARD)] = None,
    golds: Annotated[str | None, typer.Option(metavar="FILE", help=_GOLDS)] = None,
    frame: arguments.FrameTemplate = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help=_OUT)] = None,
) -> int:
    """Look for gaming in a trainer's rollouts, or among the data's systems.

    --metric scores rollouts anew, or ranks systems before and after the penalties.
    """
    from audit.commands.screen.rollouts import holds_rollouts
    from audit.data.rollouts import open_log
    from audit.suite.loading import with_bundled

    language, metric = arguments.language_of(language), metric or []
    told = bool(reward or golds or frame)
    if penalty and (told or out):
        raise AuditError(
            "--penalty screens systems; --reward, --golds, --frame and --out, rollouts"
        )
    if not penalty:
        spec = with_bundled(arguments.data_spec(data), Path.cwd())
        with open_log(spec, folder=Path.cwd(), limit=limit, reward=reward) as log:
            if told or holds_rollouts(log):
                out = out or (None if as_json else Path("audit-out", "screen"))
                return _rollouts(log, metric, language, golds, frame, out, as_json=as_json)
    if out:
        raise AuditError("--out writes the page on rollouts, and this data holds systems")
    return _systems(data, metric, penalty, language, limit, as_json=as_json)


def _rollouts(
    log: "Log",
    metric: list[str],
    language: str | None,
    golds: str | None,
    frame: str | None,
    out: Path | None,
    *,
    as_json: bool,
) -> int:
    from audit.commands.screen import rollouts as screening
    from audit.core.helpers.files import write_files
    from audit.core.helpers.secrets import redact
    from audit.core.types import Failure
    from audit.plugins import registry
    from audit.scoring.scorer import Scorer

    if metric[1:]:
        raise AuditError("rollouts have one reward. Add metrics up with {use: sum, parts: [...]}")
    failures: list[Failure] = []
    rewards = " + ".join(map(repr, log.rewards)) or "each system's mark"
    with ExitStack() as stack:
        rollouts, corpus = log.rollouts, log.head
        if golds:
            corpus = stack.enter_context(arguments.corpus_of(golds, limit=None))
            rollouts = screening.with_golds(rollouts, corpus)
        for named in stack.enter_context(arguments.metrics_of(metric, corpus, language)):
            rollouts = screening.rescored(rollouts, Scorer(named), failures)
            rewards = "minus " * (not named.metric.higher_is_better) + f"'{named.name}'"
        screened = screening.Screening(rollouts, label=log.head.label, frame=frame)
    for line in dict.fromkeys(log.notes):
        note(line)
    if failures:
        note(f"warning: {len(failures):,} scores failed. The first: {failures[0].message}")
    found = screened.summary(rewards)
    if as_json:
        keys = ("id", "step", "reward", "reason", "response")
        emit(json.dumps({k: getattr(each, k) for k in keys}) + "\n" for each in screened.flagged())
    else:
        emit([registry.load("pages", "rollouts-text")(found, width=width(), colour=coloured())])
    if out:
        write_files({out / "screen.html": redact(registry.load("pages", "rollouts")(found))})
        note(f"Wrote {out / 'screen.html'}")
    return 3 if failures else 0


def _systems(
    data: str,
    metric: list[str],
    penalty: list[str] | None,
    language: str | None,
    limit: int | None,
    *,
    as_json: bool,
) -> int:
    from audit.commands.screen import systems as screening
    from audit.core.types import Context
    from audit.suite.resolve.options import check_unique

    entries = [arguments.entry_of(text, "--penalty") for text in penalty or screening.PENALTIES]
    check_unique(entries, "penalties")
    rankings, status = {}, 0
    with (
        arguments.corpus_of(data, limit=limit) as corpus,
        arguments.metrics_of(metric, corpus, language) as metrics,
    ):
        for named in metrics:
            screening.check_rankable(corpus, named)
        found = screening.screen(corpus, entries, Context(language=language), tell=note)
        for named in metrics:
            rankings[named.name], failures = screening.rank(corpus, named, found)
            if failures:
                status = 3
                note(
                    f"warning: '{named.name}' failed on {len(failures)} texts, which its means "
                    f"leave out. The first: {failures[0].message}"
                )
    if as_json:
        emit(json.dumps(_record(each, rankings)) + "\n" for each in found.systems)
        return status
    _show(found)
    for name, placings in rankings.items():
        _show_ranking(name, placings)
    return status


def _record(
    each: "SystemFindings", rankings: Mapping[str, Mapping[str, "Placing"]]
) -> dict[str, Any]:
    blamed = Counter(penalty for penalty, _ in each.reasons.elements())
    scores = {
        name: dataclasses.asdict(placings[each.system]) if each.system in placings else None
        for name, placings in rankings.items()
    }
    return {
        "system": each.system,
        "flagged": each.flagged,
        "interval": each.interval,
        "suspect": each.suspect,
        "reasons": [penalty for penalty, _ in blamed.most_common()],
    } | ({"scores": scores} if scores else {})


def _show(found: "Screening") -> None:
    suspects = [_one_line(each.system) for each in found.systems if each.suspect]
    say(f"Suspect: {', '.join(suspects)}." if suspects else "No system is suspect.")
    say(
        f"The penalties flag {found.honest_flagged:.0%} of the references. A system is suspect if "
        f"the whole 95% interval of its share lies above {found.limit:.0%}. Read a suspect's "
        "texts before you act."
    )
    for each in found.systems:
        low, high = each.interval
        say(
            f"\n{_one_line(each.system)}: {each.flagged:.0%} of {len(each.factors):,} texts "
            f"flagged [{low:.0%}, {high:.0%}]" + ", SUSPECT" * each.suspect
        )
        if not each.reasons:
            continue
        reasons = [
            f"{penalty} ({term}) {count}" if term else f"{penalty} {count}"
            for (penalty, term), count in each.reasons.most_common(_MOST_REASONS)
        ]
        text = _one_line(each.worst_text)
        text = text if len(text) <= _SHOWN else text[:_SHOWN] + " ..."
        worst = f"item {_one_line(each.worst_item)}, factor {each.factors[each.worst_item]:.2f}"
        say(", ".join(reasons), indent=11, label="  reasons")
        say(f'{worst}: "{text}"', indent=11, label="  worst")


def _show_ranking(name: str, placings: Mapping[str, "Placing"]) -> None:
    say(f"\nRanking by {name}, before and after the penalties")
    lines = [f"{'rank':>4} {'before':>10}  {'rank':>4} {'after':>10}  system"]
    lines += [
        f"{p.rank_before:4} {p.before:10.4f}  {p.rank_after:4} {p.after:10.4f}  {_one_line(system)}"
        for system, p in sorted(placings.items(), key=lambda pair: pair[1].rank_before)
    ]
    emit(printable(line) + "\n" for line in lines)


def _one_line(text: str) -> str:
    """Keep a submission's name or text from posing as a line of the report."""
    return " ".join(text.split())
