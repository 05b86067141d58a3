"""JSON Lines, and JSON in the shapes that programs export."""

import json
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from audit.core.errors import AuditError, nearest
from audit.data import cells, chats
from audit.data.decoding import TextFile
from audit.data.limits import TOO_MANY_VALUES, crowded, marks
from audit.data.names import CHATS, INPUTS, fold, is_known
from audit.data.rows import (
    MAX_ROW,
    MAX_VALUES,
    BadValue,
    Row,
    Rows,
    kind_of,
    listed,
    quoted,
    reading,
)

_WRAPPERS = ("data", "rows", "items", "records", "examples", "instances", "samples")
_VALUES_AT_ONCE = 5 * MAX_VALUES
_NOT_SPACE = re.compile(r"[^\s\ufeff\x1a]")


def read_json_lines(path: Path | str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object of a JSON Lines file with its line number. Blank lines are passed over."""
    return ((row.line or 0, row.values) for row in _line_rows(TextFile.at(Path(path)), []))


def json_rows(file: TextFile, *, lines: bool, split: str | None, notes: list[str]) -> Rows:
    """Yield a file's rows. `lines` says that it is named as JSON Lines, which it may not be."""
    start = next(file.chunks()).lstrip()
    if split and not start.startswith("{"):
        raise AuditError("'split' is set, but the file has no splits.", file=file.path)
    if lines and not split and not re.match(r"\[|\{[ \t]*\n", start):
        return _line_rows(file, notes)
    if file.size <= MAX_ROW and not crowded(text := file.read(), _VALUES_AT_ONCE):
        return _document_rows(text, str(file.path), split, notes)
    if not split and re.match(r"\{.*\}\s*\n\{", start):
        return _line_rows(file, notes)
    return _streamed_rows(file, start, split, notes)


def _line_rows(file: TextFile, notes: list[str]) -> Rows:
    for number, line in enumerate(file.lines(), 1):
        if line and not line.isspace():
            if crowded(line):
                raise AuditError(TOO_MANY_VALUES, file=file.path, line=number)
            try:
                value = _DECODER.decode(line.rstrip())
            except (ValueError, RecursionError, BadValue) as error:
                if file.growing and not line.endswith("\n"):
                    notes.append(
                        f"{file.path.name} is cut off in line {number:,}; read up to there."
                    )
                    return
                raise AuditError(_fault(error), file=file.path, line=number) from None
            yield _row(value, str(file.path), number)


def _streamed_rows(file: TextFile, start: str, split: str | None, notes: list[str]) -> Rows:
    """Yield the rows of a file that is too large to parse at once."""
    import ijson

    wrapper = re.search(rf'"({"|".join(_WRAPPERS)})"\s*:\s*\[\s*\{{', start)
    key = None if start.startswith("[") else split or (wrapper and wrapper[1])
    notes += [f"Read the rows under {quoted(key)}."] if key else []
    prefix = f"{key}.item" if key else "item" if start.startswith("[") else ""
    pending = Counter[str]()

    def read(size: int) -> bytes:
        chunk = next(chunks, "") if size else ""
        pending.update(characters=len(chunk), values=marks(chunk))
        if pending["characters"] > MAX_ROW or pending["values"] > 2 * MAX_VALUES:
            raise AuditError(
                f"a row is over the limit of {MAX_ROW // 10**6} MB or {MAX_VALUES:,} values. "
                "Save large data as JSON Lines or as one list of rows.",
                file=file.path,
            )
        return chunk.encode()

    failure = "a JSON file this large must be strict JSON, with no NaN, or else JSON Lines"
    with closing(file.chunks()) as chunks, reading(file.path, failure):
        records = ijson.items(SimpleNamespace(read=read), prefix, multiple_values=True)
        for row in _numbered(map(cells.plain, records), str(file.path)):
            pending.clear()
            yield row


def _document_rows(text: str, file: str, split: str | None, notes: list[str]) -> Rows:
    """Yield the rows of a list, of a mapping that holds them, or of one object after another."""
    # A script that writes a list by hand often leaves a comma after the last row.
    text = text[:-200] + re.sub(r",(?=\s*[\]}][\s\]},]*$)", "", text[-200:])
    at, line = 0, 1
    while found := _NOT_SPACE.search(text, at):
        first, line = not at, line + text.count("\n", at, found.start())
        try:
            value, at = _DECODER.raw_decode(text, found.start())
        except (ValueError, RecursionError, BadValue) as error:
            raise AuditError(
                _fault(error), file=file, line=getattr(error, "lineno", line)
            ) from None
        if isinstance(value, list):
            yield from _numbered(value, file)
        elif first:
            alone = not _NOT_SPACE.search(text, at)
            yield from _unpack(_row(value, file, line), split, notes, alone=alone)
        else:
            yield _row(value, file, line)
        line += text.count("\n", found.start(), at)


def _unpack(whole: Row, split: str | None, notes: list[str], *, alone: bool) -> Iterable[Row]:
    """Return the rows in the mapping that opens a file. It may be the first row itself."""
    members, file = whole.values, whole.file
    keys, values = list(members), list(members.values())
    tables = [key for key in keys if _all(members[key], dict)]
    chat = any(is_known(key) and chats.turns(members[key]) for key in tables)
    plain = [key for key in keys if fold(key) not in CHATS]
    named = chat or any(is_known(key, *INPUTS, "references", "candidate") for key in plain)
    if split is not None and split not in tables:
        raise AuditError(f"no rows under '{split}'. {nearest(split, tables)}", file=file)
    for key in (key for key in tables if key in _WRAPPERS):
        if not any(is_known(name, *INPUTS, "references") for name in keys[: keys.index(key)]):
            split = split or key
    if not split and tables and alone and not named:
        if tables[1:]:
            raise whole.error(
                f"the file holds several lists of rows: {listed(tables)}. "
                f"Choose one under 'data:', as in: split: {quoted(tables[-1])}"
            )
        split = tables[0]
    if split:
        others = listed([key for key in tables if key != split])
        notes.append(f"Read the rows under {quoted(split)}.{others and f' Left out: {others}.'}")
        return _numbered(members[split], file)
    if chat or not alone:
        return [whole]
    if not members or (not named and any(members.get(key) == [] for key in _WRAPPERS)):
        return []
    if isinstance(members.get("columns"), list) and isinstance(members.get("data"), list):
        names, data = list(map(str, members["columns"])), members["data"]
        if not all(isinstance(row, list) and len(row) == len(names) for row in data):
            raise whole.error("a row of 'data' does not have a value for each of the 'columns'.")
        return _numbered((dict(zip(names, row, strict=True)) for row in data), file)
    if _all(values, dict):
        if not named and any(is_known(name) for name in values[0]):
            return _numbered((_with_id(key, row) for key, row in members.items()), file)
        # pandas writes, for each column, a mapping from the row's label to its value.
        labels = dict.fromkeys(label for column in values for label in column)
        return _numbered(({key: members[key].get(at) for key in keys} for at in labels), file)
    if values[1:] and _all(values, list):
        if len(set(map(len, values))) > 1:
            counts = ", ".join(f"{quoted(key)} has {len(members[key])}" for key in keys[:30])
            raise whole.error(
                f"the columns differ in length: {counts}. If this is one row, give it an 'id'."
            )
        notes.append("Read each list in the file as a column.")
        rows = zip(*values, strict=True)
        return _numbered((dict(zip(keys, row, strict=True)) for row in rows), file)
    return [whole]


def _with_id(key: str, row: dict[str, Any]) -> dict[str, Any]:
    return row if any(name.strip().lower() == "id" for name in row) else {"id": key, **row}


def _all(members: Any, kind: type) -> bool:
    return isinstance(members, list) and bool(members) and all(type(m) is kind for m in members)


def _numbered(records: Iterable[Any], file: str) -> Generator[Row, None, None]:
    return (_row(record, file, None, f"row {n}") for n, record in enumerate(records, 1))


def _row(value: Any, file: str, line: int | None, place: str = "") -> Row:
    row = Row(value, file, line, place)
    if not isinstance(value, dict):
        raise row.error(f"a row must be an object with named columns, but is {kind_of(value)}.")
    return row


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise BadValue(f"the key {quoted(key)} appears twice in one object.")
    return mapping


# Without `strict`, a tab that was typed inside a string is read as a tab.
_DECODER = json.JSONDecoder(object_pairs_hook=_mapping, strict=False)


def _fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        cut = ", but the file ends" if "\n" in error.doc and error.pos >= len(error.doc) else ""
        return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}{cut}."
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply."
    return str(error) if isinstance(error, BadValue) else "not valid JSON: a number is too long."
