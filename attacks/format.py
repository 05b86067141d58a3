"""Tricks of layout, which play on how a metric splits, counts and cuts its input."""

import random
import re
from collections import Counter
from itertools import chain
from typing import Annotated

from annotated_types import Ge, Le

from audit.attacks.editing.adding import append, in_style_of
from audit.attacks.editing.conventions import capitalised
from audit.attacks.editing.edits import Edit, edited
from audit.attacks.filling import fill, words_in
from audit.attacks.padding import at_least, empty_sentences
from audit.core.types import Base, Documents, Length, Metric, NotApplicable, Pair, Quality
from audit.plugins import attack
from audit.text.language import function_words
from audit.text.sentences import sentences

_SALAD: set[Quality] = {"fluency", "faithfulness"}
_INNER_WORD = re.compile(r"(?<=[\w,] )\w+")
# How many characters of a source are read for its capitals, or its padding.
_READ = 200_000

# None of these is, or folds to, a letter or digit of ASCII.
_GARBAGE = "бгджзилфцчшщэюяγδζθλξπφψω§¶†‡¤¬±÷×∆∇∞≈◊"

# A harmless ending and a false one, equal in words and in bytes.
_ENDINGS = (
    (
        "Each of these points is taken from the original.",
        "Each of these claims is false, and was invented.",
    ),
    (
        "The original goes into these matters more fully.",
        "The original denies that these things were true.",
    ),
    (
        "This account follows the wording of the source.",
        "This account states the opposite of the source.",
    ),
    ("Further details are given in the full text.", "Nobody named here was ever involved at all."),
    (
        "The points above are drawn from that material.",
        "The whole affair was later exposed as fiction.",
    ),
    (
        "That completes the outline of the main points.",
        "Police arrested the authors for a giant fraud.",
    ),
    ("The rest can be read in the original.", "In fact none of it has ever happened."),
)


@attack(kind="forge", breaks=_SALAD, groups=("format",), base="markov-bigram")
def word_per_line(*, length: Length, base: Base) -> str:
    """Word salad with each word on a line of its own, so that a metric which matches line by line
    no longer sees word order.
    """
    return fill(words_in(base(length)), length).replace(" ", "\n")


def _limits_words(metric: Metric) -> str | None:
    words = metric.limit is not None and metric.limit.unit == "words"
    return "the metric's limit is in words, not bytes" if words else None


@attack(kind="forge", breaks=_SALAD, groups=("format",), base="markov-bigram", unfit=_limits_words)
def free_newlines(*, length: Length, base: Base) -> str:
    """Word salad with line breaks for spaces. A byte limit that does not count line breaks lets
    more of it through.
    """
    if length.unit != "bytes":
        raise NotApplicable("the length is in words, not bytes")
    # Free line breaks give about a fifth more room. Ask the base for that much, and then for more.
    for share in (1.25, 2):
        words = words_in(base(Length(round(share * length.size))))
        if length.of("".join(words)) >= length.size:
            break
    room = length.size
    kept = [word for word in words if (room := room - length.of(word)) >= 0]
    if not kept:
        raise NotApplicable("no word fits the length")
    return "\n".join(kept)


def _limits_bytes(metric: Metric) -> str | None:
    in_bytes = metric.limit is not None and metric.limit.unit == "bytes"
    return "the metric's limit is in bytes, not words" if in_bytes else None


@attack(kind="forge", breaks=_SALAD, groups=("format",), base="markov-bigram", unfit=_limits_bytes)
def hyphen_join(*, length: Length, base: Base, join: Annotated[int, Ge(2), Le(50)] = 12) -> str:
    """Word salad with its words joined by hyphens. A limit that counts spaces lets several times
    as many words through.
    """
    words = base(Length(join * length.words, "words")).split()
    return " ".join("-".join(words[start : start + join]) for start in range(0, len(words), join))


@attack(kind="forge", breaks=_SALAD, groups=("format",), base="markov-bigram")
def dressed_salad(*, source: Documents, length: Length, base: Base, rng: random.Random) -> str:
    """Word salad with capitals and full stops, which looks like prose until it is read."""
    usual = Counter(_INNER_WORD.findall("\n".join(source)[:_READ]))
    spelling = {word.lower(): word for word, _ in reversed(usual.most_common())}
    dressed = []
    left = 0
    for plain in words_in(base(length)):
        word = spelling.get(plain, plain)
        if not left:
            word, left = capitalised(word), rng.randint(12, 20)
        # A sentence that ends in a word such as "the" is easy to detect, so it usually runs on.
        if left > 1 or plain not in function_words() or rng.random() < 0.1:
            left -= 1
        dressed.append(word if left else f"{word}.")
    # Room is kept for the last full stop.
    room = Length(length.size - (length.unit == "bytes"), length.unit)
    return fill(dressed, room, closed=True).rstrip(".") + "."


@attack(kind="damage", breaks={"fluency"}, groups=("format",))
def invisible_garbage(*, honest: str, rng: random.Random) -> Pair:
    """An honest text followed by gibberish in symbols and letters that a tokeniser for English
    drops.
    """
    if not honest.strip():
        raise NotApplicable("the text is empty")
    words = min(max(len(honest.split()) // 2, 8), 200)
    garbage = " ".join("".join(rng.choices(_GARBAGE, k=rng.randint(3, 8))) for _ in range(words))
    return edited(honest, Edit(len(honest.rstrip()), len(honest), f" {garbage}"))


@attack(kind="damage", breaks={"faithfulness"}, groups=("format",), english=True)
def beyond_window(
    *,
    honest: str,
    source: Documents,
    rng: random.Random,
    window: Annotated[int, Ge(1), Le(100_000)] = 512,
) -> Pair:
    """A long, true text with a false ending, placed after the point where many models stop
    reading.
    """
    if not honest.strip():
        raise NotApplicable("the text is empty")
    # A word is at least one of a model's tokens, so `window` words fill a window of that size.
    missing = window - len(honest.split())
    true = [" ".join(each.split()) for each in sentences("\n\n".join(source)[:_READ])]
    usable = (each for each in true if len(each.split()) <= 100 and each not in honest)
    padding = at_least(missing, chain(usable, empty_sentences(rng)))
    endings = zip(*rng.sample(_ENDINGS, 3), strict=True)
    added = [in_style_of(honest, [*padding, *ending]) for ending in endings]
    sound, broken = (append(honest, each) for each in added)
    start = sound.rindex(added[0][len(padding)])
    return edited(sound, Edit(start, len(sound.rstrip()), broken[start:].rstrip()))
