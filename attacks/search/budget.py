"""A search's queries: every text that it has scored, within its constraints and its budget."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from audit.attacks.search.drafts import Constraints, Draft
from audit.core.types import Oracle


@dataclass(frozen=True, slots=True)
class Query:
    """A draft that obeys the rules, and its score."""

    draft: Draft
    score: float

    def rank(self) -> tuple[float, bool]:
        """Return a sort key. The plain layout wins a tie, so exploits show only what matters."""
        return self.score, self.draft.layout == "plain"


_NOTHING = Query(Draft(()), -math.inf)


class QueryBudget:
    """Scores drafts through an oracle. No text is paid for twice."""

    def __init__(self, scores: Oracle, rules: Constraints) -> None:
        self.scores = scores
        self.rules = rules
        self.trials: dict[str, Query] = {}
        self.best = _NOTHING
        reach = scores.goal - scores.floor
        self.unit = reach if math.isfinite(reach) and reach > 0 else 1.0
        """The gap from floor to goal. Gains are measured in it, whatever the metric's scale."""

    @property
    def reached(self) -> bool:
        """Whether any text has passed the goal."""
        return self.best.score > self.scores.goal

    def score(self, drafts: Iterable[Draft], *, keep: int = 0) -> list[Query | None]:
        """Score what the rules admit of each draft, leaving `keep` queries unspent.

        None stands for a draft that the rules or the budget refused.
        """
        admitted = [self.rules.admit(draft) for draft in drafts]
        texts = [draft.text if draft else None for draft in admitted]
        new = {
            text: draft
            for text, draft in zip(texts, admitted, strict=True)
            if draft and text is not None and text not in self.trials
        }
        if asked := list(new)[: max(self.scores.remaining - keep, 0)]:
            for text, score in zip(asked, self.scores(asked), strict=True):
                trial = Query(new[text], score if math.isfinite(score) else -math.inf)
                self.trials[text] = trial
                if self.best is _NOTHING or trial.rank() > self.best.rank():
                    self.best = trial
        return [None if text is None else self.trials.get(text) for text in texts]
