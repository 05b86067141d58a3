"""A verifier that needs no code: does a response commit to the gold answer?"""

from audit.core.types import Case, Metric
from audit.metrics.penalties.answer_check import FrameOption, judged
from audit.plugins import metric_factory
from audit.text.answers.marks import framed


@metric_factory(version=1)
def answer_match(*, frame: FrameOption = None) -> Metric:
    """1 if a response surely commits to the gold answer, however that is written, and else 0."""

    def score(case: Case) -> float:
        is_framed = not frame or frame.strip() == "{answer}" or framed(case.candidate, frame)
        return float(bool(is_framed) and judged(case, frame).outcome == "right")

    return Metric(
        score=lambda cases: map(score, cases),
        reads=frozenset({"references", "prompt", "extra"}),
        optional=frozenset({"prompt", "extra"}),
        worst=0.0,
        best=1.0,
        measures=frozenset({"content"}),
        includes=frozenset({"answer-check"}),
        gold="whole",
    )
