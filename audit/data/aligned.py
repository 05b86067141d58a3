"""Line-aligned text files: a file a column, and a line a row."""

from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from audit.core.errors import AuditError, nearest
from audit.data.decoding import TextFile
from audit.data.folders import locate, split_name
from audit.data.names import INPUTS, is_known
from audit.data.rows import Row, Rows, RowStream, counted, listed

if TYPE_CHECKING:
    from audit.data.spec import Columns

HOW = (
    "Name line-aligned files under 'data:', as in: "
    "files: {source: a.txt, references: [b.txt, c.txt]}"
)


def given_table(
    files: "Columns", folder: Path, encoding: str | None, notes: list[str]
) -> RowStream:
    """Open the files that a suite names under `files:`."""
    given: dict[str, Any] = {role: v for role, v in files.model_dump().items() if v}
    if isinstance(given.get("systems"), str):
        given["systems"] = [given["systems"]]
    paths = {name: locate(folder, name) for name in files.names()}
    if not paths:
        raise AuditError(f"'files' names no file. {HOW}")
    first = next(iter(paths.values()))
    roles = dict.fromkeys(files.model_dump(), False) | given
    rows = _rows(paths, encoding, notes)
    return RowStream(
        rows=rows,
        label=first.name,
        origin=str(first),
        files=tuple(paths.values()),
        roles=roles,
        documents=True,
    )


def found_table(
    group: Mapping[str, Path], origin: Path, encoding: str | None, notes: list[str]
) -> RowStream:
    """Open files that were found by their names, by column."""
    names = listed([path.name for path in group.values()])
    notes.append(f"Read {names} as line-aligned files: a line is a row.")
    return RowStream(
        rows=_rows(group, encoding, notes),
        label=origin.name,
        origin=str(origin),
        files=tuple(group.values()),
    )


def companions(path: Path) -> dict[str, Path]:
    """Return the files that go with `path`, as `test.target` does with `test.source`."""
    stem, column = split_name(path)
    if column is None:
        return {}
    with suppress(OSError):
        return _groups(sorted(p for p in path.parent.iterdir() if p.is_file())).get(stem, {})
    return {}


def group_in(root: Path, files: list[Path], split: str | None) -> dict[str, Path]:
    """Return a folder's line-aligned files, unless its files seem to be a text each."""
    groups = _groups([file for file in files if file.parent == root])
    if split and groups:
        if split not in groups:
            raise AuditError(f"no files are named '{split}'. {nearest(split, groups)}", file=root)
        return groups[split]
    splits = sorted({"train", "val", "valid", "validation", "dev", "test"} & set(groups))
    if len(groups) > 1 and splits:
        raise AuditError(
            f"the folder holds several sets of line-aligned files: {listed(list(groups))}. "
            f"Choose one under 'data:', as in: split: {splits[0]}",
            file=root,
        )
    stems = {stem for stem, column in map(split_name, files) if column}
    return next(iter(groups.values())) if len(groups) == 1 and (splits or len(stems) == 1) else {}


def _groups(files: list[Path]) -> dict[str, dict[str, Path]]:
    groups: dict[str, dict[str, Path]] = {}
    for file in files:
        stem, column = split_name(file)
        if column is not None and groups.setdefault(stem, {}).setdefault(column, file) != file:
            other = groups[stem][column].name
            raise AuditError(f"this file and '{other}' name the same column. {HOW}", file=file)
    return {
        stem: group
        for stem, group in groups.items()
        if len(group) > 1 and not all(is_known(column, *INPUTS) for column in group)
    }


def _rows(paths: Mapping[str, Path], encoding: str | None, notes: list[str]) -> Rows:
    files = {name: TextFile.at(path, encoding, notes) for name, path in paths.items()}
    # The lines are counted first. Otherwise a limit on rows would hide files of unequal length.
    sizes = {name: _size(file) for name, file in files.items()}
    count = max(filled for filled, _ in sizes.values())
    if any(total < count for _, total in sizes.values()):
        counts = [f"{paths[name].name} has {counted(n, 'line')}" for name, (_, n) in sizes.items()]
        shortest = min(sizes, key=lambda name: sizes[name][1])
        raise AuditError(f"the files are not aligned: {', '.join(counts)}.", file=paths[shortest])
    origin = str(next(iter(paths.values())))
    with ExitStack() as stack:
        streams = [stack.enter_context(closing(file.lines())) for file in files.values()]
        for number, lines in zip(range(1, count + 1), zip_longest(*streams), strict=False):
            texts = [line.removesuffix("\n") for line in lines]
            if any(map(str.strip, texts)):
                yield Row(dict(zip(files, texts, strict=True)), origin, number)


def _size(file: TextFile) -> tuple[int, int]:
    """Return the number of the last line with text on it, and of the last line."""
    filled = total = 0
    for line in filter(None, file.lines()):
        total += 1
        filled = filled if line.isspace() else total
    return filled, total
