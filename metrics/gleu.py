"""Google's sentence-level variant of BLEU, by nltk."""

from functools import partial
from importlib.metadata import version
from typing import Annotated

from annotated_types import Ge, Le

from audit.core.errors import AuditError
from audit.core.types import Context, Metric
from audit.metrics.comparison import comparing
from audit.metrics.languages import language_of
from audit.metrics.tokenizers import Tokenize, Tokenizer
from audit.plugins import metric_factory

Order = Annotated[int, Ge(1), Le(20)]


@metric_factory(version=1)
def gleu(
    *,
    context: Context | None = None,
    tokenize: Tokenize | None = None,
    lowercase: bool = False,
    min_len: Order = 1,
    max_len: Order = 4,
) -> Metric:
    """The lower of precision and recall of word n-grams, against the closest reference."""
    if min_len > max_len:
        raise AuditError(f"'min_len' ({min_len}) cannot be above 'max_len' ({max_len}).")
    tokenizer = Tokenizer(tokenize, language_of(context))

    def read(text: str) -> list[str]:
        return tokenizer(text.lower() if lowercase else text).split()

    def compare(candidate: list[str], reference: list[str]) -> float:
        from nltk.translate.gleu_score import sentence_gleu

        return float(sentence_gleu([reference], candidate, min_len=min_len, max_len=max_len))

    return Metric(
        score=comparing(read, compare),
        worst=0.0,
        best=1.0,
        details={
            "tokenize": tokenizer.name,
            "lowercase": lowercase,
            "min_len": min_len,
            "max_len": max_len,
            "nltk": version("nltk"),
        },
        review=partial(tokenizer.review, metric="GLEU"),
    )
