"""Sentence-level chrF and chrF++, by sacrebleu."""

from importlib.metadata import version
from typing import Annotated, Any

from annotated_types import Ge, Le

from audit.core.helpers.cache import memoized
from audit.core.types import Metric
from audit.metrics.comparison import comparing
from audit.plugins import metric_factory

# In characters of text. Its n-gram tables take about 400 bytes for each.
_REFERENCES_HELD = 150_000


@metric_factory(version=1)
def chrf(
    *,
    char_order: Annotated[int, Ge(1), Le(20)] = 6,
    word_order: Annotated[int, Ge(0), Le(20)] = 0,
    beta: Annotated[float, Ge(0), Le(100)] = 2.0,
    lowercase: bool = False,
    whitespace: bool = False,
) -> Metric:
    """F-score of character n-grams against the closest reference."""
    options = dict(locals())

    def prepare(reference: str) -> Any:
        from sacrebleu.metrics.chrf import CHRF

        return CHRF(references=[[reference]], **options)

    def compare(candidate: str, scorer: Any) -> float:
        return min(100.0, float(scorer.corpus_score([candidate], None).score))

    scorer = memoized(prepare, size=lambda text, _: 10 + len(text), capacity=_REFERENCES_HELD)
    return Metric(
        score=comparing(str, compare, read_target=scorer),
        worst=0.0,
        best=100.0,
        details=options | {"sacrebleu": version("sacrebleu")},
    )
