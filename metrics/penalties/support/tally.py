"""Adding up a text's findings, as the share of its score that each kind costs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import itemgetter

from audit.core.types import Span
from audit.metrics.penalties.support.checks import Charge
from audit.metrics.penalties.terms import MOST_SPANS

# The weights are the costs in a text of this many units, which is about 50 words.
_USUAL_UNITS = 30
# Each kind of finding, with the term that it counts under and its weight.
_FACTS = {
    "new name": ("names", 0.022),
    "new number": ("numbers and dates", 0.1),
    "other number": ("numbers and dates", 0.09),
    # Writers often work a date out, as from "on Tuesday", so a date costs less than a number.
    "new date": ("numbers and dates", 0.06),
    "other date": ("numbers and dates", 0.04),
    "added negation": ("negation", 0.047),
    "dropped negation": ("negation", 0.035),
    "roles": ("who did what", 0.03),
    "unnamed": ("who did what", 0.025),
    "gender": ("pronoun gender", 0.03),
}
# An honest paraphrase has many of these, so each one costs less than the one before.
_WORDS = {
    "new word": ("new words", 0.004),
    "other name": ("names", 0.01),
    "stray name": ("words apart", 0.004),
    "apart": ("words apart", 0.001),
    "wording": ("words apart", 0.0005),
}
# Beyond this share of words that the source lacks, a text is about something else.
_MOST_NEW = 0.7
_UNRELATED = 0.7
# A slight finding of these kinds is common in honest text, and is not worth a mark.
_FAINT_KINDS = ("apart", "other name")
_FAINTEST_MARK = 0.5
_WORD_TERMS = frozenset(term for term, _ in _WORDS.values())
TERMS = _WORD_TERMS.union(term for term, _ in _FACTS.values())


def costs(charges: Iterable[Charge], *, units: int) -> dict[str, float]:
    """Return the cost of each term. A finding costs less in a longer text."""
    amounts: dict[str, float] = dict.fromkeys([*_FACTS, *_WORDS], 0.0)
    for charge in charges:
        amounts[charge.kind] += charge.amount
    terms: dict[str, float] = defaultdict(float)
    for kind, (term, weight) in _FACTS.items():
        terms[term] += weight * amounts[kind] * math.sqrt(_USUAL_UNITS / max(units, 5))
    for kind, (term, weight) in _WORDS.items():
        terms[term] += weight * math.log1p(amounts[kind]) * _USUAL_UNITS / max(units, 15)
    return dict(terms)


def beyond(own: dict[str, float], references: Sequence[dict[str, float]]) -> dict[str, float]:
    """Charge for new and rearranged words only as far as they exceed the references' own."""
    usual = {t: math.fsum([each[t] for each in references]) / len(references) for t in _WORD_TERMS}
    return {term: max(0.0, cost - usual.get(term, 0.0)) for term, cost in own.items()}


def unrelated_cost(charges: Iterable[Charge], *, claimed: int) -> float:
    """Return the cost of a text that is nearly all new. `claimed` counts its own units."""
    new = sum(charge.kind.startswith("new ") for charge in charges)
    return _UNRELATED * max(0.0, min(1.0, new / max(claimed, 1)) - _MOST_NEW) / (1 - _MOST_NEW)


def marks(located: Sequence[tuple[int, Charge]]) -> tuple[Span, ...]:
    """Return the spans in the text's order, each moved by its offset. The costliest speaks."""
    weights = _FACTS | _WORDS
    notes: dict[tuple[int, int], str] = {}
    marked = [
        (-charge.amount * weights[charge.kind][1], offset, charge.span)
        for offset, charge in located
        if charge.span and not (charge.kind in _FAINT_KINDS and charge.amount < _FAINTEST_MARK)
    ]
    marked.sort(key=itemgetter(0))
    for _, offset, (start, end, note) in marked:
        if len(notes) == MOST_SPANS:
            break
        notes.setdefault((offset + start, offset + end), note)
    return tuple(Span(*place, notes[place]) for place in sorted(notes))
