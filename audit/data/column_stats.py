"""What a first pass over the rows learns about each column."""

import re
from dataclasses import dataclass, field
from typing import Any

from audit.data import cells
from audit.data.names import fold, is_known
from audit.data.rows import MAX_COLUMNS, Row, quoted

_SAMPLE = 200
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# A sentence's end with more text after it. Short words before a stop are mostly abbreviations.
_INNER_STOP = re.compile(r"""(?:[a-z]{3}|\w[ )"'”’])[.!?]["'”’]?\s+["'“‘`]*\w|[。！？].|\n\s*\S""")


@dataclass
class ColumnStats:
    """One column, over all the rows."""

    name: str
    """As it is first written."""
    filled: int = 0
    structured: int = 0
    """How many of its cells spell a number, list or mapping, in a table of text."""
    sample: list[Any] = field(default_factory=list)
    """The start of its first few values."""
    distinct: set[str] | None = None
    """Its values, if it has one of an id's usual names."""

    @property
    def holds_labels(self) -> bool:
        """Whether its values are too short to be texts."""
        values = (v for value in self.sample for v in (value if type(value) is list else [value]))
        texts = (value for value in values if isinstance(value, str))
        # Chinese and Japanese put no spaces between words.
        return all(len(t.split()) < 4 and (t.isascii() or len(t) < 20) for t in texts)

    @property
    def holds_sentences(self) -> bool:
        """Whether its lists hold a sentence an element, and not a document."""
        lists = [value for value in self.sample if isinstance(value, list)]
        texts = [text for value in lists for text in value if isinstance(text, str)]
        single = sum(len(text) < 600 and not _INNER_STOP.search(text.strip()) for text in texts)
        return any(len(value) > 2 for value in lists) and single >= 0.75 * len(texts) > 0


class TableStats:
    """The columns of a table. Keys that differ only in letter case or padding are one column."""

    def __init__(self, *, untyped: bool) -> None:
        self.rows = 0
        self.columns: dict[str, ColumnStats] = {}
        self.untyped = untyped
        self._spellings: dict[str, ColumnStats] = {}
        self._folded: dict[str, list[str]] = {}

    def add(self, row: Row) -> Row:
        """Take note of a row, and return it under the columns' first names."""
        self.rows += 1
        values: dict[str, Any] = {}
        for key, value in row.values.items():
            column = self._spellings.get(key) or self._column(key, row)
            if column.name in values:
                raise row.error(
                    f"{quoted(key)} and {quoted(column.name)} name the same column. Rename one."
                )
            values[column.name] = value
            if not is_blank(value):
                self._count(column, value)
        return row._replace(values=values)

    def folded(self, name: str) -> list[str]:
        """Return the columns that are called `name`, in any letter case and spacing."""
        return self._folded.get(fold(name), [])

    def _column(self, key: str, row: Row) -> ColumnStats:
        if len(self._spellings) >= MAX_COLUMNS:
            raise row.error(f"the data is over the limit of {MAX_COLUMNS:,} columns.")
        if _SURROGATE.search(key):
            raise row.error(f"a column's name holds half of a surrogate pair: {quoted(key)}.")
        name = key.strip().strip("\ufeff\u200b")
        alike = self._folded.setdefault(fold(name), [])
        if alike and is_known(name):
            name = alike[0]
        if name not in self.columns:
            alike.append(name)
            self.columns[name] = ColumnStats(name, distinct=set() if is_known(name, "id") else None)
        self._spellings[key] = self.columns[name]
        return self.columns[name]

    def _count(self, column: ColumnStats, value: Any) -> None:
        column.filled += 1
        # One cell of plain text settles a column, so the rest need no parsing.
        if self.untyped and column.structured == column.filled - 1:
            column.structured += cells.typed(value) is not None
        if column.distinct is not None and type(value) in (str, int):
            column.distinct.add(str(value).strip()[:200])
        if len(column.sample) < (_SAMPLE if len(self.columns) < 50 else 3):
            column.sample.append(_start(value))


def is_blank(value: Any) -> bool:
    """Whether a value is missing. pandas writes NaN for that."""
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or value != value


def _start(value: Any) -> Any:
    value = cells.unspelt(value)
    if isinstance(value, list):
        return [text[:600] if isinstance(text, str) else None for text in value[:20]]
    return value[:200] if isinstance(value, str) else {} if isinstance(value, dict) else value
