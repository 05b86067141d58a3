"""Parquet files and Hugging Face data sets, which need the `data` extra."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from audit.core.errors import AuditError, nearest, require_extra
from audit.data import cells
from audit.data.folders import locate, walk
from audit.data.rows import Row, Rows, RowStream, quoted, reading

if TYPE_CHECKING:
    from audit.data.spec import DataSpec

_BATCH_BYTES = 4_000_000


def parquet_rows(path: Path, notes: list[str]) -> Rows:
    """Yield a Parquet file's rows, holding a few pages of it at a time."""
    require_extra("data", "pyarrow", purpose="reading Parquet")
    import pyarrow.parquet

    with reading(path, "not a readable Parquet file"), path.open("rb") as stream:
        # Without a buffer, a whole row group is read at once, and that is often the whole file.
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        groups = [file.metadata.row_group(n) for n in range(file.num_row_groups)]
        widest = max((g.total_byte_size / max(g.num_rows, 1) for g in groups), default=1)
        size = max(1, min(128, int(_BATCH_BYTES / max(widest, 1))))
        yield from _rows(file.iter_batches(batch_size=size, use_threads=False), str(path), notes)


def parquet_parts(_folder: Path, files: list[Path], growing: bool, notes: list[str]) -> Rows:
    """Yield the rows of several files. If they are `growing`, the last may be unfinished."""
    for file in files:
        # A Parquet file gets its closing mark last.
        if growing and file == files[-1] and not _ends_with(file, b"PAR1"):
            notes.append(f"{file.name} is cut off, and was left out.")
        else:
            yield from parquet_rows(file, notes)


def _ends_with(path: Path, mark: bytes) -> bool:
    with reading(path, "cannot read the file"), path.open("rb") as stream:
        stream.seek(max(len(mark), path.stat().st_size - len(mark)))
        return stream.read() == mark


def is_saved_dataset(folder: Path) -> bool:
    """Whether `save_to_disk` wrote this folder."""
    marks = (["dataset_dict.json"], ["state.json", "dataset_info.json"])
    return any(all(os.access(folder / name, os.R_OK) for name in names) for names in marks)


def saved_table(folder: Path, split: str | None, notes: list[str]) -> RowStream:
    """Open a data set that `save_to_disk` wrote."""
    datasets = _library()
    with reading(folder, "cannot load the data set"):
        found = datasets.load_from_disk(str(folder))
    table = _dataset_table(found, split, folder.resolve().name, str(folder), notes)
    return replace(table, files=(folder, *walk(folder)))


def hub_table(spec: "DataSpec", folder: Path, notes: list[str]) -> RowStream:
    """Open a data set on the hub, or a local copy of one, as a stream."""
    name = spec.dataset or ""
    local = locate(folder, name)
    if is_saved_dataset(local):
        return saved_table(local, spec.split, notes)
    datasets = _library()
    with reading(name, "cannot load the data set"):
        found = datasets.load_dataset(
            str(local) if os.access(local, os.R_OK) else name,
            spec.config,
            revision=spec.revision,
            streaming=True,
        )
    table = _dataset_table(found, spec.split, name, name, notes)
    return replace(table, files=(local, *walk(local))) if os.path.isdir(local) else table  # noqa: PTH112


def _library() -> Any:
    require_extra("data", "datasets", "pyarrow", purpose="reading a Hugging Face data set")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")
    os.environ.setdefault("HF_DATASETS_DISABLE_PROGRESS_BARS", "1")
    import datasets

    return datasets


def _dataset_table(
    found: Any, split: str | None, label: str, origin: str, notes: list[str]
) -> RowStream:
    if isinstance(found, Mapping):
        names = list(map(str, found))
        if split is None:
            split = next((n for n in ("test", "validation") if n in names), None)
            split = split or (names[0] if len(names) == 1 else None)
            if split is None:
                message = f"choose a 'split' under 'data:'. Valid: {', '.join(names)}."
                raise AuditError(message, file=origin)
            notes.append(f"Took the split '{split}' ('split:' sets it).")
        if split not in names:
            raise AuditError(f"there is no split '{split}'. {nearest(split, names)}", file=origin)
        found = found[split]

    def rows() -> Rows:
        with reading(origin, "cannot read the data set"):
            yield from _rows(found.with_format("arrow").iter(batch_size=128), origin, notes)

    return RowStream(rows=rows(), label=label, origin=origin)


def _rows(batches: Iterator[Any], origin: str, notes: list[str]) -> Rows:
    number = 0
    for batch in batches:
        names = batch.schema.names
        if len(set(names)) < len(names):
            raise AuditError("two columns have the same name. Rename one.", file=origin)
        coded = {
            field.name: field.type for field in batch.schema if "arrow.json" in str(field.type)
        }
        for record in batch.to_pylist():
            record |= {name: _decoded(record[name], kind) for name, kind in coded.items()}
            number += 1
            values = {}
            for name, value in record.items():
                try:
                    values[name] = cells.plain(value, maps=True)
                except UnicodeDecodeError:
                    if (note := f"Left out the binary values in {quoted(name)}.") not in notes:
                        notes.append(note)
            # pandas stores a table's index under this name.
            values.pop("__index_level_0__", None)
            yield Row(values, origin, None, f"row {number}")


def _decoded(value: Any, kind: Any) -> Any:
    """Return a value with the texts parsed that Arrow marks as JSON, however deep they lie."""
    if isinstance(value, str) and getattr(kind, "extension_name", "") == "arrow.json":
        return json.loads(value)
    if isinstance(value, list) and hasattr(kind, "value_type"):
        return [_decoded(element, kind.value_type) for element in value]
    if isinstance(value, dict):
        return {key: _decoded(member, kind.field(key).type) for key, member in value.items()}
    return value
