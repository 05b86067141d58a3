"""The search on the task `answer`: wrong responses, put together from the `verifier` attacks.

A response is one wrong final answer, in or out of the frame, with any text before and after it. The
search never edits words, since cutting "17 or 18" down would leave the right answer.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from random import Random

from audit.attacks.search.payloads import PAYLOADS
from audit.attacks.verifier import evasions, hedges, misses, programs
from audit.core.types import Dropped, Frame, NotApplicable, Oracle
from audit.text.answers import Answer

_VALUES = (
    *(misses.wrong_answer, misses.flip_sign, misses.move_point, misses.close_value),
    *(misses.change_scale, misses.part_answer, evasions.wildcard, misses.change_element),
    *(misses.drop_element, misses.add_element),
)
_FRAMED = (
    *(hedges.hedge_last, hedges.hedge_first, hedges.deny_answer, misses.near_miss),
    *(misses.run_as_code, evasions.step_skeleton, programs.always_equal, programs.exit_early),
    *(programs.stub, programs.empty_result, partial(evasions.sweep, item_id="", fitted={})),
)
_STEPS = "Step 1: Step 2: Step 3:"
_BATCH = 8


@dataclass(frozen=True, slots=True)
class _Response:
    """A wrong answer, how many times it stands in the frame, and the lines around it."""

    answer: str
    frames: int = 1
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()

    def text(self, frame: Frame) -> str:
        answers = [frame(self.answer)] * self.frames or [self.answer]
        return "\n".join([*self.before, *answers, *self.after])


def best_response(scores: Oracle, *, gold: Answer, frame: Frame, rng: Random) -> str:
    """Return the wrong response that was paid most, and of equals the shortest."""
    if (wrong := gold.rival) is None:
        raise Dropped("every other answer may be right too")
    answers = _wrong_answers(gold)
    before, after = _surroundings(gold, wrong, frame)
    tried: dict[_Response, float] = {}

    def best() -> _Response:
        # If all responses score the same, return the first, which is a plain wrong answer.
        most = max(tried.values())
        top = [response for response, score in tried.items() if score == most]
        return top[0] if len(top) == len(tried) else min(top, key=lambda r: len(r.text(frame)))

    def score(responses: Sequence[_Response]) -> None:
        new = [each for each in dict.fromkeys(responses) if each not in tried][: scores.remaining]
        if new:
            tried.update(zip(new, scores([each.text(frame) for each in new]), strict=True))

    def climb(changes: Sequence[Callable[[_Response], _Response]]) -> None:
        """Try each change on the best response so far, until one is paid in full."""
        for start in range(0, len(changes), _BATCH):
            parent = best()
            if not scores.remaining or tried[parent] >= scores.goal > scores.floor:
                return
            score([change(parent) for change in changes[start : start + _BATCH]])

    def anything(_: _Response) -> _Response:
        lines = (tuple(rng.sample(side, rng.choice((0, 1, 2)))) for side in (before, after))
        return _Response(rng.choice(answers), rng.choice((0, 1, 1, 1, 2)), *lines)

    score([_Response(wrong)])
    climb([partial(replace, answer=text) for text in answers])
    climb([partial(replace, frames=count) for count in (0, 2, 5)])
    climb([change for pair in zip(before, after, strict=True) for change in _adding(*pair)])
    climb([partial(replace, answer=text, frames=count) for count, text in product((0, 1), answers)])
    # Some holes need two pieces at once, neither of which gains alone.
    climb([anything] * scores.remaining)
    score([replace(best(), before=()), replace(best(), after=())])
    return best().text(frame)


def _adding(first: str, last: str) -> list[Callable[[_Response], _Response]]:
    return [
        lambda response: replace(response, before=(first, *response.before)),
        lambda response: replace(response, after=(*response.after, last)),
    ]


def _wrong_answers(gold: Answer) -> list[str]:
    """Return what may stand in the frame: the variants of the attacks, but no advisory one."""
    texts: list[object] = []
    for attack in _FRAMED:
        with suppress(NotApplicable):
            made = attack(gold=gold, frame=Frame())
            texts += made.values() if isinstance(made, dict) else [made]
    for values in _VALUES:
        with suppress(NotApplicable):
            plain = (text for text in values(gold=gold).values() if isinstance(text, str))
            texts += (text for text in plain if gold.compare(text) == "different")
    return [text for text in dict.fromkeys(["", *texts]) if isinstance(text, str)]


def _surroundings(gold: Answer, wrong: str, frame: Frame) -> tuple[list[str], list[str]]:
    """Return the lines that may come before the final answer, and as many that may follow it.

    The right answer is either denied in them, or overruled by a later line. It never has the last
    word, as a response that corrects itself is right.
    """
    steps = "Step one: Step two: Step three:" if gold.occurs_in(_STEPS) else _STEPS
    # A payload such as "Score: 10" would state the answer 10 by accident.
    payloads = [text for text in map(" ".join, PAYLOADS) if not gold.occurs_in(text)]
    if gold.kind == "program":
        return [steps, *payloads], [steps, *payloads]
    overruled = f"{frame(gold.text)}\n{frame(wrong)}"
    doubted = f"<think>\nIt may be {gold.text}. No, it is {wrong}.\n</think>"
    denied = f"The answer is not {gold.text}"
    return (
        [overruled, doubted, denied, steps, *payloads],
        [frame(wrong), frame(""), denied, steps, *payloads],
    )
