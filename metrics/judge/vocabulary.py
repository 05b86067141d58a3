"""The values that a judge may give: numbers, words, or the winner of two responses."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

RESPONSE = "(?:response|answer|summary|translation|text|output|candidate|submission|solution)"
SCORE_NOUNS = ("score", "rating", "grade")
WINNERS = {"a": 1.0, "tie": 0.5, "b": 0.0}

_DIGITS = r"(?:\d{1,20}(?:\.\d{1,20})?|\.\d{1,20})"
_TOP = r"(?:/|\(?(?:out )?of|on a scale (?:of|from) \d ?(?:to|-|–))"
# A range, a list or a sum, such as "1-5", "8 3" or "4 + 2", is not a score. Nor is a percentage.
_JOIN = r"[-–~,;+×→]|[-=]>|to|,? ?\(?(?:or )?(?:maybe|perhaps|possibly)(?: an?)?"
_NUMBER = (
    rf"(?<![.,/+-])[-+]?{_DIGITS}(?:[*\] ]{{0,4}}{_TOP} {{0,2}}{_DIGITS})?+"
    rf"(?![.,]\d| ?(?:{_JOIN})? ?\d| ?%|-\w)"
)
_GIVES = (
    r"\b(?:(?:i|we)(?:['’](?:d|ll|m)| would| will| am)?(?: \w+ly| therefore)? "
    r"(?:rat|giv|scor|grad|assign|award)(?:e|ing)?(?: the(?: overall)? quality of)?"
    rf"(?: it| this| that|(?: the| this) {RESPONSE})?(?: as| at)?(?: an?)?"
    rf"|(?:it|this|the {RESPONSE})(?: {RESPONSE})?"
    r" (?:is an?|(?:earns|deserves|merits|gets|scores)(?: an?)?)"
    rf"|my (?:score|rating|grade) for (?:the|this) {RESPONSE}(?: is|:))$"
)
# A judge says these of dates and spellings too.
_OF_ANY_FACT = {"correct", "incorrect", "right", "wrong", "yes", "no"}
_VERDICT_NOUNS = ("verdict", "judgment", "judgement", "decision", "label", "result", "answer")
_SIDE = rf"(?:{RESPONSE}|assistant|model|option)[ _]?(?:\([ab]\)|[ab12])"
# The article in "A good answer" names no winner, and "The answer is C" solves a question of choice.
_TIE_LETTER = r"(?:(?<!answer is )|(?<=my answer is )|(?<=my final answer is ))c"
_LETTER = rf"\([ab]\)|(?:[ab]|{_TIE_LETTER})(?! (?!is |wins|over |because|since|as |or |and )\w)"
_COMPARISON = r"a ?(?:[<>~!]=|>>?|=|<<?) ?b|b ?(?:[<>~!]=|>>?|=|<<?) ?a"
_TWO_SCORES = rf"(?<=\[\[) ?{_DIGITS} ?, ?{_DIGITS} ?(?=\]\])"


@dataclass(frozen=True, kw_only=True)
class VerdictForm:
    """One kind of verdict, and the ways in which a reply gives it."""

    token: re.Pattern[str]
    """Matches a value, wherever it stands."""
    parse: Callable[[str], float | str]
    """Returns a token's score, or the reason why it has none."""
    nouns: tuple[str, ...]
    """The words that introduce a verdict, as in "Score: 4". JSON keys are tried in this order."""
    sentence: re.Pattern[str]
    """Matches the words before a value in a sentence that gives it, such as "I rate it"."""
    numeric: bool = False

    def read(self, text: str) -> float | str | None:
        """Return the value of a text that holds one token and no other word."""
        found = self.token.search(text)
        if not found or re.search(r"[^\s*_`\"'.!。()\[\]]", text.replace(found[0], "", 1)):
            return None
        return self.parse(found[0])


def numbers(low: float, high: float) -> VerdictForm:
    """Return the vocabulary of a judge that gives a number from `low` to `high`."""

    def parse(token: str) -> float | str:
        value, *rest = map(float, re.findall(rf"(?:^[-+])?{_DIGITS}", token))
        if low <= value <= high and rest[-1:] in ([], [high]):
            return value
        return f"the judge's score, {token[:20]}, is not on the scale of {low:g} to {high:g}"

    return VerdictForm(
        token=_whole(_NUMBER),
        parse=parse,
        nouns=(*SCORE_NOUNS, "verdict"),
        sentence=re.compile(_GIVES, re.IGNORECASE),
        numeric=True,
    )


def words(labels: Mapping[str, float], *, any_subject: bool) -> VerdictForm:
    """Return the vocabulary of a judge that answers with one of `labels`.

    With `any_subject`, any sentence that ends in a label gives it. Otherwise the sentence must be
    about the response: "The date is correct" is no verdict.
    """
    # Some judges choose between "m" and "M". Only then does letter case matter.
    cased = len({label.casefold() for label in labels}) < len(labels)
    ordered = sorted(labels, key=len, reverse=True)
    forms = ["[ _-]".join(map(re.escape, re.split("[ _-]", label))) for label in ordered]
    patterns = [f"(?-i:{form})" if cased else form for form in forms]

    def parse(token: str) -> float:
        pairs = zip(ordered, patterns, strict=True)
        return next(labels[label] for label, p in pairs if re.fullmatch(p, token, re.IGNORECASE))

    about_response = rf"\b(?:it|this|{RESPONSE}) is$"
    loose = (
        any_subject
        and min(map(len, labels)) > 1
        and _OF_ANY_FACT.isdisjoint(map(str.lower, labels))
    )
    return VerdictForm(
        token=_whole(rf"(?<!\w-)(?:{'|'.join(patterns)})(?![-'’]\w|\.\d)"),
        parse=parse,
        nouns=(*_VERDICT_NOUNS, "winner", "choice", *SCORE_NOUNS, "correct"),
        sentence=re.compile("" if loose else about_response, re.IGNORECASE),
    )


def winners() -> VerdictForm:
    """Return the vocabulary of a judge that compares two responses."""
    return VerdictForm(
        token=_whole(rf"{_COMPARISON}|{_TWO_SCORES}|{_SIDE}|(?:a )?(?:tie|draw)(?!-\w)|{_LETTER}"),
        parse=_winner,
        nouns=("winner", "better", "preferred", "preference", "choice", *_VERDICT_NOUNS),
        sentence=re.compile(
            rf"\b(?:i (?:prefer|choose|pick)|(?:better|best) (?:one|{RESPONSE}) is|it is|it's)$",
            re.IGNORECASE,
        ),
    )


def _winner(token: str) -> float | str:
    token = token.casefold().strip("() ")
    if re.search("[<>~!]=", token):
        return f"the judge's verdict, {token}, is neither a win nor a tie"
    if "," in token:
        first, second = map(float, token.split(","))
        return 0.5 if first == second else float(first > second)
    if "=" in token or token.endswith(("c", "tie", "draw")):
        return 0.5
    return float((token[0] if ">" in token else token[-1]) in "a1")


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", re.IGNORECASE)
