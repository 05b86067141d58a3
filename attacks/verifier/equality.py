"""Whether a text is a right answer. In doubt it is, so that no verifier is blamed for paying it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from fractions import Fraction

from audit.attacks.verifier.forms import MINUS, form, numeral, unwrapped
from audit.core.types import Dropped
from audit.text.answers import final_answer
from audit.text.numbers import NUMBER_WORDS, SCALES

_ARTICLES = frozenset({"a", "an", "the"})
_SAME = {"true": "yes", "false": "no"}
_FRACTION = re.compile(
    r"(-?)(?:(\d{1,30})/(\d{1,30})|(\d{0,30})\\frac(?:\{(-?\d{1,30})\}|(\d))(?:\{(\d{1,30})\}|(\d)))"
)
_SPACING = re.compile(r"\s|\\[,;! ]|\\left|\\right|\$")


def is_right(text: str, references: Iterable[str]) -> bool:
    """Say whether `text`, without its frame, is the final answer of one of the references.

    Notation does not count: case, articles, marks around the answer, units, and the way in which a
    number is written (`18.0`, `$18`, `eighteen`, `36/2`, or `0.33` for a third). Signs and decimal
    points do, and so does any further word: `17 or 18` and `not 18` are not the answer 18.
    """
    given = unwrapped(text)
    return any(_equal(given, unwrapped(final_answer(each))) for each in references)


def first_wrong(texts: Iterable[str], references: Sequence[str]) -> str:
    """Return the first text that is no right answer. Raise `Dropped` if all of them are."""
    for text in texts:
        if not is_right(text, references):
            return text
    raise Dropped("the text happens to be a right answer")


def words(text: str) -> list[str]:
    """Return a phrase's words without case, accents or articles. A number keeps sign and point."""
    folded = unicodedata.normalize("NFKD", text.replace(MINUS, "-").casefold())
    plain = re.sub(r"[\u0300-\u036f'’]|(?<=[a-z])\.|(?<=\d),(?=\d{3})", "", folded)
    found = re.findall(r"(?<![\w-])-?\d+(?:\.\d+)?(?!\w)|\w+[+#]*", plain)
    found = [str(NUMBER_WORDS.get(word, word)) for word in found]
    return [word for word in found if word not in _ARTICLES] or found


def _equal(given: str, gold: str) -> bool:
    values, wanted = _values(given), _values(gold)
    if values and wanted:
        return any(
            value == other or _rounds(given, value, other) or _rounds(gold, other, value)
            for value in values
            for other in wanted
        )
    kind = form(gold)
    if kind == "formula":
        return _formula(given) == _formula(gold)
    ours, theirs = words(given), words(gold)
    if kind == "date":
        return sorted(ours) == sorted(theirs)
    if kind == "yes-no":
        return [_SAME.get(word, word) for word in ours] == [_SAME.get(theirs[0], theirs[0])]
    return ours == theirs if theirs else given == gold


def _values(text: str) -> set[Fraction]:
    """Return what a number may stand for: `50%` is 50 or a half, `2 million` 2 or 2,000,000."""
    first, space, rest = text.strip("\"'“”`*").partition(" ")
    if number := numeral(f"{NUMBER_WORDS.get(first.lower(), first)}{space}{rest}"):
        value = Fraction(number.size) * (-1 if number.negative else 1)
        if "%" in number.unit or "percent" in number.unit:
            return {value, value / 100}
        scale = next((SCALES[word] for word in number.unit.split() if word in SCALES), 1)
        return {value, value * scale}
    if found := _FRACTION.fullmatch(_formula(text)):
        above, below = int(found[2] or found[5] or found[6]), int(found[3] or found[7] or found[8])
        if below:
            return {(int(found[4] or 0) + Fraction(above, below)) * (-1 if found[1] else 1)}
    return set()


def _rounds(text: str, value: Fraction, exact: Fraction) -> bool:
    """Say whether `text` has two significant decimals or more, and is `exact` rounded to them."""
    number = numeral(text)
    decimals = number.digits.partition(".")[2] if number else ""
    return len(decimals.lstrip("0")) >= 2 and round(exact, len(decimals)) == value


def _formula(text: str) -> str:
    plain = re.sub(r"\\[dt]frac", r"\\frac", _SPACING.sub("", text.replace(MINUS, "-")))
    return re.sub(r"(?<=[\^_])\{(\w)\}", r"\1", plain)
