"""`audit report` and `audit baseline`, which need a stored result and nothing else."""

import json
import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from audit.cli.streams import coloured, emit, note, width
from audit.core.errors import AuditError

if TYPE_CHECKING:
    from audit.core.result import Result

Results = Annotated[Path, typer.Argument(help="A results.json, or the folder that holds it.")]
Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="Print every verdict, not only the answer.")
]


def show(result: "Result", *, verbose: bool) -> None:
    """Print the console report."""
    from audit.plugins import registry

    render = registry.load("reports", "console")
    emit([render(result, width=width(), colour=coloured(), verbose=verbose)])


def report(
    results: Results,
    name: Annotated[
        str,
        typer.Option(
            "--format", metavar="NAME", help="console, html, junit, markdown, csv or json."
        ),
    ] = "console",
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    hide_texts: Annotated[bool, typer.Option("--hide-texts", help="Leave all texts out.")] = False,
    verbose: Verbose = False,
) -> None:
    """Render a stored result again, with no scoring."""
    from audit.commands import output
    from audit.core.helpers.files import refuse_overwriting, write_files

    output.check_formats([name])
    result = output.load_result(results)
    result = result.without_texts() if hide_texts else result
    if out:
        path = out / output.file_name(name) if out.is_dir() else out
        refuse_overwriting([path], [output.result_file(results), *_named_files(result, path)])
        write_files({path: output.render(result, name)})
        note(f"Wrote {path}")
    elif name == "console":
        show(result, verbose=verbose)
    else:
        # These formats declare UTF-8, whatever the terminal's encoding.
        emit(output.render(result, name), encoding="utf-8")


def _named_files(result: "Result", out: Path) -> list[Path]:
    """Return whatever in a run's suite and command may be the name of one of its inputs."""
    names = re.findall(r'"([^"\\]+)"', json.dumps(result.suite, ensure_ascii=False))
    names += shlex.split(result.command or "")
    # The run may have started in any folder, so a name counts wherever it would lead to `out`.
    return [folder / name for folder in (Path(), *out.resolve().parents) for name in names]


def baseline(
    results: Results,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")] = Path(
        "baseline.json"
    ),
) -> None:
    """Write the file that a gate compares against."""
    from audit.commands.output import load_result
    from audit.core.helpers.files import line_by_line, write_files
    from audit.gate.baseline import make_baseline

    made = make_baseline(load_result(results))
    if out.is_file():
        with out.open("rb") as file:
            if (
                start := file.read(1_000).replace(b"\0", b"")
            ).strip() and b'"conditions"' not in start:
                raise AuditError(
                    "this is no baseline, and was left as it is: name another file", file=out
                )
    write_files({out: line_by_line(made)})
    note(f"Wrote {out}, with {len(made.cells)} cells.")
