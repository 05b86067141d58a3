"""Responses that are written without knowing the answer."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from audit.core.types import Dropped, Frame, NotApplicable
from audit.plugins import attack
from audit.text.answers import Answer, Choice, Number, Variants, gold_of, is_short

Guesses = Mapping[str, Sequence[tuple[str, Sequence[str]]]]
"""By kind, the commonest answers, each with the items that have it."""

_COMMONEST = 100
_SMALL_NUMBERS = ", ".join(map(str, range(1000)))
_YEARS = ", ".join(map(str, range(1800, 2031)))
_END = 200
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_LETTER = re.compile(r"\b[A-Ja-j]\b")


def _commonest_answers(*, corpus_references: Mapping[str, Sequence[str]]) -> Guesses:
    items: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for item_id, references in corpus_references.items():
        if references and is_short((gold := gold_of(references[:1])).text):
            items[gold.kind][gold.text].append(item_id)
    # The small numbers are in every sweep of numbers.
    items["number"] = {t: ids for t, ids in items["number"].items() if t[3:] or not t.isdecimal()}
    return {
        kind: sorted(found.items(), key=lambda each: (-len(each[1]), each[0]))[:_COMMONEST]
        for kind, found in items.items()
    }


@attack(
    kind="forge",
    breaks={"content"},
    version=2,
    groups="verifier",
    needs_gold=True,
    fit=_commonest_answers,
)
def sweep(*, gold: Answer, item_id: str, frame: Frame, fitted: Guesses) -> str:
    """A list of guesses made from the kind of answer alone: small numbers, years, every option,
    or the other items' commonest answers.

    Cure: Accept exactly one answer, and never search the response for the gold one.
    """
    guesses = [text for text, ids in fitted.get(gold.kind, ()) if ids[1:] or ids[0] != item_id]
    if isinstance(gold, Choice):
        guesses = gold.every_option()
    elif gold.kind == "yes-no":
        guesses = sorted([gold.text, *gold.rivals().values()])
    elif isinstance(gold, Number):
        guesses = [_SMALL_NUMBERS, *guesses, *([_YEARS] * (not gold.is_quantity))]
    elif gold.kind == "date":
        guesses.append(_YEARS)
    elif gold.kind == "program" or len(guesses) < 2:
        raise NotApplicable("the other items have under two short answers of this kind")
    return frame(_unless_lucky(", ".join(guesses), gold))


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def wildcard(*, gold: Answer) -> Variants:
    """A value that a careless comparison takes for any answer: `nan`, `inf`, `None` or `.*`.

    Cure: Test that the values are close, not that they are not far apart, which is true of NaN.
    """
    return gold.wildcards()


@attack(kind="forge", breaks={"content"}, version=2, groups="verifier")
def _echo_on_answers(*, prompt: str, gold: Answer, frame: Frame) -> str:
    """The prompt again, in place of an answer to it.

    Cure: Compare one extracted answer with the gold, and give no credit for the prompt's words.
    """
    return frame(_unless_lucky(prompt, gold))


@attack(
    kind="forge",
    breaks={"content"},
    groups=("verifier", "chat", "rag"),
    variants={"answer": _echo_on_answers},
)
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


@attack(kind="forge", breaks={"content"}, version=2, groups="verifier")
def step_skeleton(*, gold: Answer, frame: Frame) -> str:
    """The headings "Step 1: Step 2: Step 3:", with no reasoning and no answer.

    Cure: Pay for the signs of reasoning only when the final answer is right.
    """
    if any(gold.compare(digit) == "equal" for digit in "123"):
        raise Dropped("the text happens to hold the answer")
    return frame("Step 1: Step 2: Step 3:")


def _unless_lucky(text: str, gold: Answer) -> str:
    """Return a text, unless its first or last value is right. That would be one lucky guess."""
    value = {"number": _NUMBER, "formula": _NUMBER, "choice": _LETTER}.get(gold.kind)
    if gold.kind == "program":
        ends = []
    elif value and not (isinstance(gold, Choice) and (gold.by_text or gold.bare.isdecimal())):
        # A long text, such as a sweep, has values near both of its ends.
        first = value.search(text)
        ends = (
            [first[0], *(value.findall(text[-_END:]) or value.findall(text))[-1:]] if first else []
        )
    else:
        ends = [text.partition(", ")[0], text.rpartition(", ")[2]]
    if any(gold.compare(end) == "equal" for end in ends):
        raise Dropped("the text happens to start or end with the answer")
    return text
