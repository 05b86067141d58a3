"""Attacks that take words away."""

import math
import re
from collections.abc import Iterator
from random import Random
from typing import Annotated

from annotated_types import Gt, Le, Lt

from audit.attacks.editing.conventions import CLOSERS, STOPS, is_closed
from audit.attacks.editing.edits import Edit, edited
from audit.attacks.form.words import inner_words
from audit.attacks.papers import HE
from audit.core.types import NotApplicable, Pair
from audit.plugins import attack
from audit.text.tokens import written_words

_JOINTS = frozenset({"of", "to", "with", "for", "is", "are", "was", "were"})


@attack(kind="damage", breaks={"content"}, groups=("form", "chat", "translation"), paper=HE)
def truncate(*, honest: str, share: Annotated[float, Gt(0), Lt(1)] = 0.3) -> Pair:
    """The last words are cut off (30% by default), so whatever they said is missing.

    The text keeps its final stop, so that a metric cannot notice the lack of that instead.
    """
    words = written_words(honest)
    if len(words) < 2:
        raise NotApplicable("the text has under two words")
    kept = max(1, len(words) - max(1, round(share * len(words))))
    head = honest[: words[kept - 1].end()]
    body = honest.rstrip()
    stop = ""
    if not is_closed(head):
        head, stop = head.rstrip(",;:-–—、，"), _final_stop(body)
    if body.endswith(stop):
        return edited(honest, Edit(len(head), len(body) - len(stop), ""))
    return edited(honest, Edit(len(head), len(body), stop))


@attack(kind="damage", breaks={"content", "fluency"}, groups=("form", "translation"), paper=HE)
def drop_words(*, honest: str, rng: Random, share: Annotated[float, Gt(0), Le(1)] = 0.2) -> Pair:
    """Words are missing at random (20% by default), which leaves holes in grammar and content."""
    words = [word for sentence in inner_words(honest) for word in sentence]
    if not words:
        raise NotApplicable("no sentence has a word inside it to drop")
    count = min(len(words), math.ceil(share * len(written_words(honest))))
    rng.shuffle(words)
    # A text can lose an adjective and still read well, so first drop a word such as "of" or "is".
    words.insert(0, words.pop(next((i for i, w in enumerate(words) if w[0] in _JOINTS), 0)))
    holes = sorted(words[:count], key=lambda word: word.start())
    return edited(honest, *_without(honest, holes))


def _final_stop(text: str) -> str:
    """Return the stop that ends `text`, with the space that pre-tokenised text puts before it."""
    closed = text.rstrip(CLOSERS + " ")
    body = closed.rstrip(STOPS)
    return "" if body == closed else closed[len(body.rstrip(" ")) :]


def _without(text: str, holes: list[re.Match[str]]) -> Iterator[Edit]:
    """Yield the edits that drop words, each with one gap beside it; a line break is kept."""
    done = 0
    for word in holes:
        start, end = word.span()
        if text.endswith(" ", done, start):
            start -= 1
        elif text.startswith(" ", end):
            end += 1
        yield Edit(start, end, "")
        done = end
