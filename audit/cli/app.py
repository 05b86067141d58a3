"""The `audit` command. Commands import the engine when they run, so that help is quick."""

import functools
import io
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Callable
from typing import Annotated, Any

import typer

from audit.cli import catalogue, check, explain, generate, run, screen, stored, texts
from audit.cli.streams import NO_ROOM, note
from audit.core.errors import AuditError, AuditWarning, RunStopped
from audit.core.helpers.collector import collect_less

app = typer.Typer(
    help="Attack text metrics with text that is bad by construction. Start with: audit run demo",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"metric-audit {version('metric-audit')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def _exiting(command: Callable[..., int | None]) -> Callable[..., None]:
    """Turn a command's return value or exception into the exit status."""

    @functools.wraps(command)
    def guarded(**options: Any) -> None:
        resumable = " Stored scores are kept: add --resume to go on." * (command is run.run)
        try:
            status = command(**options) or 0
        except AuditError as error:
            status = 2
            note(f"error: {error}")
        except KeyboardInterrupt:
            status = 3
            note(f"Interrupted.{resumable}")
        except (Exception, SystemExit) as error:
            status = 3
            what = _stop_reason(error, hide_texts=bool(options.get("hide_texts")))
            note(f"error: the run stopped: {what.rstrip('.')}.{resumable}")
        raise typer.Exit(status)

    return guarded


def _stop_reason(error: BaseException, *, hide_texts: bool) -> str:
    """Say why a run stopped, after the traceback of any fault in code."""
    cause = error.__cause__ if isinstance(error, RunStopped) else error
    if isinstance(cause, OSError) and cause.errno in NO_ROOM:
        place = cause.filename or "a temporary file (TMPDIR sets their folder)"
        return f"there is no room for {place}: {cause.strerror}"
    if hasattr(cause, "sqlite_errorcode") and cause is not error:
        return str(error)
    if hide_texts:
        # The cause may quote the text on which a metric failed.
        return "run it without --hide-texts to see why"
    if cause:
        note("".join(traceback.format_exception(cause)).rstrip())
    return f"{type(error).__name__}, unexpectedly" if cause is error else str(error)


_COMMANDS: dict[str, Callable[..., int | None]] = {
    "run": run.run,
    "score": texts.score,
    "attack": texts.attack,
    "explain": explain.explain,
    "screen": screen.screen,
    "check": check.check,
    "report": stored.report,
    "baseline": stored.baseline,
    "export": run.export,
    "generate": generate.generate,
    "init": catalogue.init,
    "list": catalogue.list_plugins,
}
for _name, _command in _COMMANDS.items():
    app.command(_name)(_exiting(_command))


def main() -> None:
    """Run the command line."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # The work is spread over processes, and its matrices are small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_less()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    shown = warnings.showwarning
    warnings.showwarning = lambda message, category, *more, **named: (
        note(f"warning: {message}")
        if issubclass(category, AuditWarning)
        else shown(message, category, *more, **named)
    )
    app(prog_name="audit")
