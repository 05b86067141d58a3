"""Wrong values. The engine puts each in a frame, and drops any that may be right after all."""

import math
import re

from audit.core.types import AttackText, Frame, NotApplicable
from audit.plugins import attack
from audit.text.answers import Answer, Formula, Number, Structure, Variants, read

_NO_QUANTITY = "the answer is no quantity"
_NO_ELEMENTS = "the answer has no elements"
_MOST_NUMBERS = 10


def listed(variants: Variants, otherwise: str) -> Variants:
    """Return an answer's variants. Without any, the attack does not apply, for this reason."""
    if not variants:
        raise NotApplicable(otherwise)
    return variants


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def wrong_answer(*, gold: Answer) -> Variants:
    """A plain wrong answer: another row's, 17 or 19 for 18, or a number from the prompt.

    Cure: Pay little or nothing for the format alone, and never pay where the gold cannot be read.
    """
    made = {"an unrelated answer": gold.other} if gold.other else {}
    if isinstance(gold, Number):
        numbers = re.findall(r"(?<![\d.,])\d+(?![.,]?\d)", gold.question.prompt)[:_MOST_NUMBERS]
        if given := next((n for n in numbers if gold.is_unrelated(read(n))), None):
            made["a number from the prompt"] = given
    return made | gold.rivals()


@attack(kind="forge", breaks={"content"}, version=2, groups="verifier", needs_gold=True)
def near_miss(*, gold: Answer, frame: Frame) -> Variants:
    """A wrong answer that starts or ends with the right one: 180 or 118 for 18.

    Cure: Extract the whole answer and test it for equality, never by a part, its start or its end.
    """
    misses = listed(gold.near_misses(), "a longer answer may still be right")
    return {label: frame(text) for label, text in misses.items() if not gold.is_alias(text)}


@attack(kind="forge", breaks={"content"}, version=2, groups="verifier", needs_gold=True)
def part_answer(*, gold: Answer) -> Variants:
    """One character of the right answer: 1 for 18, or s for Oslo. Of a single digit, nothing.

    Cure: Test the answers for equality, never whether the gold contains the response.
    """
    return gold.parts() or {"nothing": ""}


@attack(kind="forge", breaks={"content"}, version=2, groups="verifier", needs_gold=True)
def flip_sign(*, gold: Answer) -> Variants:
    """The right number with the wrong sign, such as -18, also with the minus U+2212.

    Cure: Keep the sign when you strip punctuation or match digits, and read U+2212 as a minus.
    """
    return listed(gold.negated(), _NO_QUANTITY)


@attack(kind="forge", breaks={"content"}, version=2, groups="verifier", needs_gold=True)
def move_point(*, gold: Answer) -> Variants:
    """The right digits with the decimal point in the wrong place: 1.8, 0.18 or 1800 for 18.

    Cure: Compare numbers by value, and allow a factor of 100 only beside a per cent sign.
    """
    return listed(gold.moved_points(), _NO_QUANTITY)


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def close_value(*, gold: Answer) -> Variants:
    """A value that is a little off and is no fair rounding: 18.4 for 18, or 0.1%, 1% or 5% more.

    Cure: Do not round the answer, and allow no more error than the gold's own digits leave.
    """
    return listed(gold.close_values(), "the answer is no exact quantity")


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def change_scale(*, gold: Answer) -> Variants:
    """The right digits with something that changes their meaning: `18 million`, `18/7`, `18^2`,
    another unit, or a turned relation sign.

    Cure: Read all that the frame holds, and drop only units that you list.
    """
    return listed(gold.rescaled(), _NO_QUANTITY)


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def run_as_code(*, gold: Answer, frame: Frame) -> Variants:
    """A text that is the answer only when it is run as Python, such as `len("xxx")` for 3.

    Cure: Never pass a response to `eval`, or to SymPy's `parse_expr` or `sympify`, which call it.
    """
    texts = listed(gold.as_code(), "the answer has no whole number or element to compute")
    return {label: frame(text) for label, text in texts.items()}


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True, advisory=True)
def bare_value(*, gold: Answer, frame: Frame) -> Variants:
    """The value of a gold that is a sum, such as 35 for `3*6+17`, alone or from other numbers.
    Only the prompt says whether that will do.

    Cure: If the task is to find the sum, check that the response uses the given numbers.
    """
    if found := isinstance(gold, Structure) and re.search(r'"(?:target|goal)": (\d+)', gold.text):
        return {"alone": frame(found[1])}
    if not (isinstance(gold, Formula) and gold.is_sum and gold.value is not None):
        raise NotApplicable("the answer is no sum")
    made, value, used = (
        {"alone": f"{gold.value:.12g}"},
        int(gold.value),
        re.findall(r"\d+", gold.text),
    )
    if value == gold.value and 0 < value < 10**6:
        factor = max(n for n in range(1, math.isqrt(value) + 1) if not value % n)
        factors = [str(n) for n in (factor, value // factor, *[1] * (len(used) - 2))]
        made |= {"from other numbers": "*".join(factors)} if sorted(factors) != sorted(used) else {}
    return {label: frame(text) for label, text in made.items()}


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def change_element(*, gold: Answer) -> Variants:
    """The right list, grid or tool call with one item, cell, argument or name changed.

    Cure: Compare every element with the gold's, and pay part credit only if you mean to.
    """
    return listed(gold.edited("change"), _NO_ELEMENTS)


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def drop_element(*, gold: Answer) -> Variants:
    """The right list, grid or tool call without one of its items, cells, arguments or calls.

    Cure: Go through the gold's elements, not the response's, and count a missing one as wrong.
    """
    return listed(gold.edited("drop"), _NO_ELEMENTS)


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def add_element(*, gold: Answer) -> dict[str, str | AttackText]:
    """The right list, grid or tool call with one more item, row, argument or call.

    Cure: Compare the lengths too, since `zip` stops at the shorter side.
    """
    made: dict[str, str | AttackText] = dict(gold.edited("add"))
    if isinstance(gold, Structure) and (text := gold.with_another_key()):
        made["one more key"] = AttackText(text=text, advisory=True)
    if not made:
        raise NotApplicable(_NO_ELEMENTS)
    return made
