"""Writing a corpus with one more system, in a form that is known to load as the same items."""

import tempfile
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

from audit.core.errors import AuditError
from audit.core.helpers.files import check_writable, json_lines, refuse_overwriting, write_files
from audit.core.types import Item
from audit.data import Corpus, load
from audit.data.formats import open_table
from audit.data.spec import Columns, DataSpec

_Records = Generator[dict[str, Any], None, None]


@dataclass(frozen=True, kw_only=True)
class SystemWriter:
    """Writes the corpus's rows, each with one more entry under `systems`."""

    corpus: Corpus
    system: str
    rows: Callable[[], _Records]
    keeps_mapping: bool = False
    """Whether the new file needs the same `columns:` as the old one."""
    changes_task: bool = False
    """Whether the new file, with its responses, would be taken for another task."""

    def write(self, path: Path, outputs: Iterable[str]) -> None:
        """Write the file, whole or not at all."""
        with closing(self.rows()) as rows:
            extended = (
                row | {"systems": {**item.systems, self.system: output}}
                for item, row, output in zip(self.corpus, rows, outputs, strict=False)
            )
            write_files({path: json_lines(extended)})


def check_output(out: Path, corpus: Corpus) -> None:
    """Refuse a place that cannot be written, or that is the input or lies inside it."""
    refuse_overwriting([out], corpus.files)
    if any(out.resolve().is_relative_to(path.resolve()) for path in corpus.files):
        raise AuditError("--out would write into the input: name another file.", file=out)
    if out.suffix.lower() not in (".jsonl", ".ndjson") or out.is_dir():
        raise AuditError("the output is JSON Lines: name a file that ends in .jsonl.", file=out)
    check_writable(out.parent)


def choose_writer(corpus: Corpus, spec: DataSpec, system: str) -> SystemWriter:
    """Return a writer whose file loads with every part of each row intact.

    Each way to write the rows is tried with a stand-in output, before the model runs.
    """
    writer = partial(SystemWriter, corpus=corpus, system=system)
    # Under the name `source`, a list of short documents would be read as sentences.
    writers = [writer(rows=partial(_standard_rows, corpus, n)) for n in ("source", "documents")]
    if spec.path and Path(spec.path).expanduser().is_file():
        own = partial(_own_rows, spec)
        writers = [writer(rows=own), *writers, writer(rows=own, keeps_mapping=True)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trial.jsonl")
        for tried in writers:
            again = DataSpec(
                path=str(path),
                columns=spec.columns if tried.keeps_mapping else Columns(),
                source_list=spec.source_list if tried.keeps_mapping else None,
            )
            # A table can hold values that JSON cannot, which raises a TypeError.
            with suppress(AuditError, TypeError):
                tried.write(path, repeat("An output."))
                with load(again, folder=path.parent, source_only=True) as loaded:
                    if len(loaded) == len(corpus) and all(
                        map(partial(_is_intact, system=system), corpus, loaded)
                    ):
                        return replace(tried, changes_task=loaded.task.name != corpus.task.name)
    raise AuditError(
        "these rows would be read differently with a system added. "
        "Save them as JSON Lines, with each part under its usual name.",
        file=corpus.label,
    )


def _own_rows(spec: DataSpec) -> _Records:
    with closing(open_table(spec, Path.cwd(), []).rows) as rows:
        yield from (dict(row.values) for row in rows)


def _standard_rows(corpus: Corpus, source_column: str) -> _Records:
    for item in corpus:
        parts = {
            "id": item.id,
            "prompt": [{"role": role, "content": text} for role, text in item.prompt],
            source_column: list(item.source),
            "references": list(item.references),
            "candidate": item.candidate,
            "rejected": item.rejected,
            "ratings": item.ratings,
        }
        yield {name: part for name, part in parts.items() if part or part == ""} | dict(item.extra)


def _is_intact(before: Item, after: Item, *, system: str) -> bool:
    systems = {name: text for name, text in after.systems.items() if name != system}
    return system in after.systems and replace(after, systems=systems) == before
