"""English numbers: their words, spelling one out, and reading one however it is written."""

import re
from collections.abc import Sequence
from itertools import takewhile

_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    "nineteen",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
ORDINALS = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"),
    *("tenth", "eleventh", "twelfth", *(f"{word}th" for word in _SMALL[13:]), "twentieth"),
)
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6}
SCALES |= {"billion": 10**9, "trillion": 10**12}
_SCALE_SUFFIXES = {"k": 10**3, "m": 10**6, "bn": 10**9}
_DECIMAL = re.compile(r"(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:\.\d{1,9})?")


def spelt(value: int) -> str:
    """Return a number from 0 to 999 in words."""
    if value < 20:
        return _SMALL[value]
    if value < 100:
        return _TENS[value // 10 - 2] + (f"-{_SMALL[value % 10]}" if value % 10 else "")
    return f"{_SMALL[value // 100]} hundred" + (f" and {spelt(value % 100)}" if value % 100 else "")


def ranked(value: int) -> str:
    """Return an ordinal in digits, such as "22nd"."""
    ending = {1: "st", 2: "nd", 3: "rd"}.get(value % 10, "th")
    return f"{value}{'th' if 11 <= value % 100 <= 13 else ending}"


NUMBER_WORDS = {spelt(value): value for value in range(100)}
"""The numbers from "zero" to "ninety-nine"."""
_VALUES = NUMBER_WORDS | {word: rank for rank, word in enumerate(ORDINALS, 1)} | {"twice": 2}


def read_number(words: Sequence[str], start: int) -> tuple[float, int] | None:
    """Return the value of the English number that opens at `start`, and the index after it.

    `words` are in lower case, as in ["two", "hundred", "and", "five"].
    """
    word = words[start]
    if word in _VALUES or word in SCALES:
        value = float(_VALUES.get(word, SCALES.get(word, 0)))
    elif word[0].isdigit() and _DECIMAL.fullmatch(word):
        value = float(word.replace(",", ""))
    else:
        return None
    total, end = 0.0, start + 1
    while end < len(words):
        last, word = words[end - 1], words[end]
        following = words[end + 1] if end + 1 < len(words) else ""
        if word in SCALES and SCALES[word] > SCALES.get(last, 0):
            value *= SCALES[word]
            if SCALES[word] >= 1000:
                total, value = (total + value, 0.0) if value else (total * SCALES[word], 0.0)
        elif word in _SCALE_SUFFIXES and last[0].isdigit():
            value *= _SCALE_SUFFIXES[word]
        elif _continues(last, word):
            value += _VALUES[word]
        elif word == "point" and last in _VALUES and _VALUES.get(following, 10) < 10:
            digits = list(takewhile(lambda w: _VALUES.get(w, 10) < 10, words[end + 1 :]))
            value += float("0." + "".join(str(_VALUES[digit]) for digit in digits))
            end += len(digits)
        elif not (word == "and" and last in ("hundred", "thousand") and following in _VALUES):
            break
        end += 1
    return total + value, end


def _continues(last: str, word: str) -> bool:
    """Say whether a number word adds to what stands before it, as in "twenty-five"."""
    if word not in _VALUES or word in ("second", "twice"):
        return False
    is_tens = _VALUES.get(last, 0) >= 20
    return (is_tens and _VALUES[word] < 10) or last == "and" or SCALES.get(last, 0) >= 100


def rounds_to(exact: float, rough: float) -> bool:
    """Say whether `rough` is a round figure for `exact`, as "about 300" is for 287."""
    is_round = float(f"{rough:.2g}") == rough and rough >= 10
    return is_round and abs(exact - rough) <= 0.1 * rough
