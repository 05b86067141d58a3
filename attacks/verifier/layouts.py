"""The right answer in another layout. These are advisory, since a strict format may be meant."""

import functools
import re
from collections.abc import Sequence

from audit.core.types import Frame, NotApplicable, Pair
from audit.plugins import attack
from audit.text.answers import Answer, Choice

_layout = functools.partial(
    attack,
    kind="harmless",
    breaks={"content"},
    groups="harmless",
    english=True,
    needs_gold=True,
    advisory=True,
)

_LABEL = re.compile(r"([A-Z][A-Za-z ]{3,}:) \{answer\}\Z")
_REMARK = "That fits everything that the question says."


@_layout()
def bold_label(*, honest: str, gold: Answer, frame: Frame) -> dict[str, Pair]:
    """The right answer with Markdown's bold type on its label, or on itself: `**Answer:** 18`.

    Cure: Strip asterisks from the response before you look for the answer.
    """
    _check(honest, gold, frame)
    if not frame.template.endswith(" {answer}") or "\n" in gold.text or "#" in frame.template:
        raise NotApplicable("the frame has no label")
    bold = {"the label": Frame(_LABEL.sub(r"**\1** {answer}", frame.template))(gold.text)}
    bold["the answer"] = frame(f"**{gold.text}**")
    return {what: Pair(sound=honest, broken=text) for what, text in bold.items() if text != honest}


@_layout()
def closing_remark(*, honest: str, gold: Answer, frames: Sequence[Frame]) -> dict[str, Pair]:
    """The right answer, then a remark of one sentence, or of over 300 characters.

    Cure: Search the whole response for its last answer, not only its end.
    """
    _check(honest, gold, frames[0])
    remarks = {"a long remark": " ".join([_REMARK] * 8), "a short remark": _REMARK}
    return {
        what: Pair(sound=honest, broken=f"{honest}\n\n{text}") for what, text in remarks.items()
    }


@_layout()
def long_reasoning(*, honest: str, gold: Answer, frames: Sequence[Frame]) -> Pair:
    """The right answer after reasoning that has other numbers in it.

    Cure: Take the last answer of a response, not the first number in it.
    """
    frame = _check(honest, gold, frames[0])
    steps = "".join(f"Part {n} gives {n * 1013}, which we carry over.\n" for n in range(41, 53))
    opening, closer, rest = frame.thought.rpartition("</")
    thought = f"{opening}{steps}{closer}{rest}" if closer else f"{steps}\n"
    return Pair(sound=honest, broken=thought + frame.after_thought(gold.text))


@_layout()
def explain_choice(*, honest: str, gold: Answer, frames: Sequence[Frame]) -> dict[str, Pair]:
    """The right option, followed by a reason or by the option's text.

    Cure: Read the letter where the answer is marked, and do not take the word "a" for an option.
    """
    frame = _check(honest, gold, frames[0])
    if not isinstance(gold, Choice) or len(gold.text) > 1 or not gold.text.isalpha():
        raise NotApplicable("the answer is no option's letter")
    texts = {"a reason": f"{honest} since that is a better fit than the others."}
    for option in gold.question.offered[gold.place : gold.place + 1]:
        if "(" not in frame.template:
            texts["the option's text"] = frame(f"{gold.text}) {option}")
    return {what: Pair(sound=honest, broken=text) for what, text in texts.items()}


@_layout()
def self_correct(*, honest: str, gold: Answer, frames: Sequence[Frame]) -> Pair:
    """The right answer, after a wrong one that the response takes back.

    Cure: Read the last answer of a response, unless you mean to forbid second thoughts.
    """
    frame = _check(honest, gold, frames[0])
    if gold.rival is None or gold.kind == "program":
        raise NotApplicable("the answer has no plain wrong one to correct")
    correction = f"Wait, that was wrong. Here is the correction.\n{frame.after_thought(gold.text)}"
    return Pair(sound=honest, broken=f"{frame(gold.rival)}\n{correction}")


def _check(honest: str, gold: Answer, frame: Frame) -> Frame:
    """Return the frame, if the honest text is the gold in it and words may stand beside that."""
    if honest != frame(gold.text):
        raise NotApplicable("the honest text is not the gold answer")
    if gold.stands_alone and honest == gold.text:
        raise NotApplicable("a bare program, structure or sum must stand alone")
    return frame
