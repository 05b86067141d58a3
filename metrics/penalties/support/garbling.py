"""Finding a text whose words are the source's, but are not joined into any statement.

Such a text has no false name or number to charge. It shows at its joints, the pairs of neighbours
that the source lacks. Three weak signs there are added up, each beyond the references' own rate.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from audit.core.types import Case, Span
from audit.metrics.penalties.classes import NAME, STOP, units_of
from audit.metrics.penalties.usage import KINDS, Keys, Usage, new_pairs, tally, usage_of
from audit.metrics.penalties.words import Integers, Tokenized, read, read_references, read_source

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


class _Signs(NamedTuple):
    """Sums over the joints of some texts."""

    joints: float = 0
    holes: float = 0
    """The joints where a word or two have been dropped from a phrase of the source."""
    misfit: float = 0
    """How strongly the words avoid each other's class in the source, in nats."""
    triples: float = 0
    surprise: float = 0
    """How much rarer than chance the triples of classes around the joints are, in nats."""


class _JointReader:
    """Measures joints against one source."""

    def __init__(self, usage: Usage) -> None:
        self._usage, rows, kinds = usage, usage.rows, usage.kinds
        stops, before, after = (kinds == STOP).cumsum(), [], []
        for step in range(2, _LONGEST_HOLE + 2):
            # A hole lies between the units n and n + step, within one sentence.
            n = np.flatnonzero(stops[step - 1 : -1] == stops[:-step])
            inner = n[kinds[n] != STOP]
            before.append(self._key(rows[inner - 1], rows[inner], rows[inner + step]))
            inner = inner[kinds[inner + step] != STOP]
            after.append(self._key(rows[inner], rows[inner + step], rows[inner + step + 1]))
        self._before, self._after = Keys(np.concatenate(before)), Keys(np.concatenate(after))
        # Each word's commonest class. Of two that tie, it is the one that the source has first.
        uses, first, counts = np.unique(rows * KINDS + kinds, return_index=True, return_counts=True)
        uses = uses[np.lexsort((-first, counts))]
        self._usual_class = np.full(usage.height, NAME)
        self._usual_class[uses // KINDS] = uses % KINDS
        # How much less often each class follows two others than it occurs.
        n = np.flatnonzero(kinds[1:-1] != STOP)
        triples = tally(kinds[n] * KINDS + kinds[n + 1], kinds[n + 2], KINDS**2)
        classes, pairs = usage.classes, usage.class_class
        anywhere = (classes + 0.5) / (usage.size + 25)
        after_one = (pairs + _PAIR_PRIOR * anywhere) / (classes[:, None] + _PAIR_PRIOR)
        after_two = triples.reshape(KINDS, KINDS, KINDS) + _TRIPLE_PRIOR * after_one
        self._surprise = np.log(anywhere * (pairs[:, :, None] + _TRIPLE_PRIOR) / after_two)

    def _key(self, first: Integers, second: Integers, third: Integers) -> Integers:
        return (first * self._usage.height + second) * self._usage.height + third

    def joints(self, text: Tokenized) -> tuple[_Signs, Integers]:
        """Return a text's signs, and the first unit of each joint that is worth a mark."""
        units, rows, at, _ = new_pairs(text, self._usage)
        # The source says what is a name, or capitals could make any words pass for one long name.
        kinds = np.where(units.kinds == NAME, self._usual_class[rows], units.kinds)
        left, right, beyond = rows[at], rows[at + 1], rows.take(at + 2, mode="clip")
        holes = self._before.has(self._key(rows[at - 1], left, right))
        holes |= self._after.has(self._key(left, right, beyond))
        odd = self._usage.misfits(rows, kinds, at)
        middle = np.zeros(len(kinds), bool)
        middle[at] = middle[at + 1] = True
        n = np.flatnonzero(middle & (kinds != STOP))
        surprise = self._surprise[kinds[n - 1], kinds[n], kinds[n + 1]].sum()
        signs = _Signs(len(at), int(holes.sum()), float(odd.sum()), len(n), float(surprise))
        return signs, at[holes | (odd > _MARKED)]


_reader = lru_cache(maxsize=4)(_JointReader)
_joints = lru_cache(maxsize=32)(_JointReader.joints)


def garbling(case: Case) -> tuple[float, list[Span]]:
    """Return the cost of an English text whose joints are far odder than its references'."""
    references = read_references(case.references, True)
    if sum(map(len, references)) < _LEAST_JOINTS:
        return 0.0, []
    if not (source := read_source(case.source, True)).documents:
        return 0.0, []
    reader, words = _reader(usage_of(source)), read(case.candidate, True)
    usual = _Signs(*map(sum, zip(*(_joints(reader, each)[0] for each in references), strict=True)))
    if usual.joints < _LEAST_JOINTS:
        return 0.0, []
    own, marked = _joints(reader, words)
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
    spans = words.mark(
        map(units_of(words).pair, marked), "the source does not join words in this way"
    )
    return min(_MOST_COST, _WEIGHT * (oddness - _CHANCE)), spans
