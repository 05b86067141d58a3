"""Whether a text's sentences are in a better order than chance would give them."""

import math
from dataclasses import dataclass

import numpy as np

from audit.metrics.penalties.alignment import FloatArray, align
from audit.metrics.penalties.mentions import full_names, introductions, mentions
from audit.metrics.penalties.source import SourceWords
from audit.metrics.penalties.terms import Term
from audit.metrics.penalties.words import Tokenized
from audit.types import Span

_MOST_SENTENCES = 60

# The log odds that each cue gives, rounded from a logistic fit of written against shuffled orders.
_OPENS_REFERENCES = 2.3
_OPENS_LONG = 1.4
_OPENS_WITH_PRONOUN = -2.3
_OPENS_LOOKING_BACK = -1.0
_REFERENCE_ORDER = 1.9
_SOURCE_ORDER = 1.9
_DOCUMENT_ORDER = 1.0
_INTRODUCED_FIRST = 0.6
_FULL_NAME_FIRST = 0.8
_SAME_DOCUMENT = 1.7
_FOLLOWS_IN_SOURCE = 1.1


@dataclass(frozen=True, slots=True)
class _OrderCues:
    """An order's score is the sum of these. Each part has mean 0 over all orders."""

    opens: FloatArray
    """For the sentence that comes first."""
    before: FloatArray
    """For each pair in which the row's sentence comes anywhere before the column's."""
    adjacent: FloatArray
    """For each pair in which the row's sentence comes right before the column's."""

    def score(self) -> float:
        """Return the score of the order as written."""
        return float(self.opens[0] + np.triu(self.before).sum() + self.adjacent.trace(1))

    def spread(self) -> float:
        """Return the score's deviation over all orders, as if `adjacent` were independent."""
        n, rows = len(self.opens), self.before.sum(axis=1)
        first = (self.opens @ self.opens + 2 * self.opens @ rows) / n
        pairs = ((self.before**2).sum() / 2 + rows @ rows) / 3
        return math.sqrt(max(0.0, first + pairs + (self.adjacent**2).sum() / n))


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
    evidence = _evidence(words, sentences, source, references)
    spread = evidence.spread()
    reach = math.sqrt(1 - 1 / n) * min(1.0, 0.4 + 0.15 * n)
    goal = margin * reach * spread if references or source.documents else 0.0
    # Dividing by at least 1 keeps the charge small when the cues are weak. Rounding hides the last
    # digits, which vary with the linear algebra library.
    shortfall = round((goal - evidence.score()) / max(1.0, spread), 8)
    value = 1 - min(cost, slope * max(0.0, shortfall))
    spans = _misplaced(words, sentences, evidence) if value < 1 else []
    return Term(value, spans, {"order shortfall": shortfall})


def _evidence(
    words: Tokenized, sentences: list[range], source: SourceWords, references: tuple[Tokenized, ...]
) -> _OrderCues:
    n = len(sentences)
    bags = [words.content(sentence) for sentence in sentences]
    opens = _OPENS_LONG * np.log([len(sentence) for sentence in sentences])
    before, adjacent = np.zeros((n, n)), np.zeros((n, n))
    if references:
        found = align(bags, references, sharpness=2, floor=0.03)
        opens += _OPENS_REFERENCES * found.opens
        before += _REFERENCE_ORDER / n * found.before
    if source.documents:
        found = align(bags, source.documents, sharpness=3, floor=0.01)
        before += (_SOURCE_ORDER * found.before + _DOCUMENT_ORDER * found.earlier_document) / n
        adjacent += _SAME_DOCUMENT * found.same_document + _FOLLOWS_IN_SOURCE * found.follows_on
    if words.english:
        cues = [mentions(words, sentence) for sentence in sentences]
        opens += [
            _OPENS_WITH_PRONOUN * cue.pronoun_first + _OPENS_LOOKING_BACK * cue.looks_back
            for cue in cues
        ]
        introduces, in_full = np.array(introductions(cues)), np.array(full_names(cues))
        leads = (_INTRODUCED_FIRST * introduces + _FULL_NAME_FIRST * in_full) / math.sqrt(n)
        before += leads - leads.T
    adjacent -= (adjacent.sum() - adjacent.trace()) / (n * (n - 1))
    np.fill_diagonal(adjacent, 0)
    return _OrderCues(opens - opens.mean(), before, adjacent)


def _misplaced(words: Tokenized, sentences: list[range], evidence: _OrderCues) -> list[Span]:
    """Mark the sentence that would gain most by moving to the front."""
    gains = np.tril(evidence.before).sum(axis=1) * 2 + evidence.opens - evidence.opens[0]
    late = 1 + int(gains[1:].round(8).argmax())
    spans = words.mark(sentences[:1], "a weak opening") if evidence.opens[0] < 0 else []
    return spans + words.mark([sentences[late]], "may belong earlier")
