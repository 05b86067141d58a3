"""CSV and TSV, as spreadsheets and scripts write them."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import islice, zip_longest
from typing import NamedTuple

from audit.data.aligned import HOW
from audit.data.decoding import TextFile
from audit.data.names import fold, is_known, names_a_text, unnumbered
from audit.data.rows import MAX_ROW, Row, Rows, counted, quoted
from audit.errors import AuditError

_DELIMITERS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "vertical bars"}
_HEADER_WITHIN = 30
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


class _Header(NamedTuple):
    known: int
    width: int
    above: int
    delimiter: str
    spaced: bool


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
        head = [line[:100_000] for line in islice(lines, _HEADER_WITHIN)]
    if not any(map(str.strip, head)):
        return
    choices = [delimiter] if delimiter else list(dict.fromkeys([usual or ",", *_DELIMITERS]))
    header = _find_header(head, choices, {fold(name) for name in named})
    if not (usual or delimiter or header.known):
        raise AuditError(
            "cannot tell this file's format: it is not JSON, and has no header with a usual "
            f"column name. For a table, set 'format: csv' and 'columns:'. {HOW}",
            file=file.path,
        )
    if not delimiter and header.delimiter != usual:
        between = _DELIMITERS[header.delimiter]
        notes.append(f"{file.path.name} has {between} between its cells ('delimiter:' sets it).")
    if any(line.strip(f"{header.delimiter} \n") for line in head[: header.above]):
        notes.append(
            f"The header of {file.path.name} is line {header.above + 1}; "
            "what is above it was left out."
        )

    records = _records(file, header)
    start, written = next(records)
    names = ["" if re.fullmatch(r"Unnamed: \d+", name) else name.strip() for name in written]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            message = f"the header has {quoted(name)} {count} times. Rename or number them."
            raise AuditError(message, file=file.path, line=start)
    # Some programs leave out empty cells at the end of a row. That is safe to accept only for
    # columns that a row can do without.
    vital = [(is_known(name) and unnumbered(name)[1] < 2) or name in named for name in names]
    least = max((n for n, needed in enumerate(vital, 1) if needed), default=len(names))
    unnamed = [n for n, name in enumerate(names) if not name]
    for line, cells in records:
        if cells == written:
            notes.append(f"{file.path.name} repeats its header, which was read only once.")
            continue
        if len(cells) < least or any(map(str.strip, cells[len(names) :])):
            raise AuditError(
                f"the row has {counted(len(cells), 'cell')}, but the header has {len(names)}. "
                f"A text with {header.delimiter!r} or a line break in it needs double quotes.",
                file=file.path,
                line=line,
            )
        for n in [n for n in unnamed if n < len(cells) and cells[n].strip()]:
            unnamed.remove(n)
            notes.append(f"Column {n + 1} of {file.path.name} has no name and was left out.")
        values = {name: cell for name, cell in zip_longest(names, cells, fillvalue="") if name}
        yield Row(values, str(file.path), line)


def _find_header(head: list[str], delimiters: list[str], named: set[str]) -> _Header:
    """Return the line, and the delimiter, that give the most names of columns."""
    options: list[_Header] = []
    for above, line in enumerate(head):
        if not line.strip() or re.fullmatch(r'"?sep=.?"?\W*', line.strip("\n")):
            continue
        for delimiter in delimiters:
            flat = line.replace("\r", " ")
            cells = next(csv.reader([flat], delimiter=delimiter, skipinitialspace=True))
            names = [cell.strip() for cell in cells if cell.strip()]
            known = len(
                {n for n in names if is_known(n) or names_a_text(n) or fold(n[:200]) in named}
            )
            # Prose has commas too, and now and then a word like "text" between two of them.
            if options and any(len(name) > 80 for name in names):
                continue
            spaced = len(cells) > 1 and line.count(delimiter) == line.count(delimiter + " ")
            options.append(_Header(known, len(names), above, delimiter, spaced))
    if not options:
        return _Header(0, 0, 0, delimiters[0], False)
    best = max(options, key=lambda option: (option.known, option.width))
    if best.known > 1:
        return best
    if best.known and best.width == 1 and best.above == options[0].above:
        return best
    # With so little to go by, the header is the first line of several cells, unless only labels
    # and their values stand above a blank line.
    tabular = [option for option in options if option.width > 1] or options
    above = tabular[0].above
    for option in tabular:
        if option.above and not head[option.above - 1].strip(",;\t \n"):
            above = option.above
            break
        if option.known or option.width > 2:
            break
    return max((o for o in tabular if o.above == above), key=lambda o: (o.known, o.width))


def _records(file: TextFile, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """Yield the header and each row that is not blank, with the line on which it starts."""
    plain = header.delimiter == "\t" and _quotes_are_text(file, header)
    with closing(file.lines(header=True)) as lines:
        body = islice(lines, header.above, None)
        reader = csv.reader(
            body, delimiter=header.delimiter, skipinitialspace=header.spaced, strict=True
        )
        line = header.above + 1
        split = (text.removesuffix("\n").split("\t") for text in body)
        try:
            for cells in split if plain else reader:
                if line == header.above + 1 or any(map(str.strip, cells)):
                    yield line, cells
                line = line + 1 if plain else header.above + reader.line_num + 1
        except csv.Error as error:
            raise AuditError(_fault(error), file=file.path, line=line) from None


def _quotes_are_text(file: TextFile, header: _Header) -> bool:
    """Whether a TSV file has a row a line and no quoting, as scripts write it.

    Read with quoting, a text that opens with a quotation mark would swallow the rows below it.
    """
    widths, stray = set(), False
    with closing(file.lines(header=True)) as lines:
        for line in filter(str.strip, islice(lines, header.above, None)):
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
