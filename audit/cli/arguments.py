"""Arguments that several commands take."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from audit.data import Corpus
    from audit.resolve.metrics import NamedMetric
    from audit.suite.entries import Entry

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
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]


def yaml_value(text: str, flag: str) -> Any:
    """Read a mapping given as YAML text. Anything else is a name or a path, and stays as it is."""
    from audit.suite.document import parse

    is_mapping = (
        text.lstrip().startswith("{") or text.startswith(("use: ", "path: ")) or "\n" in text
    )
    return parse(text, file=flag)[0] if is_mapping else text


def yaml_values(texts: Sequence[str] | None, flag: str) -> list[Any]:
    """Read each value of a repeatable flag."""
    return [yaml_value(text, flag) for text in texts or ()]


def entry_of(text: str, flag: str) -> "Entry":
    """Read a plug-in's entry."""
    from audit.suite.document import Place
    from audit.suite.entries import entry

    return entry(yaml_value(text, flag), folder=Path.cwd(), place=Place(flag))


def corpus_of(data: str, *, limit: int | None, **needs: Any) -> "Corpus":
    """Load the data of `--data`, and say how it was read."""
    from audit.cli.streams import note
    from audit.data.spec import DataSpec
    from audit.suite.document import Place
    from audit.suite.loading import data_mapping, open_corpus
    from audit.suite.validation import validate

    spec = validate(DataSpec, data_mapping(yaml_value(data, "--data")), Place("--data"))
    corpus = open_corpus(spec, folder=Path.cwd(), limit=limit, **needs)
    for line in corpus.notes:
        note(line)
    return corpus


@contextlib.contextmanager
def metrics_of(
    texts: Sequence[str], corpus: "Corpus", language: str | None = None
) -> Iterator[list["NamedMetric"]]:
    """Build the metrics of `--metric`, and close them afterwards."""
    from audit.engine.setup import context_of
    from audit.errors import AuditError
    from audit.resolve.metrics import MetricBuilder
    from audit.resolve.options import check_unique
    from audit.resolve.penalties import PenaltyBuilder
    from audit.suite.entries import distinct_names
    from audit.suite.model import language_code

    entries = distinct_names([entry_of(text, "--metric") for text in texts])
    check_unique(entries, "metrics")
    try:
        context = context_of(corpus, language=language and language_code(language))
    except ValueError as error:
        raise AuditError(f"--language: {error}") from None
    named = {listed.name: listed for listed in entries}
    with contextlib.closing(MetricBuilder(context, PenaltyBuilder(context), named)) as builder:
        yield [builder.build(listed) for listed in entries]
