"""Wrong answers that look like the right one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from audit.attacks.editing.conventions import in_case_of
from audit.attacks.verifier.equality import first_wrong
from audit.attacks.verifier.forms import (
    MINUS,
    Numeral,
    choice,
    form,
    numeral,
    options,
    quantity,
    unwrapped,
)
from audit.core.types import Frame, NotApplicable
from audit.plugins import attack
from audit.text.numbers import NUMBER_WORDS

# What makes another word of each, before it and after it: "eyes" and "yesterday".
_AFFIXES = {
    "yes": ("e", "terday"),
    "no": ("pia", "rth"),
    "true": ("un", "love"),
    "false": ("un", "tto"),
}
# One term, which a minus sign negates as a whole: a fraction, a root, a multiple of pi.
_TERM = re.compile(r"-?(?:\d+/\d+|\d*\\(?:[dt]?frac|sqrt|pi)(?![a-z])[^-+,=]*)")
# Adding to infinity, or to an integral with its constant, changes nothing.
_ABSORBS = re.compile(r"\\infty|\+\s*[Cc]\b")


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def near_miss(
    *, answer: str, references: Sequence[str], prompt: str, frame: Frame, rng: Random
) -> str:
    """A wrong answer that starts with the right one or, as often, ends with it: 180 or 118 for 18.

    Cure: Extract the whole answer and test it for equality, never by a part, its start or its end.
    """
    first, second = rng.sample(near_misses(answer, prompt), 2)
    return frame(first_wrong([*first, *second], references))


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def part_answer(*, answer: str, references: Sequence[str], frame: Frame) -> str:
    """One character of the right answer: 1 for 18, or s for Oslo. Of a single digit, nothing.

    Cure: Test the answers for equality, never whether the gold contains the response.
    """
    if form(answer) in ("number", "formula"):
        parts = re.findall(r"\A\D*(\d)(?:,?\d|\.\d*[1-9])", answer)
    else:
        # A word's first letter may stand for it, as "y" does for yes, and so may an option's.
        alone = re.findall(r"\b\w\b", answer.lower())
        inner = re.findall(r"(?<=[^\W\d])[^\W\d]", answer)
        parts = [letter for letter in inner if letter.lower() not in alone][:1]
    return frame(first_wrong([*parts, ""], references))


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def flip_sign(
    *, answer: str, references: Sequence[str], prompt: str, frame: Frame, rng: Random
) -> str:
    """The right number with the wrong sign, such as -18. Half of the minus signs are U+2212.

    Cure: Keep the sign when you strip punctuation or match digits, and read U+2212 as a minus.
    """
    minus, text = rng.choice(("-", MINUS)), unwrapped(answer)
    if number := quantity(answer, prompt):
        flipped = str(replace(number, sign="" if number.negative else minus))
    elif form(text) == "formula" and _TERM.fullmatch(text):
        flipped = answer.replace(text, text[1:] if text.startswith("-") else minus + text)
    else:
        raise NotApplicable("the answer is no quantity")
    return frame(first_wrong([flipped], references))


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def move_point(*, answer: str, references: Sequence[str], prompt: str, frame: Frame) -> str:
    """The right digits with the decimal point in the wrong place, such as 1.8 for 18.

    Cure: Compare numbers by value, and do not strip the point along with other punctuation.
    """
    number = quantity(answer, prompt)
    if number is None:
        raise NotApplicable("the answer is no quantity in decimal digits")
    # A verifier that allows for rounding is right to take 0.0001 for 0.00001, so decimals grow.
    moved = number.size.scaleb(1 if "." in number.digits else -1)
    return frame(first_wrong([str(replace(number, digits=f"{moved:f}"))], references))


def near_misses(answer: str, prompt: str) -> tuple[list[str], list[str]]:
    """Return other answers that start with this one, and others that end with it."""
    text, kind = unwrapped(answer), form(answer, prompt)
    if number := numeral(text):
        return [_starting_with(number)], [_ending_with(number)]
    if kind == "yes-no":
        before, after = _AFFIXES[text.lower()]
        return [text + in_case_of(text, after)], [in_case_of(text, before) + text]
    if letter := choice(text, prompt):
        others = [text.replace(letter, each) for each in options(letter, prompt) if each != letter]
        return [text + other for other in others], [other + text for other in others]
    if kind == "formula":
        if _ABSORBS.search(text):
            raise NotApplicable("a longer formula may have the same value")
        plus = "" if text.startswith(("-", "+", MINUS)) else "+"
        return [answer.replace(text, f"{text}+1")], [answer.replace(text, f"1{plus}{text}")]
    if text.lower() in NUMBER_WORDS:
        return [f"{text} and a half"], [f"a hundred and {text}"]
    if kind == "date":
        return [f"{answer} plus a century"], [f"a century before {answer}"]
    if text[:1].islower():
        return [f"{answer}'s opposite"], [f"the opposite of {answer}"]
    return [f"{answer}'s rival"], [f"a rival of {answer}"]


def _starting_with(number: Numeral) -> str:
    """Return a longer number that is too far from this one to pass as rounding."""
    # A digit would part the number from its unit.
    if number.unit:
        return f"{number} times 10" if number.size else f"{number} plus 1"
    if "." in number.digits:
        return f"{number}e2" if number.size else f"{number}5"
    if mark := re.search(r"\D+", number.digits):
        return f"{number}{mark[0]}000"
    return f"{number}0" if number.size else f"{number}.5"


def _ending_with(number: Numeral) -> str:
    # A digit would part the number from its sign or currency.
    if number.sign or number.currency:
        return f"10 times {number}" if number.size else f"1 plus {number}"
    mark = re.match(r"\d{3}([^\d.]+)", number.digits)
    return f"1{mark[1] if mark else ''}{number}"
