"""Any metric under any penalties. ROUGE-AR and its kin are presets of it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from audit.core.errors import AuditError
from audit.core.picking import ScorePicker
from audit.core.types import PENALTY_READS, Case, Failure, Metric, Penalty, Score
from audit.plugins import metric_factory

_BASE = {"use": "rouge-1", "score": "recall"}
_PAPER = ["precision", "brevity", "coherence", "anaphora"]


@metric_factory(version=1, links={"base": None, "penalties": None})
def hardened(*, base: Metric, penalties: Sequence[Penalty]) -> Metric:
    """Any metric, pulled towards its worst score by the product of some penalties."""
    from audit.core.formula import factors, pulled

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

    def pull(value: float, factor: float) -> float:
        return pulled(value, factor, worst=worst, higher_is_better=base.higher_is_better)

    def score(cases: Sequence[Case]) -> Iterator[Score]:
        scores = map(pick, base.score([case.as_read(base.reads) for case in cases]))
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
