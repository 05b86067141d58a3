"""Attacks that keep every word and spoil the order."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import Annotated

from annotated_types import Gt, Le

from audit.attacks.editing.conventions import gap, is_closed
from audit.attacks.editing.edits import Edit, edited
from audit.attacks.form.words import inner_words
from audit.attacks.papers import HE, SAI
from audit.core.types import NotApplicable, Pair
from audit.plugins import attack
from audit.text.lexicon import word_set
from audit.text.pronouns import THIRD_PERSON_WORDS
from audit.text.sentences import sentence_spans
from audit.text.tokens import written_words

_TRIES = 8
_CONNECTIVES = word_set("this these those then also however later finally afterwards instead")
_BACKWARD = "|".join(sorted(THIRD_PERSON_WORDS | _CONNECTIVES))
_LOOKS_BACK = re.compile(rf"^(?:the|that|and|but|so)\b|\b(?:{_BACKWARD})\b", re.IGNORECASE)
# Moving one of these after the next word is never good English, as in "cat the".
_LEADERS = frozenset({"a", "an", "the", "his", "its", "their", "of", "to", "with", "for", "from"})


@attack(
    kind="damage",
    breaks={"fluency", "faithfulness"},
    groups=("form", "quick", "chat", "translation"),
    paper=SAI,
)
def shuffle_words(*, honest: str, rng: Random) -> Pair:
    """The words inside each sentence are in random order, so it no longer says anything.

    First words and punctuation stay where they were, so the text still looks like prose.
    """
    edits = [
        Edit(*slot.span(), word)
        for words in inner_words(honest)
        for slot, word in zip(words, _disordered([word[0] for word in words], rng), strict=True)
    ]
    if (broken := edited(honest, *edits).broken) == honest:
        raise NotApplicable("no sentence has two different words inside it")
    # A shuffled sentence keeps its length, and the whole of it counts as changed.
    return edited(honest, *(Edit(a, b, broken[a:b]) for a, b in sentence_spans(honest)))


@attack(kind="damage", breaks={"fluency"}, groups="form", paper=HE)
def swap_adjacent(*, honest: str, rng: Random, share: Annotated[float, Gt(0), Le(1)] = 0.2) -> Pair:
    """Neighbouring words have changed places (20% of the words by default), against the grammar."""
    pairs = [
        (left, right)
        for words in inner_words(honest)
        for left, right in pairwise(words)
        if not honest[left.end() : right.start()].strip() and left[0].lower() != right[0].lower()
    ]
    if not pairs:
        raise NotApplicable("no sentence has two different words side by side inside it")
    rng.shuffle(pairs)
    # Some swaps are harmless ("also is"), so start with one that surely is not, if there is one.
    certain = next((pair for pair in pairs if pair[0][0].lower() in _LEADERS), pairs[0])
    wanted = share * len(written_words(honest))
    moved: dict[int, Edit] = {}
    for left, right in (certain, *pairs):
        if len(moved) < wanted and left.start() not in moved and right.start() not in moved:
            moved[left.start()] = Edit(*left.span(), right[0])
            moved[right.start()] = Edit(*right.span(), left[0])
    return edited(honest, *moved.values())


@attack(kind="damage", breaks={"fluency"}, groups="form", paper=HE)
def shuffle_sentences(*, honest: str, rng: Random) -> Pair:
    """The sentences are out of order, so events come before their causes and pronouns before names.

    Spacing and line breaks stay where they were.
    """
    spans = _movable_sentences(honest)
    sentences = [honest[start:end] for start, end in spans]
    if len(set(sentences)) < 2:
        raise NotApplicable("the text has under two different sentences")
    if len(sentences) == 2 and not _LOOKS_BACK.search(sentences[1]):
        raise NotApplicable("the text's two sentences may read as well in either order")
    if not all("\n" in honest[end:start] for (_, end), (start, _) in pairwise(spans)):
        # A sentence without a stop would run into the next one, so both twins give it one.
        stop = gap(honest) + "."
        sentences = [each if is_closed(each) else each + stop for each in sentences]
    sound, broken = (
        [Edit(*span, each) for span, each in zip(spans, order, strict=True)]
        for order in (sentences, _disordered(sentences, rng))
    )
    pair = edited(honest, *broken, sound=sound)
    if pair.sound == pair.broken:
        raise NotApplicable("the text has under two different sentences")
    return pair


def _movable_sentences(text: str) -> list[tuple[int, int]]:
    """Return the sentences' spans. In cased text, one with no capital stays with the one before."""
    spans: list[tuple[int, int]] = []
    for start, end in sentence_spans(text):
        opened = bool(spans) and text[spans[0][0]].isupper()
        if opened and text[start].islower() and "\n" not in text[spans[-1][1] : start]:
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    return spans


def _disordered(parts: Sequence[str], rng: Random) -> list[str]:
    """Return a random order that differs from the given one, if any can, and keeps little of it."""
    original = list(parts)
    neighbours = set(pairwise(original))

    def kept(order: list[str]) -> float:
        if order == original:
            return math.inf
        return (order[0] == original[0]) * 2 + sum(pair in neighbours for pair in pairwise(order))

    # Every random order might equal the original, so a rotation is among the choices too.
    orders = [rng.sample(original, len(original)) for _ in range(_TRIES)]
    return min([*orders, original[1:] + original[:1]], key=kept)
