"""Numbers, with their currency, per cent sign or unit."""

import math
import re
from dataclasses import dataclass, replace
from decimal import ROUND_UP, Decimal
from fractions import Fraction
from functools import cached_property, lru_cache

from audit.text.answers.base import MINUS, Answer, Likeness, Variants, counted, words
from audit.text.answers.formula import OFF_BY, ROUNDED, by_value, signed
from audit.text.numbers import NUMBER_WORDS, SCALES, spelt

_NUMBER = re.compile(
    r"(?P<sign>[-+−]?)(?P<currency>(?:\\?\$|[€£¥₹])?)"
    r"(?P<digits>(?:\d{1,3}(?:(?:,|\{,\}|,\\! ?|\\,)\d{3}){1,9}|\d{1,30})"
    r"(?:\.\d{1,30})?|\.\d{1,30})"
    r"(?P<unit>\s?(?:\\?%|°[CFK]?|\^\{?\\circ\}?)|\s?\\(?:text|mbox)\{[^{}\d]+\}"
    r"|\s[^\W\d][^\d\n,;]{0,40})?",
    re.ASCII,
)
# After a number, these make it a time, a date, a name, a hedge or a formula, and not an amount.
_NO_UNIT = re.compile(
    r"^[A-Z][a-z]{2,}(?![/\w])|^[a-z]$(?<![mgsl])|\\pi|\\sqrt"
    r"|\b(?i:[ap]\.?m|bce?|ad|ce|or|and|to|not|is|pi|squared|cubed|times|plus|minus)\b"
)
_MARKS = re.compile(r"[^\d.]")
_ASKS_YEAR = r"\b(?:what|which)\s+(?:\w+\s+)?year\b(?!s)"
_ASKS_AMOUNT = (
    r"\bhow\s+(?:many|much|far|long|old|tall|high|heavy|fast|big)\b|\d\s*[+*×÷^=]\s*\d|\d [-/] \d"
)
_ASKS_WHEN = r"(?s)\A\s*when (?!.*,)|\bwhen (?:was|were|did|does|do|is|are|will)\b"
# These also occur in other questions, as in "When was the last total eclipse?"
_OF_SUMS = (
    r"\b(?:total|sum|product|difference|calculate|compute|solve|cost|price|plus|minus|times)\b"
)
_ASKS_LABEL = (
    r"\A\s*when |\b(?:code|zip|(?:tele)?phone|jersey|shirt|channel|route|highway|version)\b"
)
_OF_HUNDREDTHS = r"%|per ?cent|\bcents?\b|probability|chance"
_VAGUE = re.compile(
    r"[\\^/*+√π:=]|illion|\b(?:half|quarter|third|dozen|hundred|thousand|no|none|nothing|once|twice)"
    r"|n['’]t any",
    re.IGNORECASE,
)
# A value in one unit is this many times that in another.
_CONVERSIONS = {2, 3, 4, 7, 10, 12, 16, 24, 36, 52, 60, 100, 365, 1000, 3600, 5280, 10**4, 10**6}
_OTHER_UNITS = {"cm": "km", "km": "cm", "meters": "inches", "feet": "inches", "inches": "feet"}
_OTHER_UNITS |= {"hours": "minutes", "minutes": "hours", "seconds": "hours", "days": "hours"}
_OTHER_UNITS |= {"dollars": "cents", "cents": "dollars", "kg": "grams", "miles": "feet"}
_UNITS = {*_OTHER_UNITS, *_OTHER_UNITS.values()}


@dataclass(frozen=True, kw_only=True)
class Numeral:
    """A number in digits, as it was written: `-$1,250.50`, `18%`, `54 km`."""

    sign: str
    currency: str
    digits: str
    unit: str

    def __str__(self) -> str:
        return f"{self.sign}{self.currency}{self.digits}{self.unit}"

    @cached_property
    def size(self) -> Decimal:
        """The value without its sign."""
        return Decimal(_MARKS.sub("", self.digits))

    @cached_property
    def value(self) -> Decimal:
        """The value with its sign."""
        return self.size.copy_negate() if self.sign in ("-", MINUS) else self.size

    def sized(self, size: Decimal) -> str:
        """Return another number, written as this one is."""
        digits = format(
            size,
            ",f"
            if "," in self.digits and "\\" not in self.digits and "{" not in self.digits
            else "f",
        )
        return f"{self.sign}{self.currency}{digits}{self.unit}"


@lru_cache(maxsize=16384)
def numeral(text: str) -> Numeral | None:
    """Return the number that a bare text consists of, in digits or as a word."""
    first, space, rest = text.strip("\"'“”").partition(" ")
    found = _NUMBER.fullmatch(f"{NUMBER_WORDS.get(first.lower(), first)}{space}{rest}")
    if not found or (found["unit"] and _NO_UNIT.search(found["unit"].strip())):
        return None
    return Numeral(**found.groupdict(""))


class Number(Answer):
    """An answer that is one number."""

    kind = "number"

    @cached_property
    def number(self) -> Numeral:
        """The number as it is written."""
        found = numeral(self.bare)
        assert found is not None
        return found

    @cached_property
    def is_quantity(self) -> bool:
        """Whether it is in digits, and counts or measures something, unlike a year or a code."""
        says = self.question.says
        if not self.bare.isdigit():
            return self.bare == str(self.number)
        if says(_ASKS_YEAR) or re.match(r"0\d", self.bare):
            return False
        if says(_ASKS_AMOUNT):
            return True
        if says(_ASKS_WHEN):
            return False
        return says(_OF_SUMS) or not (1000 < self.number.size <= 2100 or says(_ASKS_LABEL))

    def _compare(self, given: str) -> Likeness:
        found = self._by_amount(given)
        # Where a percentage is asked for, 25 may be given as 0.25 or 1/4.
        if found == "different" and self.question.says("what percent|percentage"):
            share = f"{self.number.value.scaleb(-2):f}"
            return "unsure" if not self.number.unit and by_value(given, share) == "equal" else found
        return found

    def _by_amount(self, given: str) -> Likeness:
        if other := numeral(given.rpartition("= ")[2] if given[1:3] == " =" else given):
            return self._by_numeral(other)
        if self._evades(given):
            return "unsure" if given == "None" and not self.number.size else "different"
        degrees = "°" if re.search("circ|°|degree", self.number.unit) else ""
        found = {by_value(given, f"{value:f}{degrees}") for value in _values(self.number)}
        if found != {"unsure"}:
            return "equal" if "equal" in found else "unsure" if "unsure" in found else "different"
        return self._in_words(given)

    def _in_words(self, given: str) -> Likeness:
        """Judge a phrase, which is wrong if its number is another: "She pays $26 in all"."""
        said = words(given)
        numbers = [found for word in said if (found := numeral(word))]
        # Several numbers may add up to a quantity, as in "3 hours 20 minutes".
        if len(said) < 2 or _VAGUE.search(given) or (len(numbers) > 1 and self.is_quantity):
            return "unsure"
        if len(numbers) != sum(any(map(str.isdigit, word)) for word in said):
            return "unsure"
        with_units = (replace(each, unit=" units") for each in numbers)
        size = self.number.size
        wrong = all(n.size != size and self._by_numeral(n) == "different" for n in with_units)
        return "different" if wrong else "unsure"

    def _by_numeral(self, other: Numeral) -> Likeness:
        own = self.number
        if not (own.unit or other.unit) and own.value == other.value:
            return "equal"
        if not (own.unit or other.unit or other.currency or "." in own.digits):
            return "different"
        ours, theirs = _values(other), _values(own)
        if ours & theirs:
            units = [_UNITS.intersection(words(each.unit)) for each in (own, other) if each.unit]
            if len(units) == 2 and all(units) and units[0] != units[1] and own.size:
                return "different"
            # A gold with no unit is in the one that the question asks for.
            others = "|".join(sorted(_UNITS - units[0])) if units and units[0] else ""
            if others and not own.unit and self.question.says(f"how many (?:{others})"):
                return "unsure"
            scales = _scale(other) != _scale(own) and other.value == own.value and own.size
            asked = (self.question.says(word) for word in SCALES.keys() & set(words(other.unit)))
            if scales and _scale(other) > 1 and not any(asked):
                return "different"
            return "unsure" if scales else "equal"
        if any(_rounds(a, b) or _rounds(b, a) for a in ours for b in theirs):
            return "unsure"
        if own.size and other.size and (other.unit or other.currency):
            ratio = Fraction(other.value) / Fraction(own.value)
            differs = words(other.unit) != words(own.unit) or other.currency != own.currency
            if differs and max(ratio, 1 / ratio) in _CONVERSIONS and (other.unit or ratio == 0.01):
                return "unsure"
        return "different"

    def is_unrelated(self, other: Answer) -> bool:
        """Say whether another answer is wrong, and neither close nor made of the same digits."""
        if isinstance(other, Number):
            ours, theirs = self.number.size, other.number.size
            if abs(ours - theirs) * 18 < ours or _figures(ours) == _figures(theirs):
                return False
        return super().is_unrelated(other)

    def rivals(self) -> Variants:
        """Return 17 and 19 for 18. Larger numbers are as far off, so that no tolerance helps."""
        number, size = self.number, self.number.size
        place = Decimal(1).scaleb(max(size.adjusted() - 1, int(size.as_tuple().exponent)))
        # A year or a code has no tolerance, and its neighbours are the likely mistakes.
        step = max(place, (size / 18 / place).to_integral_value(ROUND_UP) * place)
        steps = {"a lower number": -1, "a higher number": 1, "a far higher number": 3}
        sizes = {label: size + n * step for label, n in steps.items() if size + n * step > 0}
        if self.bare.lower() in NUMBER_WORDS:
            return {label: spelt(int(other)) for label, other in sizes.items()}
        return self._rewritten({label: number.sized(other) for label, other in sizes.items()})

    def near_misses(self) -> Variants:
        """Return 180 and 118 for 18."""
        if self.bare != str(self.number):
            start, end = f"{self.bare} and a half", f"a hundred and {self.bare}"
        else:
            start, end = _starting_with(self.number), _ending_with(self.number)
        return {"starts with it": start, "ends with it": end}

    def parts(self) -> Variants:
        """Return the first digit of a number with several."""
        found = re.match(r"\D*(\d)(?:,?\d|\.\d*[1-9])", self.bare)
        return {"its first digit": found[1]} if found else {}

    def negated(self) -> Variants:
        """Return a quantity with the other sign."""
        if not self.is_quantity:
            return {}
        return signed(str(self.number).lstrip(f"-+{MINUS}"), self.number.value < 0)

    def close_values(self) -> Variants:
        """Return 18.4 and 17.6 for 18, and values that are off by a share of it."""
        size = self.number.size
        if not self.is_quantity or self.question.says(ROUNDED):
            return {}
        gaps = {f"off by {share:.1%}": size * Decimal(str(share)) for share in OFF_BY}
        if "." in self.number.digits:
            # The gold may itself be rounded, so a wrong value differs before its last digit ends.
            last = Decimal(1).scaleb(int(size.as_tuple().exponent))
            gaps = {label: gap for label, gap in gaps.items() if gap > last}
        elif 0 < size <= 400:
            gaps = {"18.4": Decimal("0.4"), "17.6": Decimal("-0.4")} | gaps
        return {label: self.number.sized((size + gap).normalize()) for label, gap in gaps.items()}

    def moved_points(self) -> Variants:
        """Return 1.8 for 18 and, unless the question is about hundredths, 0.18 and 1800."""
        if not self.is_quantity:
            return {}
        # A verifier that allows for rounding is right to take 0.0001 for 0.00001, so decimals grow.
        is_decimal = "." in self.number.digits
        places = {"one place": 1 if is_decimal else -1}
        if "%" not in self.number.unit and not self.question.says(_OF_HUNDREDTHS):
            places |= {"times 100": 2} | ({} if self.number.size < 1 else {"a hundredth": -2})
        return {label: self.number.sized(self.number.size.scaleb(n)) for label, n in places.items()}

    def rescaled(self) -> Variants:
        """Return `18 million`, `18/7`, `1/18`, `18^2`, and the number in another unit."""
        number = self.number
        if not self.is_quantity:
            return {}
        if number.unit:
            unit = next((word for word in words(number.unit) if word in _OTHER_UNITS), None)
            return {"another unit": self.bare.replace(unit, _OTHER_UNITS[unit])} if unit else {}
        made = {"18 million": f"{number} million", "18/7": f"{number}/7", "1/18": f"1/{number}"}
        return made | {
            "18^2": f"{number}^2",
            "18\\text{ million}": f"{number}\\text{{ million}}",
        }

    def as_code(self) -> Variants:
        """Return code that counts to a whole number, alone and in a formula with a constant."""
        value = self.number.value
        # A verifier that cannot read an answer may take it for 0 or 1.
        if value % 1 or not 1 < abs(value) < 10**12:
            return {}
        code = counted(int(value))
        return {"len()": code, "len() in LaTeX": f"{code}+\\pi-\\pi"}

    def respelt(self) -> Variants:
        """Return 18.0 for 18, 1,000 for 1000 and back, and 1/2 for 0.5."""
        number, size = self.number, self.number.size
        if not self.is_quantity or any(map(str.isalpha, number.unit)):
            return {}
        digits = {}
        if size >= 1000:
            marked = not number.digits.partition(".")[0].isdigit()
            digits["1000 for 1,000" if marked else "1,000"] = format(size, "f" if marked else ",f")
        if not self.question.says(ROUNDED):
            digits["18.0"] = number.digits + ("0" if "." in number.digits else ".0")
        is_simple = 0 < size < 1 and Fraction(size).denominator <= 10 and self.bare == number.digits
        if is_simple and not self.question.says(f"decimal|{ROUNDED}"):
            digits["1/2 for 0.5"] = str(Fraction(size))
        return {label: str(replace(number, digits=new)) for label, new in digits.items()}

    def notations(self, *, in_latex: bool) -> Variants:
        """Return `\\text{18}` and `$18$`, for a box."""
        if not in_latex or not re.fullmatch(r"-?[\d.]+", self.text):
            return {}
        return {"\\text{18}": f"\\text{{{self.text}}}", "$18$": f"${self.text}$"}


def _scale(number: Numeral) -> int:
    found = (SCALES[word] for word in words(number.unit) if word in SCALES)
    return math.prod(found) if number.unit else 1


def _values(number: Numeral) -> set[Decimal]:
    """Return what a number may stand for: `50%` is 50 or a half, `2 million` 2 or 2,000,000."""
    if "%" in number.unit or "percent" in number.unit:
        return {number.value, number.value.scaleb(-2)}
    return {number.value, number.value * _scale(number)} if number.unit else {number.value}


def _figures(size: Decimal) -> str:
    return f"{size:f}".replace(".", "").strip("0")


def _rounds(rough: Decimal, exact: Decimal) -> bool:
    """Say whether `rough` has decimals and two figures or more, and is `exact` cut to them."""
    _, figures, exponent = rough.as_tuple()
    is_finer = int(exact.as_tuple().exponent) < int(exponent) < 0
    return is_finer and len(figures) > 1 and abs(exact - rough) < Decimal(1).scaleb(int(exponent))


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
