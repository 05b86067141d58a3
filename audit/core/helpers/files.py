"""Writes files whole or not at all."""

import contextlib
import json
import os
import re
import uuid
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from audit.core.errors import AuditError


def write_files(contents: Mapping[Path, Iterable[str]]) -> None:
    """Write each file beside its place, and only then move them all in."""
    drafts: dict[Path, Path] = {}
    path = None
    try:
        for path, pieces in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists() and not path.is_file():
                raise OSError(0, "it exists and is not a plain file")
            drafts[path] = path.with_name(f".{uuid.uuid4().hex}.draft")
            with drafts[path].open("w", encoding="utf-8", errors="replace", newline="") as file:
                file.writelines([pieces] if isinstance(pieces, str) else pieces)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise AuditError(f"cannot be written: {error.strerror or error}", file=path) from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def check_writable(folder: Path) -> None:
    """Refuse a folder that could not be written, before a long run rather than after it."""
    try:
        existing = next(p for p in (folder.absolute(), *folder.absolute().parents) if p.exists())
    except OSError as error:
        raise AuditError(f"cannot be written: {error.strerror}", file=folder) from error
    if not existing.is_dir():
        raise AuditError(f"cannot be written: {existing} is not a folder", file=folder)
    if not os.access(existing, os.W_OK | os.X_OK):
        raise AuditError("cannot be written: permission denied", file=folder)


def refuse_overwriting(
    outputs: Iterable[Path], inputs: Collection[Path], *, store: Path | None = None
) -> None:
    """Refuse to write over an input, a suite, code or a database, however the paths are spelt.

    `store` is the one among the outputs that may be a database already.
    """
    written: set[str] = set()
    for path in outputs:
        if (real := os.path.realpath(path)) in written:
            raise AuditError("two outputs would be written here: name another file", file=path)
        written.add(real)
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
            continue
        if any(os.path.isfile(other) and path.samefile(other) for other in inputs):  # noqa: PTH113
            what = "an input"
        elif Path(real).suffix.lower() in (".py", ".yaml", ".yml"):
            what = "code or a suite"
        elif path != store and _is_database(path):
            what = "a score store or another database"
        else:
            continue
        raise AuditError(f"this is {what}, and would be overwritten: name another file", file=path)


def _is_database(path: Path) -> bool:
    with contextlib.suppress(OSError), path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
    return False


def json_lines(rows: Iterable[Mapping[str, Any]]) -> Iterable[str]:
    """Return JSON Lines. They are ASCII, so no character in a text can end a line."""
    return (json.dumps(row) + "\n" for row in rows)


def line_by_line(model: BaseModel) -> Iterable[str]:
    """Yield a model as JSON, with a line for each field and for each model in a list."""
    fields = list(type(model).model_fields)
    for name in fields:
        value = getattr(model, name)
        yield f'{"{" if name == fields[0] else ","}\n "{name}": '
        if isinstance(value, list) and value and isinstance(value[0], BaseModel):
            yield from (
                f"{',' if n else '['}\n  {v.model_dump_json()}" for n, v in enumerate(value)
            )
            yield "\n ]"
        else:
            yield model.model_dump_json(include={name}).removeprefix(f'{{"{name}":')[:-1]
    yield "\n}\n"


def safe_name(name: str) -> str:
    """Return a name as one harmless part of a path."""
    return re.sub(r"[^\w.+-]+", "-", name).strip(".-")[:60] or "audit"
