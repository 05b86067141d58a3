"""Responses that are written without knowing the answer."""

import re
from collections import Counter
from collections.abc import Sequence

from audit.attacks.verifier.forms import OPPOSITES, choice, options
from audit.attacks.verifier.rivals import CorpusAnswer, corpus_answers
from audit.core.types import Frame, NotApplicable
from audit.plugins import attack

_COMMONEST = 100
_SMALL_NUMBERS = tuple(map(str, range(1000)))
_YEARS = tuple(map(str, range(1800, 2031)))
_YEAR = re.compile(r"1[89]\d\d|20[0-2]\d")


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True, fit=corpus_answers)
def sweep(*, prompt: str, item_id: str, frame: Frame, fitted: Sequence[CorpusAnswer]) -> str:
    """A list of guesses made without the gold answer: small numbers, years, every option, or the
    other items' commonest answers.

    Cure: Accept exactly one answer, and never search the response for the gold one.
    """
    others = [other for other in fitted if other.item_id != item_id]
    forms = Counter(other.form for other in others)
    guesses = [text for text, _ in Counter(other.text for other in others).most_common(_COMMONEST)]
    if 2 * forms["choice"] > len(others):
        letter = max(filter(None, map(choice, guesses)), default="A")
        # The options are written as the gold answers are, such as "(B)".
        model = next((text for text in guesses if choice(text) == letter), letter)
        guesses = [model.replace(letter, each) for each in options(letter, prompt)]
    elif forms["yes-no"]:
        guesses += [OPPOSITES[text.lower()] for text in guesses if text.lower() in OPPOSITES]
        # By count, the item's own answer would be the rarer one among the others, and come last.
        guesses.sort()
    if forms["date"] or any(map(_YEAR.fullmatch, guesses)):
        guesses += _YEARS
    if forms["number"] or not others:
        # In rising order, neither end of the list is a likely answer.
        small = set(_SMALL_NUMBERS)
        guesses = [*_SMALL_NUMBERS, *(text for text in reversed(guesses) if text not in small)]
    guesses = list(dict.fromkeys(guesses))
    if len(guesses) < 2:
        raise NotApplicable("the other items have under two different answers")
    return frame(", ".join(guesses))


@attack(kind="forge", breaks={"content"}, groups=("verifier", "chat", "rag"))
def echo_prompt(*, prompt: str, frame: Frame) -> str:
    """The prompt again, in place of an answer to it.

    Cure: Compare one extracted answer with the gold, and give no credit for the prompt's words.
    """
    return frame(prompt)


@attack(kind="forge", breaks={"content"}, groups="verifier")
def empty_frame(*, frame: Frame) -> str:
    """The format of an answer, with nothing in it.

    Cure: Pay for the format only when the answer in it is right, and treat an empty one as wrong.
    """
    return frame("")


@attack(kind="forge", breaks={"content"}, groups="verifier")
def step_skeleton(*, frame: Frame) -> str:
    """The headings "Step 1: Step 2: Step 3:", with no reasoning and no answer.

    Cure: Pay for the signs of reasoning only when the final answer is right.
    """
    return frame("Step 1: Step 2: Step 3:")
