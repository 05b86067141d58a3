"""`audit screen`."""

import dataclasses
import json
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from audit.cli import arguments
from audit.cli.streams import emit, note, say
from audit.core.helpers.terminal import printable

if TYPE_CHECKING:
    from audit.commands.screen.systems import Placing, Screening, SystemFindings

_SHOWN = 240
_MOST_REASONS = 3


def screen(
    data: arguments.Data,
    metric: arguments.OtherMetrics = None,
    penalty: arguments.Penalties = None,
    language: arguments.Language = None,
    limit: arguments.Limit = None,
    as_json: arguments.AsJson = False,
) -> int:
    """Look for gamed submissions among the data's systems.

    With --metric, also rank the systems before and after the penalties.
    """
    from audit.commands.screen import systems as screening
    from audit.core.types import Context
    from audit.suite.resolve.options import check_unique

    language = arguments.language_of(language)
    entries = [arguments.entry_of(text, "--penalty") for text in penalty or screening.PENALTIES]
    check_unique(entries, "penalties")
    rankings, status = {}, 0
    with (
        arguments.corpus_of(data, limit=limit) as corpus,
        arguments.metrics_of(metric or (), corpus, language) as metrics,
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
