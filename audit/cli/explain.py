"""`audit explain`."""

import dataclasses
import json
import math
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from audit.cli import arguments
from audit.cli.streams import emit, say
from audit.core.errors import AuditError
from audit.core.types import Assessment, Case, Context, Length

_MOST_SPANS = 8
_SHOWN = 100


def explain(
    text: Annotated[str, typer.Argument(help="The text, its file, or - for standard input.")],
    source: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A source document. Repeatable.")
    ] = None,
    reference: Annotated[
        list[str] | None, typer.Option(metavar="R", help="A reference or its file. Repeatable.")
    ] = None,
    penalty: arguments.Penalties = None,
    as_json: arguments.AsJson = False,
) -> None:
    """Show each penalty's factor for a text, and the words that caused it."""
    from audit.data import read_text
    from audit.suite.resolve.penalties import PenaltyBuilder
    from audit.tasks import TASKS

    def given(value: str) -> str:
        return read_text(Path(value)) if os.path.isfile(value) else value  # noqa: PTH113

    case = Case(
        candidate=sys.stdin.buffer.read().decode(errors="replace") if text == "-" else given(text),
        references=tuple(map(given, reference or ())),
        source=tuple(map(read_text, source or ())),
    )
    for what, texts, megabytes in (
        ("a text or reference", (case.candidate, *case.references), 1),
        ("a source", (case.source_text,), 20),
    ):
        if max(map(Length(0).of, texts)) > megabytes * 1_000_000:
            raise AuditError(f"{what} is limited to {megabytes} MB")
    builder = PenaltyBuilder(Context())
    built = [
        builder.build(arguments.entry_of(p, "--penalty"))
        for p in penalty or TASKS["summary"].penalties
    ]
    found = {named.name: named.penalty.assess([case])[0] for named in built}
    if as_json:
        emit(json.dumps({"penalty": n, **dataclasses.asdict(a)}) + "\n" for n, a in found.items())
        return
    indent = max(map(len, [*found, "all"])) + 2
    for name, assessment in found.items():
        _show(name, assessment, case.candidate, indent)
    say(f"{math.prod(a.factor for a in found.values()):.3f}", indent=indent, label="all")


def _show(name: str, found: Assessment, text: str, indent: int) -> None:
    terms = ", ".join(f"{term} {value:.3g}" for term, value in found.terms.items())
    say(f"{found.factor:.3f}" + (f"  ({terms})" if terms else ""), indent=indent, label=name)
    for span in found.spans[:_MOST_SPANS]:
        words = " ".join(text[span.start : span.end].split())
        words = words if len(words) <= _SHOWN else words[:_SHOWN] + " ..."
        say(f'"{words}"' + (f": {span.note}" if span.note else ""), indent=indent)
    if len(found.spans) > _MOST_SPANS:
        say(f"and {len(found.spans) - _MOST_SPANS} more places", indent=indent)
    for line in found.notes:
        say(line, indent=indent)
