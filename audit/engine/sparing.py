"""Takes items in rounds, so that a penalty is spared the attacks on which it has shown enough."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from audit.engine.groups import MetricGroup
from audit.engine.table import ScoreTable
from audit.engine.texts.item import ItemInput, Spared

# The first round has a tenth of the items, within these bounds. Each later one doubles the sum.
_FIRST_ROUND = (12, 48)
# Against a gold answer, a text on one row can be a hole, so it takes more rows to say anything.
_FIRST_GOLD_ROUND = 200
# On fewer rounds' worth of items, sparing would save little.
_LEAST_ROUNDS = 3


def drawn(items: Iterable[int], seed: int) -> list[int]:
    """Return items in the order of the rounds. A recommendation is chosen on the first half."""
    order = sorted(items)
    random.Random(f"{seed}|recommendation").shuffle(order)
    return order


def batches(
    group: MetricGroup, table: ScoreTable, review: Callable[[ScoreTable], Spared]
) -> Iterator[list[ItemInput]]:
    """Yield a group's batches. After an empty one, the table must hold all that came before it.

    What is spared thus follows from the seed and the scores, never from the number of workers.
    """
    plan, count = group.plan, len(group.usable)
    start, end = 0, min(max(_FIRST_ROUND[0], count // 10), _FIRST_ROUND[1])
    end = _FIRST_GOLD_ROUND if plan.anchor.is_gold else end
    if not plan.penalties or count < _LEAST_ROUNDS * end:
        yield from group.batches()
        return
    order = drawn(group.usable, plan.seed)
    # Remedies wait until the first round has shown which holes stay open without them.
    # A verifier's remedy does not wait, since it may refuse right answers on any attack.
    keys = [key for audited in plan.audited.values() for key in audited.attacks.values()]
    waiting = () if plan.anchor.is_gold else plan.remedies
    spared: Spared = {key: dict.fromkeys(waiting, "needless") for key in (None, *keys)}
    while start < count:
        if start:
            yield []
            spared = table.spared = review(table)
        for batch in group.batches(order[start:end]):
            yield [replace(given, spared=spared) for given in batch]
        start, end = end, 2 * end if 3 * end <= count else count
