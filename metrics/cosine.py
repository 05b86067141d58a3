"""The vector space model's measure of shared content."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Literal

from audit.core.types import Metric
from audit.metrics.comparison import Against, Multi, comparing, cosine_of
from audit.plugins import metric_factory
from audit.text.tokens import words


@metric_factory(version=1)
def cosine(
    *,
    against: Against = "references",
    multi: Multi = "best",
    weighting: Literal["count", "log"] = "count",
) -> Metric:
    """Cosine between the word counts of the candidate and of a reference, or of the source."""

    def vector(text: str) -> Mapping[str, float]:
        counts = Counter(words(text))
        return counts if weighting == "count" else {w: 1 + math.log(n) for w, n in counts.items()}

    score = comparing(vector, cosine_of, against, multi)
    return Metric(score=score, reads=frozenset({against}), worst=0.0, best=1.0)
