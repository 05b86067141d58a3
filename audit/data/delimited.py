"""CSV and TSV, as spreadsheets and scripts write them."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from audit.core.errors import AuditError
from audit.data.aligned import HOW
from audit.data.decoding import TextFile
from audit.data.layouts import MARKS
from audit.data.limits import TOO_MANY_VALUES
from audit.data.names import CHATS, fold, is_known, unnumbered
from audit.data.rows import MAX_COLUMNS, MAX_ROW, MAX_VALUES, Row, Rows, counted, quoted

_DELIMITERS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "vertical bars"}
HEADER_WITHIN = 30
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


class HeaderLine(NamedTuple):
    """A line that may be a table's header, as one delimiter splits it."""

    known: int
    """How many of its cells are usual names of columns."""
    width: int
    above: int
    """How many lines stand above it."""
    delimiter: str
    spaced: bool
    """Whether a space follows each delimiter."""
    titled: bool = False
    """Whether there is text above it."""


def delimited_rows(
    file: TextFile,
    *,
    usual: str | None,
    delimiter: str | None,
    named: Collection[str],
    notes: list[str],
) -> Rows:
    """Yield a table's rows. `usual` is its format's delimiter; `named`, the suite's columns."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW))
    with closing(file.lines(header=True)) as lines:
        head = [line[:100_000] for line in islice(lines, HEADER_WITHIN)]
    if not any(map(str.strip, head)):
        return
    choices = [delimiter] if delimiter else list(dict.fromkeys([usual or ",", *_DELIMITERS]))
    header = find_header(head, choices, named)
    if not (usual or delimiter or header.known):
        raise AuditError(
            "cannot tell this file's format: it is not JSON, and has no header with a usual "
            f"column name. For a table, set 'format: csv' and 'columns:'. {HOW}",
            file=file.path,
        )
    if not delimiter and header.delimiter != usual and header.delimiter in _DELIMITERS:
        between = _DELIMITERS[header.delimiter]
        notes.append(f"{file.path.name} has {between} between its cells ('delimiter:' sets it).")
    yield from named_rows(_records(file, header), header, named, notes)


def named_rows(
    records: Iterator[tuple[Row, list[str]]],
    header: HeaderLine,
    named: Collection[str],
    notes: list[str],
) -> Rows:
    """Yield a row for each record below the first. A record is a place and its cells."""
    top, written = next(records)
    file = Path(top.file).name
    if sum(map(bool, written)) > MAX_COLUMNS or len(written) > 2 * MAX_COLUMNS:
        raise top.error(f"the data is over the limit of {MAX_COLUMNS:,} columns.")
    if header.titled:
        where = top.place or f"line {top.line}"
        notes.append(f"The header of {file} is {where}; what is above it was left out.")
    names = ["" if re.fullmatch(r"Unnamed: \d+", name) else name.strip() for name in written]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise top.error(f"the header has {quoted(name)} {count} times. Rename or number them.")
    # Some programs leave out empty cells at the end of a row. That is safe to accept only for
    # columns that a row can do without.
    vital = [(is_known(name) and unnumbered(name)[1] < 2) or name in named for name in names]
    least = max((n for n, needed in enumerate(vital, 1) if needed), default=len(names))
    unnamed = {n for n, name in enumerate(names) if not name}
    repeats = 0
    for row, cells in records:
        if cells == written:
            repeats += 1
            if repeats == 1:
                notes.append(f"{file} repeats its header, which was read only once.")
        elif not any(map(str.strip, cells)):
            continue
        elif len(cells) < least or any(map(str.strip, cells[len(names) :])):
            raise row.error(
                f"the row has {counted(len(cells), 'cell')}, but the header has {len(names)}. "
                f"A text with {header.delimiter!r} or a line break in it needs double quotes."
            )
        else:
            for n in [n for n, cell in enumerate(cells) if n in unnamed and cell.strip()]:
                unnamed.remove(n)
                notes.append(f"Column {n + 1} of {file} has no name and was left out.")
            values = {name: cell for name, cell in zip_longest(names, cells, fillvalue="") if name}
            yield row._replace(values=values)


def find_header(head: list[str], delimiters: list[str], named: Collection[str]) -> HeaderLine:
    """Return the line, and the delimiter, that give the most names of columns."""
    options: list[HeaderLine] = []
    named = set(map(fold, (*named, *MARKS)))
    for above, line in enumerate(head):
        if not line.strip() or re.fullmatch(r'"?sep=.?"?\W*', line.strip("\n")):
            continue
        for delimiter in delimiters:
            flat = line.replace("\r", " ")
            cells = next(csv.reader([flat], delimiter=delimiter, skipinitialspace=True))
            names = [cell.strip() for cell in cells if cell.strip()]
            known = len({n for n in names if is_known(n) or fold(n[:200]) in named})
            # Prose has commas too, and now and then a word like "text" between two of them.
            if options and any(len(name) > 80 for name in names):
                continue
            spaced = len(cells) > 1 and line.count(delimiter) == line.count(delimiter + " ")
            titled = any(text.strip(f"{delimiter} \n") for text in head[:above])
            options.append(HeaderLine(known, len(names), above, delimiter, spaced, titled))
    if not options:
        return HeaderLine(0, 0, 0, delimiters[0], False)
    best = max(options, key=lambda option: (option.known, option.width))
    if best.known > 1:
        return best
    if fold(head[best.above]) in CHATS:
        # A lone column of chats shows no delimiter, and its cells hold every usual one.
        return best._replace(delimiter="\x1f") if delimiters[1:] else best
    if best.known and best.width == 1 and best.above == options[0].above:
        return best
    # With no usual names, the header is the first line of several cells. Lines such as
    # `Created,May` are passed over if a blank line parts them from the table.
    tabular = [option for option in options if option.width > 1] or options
    above = tabular[0].above
    for option in tabular:
        if option.above and not head[option.above - 1].strip(",;\t \n"):
            above = option.above
            break
        if option.known or option.width > 2:
            break
    return max((o for o in tabular if o.above == above), key=lambda o: (o.known, o.width))


def _records(file: TextFile, header: HeaderLine) -> Iterator[tuple[Row, list[str]]]:
    """Yield the header and each row below it, with the line on which it starts."""
    plain = header.delimiter == "\t" and _quotes_are_text(file, header)
    with closing(_body(file, header)) as body:
        reader = csv.reader(
            body, delimiter=header.delimiter, skipinitialspace=header.spaced, strict=True
        )
        line = header.above + 1
        split = (text.removesuffix("\n").split("\t") for text in body)
        try:
            for cells in split if plain else reader:
                yield Row({}, str(file.path), line), cells
                line = line + 1 if plain else header.above + reader.line_num + 1
        except csv.Error as error:
            raise AuditError(_fault(error), file=file.path, line=line) from None


def _body(file: TextFile, header: HeaderLine) -> Generator[str, None, None]:
    """Yield the lines from the header on."""
    for number, line in islice(enumerate(file.lines(header=True), 1), header.above, None):
        if len(line) > MAX_VALUES and line.count(header.delimiter) > 5 * MAX_VALUES:
            raise AuditError(TOO_MANY_VALUES, file=file.path, line=number)
        yield line


def _quotes_are_text(file: TextFile, header: HeaderLine) -> bool:
    """Whether a TSV file has a row a line and no quoting, as scripts write it.

    Read with quoting, a text that opens with a quotation mark would swallow the rows below it.
    """
    widths, stray = set(), False
    with closing(_body(file, header)) as body:
        for line in filter(str.strip, body):
            cells = line.removesuffix("\n").split("\t")
            widths.add(len(cells))
            if len(widths) > 1:
                return False
            stray = stray or any(c.startswith('"') and not _QUOTED.fullmatch(c) for c in cells)
    return stray


def _fault(error: csv.Error) -> str:
    text = str(error)
    if "unexpected end" in text or "field limit" in text:
        return "a quotation mark opens a cell in this row and is never closed."
    if "expected after" in text:
        return 'a quoted cell in this row has a stray quotation mark. Write it twice: "".'
    if "new-line" in text:
        return "a cell in this row has a carriage return, so it needs double quotes."
    return f"not a valid table: {text}."
