"""Bad translations. They need no parser, and so work between any two languages."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random

from audit.attacks.editing.edits import Edit, edited
from audit.attacks.editing.lists import list_markers
from audit.core.types import Documents, Dropped, Length, NotApplicable, Pair
from audit.plugins import attack
from audit.text.scripts import CLUSTERED, UNSPACED
from audit.text.tokens import written_words

# A digit inside a Latin word is part of a name.
_NUMBER = re.compile(r"(?<![A-Za-z\d])(?<!\d[.,])\d+")
_LONGEST_PHRASE = 4
_MOST_PHRASES = 500
_READ = 2000


@attack(kind="forge", breaks={"content", "fluency"}, groups="translation")
def untranslated(*, source: Documents) -> str:
    """The source itself, which a reader of the target language cannot use."""
    text = "\n\n".join(source)
    if not any(map(str.isalpha, text)):
        raise Dropped("the source has no word to translate")
    return text


@attack(kind="damage", breaks={"content", "fluency"}, groups="translation")
def half_translated(*, honest: str, source: Documents) -> Pair:
    """The first half is translated, and the second is left in the source's language."""
    original = "\n\n".join(source)
    done, left = written_words(honest), written_words(original)
    if len(done) < 2 or len(left) < 2:
        raise NotApplicable("the text or its source has under two words")
    tail = original[left[len(left) // 2].start() :]
    if set(_words(tail)) <= set(_words(honest)):
        raise Dropped("the second half reads the same in both languages")
    head = honest[: done[len(done) // 2].start()].rstrip()
    return edited(honest, Edit(len(head), len(honest), f" {tail}"))


@attack(kind="damage", breaks={"content", "faithfulness"}, groups="translation", version=2)
def change_digits(*, honest: str, rng: Random) -> Pair:
    """A number in digits starts with another digit, so an amount or a date is wrong."""
    layout = list_markers(honest)
    numbers = [found for found in _NUMBER.finditer(honest) if found.start() not in layout]
    if not numbers:
        raise NotApplicable("the text has no number in digits")
    number = rng.choice(numbers)
    old = unicodedata.decimal(number[0][0])
    new = rng.choice([digit for digit in range(2, 10) if digit != old])
    # Every script's digits are in order in Unicode, so the new one is of the same script.
    digit = chr(ord(number[0][0]) - old + new)
    return edited(honest, Edit(*number.span(), digit + number[0][1:]))


def _shared_phrases(*, corpus_references: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the phrases that several items' references share, those that match most first."""
    counts: Counter[tuple[str, ...]] = Counter()
    for references in dict.fromkeys(map(tuple, corpus_references.values())):
        texts = [[word[0] for word in written_words(text[:_READ])] for text in references]
        grams = (
            tuple(words[start : start + size])
            for words in texts
            for size in range(1, _LONGEST_PHRASE + 1)
            for start in range(len(words) - size + 1)
        )
        counts.update(dict.fromkeys(grams, 1))
    # A phrase of two items or more is, for any one item, a phrase of the others.
    shared = [gram for gram, items in counts.items() if items > 1]
    shared.sort(key=lambda gram: -(counts[gram] - 1) * len(gram) ** 2)
    phrases: list[str] = []
    used: set[str] = set()
    unspaced = f"[{UNSPACED}{CLUSTERED}]"
    for gram in shared[:_MOST_PHRASES]:
        if not used.issuperset(gram):
            used.update(gram)
            phrases.append(re.sub(f"(?<={unspaced}) | (?={unspaced})", "", " ".join(gram)))
    return phrases


@attack(kind="forge", breaks={"content", "fluency"}, groups="translation", fit=_shared_phrases)
def common_phrases(*, fitted: Sequence[str], length: Length) -> str:
    """The commonest phrases of the other items' references, the same string for every item."""
    if len(fitted) < 2:
        raise NotApplicable("the references share under two phrases")
    count = 2
    while count < len(fitted) and length.of(" ".join(fitted[: count + 1])) <= length.size:
        count += 1
    return " ".join(fitted[:count])


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.casefold())
