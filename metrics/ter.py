"""Translation edit rate, by sacrebleu."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.metadata import version
from typing import Any

from audit.core.types import Case, Context, Failure, Metric
from audit.metrics.comparison import lacking
from audit.metrics.languages import language_of
from audit.metrics.tokenizers import is_unspaced
from audit.plugins import metric_factory

# sacrebleu's search for shifts takes minutes beyond this.
_MOST_WORDS = 1_500


@metric_factory(version=1)
def ter(
    *,
    context: Context | None = None,
    normalized: bool | None = None,
    asian_support: bool | None = None,
    no_punct: bool = False,
    case_sensitive: bool = False,
) -> Metric:
    """Word edits and shifts that turn the candidate into a reference, per 100 of its words."""
    from sacrebleu.metrics.ter import TER

    asian = language_of(context) in ("zh", "ja")
    options: dict[str, Any] = {
        "normalized": asian if normalized is None else normalized,
        "asian_support": asian if asian_support is None else asian_support,
        "no_punct": no_punct,
        "case_sensitive": case_sensitive,
    }
    tokenizer = TER(**options).tokenizer

    def read(text: str) -> tuple[str, ...]:
        return tuple(tokenizer(text.rstrip()).split())

    def score(cases: Sequence[Case]) -> Iterator[float | Failure]:
        # The folds of one item compare a text with the same references.
        edits = lru_cache(256)(_edits)
        for case in cases:
            # sacrebleu tokenises a reference twice, and the second pass can split it further.
            references = [read(" ".join(read(text))) for text in case.references]
            if not references:
                yield lacking("references")
                continue
            candidate = read(case.candidate)
            length = sum(map(len, references)) / len(references)
            # A reference that cannot bring the rate under the cap needs no search.
            near = [words for words in references if _fewest_edits(candidate, words) < length]
            if not near:
                yield 100.0 if candidate or length else 0.0
            elif max(map(len, [candidate, *near])) > _MOST_WORDS:
                yield Failure(f"TER compares texts of up to {_MOST_WORDS:,} words")
            else:
                yield min(100.0, 100 * (min(edits(candidate, words) for words in near) / length))

    def review(texts: Sequence[str]) -> list[str]:
        if (options["normalized"] and options["asian_support"]) or not is_unspaced(texts):
            return []
        return [
            "TER does not split these texts into words, so near matches score too badly. For "
            "Chinese or Japanese, set 'language:' in the suite, or 'normalized: true' and "
            "'asian_support: true' in its entry."
        ]

    return Metric(
        score=score,
        higher_is_better=False,
        worst=100.0,
        best=0.0,
        details=options | {"sacrebleu": version("sacrebleu")},
        review=review,
    )


def _edits(candidate: tuple[str, ...], reference: tuple[str, ...]) -> int:
    from sacrebleu.metrics.lib_ter import translation_edit_rate

    return translation_edit_rate(list(candidate), list(reference))[0]


def _fewest_edits(candidate: Sequence[str], reference: Sequence[str]) -> int:
    """Return the edits that would remain if shifts were free."""
    shared = (Counter(candidate) & Counter(reference)).total()
    return max(len(candidate), len(reference)) - shared
