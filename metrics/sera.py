"""Cohan and Goharian's SERA: two texts are alike if a search finds the same documents for both."""

import hashlib
import json
import math
from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from annotated_types import Ge, MinLen

from audit.core.errors import AuditError
from audit.core.types import Context, Metric
from audit.metrics.comparison import Multi, comparing
from audit.metrics.languages import TermReader, language_of
from audit.plugins import metric_factory
from audit.text.tokens import has_words

Ranks = dict[int, int]
"""The rank of each document that a query finds, by the document's number."""


@metric_factory(version=1)
def sera(
    *,
    context: Context,
    index: Annotated[str, MinLen(1)] | None = None,
    k: Annotated[int, Ge(1)] = 5,
    discount: bool = False,
    multi: Multi = "average",
    stem: bool = True,
    stopwords: bool = True,
) -> Metric:
    """Overlap of the documents that a search finds for the candidate and for a reference."""
    if index:
        texts = _folder_texts(context.locate(index))
    else:
        texts = [text for source in context.sources() for text in source] if context.sources else []
    # Sorted, so that the order of the rows decides neither a tie nor the signature.
    documents = sorted(set(filter(has_words, texts)))
    if not documents:
        where = f"the folder '{index}' holds no text" if index else "there are no sources"
        raise AuditError(
            f"SERA needs documents to search, and {where}. Set 'index' to a folder of text files."
        )
    terms = TermReader(language=language_of(context), stem=stem, stopwords=stopwords)
    search = _searcher(documents, terms, k)

    def compare(candidate: Ranks, reference: Ranks) -> float:
        gaps = [abs(candidate[d] - reference[d]) for d in candidate.keys() & reference.keys()]
        credit = math.fsum(1 / math.log2(gap + 2) for gap in gaps) if discount else len(gaps)
        return credit / max(len(candidate), len(reference), 1)

    def review(honest: Sequence[str]) -> list[str]:
        warnings = terms.review(honest, metric="SERA")
        if len(documents) <= 2 * k:
            warnings += [
                f"SERA takes the top {k} of only {len(documents)} documents, so unrelated texts "
                "find the same ones. Lower 'k', or set 'index' to a larger folder."
            ]
        return warnings

    return Metric(
        score=comparing(search, compare, multi=multi),
        worst=0.0,
        best=1.0,
        details={
            "index": hashlib.sha256(json.dumps(documents).encode()).hexdigest()[:16],
            "k": k,
            "discount": discount,
            "multi": multi,
            "bm25s": version("bm25s"),
            **terms.details,
        },
        # A worker has neither the whole corpus nor, on a cluster, the folder.
        portable=False,
        review=review,
    )


def _folder_texts(folder: Path) -> list[str]:
    from audit.data import read_text
    from audit.data.folders import walk

    if not folder.is_dir():
        raise AuditError(f"'index' must be a folder of text files, and {folder} is no folder.")
    return [read_text(path).strip() for path in walk(folder) if path.is_file()]


def _searcher(documents: list[str], terms: TermReader, k: int) -> Callable[[str], Ranks]:
    @cache
    def engine() -> Any:
        import bm25s

        bags = list(map(terms, documents))
        if not any(bags):
            return None
        built = bm25s.BM25(dtype="float64", auto_compile=False)
        built.index(bags, show_progress=False)
        return built

    def search(text: str) -> Ranks:
        # Sorted, so that the order of the words cannot change a sum's last digit.
        query = sorted(terms(text))
        if not query or engine() is None:
            return {}
        scores = engine().get_scores(query)
        best = (-scores).argsort(kind="stable")[:k]
        return {int(found): rank for rank, found in enumerate(best) if scores[found] > 0}

    return search
