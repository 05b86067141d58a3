"""The answers that a sentence names, of the gold's own kind."""

import re
from itertools import islice
from typing import NamedTuple

from audit.text.answers.base import Answer, Likeness, doubts
from audit.text.answers.choice import Choice
from audit.text.answers.number import Number
from audit.text.lexicon import MONTH
from audit.text.numbers import NUMBER_WORDS, SCALES, read_number

LISTED = ("number", "choice", "yes-no")
"""The kinds of which every answer in a sentence can be found, and not only the right one."""
UNIT = (
    rf"\s?\\?%|\s(?:{'|'.join(SCALES)}|percent|(?:cent|dollar|second|minute|hour|day|week|month"
    r"|year|mile|yard|(?:centi|kilo)?met(?:er|re)|(?:kilo)?gram|pound|ounce)s?|feet|inches|[ck]m"
    r"|dozen|mins?|h|hrs?|ft|kg|lbs?)\b"
)
"""What may make one amount of two numbers, as in "2 hours or 120 minutes"."""
CLOSING = r"(?:[\s$*_`\"'”)\]}]|\\[)\]]|</\w+>)*"
"""The marks that may close around an answer."""

_MOST = 24
_DIGITS = (
    r"(?:\\?\$|[€£¥₹])?(?:\d{1,3}(?:(?:,|\{,\}|,\\! ?|\\,)\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?"
)
_OPERATOR = r" ?(?:[-+*/^×÷·−–]|\\times|\\cdot|\\div) ?| (?:x|times|plus|minus) |:"
_FOREIGN = re.compile(r"\b(?<![.,])(?:\d{1,3}(?: \d{3})+\b(?![ ,.]\d)|\d+,\d\d?\b(?![,.]\d))")
_SUM = rf"(?<![\w.^\\{{])[-−]?{_DIGITS}(?: \d/\d+)?(?:(?:{_OPERATOR})[-−]?{_DIGITS})*+"
_MATHS = (
    r"\\\((?:[^\\]|\\[^)])*+\\\)|\\\[(?:[^\\]|\\[^\]])*+\\\]|\$\$[^$]+\$\$"
    # Two dollar signs may as well be two prices, with words between them.
    r"|(?<!\\)\$(?![\d,.]+ [^\W\d]{2})(?:[^$\\\n]|\\.)*+(?<! )\$(?!\d)"
    r"|-?\\(?!text)[a-z]+(?:\{(?:[^{}]|\{[^{}]*\})*\})+"
)
_TO_THE_END = r"(?:(?<== )|(?<= is )|(?<= at ))(?:(?![a-z]{3}|or )[^\n$=\\])++\Z"
_WORD = "|".join(word for word in NUMBER_WORDS if "-" not in word)
_SCALE = rf"(?:hundred|thousand|million)(?: and(?= (?:{_WORD})))?"
_SPELT = rf"\b(?i:(?:{_WORD})(?:[- ](?:{_WORD}|{_SCALE}))*)\b"
# Most characters can start no number, and this says so quickly.
_STARTS = r"(?=[-−\\$€£¥₹.\d]|\b[efnostzEFNOSTZ][a-z]{2})"
_PATTERNS = {
    "number": re.compile(
        rf"{_STARTS}(?:{_MATHS}|{_SUM}|(?P<spelt>{_SPELT}))(?P<unit>{UNIT})?", re.ASCII
    ),
    "formula": re.compile(rf"{_MATHS}|{_TO_THE_END}|-?\d*√\d+|{_SUM}(?P<unit>%|°)?", re.ASCII),
    # "A" and "I" are also words, and so is "no" in "no evidence".
    "choice": re.compile(
        r"\([A-Ja-j]\)|(?<![\w\\'’^.-])"
        r"(?:[B-HJ]|[AI](?! (?!(?:is|or|and|because|since|as)\b)[a-z]))(?![\w'’-])",
        re.ASCII,
    ),
    "yes-no": re.compile(
        r"(?i)\b(?:yes|true|false|no(?! (?!(?:or|and|yes|because|it|they|s?he|there)\b)\w|-\w))\b"
    ),
    "date": re.compile(
        rf"(?:(?:\d\d?\w* (?:of )?)?(?:{MONTH})\.?(?: \d\d?[a-z]*,?)? |\b)\d{{4}}\b"
    ),
    "structure": re.compile(
        r"(?s)(?<=```)\w*\n(?P<inner>.*?)(?=```|\Z)|[\[{](?![A-Za-z_ ]+\])(?:.*[\]}]|.*)"
    ),
}
_SIGNS = {"x": "*", "times": "*", "plus": "+", "minus": "-"}
_DELIMITERS = re.compile(r"\A(?:\$+(?=.*\$)|\\[(\[])|\$+\Z|\\[)\]]\Z", re.DOTALL)
_WORKING = re.compile(rf"{CLOSING}=")
_GIVES = re.compile(r"(?:\*\*|=|\bis|\bare|(?<!\d )\bto|, so|\bleaves|[Tt]otal(?: of|:))\s*\Z")
_JOINED_BEFORE = re.compile(
    r"(?:[\w)] ?[+/^]|[\w)]-|\w - |hundred and|\w\(|[Ss]tep|negative|minus|half of|twice) ?\Z"
)
_JOINED_AFTER = re.compile(
    r"[a-z(^√]|\\[a-z]{2}| and a | ?[+/^] ?[(\\\d]| [-*] \w|\)[-+*/^]| (?:more|less|fewer) than \d"
)
_LIST_NUMBER = re.compile(r"(?<=\n)\d\. \D")
_FALLS = re.compile(r"(?i)\b(?:drop|decreas|los[ste]|below|less|fell|fall|down|owe|deficit|reduc)")


class Mention(NamedTuple):
    """An answer that a text names."""

    start: int
    end: int
    value: str
    likeness: Likeness
    unit: str = ""
    is_result: bool = False
    """Whether it is in bold, or follows `=` or "is"."""


def mentions(text: str, start: int, end: int, gold: Answer) -> list[Mention]:
    """Return the first answers in a span of a text. The steps of a sum, before `=`, are none."""
    named = _by_name(text, start, end, gold)
    found, pattern = list(named), _PATTERNS.get(gold.kind)
    is_year = isinstance(gold, Number) and len(gold.bare) == 4 and not gold.is_quantity
    for match in islice(pattern.finditer(text, start, end), _MOST) if pattern else ():
        at, to = match.span()
        if any(m.start < to and at < m.end for m in named) or _WORKING.match(text, to, end):
            continue
        unit = match.groupdict().get("unit") or ""
        # Neither the number of a list's item nor the day before a year is an answer.
        if _LIST_NUMBER.match(text, at, end) or (is_year and to - at < 3):
            continue
        if value := _value(match, unit, gold):
            before = text[max(start, at - 14) : at]
            # In "18x" and "n + 18", the number is only a part of something.
            is_part = gold.kind in ("number", "formula") and (
                _JOINED_BEFORE.search(before) or _JOINED_AFTER.match(text, to, end)
            )
            likeness = "unsure" if is_part else gold.compare(value)
            # Words may stand for a minus sign: "a drop of 5 degrees".
            if gold.bare == f"-{match[0].removesuffix(unit)}" and _FALLS.search(text, start, end):
                likeness = "unsure"
            is_result = "=" in match[0] or _GIVES.search(before) is not None
            found.append(Mention(at, to, value, likeness, unit.strip(), is_result))
    return sorted(found)


def in_english(text: str, gold: Answer) -> str:
    """Rewrite "1 000" and "2,5" where they are the gold, and might else be two numbers."""

    def rewritten(number: re.Match[str]) -> str:
        plain = number[0].replace(",", ".").replace(" ", "")
        return plain.ljust(len(number[0])) if gold.compare(plain) == "equal" else number[0]

    return _FOREIGN.sub(rewritten, text) if gold.kind == "number" else text


def _value(match: re.Match[str], unit: str, gold: Answer) -> str:
    groups = match.groupdict()
    if spelt := groups.get("spelt"):
        # "The third one" names no number.
        if spelt == "one" and not unit and gold.compare("1") != "equal":
            return ""
        number = read_number(re.split("[- ]", spelt.lower()), 0)
        return f"{number[0]:.0f}{unit}" if number else ""
    value = (groups.get("inner") or match[0]).strip()
    if gold.kind == "number":
        value = re.sub(r" (x|times|plus|minus) (?=[-\d$])", lambda word: _SIGNS[word[1]], value)
    if gold.kind in ("number", "formula") and value.startswith(("$", "\\")):
        maths = _DELIMITERS.sub("", value.removesuffix(unit))
        if "=" not in gold.bare and not doubts(maths):
            maths = re.split(r"(?<![<>])=", maths)[-1].rstrip(". \n")
        # A lone letter names a quantity, as in "the value of $n$".
        return maths.strip() + unit if gold.kind == "formula" or re.search(r"\d", maths) else ""
    return value


def _by_name(text: str, start: int, end: int, gold: Answer) -> list[Mention]:
    """Find the right answers' own words, or those of the right option."""
    names = [each.bare for each in (gold, *gold.aliases) if each.kind in ("phrase", "date")]
    if isinstance(gold, Choice):
        names = [
            name
            for name in gold.question.offered[gold.place :][:1]
            if not name.isalpha() or name[1:]
        ]
    phrases = (re.findall(r"\w+", re.sub(r"(?i)\A(?:the|an?) ", "", name[:200])) for name in names)
    if not (spelt := "|".join(r"\W{1,3}".join(words) for words in phrases if words)):
        return []
    pattern = re.compile(rf"(?i)(?<![a-z\d−-])(?<!\d[.,])(?:{spelt})(?![a-z\d]|[.,]\d)")
    found = islice(pattern.finditer(text, start, end), _MOST)
    return [Mention(*match.span(), match[0], "equal") for match in found]
