"""Excel and OpenDocument workbooks. A sheet is read as the CSV file that it would be saved as."""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from audit.core.errors import AuditError, nearest
from audit.data.delimited import HEADER_WITHIN, HeaderLine, find_header, named_rows
from audit.data.rows import Row, Rows, listed, quoted, reading

MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FAILURE = "not a readable workbook (if it is a zip archive, unpack it)"


def sheet_rows(path: Path, split: str | None, named: Collection[str], notes: list[str]) -> Rows:
    """Yield the rows of the sheet called `split`, or else of the only sheet that holds data."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with reading(path, _FAILURE), path.open("rb") as stream:
        book = CalamineWorkbook.from_filelike(stream)
        if split and split not in book.sheet_names:
            hint = nearest(split, book.sheet_names)
            raise AuditError(f"there is no sheet '{split}'. {hint}", file=path)
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name) for name in ([split] if split else visible)}
        headers = {name: _header(sheet, named) for name, sheet in sheets.items() if sheet.height}
        # If a sheet has two usual column names, sheets with fewer are taken for notes or totals.
        best = min(2, max((header.known for header in headers.values()), default=0))
        rivals = [name for name, header in headers.items() if header.known >= best]
        if rivals[1:]:
            raise AuditError(
                f"the workbook has several sheets: {listed(rivals)}. "
                f"Choose one under 'data:', as in: split: {quoted(rivals[0])}",
                file=path,
            )
        for name in rivals:
            if len(headers) > 1:
                notes.append(f"Read the sheet {quoted(name)} ('split:' sets it).")
            records = (
                (Row({}, str(path), None, f"row {number}"), cells)
                for number, cells in enumerate(_texts(sheets[name]), 1)
                if number > headers[name].above
            )
            yield from named_rows(records, headers[name], named, notes)


def _header(sheet: Any, named: Collection[str]) -> HeaderLine:
    rows = islice(_texts(sheet), HEADER_WITHIN)
    head = ["\t".join(re.sub(r'[\s"]', " ", cell[:200]) for cell in cells) for cells in rows]
    return find_header(head, ["\t"], named)


def _texts(sheet: Any) -> Iterator[list[str]]:
    return (list(map(_text, cells)) for cells in sheet.iter_rows())


def _text(cell: object) -> str:
    # A sheet keeps every number as a float, and shows 15 digits of it.
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else f"{cell:.15g}"
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
