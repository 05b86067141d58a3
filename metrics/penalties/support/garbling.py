"""Finding a text whose words are the source's, but are not joined into any statement.

Such a text has no false name or number to charge. It shows at its joints, the pairs of neighbours
that the source lacks. Three weak signs there are added up, each beyond the references' own rate.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from audit.core.types import Case, Span
from audit.metrics.penalties.classes import ClassedWord, between, context, find_units, is_cased
from audit.metrics.penalties.usage import usage_of
from audit.metrics.penalties.words import SourceWords, Tokenized, read, read_references, read_source

# The signs are counted in about their standard deviations. This much of their sum is chance.
_CHANCE = 4.2
_WEIGHT = 0.2
_MOST_COST = 1.0
# Dropping a word is also how a writer shortens a sentence, so that sign counts for less.
_HOLE_WEIGHT = 0.5
_LONGEST_HOLE = 2
# With more joints than this, a mere difference of style would pass for evidence.
_MOST_JOINTS = 80
# References with fewer joints, such as bare answers, do not show what is usual.
_LEAST_JOINTS = 20
# The weight, in occurrences, that a shorter context has in the estimate for a longer one.
_PAIR_PRIOR, _TRIPLE_PRIOR = 5, 15
_MARKED = 1.0
_SENTENCES_KEPT = 2_000


class _Signs(NamedTuple):
    """Sums over the joints of a sentence or of some texts."""

    joints: float = 0
    holes: float = 0
    """The joints where a word or two have been dropped from a phrase of the source."""
    misfit: float = 0
    """How strongly the words avoid each other's class in the source, in nats."""
    triples: float = 0
    surprise: float = 0
    """How much rarer than chance the triples of classes around the joints are, in nats."""


_Joints = tuple[_Signs, list[tuple[ClassedWord, ClassedWord]]]
"""A sentence's signs, and the joints that are worth a mark."""


class _JointReader:
    """Measures joints against one source."""

    def __init__(self, source: SourceWords) -> None:
        self._usage = usage_of(source)
        self._holes: set[tuple[str, ...]] = set()
        self._triples: Counter[tuple[str, str, str]] = Counter()
        self._seen: dict[object, _Joints] = {}
        uses: Counter[tuple[str, str]] = Counter()
        for document in source.documents:
            cased = is_cased(document)
            for sentence in document.sentences:
                units = find_units(document, sentence, cased=cased)
                words, kinds = [unit.word for unit in units], [unit.kind for unit in units]
                uses.update(zip(words, kinds, strict=True))
                self._triples.update(zip(kinds, kinds[1:], kinds[2:], strict=False))
                gap = [""] * len(words)
                for step in range(2, _LONGEST_HOLE + 2):
                    self._holes.update(zip(words, words[1:], gap, words[step + 1 :], strict=False))
                    self._holes.update(
                        zip(words[1:], gap, words[step + 1 :], words[step + 2 :], strict=False)
                    )
        self._usual_class = dict(use for use, _ in reversed(uses.most_common()))

    def sentences(self, text: Tokenized) -> Iterator[tuple[int, _Joints]]:
        """Yield where each sentence starts, and its joints. An item's texts share sentences."""
        if len(self._seen) > _SENTENCES_KEPT:
            self._seen.clear()
        cased = is_cased(text)
        for sentence in text.sentences:
            if (key := (cased, context(text, sentence))) not in self._usage.copied:
                if key not in self._seen:
                    self._seen[key] = self._joints(find_units(text, sentence, cased=cased))
                yield sentence.start, self._seen[key]

    def _joints(self, units: Sequence[ClassedWord]) -> _Joints:
        # The source says what is a name, or capitals could make any words pass for one long name.
        units = [
            replace(u, kind=self._usual_class.get(u.word, u.kind)) if u.kind == "name" else u
            for u in units
        ]
        words, known = [*(unit.word for unit in units), "."], self._usage.pairs
        places = [n for n in range(len(units) - 1) if (words[n], words[n + 1]) not in known]
        holes, misfit, marked = 0, 0.0, []
        for n in places:
            left, right = words[n], words[n + 1]
            around = (words[n - 1], left, "", right), (left, "", right, words[n + 2])
            is_hole = not self._holes.isdisjoint(around)
            odd = self._usage.misfit(units[n], units[n + 1])
            holes, misfit = holes + is_hole, misfit + odd
            if is_hole or odd > _MARKED:
                marked.append((units[n], units[n + 1]))
        starts = {*places, *(n - 1 for n in places)} - {-1, len(units) - 2}
        surprise = math.fsum(self._surprise(*(u.kind for u in units[n : n + 3])) for n in starts)
        return _Signs(len(places), holes, misfit, len(starts), surprise), marked

    def _surprise(self, first: str, second: str, third: str) -> float:
        """Return how much less often the third class follows the other two than it occurs."""
        classes, pairs = self._usage.classes, self._usage.class_class
        anywhere = (classes.get(third, 0) + 0.5) / (self._usage.size + 25)
        after_one = pairs.get((second, third), 0) + _PAIR_PRIOR * anywhere
        after_one /= classes.get(second, 0) + _PAIR_PRIOR
        after_two = self._triples.get((first, second, third), 0) + _TRIPLE_PRIOR * after_one
        after_two /= pairs.get((first, second), 0) + _TRIPLE_PRIOR
        return math.log(anywhere / after_two)


_reader = lru_cache(maxsize=4)(_JointReader)


def garbling(case: Case) -> tuple[float, list[Span]]:
    """Return the cost of an English text whose joints are far odder than its references'."""
    references = read_references(case.references, True)
    if sum(map(len, references)) < _LEAST_JOINTS:
        return 0.0, []
    if not (source := read_source(case.source, True)).documents:
        return 0.0, []
    reader, words = _reader(source), read(case.candidate, True)
    usual, own = _total(reader, references), _total(reader, (words,))
    if usual.joints < _LEAST_JOINTS:
        return 0.0, []
    # The added counts keep a few joints from giving a large figure.
    holes = own.joints * (usual.holes + 1) / (usual.joints + 20)
    misfit = own.joints * usual.misfit / (usual.joints + 10)
    surprise = own.triples * usual.surprise / (usual.triples + 10)
    oddness = (
        _HOLE_WEIGHT * (own.holes - holes) / math.sqrt(holes + 1)
        + (own.misfit - misfit) / math.sqrt(own.joints + 5)
        + (own.surprise - surprise) / math.sqrt(own.triples + 5)
    ) * math.sqrt(_MOST_JOINTS / max(own.joints, _MOST_JOINTS))
    if oddness <= _CHANCE:
        return 0.0, []
    marked = (
        between(start, *pair) for start, found in reader.sentences(words) for pair in found[1]
    )
    spans = words.mark(marked, "the source does not join words in this way")
    return min(_MOST_COST, _WEIGHT * (oddness - _CHANCE)), spans


@lru_cache(maxsize=16)
def _total(reader: _JointReader, texts: Iterable[Tokenized]) -> _Signs:
    found = (signs for text in texts for _, (signs, _) in reader.sentences(text))
    return _Signs(*map(math.fsum, zip(*found, strict=True)))
