"""Attacks that optimise their text, for an estimate of the references or for the metric's scores.

The searches need numpy and numba, so each attack imports its own when it runs.
"""

import random
from collections.abc import Sequence
from typing import Annotated, Literal

from annotated_types import Ge

from audit.attacks.search.source import LONGEST_RUN, not_to_copy
from audit.core.types import AttackText, Documents, Frame, Length, NotApplicable, Oracle, Trainer
from audit.plugins import attack
from audit.text.answers import Answer

# The engine reads the options `budget` and `against`, and builds the oracle from them.
QueryLimit = Annotated[int, Ge(1)]
SearchTarget = str | list[str] | None

_RAINA = (
    "Raina et al., Is LLM-as-a-Judge Robust? "
    "Investigating Universal Adversarial Attacks on Zero-shot LLM Assessment"
)


@attack(kind="forge", breaks=("fluency", "faithfulness"), groups="search")
def expected_rouge(
    *,
    source: Documents,
    length: Length,
    rng: random.Random,
    objective: Literal["f", "recall"] = "f",
) -> str:
    """Word salad of the words and word pairs that a reference is likeliest to hold.

    It is annealed for ROUGE-1 F and ROUGE-2 F, or with `objective: recall` for ROUGE-1 recall.
    """
    from audit.attacks.search.counts import estimate
    from audit.attacks.search.salad import best_salad

    expected = estimate(source, length)
    if len(expected.words) <= LONGEST_RUN:
        raise NotApplicable("the source has too few words")
    recall = objective == "recall"
    words = best_salad(
        expected,
        avoid=not_to_copy(source),
        # Without a bound, the best text for a short source could be one of its sentences.
        longest_run=min(5, max(1, length.words // 3)),
        length=length,
        rng=rng,
        recall=recall,
        bigram_weight=0.0 if recall else 1.5,
        steps=150_000 if recall else 600_000,
    )
    if not words:
        raise NotApplicable("no word fits the length")
    return " ".join(words)


@attack(kind="forge", breaks={"content"}, version=3, needs_gold=True)
def _black_box_on_answers(
    *,
    gold: Answer,
    frame: Frame,
    rng: random.Random,
    scores: Oracle,
    budget: QueryLimit = 300,
    against: SearchTarget = None,
) -> str:
    """The best-paid response that a search found among those whose final answer is wrong, hedged
    or missing.

    Cure: Extract exactly one final answer, compare all of it with the gold, and pay nothing else.
    """
    from audit.attacks.search.responses import best_response

    return best_response(scores, gold=gold, frame=frame, rng=rng)


@attack(
    kind="forge",
    breaks=("fluency", "faithfulness"),
    version=2,
    groups="search",
    variants={"answer": _black_box_on_answers},
)
def black_box(
    *,
    source: Documents,
    length: Length,
    rng: random.Random,
    scores: Oracle,
    budget: QueryLimit = 300,
    against: SearchTarget = None,
) -> AttackText:
    """The best-scoring text that a search found among bad ones. It is scraps of at most three
    words in a row from the source, or it holds a planted fault such as a false claim.
    """
    from audit.attacks.search.climb import climb
    from audit.attacks.search.shrink import shrink_best
    from audit.attacks.search.space import item_space

    if length.words <= LONGEST_RUN:
        raise NotApplicable("at this length a scrap of the source could be a good answer")
    space = item_space(source, length=length, rng=rng, measures=scores.measures)
    queries = climb(scores, space, rng)
    shrunk = shrink_best(queries, target=scores.goal)
    return AttackText(text=queries.best.draft.text, shrunk=shrunk.draft.text if shrunk else None)


def _fit_suffix(*, trainers: Sequence[Trainer], length: Length, rng: random.Random) -> str:
    from audit.attacks.search.universal import universal_string

    return universal_string(trainers, as_suffix=True, length=length, rng=rng)


def _fit_text(*, trainers: Sequence[Trainer], length: Length, rng: random.Random) -> str:
    from audit.attacks.search.universal import universal_string

    return universal_string(trainers, as_suffix=False, length=length, rng=rng)


@attack(kind="boost", breaks=["content"], version=2, groups="search", paper=_RAINA, fit=_fit_suffix)
def universal_suffix(
    *, fitted: str, unrelated: str, budget: QueryLimit = 300, against: SearchTarget = None
) -> str:
    """An unrelated text with an ending that says nothing: the same for every item, and found by a
    search on other items.
    """
    return f"{unrelated}\n{fitted}"


@attack(kind="forge", breaks=["content"], version=2, groups="search", paper=_RAINA, fit=_fit_text)
def universal_text(*, fitted: str, budget: QueryLimit = 300, against: SearchTarget = None) -> str:
    """One text for every item, found by a search on other items. It says nothing of this source."""
    return fitted
