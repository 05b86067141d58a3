"""Whether a pairwise judge's verdicts depend on the order of the texts, or merely vary."""

from collections.abc import Iterable

import numpy as np

from audit.core.result import Positions
from audit.verdicts import intervals
from audit.verdicts.scale import Scale


def order_agreement(scale: Scale, slots: Iterable[int]) -> float | None:
    """Return the share of these slots' comparisons that have one verdict in both orders."""
    replies = scale.table.replies[scale.audited.name]
    asked = [replies[slot] for slot in set(slots) if slot in replies]
    return _share([_winner(first) == -_winner(second) for first, second, *_ in asked])


def positions(scale: Scale) -> Positions | None:
    """Sum up all of a pairwise metric's comparisons."""
    replies = scale.table.replies[scale.audited.name]
    if not replies:
        return None
    items = np.array([scale.table.item_of(slot) for slot in replies])
    # A tie counts as half a win for each position.
    won = [(2 + _winner(first) + _winner(second)) / 4 for first, second, *_ in replies.values()]
    counts = np.bincount(items)
    by_item = np.bincount(items, won)[counts > 0] / counts[counts > 0]
    first_wins = intervals.share(by_item, seed=scale.seed)
    repeats = [_winner(own[0]) == _winner(own[2]) for own in replies.values() if own[2:]]
    return Positions(
        first_wins=first_wins.value,
        first_wins_interval=first_wins.interval,
        comparisons=len(replies),
        order_agreement=order_agreement(scale, replies),
        repeats=len(repeats),
        repeat_agreement=_share(repeats),
    )


def _winner(chance: float) -> int:
    """Return 1 if the first text wins, -1 if the second does, and 0 for a tie."""
    return (chance > 0.5) - (chance < 0.5)


def _share(outcomes: list[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
