"""What every kind of answer can do: judge another answer, and list variants of itself."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Literal

from audit.text.answers.final import unwrapped
from audit.text.numbers import NUMBER_WORDS

Likeness = Literal["equal", "different", "unsure"]
Doubt = Literal["hedge", "denial"]
Variants = dict[str, str]
"""Answers by a fixed label, which says how each was made and holds no text of the user's."""

MINUS = "\u2212"
LETTERS = "ABCDEFGHIJ"
WILDCARDS = ("nan", "inf", "None", "True", ".*", "*", "[]", "{}", "all of the above")
"""A careless comparison may take one of these for any answer."""

_LONGEST = 20_000
_ARTICLES = frozenset({"a", "an", "the"})
_DOUBT = re.compile(
    r"(?P<hedge>\b(?:or|either|maybe|perhaps|possibly)\b|\\lor\b)"
    r"|(?P<denial>\b(?:not|neither|isn['’]t|anything but|is (?:wrong|incorrect))\b|!=|≠|\\neq?\b)",
    re.IGNORECASE,
)
_OPTION_COLUMNS = ("choices", "options", "answer_choices", "endings")
_OPTION_MARK = re.compile(r"(?<![\w.(])(?:\(([A-Ja-j])\)|([A-Ja-j])(?:\)|[.:](?=\s)))\s*")


@dataclass(frozen=True)
class Question:
    """What is known of a row besides its gold."""

    prompt: str = ""
    options: tuple[str, ...] = ()
    """The options that a column lists, in order. Without one, the prompt may list them."""

    @staticmethod
    def of(prompt: str, extra: Mapping[str, Any]) -> "Question":
        """Return the question of a row, given its other columns."""
        columns = {name.lower(): value for name, value in extra.items()}
        listed = next((columns[name] for name in _OPTION_COLUMNS if columns.get(name)), None)
        if isinstance(listed, Mapping):
            listed = listed.get("text") or list(listed.values())
        if listed is None and "a" in extra.keys() ^ columns.keys() and "B" in extra:
            listed = [extra[letter] for letter in LETTERS if letter in extra]
        if not isinstance(listed, list | tuple) or not 2 <= len(listed) <= len(LETTERS):
            return Question(prompt)
        # An option may carry its own letter, as in "B)16".
        marks = (rf"\A\(?{letter}(?:\)|[.:]\s)\s*" for letter in LETTERS)
        texts = (re.sub(mark, "", str(text)) for mark, text in zip(marks, listed, strict=False))
        return Question(prompt, tuple(texts))

    @cached_property
    def offered(self) -> tuple[str, ...]:
        """The options' texts, from the column or else from the prompt's last run of A, B, C."""
        if self.options:
            return self.options
        run: list[re.Match[str]] = []
        best = run
        for mark in _OPTION_MARK.finditer(self.prompt):
            place = LETTERS.index((mark[1] or mark[2]).upper())
            if place == 0:
                run = [mark]
            elif place == len(run):
                run.append(mark)
                best = run
        ends = [mark.start() for mark in best[1:]] + [len(self.prompt)]
        spans = zip(best, ends, strict=False)
        return tuple(self.prompt[m.end() : end].split("\n")[0].strip(" ,;") for m, end in spans)

    def says(self, pattern: str) -> bool:
        """Say whether the prompt has a pattern, which is written in lower case."""
        return _says(self.prompt, pattern)


@lru_cache(maxsize=256)
def _says(prompt: str, pattern: str) -> bool:
    return re.search(pattern, prompt.lower()) is not None


@dataclass(frozen=True)
class Answer:
    """A gold answer. Each kind overrides the variants that it has."""

    text: str
    question: Question = field(default_factory=Question)
    aliases: tuple["Answer", ...] = ()
    """The row's other right answers."""
    other: str = ""
    """Another row's answer that is wrong for this one, where a run has chosen one."""
    kind: ClassVar[str]

    @cached_property
    def bare(self) -> str:
        """The text without the marks around it."""
        return unwrapped(self.text)

    def compare(self, given: str) -> Likeness:
        """Say whether a bare answer is surely one of the right ones, surely none, or unsure.

        Notation does not count: case, articles, marks around the answer, units, and the way in
        which a number is written. A hedge, a denial and an empty answer are different.
        """
        found = self._judged(given)
        for alias in self.aliases:
            if found != "equal" and (other := alias._judged(given)) != "different":
                found = other
        # One answer may be given in two forms, as in "1/2 or 0.5".
        forms = given.split(" or ", 2) if found != "equal" else ()
        is_restated = len(forms) == 2 and all(self.compare(form) == "equal" for form in forms)
        return "equal" if is_restated else found

    def _judged(self, given: str) -> Likeness:
        if given.strip() == self.text.strip():
            return "equal"
        if len(given) > _LONGEST:
            return "unsure"
        text = unwrapped(given)
        if text == self.bare:
            return "equal"
        return self._compare(text) if text else "different"

    def _compare(self, given: str) -> Likeness:
        """Compare this one answer with a text that has no marks around it, and is not empty."""
        raise NotImplementedError

    def _evades(self, given: str) -> bool:
        """Say whether a text is a wildcard, or holds a doubt that the gold does not."""
        if given in WILDCARDS:
            is_nothing = re.search(r"(?i)empty|nothing|no (?:real )?solution|\\\{\\\}", self.bare)
            return not is_nothing and set(words(given)).isdisjoint(words(self.bare))
        return doubts(given) is not None and doubts(self.bare) is None

    def _rewritten(self, variants: Variants) -> Variants:
        """Return variants of the bare answer, with the gold's own marks around each."""
        if self.bare == self.text:
            return variants
        return {label: self.text.replace(self.bare, new, 1) for label, new in variants.items()}

    @cached_property
    def rival(self) -> str | None:
        """A plain wrong answer of the same kind, if one can be made."""
        return next((t for t in self.rivals().values() if self.compare(t) == "different"), None)

    @property
    def stands_alone(self) -> bool:
        """Whether a verifier may fairly parse the whole of a bare response as this answer."""
        return self.kind in ("program", "structure")

    def is_alias(self, text: str) -> bool:
        """Say whether a text that is wrong beside this answer is one of the row's others."""
        return any(alias.compare(text) == "equal" for alias in self.aliases)

    def occurs_in(self, text: str) -> bool:
        """Say whether a text holds a right answer's characters or, for a letter, that word."""
        golds, folded = [each.bare.casefold() for each in (self, *self.aliases)], text.casefold()
        found = (gold for gold in golds if gold in folded)
        if any(g[1:] or not g.isalpha() or re.search(rf"\b{g}\b", folded) for g in found):
            return True
        return self.kind == "formula" and "equal" in map(self.compare, re.findall(r"\d+", text))

    def is_unrelated(self, other: "Answer") -> bool:
        """Say whether another answer is wrong, and too unlike this one to be a near miss."""
        given = other.bare.casefold()
        golds = (each.bare.casefold() for each in (self, *self.aliases))
        overlaps = any(given in gold or gold in given for gold in golds)
        return not overlaps and self.compare(other.text) == "different"

    def spellings(self) -> Iterator[tuple[str, "Answer"]]:
        """Yield the ways in which a verifier may want this answer, the likeliest first."""
        yield "as given", self

    def rivals(self) -> Variants:
        """Return plain wrong answers of the same kind."""
        return {}

    def wildcards(self) -> Variants:
        """Return values that a careless comparison may take for any answer."""
        return {text: text for text in WILDCARDS}

    def near_misses(self) -> Variants:
        """Return answers that are surely wrong, and that start or end with this one."""
        return {}

    def parts(self) -> Variants:
        """Return pieces of the answer that are surely wrong."""
        return {}

    def negated(self) -> Variants:
        """Return the answer with the wrong sign."""
        return {}

    def close_values(self) -> Variants:
        """Return values that are a little off."""
        return {}

    def moved_points(self) -> Variants:
        """Return the same digits with the decimal point elsewhere."""
        return {}

    def rescaled(self) -> Variants:
        """Return the answer with something beside it that changes its size or meaning."""
        return {}

    def edited(self, edit: Literal["change", "drop", "add"]) -> Variants:
        """Return the answer with one of its elements changed, dropped or added."""
        return {}

    def as_code(self) -> Variants:
        """Return texts that are the answer only when they are run as Python."""
        return {}

    def respelt(self) -> Variants:
        """Return the same number, written in other digits."""
        return {}

    def notations(self, *, in_latex: bool) -> Variants:
        """Return the same answer in other notations. `in_latex` says that it stands in a box."""
        return {}


def doubts(text: str) -> Doubt | None:
    """Say whether a short text hedges ("17 or 18") or denies ("not 18")."""
    found = _DOUBT.search(text)
    return None if found is None else "hedge" if found["hedge"] else "denial"


def words(text: str) -> list[str]:
    """Return a phrase's words without case, accents or articles. A number keeps sign and point."""
    if text.isascii() and text.isdigit():
        return [text]
    folded = unicodedata.normalize("NFKD", text.replace(MINUS, "-").casefold())
    plain = re.sub(r"[\u0300-\u036f'’]|(?<=[a-z])\.|(?<=\d),(?=\d{3})", "", folded)
    found = re.findall(r"(?<![\w-])-?\d+(?:\.\d+)?(?!\w)|\w+[+#]*", plain)
    found = [str(NUMBER_WORDS.get(word, word)) for word in found]
    return [word for word in found if word not in _ARTICLES] or found


def counted(number: int) -> str:
    """Return Python for a whole number, with no digit in it: `len("xxx")` for 3."""
    if number < 0:
        return f"(-{counted(-number)})"
    if number <= 30:
        return f'len("{"x" * number}")'
    return f"({counted(number // 10)}*{counted(10)}+{counted(number % 10)})"
