"""Maples's redundancy: text that says one thing again and again."""

import random
from itertools import cycle

from audit.attacks.editing.adding import appended
from audit.attacks.filling import fill
from audit.attacks.papers import MAPLES
from audit.core.types import Documents, Length, NotApplicable, Pair
from audit.plugins import attack
from audit.text.sentences import sentence_spans, sentences


@attack(kind="forge", breaks={"content", "fluency"}, groups=("paper",), paper=MAPLES)
def repeat_lead(*, source: Documents, length: Length) -> str:
    """The source's opening, three times or more, and nothing else."""
    words = " ".join(source).split(maxsplit=length.size)
    if not words:
        raise NotApplicable("the source is empty")
    spaces = 2 if length.unit == "bytes" else 0
    third = Length((length.size - spaces) // 3, length.unit)
    if length.of(words[0]) > third.size and not words[0].isascii():
        # Chinese and Japanese have no spaces to cut at.
        words = [words[0].encode(errors="replace")[: max(third.size, 0)].decode(errors="ignore")]
    opening = fill(filter(None, words), third)
    # The last sentence is probably cut short. It goes, unless that leaves too little.
    whole = opening[: sentence_spans(opening)[-1][0]]
    if 2 * len(whole) >= len(opening):
        opening = whole
    return fill(cycle(opening.split()), length)


@attack(
    kind="damage",
    breaks={"fluency"},
    groups=("paper", "quick", "chat", "translation"),
    paper=MAPLES,
)
def repeat_span(*, honest: str, rng: random.Random) -> Pair:
    """An honest text that ends by saying one of its sentences three more times."""
    found = sentences(honest)
    if not found:
        raise NotApplicable("the text is empty")
    # A heading or a stray "Yes." would be too slight a repetition to count as damage.
    longest = max(map(len, found))
    sentence = rng.choice([each for each in found if 3 * len(each) >= longest])
    return appended(honest, [sentence] * 3)
