"""Arguments that several commands take."""

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from audit.cli.streams import note
from audit.core.errors import AuditError

if TYPE_CHECKING:
    from audit.data import Corpus
    from audit.data.spec import DataSpec
    from audit.suite.entries import Entry
    from audit.suite.loading import Overrides
    from audit.suite.resolve.metrics import NamedMetric

_DATA = "A corpus: a file, a folder, demo, scitldr, dialogsum, or a mapping as YAML text."
_METRIC = "A name, file.py:function, or an entry as YAML text. Repeatable."

SuiteArgument = Annotated[
    str | None, typer.Argument(help="A suite's file, or a bundled name such as demo.")
]
Data = Annotated[str, typer.Option("--data", metavar="FILE", help=_DATA)]
OtherData = Annotated[str | None, typer.Option("--data", metavar="FILE", help=_DATA)]
Metrics = Annotated[list[str], typer.Option("--metric", metavar="M", help=_METRIC)]
OtherMetrics = Annotated[list[str] | None, typer.Option("--metric", metavar="M", help=_METRIC)]
Attacks = Annotated[
    list[str] | None,
    typer.Option("--attack", metavar="A", help="An attack, a group or an entry. Repeatable."),
]
Penalties = Annotated[
    list[str] | None,
    typer.Option("--penalty", metavar="P", help="A penalty or an entry. Repeatable."),
]
TaskName = Annotated[
    str | None,
    typer.Option("--task", metavar="T", help="What a row means. Default: inferred from the data."),
]
Honest = Annotated[
    str | None, typer.Option(metavar="NAME", help="The honest text: a system, lead or reference.")
]
FrameTemplate = Annotated[
    str | None,
    typer.Option("--frame", metavar="TEXT", help="Where an answer goes, as in '#### {answer}'."),
]
Language = Annotated[
    str | None, typer.Option(metavar="CODE", help="The outputs' language. Default: identified.")
]
Seed = Annotated[int | None, typer.Option(min=0, metavar="N", help="The seed of all randomness.")]
Limit = Annotated[int | None, typer.Option(min=1, metavar="N", help="Use the first N items.")]
SampleSize = Annotated[
    int | None, typer.Option("--sample", min=1, metavar="N", help="Use N seeded random items.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]


def yaml_value(text: str, flag: str) -> Any:
    """Read a mapping given as YAML text. Anything else is a name or a path, and stays as it is."""
    from audit.suite.document import parse

    is_mapping = (
        text.lstrip().startswith("{") or text.startswith(("use: ", "path: ")) or "\n" in text
    )
    return parse(text, file=flag)[0] if is_mapping else text


def overrides_of(flags: Mapping[str, Any], **fixed: Any) -> "Overrides":
    """Return the flags that take the place of a suite's keys, with `fixed` on top of them."""
    from audit.suite.loading import Overrides

    names = {field.name for field in dataclasses.fields(Overrides)}
    given = {name: value for name, value in flags.items() if name in names and value is not None}
    if "data" in given:
        given["data"] = yaml_value(given["data"], "--data")
    for flag, name in (("metric", "metrics"), ("attack", "attacks"), ("penalty", "penalties")):
        if texts := flags.get(flag):
            given[name] = [yaml_value(text, f"--{flag}") for text in texts]
    if given.get("penalties") == ["none"]:
        given["penalties"] = []
    return Overrides(**given | fixed)


def language_of(text: str | None) -> str | None:
    """Read the value of `--language`."""
    from audit.suite.model import language_code

    try:
        return text and language_code(text)
    except ValueError as error:
        raise AuditError(f"--language: {error}") from None


def entry_of(text: str, flag: str) -> "Entry":
    """Read a plug-in's entry."""
    from audit.suite.document import Place
    from audit.suite.entries import entry

    return entry(yaml_value(text, flag), folder=Path.cwd(), place=Place(flag))


def data_spec(text: str) -> "DataSpec":
    """Read the value of `--data`."""
    from audit.data.spec import DataSpec
    from audit.suite.document import Place
    from audit.suite.validation import validate

    return validate(DataSpec, yaml_value(text, "--data"), Place("--data"))


def corpus_of(data: str, *, limit: int | None, **needs: Any) -> "Corpus":
    """Load the data of `--data`, and say how it was read."""
    from audit.suite.loading import open_corpus

    corpus = open_corpus(data_spec(data), folder=Path.cwd(), limit=limit, **needs)
    for line in corpus.notes:
        note(line)
    return corpus


@contextlib.contextmanager
def metrics_of(
    texts: Sequence[str], corpus: "Corpus", language: str | None = None
) -> Iterator[list["NamedMetric"]]:
    """Build the metrics of `--metric`, and close them afterwards."""
    from audit.engine.setup import context_of
    from audit.suite.entries import distinct_names
    from audit.suite.resolve.metrics import MetricBuilder
    from audit.suite.resolve.options import check_unique
    from audit.suite.resolve.penalties import PenaltyBuilder

    entries = distinct_names([entry_of(text, "--metric") for text in texts])
    check_unique(entries, "metrics")
    context = context_of(corpus, language=language)
    named = {listed.name: listed for listed in entries}
    with contextlib.closing(MetricBuilder(context, PenaltyBuilder(context), named)) as builder:
        yield [builder.build(listed) for listed in entries]
