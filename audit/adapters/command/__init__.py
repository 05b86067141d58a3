"""The `command` metric: any program that scores JSON Lines from its standard input."""

import os
import shlex
import shutil
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Ge, Gt

from audit.adapters.function.entry import check_pairwise, price, shared_traits
from audit.adapters.function.watching import has_shebang, mentioned_code
from audit.core.errors import AuditError, nearest
from audit.core.helpers.hashing import SCRIPTS
from audit.core.types import Context, Input, Metric
from audit.plugins import metric_factory


@metric_factory(version=1)
def command(
    *,
    command: list[str | int | float] | str,
    context: Context,
    reads: list[Literal["references", "source", "prompt", "extra"]] | None = None,
    key: str | None = None,
    batch: Annotated[int, Ge(1)] = 128,
    pairwise: bool = False,
    on_error: Literal["fail", "worst"] = "fail",
    timeout: Annotated[float, Gt(0)] = 60,
    concurrency: Annotated[int, Ge(1)] | None = None,
    version: str | int | float | None = None,
    paid: bool = False,
    max_calls: Annotated[int, Ge(1)] | None = None,
) -> Metric:
    """Your own program, in any language: a line of JSON in, a score out."""
    from audit.adapters.command.program import Program
    from audit.adapters.function.labels import UniqueName
    from audit.adapters.function.pool import ProcessPool
    from audit.adapters.function.retry import RetryingScorer

    check_pairwise(pairwise=pairwise, key=key, on_error=on_error)
    argv, files = _resolve(command, context)
    inputs = frozenset[Input](("references", "source") if reads is None else reads)
    workers = concurrency or context.jobs
    folder = context.folder if context.folder.is_dir() or not files else files[0].parent
    pool = ProcessPool(argv, size=workers, cwd=folder)
    scripts = [file for file in files if file.suffix in SCRIPTS or has_shebang(file)]
    pool.code |= mentioned_code(scripts, " ".join(argv[1:]), [folder])
    shown = shlex.join(_signed(word, files, context) for word in argv)
    label = UniqueName(shown, code=[file.resolve() for file in files], context=context)
    details: dict[str, object] = {"command": label.text, "reads": sorted(inputs)}
    details |= {} if version is None else {"version": str(version)}
    details |= {"pairwise": True} if pairwise else {}
    details |= {"on_error": on_error} if on_error != "fail" else {}
    # By default it also gets the prompt. Data with no prompt gives the same cases either way.
    inputs |= {"prompt"} if reads is None else frozenset()

    def close() -> None:
        label.release()
        pool.close()

    return Metric(
        score=RetryingScorer(
            Program(pool, inputs, timeout, pairwise).ask, size=batch, label=shlex.join(argv)
        ),
        reads=inputs,
        optional=inputs if reads is None else frozenset(),
        key=key,
        details=details,
        batch=batch,
        concurrency=workers,
        reusable=version is not None,
        files=tuple(files),
        code=pool.code,
        outdated=lambda: bool(pool.changed()),
        close=close,
        **price(paid=paid, max_calls=max_calls),
        **shared_traits({}, context, pairwise=pairwise, on_error=on_error),
    )


def _resolve(words: Sequence[object], context: Context) -> tuple[list[str], list[Path]]:
    """Return the arguments to run, and the files that they name."""
    if isinstance(words, str) or not words:
        example = ", ".join(str(words or "node score.js").split())
        raise AuditError(f"`command` is a list, since no shell runs it: command: [{example}]")
    argv, files = [], []
    for index, word in enumerate(map(str, words)):
        flag, name, path = _as_path(word, context)
        on_path = index == 0 and Path(word).name == word
        # Unlike Path.is_file, this does not raise on inline code that is too long for a name.
        if not on_path and os.path.isfile(path):  # noqa: PTH113
            files.append(path)
            if index == 0 or path != context.folder / name:
                word = f"{flag}{path.absolute()}"
        elif index == 1 and word.endswith(SCRIPTS) and len(word.split()) == 1 and not flag:
            beside = [other.name for other in path.parent.glob(f"*{path.suffix}")]
            hint = nearest(path.name, beside) if beside else "Paths start at the suite's folder."
            raise AuditError(f"no file '{path.name}' in {path.parent}. {hint}")
        argv.append(word)
    program = context.locate(argv[0])
    if shutil.which(argv[0]) is None:
        if not program.is_file():
            raise AuditError(f"the program '{words[0]}' was not found")
        raise AuditError(
            f"'{words[0]}' cannot be run. Name its interpreter first, as in [node, {words[0]}], "
            f"or make it executable and write ./{program.name}"
        )
    if len(files) > 1 and files[0].absolute() == Path(argv[0]) and not has_shebang(program):
        # A binary that is given files is an interpreter, which is not the user's code.
        files = files[1:]
    return argv, list(dict.fromkeys(files))


def _as_path(word: str, context: Context) -> tuple[str, str, Path]:
    """Return an argument's `--flag=`, if any, the rest, and the path that the rest would name."""
    cut = word.find("=") + 1 if word.startswith("-") else 0
    name = word[cut:]
    unknown_home = name.startswith("~") and not name.startswith("~/")
    return word[:cut], name, context.folder / name if unknown_home else context.locate(name)


def _signed(word: str, files: Sequence[Path], context: Context) -> str:
    """Return an argument for the signature: a file by its name, and no path in full."""
    flag, name, path = _as_path(word, context)
    if path.absolute() in [file.absolute() for file in files]:
        return f"{flag}{path.name}"
    if Path(name).is_absolute():
        return f"{flag}{path.name}@{zlib.crc32(os.fsencode(name)):08x}"
    return word
