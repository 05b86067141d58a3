"""Sentence-level BLEU, by sacrebleu."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib.metadata import version
from typing import Annotated, Any, Literal

from annotated_types import Ge, Le

from audit.core.errors import AuditError
from audit.core.helpers.cache import memoized
from audit.core.types import Case, Context, Failure, Metric
from audit.metrics.comparison import lacking
from audit.metrics.languages import language_of
from audit.metrics.tokenizers import Tokenize, Tokenizer
from audit.plugins import metric_factory

# In characters of text. An n-gram table takes about a hundred times the room of its text.
_REFERENCES_HELD = 300_000


@metric_factory(version=1)
def bleu(
    *,
    context: Context | None = None,
    tokenize: Tokenize | None = None,
    lowercase: bool = False,
    max_ngram_order: Annotated[int, Ge(1), Le(20)] = 4,
    smooth_method: Literal["exp", "floor", "add-k", "none"] = "exp",
    smooth_value: Annotated[float, Ge(0), Le(1)] | None = None,
    effective_order: bool = True,
) -> Metric:
    """Precision of word n-grams against the references, with a penalty for brevity."""
    options = dict(locals())
    tokenizer = Tokenizer(options.pop("tokenize"), language_of(options.pop("context")))
    if smooth_value is not None and smooth_method not in ("floor", "add-k"):
        raise AuditError("'smooth_value' needs 'smooth_method: floor' or 'smooth_method: add-k'.")

    def read(text: str) -> str:
        return tokenizer(text.lower() if lowercase else text)

    def prepare(references: tuple[str, ...]) -> Any:
        from sacrebleu.metrics.bleu import BLEU

        # sacrebleu would load a tokeniser's dictionary again for each set of references.
        settings: dict[str, Any] = options | {"tokenize": "none", "lowercase": False}
        return BLEU(references=[[read(text)] for text in references], force=True, **settings)

    scorer = memoized(
        prepare, size=lambda texts, _: 50 + sum(map(len, texts)), capacity=_REFERENCES_HELD
    )

    def score(cases: Sequence[Case]) -> Iterator[float | Failure]:
        for case in cases:
            if not case.references:
                yield lacking("references")
                continue
            found = scorer(case.references).corpus_score([read(case.candidate)], None)
            # Rounding puts a perfect match a hair above 100.
            yield min(100.0, found.score)

    return Metric(
        score=score,
        worst=0.0,
        best=100.0,
        details=options | {"tokenize": tokenizer.name, "sacrebleu": version("sacrebleu")},
        review=partial(tokenizer.review, metric="BLEU"),
    )
