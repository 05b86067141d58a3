"""Folders in which each text is a file."""

import os
import re
from pathlib import Path

from audit.core.errors import AuditError
from audit.data.decoding import TextFile
from audit.data.names import INPUTS, fold, is_known, unnumbered
from audit.data.rows import Row, Rows, RowStream, counted, listed, quoted

_TEXT_ROLES = (*INPUTS, "references", "candidate")
_OTHER_FORMATS = re.compile(r"\.(jsonl?|ndjson|csv|tsv|parquet|py|sh|ya?ml|log)$", re.IGNORECASE)

TextFiles = dict[str, dict[str, list[Path]]]
"""Files by item, then by column."""


def locate(folder: Path, name: str) -> Path:
    """Return the path that a suite in `folder` means by `name`."""
    # `Path.expanduser` raises an error for a name such as `~draft.csv`, where no such user exists.
    return folder / os.path.expanduser(name)  # noqa: PTH111


def walk(root: Path) -> list[Path]:
    """Return the files under `root` in natural order, but for hidden ones and system litter."""

    def refuse(error: OSError) -> None:
        raise AuditError(f"cannot read the folder: {error.strerror}.", file=error.filename)

    def wanted(name: str) -> bool:
        litter = name in ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
        return not (litter or name.startswith(".") or name.endswith("~"))

    files = []
    above: dict[str, tuple[Path, ...]] = {str(root): (root.resolve(),)}
    for place, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        trail = above.pop(place)
        # A link may lead back to a folder that holds it.
        real = {name: Path(place, name).resolve() for name in filter(wanted, subfolders)}
        subfolders[:] = [name for name in real if real[name] not in trail]
        above |= {os.path.join(place, n): (*trail, real[n]) for n in subfolders}  # noqa: PTH118
        files += [Path(place, name) for name in filter(wanted, names)]
    return sorted(files, key=lambda file: _natural(str(file.relative_to(root))))


def plain_name(path: Path) -> str:
    """Return a file's name without the ending of its compression."""
    return re.sub(r"\.(gz|bz2|xz|zst)$", "", path.name, flags=re.IGNORECASE)


def series(path: Path) -> str:
    """Return what a table's name shares with its other parts: `test-00000-of-00002.parquet`."""
    return re.sub(r"\d+|(?<=-)[0-9a-f]{16}\b", "0", str(path.with_name(plain_name(path))))


def words(name: str) -> list[str]:
    """Return the words of a file's name."""
    return re.findall(r"[^\W\d_]+", name)


def split_name(path: Path) -> tuple[str, str | None]:
    """Split `test.source` or `17_summary2.txt` into a stem and a column, if it names one."""
    name = _stem(path)
    if _OTHER_FORMATS.search(name):
        return name, None
    if is_known(name, *_TEXT_ROLES, "id"):
        return "", name
    marks = [match.start() for match in re.finditer(r"[._\- ]", name)]
    for stem, column in [(name[:at], name[at + 1 :]) for at in marks]:
        if is_known(column, *_TEXT_ROLES, "id"):
            return stem, column
    for column, stem in [(name[:at], name[at + 1 :]) for at in reversed(marks)]:
        if is_known(column, *_TEXT_ROLES):
            return stem, column
    return name, None


def has_texts(root: Path, files: list[Path]) -> bool:
    """Whether the folder has one of the layouts of text files that `table` reads."""
    return bool(_arrange(root, files))


def table(root: Path, files: list[Path], encoding: str | None, notes: list[str]) -> RowStream:
    """Open a folder with a subfolder a column, a subfolder an item, or both in each file's name."""
    texts = _arrange(root, files)
    if not texts:
        raise unrecognised(root, files)
    used = {file for columns in texts.values() for group in columns.values() for file in group}
    if unused := [str(file.relative_to(root)) for file in files if file not in used]:
        notes.append(f"Left out {counted(len(unused), 'file')}: {listed(unused, 5)}.")

    def rows() -> Rows:
        guessed: list[str] = []
        for name in sorted(texts, key=_natural):
            values: dict[str, object] = {"id": name}
            for column, group in texts[name].items():
                read = [TextFile.at(file, encoding, guessed).read().strip("\n") for file in group]
                values[column] = read[0] if len(read) == 1 else read
            if guessed and guessed[0] not in notes:
                notes.append(guessed[0])
            yield Row(values, str(root), None, f"item {quoted(name)}")

    return RowStream(
        rows=rows(),
        label=root.resolve().name,
        origin=str(root),
        files=tuple(sorted(used)),
        documents=True,
    )


def unrecognised(root: Path, files: list[Path]) -> AuditError:
    """Return the error for a folder that has no layout that we know."""
    names = listed([str(file.relative_to(root)) for file in files], 5)
    return AuditError(
        f"this is a folder, and its files' names do not say what each is: {names}. Lay it out as "
        "source/ID.txt and references/ID.txt, or as ID/source.txt and ID/reference1.txt.",
        file=root,
    )


def _arrange(root: Path, files: list[Path]) -> TextFiles:
    texts = [file for file in files if not _OTHER_FORMATS.search(plain_name(file))]
    for layout in (_by_column, _by_item, _by_name):
        found = layout(root, texts)
        if any(is_known(c, *_TEXT_ROLES) for columns in found.values() for c in columns):
            return found
    return {}


def _by_column(root: Path, files: list[Path]) -> TextFiles:
    """`source/17.txt`, `references/17.A.txt`, `references/17/a.txt`, `systems/bart/17.txt`."""
    entries = []
    for file in files:
        column, *rest = file.relative_to(root).parts
        if fold(column) == "systems" and len(rest) > 1:
            column = f"systems.{rest.pop(0)}"
        # `article_1`, `article_2` and so on are items if each holds a summary as well.
        if len(rest) == 1 and unnumbered(column)[1] >= 0 and split_name(file)[0] == "":
            return {}
        if rest and (is_known(column, *_TEXT_ROLES) or column.startswith("systems.")):
            name = rest[0] if len(rest) > 1 else split_name(file)[0] or _stem(file)
            entries.append((column, name, file))
    # The source's files name the items. References such as `17.A` and `17_2` belong to item `17`.
    leading = [entry for entry in entries if is_known(entry[0], *INPUTS)]
    leading = leading or [entry for entry in entries if not is_known(entry[0], "references")]
    ids = {name for _, name, _ in leading}
    texts: TextFiles = {}
    for column, name, file in entries:
        cuts = [name[: mark.start()] for mark in re.finditer(r"[._\- ]|$", name)]
        item = next((cut for cut in reversed(cuts) if cut in ids), None)
        if item is None and ids:
            raise AuditError(f"no file in '{leading[0][0]}' has a name to match.", file=file)
        texts.setdefault(item or name, {}).setdefault(column, []).append(file)
    return texts


def _by_item(root: Path, files: list[Path]) -> TextFiles:
    """`17/source.txt`, `17/summary2.txt`, `17/documents/a.txt`, `17/systems/bart.txt`."""
    texts: TextFiles = {}
    for file in files:
        item, *rest = file.relative_to(root).parts
        if len(rest) > 1:
            column = f"systems.{_stem(file)}" if fold(rest[0]) == "systems" else rest[0]
        elif rest:
            column = split_name(file)[1] or _stem(file)
        else:
            continue
        texts.setdefault(item, {}).setdefault(column, []).append(file)
    return texts


def _by_name(root: Path, files: list[Path]) -> TextFiles:
    """`17.source.txt`, `17_summary2.txt`."""
    texts: TextFiles = {}
    for file in files:
        item, column = split_name(file)
        if file.parent == root and column:
            if not item and unnumbered(column)[1] >= 0:
                column, item = unnumbered(column)[0], str(unnumbered(column)[1])
            texts.setdefault(item, {}).setdefault(column, []).append(file)
    return texts if len(texts) > 1 else {}


def _stem(path: Path) -> str:
    return re.sub(r"\.(txt|text|md)$", "", plain_name(path), flags=re.IGNORECASE)


def _natural(name: str) -> tuple[list[str], str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)], name
