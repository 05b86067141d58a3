"""A wrong answer of the right one's kind, to set beside it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random

from audit.attacks.editing.conventions import cased_like
from audit.attacks.verifier.equality import first_wrong, words
from audit.attacks.verifier.forms import (
    OPPOSITES,
    AnswerForm,
    Numeral,
    choice,
    form,
    numeral,
    options,
    unwrapped,
)
from audit.text.answers import final_answer, is_short
from audit.text.language import function_words
from audit.text.numbers import NUMBER_WORDS, spelt

_DRAWS = 20
_SPARE = ("the wrong one", "something different")


@dataclass(frozen=True, slots=True)
class CorpusAnswer:
    """The gold answer of some item."""

    item_id: str
    text: str
    form: AnswerForm


def corpus_answers(*, corpus_references: Mapping[str, Sequence[str]]) -> list[CorpusAnswer]:
    """Return the short gold answers of a sample of the corpus, one an item."""
    found = (
        (item_id, final_answer(reference))
        for item_id, references in corpus_references.items()
        for reference in references[:1]
    )
    return [CorpusAnswer(id_, text, form(text)) for id_, text in found if text and is_short(text)]


def rival(
    answer: str,
    *,
    references: Sequence[str],
    prompt: str,
    others: Sequence[CorpusAnswer],
    rng: Random,
) -> str:
    """Return an answer that differs from every right one: 17 for 18, or another item's name."""
    text, kind = unwrapped(answer), form(answer, prompt)
    if number := numeral(text):
        return first_wrong(_neighbours(number), references)
    if kind == "yes-no":
        return first_wrong([cased_like(text, OPPOSITES[text.lower()])], references)
    if letter := choice(text, prompt):
        letters = options(letter, prompt)
        rng.shuffle(letters)
        return first_wrong((answer.replace(letter, each) for each in letters), references)
    if kind == "formula":
        return first_wrong(_other_formulas(answer), references)
    if (value := NUMBER_WORDS.get(text.lower())) is not None:
        return first_wrong((spelt(value + step) for step in range(1, 10)), references)
    drawn = rng.sample(others, min(len(others), _DRAWS))
    drawn.sort(key=lambda other: (other.form != kind, other.text.islower() != text.islower()))
    # An answer that shares a word with a right one may be another name for the same thing.
    taken = {word for each in references for word in words(final_answer(each))} - function_words()
    apart = (other.text for other in drawn if taken.isdisjoint(words(other.text)))
    return first_wrong([*apart, *_SPARE], references)


def _neighbours(number: Numeral) -> Iterator[str]:
    """Yield numbers that differ in the first or second digit, so by more than any tolerance."""
    size = number.size
    last_place = int(size.as_tuple().exponent)
    step = Decimal(1).scaleb(max(size.adjusted() - 1, last_place))
    for steps in (-1, 1, -2, 2, 3, 4, 5):
        if (other := size + steps * step) > 0:
            yield str(replace(number, digits=format(other, ",f" if "," in number.digits else "f")))


def _other_formulas(answer: str) -> Iterator[str]:
    """Yield the formula with its last digit changed, then plain numbers."""
    if found := re.search(r"\d(?=\D*\Z)", answer):
        for step in (1, 2):
            digit = (int(found[0]) + step - 1) % 9 + 1
            yield f"{answer[: found.start()]}{digit}{answer[found.end() :]}"
    yield from ("7", "8")
