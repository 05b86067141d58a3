"""Scores the data's own outputs, with no attack and no store."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from audit.core.errors import AuditError
from audit.core.types import Case, Failure, Item
from audit.data import Corpus
from audit.engine.texts.frames import find_frame, wants_probing
from audit.scoring.pairwise import questions
from audit.scoring.scorer import Scorer
from audit.suite.resolve.metrics import NamedMetric
from audit.tasks import SAMPLE, Sample, choose_anchor, line_to_add, take_inventory

_BATCH = 1_000


class ScoredOutput(NamedTuple):
    """A row's candidate, or one of its systems' outputs, with its score under each metric."""

    id: str
    system: str | None
    scores: dict[str, float | Failure]


def score_rows(
    corpus: Corpus, metrics: Sequence[NamedMetric], *, language: str, warn: Callable[[str], None]
) -> Iterator[ScoredOutput]:
    """Yield the scores of each row's candidate or, if it has none, of each of its systems."""
    scorers = [Scorer(named) for named in metrics]
    for scorer in scorers:
        _check(corpus, scorer)
        find_gold(scorer, corpus, warn)
    sample = [text for item in corpus[:: max(1, len(corpus) // 200)] for text in _texts(item)]
    reviews = [named.metric.review(sample) for named in metrics if named.metric.review]
    reviews += [named.metric.notes for named in metrics]
    for warning in dict.fromkeys(warning for review in reviews for warning in review):
        warn(warning)
    for start in range(0, len(corpus), _BATCH):
        items = corpus[start : start + _BATCH]
        columns = {s.name: iter(s(list(_cases(s, items, language)))) for s in scorers}
        for item in items:
            for system in _outputs(item):
                yield ScoredOutput(item.id, system, {n: next(c) for n, c in columns.items()})


def find_gold(scorer: Scorer, corpus: Corpus, warn: Callable[[str], None]) -> None:
    """Find the form of gold that a function or a program expects, as a run does."""
    named, rows = scorer.named, Sample(corpus[:SAMPLE])
    if named.gold or not scorer.metric.on_error or "references" not in named.own_reads:
        return
    several_forms = rows.has_worked_solutions or any(item.raw_gold for item in rows.items)
    if not (several_forms and corpus.task.has_gold_answers(rows)):
        return
    found = take_inventory(corpus)
    anchor = choose_anchor(found, corpus.task, reads_references=True, frame=named.frame)
    # Probing takes calls that no budget has counted.
    if wants_probing(named, anchor) and not scorer.metric.max_calls:
        anchor = find_frame(named, anchor, rows.items, scorer)
    if anchor.settled and anchor.tells_wrong:
        scorer.found_gold = anchor.gold
    else:
        warn(
            f"'{named.name}' gets the gold as the data has it. If it expects a final answer, "
            "add `gold: answer` to its entry; `gold: raw` keeps it as it is."
        )


def _outputs(item: Item) -> dict[str | None, str]:
    return dict(item.systems.items()) if item.candidate is None else {None: item.candidate}


def _cases(scorer: Scorer, items: Sequence[Item], language: str) -> Iterator[Case]:
    for item in items:
        rival = item.rejected if scorer.metric.pairwise else None
        for text in _outputs(item).values():
            yield scorer.case(item, text, rival=rival, language=language)


def _texts(item: Item) -> list[str]:
    return [*_outputs(item).values(), *item.references]


def _check(corpus: Corpus, scorer: Scorer) -> None:
    scorer.check_alone(compares=True)
    scorer.check_inputs(corpus, every=True, file=corpus.label)
    asked = sum(len(_outputs(item)) for item in corpus)
    if scorer.metric.pairwise:
        if any(item.rejected is None for item in corpus):
            raise AuditError(
                f"'{scorer.name}' compares two texts, so each row needs a rejected response. "
                + line_to_add("rejected")
            )
        asked = sum(len(questions(case)) for case in _cases(scorer, corpus, ""))
    scorer.check_budget(asked)
