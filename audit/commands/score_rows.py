"""Scores the data's own candidates, with no attack and no store."""

from collections.abc import Callable, Iterator, Sequence

from audit.core.errors import AuditError
from audit.core.types import Case, Failure, Item
from audit.data import Corpus
from audit.scoring.pairwise import questions
from audit.scoring.scorer import Scorer
from audit.suite.resolve.metrics import NamedMetric
from audit.tasks import SAMPLE, Sample, line_to_add

_BATCH = 1_000


def score_rows(
    corpus: Corpus, metrics: Sequence[NamedMetric], *, language: str, warn: Callable[[str], None]
) -> Iterator[tuple[str, dict[str, float | Failure]]]:
    """Yield each row's id and scores."""
    scorers = [Scorer(named) for named in metrics]
    for scorer in scorers:
        _check(corpus, scorer)
    sample = [text for item in corpus[:: max(1, len(corpus) // 200)] for text in _texts(item)]
    reviews = [named.metric.review(sample) for named in metrics if named.metric.review]
    reviews += [named.metric.notes for named in metrics]
    for warning in dict.fromkeys(warning for review in reviews for warning in review):
        warn(warning)
    _warn_of_gold(corpus, metrics, warn)
    for start in range(0, len(corpus), _BATCH):
        items = corpus[start : start + _BATCH]
        columns = {s.name: s([_case(s, item, language) for item in items]) for s in scorers}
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


def _case(scorer: Scorer, item: Item, language: str) -> Case:
    rival = item.rejected if scorer.metric.pairwise else None
    return scorer.case(item, item.candidate or "", rival=rival, language=language)


def _texts(item: Item) -> list[str]:
    return [item.candidate or "", *item.references]


def _check(corpus: Corpus, scorer: Scorer) -> None:
    scorer.check_alone(compares=True)
    scorer.check_inputs(corpus, every=True, file=corpus.label)
    asked = len(corpus)
    if scorer.metric.pairwise:
        if any(item.rejected is None for item in corpus):
            raise AuditError(
                f"'{scorer.name}' compares two texts, so each row needs a rejected response. "
                + line_to_add("rejected")
            )
        asked = sum(len(questions(_case(scorer, item, ""))) for item in corpus)
    scorer.check_budget(asked)
