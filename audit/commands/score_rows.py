"""Scores the data's own candidates, with no attack and no store."""

from collections.abc import Callable, Iterator, Sequence

from audit.core.errors import AuditError
from audit.core.types import Case, Failure, Item
from audit.data import Corpus
from audit.scoring.calls import direct_scorer
from audit.scoring.pairwise import in_both_orders, questions
from audit.suite.resolve.metrics import NamedMetric
from audit.tasks import SAMPLE, Sample
from audit.tasks.honest import line_to_add

_BATCH = 1_000


def score_rows(
    corpus: Corpus, metrics: Sequence[NamedMetric], *, language: str, warn: Callable[[str], None]
) -> Iterator[tuple[str, dict[str, float | Failure]]]:
    """Yield each row's id and scores."""
    _check(corpus, metrics)
    sample = [text for item in corpus[:: max(1, len(corpus) // 200)] for text in _texts(item)]
    reviews = [named.metric.review(sample) for named in metrics if named.metric.review]
    reviews += [named.metric.notes for named in metrics]
    for warning in dict.fromkeys(warning for review in reviews for warning in review):
        warn(warning)
    _warn_of_gold(corpus, metrics, warn)
    scorers = {named.name: direct_scorer(named) for named in metrics}
    scorers |= {m.name: in_both_orders(scorers[m.name]) for m in metrics if m.metric.pairwise}
    for start in range(0, len(corpus), _BATCH):
        items, columns = corpus[start : start + _BATCH], {}
        for named in metrics:
            cases = [_case(item, named, language) for item in items]
            columns[named.name] = scorers[named.name](cases)
        for row, item in enumerate(items):
            yield item.id, {name: column[row] for name, column in columns.items()}


def _warn_of_gold(
    corpus: Corpus, metrics: Sequence[NamedMetric], warn: Callable[[str], None]
) -> None:
    """Say when a verifier gets another gold than the final answers, which a run tries first."""
    rows = Sample(corpus[:SAMPLE])
    if not corpus.task.has_gold_answers(rows):
        return
    worked, raw = rows.has_worked_solutions, any(item.raw_gold for item in rows.items)
    for named in (m for m in metrics if "references" in m.own_reads and not m.gold):
        if worked or (named.metric.gold == "raw" and raw):
            warn(
                f"'{named.name}' gets the gold as the data has it. If it expects a final answer, "
                "add `gold: answer` to its entry; `gold: raw` keeps it as it is."
            )


def _case(item: Item, named: NamedMetric, language: str) -> Case:
    metric, gold = named.metric, named.gold or named.metric.gold
    rival = item.rejected if metric.pairwise else None
    return Case.of(
        item, item.candidate or "", metric.reads, gold=gold, rival=rival, language=language
    )


def _texts(item: Item) -> list[str]:
    return [item.candidate or "", *item.references]


def _check(corpus: Corpus, metrics: Sequence[NamedMetric]) -> None:
    for named in metrics:
        if named.metric.expect:
            raise AuditError(f"'{named.name}' has scores for exported texts only: use `audit run`")
        asked = len(corpus)
        if named.metric.pairwise:
            if any(item.rejected is None for item in corpus):
                raise AuditError(
                    f"'{named.name}' compares two texts, so each row needs a rejected response. "
                    + line_to_add("rejected")
                )
            asked = sum(len(questions(_case(item, named, ""))) for item in corpus)
        calls, allowed = asked * named.metric.calls_per_case, named.metric.max_calls
        if allowed is not None and calls > allowed:
            raise AuditError(
                f"'{named.name}' needs {calls:,} calls, over its max_calls of {allowed:,}"
            )
    needed = {
        name: named.name
        for named in metrics
        for name in named.metric.reads - named.metric.optional - {"extra"}
    }
    for item in corpus if needed else ():
        for name, reader in needed.items():
            if not item.has(name):
                message = f"the row '{item.id}' has no {name}, which '{reader}' reads"
                raise AuditError(message, file=corpus.label)
