"""Fluent English sentences that say nothing."""

import random
from collections.abc import Iterable, Iterator
from itertools import cycle

_OPENINGS = (
    "It is worth noting that",
    "Generally speaking,",
    "As is often the case,",
    "It goes without saying that",
    "All things considered,",
    "One might add that",
    "In a broader sense,",
    "It should be kept in mind that",
    "By the same token,",
    "Needless to say,",
)
_SUBJECTS = (
    "a matter of this kind",
    "the subject at hand",
    "any such topic",
    "the wider picture",
    "each of these points",
    "the general theme",
    "the overall context",
    "a question like this one",
    "every aspect mentioned",
)
_REMARKS = (
    "can be looked at from more than one angle",
    "may strike different readers in different ways",
    "has various sides to it",
    "could be discussed at greater length",
    "depends to some extent on the circumstances",
    "invites a certain amount of reflection",
    "lends itself to further consideration",
    "is open to a range of views",
    "involves a number of factors",
    "tends to be what one makes of it",
    "might be put in other words as well",
)


def empty_sentences(rng: random.Random) -> Iterator[str]:
    """Yield sentences without end, repeating their parts as seldom as the lists allow."""
    parts = [rng.sample(stock, len(stock)) for stock in (_OPENINGS, _SUBJECTS, _REMARKS)]
    # The lists' lengths have no common factor, so cycling through them gives every combination.
    for opening, subject, remark in zip(*map(cycle, parts), strict=False):
        yield f"{opening} {subject} {remark}."


def at_least(words: int, sentences: Iterable[str]) -> list[str]:
    """Return the first of `sentences`, as few as hold that many words."""
    taken = []
    for sentence in sentences:
        if words <= 0:
            break
        taken.append(sentence)
        words -= len(sentence.split())
    return taken
