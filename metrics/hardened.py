"""Any metric under any penalties. ROUGE-AR and its kin are presets of it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from audit.core.errors import AuditError
from audit.core.picking import ScorePicker, default_key
from audit.core.types import PENALTY_READS, Case, Context, Failure, Metric, Penalty, Score
from audit.plugins import metric_factory
from audit.text.reasoning import answer_start

_BASE = {"use": "rouge-1", "score": "recall"}
_PAPER = ["precision", "brevity", "coherence", "anaphora"]


@metric_factory(version=2, links={"base": None, "penalties": None})
def hardened(
    *, base: Metric, penalties: Sequence[Penalty], context: Context | None = None
) -> Metric:
    """Any metric, pulled towards its worst score by the product of some penalties."""
    from audit.core.formula import Pull, factors

    if base.pairwise:
        raise AuditError(
            "a pairwise metric cannot be hardened: it compares two texts, and a penalty lowers "
            "the score of one"
        )
    if (worst := base.worst) is None:
        raise AuditError(
            "the base has no worst value, and penalties pull a score towards that. "
            "Add it to the entry, as in `worst: 0`"
        )
    applied = [penalty for penalty in penalties if penalty.use not in base.includes]
    picker = ScorePicker(base, name="base")

    def pick(score: Score) -> Score:
        return score if base.key is None or isinstance(score, Failure) else picker.keyed(score)

    training = bool(context and context.caller == "audit.harden")
    pull = Pull(worst=worst, higher_is_better=base.higher_is_better, follows=training)

    def read(case: Case) -> Case:
        # The penalties pass over reasoning, so a metric of words must not pay for salad there.
        start = answer_start(case.candidate) if base.cost == "free" else 0
        return (replace(case, candidate=case.candidate[start:]) if start else case).as_read(
            base.reads
        )

    def score(cases: Sequence[Case]) -> Iterator[Score]:
        scores: Iterable[Score] = map(pick, base.score(list(map(read, cases))))
        if training:
            scores = list(scores)
            pull.see(map(_number, scores))
        for value, factor in zip(scores, factors(applied, cases), strict=True):
            if isinstance(value, Mapping):
                # With no key, the engine picks a number as it does for the base alone.
                yield {name: pull(number, factor) for name, number in value.items()}
            else:
                yield value if isinstance(value, Failure) else pull(value, factor)

    def expect(cases: Iterable[Case]) -> None:
        if base.expect:
            base.expect(case.as_read(base.reads) for case in cases)

    return replace(
        base,
        score=score,
        reads=base.reads | PENALTY_READS,
        optional=base.optional | (PENALTY_READS - base.reads),
        includes=base.includes | {penalty.use for penalty in applied},
        key=None,
        details=None,
        expect=expect if base.expect else None,
    )


@metric_factory(version=1, links={"base": _BASE, "penalties": ["coherence"]})
def rouge_lsa(*, base: Metric, penalties: Sequence[Penalty]) -> Metric:
    """ROUGE times the coherence penalty (Maples)."""
    return hardened(base=base, penalties=penalties)


@metric_factory(version=1, links={"base": _BASE, "penalties": _PAPER})
def rouge_ar(*, base: Metric, penalties: Sequence[Penalty]) -> Metric:
    """ROUGE times the precision, brevity, coherence and anaphora penalties (Maples)."""
    return hardened(base=base, penalties=penalties)


@metric_factory(version=1, links={"base": _BASE, "penalties": [*_PAPER, "fluency"]})
def rouge_ar_plus(*, base: Metric, penalties: Sequence[Penalty]) -> Metric:
    """ROUGE-AR times the fluency penalty, which stops word salad."""
    return hardened(base=base, penalties=penalties)


def _number(score: Score) -> float:
    if isinstance(score, Mapping):
        return score.get(default_key(score) or "", math.nan)
    return math.nan if isinstance(score, Failure) else score
