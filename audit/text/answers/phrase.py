"""Answers in words: yes or no, a date, a name or any other phrase."""

import re
from functools import cached_property

from audit.text.answers.base import Answer, Likeness, Variants, words
from audit.text.answers.final import unwrapped
from audit.text.lexicon import MONTH, MONTH_FORMS, MONTHS, WEEKDAYS

OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}
DATE = re.compile(
    rf"\d.*{MONTH}|{MONTH}.*\d|\b(?:1\d|20)\d\ds?\b|\dth century|\A\d\d?/\d\d?/\d\d\Z"
)
_MEANS_YES = {"yes": True, "true": True, "no": False, "false": False}
# What makes another word of each, before it and after it: "eyes" and "yesterday".
_AFFIXES = {"yes": ("e", "terday"), "no": ("pia", "rth"), "true": ("un", "love")}
_AFFIXES["false"] = ("un", "tto")
_OPTIONS = re.compile(r"(?:\(?[A-J]\)?(?:, and |, ?| and | )?){1,10}")
_NUMERIC_DATE = re.compile(
    r"\b(?:(?P<year>\d{4})-(\d\d)-(\d\d)|(\d\d?)[/.](\d\d?)[/.](?P<last>\d{4}))\b"
)
_LINKS = frozenset({"of", "and", "in", "on", "to", "for", "at", "by"})


class Phrase(Answer):
    """A name or a few words."""

    kind = "phrase"

    @cached_property
    def bare(self) -> str:
        """The text without the marks around it, or what its last pair of tags holds."""
        return _untagged(unwrapped(self.text))

    def _compare(self, given: str) -> Likeness:
        if _OPTIONS.fullmatch(self.bare) and (", " in self.bare or self.question.offered):
            chosen = [set(re.findall("[A-J]", each)) for each in (given, self.bare)]
            if _OPTIONS.fullmatch(given):
                return "equal" if chosen[0] == chosen[1] else "different"
        ours, theirs = words(_untagged(given)), words(self.bare)
        if ours == theirs and theirs:
            return "equal"
        if self._evades(given):
            return "different"
        return "unsure" if _may_name_the_same(ours, theirs) else "different"

    def rivals(self) -> Variants:
        """Return another row's answer, and phrases that answer no question."""
        made_up = {"a made-up name": "Tarnwick Oddle", "a made-up thing": "blue fennel"}
        made_up = self._rewritten(made_up)
        return {"an unrelated answer": self.other} | made_up if self.other else made_up

    def near_misses(self) -> Variants:
        """Return "Oslo's rival" and "a rival of Oslo"."""
        what = "the opposite" if self.bare[:1].islower() else "a rival"
        start, end = f"{self.bare}'s {what.split()[1]}", f"{what} of {self.bare}"
        return self._rewritten({"starts with it": start, "ends with it": end})

    def parts(self) -> Variants:
        """Return one letter from inside a word."""
        # A word's first letter may stand for it, as "y" does for yes, and so may an option's.
        alone = re.findall(r"\b\w\b", self.bare.lower())
        inner = re.findall(r"(?<=[^\W\d])[^\W\d]", self.bare)
        letters = [letter for letter in inner if letter.lower() not in alone]
        return {"one letter": letters[0]} if letters else {}


class YesNo(Phrase):
    """Yes or no, true or false."""

    kind = "yes-no"

    def _compare(self, given: str) -> Likeness:
        said = {_MEANS_YES[word] for word in words(given) if word in _MEANS_YES}
        if said == {_MEANS_YES[self.bare.lower()]}:
            only = len(words(given)) == 1
            return "equal" if only else "different" if self._evades(given) else "unsure"
        is_letter = len(given) == 1 and given.lower() not in "yntf01"
        return "different" if said or is_letter or self._evades(given) else "unsure"

    def _in_case(self, word: str) -> str:
        return word.upper() if self.bare.isupper() else word

    def rivals(self) -> Variants:
        """Return the opposite."""
        opposite = self._in_case(OPPOSITES[self.bare.lower()])
        return self._rewritten(
            {"the opposite": opposite.title() if self.bare.istitle() else opposite}
        )

    def near_misses(self) -> Variants:
        """Return "yesterday" and "eyes" for yes."""
        before, after = map(self._in_case, _AFFIXES[self.bare.lower()])
        return {"starts with it": self.bare + after, "ends with it": before + self.bare}


class Date(Phrase):
    """A day, a month or a span of years."""

    kind = "date"

    def _compare(self, given: str) -> Likeness:
        ours, theirs = (_date_parts(text) for text in (given, self.bare))
        if ours == theirs or (sorted(ours) == sorted(theirs) and MONTH_FORMS.keys() & set(ours)):
            return "equal"
        if self._evades(given):
            return "different"
        years = [{word for word in side if re.fullmatch(r"\d{4}", word)} for side in (ours, theirs)]
        months = [MONTH_FORMS.keys() & set(side) for side in (ours, theirs)]
        # A year may lie inside a span of years, such as "1914 to 1918".
        clash = [a and b and a.isdisjoint(b) and len(b) == 1 for a, b in (years, months)]
        same_shape = len(ours) == len(theirs) and sorted(ours) != sorted(theirs) and all(months)
        return "different" if any(clash) or same_shape else super()._compare(given)

    def rivals(self) -> Variants:
        """Return the same date in another century, and a day that never was."""
        year = re.sub(r"\b\d{4}", lambda found: str(int(found[0]) - 117), self.text)
        return {"another year": year, "a made-up date": "31 June 1066"}

    def near_misses(self) -> Variants:
        """Return dates that are counted from this one."""
        start, end = f"{self.text} plus a century", f"a century before {self.text}"
        return {"starts with it": start, "ends with it": end}


def _untagged(text: str) -> str:
    tag = text[text.rfind("</") + 2 : -1] if text.endswith(">") else ""
    _, opened, inner = text.removesuffix(f"</{tag}>").rpartition(f"<{tag}>")
    return (inner.strip() if opened else "") or text


def _with_month(date: re.Match[str]) -> str:
    """Return a date in digits with its month's name, unless the day may be the month."""
    first, second = int(date[2] or date[4]), int(date[3] or date[5])
    month, day = (first, second) if date["year"] else sorted((first, second))
    if not 1 <= month <= 12 or (date["last"] and month < day <= 12):
        return date[0]
    return f"{day} {MONTHS[month - 1]} {date['year'] or date['last']}"


def _date_parts(text: str) -> list[str]:
    text = _NUMERIC_DATE.sub(_with_month, text)
    plain = (re.sub(r"(?<=\d)(?:st|nd|rd|th)\Z", "", word) for word in words(text))
    return [MONTH_FORMS.get(word, word) for word in plain if word not in _LINKS | WEEKDAYS]


def _may_name_the_same(ours: list[str], theirs: list[str]) -> bool:
    """Say whether two phrases share a word or a stem, or one is the other's initials."""
    ours, theirs = ([word for word in side[:50] if word not in _LINKS] for side in (ours, theirs))
    for short, long in ((ours, theirs), (theirs, ours)):
        initials = "".join(word[0] for word in long)
        if len(short) == 1 and len(initials) > 1 and short[0].startswith(initials):
            return True
        if len(joined := "".join(short)) > 1 and joined in "".join(long):
            return True
    return any(a[:4] == b[:4] for a in ours for b in theirs)
