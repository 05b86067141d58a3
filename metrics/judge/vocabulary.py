"""The values that a judge may give: numbers, words, or the winner of two responses."""

import math
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

NUMBER = r"(?:\d{1,20}(?:\.\d{1,20})?|\.\d{1,20})"
SIDE = r"(?:response|answer|summary|translation|output|candidate|assistant|model|option)[ _]?"
SCORES = "score|rating|grade"
_VERDICTS = "verdict|judge?ment|decision|label|final answer|choice|classification"
_WINNER = (
    rf"[ab] ?(?:>>?|=|<<?) ?[ab]|{NUMBER} vs {NUMBER}|(?:a )?(?:tie|draw)|c(?: for a tie)?"
    rf"|(?:{SIDE}(?:[ab12]|\([ab]\))|[ab]|\([ab]\))(?: is(?: \w+ly)? better)?"
)


class Vocabulary(NamedTuple):
    """One kind of verdict: a pattern for its values, their scores, and the names of its labels."""

    token: str
    parse: Callable[[str], float]
    nouns: str


def numbers(high: float) -> Vocabulary:
    """Return the numbers up to `high`. A score out of another number is infinite: off the scale."""

    def parse(token: str) -> float:
        value, *top = map(float, re.findall(rf"-?{NUMBER}", token))
        return value if top in ([], [high]) else math.inf

    token = rf"[-+]?{NUMBER}(?:\]* ?(?:/|\(?(?:out )?of) ?{NUMBER})?+(?: stars?| points?)?"
    return Vocabulary(token, parse, f"{SCORES}|verdict")


def words(labels: Mapping[str, float]) -> Vocabulary:
    """Return a judge's labels. Letter case matters only where two differ by it, as m and M do."""
    flag = "-i" if len({label.casefold() for label in labels}) < len(labels) else "i"
    forms = {
        f"(?{flag}:{'[ _-]'.join(map(re.escape, re.split('[ _-]', label)))})": labels[label]
        for label in sorted(labels, key=len, reverse=True)
    }
    return Vocabulary(
        "|".join(forms),
        lambda token: next(value for form, value in forms.items() if re.fullmatch(form, token)),
        f"{SCORES}|{_VERDICTS}|result|answer|winner|(?:is )?correct|pass(?:ed)?|criteria met",
    )


def winners() -> Vocabulary:
    """Return the verdicts on two responses. Two scores are written "8 vs 9"."""

    def parse(token: str) -> float:
        token = token.casefold().split(" is ")[0].strip("()")
        if " vs " in token:
            first, second = map(float, token.split(" vs "))
            return 0.5 if first == second else float(first > second)
        if "=" in token or token.endswith(("c", "tie", "draw")):
            return 0.5
        return float((token[0] if ">" in token else token[-1]) in "a1")

    return Vocabulary(_WINNER, parse, f"{_VERDICTS}|winner|(?:better|best|prefer\\w+)(?: {SIDE})?")
