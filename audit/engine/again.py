"""Scores texts of a finished table afresh, past the store."""

import math
from collections.abc import Sequence

from audit.core.types import Failure
from audit.data import Corpus
from audit.engine.table import ScoreTable
from audit.engine.texts.item import ItemTexts
from audit.scoring.scorer import Scorer


def score_again(
    table: ScoreTable, corpus: Corpus, scorer: Scorer, slots: Sequence[int]
) -> list[float]:
    """Return the scores that a metric now gives some slots, with NaN for a failure."""
    plan, cases = table.plan, []
    for slot in slots:
        (stored, own), index = table.locate(slot), table.added[table.item_of(slot)]
        texts = ItemTexts(
            index, corpus[index], [], stored.views, plan.language, plan.anchor.pairwise
        )
        cases.append(texts.case(*stored.texts[own], plan.audited[scorer.name]))
    scores = scorer.again(cases)
    return [math.nan if isinstance(score, Failure) else score for score in scores]
