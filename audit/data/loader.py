"""From a suite's `data:` to a corpus."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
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
from audit.data.layouts import squad_questions
from audit.data.limits import OUT_OF_PROPORTION, allowance, row_cost
from audit.data.names import DOCUMENTS, PASSAGES, fold
from audit.data.rows import MAX_DEPTH, Row, RowStream, counted, quoted
from audit.tasks import TASKS, Task

if TYPE_CHECKING:
    from audit.data.spec import DataSpec


def load(
    spec: "DataSpec",
    *,
    folder: Path,
    limit: int | None = None,
    need_candidate: bool = False,
    source_only: bool = False,
    task: str | None = None,
    released: bool = False,
) -> Corpus:
    """Read and check the data, or its first `limit` rows. Relative paths start at `folder`.

    A row needs a reference, a candidate or a system's output. With `need_candidate` it needs the
    candidate; with `source_only`, as for showing an attack's texts, a source is enough.
    With no `task`, the rows decide it. `released` maps the columns as a format-1 baseline expects.
    """
    if limit is not None and limit < 1:
        raise AuditError(f"the limit on rows must be 1 or more, not {limit}.")
    if task is not None and task not in TASKS:
        raise AuditError(f"unknown task '{task}'. {nearest(task, TASKS)}")
    need = "candidate" if need_candidate else "source" if source_only else "references"
    notes: list[str] = []
    table = open_table(spec, folder, notes)
    if not any(name.startswith("paragraphs") for name in spec.columns.names()):
        table = replace(table, rows=squad_questions(table.rows))
    # A column may first appear in the last row, so the rows are set aside until all are known.
    with _within_memory(table.origin), closing(Spool()) as held:
        rows = _HeldRows(spec, table, held, _survey(table, held, limit), need)
        if released:
            chosen, reason = TASKS["summary"], "a format-1 baseline implies it"
        else:
            chosen, reason = (TASKS[task], "") if task else rows.infer()
        convert = rows.converter_for(chosen, named=not reason)
        items, ids, digest = _convert(iter(rows), convert)
    if not ids:
        raise AuditError("no question in the data has an answer.", file=table.origin)
    notes += convert.columns.notes
    notes += [note.format(counted(n, noun)) for (note, noun), n in convert.tally.items() if n]
    views, extra = convert.columns.views, set(convert.columns.extra)
    # A column of several references is kept out of `extra`, or a metric could read the reference
    # that an audit holds out as the honest text.
    if convert.several_references and not released:
        extra -= {name for name, part in views.items() if part == "references"}
    return Corpus(
        spool=items,
        ids=ids,
        hash=digest,
        columns=frozenset(extra),
        views={name: part for name, part in views.items() if name not in extra},
        task=chosen,
        task_reason=reason,
        files=tuple(dict.fromkeys(file.absolute() for file in table.files)),
        label=table.label,
        notes=list(dict.fromkeys(notes)),
    )


@contextmanager
def _within_memory(origin: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise AuditError("reading it takes too much memory.", file=origin) from None


@dataclass
class _HeldRows:
    """All the rows of a table, before their columns have a meaning."""

    spec: "DataSpec"
    table: RowStream
    spool: Spool
    stats: TableStats
    need: str

    def __iter__(self) -> Iterator[Row]:
        return (Row(*self.spool.get(index)) for index in range(len(self.spool)))

    def infer(self) -> tuple[Task, str]:
        """Return the task that the first rows fit, and why."""
        return tasks.infer(self._first_that_reads(prompted=True)[1])

    def converter_for(self, task: Task, *, named: bool) -> RowConverter:
        """Return the converter for a task, having checked that the rows can serve it."""
        if named and task.prompted and self.need == "references":
            # What the task itself lacks is the better thing to ask for.
            replace(self, need="source").converter_for(task, named=True)
        if task.prompted:
            convert, sample = self._try(prompted=True)
        else:
            convert, sample = self._first_that_reads(prompted=False, task=task.name)
        has = tasks.Sample(sample).has
        # A prompt or a source serves as the other, unless the task needs both.
        swappable = not {"prompt", "source"} <= set(task.needs) and (has("prompt") or has("source"))
        for feature in task.needs if named and self.need != "candidate" else ():
            if not has(feature) and not (swappable and feature in ("prompt", "source")):
                (chooser := self._chooser(convert.columns.prompted)).choose(self.need, task.name)
                why = f"the task '{task.name}' needs each row's {feature}"
                part = "candidate" if feature == "response" else feature
                if self.spec.files:
                    raise AuditError(f"{why}. Add a line under 'files:', as in: {part}: FILE")
                raise chooser.missing(part, why)
        return replace(convert, prompt_is_source=not task.prompted, tally=Counter())

    def _first_that_reads(
        self, *, prompted: bool, task: str = ""
    ) -> tuple[RowConverter, list[Item]]:
        """Try one table of names and, if it cannot read the rows, the other."""
        try:
            return self._try(prompted=prompted, task=task)
        except AuditError:
            with suppress(AuditError):
                return self._try(prompted=not prompted, task=task)
            raise

    def _try(self, *, prompted: bool, task: str = "") -> tuple[RowConverter, list[Item]]:
        """Map the columns and convert the first rows. Raise an error if none of them converts."""
        columns = self._chooser(prompted).choose(self.need, task)
        stats = self.stats.columns.values()
        convert = RowConverter(
            columns=columns,
            untyped=self.table.untyped,
            structured=frozenset(c.name for c in stats if c.structured == c.filled > 0),
            sentences=self._sentence_lists(columns),
            need=self.need,
            prompt_is_source=False,
        )
        sample, faults = [], []
        parts_only = replace(convert, columns=replace(columns, extra=()))
        for number, row in enumerate(islice(self, tasks.SAMPLE), 1):
            try:
                if item := parts_only(row, number):
                    sample.append(Item(**item))
            except AuditError as fault:
                faults.append(fault)
        if faults and not sample:
            raise faults[0]
        return convert, sample

    def _chooser(self, prompted: bool) -> ColumnChooser:
        given = {**self.table.roles, **self.spec.columns.model_dump(exclude_none=True)}
        return ColumnChooser(self.stats, given, next(iter(self)), prompted=prompted)

    def _sentence_lists(self, columns: ColumnMap) -> frozenset[str]:
        paths, told = columns.of("source"), self.spec.source_list
        if told or self.table.documents:
            return frozenset(".".join(path) for path in paths if told == "sentences")
        plural = DOCUMENTS + (PASSAGES if columns.prompted else ())
        found = [
            name
            for name, *keys in paths
            if not keys
            and fold(name) not in plural
            and (fold(name) == "sentences" or self.stats.columns[name].holds_sentences)
        ]
        columns.notes += [
            f"Read each list in {quoted(name)} as the sentences of one document "
            "('source_list: documents' keeps them apart)."
            for name in found
        ]
        return frozenset(found)


def _survey(table: RowStream, held: Spool, limit: int | None) -> TableStats:
    survey = TableStats(untyped=table.untyped)
    # A data set on the hub has no size on disk to be measured against.
    allowed = allowance(table.files) if table.files else math.inf
    with closing(table.rows) as rows:
        for row in islice(rows, limit):
            allowed -= row_cost(row)
            named = survey.add(row)
            # Every item gets every column, whether or not its row has it.
            if allowed < survey.rows * len(survey.columns):
                raise AuditError(OUT_OF_PROPORTION, file=table.origin)
            try:
                held.append(tuple(named))
            except ValueError:
                raise row.error(f"the row is nested more than {MAX_DEPTH} levels deep.") from None
    if not survey.rows:
        raise AuditError("the data is empty: it has no rows.", file=table.origin)
    return survey


def _convert(rows: Iterator[Row], convert: RowConverter) -> tuple[Spool, list[str], str]:
    items = Spool()
    seen: dict[str, str] = {}
    digest = hashlib.sha256()
    for number, row in enumerate(rows, 1):
        if (item := convert(row, number)) is None:
            continue
        if item["id"] in seen:
            raise row.error(
                f"the id {quoted(item['id'])} is already used by {seen[item['id']]}. Make the "
                "ids unique, or number the rows under 'data:' with: columns: {id: false}"
            )
        seen[item["id"]] = row.place or (f"line {row.line}" if row.line else row.file)
        digest.update(_content(item, row))
        items.append(item)
    return items, list(seen), digest.hexdigest()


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
