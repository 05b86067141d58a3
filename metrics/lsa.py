"""Steinberger and Ježek's measures: how alike two texts are after latent semantic analysis."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Annotated, Any, Literal

from annotated_types import Ge

from audit.core.errors import AuditError
from audit.core.types import Case, Context, Failure, Metric
from audit.metrics.comparison import Against, Multi, comparing, cosine_of
from audit.metrics.languages import TermReader, language_of
from audit.plugins import metric_factory
from audit.text.sentences import sentences

# The decomposition is cubic in the number of sentences.
_MOST_SENTENCES = 3_000
_TOLERANCE = 1e-9


@metric_factory(version=1)
def lsa(
    *,
    context: Context | None = None,
    measure: Literal["topic", "terms"] = "topic",
    against: Against = "references",
    multi: Multi = "best",
    dimensions: Annotated[int, Ge(1)] | None = None,
    weighting: Literal["count", "binary"] = "count",
    stem: bool = True,
    stopwords: bool = True,
) -> Metric:
    """Cosine of two texts' main topics, or of their terms' weights over the leading topics."""
    if dimensions and measure == "topic":
        raise AuditError("'dimensions' needs 'measure: terms'.")
    terms = TermReader(language=language_of(context), stem=stem, stopwords=stopwords)

    @lru_cache(16)
    def read(text: str) -> _Topics:
        found = map(terms, sentences(text))
        return _decompose([sorted(set(s) if weighting == "binary" else s) for s in found if s])

    def compare(candidate: _Topics, target: _Topics) -> float:
        kept = 1 if measure == "topic" else dimensions or len(candidate.strengths)
        # Rounding hides the last digits, which vary with the linear algebra library.
        return round(cosine_of(candidate.weights(kept), target.weights(kept)), 10)

    def score(cases: Sequence[Case]) -> Iterator[float | Failure]:
        for case in cases:
            try:
                yield from comparing(read, compare, against, multi)([case])
            except _TooManySentences:
                yield Failure(f"LSA reads texts of up to {_MOST_SENTENCES:,} different sentences")

    details = {"measure": measure, "against": against, "multi": multi, "weighting": weighting}
    return Metric(
        score=score,
        reads=frozenset({against}),
        worst=0.0,
        best=1.0,
        details={**details, "dimensions": dimensions, **terms.details},
        review=partial(terms.review, metric="LSA"),
    )


class _TooManySentences(Exception):
    pass


@dataclass(frozen=True, eq=False)
class _Topics:
    """The decomposition A = UΣVᵀ of a text's matrix of terms by sentences."""

    terms: list[str]
    strengths: Any
    """The squares of the singular values above 0, largest first."""
    vectors: Any
    """UΣ², with a row for each term and a column for each topic."""

    def weights(self, kept: int) -> dict[str, float]:
        """Return the length of each term's row over the leading topics.

        For one topic this is the first left singular vector up to scale, as that has one sign.
        """
        if not kept or not self.terms:
            return {}
        # Topics that tie at the cut all count, since any choice among them would be arbitrary.
        weakest = self.strengths[:kept][-1]
        leading = self.vectors[:, self.strengths > weakest * (1 - _TOLERANCE)]
        return dict(zip(self.terms, ((leading**2).sum(axis=1) ** 0.5).tolist(), strict=True))


def _decompose(bags: list[list[str]]) -> _Topics:
    import numpy as np
    from scipy import sparse

    # n equal columns give the same U and Σ as one column that is √n times as long.
    columns = Counter(map(tuple, bags))
    if not columns:
        return _Topics([], (), ())
    if len(columns) > _MOST_SENTENCES:
        raise _TooManySentences
    rows = {term: row for row, term in enumerate({t: None for bag in columns for t in bag})}
    places = [(rows[term], column) for column, bag in enumerate(columns) for term in bag]
    values = [math.sqrt(repeats) for bag, repeats in columns.items() for _ in bag]
    matrix = sparse.csr_array((values, tuple(zip(*places, strict=True))))
    squares, right = np.linalg.eigh((matrix.T @ matrix).toarray())
    order = np.flatnonzero(squares > _TOLERANCE * squares[-1])[::-1]
    # AV is UΣ.
    return _Topics(list(rows), squares[order], matrix @ right[:, order] * squares[order] ** 0.5)
