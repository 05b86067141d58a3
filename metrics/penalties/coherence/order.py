"""Whether a text's sentences are in a better order than chance would give them."""

import math
from typing import NamedTuple

import numpy as np

from audit.core.helpers.kernels import kernel
from audit.core.types import Span
from audit.metrics.penalties.coherence.alignment import align
from audit.metrics.penalties.coherence.bags import Bags, FloatArray, bags_of
from audit.metrics.penalties.coherence.mentions import full_names, introductions, mentions
from audit.metrics.penalties.terms import Term
from audit.metrics.penalties.words import SourceWords, Tokenized, for_all_folds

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


_WEIGHTS = OrderWeights()


class OrderCues(NamedTuple):
    """An order's score is the sum of these, each less its mean over all orders."""

    opens: FloatArray
    """For the sentence that comes first."""
    before: FloatArray
    """For each pair in which the row's sentence comes anywhere before the column's."""
    adjacent: FloatArray
    """For each pair in which the row's sentence comes right before the column's."""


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
    sentences = words.statements[:_MOST_SENTENCES]
    n = len(sentences)
    if n < 2 or not cost or any(words.tokens == each.tokens for each in references):
        return Term()
    evidence = order_cues(words, sentences, source, references, _WEIGHTS)
    score, spread = order_score(*evidence)
    reach = math.sqrt(1 - 1 / n) * min(1.0, 0.4 + 0.15 * n)
    goal = margin * reach * spread if references or source.documents else 0.0
    # Dividing by at least 1 keeps the charge small when the cues are weak. Rounding hides the last
    # digits, which vary with the linear algebra library.
    shortfall = round((goal - score) / max(1.0, spread), 8)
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
    bags, own = _own_cues(words, tuple(sentences), source, weights)
    if not references:
        return own
    found = align(bags, references, sharpness=2, floor=0.03)
    opens = own.opens + weights.opens_references * found.opens
    before = own.before + weights.reference_order / len(sentences) * found.before
    return OrderCues(opens, before, own.adjacent)


@for_all_folds
def _own_cues(
    words: Tokenized, sentences: tuple[range, ...], source: SourceWords, weights: OrderWeights
) -> tuple[Bags, OrderCues]:
    """Return the sentences' content words, and the cues that need no reference."""
    n, bags = len(sentences), bags_of(words, sentences)
    opens = [weights.opens_long * math.log(len(sentence)) for sentence in sentences]
    before, adjacent = np.zeros((n, n)), np.zeros((n, n))
    if words.english:
        cues = [mentions(words, sentence) for sentence in sentences]
        for i, cue in enumerate(cues):
            opens[i] += weights.opens_with_pronoun * cue.pronoun_first
            opens[i] += weights.opens_looking_back * cue.looks_back
        before = weights.introduced_first * np.fromiter(introductions(cues), bool).reshape(n, n)
        for pair in full_names(cues):
            before[pair] += weights.full_name_first
        before = (before - before.T) / math.sqrt(n)
    if source.documents:
        found = align(bags, source.documents, sharpness=3, floor=0.01)
        before += weights.source_order / n * found.before
        before += weights.document_order / n * found.earlier_document
        adjacent = weights.same_document * found.same_document
        adjacent += weights.follows_in_source * found.follows_on
    return bags, OrderCues(np.array(opens), before, adjacent)


@kernel
def order_score(opens: FloatArray, before: FloatArray, adjacent: FloatArray) -> tuple[float, float]:
    """Return the written order's score, and the score's deviation over all orders.

    The deviation treats `adjacent` as independent of the other cues.
    """
    n = len(opens)
    usual_opening = usual_link = 0.0
    for i in range(n):
        usual_opening += opens[i] / n
        for j in range(n):
            usual_link += adjacent[i, j] / (n * (n - 1)) if i != j else 0.0
    score, variance = opens[0] - usual_opening, 0.0
    for i in range(n):
        opening, row = opens[i] - usual_opening, 0.0
        for j in range(n):
            link = adjacent[i, j] - usual_link if i != j else 0.0
            score += (before[i, j] if j > i else 0.0) + (link if j == i + 1 else 0.0)
            row += before[i, j]
            variance += before[i, j] ** 2 / 6 + link**2 / n
        variance += opening * (opening + 2 * row) / n + row**2 / 3
    return score, math.sqrt(max(0.0, variance))


def _misplaced(words: Tokenized, sentences: list[range], evidence: OrderCues) -> list[Span]:
    """Mark the sentence that would gain most by moving to the front."""
    opens, before = evidence.opens.tolist(), evidence.before.tolist()
    late = max(range(1, len(opens)), key=lambda i: round(2 * sum(before[i][:i]) + opens[i], 8))
    weak = round(opens[0] - sum(opens) / len(opens), 8) < 0
    spans = words.mark(sentences[:1], "a weak opening") if weak else []
    return spans + words.mark([sentences[late]], "may belong earlier")
