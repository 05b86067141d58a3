"""The responses in a trainer's or an evaluation's log, with their rewards, read as a stream."""

import math
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from audit import tasks
from audit.core.errors import AuditError, nearest
from audit.core.types import Item
from audit.data import cells, chats
from audit.data.corpus import Corpus, Spool
from audit.data.formats import open_table
from audit.data.layouts import unfolded
from audit.data.loader import Table, survey
from audit.data.names import fold, is_known
from audit.data.rows import BadValue, KeyPath, Row, counted, listed

if TYPE_CHECKING:
    from audit.data.spec import DataSpec

_REWARDS = ("reward", "rewards", "score", "scores", "totalreward")
_STEPS = ("step", "globalstep", "trainingstep", "iteration")
# inspect_ai's marks: correct, partial, incorrect and no answer.
_MARKS = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0}


class Rollout(NamedTuple):
    """One response in a log."""

    id: str
    item: Item
    response: str
    step: int | None
    reward: float | None


@dataclass(frozen=True, kw_only=True)
class Log:
    """A log that is open for reading."""

    head: Corpus
    """Its first rows, which show the task and the columns."""
    rewards: list[str]
    """The columns whose sum is the reward."""
    has_steps: bool
    rollouts: Iterator[Rollout]
    notes: list[str]
    """How it was read. This grows until the last rollout is."""


@contextmanager
def open_log(
    spec: "DataSpec", *, folder: Path, limit: int | None = None, reward: str | None = None
) -> Iterator[Log]:
    """Open a log, or its first `limit` rows. `reward` names the column of the rewards."""
    notes: list[str] = []
    stream = open_table(spec, folder, notes, growing=True)
    with closing(Spool()) as held, closing(stream.rows):
        named = spec.columns.names()
        records = islice((row for each in stream.rows for row in unfolded(each, named)), limit)
        numbered = (
            (number, place, row)
            for number, record in enumerate(records, 1)
            for place, row in _each_response(record, spec.columns.candidate or "")
        )
        first = list(islice(numbered, tasks.SAMPLE))
        stats = survey((row for *_, row in first), stream, held)
        numbers = range(1, stats.rows + 1)
        table = Table(
            spec, stream, held, numbers, stats, "references", [], whole=False, unique=False
        )
        convert = table.converter(prompts=True)
        with table.corpus(*tasks.infer(table.sample())) as head:
            rewards = _reward_columns(head, reward)
            step = next((name for name in head.columns if fold(name) in _STEPS), "")
            notes += convert.columns.notes

            def rollouts() -> Iterator[Rollout]:
                silent = 0
                for number, place, row in chain(first, numbered):
                    # Most rows spell their columns as the first did, and need no renaming.
                    is_usual = row.values.keys() <= stats.columns.keys()
                    if fields := convert(row if is_usual else stats.add(row), number):
                        silent += fields["candidate"] is None and not fields["systems"]
                        yield from _rollouts(Item(**fields), place, step, rewards)
                if silent:
                    notes.append(f"Left out {counted(silent, 'row')} with no response.")

            yield Log(
                head=head,
                rewards=[".".join(path) for path in rewards],
                has_steps=bool(step),
                rollouts=rollouts(),
                notes=notes,
            )


def _each_response(row: Row, given: str) -> list[tuple[str, Row]]:
    """Return a row for each response in a list of them, with what tells it from the others."""
    for name, value in row.values.items():
        if name == given or (not given and is_known(name, "candidate")):
            responses = cells.unspelt(value) if name.lower().endswith("s") else value
            if isinstance(responses, list) and responses and not chats.turns(responses):
                lists = {name: responses} | {
                    key: values
                    for key in row.values
                    if fold(key) in _REWARDS
                    and isinstance(values := cells.unspelt(row.values[key]), list)
                }
                if len(set(map(len, lists.values()))) > 1:
                    raise row.error(f"the lists in {listed(list(lists))} differ in length.")
                return [
                    (f"/{n}", row._replace(values=row.values | dict(zip(lists, own, strict=True))))
                    for n, own in enumerate(zip(*lists.values(), strict=True), 1)
                ]
    return [("", row)]


def _reward_columns(head: Corpus, given: str | None) -> list[KeyPath]:
    """Return where the reward is: one column or, in TRL's log, one for each reward function."""
    extra = head[0].extra
    if given:
        path = (given,) if given in extra else tuple(given.split("."))
        if path[0] not in extra:
            hint = nearest(given, extra)
            raise AuditError(f"--reward: there is no column '{given}'. {hint}", file=head.label)
        return [path]
    for name in (name for wanted in _REWARDS for name in extra if fold(name) == wanted):
        # inspect_ai keeps a score for each scorer.
        scorers = next((value for item in head if isinstance(value := item.extra[name], dict)), {})
        return [(name, *islice(scorers, 1))]
    if isinstance(metrics := extra.get("metrics"), list):
        return [(name,) for name in metrics[:1] if name in extra]
    if "advantage" in extra:
        floats = (n for n in extra if any(type(item.extra[n]) is float for item in head))
        return [(name,) for name in floats if name != "advantage"]
    return []


def _rollouts(item: Item, place: str, step: str, rewards: list[KeyPath]) -> Iterator[Rollout]:
    at = _number(item.extra.get(step))
    when = None if at is None else int(at)
    if item.candidate is not None:
        parts = [part for path in rewards if (part := _reward(item.extra, path)) is not None]
        yield Rollout(item.id + place, item, item.candidate, when, sum(parts) if parts else None)
    for system, text in item.systems.items():
        mark = item.ratings.get(system, {}).get("correct")
        yield Rollout(f"{item.id}/{system}", item, text, when, mark)


def _reward(extra: Mapping[str, Any], path: KeyPath) -> float | None:
    try:
        value = cells.dig(extra, path)
    except BadValue:
        return None
    return _number(value.get("value") if isinstance(value, dict) else value)


def _number(value: Any) -> float | None:
    if isinstance(value, str):
        value = _MARKS.get(value.lower(), cells.typed(value.replace(",", ".")))
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else None
