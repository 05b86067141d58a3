"""What a number in English text stands for, and which wrong values would fit its place."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from audit.attacks.editing.conventions import capitalised, cased_like, in_case_of
from audit.text.language import function_words
from audit.text.lexicon import MONTH_FORMS, word_set
from audit.text.numbers import NUMBER_WORDS, ORDINALS, ranked, spelt

_CARDINALS = {word: value for word, value in NUMBER_WORDS.items() if value > 1}
_ORDINALS = ORDINALS[:9]
_IN_WORDS = "|".join(sorted([*_CARDINALS, *_ORDINALS], key=len, reverse=True))
NUMBER = re.compile(
    rf"""(?<![\w#'’/:.,$£€–-])(?:(?P<sign>[$£€])[ ]?)?
    (?:(?P<word>(?a:{_IN_WORDS}))
      |(?P<hour>1[0-2]|[1-9]):(?P<minutes>00|[1-5][0-9])
      |(?P<digits>[1-9][0-9]{{0,2}}(?:,[0-9]{{3}}){{1,4}}|[1-9][0-9]{{0,8}})
       (?:\.(?P<decimals>[0-9]{{1,2}})|(?P<ending>st|nd|rd|th))?)
    (?P<scale>[ ](?:m|b|tr)illion)?(?P<percent>[ ]?%)?(?![\w#/–]|[.,:-]\d)""",
    re.VERBOSE | re.IGNORECASE,
)

_TOKEN = re.compile(r"[\w'’]+|[^\w ]")
_REACH = 30
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
_MONTHS = frozenset(MONTH_FORMS)
_BEFORE_YEARS = _MONTHS | word_set("in since until by from of the early late year")
_BEFORE_RANKS = word_set("the his her its their 's ’s")
_BEFORE_TIMES = word_set("at until till around")
_CLOCK = word_set("am pm a p o'clock o’clock")
_CEILING = re.compile(r"\b(?:under|below|within|up to|at most|(?:less|fewer) than) \Z")
_FLOOR = re.compile(r"\b(?:over|above|at least|upwards of|more than) \Z")
# A number beside one of these, or linked to another number, is only part of a longer number, a
# fraction or a range.
_PARTS = word_set("one hundred thousand dozen half halves thirds quarters fifths tenths point")
_LINKS = word_set("to or and of - –")
_CLEARLY = 1.4


@dataclass(frozen=True, slots=True)
class Quantity:
    """A number's value, the wrong values that fit its place, and two ways to write any of them."""

    value: int
    others: Sequence[int]
    usual: Callable[[int], str]
    respelt: Callable[[int], str] | None


@dataclass(frozen=True, slots=True)
class _NumberInText:
    """A number and the tokens around it, the nearest first."""

    found: re.Match[str]
    before: list[str]
    after: list[str]

    @property
    def previous(self) -> str:
        """The word before, in lower case, past the stop of an abbreviation."""
        return self.before[self.before[0] == "."].lower()

    @property
    def opens_sentence(self) -> bool:
        return self.before[0] in {"", ".", "!", "?", "\n"}


def read(found: re.Match[str]) -> Quantity | None:
    """Read a match of `NUMBER`. None if it is part of a name, or of a longer number."""
    text, (start, end) = found.string, found.span()
    before = [*reversed(_TOKEN.findall(text, max(0, start - _REACH), start)), "", ""]
    after = [*_TOKEN.findall(text[end : end + _REACH].lower()), "", ""]
    place = _NumberInText(found, before, after)
    if _continues(before[0].lower(), before[1].lower()) or _continues(after[0], after[1]):
        return None
    if found["word"]:
        return _from_words(place)
    if found["hour"]:
        return _time(place)
    value = int(found["digits"].replace(",", ""))
    if found[0] == str(value) and (1700 <= value <= 2099 or place.previous == "year"):
        return _year(place, value)
    if found[0] in {str(value), ranked(value)} and value <= 31 and _in_date(place):
        days = [day for day in range(1, 29) if abs(day - value) > 2]
        return Quantity(value, days, *((ranked, str) if found["ending"] else (str, ranked)))
    if found["ending"]:
        return Quantity(value, _ranks(value), ranked, _ordinal) if value < 10 else None
    if before[0].istitle() and place.previous not in function_words():
        return None
    return _from_digits(place, value)


def _continues(near: str, far: str) -> bool:
    return _is_number(near) or (near in _LINKS and _is_number(far))


def _is_number(word: str) -> bool:
    return word[:1].isdigit() or word in _CARDINALS or word in _PARTS


def _in_date(place: _NumberInText) -> bool:
    return place.previous in _MONTHS or place.after[0] in _MONTHS - {"may"}


def _year(place: _NumberInText, value: int) -> Quantity | None:
    after_day = place.before[0] == "," and place.before[1].isdigit() and len(place.before[1]) < 3
    if place.previous not in _BEFORE_YEARS and not after_day:
        return None
    # The short form leaves the century out, so the wrong year stays in it.
    step = -1 if value % 100 >= 9 else 1
    years = [value + step * distance for distance in range(3, 10)]
    recent = 1940 <= value < 2040
    return Quantity(value, years, str, (lambda year: f"'{year % 100:02}") if recent else None)


def _time(place: _NumberInText) -> Quantity | None:
    found = place.found
    hour, minutes = int(found["hour"]), found["minutes"]
    # Elsewhere it may be a score, a ratio or a verse.
    timed = place.previous in _BEFORE_TIMES or place.after[0] in _CLOCK
    if not timed or found[0] != f"{hour}:{minutes}":
        return None
    past = f" {spelt(int(minutes))}" if int(minutes) else ""
    hours = [each for each in range(1, 13) if 1 < abs(each - hour) < 5]
    return Quantity(hour, hours, lambda each: f"{each}:{minutes}", lambda each: spelt(each) + past)


def _from_words(place: _NumberInText) -> Quantity | None:
    word = place.found["word"]
    rest = place.found[0][len(word) :]
    if place.found["sign"] or (word.istitle() and not place.opens_sentence):
        return None
    if word.lower() in _ORDINALS:
        if rest or place.previous not in _BEFORE_RANKS or not place.after[0].isalpha():
            return None
        rank = _ORDINALS.index(word.lower()) + 1
        return Quantity(rank, _ranks(rank), lambda each: cased_like(word, _ordinal(each)), ranked)
    value = _CARDINALS[word.lower()]
    return Quantity(
        value,
        _amounts(place, value),
        usual=lambda each: cased_like(word, spelt(each)) + rest,
        respelt=lambda each: f"{each}{rest}",
    )


def _from_digits(place: _NumberInText, value: int) -> Quantity | None:
    found = place.found
    # Another number of "1 day" would need a plural.
    if found[0].endswith("1") and value == 1 and not found["decimals"]:
        return None
    grouped = "," in found["digits"]
    modifies = place.after[0].isalpha() and place.after[0] not in function_words()
    respelt: Callable[[int], str] | None = partial(_in_words, place)
    if value >= 1000:
        respelt = partial(_in_digits, found, not grouped)
    elif found["sign"] and (modifies or (found["decimals"] and not found["scale"])):
        respelt = None  # Nobody writes "a five dollars fee", or "five point two five dollars".
    return Quantity(value, _amounts(place, value), partial(_in_digits, found, grouped), respelt)


def _in_digits(found: re.Match[str], grouped: bool, value: int) -> str:
    text, (start, end) = found.string, found.span("digits")
    figure = f"{value:,}" if grouped else str(value)
    return text[found.start() : start] + figure + text[end : found.end()]


def _in_words(place: _NumberInText, value: int) -> str:
    found = place.found
    words = [spelt(value)]
    if found["decimals"]:
        words += "point", *(spelt(int(digit)) for digit in found["decimals"])
    words += found["scale"], found["percent"] and "percent", _CURRENCIES.get(found["sign"], "")
    joined = " ".join(word.strip() for word in words if word)
    return in_case_of(found.string, capitalised(joined) if place.opens_sentence else joined)


def _amounts(place: _NumberInText, value: int) -> list[int]:
    """Return wrong values that take as many words to write, and stay wrong after "about"."""
    found = place.found
    if value < 10 or (value <= 12 and place.after[0] in _CLOCK):
        values = list(range(2, 13))
    elif value <= 20:
        values = [*range(2, 21), 30, 40]
    else:
        unit = 10 ** (len(str(value)) - 1)
        values = [digit * unit + value % unit for digit in range(2 if value < 100 else 1, 10)]
    if value <= 100 and (found["percent"] or place.after[0] in {"percent", "per"}):
        values = [each for each in values if each <= 100]
    exact = value + float(f"0.{found['decimals'] or 0}")
    lower = [each for each in values if _CLEARLY * (each + exact - value) <= exact]
    higher = [each for each in values if each + exact - value >= _CLEARLY * exact]
    lead = found.string[max(0, found.start() - _REACH) : found.start()].lower()
    if _CEILING.search(lead):
        return lower
    return higher if _FLOOR.search(lead) else lower[-3:] + higher[:3]


def _ranks(value: int) -> list[int]:
    return [rank for rank in range(2, 7) if rank != value]


def _ordinal(value: int) -> str:
    return _ORDINALS[value - 1]
