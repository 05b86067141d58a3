"""The penalty for verifiers: a veto of responses that do not commit to the right answer."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator

from audit.core.types import Assessment, Case, Span
from audit.plugins import penalty
from audit.text.answers import Question
from audit.text.answers.committed import judge
from audit.text.answers.statements import VETOES, Judgement

_NOTES = {
    "hedge": "offers several answers",
    "denial": "denies its answer",
    "no-answer": "gives no answer",
    "wrong-value": "gives another value than the gold's",
}
_NO_GOLD = ("There is no gold answer, so only hedges, denials and empty answers are vetoed.",)


def _checked(frame: str | None) -> str | None:
    if frame is not None and "{answer}" not in frame:
        raise ValueError("a frame holds {answer}, as in '#### {answer}'")
    return frame


FrameOption = Annotated[str | None, AfterValidator(_checked)]


def judged(case: Case, frame: str | None) -> Judgement:
    """Judge a case's response against its gold answers."""
    return judge(case.candidate, case.references, Question.of(case.prompt_text, case.extra), frame)


@penalty(version=1, reads_reasoning=True)
def answer_check(*, cases: Sequence[Case], frame: FrameOption = None) -> list[Assessment]:
    """Vetoes a response that surely hedges, denies, gives no answer or gives another value.

    Any other response keeps its score, so a verifier's own notion of equality still decides.
    """
    found = []
    for case in cases:
        outcome, start, end, _ = judged(case, frame)
        spans = [Span(start, end, _NOTES[outcome])] if outcome in VETOES else []
        found.append(Assessment(float(not spans), spans, notes=() if case.references else _NO_GOLD))
    return found
