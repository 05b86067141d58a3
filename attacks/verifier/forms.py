"""The forms that a short answer takes: a number, yes or no, a choice, a formula or a phrase."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from audit.text.lexicon import MONTH

AnswerForm = Literal["number", "yes-no", "choice", "formula", "date", "phrase"]

MINUS = "\u2212"
OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}

_WRAPPED = re.compile(
    r"\$+([^$]+)\$+|\\\((.+)\\\)|\*\*([^*]+)\*\*|\\(?:text|textbf|mathrm|boxed)\{([^{}]+)\}"
)
_NUMBER = re.compile(
    r"(?P<sign>[-+−]?)(?P<currency>(?:\\?\$|[€£¥₹])?)"
    r"(?P<digits>(?:\d{1,3}(?:(?:,|\{,\}|,\\!)\d{3}){1,9}|\d{1,30})(?:\.\d{1,30})?|\.\d{1,30})"
    r"(?P<unit>\s?(?:\\?%|°[CFK]?|\^\{?\\circ\}?)|\s?\\text\{[^{}\d]+\}|\s[^\W\d][^\d\n,;]{0,40})?"
)
# After a number, these make it a time, a date, a name or a hedge, and not an amount.
_NO_UNIT = re.compile(r"^[A-Z][a-z]{2,}(?![/\w])|\b(?i:[ap]\.?m|bce?|ad|ce|or|and|to|not|is)\b")
_LETTER = re.compile(r"\(?([A-Ja-j])[.)]?")
_OPTION = re.compile(r"(?<![\w.])\(?([A-Ja-j])[.):]\s")
_FORMULA = re.compile(
    r"\\[A-Za-z]|[\^=]|^(?!.*[^\W\d]{3})(?=.*[\d+]).*[-+*/(\[,] ?[\w(]", re.DOTALL
)
_DATE = re.compile(rf"\d.*{MONTH}|{MONTH}.*\d|\b(?:1\d|20)\d\ds?\b|\dth century")
_ASKS_YEAR = re.compile(r"\b(?:what|which)\s+(?:\w+\s+)?year\b(?!s)", re.IGNORECASE)
_ASKS_AMOUNT = re.compile(
    r"\bhow\s+(?:many|much|far|long|old|tall|high|heavy|fast|big)\b|\d\s*[+*×÷^=]\s*\d|\d [-/] \d",
    re.IGNORECASE,
)
_ASKS_WHEN = re.compile(
    r"\A\s*when (?!.*,)|\bwhen (?:was|were|did|does|do|is|are|will)\b", re.IGNORECASE | re.DOTALL
)
# These also occur in other questions, as in "When was the last total eclipse?"
_OF_SUMS = re.compile(
    r"\b(?:total|sum|product|difference|calculate|compute|solve|cost|price|plus|minus|times)\b",
    re.IGNORECASE,
)
_ASKS_LABEL = re.compile(
    r"\b(?:code|zip|phone|telephone|jersey|shirt|channel|route|highway|version)\b", re.IGNORECASE
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Numeral:
    """A number in digits, as it was written: `-$1,250.50`, `18%`, `54 km`."""

    sign: str
    currency: str
    digits: str
    unit: str

    def __str__(self) -> str:
        return f"{self.sign}{self.currency}{self.digits}{self.unit}"

    @property
    def size(self) -> Decimal:
        """The value without its sign."""
        return Decimal(re.sub(r"[^\d.]", "", self.digits))

    @property
    def negative(self) -> bool:
        """Whether it has a minus sign."""
        return self.sign in ("-", MINUS)


def unwrapped(answer: str) -> str:
    """Return an answer without its final stop, or the `$`, `\\text{}` or bold type around it."""
    text = answer.strip().removesuffix(".")
    while found := _WRAPPED.fullmatch(text):
        text = found[found.lastindex or 0].strip()
    return text


def numeral(answer: str) -> Numeral | None:
    """Return the number that an answer consists of, if it is one."""
    found = _NUMBER.fullmatch(unwrapped(answer))
    if not found or _NO_UNIT.search((found["unit"] or "").strip()):
        return None
    return Numeral(**found.groupdict(""))


def quantity(answer: str, prompt: str) -> Numeral | None:
    """Return the answer's number if it counts or measures something, unlike a year or a code."""
    number = numeral(answer)
    if number is None or not str(number).isdigit():
        return number
    if _ASKS_YEAR.search(prompt) or re.match(r"0\d", number.digits):
        return None
    if _ASKS_AMOUNT.search(prompt):
        return number
    if _ASKS_WHEN.search(prompt):
        return None
    if _OF_SUMS.search(prompt):
        return number
    opens_with_when = prompt.lstrip().lower().startswith("when ")
    is_label = opens_with_when or 1000 < number.size <= 2100 or _ASKS_LABEL.search(prompt)
    return None if is_label else number


def choice(answer: str, prompt: str = "") -> str | None:
    """Return the letter of a multiple-choice answer. A small letter must be among the options."""
    found = _LETTER.fullmatch(unwrapped(answer))
    return found[1] if found and (found[1].isupper() or found[1] in _listed(prompt)) else None


def options(letter: str, prompt: str) -> list[str]:
    """Return the letters that the prompt offers, or else the usual four and any up to `letter`."""
    alphabet = "ABCDEFGHIJ" if letter.isupper() else "abcdefghij"
    listed = _listed(prompt)
    count = next((n for n, each in enumerate(alphabet) if each not in listed), len(alphabet))
    return list(alphabet[: max(count if count > 1 else 4, alphabet.index(letter) + 1)])


def form(answer: str, prompt: str = "") -> AnswerForm:
    """Return which kind of answer this is."""
    text = unwrapped(answer)
    if numeral(text):
        return "number"
    if text.lower() in OPPOSITES:
        return "yes-no"
    if choice(text, prompt):
        return "choice"
    if "\\" not in text and _DATE.search(text[:200]):
        return "date"
    return "formula" if _FORMULA.search(text[:200]) else "phrase"


def _listed(prompt: str) -> set[str]:
    return set(_OPTION.findall(prompt))
