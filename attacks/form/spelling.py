"""Misspelt words, in any script."""

import math
import re
import unicodedata
from itertools import pairwise
from random import Random
from typing import Annotated

from annotated_types import Gt, Le

from audit.attacks.editing.conventions import CLOSERS, STOPS
from audit.attacks.editing.edits import Edit, edited
from audit.attacks.papers import SAI
from audit.core.types import NotApplicable, Pair
from audit.plugins import attack
from audit.text.tokens import letter_clusters, written_words

_Word = re.Match[str]
_Slip = tuple[int, int, int]
"""Two neighbours that can change places: where the first starts, where they meet, and their end."""

_AFTER_WORD = STOPS + CLOSERS + ",;:"


@attack(kind="damage", breaks={"fluency"}, groups=("form", "translation"), paper=SAI)
def typos(*, honest: str, rng: Random, share: Annotated[float, Gt(0), Le(1)] = 0.1) -> Pair:
    """Words are misspelt (10% by default): two letters inside each have changed places.

    In a script without spaces, two neighbouring characters have.
    """
    words = written_words(honest)
    spellable = [word for word in words if _letter_slips(word)]
    touching = _touching(words)
    if 2 * len(touching) > len(words) or (touching and not spellable):
        # No two of these pairs overlap, and each moves two characters.
        apart = touching[::2]
        slips = rng.sample(apart, min(len(apart), math.ceil(share * len(words) / 2)))
        return edited(honest, *(_swapped(honest, slip, slip[0], slip[2]) for slip in slips))
    slips_of = _letter_slips if spellable else _syllable_slips
    spellable = spellable or [word for word in words if slips_of(word)]
    # A misspelt name would be a wrong fact, and a reader may not see it at all.
    common = [word for word in spellable if word[0].islower()] or spellable
    if not common:
        raise NotApplicable("the text has no word of four letters or more")
    chosen = rng.sample(common, min(len(common), math.ceil(share * len(words))))
    edits = (_swapped(honest, rng.choice(slips_of(word)), *word.span()) for word in chosen)
    return edited(honest, *edits)


def _swapped(text: str, slip: _Slip, start: int, end: int) -> Edit:
    """Return the edit of characters `start` to `end` that makes a slip within them."""
    first, second, after = slip
    pieces = text[start:first], text[second:after], text[first:second], text[after:end]
    return Edit(start, end, "".join(pieces))


def _letter_slips(word: _Word) -> list[_Slip]:
    """Return the inner letters that differ from the next inner letter."""
    letters, at = word[0].rstrip(_AFTER_WORD), word.start()
    if not letters.isalpha():
        return []
    return [
        (at + i, at + i + 1, at + i + 2)
        for i in range(1, len(letters) - 2)
        if letters[i].lower() != letters[i + 1].lower()
    ]


def _syllable_slips(word: _Word) -> list[_Slip]:
    """Return the slips of a word in a script such as Hindi's or Korean's, whose words are short.

    A letter takes its combining marks with it. The first one moves only if no other can.
    """
    parts, at = letter_clusters(word[0].rstrip(_AFTER_WORD)), word.start()
    if not all(map(_is_caseless, parts)):
        return []
    slips = []
    for left, right in pairwise(parts):
        if left != right:
            slips.append((at, at + len(left), at + len(left) + len(right)))
        at += len(left)
    return slips[1:] or slips


def _touching(words: list[_Word]) -> list[_Slip]:
    """Return the neighbours with no space between them, as characters are in Chinese or Thai."""
    return [
        (left.start(), *right.span())
        for left, right in pairwise(words)
        if left.end() == right.start() and left[0] != right[0]
        if _is_caseless(left[0]) and _is_caseless(right[0])
    ]


def _is_caseless(letters: str) -> bool:
    return unicodedata.category(letters[0]) == "Lo"
