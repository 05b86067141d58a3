"""From a suite's `data:` to a corpus."""

import hashlib
import json
import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from audit import tasks
from audit.core.errors import AuditError, nearest
from audit.core.types import Item
from audit.data.column_stats import TableStats, is_blank
from audit.data.columns import ColumnChooser, ColumnMap
from audit.data.corpus import Corpus, Spool
from audit.data.formats import open_table
from audit.data.items import RowConverter
from audit.data.layouts import unfolded
from audit.data.limits import OUT_OF_PROPORTION, allowance, row_cost
from audit.data.names import DOCUMENTS, fold
from audit.data.rows import MAX_DEPTH, Row, RowStream, counted, quoted
from audit.tasks import TASKS, Task

if TYPE_CHECKING:
    from audit.data.spec import DataSpec


def load(
    spec: "DataSpec",
    *,
    folder: Path,
    limit: int | None = None,
    sample: int | None = None,
    seed: int = 0,
    need_candidate: bool = False,
    source_only: bool = False,
    task: str | None = None,
) -> Corpus:
    """Read and check the data, or its first `limit` rows. Relative paths start at `folder`.

    A row needs a reference, a candidate or a system's output. With `need_candidate` it needs the
    candidate; with `source_only`, as for showing an attack's texts, a source is enough.
    With no `task`, the rows decide it. `sample` keeps that many random rows, in their order.
    """
    for name, size in (("limit on", limit), ("sample of", sample)):
        if size is not None and size < 1:
            raise AuditError(f"the {name} rows must be 1 or more, not {size}.")
    if task is not None and task not in TASKS:
        raise AuditError(f"unknown task '{task}'. {nearest(task, TASKS)}")
    need = "candidate" if need_candidate else "source" if source_only else "references"
    notes: list[str] = []
    stream = open_table(spec, folder, notes)
    # A column may first appear in the last row, so the rows are set aside until all are known.
    try:
        with closing(Spool()) as held, closing(stream.rows):
            named = spec.columns.names()
            rows = (row for record in stream.rows for row in unfolded(record, named))
            stats = survey(islice(rows, limit), stream, held)
            numbers: Sequence[int] = range(1, stats.rows + 1)
            if sample and sample < stats.rows:
                numbers = sorted(random.Random(f"{seed}|sample").sample(numbers, sample))
            table = Table(spec, stream, held, numbers, stats, need, notes, _is_spent(rows))
            if task and not need_candidate:
                table.check_needs(TASKS[task])
            return table.corpus(*(TASKS[task], "") if task else tasks.infer(table.sample()))
    except MemoryError:
        raise AuditError("reading it takes too much memory.", file=stream.origin) from None


@dataclass
class Table:
    """All the rows of the data, before their columns have a meaning."""

    spec: "DataSpec"
    stream: RowStream
    spool: Spool
    numbers: Sequence[int]
    """The rows to use, counted from 1."""
    stats: TableStats
    need: str
    notes: list[str]
    whole: bool
    """Whether the data was read to its end."""
    unique: bool = True
    """Whether each row needs an id of its own. In a log, a prompt's rollouts share one."""

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        return ((number, Row(*self.spool.get(number - 1))) for number in self.numbers)

    def sample(self) -> tasks.Sample:
        """Return the first rows that convert, each with its prompt. If none does, say why."""
        convert = self.converter(prompts=True)
        sample, faults = [], []
        for number, row in islice(self, tasks.SAMPLE):
            try:
                if item := convert(row, number):
                    sample.append(Item(**item))
            except AuditError as fault:
                faults.append(fault)
        if faults and not sample:
            raise faults[0]
        names = [fold(path[-1]) for path in convert.columns.of("prompt")]
        return tasks.Sample(sample, asked=names in (["question"], ["query"]))

    def check_needs(self, task: Task) -> None:
        """Raise an error, with the line to add, if the rows lack a part that the task needs."""
        # What a task with prompts itself lacks is the better thing to ask for.
        table = replace(self, need="source") if task.prompted else self
        rows = table.sample()
        has = rows.has
        # A prompt or a source serves as the other, unless the task needs both.
        swappable = not {"prompt", "source"} <= set(task.needs) and (has("prompt") or has("source"))
        for feature in () if task.fits(rows) else task.needs:
            if not has(feature) and not (swappable and feature in ("prompt", "source")):
                why = f"the task '{task.name}' needs each row's {feature}"
                part = "candidate" if feature == "response" else feature
                if self.spec.files:
                    raise AuditError(f"{why}. Add a line under 'files:', as in: {part}: FILE")
                (chooser := self._chooser()).choose(table.need)
                raise chooser.missing(part, why)

    def corpus(self, task: Task, reason: str) -> Corpus:
        """Check and convert every row."""
        convert = self.converter(prompts=task.prompted)
        spool, ids, digest = _convert(iter(self), convert, unique=self.unique)
        if not ids:
            raise AuditError("no question in the data has an answer.", file=self.stream.origin)
        notes = self.notes + convert.columns.notes
        notes += [note.format(counted(n, noun)) for (note, noun), n in convert.tally.items() if n]
        views, extra = convert.columns.views, set(convert.columns.extra)
        # A column of several references is kept out of `extra`, or a metric could read the
        # reference that an audit holds out as the honest text.
        if convert.several_references:
            extra -= {name for name, part in views.items() if part == "references"}
        return Corpus(
            spool=spool,
            ids=ids,
            total_rows=len(ids) + self.stats.rows - len(self.numbers) if self.whole else None,
            hash=digest,
            columns=frozenset(extra),
            views={name: part for name, part in views.items() if name not in extra},
            task=task,
            task_reason=reason,
            files=tuple(dict.fromkeys(file.absolute() for file in self.stream.files)),
            label=self.stream.label,
            notes=list(dict.fromkeys(notes)),
        )

    def converter(self, *, prompts: bool) -> RowConverter:
        """Map the columns, and return what turns a row into an item's fields."""
        columns = self._chooser().choose(self.need, prompts=prompts)
        stats = self.stats.columns.values()
        return RowConverter(
            columns=columns,
            untyped=self.stream.untyped,
            structured=frozenset(c.name for c in stats if c.structured == c.filled > 0),
            sentences=self._sentence_lists(columns),
            need=self.need,
            prompt_is_source=not prompts,
        )

    def _chooser(self) -> ColumnChooser:
        given = {**self.stream.roles, **self.spec.columns.model_dump(exclude_none=True)}
        return ColumnChooser(self.stats, given, next(iter(self))[1])

    def _sentence_lists(self, columns: ColumnMap) -> frozenset[str]:
        paths, told = columns.of("source"), self.spec.source_list
        if told or self.stream.documents:
            return frozenset(".".join(path) for path in paths if told == "sentences")
        found = [
            name
            for name, *keys in paths
            if not keys
            and fold(name) not in DOCUMENTS
            and (fold(name) == "sentences" or self.stats.columns[name].holds_sentences)
        ]
        columns.notes += [
            f"Read each list in {quoted(name)} as the sentences of one document "
            "('source_list: documents' keeps them apart)."
            for name in found
        ]
        return frozenset(found)


def _is_spent(rows: Iterator[Row]) -> bool:
    # A fault past the limit is no fault of the rows in use.
    with suppress(AuditError):
        return next(rows, None) is None
    return False


def survey(rows: Iterable[Row], table: RowStream, held: Spool) -> TableStats:
    """Set rows aside in `held`, and return what they show of their columns."""
    stats = TableStats(untyped=table.untyped)
    # A data set on the hub has no size on disk to be measured against.
    allowed = allowance(table.files) if table.files else math.inf
    for row in rows:
        allowed -= row_cost(row)
        named = stats.add(row)
        # Every item gets every column, whether or not its row has it.
        if allowed < stats.rows * len(stats.columns):
            raise AuditError(OUT_OF_PROPORTION, file=table.origin)
        try:
            held.append(tuple(named))
        except ValueError:
            raise row.error(f"the row is nested more than {MAX_DEPTH} levels deep.") from None
    if not stats.rows:
        raise AuditError("the data is empty: it has no rows.", file=table.origin)
    return stats


def _convert(
    rows: Iterator[tuple[int, Row]], convert: RowConverter, *, unique: bool
) -> tuple[Spool, list[str], str]:
    items, ids = Spool(), []
    seen: dict[str, str] = {}
    digest = hashlib.sha256()
    for number, row in rows:
        if (item := convert(row, number)) is None:
            continue
        if unique and item["id"] in seen:
            raise row.error(
                f"the id {quoted(item['id'])} is already used by {seen[item['id']]}. Make the "
                "ids unique, or number the rows under 'data:' with: columns: {id: false}"
            )
        seen[item["id"]] = row.place or (f"line {row.line}" if row.line else row.file)
        digest.update(_content(item, row))
        items.append(item)
        ids.append(item["id"])
    return items, ids, digest.hexdigest()


def _content(item: Mapping[str, Any], row: Row) -> bytes:
    # A table cannot tell an empty cell from a missing value, so neither counts.
    extra = {name: value for name, value in item["extra"].items() if not is_blank(value)}
    # An absent prompt or rejected response is left out, so that format-1 hashes still match.
    absent = [part for part in ("prompt", "rejected") if item[part] in ((), None)]
    parts = {part: value for part, value in item.items() if part not in (*absent, "raw_gold")}
    try:
        return json.dumps({**parts, "extra": extra}, sort_keys=True, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        raise row.error(
            f"a text holds \\u{ord(error.object[error.start]):04x}, half of a surrogate pair, "
            "which is no character. It may have been cut in the middle of an emoji."
        ) from None
