"""Telling what kind of data a suite points at, and opening it with the right reader."""

import os
import shlex
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from audit.core.errors import AuditError, nearest
from audit.data import aligned, arrow, duc, folders, public, workbooks
from audit.data.decoding import TextFile, open_bytes, require_file
from audit.data.delimited import delimited_rows
from audit.data.json_rows import json_rows
from audit.data.limits import confined
from audit.data.rows import Rows, RowStream, counted, listed

if TYPE_CHECKING:
    from audit.data.spec import DataSpec

_FORMATS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".jsonlines": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
}
_PARQUET = b"PAR1\x15"


def open_table(
    spec: "DataSpec", folder: Path, notes: list[str], *, growing: bool = False
) -> RowStream:
    """Return the rows that `spec` points at. A `growing` log may be cut off at its end."""
    if spec.dataset:
        return arrow.hub_table(spec, folder, notes)
    if spec.files:
        return aligned.given_table(spec.files, folder, spec.encoding, notes)
    name = spec.path or ""
    path = folders.locate(folder, name)
    # Unlike pathlib's, these tests do not raise for a name that is too long or out of reach.
    if name.lower() in public.CORPORA and not os.path.isfile(path):  # noqa: PTH113
        table = _file_table(public.fetch(name.lower(), notes), spec, notes, growing)
        return replace(table, label=name.lower())
    if os.path.isdir(path):  # noqa: PTH112
        table = _folder_table(path, spec, notes, growing)
        return replace(table, files=(path, *table.files))
    require_file(path, also=tuple(public.CORPORA))
    return _file_table(path, spec, notes, growing)


def _named_format(path: Path) -> str | None:
    return _FORMATS.get(Path(folders.plain_name(path)).suffix.lower())


def _file_table(path: Path, spec: "DataSpec", notes: list[str], growing: bool) -> RowStream:
    kind = spec.format or _named_format(path)
    if kind in ("folder", "duc"):
        raise AuditError(f"'format: {kind}' needs a folder, and this is a file.", file=path)
    if path.suffix == ".eval" and not kind:
        raise AuditError(
            "this is inspect_ai's binary log. Convert it with: "
            f"inspect log convert --to json --output-dir logs-json {shlex.quote(str(path))}",
            file=path,
        )
    if kind in (None, "lines") and (group := aligned.companions(path)):
        return aligned.found_table(group, path, spec.encoding, notes)
    if kind == "lines":
        raise AuditError(f"found no file to go with this one. {aligned.HOW}", file=path)
    table = partial(RowStream, label=path.name, origin=str(path), files=(path,))
    named = set(spec.columns.names())
    with open_bytes(path) as stream:
        magic = stream.read(5)
    if magic.startswith((_PARQUET, *workbooks.MAGIC)):
        with path.open("rb") as packed:
            if packed.read(5) != magic:
                raise AuditError("only text files may be compressed. Unpack this one.", file=path)
    if kind == "parquet" or magic == _PARQUET:
        return table(rows=confined(arrow.parquet_rows, path, notes=notes))
    if kind in ("xlsx", "ods") or magic.startswith(workbooks.MAGIC):
        rows = confined(workbooks.sheet_rows, path, spec.split, named, notes=notes)
        return table(rows=rows, untyped=True)

    file = TextFile.at(path, spec.encoding, notes, growing=growing)
    start = next(file.chunks()).lstrip()
    if start[:14].lower() == "<!doctype html" or start[:5].lower() == "<html":
        raise AuditError("this is a web page, not data. Download the raw file.", file=path)
    if start.startswith(('{"', '[{"')) and not spec.format and kind != "json":
        kind = "jsonl"
    kind = kind or ("json" if start.startswith(("{", "[")) else None)
    if kind in ("json", "jsonl"):
        return table(rows=json_rows(file, lines=kind == "jsonl", split=spec.split, notes=notes))
    rows = delimited_rows(
        file,
        usual={"csv": ",", "tsv": "\t"}.get(kind or ""),
        delimiter=spec.delimiter,
        named=named,
        notes=notes,
    )
    return table(rows=rows, untyped=True)


def _folder_table(root: Path, spec: "DataSpec", notes: list[str], growing: bool) -> RowStream:
    if spec.format is None and arrow.is_saved_dataset(root):
        return arrow.saved_table(root, spec.split, notes)
    files = folders.walk(root)
    if not files:
        raise AuditError("the data is empty: the folder has no files.", file=root)
    if spec.format == "duc" or (spec.format is None and duc.is_duc(files)):
        return duc.table(root, files, spec.encoding, notes)
    if spec.format in (None, "lines") and (group := aligned.group_in(root, files, spec.split)):
        return aligned.found_table(group, root, spec.encoding, notes)
    if spec.format == "lines":
        raise AuditError(f"found no line-aligned files here. {aligned.HOW}", file=root)
    tables = [file for file in files if _named_format(file)]
    if spec.format == "folder" or (spec.format is None and folders.has_texts(root, files)):
        return folders.table(root, files, spec.encoding, notes)
    tables = tables or [file for file in files if file.suffix == ".eval"][:1]
    if not tables:
        raise folders.unrecognised(root, files)
    return _parts_table(root, _one_split(root, tables, spec.split), spec, notes, growing)


def _one_split(root: Path, files: list[Path], split: str | None) -> list[Path]:
    """Return the files that are parts of one table: their names differ only in numbers."""
    groups: dict[str, list[Path]] = {}
    for file in files:
        groups.setdefault(folders.series(file.relative_to(root)), []).append(file)
    names = [str(group[0].relative_to(root)) for group in groups.values()]
    if split:
        groups = {key: group for key, group in groups.items() if split in folders.words(key)}
        if not groups:
            known = {word for name in names for word in folders.words(name)}
            raise AuditError(f"no file is named for '{split}'. {nearest(split, known)}", file=root)
    if len(groups) > 1:
        raise AuditError(
            f"this is a folder that holds several tables: {listed(names)}. Name one file, or "
            "choose under 'data:' with a word of its name, as in: split: test",
            file=root,
        )
    return next(iter(groups.values()))


def _parts_table(
    root: Path, files: list[Path], spec: "DataSpec", notes: list[str], growing: bool
) -> RowStream:
    part = spec.model_copy(update={"split": None})
    names = listed([str(file.relative_to(root)) for file in files], 3)
    notes.append(f"Read {counted(len(files), 'file')} in the folder: {names}.")

    def rows() -> Rows:
        for file in files:
            yield from _file_table(file, part, notes, growing).rows

    kind = spec.format or _named_format(files[0])
    # A trainer writes a file a step, and a process for each would take minutes.
    together = confined(arrow.parquet_parts, root, files, growing, notes=notes)
    return RowStream(
        rows=together if kind == "parquet" else rows(),
        label=root.resolve().name,
        origin=str(root),
        files=tuple(files),
        untyped=kind in ("csv", "tsv"),
    )
