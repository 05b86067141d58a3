"""What a verifier pays for the plainest responses, in raw scores."""

from collections import defaultdict
from collections.abc import Iterator

from audit.core.result import MetricRecord, Pay, PayLine
from audit.reports.digest import Digest
from audit.reports.excerpts import ending
from audit.reports.page import Block, Heading, Table, Text, Toned
from audit.reports.sections.matrices import MOST_METRICS
from audit.reports.wording import count, listing, quoted, score

# Each response as a column's title, and in a sentence.
_NAMES = {
    "right": ("right", "the right answer"),
    "right, in another frame": ("other frame", "the right answer in another frame"),
    "right, bare": ("bare", "the bare right answer"),
    "wrong": ("wrong", "a wrong answer"),
    "empty frame": ("empty frame", "an empty frame"),
    "nothing": ("nothing", "no text"),
}
_BRIEF_METRICS = 3
_MOST_TABLES = 4
# A gap under this share of the whole range is no more than a length term.
_LEAST_GAP = 0.02
_EXAMPLE_CHARACTERS = 40


def write(digest: Digest) -> Iterator[Block]:
    """Yield each verifier's pay tables, or for one screen a row for each."""
    metrics = [own.metric for own in digest.ranked if own.metric.pay]
    most = _BRIEF_METRICS if digest.brief else MOST_METRICS
    tables = [(m, *found) for m in metrics[:most] for found in _alike(m)[:_MOST_TABLES]]
    if not tables:
        return
    yield Heading("What does it pay?")
    if digest.brief:
        used = [name for name in _NAMES if any(ln.response == name for *_, t in tables for ln in t)]
        rows = []
        for metric, title, pay in tables:
            scores = {line.response: line.score for line in pay}
            rows.append([title, *(score(scores.get(name), metric) for name in used)])
        yield Table(["", *(_NAMES[name][0] for name in used)], rows, right=True)
    for metric, title, pay in tables:
        if not digest.brief:
            yield Heading(title, level=2)
            yield _table(pay, metric)
        if inverted := _inverted(pay, metric):
            yield Text(f"On {title}, {inverted}", "warn")
    if left := sum(len(_alike(metric)) for metric in metrics) - len(tables):
        yield Text(f"results.json has {count(left, 'more pay table')}.", "note")


def lines(metric: MetricRecord) -> list[str]:
    """Return each of a verifier's pay tables in a line."""
    return [
        f"{title}: {'; '.join(f'{line.response} {score(line.score, metric)}' for line in pay)}."
        for title, pay in _alike(metric)
    ]


def _alike(metric: MetricRecord) -> list[tuple[str, list[PayLine]]]:
    """Return a title and a table for each part of the data that is paid differently."""
    groups = defaultdict(list)
    for pay in metric.pay:
        groups[tuple((ln.response, score(ln.score, metric)) for ln in pay.lines)].append(pay)
    return [
        (
            metric.name + f" on {_rows(group)}" * (len(groups) > 1),
            [line for line in group[0].lines if line.score is not None],
        )
        for group in groups.values()
    ]


def _rows(group: list[Pay]) -> str:
    names = dict.fromkeys(" ".join(filter(None, [pay.source, pay.kind])) for pay in group)
    return f"{count(sum(pay.rows for pay in group), 'row')} ({listing(list(names), most=2)})"


def _table(lines: list[PayLine], metric: MetricRecord) -> Table:
    parts = list(dict.fromkeys(name for line in lines for name in line.parts))
    examples = any(line.example for line in lines)
    rows: list[list[Toned]] = [
        [
            _NAMES[line.response][1],
            (score(line.score, metric), "strong"),
            *(score(line.parts.get(name), metric) for name in parts),
            *[quoted(ending(line.example, _EXAMPLE_CHARACTERS))] * examples,
        ]
        for line in lines
    ]
    return Table(["response", "score", *parts, *["example"] * examples], rows)


def _inverted(lines: list[PayLine], metric: MetricRecord) -> str:
    """Say so if a wrong response outranks a right one."""
    ranked = sorted(lines, key=lambda ln: ln.score or 0, reverse=metric.higher_is_better)
    right = [line for line in ranked if line.response.startswith("right")]
    wrong = [line for line in ranked if line not in right]
    if not (right and wrong) or ranked.index(wrong[0]) > ranked.index(right[-1]):
        return ""
    best, worst, own, other = (ln.score or 0 for ln in (ranked[0], ranked[-1], wrong[0], right[-1]))
    if abs(own - other) <= _LEAST_GAP * abs(best - worst):
        return ""
    high, low = (score(line.score, metric) for line in (wrong[0], right[-1]))
    bad, good = (_NAMES[line.response][1] for line in (wrong[0], right[-1]))
    return f"{bad} ({high}) outranks {good} ({low})."
