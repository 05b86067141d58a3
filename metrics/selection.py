"""Measures for extracts: which sentences a summary chose, and what they were worth."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, Literal

from audit.core.errors import AuditError, nearest
from audit.core.types import Case, Context, Documents, Failure, Input, Metric
from audit.metrics.comparison import Multi, ScorePart, comparing, lacking, overlap
from audit.plugins import metric_factory
from audit.text.language import function_words
from audit.text.sentences import sentences
from audit.text.tokens import words

SentenceMatch = Literal["exact", "nearest"]
SentenceKey = tuple[str, ...]
"""A sentence's words. Sentences that differ only in case, spacing or punctuation are equal."""


@metric_factory(version=1)
def co_selection(
    *, score: ScorePart = "f", match: SentenceMatch = "nearest", multi: Multi = "best"
) -> Metric:
    """Sentences that the candidate and a reference both chose."""

    def compare(candidate: Counter[SentenceKey], reference: Counter[SentenceKey]) -> float:
        shared = (candidate & reference).total()
        return overlap(
            score, shared=shared, candidate=candidate.total(), reference=reference.total()
        )

    def chosen(text: str, source: Documents) -> Counter[SentenceKey]:
        own = _split(text)
        return Counter(map(_source(source, False).stand_in, own) if source else own)

    def score_all(cases: Sequence[Case]) -> Iterator[float | Failure]:
        for case in cases:
            read = partial(chosen, source=case.source if match == "nearest" else ())
            yield from comparing(read, compare, multi=multi)([case])

    optional: frozenset[Input] = frozenset({"source"} if match == "nearest" else ())
    return Metric(
        score=score_all, reads=optional | {"references"}, optional=optional, worst=0.0, best=1.0
    )


@metric_factory(version=1)
def relative_utility(
    *, context: Context, utilities: str | None = None, match: SentenceMatch = "nearest"
) -> Metric:
    """The worth of the source sentences that the candidate chose, against the best choice."""
    column = utilities or next(
        (c for c in sorted(context.columns) if c.lower() == "utilities"), None
    )
    if column is not None and column not in context.columns:
        hint = nearest(column, context.columns) if context.columns else "It has no other columns."
        raise AuditError(f"the data has no column '{column}' for the utilities. {hint}")

    def score_one(case: Case) -> float | Failure:
        if not case.source or not (column or case.references):
            return lacking("references" if case.source else "source")
        if column is None:
            source = _source(case.source, False)
            judges = [source.utilities(reference) for reference in case.references]
        else:
            given = _given(case, column)
            if isinstance(given, Failure):
                return given
            source, judges = given
        return _relative_utility(case.candidate, source, judges, match)

    return Metric(
        score=partial(map, score_one),
        reads=frozenset({"source", "extra" if column else "references"}),
        worst=0.0,
        best=1.0,
        details={"utilities": column, "match": match},
    )


def _relative_utility(
    candidate: str,
    source: "_SentenceIndex",
    judges: Sequence[Sequence[float]],
    match: SentenceMatch,
) -> float:
    worth = [math.fsum(column) for column in zip(*judges, strict=True)]
    own = source.split(candidate)
    # A sentence that is chosen twice counts once, though it takes two places in the summary.
    chosen: dict[int, float] = {}
    for sentence in own:
        place, likeness = source.closest(sentence)
        if sentence in source.places or (likeness and match == "nearest"):
            chosen[place] = max(likeness, chosen.get(place, 0.0))
    best = math.fsum(heapq.nlargest(len(own), worth))
    return math.fsum(worth[p] * share for p, share in chosen.items()) / best if best else 0.0


def _given(case: Case, column: str) -> tuple["_SentenceIndex", list[list[float]]] | Failure:
    """Return the source in the units that the data's utilities count, and each judge's list."""
    value: Any = case.extra.get(column)
    judges = value if isinstance(value, list) and value and type(value[0]) is list else [value]
    for judge in judges:
        numbers = isinstance(judge, list) and all(isinstance(u, int | float) for u in judge)
        if not (numbers and all(0 <= u < 1e100 for u in judge) and len(judge) == len(judges[0])):
            return Failure(
                f"'{column}' must hold a number of 0 or more for each source sentence, "
                "or such a list for each judge"
            )
    for by_line in (True, False):
        source = _source(case.source, by_line)
        if len(source.sentences) == len(judges[0]):
            return source, judges
    return Failure(
        f"'{column}' has {len(judges[0])} utilities, but the source has {len(source.sentences)} "
        "sentences; give the source as a list of sentences, or a sentence a line"
    )


class _SentenceIndex:
    """A source's sentences, indexed by their content words."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.sentences = [tuple(words(text)) for text in texts]
        self.places = {s: place for place, s in reversed(list(enumerate(self.sentences)))}
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for place, sentence in enumerate(self.sentences):
            for word, weight in _unit_vector(sentence).items():
                self._postings[word].append((place, weight))
        self.closest = lru_cache(1024)(self._closest)
        self.utilities = lru_cache(16)(self._utilities)

    def split(self, text: str) -> list[SentenceKey]:
        """Return a text's sentences. Lines that copy the source's sentences are not split."""
        lines = [tuple(words(line)) for line in text.split("\n")]
        copied = all(line in self.places for line in lines if line)
        return [line for line in lines if line] if copied else _split(text)

    def stand_in(self, sentence: SentenceKey) -> SentenceKey:
        """Return the closest source sentence, or `sentence` if none shares a content word."""
        place, likeness = self.closest(sentence)
        return self.sentences[place] if likeness else sentence

    def _closest(self, sentence: SentenceKey) -> tuple[int, float]:
        if sentence in self.places:
            return self.places[sentence], 1.0
        return min(self._cosines(sentence).items(), key=lambda c: (-c[1], c[0]), default=(0, 0.0))

    def _utilities(self, reference: str) -> list[float]:
        """Return each sentence's cosine with the reference's sentence that is most like it."""
        best = [0.0] * len(self.sentences)
        for sentence in self.split(reference):
            for place, cosine in [*self._cosines(sentence).items(), self.closest(sentence)]:
                # Only the first of equal sentences can be chosen, so only it is worth anything.
                if cosine and self.places[self.sentences[place]] == place:
                    best[place] = max(best[place], cosine)
        return best

    def _cosines(self, sentence: SentenceKey) -> dict[int, float]:
        cosines: dict[int, float] = defaultdict(float)
        for word, weight in _unit_vector(sentence).items():
            for place, other in self._postings.get(word, ()):
                cosines[place] += weight * other
        return {place: min(1.0, cosine) for place, cosine in cosines.items()}


@lru_cache(maxsize=8)
def _source(documents: Documents, by_line: bool) -> _SentenceIndex:
    if by_line:
        return _SentenceIndex(
            [line for text in documents for line in text.split("\n") if line.strip()]
        )
    return _SentenceIndex([sentence for text in documents for sentence in sentences(text)])


def _split(text: str) -> list[SentenceKey]:
    return [found for sentence in sentences(text) if (found := tuple(words(sentence)))]


def _unit_vector(sentence: SentenceKey) -> dict[str, float]:
    common = function_words()
    counts = Counter(word for word in sentence if word not in common)
    norm = math.hypot(*counts.values())
    return {word: count / norm for word, count in counts.items()}
