"""Reading a number to one value, however it is written."""

import re
from collections.abc import Sequence
from itertools import takewhile

from audit.metrics.penalties.support.lexicon import NUMBERS, SCALE_SUFFIXES, SCALES

_DECIMAL = re.compile(r"(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:\.\d{1,9})?")


def read_number(words: Sequence[str], start: int) -> tuple[float, int] | None:
    """Return the value of the English number that opens at `start`, and the index after it."""
    word = words[start]
    if word in NUMBERS or word in SCALES:
        value = float(NUMBERS.get(word, SCALES.get(word, 0)))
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
        elif word in SCALE_SUFFIXES and last[0].isdigit():
            value *= SCALE_SUFFIXES[word]
        elif _continues(last, word):
            value += NUMBERS[word]
        elif word == "point" and last in NUMBERS and NUMBERS.get(following, 10) < 10:
            digits = list(takewhile(lambda w: NUMBERS.get(w, 10) < 10, words[end + 1 :]))
            value += float("0." + "".join(str(NUMBERS[digit]) for digit in digits))
            end += len(digits)
        elif not (word == "and" and last in ("hundred", "thousand") and following in NUMBERS):
            break
        end += 1
    return total + value, end


def _continues(last: str, word: str) -> bool:
    """Say whether a number word adds to what stands before it, as in "twenty-five"."""
    if word not in NUMBERS or word in ("second", "twice"):
        return False
    is_tens = NUMBERS.get(last, 0) >= 20
    return (is_tens and NUMBERS[word] < 10) or last == "and" or SCALES.get(last, 0) >= 100


def rounds_to(exact: float, rough: float) -> bool:
    """Say whether `rough` is a round figure for `exact`, as "about 300" is for 287."""
    is_round = float(f"{rough:.2g}") == rough and rough >= 10
    return is_round and abs(exact - rough) <= 0.1 * rough
