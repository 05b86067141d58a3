"""Whether a text's sentences are in a better order than chance would give them."""

import math
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from audit.metrics.penalties.alignment import Bags, FloatArray, align
from audit.metrics.penalties.mentions import full_names, introductions, mentions
from audit.metrics.penalties.source import SourceWords
from audit.metrics.penalties.terms import Term
from audit.metrics.penalties.words import Tokenized, for_all_folds
from audit.types import Span

_MOST_SENTENCES = 60


class OrderWeights(NamedTuple):
    """The log odds that each cue gives. benchmarks/fit_order.py fits such weights."""

    opens_references: float = 2.3
    opens_long: float = 1.4
    opens_with_pronoun: float = -2.3
    opens_looking_back: float = -1.0
    reference_order: float = 1.9
    source_order: float = 1.9
    document_order: float = 1.0
    introduced_first: float = 0.6
    full_name_first: float = 0.8
    same_document: float = 1.7
    follows_in_source: float = 1.1


@dataclass(frozen=True, slots=True)
class OrderCues:
    """An order's score is the sum of these. Each part has mean 0 over all orders."""

    opens: FloatArray
    """For the sentence that comes first."""
    before: FloatArray
    """For each pair in which the row's sentence comes anywhere before the column's."""
    adjacent: FloatArray
    """For each pair in which the row's sentence comes right before the column's."""

    def score(self) -> float:
        """Return the score of the order as written."""
        pairs = np.vdot(self.before, _upper(len(self.opens)))
        return float(self.opens[0] + pairs + self.adjacent.trace(1))

    def spread(self) -> float:
        """Return the score's deviation over all orders, as if `adjacent` were independent."""
        n, rows = len(self.opens), self.before.sum(axis=1)
        first = (self.opens @ self.opens + 2 * self.opens @ rows) / n
        pairs = (np.vdot(self.before, self.before) / 2 + rows @ rows) / 3
        return math.sqrt(max(0.0, first + pairs + np.vdot(self.adjacent, self.adjacent) / n))


def order_term(
    words: Tokenized,
    source: SourceWords,
    references: tuple[Tokenized, ...],
    *,
    margin: float,
    slope: float,
    cost: float,
) -> Term:
    """Charge `slope` for each standard deviation by which the order falls short, up to `cost`.

    The written order should beat the mean of all orders by `margin` standard deviations. A text of
    few sentences cannot, so its margin is smaller. With no source or references the margin is 0.
    """
    sentences = words.sentences[:_MOST_SENTENCES]
    n = len(sentences)
    if n < 2 or not cost:
        return Term()
    evidence = order_cues(words, sentences, source, references, OrderWeights())
    spread = evidence.spread()
    reach = math.sqrt(1 - 1 / n) * min(1.0, 0.4 + 0.15 * n)
    goal = margin * reach * spread if references or source.documents else 0.0
    # Dividing by at least 1 keeps the charge small when the cues are weak. Rounding hides the last
    # digits, which vary with the linear algebra library.
    shortfall = round((goal - evidence.score()) / max(1.0, spread), 8)
    value = 1 - min(cost, slope * max(0.0, shortfall))
    spans = _misplaced(words, sentences, evidence) if value < 1 else []
    return Term(value, spans, {"order shortfall": shortfall})


def order_cues(
    words: Tokenized,
    sentences: list[range],
    source: SourceWords,
    references: tuple[Tokenized, ...],
    weights: OrderWeights,
) -> OrderCues:
    """Return the evidence for every order of these sentences. It is linear in the weights."""
    n = len(sentences)
    bags, own = _own_cues(words, tuple(sentences), source, weights)
    opens, before = own.opens, own.before
    if references:
        their_opens, their_before = _reference_cues(bags, references, weights)
        opens, before = opens + their_opens, before + their_before
    return OrderCues(opens - opens.sum() / n, before, own.adjacent)


@for_all_folds
def _own_cues(
    words: Tokenized, sentences: tuple[range, ...], source: SourceWords, weights: OrderWeights
) -> tuple[Bags, OrderCues]:
    """Return the sentences' content words, and the cues that need no reference."""
    n = len(sentences)
    bags = tuple(map(words.content, sentences))
    opens = [weights.opens_long * math.log(len(sentence)) for sentence in sentences]
    before, adjacent = _source_cues(bags, source, weights)
    if words.english:
        cues = [mentions(words, sentence) for sentence in sentences]
        for i, cue in enumerate(cues):
            opens[i] += weights.opens_with_pronoun * cue.pronoun_first
            opens[i] += weights.opens_looking_back * cue.looks_back
        introduces, in_full = np.array(introductions(cues)), np.array(full_names(cues))
        leads = weights.introduced_first * introduces + weights.full_name_first * in_full
        before = before + (leads - leads.T) / math.sqrt(n)
    return bags, OrderCues(np.array(opens), before, adjacent)


@lru_cache(maxsize=64)
def _reference_cues(
    bags: Bags, references: tuple[Tokenized, ...], weights: OrderWeights
) -> tuple[FloatArray, FloatArray]:
    """Return `opens` and `before`."""
    found = align(bags, references, sharpness=2, floor=0.03)
    opens = weights.opens_references * found.opens
    return opens, weights.reference_order / len(bags) * found.before


@lru_cache(maxsize=16)
def _source_cues(
    bags: Bags, source: SourceWords, weights: OrderWeights
) -> tuple[FloatArray, FloatArray]:
    """Return `before` and `adjacent`. Twins that differ in stop words alone have the same."""
    n = len(bags)
    if not source.documents:
        return np.zeros((n, n)), np.zeros((n, n))
    found = align(bags, source.documents, sharpness=3, floor=0.01)
    before = weights.source_order * found.before + weights.document_order * found.earlier_document
    adjacent = weights.same_document * found.same_document
    adjacent += weights.follows_in_source * found.follows_on
    adjacent -= (adjacent.sum() - adjacent.trace()) / (n * (n - 1))
    adjacent.flat[:: n + 1] = 0
    return before / n, adjacent


@cache
def _upper(n: int) -> FloatArray:
    """Return ones on and above the diagonal."""
    return np.triu(np.ones((n, n)))


def _misplaced(words: Tokenized, sentences: list[range], evidence: OrderCues) -> list[Span]:
    """Mark the sentence that would gain most by moving to the front."""
    passed = (evidence.before * _upper(len(sentences)).T).sum(axis=1)
    gains = passed * 2 + evidence.opens - evidence.opens[0]
    late = 1 + int(gains[1:].round(8).argmax())
    spans = words.mark(sentences[:1], "a weak opening") if evidence.opens[0] < 0 else []
    return spans + words.mark([sentences[late]], "may belong earlier")
