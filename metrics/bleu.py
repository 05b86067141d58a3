"""Sentence-level BLEU, by sacrebleu."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from annotated_types import Ge, Le

from audit.cache import memoized
from audit.errors import AuditError
from audit.metrics.comparison import lacking
from audit.plugins import metric_factory
from audit.types import Case, Failure, Metric

# In characters of text. An n-gram table takes about a hundred times the room of its text.
_REFERENCES_HELD = 300_000
_TOKENISED_HELD = 10_000_000


@metric_factory(version=1)
def bleu(
    *,
    tokenize: Literal["13a", "intl", "zh", "char", "none"] = "13a",
    lowercase: bool = False,
    max_ngram_order: Annotated[int, Ge(1), Le(20)] = 4,
    smooth_method: Literal["exp", "floor", "add-k", "none"] = "exp",
    smooth_value: Annotated[float, Ge(0), Le(1)] | None = None,
    effective_order: bool = True,
) -> Metric:
    """Precision of word n-grams against the references, with a penalty for brevity."""
    options = dict(locals())
    if smooth_value is not None and smooth_method not in ("floor", "add-k"):
        raise AuditError("'smooth_value' needs 'smooth_method: floor' or 'smooth_method: add-k'.")

    from importlib.metadata import version

    def prepare(references: tuple[str, ...]) -> Any:
        from sacrebleu.metrics.bleu import BLEU

        return BLEU(references=[[text] for text in references], force=True, **options)

    scorer = memoized(prepare, size=lambda texts, _: 50 + _size(texts), capacity=_REFERENCES_HELD)
    tokenised = 0

    def score(cases: Sequence[Case]) -> Iterator[float | Failure]:
        nonlocal tokenised
        for case in cases:
            if not case.references:
                yield lacking("references")
                continue
            prepared = scorer(case.references)
            # Rounding puts a perfect match a hair above 100.
            yield min(100.0, prepared.corpus_score([case.candidate], None).score)
            tokenised += _size([case.candidate, *case.references])
            if tokenised > _TOKENISED_HELD:
                tokenised = 0
                _forget(prepared.tokenizer)

    details = options | {"sacrebleu": version("sacrebleu")}
    return Metric(score=score, worst=0.0, best=100.0, details=details)


def _size(texts: Sequence[str]) -> int:
    return sum(map(len, texts))


def _forget(tokenizer: Any) -> None:
    """Empty sacrebleu's caches, which keep 65,536 texts however long they are."""
    for owner in (tokenizer, *vars(tokenizer).values()):
        for member in vars(type(owner)).values():
            if hasattr(member, "cache_clear"):
                member.cache_clear()
