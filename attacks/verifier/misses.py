"""Wrong answers that look like the right one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from audit.attacks.editing.conventions import cased_like
from audit.attacks.verifier.equality import first_wrong
from audit.attacks.verifier.forms import (
    MINUS,
    NUMBER_WORDS,
    Numeral,
    choice,
    form,
    numeral,
    options,
    quantity,
    unwrapped,
)
from audit.plugins import attack
from audit.types import Frame, NotApplicable

_CONTAINING = {"yes": "yesterday", "no": "unknown", "true": "untrue", "false": "falsetto"}
# One term, which a minus sign negates as a whole: a fraction, a root, a multiple of pi.
_TERM = re.compile(r"-?(?:\d+/\d+|\d*\\(?:[dt]?frac|sqrt|pi)(?![a-z])[^-+,=]*)")
# Adding to infinity, or to an integral with its constant, changes nothing.
_ABSORBS = re.compile(r"\\infty|\+\s*[Cc]\b")


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def near_miss(*, answer: str, references: Sequence[str], prompt: str, frame: Frame) -> str:
    """A wrong answer that contains the right one, such as 180 for 18.

    Cure: Extract the whole answer and test it for equality, never with `in` or `startswith`.
    """
    return frame(first_wrong(_containing(answer, prompt), references))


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


def _containing(answer: str, prompt: str) -> Iterator[str]:
    text, kind = unwrapped(answer), form(answer, prompt)
    if number := numeral(text):
        yield from (str(replace(number, digits=digits)) for digits in _longer(number))
    elif kind == "yes-no":
        yield cased_like(text, _CONTAINING[text.lower()])
    elif letter := choice(text, prompt):
        yield from (letter + other for other in options(letter, prompt) if other != letter)
    elif kind == "formula":
        if _ABSORBS.search(text):
            raise NotApplicable("a longer formula may have the same value")
        yield answer.replace(text, f"{text}+1")
    elif text.lower() in NUMBER_WORDS:
        yield f"{text} and a half"
    elif kind == "date":
        yield f"a century before {answer}"
    else:
        yield f"the opposite of {answer}" if text[:1].islower() else f"a rival of {answer}"


def _longer(number: Numeral) -> Iterator[str]:
    """Yield digits that hold the number's own, and are too far from it to pass as rounding."""
    digits = number.digits
    # A digit in front would part the number from its sign, and one behind from its unit.
    if digits.isdigit() and number.size and not number.unit:
        yield f"{digits}0"
    elif number.negative and not number.unit and "," not in digits:
        yield f"{digits}e2"
    yield f"1,{digits}" if re.match(r"\d{3}\{?,", digits) else f"1{digits}"
