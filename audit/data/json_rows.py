"""JSON Lines, and JSON in the shapes that programs export, read a row at a time."""

import json
import re
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from audit.data import chats
from audit.data.decoding import TextFile
from audit.data.names import is_known, names_a_text
from audit.data.rows import MAX_ROW, Row, Rows, listed, quoted
from audit.errors import AuditError, nearest

_WRAPPERS = {"data", "rows", "items", "records", "examples", "instances", "samples"}
_SPACE = re.compile(r"[\s\ufeff\x1a]*")
_KINDS = {str: "a text", list: "a list", dict: "a mapping", bool: "true or false"}


def kind_of(value: object) -> str:
    """Return what a JSON value is, in words."""
    return "null" if value is None else _KINDS.get(type(value), "a number")


def read_json_lines(path: Path | str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object of a JSON Lines file with its line number. Blank lines are passed over."""
    return _objects(TextFile.at(Path(path)))


def json_lines_rows(file: TextFile, split: str | None, notes: list[str]) -> Rows:
    """Yield the rows of a file that is named as JSON Lines, even if it holds plain JSON."""
    with closing(file.chunks()) as chunks:
        plain = re.match(r"\s*(\[|\{[ \t]*\n)", next(chunks))
    if plain or split:
        yield from json_rows(file, split, notes)
    else:
        yield from (Row(values, str(file.path), line) for line, values in _objects(file))


def json_rows(file: TextFile, split: str | None, notes: list[str]) -> Rows:
    """Yield the rows of a list, of a mapping that holds them, or of one object after another."""
    with closing(file.chunks()) as chunks:
        scanner = _Scanner(chunks, str(file.path))
        if scanner.peek() == "{":
            yield from _first_mapping(scanner, split, notes)
        elif split:
            raise AuditError("'split' is set, but the file has no splits.", file=file.path)
        while start := scanner.peek():
            if start == "[":
                yield from scanner.rows()
            else:
                line = scanner.line
                yield _row(scanner.value(), scanner.file, line)


def _objects(file: TextFile) -> Generator[tuple[int, dict[str, Any]], None, None]:
    for number, line in enumerate(file.lines(), 1):
        if line and not line.isspace():
            try:
                value = _DECODER.decode(line.rstrip())
            except (ValueError, RecursionError) as error:
                raise AuditError(_fault(error), file=file.path, line=number) from None
            yield number, _row(value, str(file.path), number).values


def _row(value: Any, file: str, line: int | None, place: str = "") -> Row:
    row = Row(value, file, line, place)
    if not isinstance(value, dict):
        raise row.error(f"a row must be an object with named columns, but is {kind_of(value)}.")
    return row


class _RepeatedKey(ValueError):
    pass


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise _RepeatedKey(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return mapping


# Not strict: a tab typed inside a string has only one meaning.
_DECODER = json.JSONDecoder(object_pairs_hook=_mapping, strict=False)


def _fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}."
    if isinstance(error, _RepeatedKey):
        return f"the key {quoted(error.args[0])} appears twice in one object."
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply."
    return "not valid JSON: a number is too long."


class _Scanner:
    """Walks the outer levels of a JSON text, holding little more than one row of it."""

    def __init__(self, chunks: Iterator[str], file: str) -> None:
        self.file = file
        self.line = 1
        self._chunks = chunks
        self._text = ""
        self._at = 0

    def peek(self) -> str:
        """Pass over white space and return the next character, or nothing at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._move(space.end() if space else self._at)
            if self._at < len(self._text) or not self._more():
                return self._text[self._at : self._at + 1]

    def take(self, allowed: str) -> str:
        """Consume the next character, which must be one of `allowed`."""
        found = self.peek()
        if not found or found not in allowed:
            wanted = " or ".join(map(repr, allowed))
            message = f"expected {wanted}" + ("" if found else ", but the file ends")
            raise AuditError(f"not valid JSON: {message}.", file=self.file, line=self.line)
        self._at += 1
        return found

    def value(self) -> Any:
        """Consume one whole value."""
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or self._near_end(error.pos)
                if cut and self._more():
                    continue
                line = self.line + error.doc.count("\n", self._at, error.pos)
                message = f"not valid JSON: {error.msg.removesuffix(' at')}."
                raise AuditError(message, file=self.file, line=line) from None
            except (ValueError, RecursionError) as error:
                raise AuditError(_fault(error), file=self.file, line=self.line) from None
            # A number at the end of what has been read may go on.
            if not (self._near_end(end) and self._more()):
                self._move(end)
                return value

    def elements(self, opening: str, closing: str) -> Iterator[int]:
        """Consume a list or mapping, yielding each element's line for the caller to read it."""
        self.take(opening)
        while self.peek() != closing:
            yield self.line
            if self.take("," + closing) == closing:
                return
        self.take(closing)

    def rows(self) -> Rows:
        """Consume a list of objects."""
        for number, line in enumerate(self.elements("[", "]"), 1):
            yield _row(self.value(), self.file, line, f"row {number}")

    def opens_rows(self) -> bool:
        """Whether a list of objects comes next."""
        if self.peek() == "[" and len(self._text) - self._at < 1000:
            self._more()
        return re.match(r"\[\s*\{", self._text[self._at : self._at + 1000]) is not None

    def _near_end(self, position: int) -> bool:
        return len(self._text) - position < 16

    def _move(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _more(self) -> bool:
        held = len(self._text) - self._at
        if held > MAX_ROW:
            message = (
                f"one value is over the limit of {MAX_ROW // 10**6} MB. "
                "Save large data as JSON Lines or as one list of rows."
            )
            raise AuditError(message, file=self.file, line=self.line)
        # Doubling what is held keeps the time to read a long value in proportion to its length.
        pieces, size = [], 0
        for chunk in self._chunks:
            pieces.append(chunk)
            if (size := size + len(chunk)) > min(held, MAX_ROW - held):
                break
        if size:
            self._text, self._at = "".join([self._text[self._at :], *pieces]), 0
        return size > 0


def _first_mapping(scanner: _Scanner, split: str | None, notes: list[str]) -> Rows:
    """Read the mapping that opens a file: it is the first row, or it holds all the rows."""
    start = scanner.line
    members: dict[str, Any] = {}
    lines: dict[str, int] = {}
    taken = None
    for line in scanner.elements("{", "}"):
        key = scanner.value()
        if not isinstance(key, str) or key in lines:
            message = _fault(_RepeatedKey(key)) if isinstance(key, str) else "not valid JSON."
            raise AuditError(message, file=scanner.file, line=line)
        lines[key] = line
        scanner.take(":")
        in_a_row = any(is_known(name, "source", "references") for name in members)
        wrapper = split is None and taken is None and key in _WRAPPERS and not in_a_row
        if (key == split or wrapper) and scanner.opens_rows():
            taken = key
            yield from scanner.rows()
        else:
            members[key] = scanner.value()

    tables = [key for key, value in members.items() if _is_table(value)]
    if taken is not None:
        others = f" Left out: {listed(tables)}." if tables else ""
        notes.append(f"Read the rows under {quoted(taken)}.{others}")
    elif split is not None:
        raise AuditError(f"no rows under '{split}'. {nearest(split, tables)}", file=scanner.file)
    elif scanner.peek():
        yield Row(members, scanner.file, start)
    else:
        yield from _unpack(Row(members, scanner.file, start), lines, notes)


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _unpack(whole: Row, lines: dict[str, int], notes: list[str]) -> Rows:
    """Yield the rows of a file that is a single mapping."""
    members, file = whole.values, whole.file
    values = list(members.values())
    named = any(is_known(name, "source", "references", "candidate") for name in members)
    named |= any(names_a_text(name) and chats.turns(value) for name, value in members.items())
    tables = [key for key, value in members.items() if _is_table(value)]
    records: list[Any]
    if not members or (not (named or tables) and any(members.get(k) == [] for k in _WRAPPERS)):
        records = []
    elif tables and not named:
        if len(tables) > 1:
            raise whole.error(
                f"the file holds several lists of rows: {listed(tables)}. "
                f"Choose one under 'data:', as in: split: {quoted(tables[-1])}"
            )
        notes.append(f"Read the rows under {quoted(tables[0])}.")
        records = members[tables[0]]
    elif isinstance(members.get("columns"), list) and isinstance(members.get("data"), list):
        names, records = list(map(str, members["columns"])), []
        for number, cells in enumerate(members["data"], 1):
            if not isinstance(cells, list) or len(cells) != len(names):
                raise AuditError(f"row {number} does not have a value for each column.", file=file)
            records.append(dict(zip(names, cells, strict=True)))
    elif values and all(isinstance(value, dict) for value in values):
        if not named and any(is_known(name) or names_a_text(name) for name in values[0]):
            for key, value in members.items():
                has_id = any(name.strip().lower() == "id" for name in value)
                yield Row(value if has_id else {"id": key, **value}, file, lines[key])
            return
        # What pandas writes by default: a mapping from row label to value for each column.
        labels = dict.fromkeys(label for column in values for label in column)
        records = [{name: members[name].get(label) for name in members} for label in labels]
    elif len(values) > 1 and all(isinstance(value, list) for value in values):
        if len({len(value) for value in values}) > 1:
            counts = ", ".join(f"{quoted(key)} has {len(value)}" for key, value in members.items())
            raise whole.error(
                f"the columns differ in length: {counts}. If this is one row, give it an 'id'."
            )
        notes.append("Read each list in the file as a column.")
        records = [dict(zip(members, cells, strict=True)) for cells in zip(*values, strict=True)]
    else:
        yield whole
        return
    yield from (Row(record, file, None, f"row {n}") for n, record in enumerate(records, 1))
