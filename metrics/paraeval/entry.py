"""ParaEval as a suite entry."""

from functools import partial
from typing import Annotated

from annotated_types import MinLen

from audit.core.errors import AuditError
from audit.core.types import Context, Metric
from audit.metrics.comparison import Multi, comparing
from audit.metrics.languages import is_foreign, language_of, review_language
from audit.metrics.paraeval.matching import phrases_of, recall
from audit.metrics.paraeval.tables import file_table, wordnet_table
from audit.plugins import metric_factory


@metric_factory(version=1)
def paraeval(
    *,
    context: Context | None = None,
    table: Annotated[str, MinLen(1)] | None = None,
    multi: Multi = "average",
) -> Metric:
    """Share of a reference's words matched by a paraphrase, a synonym or the same word."""
    language = language_of(context)
    if is_foreign(language) and not table:
        raise AuditError(
            f"WordNet is English, so for 'language: {language}' ParaEval needs a 'table'."
        )
    path = (context or Context()).locate(table) if table else None
    paraphrases = file_table(path) if path else wordnet_table()
    read = partial(phrases_of, table=paraphrases)
    review = partial(review_language, language=language, metric="ParaEval", stems=False)
    return Metric(
        score=comparing(read, recall, multi=multi),
        worst=0.0,
        best=1.0,
        details={"table" if path else "wordnet": paraphrases.digest, "multi": multi},
        files=(path,) if path else (),
        review=None if path else review,
    )
