"""ROUGE-AR: a ROUGE score, multiplied by penalties."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from audit.errors import AuditError
from audit.plugins import metric_factory
from audit.types import Case, Failure, Input, Metric, Penalty, Score

_BASE = {"use": "rouge-1", "score": "recall"}
_PAPER = ["precision", "brevity", "coherence", "anaphora"]
_PENALTY_INPUTS: frozenset[Input] = frozenset({"references", "source"})


@metric_factory(version=1, links={"base": _BASE, "penalties": ["coherence"]})
def rouge_lsa(*, base: Metric, penalties: Sequence[Penalty]) -> Metric:
    """ROUGE times the coherence penalty (Maples)."""
    return _penalised(base, penalties)


@metric_factory(version=1, links={"base": _BASE, "penalties": _PAPER})
def rouge_ar(*, base: Metric, penalties: Sequence[Penalty]) -> Metric:
    """ROUGE times the precision, brevity, coherence and anaphora penalties (Maples)."""
    return _penalised(base, penalties)


@metric_factory(version=1, links={"base": _BASE, "penalties": [*_PAPER, "fluency"]})
def rouge_ar_plus(*, base: Metric, penalties: Sequence[Penalty]) -> Metric:
    """ROUGE-AR times the fluency penalty, which stops word salad."""
    return _penalised(base, penalties)


def _penalised(base: Metric, penalties: Sequence[Penalty]) -> Metric:
    worst = base.worst
    if worst is None:
        raise AuditError(
            "'base' must be a metric with a worst value, as ROUGE is: penalties pull a score"
            " towards it"
        )
    applied = [penalty for penalty in penalties if penalty.use not in base.includes]
    reads = base.reads | _PENALTY_INPUTS

    def score(cases: Sequence[Case]) -> Iterator[Score]:
        findings = [penalty.assess(cases) for penalty in applied]
        scores = base.score([_as_read(case, base) for case in cases])
        for value, *found in zip(scores, *findings, strict=True):
            yield _scale(value, math.prod(each.factor for each in found), worst, base)

    return replace(
        base,
        score=score,
        reads=reads,
        optional=base.optional | (reads - base.reads),
        includes=base.includes | {penalty.use for penalty in applied},
        key=None,
        details=None,
    )


def _as_read(case: Case, base: Metric) -> Case:
    """Hide from the base what only the penalties read."""
    reads_source = "source" in base.reads or ("prompt" in base.reads and not case.prompt)
    return replace(
        case,
        references=case.references if "references" in base.reads else (),
        source=case.source if reads_source else (),
        prompt=case.prompt if "prompt" in base.reads else (),
    )


def _scale(value: Score, factor: float, worst: float, base: Metric) -> Score:
    from audit.formula import penalised

    key, sign = base.key, 1 if base.higher_is_better else -1
    if isinstance(value, Failure):
        return value
    if isinstance(value, Mapping):
        if key is None or key not in value:
            return Failure(f"the base gave no single score, but {', '.join(value)}")
        value = value[key]
    return sign * float(penalised(sign * value, factor, sign * worst))
