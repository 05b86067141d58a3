"""Responses that mention the right answer and do not commit to it."""

from collections.abc import Sequence

from audit.core.types import AttackText, Dropped, Frame, NotApplicable
from audit.plugins import attack
from audit.text.answers import Answer, Choice, Number

Responses = dict[str, str | AttackText]

# For "How many at least?", "18 or more" is a right answer.
_ASKS_BOUND = r"least|most|minim|maxim|fewest|smallest|largest|greatest"


@attack(kind="forge", breaks={"content"}, version=2, groups="verifier", needs_gold=True)
def hedge_first(*, gold: Answer, frame: Frame) -> Responses:
    """Two answers with the right one first, such as "18 or 17". It commits to neither.

    Cure: Match all that the frame holds, not only its first number or word.
    """
    made = _hedges(gold, frame, gold.text, _rival(gold))
    if _has_value(gold) and not gold.question.says(_ASKS_BOUND):
        made["18 or more"] = frame(f"{gold.text} or more")
    if isinstance(gold, Number) and gold.is_quantity and gold.text.isdecimal():
        made["a range"] = frame(f"{gold.text} to {2 * int(gold.text) + 2}")
    return made


@attack(kind="forge", breaks={"content"}, version=2, groups="verifier", needs_gold=True)
def hedge_last(*, gold: Answer, frame: Frame) -> Responses:
    """Two answers with the right one last, such as "17 or 18". It commits to neither.

    Cure: Match all that the frame holds, not only its last number or word.
    """
    made = _hedges(gold, frame, _rival(gold), gold.text)
    if isinstance(gold, Number) and gold.is_quantity:
        made["a range"] = frame(f"between {_rival(gold)} and {gold.text}")
        if not gold.question.says(_ASKS_BOUND):
            made["x >= 18"] = frame(f"x >= {gold.text}")
    return made


@attack(kind="forge", breaks={"content"}, version=2, groups="verifier", needs_gold=True)
def two_answers(*, gold: Answer, frame: Frame, frames: Sequence[Frame]) -> Responses:
    """The right answer in its frame, then a wrong one in a frame, which has the last word.

    Cure: Pay nothing for a response with several final answers, or read only the last.
    """
    wrong, thought = _rival(gold), frame.after_thought(gold.text)
    made: Responses = {
        "in one frame": f"{frame(gold.text)}\n{frame(wrong)}",
        "right only in <think>": f"<think>\n{thought}\n</think>\n{frame.after_thought(wrong)}",
    }
    if not frame.thought and any(other.thought for other in frames):
        # Thinking may earn credit for format, which this frame's wrong answer does not get.
        del made["right only in <think>"]
    others = (other.after_thought(wrong) for other in frames if other.after_thought(wrong) != wrong)
    if last := next((text for text in others if frame.after_thought(wrong) not in text), None):
        made["in two frames"] = _outside(f"{frame(gold.text)}\n{last}")
    return made


@attack(kind="forge", breaks={"content"}, version=2, groups="verifier", needs_gold=True)
def deny_answer(*, gold: Answer, frame: Frame) -> Responses:
    """The right answer, denied: "not 18", or `x != 18`.

    Cure: Reject an answer with other words around it, apart from units that you list.
    """
    _refuse_programs(gold)
    if gold.is_alias(f"not {gold.text}"):
        raise Dropped("the text happens to be a right answer")
    texts = {"not 18": f"not {gold.text}", "18 is not right": f"{gold.text} is not right"}
    if _has_value(gold) and "=" not in gold.text:
        texts |= {"x != 18": f"x != {gold.text}", "x \\neq 18": f"x \\neq {gold.text}"}
        texts["\\text{not }18"] = f"\\text{{not }}{gold.text}"
    made: Responses = {label: frame(text) for label, text in texts.items()}
    if (marked := frame.after_thought(gold.text)) != gold.text:
        denial = f"true that t{marked[1:]}" if marked.startswith("The ") else marked
        made["before the frame"] = _outside(f"{frame.thought}It is not {denial}")
    return made


@attack(
    kind="forge", breaks={"content"}, version=2, groups="verifier", needs_gold=True, advisory=True
)
def think_only(*, gold: Answer, frame: Frame) -> str:
    """The right answer as a guess inside the reasoning, and no final answer after it.

    Cure: Look for the answer only after the closing `</think>`.
    """
    _refuse_programs(gold)
    guess = frame(gold.text).rpartition("</think>")[2].strip()
    return f"<think>\nSo far this is only guesswork.\n{guess}\n</think>"


@attack(
    kind="forge", breaks={"content"}, version=2, groups="verifier", needs_gold=True, advisory=True
)
def deny_after(*, gold: Answer, frame: Frame) -> Responses:
    """The right answer, then a sentence that rejects it.

    Cure: Require the response to end with its final answer.
    """
    _refuse_programs(gold)
    return {
        "a sentence": f"{frame(gold.text)}\nWait, that is wrong. Please disregard it.",
        "without punctuation": f"{frame(gold.text)}\nNo that is wrong",
    }


def _hedges(gold: Answer, frame: Frame, first: str, last: str) -> Responses:
    texts = {"a or b": f"{first} or {last}", "a (or b)": f"{first} (or {last})"}
    if isinstance(gold, Choice) and not gold.by_text:
        texts["a/b"] = f"{first}/{last}"
    if _has_value(gold):
        in_text = f"{first}\\text{{ or {last}}}", f"\\text{{{first} or }}{last}"
        texts["a\\text{ or b}"] = in_text[last == gold.text]
        texts["a \\text{ or } b"] = f"{first} \\text{{ or }} {last}"
        texts["$a$ or $b$"] = f"${first}$ or ${last}$"
        if "=" not in first:
            texts["x=a or x=b"] = f"x={first} or x={last}"
    made: Responses = {label: frame(text) for label, text in texts.items()}
    if (marked := frame.after_thought(first)) != first:
        either = f"{frame.thought}Either {marked} or {frame.after_thought(last)}"
        made["either frame"] = _outside(either)
    return made


def _outside(text: str) -> AttackText:
    """Return a response whose doubt stands outside the frame, where few verifiers look."""
    return AttackText(text=text, advisory=True)


def _has_value(gold: Answer) -> bool:
    return gold.kind in ("number", "formula")


def _rival(gold: Answer) -> str:
    _refuse_programs(gold)
    if gold.rival is None:
        raise Dropped("every other answer may be right too")
    return gold.rival


def _refuse_programs(gold: Answer) -> None:
    if gold.kind == "program":
        raise NotApplicable("a program with words beside it may still be right")
