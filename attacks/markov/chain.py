"""The greedy walk through a source's n-grams."""

from collections.abc import Iterator, Mapping
from functools import cache
from operator import itemgetter

from audit.attacks.markov.ngrams import Gram


def walk(
    grams: Mapping[Gram, int], *, decrement: float, per_byte: bool = False, jumps: bool = False
) -> Iterator[str]:
    """Yield words without end, each making the n-gram that has most of its count left.

    A used n-gram loses `decrement`, and the earliest wins a tie. With `per_byte`, a count is
    divided by the bytes that it adds, spaces included. The walk starts afresh with the best n-gram
    overall at a dead end, and with `jumps` whenever that is worth more than the best next word.
    """
    import numpy as np
    from numpy.typing import NDArray

    listed = list(grams)
    counts = np.fromiter(grams.values(), float)
    first_words = np.fromiter(map(hash, map(itemgetter(0), listed)), int)
    costs = np.ones(len(listed))
    if per_byte:
        costs += np.fromiter(map(len, map(str.encode, map(" ".join, listed))), int)
    worth_afresh = counts / costs

    @cache
    def followers(context: Gram) -> tuple[NDArray[np.intp], NDArray[np.intp] | int]:
        """Return the places of the n-grams that continue `context`, and their last words' costs."""
        alike = np.flatnonzero(first_words == hash(context[0])).tolist() if context else ()
        places = [place for place in alike if listed[place][:-1] == context]
        prices = np.array([len(listed[n][-1].encode()) + 1 for n in places]) if per_byte else 1
        return np.array(places, int), prices

    context: Gram = ()
    while True:
        places, prices = followers(context)
        worth = counts[places] / prices
        if len(places) and not (jumps and worth.max() < worth_afresh.max()):
            used = places[worth.argmax()]
            yield listed[used][-1]
        else:
            used = worth_afresh.argmax()
            yield from listed[used]
        counts[used] -= decrement
        worth_afresh[used] = counts[used] / costs[used]
        context = listed[used][1:]
