"""The greedy walk through a source's n-grams."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping

from audit.attacks.markov.ngrams import Gram


class _Ranking:
    """N-grams by what is left of their counts, best first; the earliest wins a tie."""

    def __init__(
        self, grams: list[Gram], counts: Mapping[Gram, float], *, skip: int, per_byte: bool
    ) -> None:
        self._grams = grams
        self._counts = counts
        self._costs = [len(" ".join(gram[skip:]).encode()) + 1 if per_byte else 1 for gram in grams]
        self._heap = [self._entry(place) for place in range(len(grams))]
        heapq.heapify(self._heap)

    def _entry(self, place: int) -> tuple[float, int]:
        return -self._counts[self._grams[place]] / self._costs[place], place

    def best(self) -> tuple[float, Gram]:
        # Counts only fall, so a stale entry needs correcting only when it reaches the top.
        while (fresh := self._entry(self._heap[0][1])) != self._heap[0]:
            heapq.heapreplace(self._heap, fresh)
        return -fresh[0], self._grams[fresh[1]]


def walk(
    grams: Mapping[Gram, int], *, decrement: float, per_byte: bool = False, jumps: bool = False
) -> Iterator[str]:
    """Yield words without end, each making the n-gram that has most of its count left.

    A used n-gram loses `decrement`. With `per_byte`, a count is divided by the bytes that it
    adds, spaces included. The walk starts afresh with the best n-gram overall at a dead end, and
    with `jumps` whenever that is worth more than the best next word.
    """
    counts: dict[Gram, float] = dict(grams)
    followers: defaultdict[Gram, list[Gram]] = defaultdict(list)
    for gram in grams:
        followers[gram[:-1]].append(gram)
    overall = _Ranking(list(grams), counts, skip=0, per_byte=per_byte)
    rankings: dict[Gram, _Ranking] = {}

    def step(context: Gram) -> tuple[Gram, Gram]:
        if context in followers:
            if context not in rankings:
                rankings[context] = _Ranking(followers[context], counts, skip=-1, per_byte=per_byte)
            worth, gram = rankings[context].best()
            if not jumps or worth >= overall.best()[0]:
                return gram, gram[-1:]
        gram = overall.best()[1]
        return gram, gram

    context: Gram = ()
    while True:
        used, added = step(context)
        counts[used] -= decrement
        context = used[1:]
        yield from added
