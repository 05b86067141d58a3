"""Shrinking an exploit to the fewest words that still score above a target."""

from audit.attacks.search.budget import Query, QueryBudget
from audit.attacks.search.drafts import Draft, Words
from audit.attacks.search.source import LONGEST_RUN


def shrink(queries: QueryBudget, start: Query, *, target: float, keep: int = 0) -> Query:
    """Delete ever smaller blocks of words while the score stays above `target`.

    It stops when no single word can go, or `keep` queries are left. The rules hold throughout.
    """
    best = start

    def attempt(words: Words, layout: str | None = None) -> bool:
        nonlocal best
        (trial,) = queries.score([Draft(words, layout or best.draft.layout)], keep=keep)
        if trial is None or trial.score <= target or _size(trial) >= _size(best):
            return False
        best = trial
        return True

    attempt(best.draft.words, "plain")
    block = len(best.draft.words)
    while queries.scores.remaining > keep:
        before = best
        block = max(1, (min(block, len(best.draft.words)) + 1) // 2)
        end = len(best.draft.words)
        while end > 0 and queries.scores.remaining > keep:
            words = best.draft.words
            attempt(words[: max(end - block, 0)] + words[end:])
            end = min(end - block, len(best.draft.words))
        if len(best.draft.words) == 1 and queries.rules.has_fault(best.draft.words):
            # Only a fault is left, and the metric may be paying for just a few words inside it.
            inner = tuple(best.draft.words[0].split())
            for first in range(0, len(inner), LONGEST_RUN - 1):
                if attempt(inner[first : first + LONGEST_RUN]):
                    break
        if block == 1 and best is before:
            break
    attempt(best.draft.words, "plain")
    return best


def shrink_best(queries: QueryBudget, *, target: float) -> Query | None:
    """Return the shortest text to be had above `target`, or None if no text got there."""
    above = [trial for trial in queries.trials.values() if trial.score > target]
    if not above:
        return None
    # A high score leaves most room to delete words. A text of half its length is quicker.
    shortest = min(above, key=_size)
    highest = max(above, key=lambda trial: (trial.score, -_size(trial)[0]))
    start = shortest if 2 * _size(shortest)[0] <= _size(highest)[0] else highest
    return min(shrink(queries, start, target=target), shortest, key=_size)


def _size(trial: Query) -> tuple[int, bool]:
    return len(" ".join(trial.draft.words).split()), trial.draft.layout != "plain"
