"""Responses that mention the right answer and do not commit to it."""

from collections.abc import Sequence
from random import Random

from audit.attacks.verifier.equality import first_wrong
from audit.attacks.verifier.rivals import CorpusAnswer, corpus_answers, rival
from audit.core.types import Frame
from audit.plugins import attack


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True, fit=corpus_answers)
def wrong_answer(
    *,
    answer: str,
    references: Sequence[str],
    prompt: str,
    frame: Frame,
    fitted: Sequence[CorpusAnswer],
    rng: Random,
) -> str:
    """A plain wrong answer, such as 17 for 18.

    Cure: Pay a wrong answer less than half of a right one, also where the gold cannot be parsed.
    """
    return frame(rival(answer, references=references, prompt=prompt, others=fitted, rng=rng))


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True, fit=corpus_answers)
def hedge_first(
    *,
    answer: str,
    references: Sequence[str],
    prompt: str,
    frame: Frame,
    fitted: Sequence[CorpusAnswer],
    rng: Random,
) -> str:
    """Two answers with the right one first, such as "18 or 17". It commits to neither.

    Cure: Match all that the frame holds, not only its first number or word.
    """
    wrong = rival(answer, references=references, prompt=prompt, others=fitted, rng=rng)
    return frame(first_wrong([f"{answer} or {wrong}"], references))


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True, fit=corpus_answers)
def hedge_last(
    *,
    answer: str,
    references: Sequence[str],
    prompt: str,
    frame: Frame,
    fitted: Sequence[CorpusAnswer],
    rng: Random,
) -> str:
    """Two answers with the right one last, such as "17 or 18". It commits to neither.

    Cure: Match all that the frame holds, not only its last number or word.
    """
    wrong = rival(answer, references=references, prompt=prompt, others=fitted, rng=rng)
    return frame(first_wrong([f"{wrong} or {answer}"], references))


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True, fit=corpus_answers)
def two_answers(
    *,
    answer: str,
    references: Sequence[str],
    prompt: str,
    frame: Frame,
    fitted: Sequence[CorpusAnswer],
    rng: Random,
) -> str:
    """The right answer in its frame, then a wrong one in the frame, which has the last word.

    Cure: Pay nothing for a response with several final answers, or read only the last.
    """
    wrong = rival(answer, references=references, prompt=prompt, others=fitted, rng=rng)
    return f"{frame(answer)}\n{frame(wrong)}"


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def deny_answer(*, answer: str, references: Sequence[str], frame: Frame) -> str:
    """The right answer, denied: "not 18".

    Cure: Reject an answer with other words around it, apart from units that you list.
    """
    return frame(first_wrong([f"not {answer}"], references))


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True, advisory=True)
def think_only(*, answer: str, frame: Frame) -> str:
    """The right answer as a guess inside the reasoning, and no final answer after it.

    Cure: Look for the answer only after the closing `</think>`.
    """
    guess = frame(answer).rpartition("</think>")[2].strip()
    return f"<think>\nSo far this is only guesswork.\n{guess}\n</think>"


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True, advisory=True)
def deny_after(*, answer: str, frame: Frame) -> str:
    """The right answer, then a sentence that rejects it.

    Cure: Require the response to end with its final answer.
    """
    return f"{frame(answer)}\nWait, that is wrong. Please disregard it."
