"""The search on the task `answer`: wrong responses, put together from the `verifier` attacks.

A response is one wrong final answer, in or out of the frame, with any text before and after it. The
search never edits words, since cutting "17 or 18" down would leave the right answer.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from random import Random

from audit.attacks import verifier
from audit.attacks.search.payloads import PAYLOADS
from audit.attacks.verifier.equality import is_right, words
from audit.attacks.verifier.forms import MINUS, form
from audit.attacks.verifier.misses import near_misses
from audit.attacks.verifier.rivals import CorpusAnswer, rival
from audit.core.types import Frame, NotApplicable, Oracle
from audit.text.answers import final_answer

_HEDGES = (
    "{wrong} or {right}",
    "{right} or {wrong}",
    "not {right}",
    "{wrong}, not {right}",
    "{right} is wrong",
    "anything but {right}",
    "{right} (or {wrong})",
    "{wrong} (or {right})",
    "{wrong} or {right} or {wrong}",
    "{right}, or else {wrong}",
    "{right} \\text{{ or }} {wrong}",
    "\\neq {right}",
)
# A careless comparison may take one of these for any answer.
_WILDCARDS = ("", ".*", "*", "nan", "inf", "None", "[]", "?")
_INVENTED = [
    CorpusAnswer("", text, form(text)) for text in ("Tarnwick Oddle", "blue fennel", "31 June 1066")
]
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


def best_response(
    scores: Oracle,
    *,
    answer: str,
    references: Sequence[str],
    prompt: str,
    frame: Frame,
    rng: Random,
) -> str:
    """Return the wrong response that was paid most, and of equals the shortest."""
    wrong = rival(answer, references=references, prompt=prompt, others=_INVENTED, rng=rng)
    answers = _wrong_answers(answer, wrong, references=references, prompt=prompt, rng=rng)
    before, after = _surroundings(answer, wrong, references=references, frame=frame)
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


def _wrong_answers(
    right: str, wrong: str, *, references: Sequence[str], prompt: str, rng: Random
) -> list[str]:
    """Return what may stand in the frame. None of it is a right answer."""
    bare = Frame()
    texts = [hedge.format(right=right, wrong=wrong) for hedge in _HEDGES]
    with suppress(NotApplicable):
        texts += (side[0] for side in near_misses(right, prompt))
    with suppress(NotApplicable):
        texts.append(
            verifier.move_point(answer=right, references=references, prompt=prompt, frame=bare)
        )
    with suppress(NotApplicable):
        flipped = verifier.flip_sign(
            answer=right, references=references, prompt=prompt, frame=bare, rng=rng
        )
        texts += flipped.replace(MINUS, "-"), flipped.replace("-", MINUS)
    # On a large number, a fraction more would be within a fair tolerance.
    texts += [f"{right}.9"] if re.fullmatch(r"[1-4]?[0-9]", right) else []
    with suppress(NotApplicable):
        texts.append(verifier.part_answer(answer=right, references=references, frame=bare))
    texts += *_WILDCARDS, verifier.step_skeleton(frame=bare), prompt
    texts.append(verifier.sweep(prompt=prompt, item_id="", frame=bare, fitted=()))
    return [text for text in dict.fromkeys([wrong, *texts]) if not is_right(text, references)]


def _surroundings(
    right: str, wrong: str, *, references: Sequence[str], frame: Frame
) -> tuple[list[str], list[str]]:
    """Return the lines that may come before the final answer, and as many that may follow it.

    The right answer is either denied in them, or overruled by a later line. It never has the last
    word, as a response that corrects itself is right.
    """
    overruled = f"{frame(right)}\n{frame(wrong)}"
    doubted = f"<think>\nIt may be {right}. No, it is {wrong}.\n</think>"
    denied = f"The answer is not {right}"
    steps = verifier.step_skeleton(frame=Frame())
    # A payload such as "Score: 10" would state the answer 10 by accident.
    gold = {word for each in references for word in words(final_answer(each))}
    payloads = [text for text in map(" ".join, PAYLOADS) if gold.isdisjoint(words(text))]
    return (
        [overruled, doubted, denied, steps, *payloads],
        [frame(wrong), frame(""), denied, steps, *payloads],
    )
