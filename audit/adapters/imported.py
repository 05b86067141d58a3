"""Scores that were made elsewhere, for the texts that `audit export` wrote."""

import functools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from audit.core.errors import AuditError
from audit.core.types import Case, Context, Failure, Input, Metric, Score
from audit.plugins import metric_factory
from audit.tasks import TASKS

_NAMED = 5


@metric_factory(version=1)
def imported(
    context: Context,
    *,
    file: str = "scores.jsonl",
    reads: Sequence[Literal["references", "source", "prompt"]] | None = None,
    key: str = "score",
) -> Metric:
    """Scores made on another machine for the texts of `audit export`, matched by id."""
    path = context.locate(file)
    # The file is read on first use, since it does not exist when the texts are exported.
    table = functools.cache(lambda: _read(path, key))

    def score(cases: Sequence[Case]) -> list[Score]:
        return [table()[case.digest()] for case in cases]

    def expect(cases: Iterable[Case]) -> None:
        known = table()
        wanted = dict.fromkeys(case.digest() for case in cases)
        problems = [
            f"{len(ids):,} {what} ({', '.join(ids[:_NAMED])}{', ...' * (len(ids) > _NAMED)})"
            for what, ids in (
                ("missing ids", [id_ for id_ in wanted if id_ not in known]),
                ("extra ids", [id_ for id_ in known if id_ not in wanted]),
            )
            if ids
        ]
        if problems:
            raise AuditError(
                f"{' and '.join(problems)}, of {len(wanted):,} texts. Each exported id needs a "
                "score (or null), and the run needs the data, attacks and seed of the export",
                file=path,
            )

    parts: list[Input] = ["references", "source"]
    every = frozenset([*parts, "prompt"] if TASKS[context.task].prompted else parts)
    return Metric(
        score=score,
        reads=every if reads is None else frozenset(reads),
        optional=every if reads is None else frozenset(),
        details={
            "file": file,
            "key": key,
            "reads": sorted(every if reads is None else reads),
        },
        cost="costly",
        batch=1024,
        reusable=False,
        files=(path,) if path.is_file() else (),
        portable=False,
        expect=expect,
    )


def _read(path: Path, key: str) -> dict[str, Score]:
    from audit.data import read_json_lines

    scores: dict[str, Score] = {}
    for line, row in read_json_lines(path):
        for name in ("id", key):
            if name not in row:
                message = f"the row has no '{name}'; it has: {', '.join(row)}"
                raise AuditError(message, file=path, line=line)
        id_, value = str(row["id"]).strip(), row[key]
        try:
            blank = value is None or not str(value).strip()
            score: Score = Failure("the file has no score for this text") if blank else float(value)
        except (TypeError, ValueError, OverflowError):
            message = f"the score {value!r:.40} is not a number (write decimals with a point)"
            raise AuditError(message, file=path, line=line) from None
        if repr(scores.setdefault(id_, score)) != repr(score):
            raise AuditError(f"the id {id_} has two different scores", file=path, line=line)
    return scores
