"""`audit generate`."""

from pathlib import Path
from typing import Annotated

import typer

from audit.cli import arguments
from audit.cli.streams import note
from audit.core.errors import AuditError

_MODEL = "A name on the Hugging Face hub, or a folder: an encoder-decoder or a causal model."
_TEMPLATE = "The model's input, with {source} or {prompt}. The default follows the task."


def generate(
    data: arguments.Data,
    model: Annotated[str, typer.Option(metavar="NAME", help=_MODEL)],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The JSON Lines file to write.")],
    revision: Annotated[
        str | None,
        typer.Option(metavar="REV", help="The model's commit, tag or branch on the hub."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(metavar="SYSTEM", help="The system's name, if not the model's.")
    ] = None,
    template: Annotated[str | None, typer.Option(metavar="TEXT", help=_TEMPLATE)] = None,
    max_tokens: Annotated[
        int, typer.Option(min=1, metavar="N", help="The most tokens in an output.")
    ] = 128,
    device: Annotated[
        str | None, typer.Option(metavar="D", help="cpu, cuda:1 or the like.")
    ] = None,
    limit: arguments.Limit = None,
) -> None:
    """Add a model's outputs to the data, as a system."""
    from rich.console import Console
    from rich.progress import track

    from audit.commands.generate.model import check_template, load_generator
    from audit.commands.generate.rows import check_output, choose_writer
    from audit.text.pretrained import find

    out = out.expanduser()
    check_template(template)
    system = name or Path(model).resolve().name
    with arguments.corpus_of(data, limit=limit, source_only=True) as corpus:
        check_output(out, corpus)
        for item in corpus:
            if system in item.outputs or system == "candidate":
                message = f"the system's name '{system}' is taken: give another with --name."
                raise AuditError(message, file=corpus.label)
            if not item.has("source"):
                message = f"the row '{item.id}' has no source or prompt to give the model."
                raise AuditError(message, file=corpus.label)
        writer = choose_writer(corpus, arguments.data_spec(data), system)
        checkpoint = find(model, revision=revision)
        generator = load_generator(
            checkpoint, corpus, template=template, max_tokens=max_tokens, device=device
        )
        console = Console(stderr=True)
        items = track(corpus, "Generating", console=console, disable=not console.is_terminal)
        outputs = [generator(item) for item in items]
        writer.write(out, outputs)
    if generator.cut:
        note(f"warning: {generator.cut} of the inputs were cut to {generator.room:,} tokens.")
    if empty := outputs.count(""):
        note(f"warning: {empty} of the outputs are empty.")
    if writer.changes_task:
        note(f"warning: set 'task: {corpus.task.name}' for the new file, which fits another too.")
    mapping = "the same 'columns:' as the input" if writer.keeps_mapping else "no 'columns:'"
    note(f"Wrote {len(outputs):,} rows with the system '{system}' to {out}. It needs {mapping}.")
