"""The two length penalties. Both count the whole candidate, before any truncation."""

import math
from typing import Annotated

from annotated_types import Ge, Gt, Le

from audit.metrics.penalties.words import Tokenized, read, read_references
from audit.plugins import penalty
from audit.text.language import in_english
from audit.types import Assessment, Case

_NO_REFERENCES = Assessment(1.0, notes=("There is no reference to compare the length with.",))
# Outside English, a text may miss references of n words by this many times the square root of n.
_MARGIN = 2


@penalty(version=1)
def precision(
    *,
    candidate: str,
    references: tuple[str, ...] = (),
    corpus_language: str = "",
    slack: Annotated[float, Gt(0), Le(1000)] = 1.1,
) -> Assessment:
    """Charges recall for the precision lost by cramming in more words than the references have."""
    if not (found := _measure(candidate, references, corpus_language)):
        return _NO_REFERENCES
    words, lengths, margin = found
    allowed = max(slack * sum(lengths) / len(lengths), max(lengths)) + margin
    terms = {"words": float(len(words)), "words allowed": float(allowed)}
    if len(words) <= allowed:
        return Assessment(1.0, terms=terms)
    excess = words.mark([range(int(allowed), len(words))], "past the references' length")
    return Assessment(allowed / len(words), tuple(excess), terms)


@penalty(version=1)
def brevity(
    *,
    candidate: str,
    references: tuple[str, ...] = (),
    corpus_language: str = "",
    share: Annotated[float, Ge(0), Le(1000)] = 0.75,
) -> Assessment:
    """Charges a text that is much shorter than the shortest reference, as BLEU does."""
    if not (found := _measure(candidate, references, corpus_language)):
        return _NO_REFERENCES
    words, lengths, margin = found
    expected = share * max(min(lengths) - margin, min(lengths) / 2)
    terms = {"words": float(len(words)), "words expected": float(expected)}
    if len(words) >= expected:
        return Assessment(1.0, terms=terms)
    if not words:
        return Assessment(0.0, terms=terms)
    whole = words.mark([range(len(words))], "far shorter than the references")
    return Assessment(math.exp(1 - expected / len(words)), tuple(whole), terms)


def _measure(
    candidate: str, references: tuple[str, ...], language: str
) -> tuple[Tokenized, list[int], float] | None:
    """Return the candidate's words, the references' lengths, and a margin for chance.

    The options' defaults were set on English. Elsewhere, compounds and scripts without spaces make
    a count of words a rougher measure of length, so only other languages get the margin.
    """
    if not references:
        return None
    english = in_english(Case(candidate=candidate, references=references, language=language))
    models = read_references(references, english)
    if not models:
        return None
    usual = sum(len(model) * model.per_word for model in models) / len(models)
    margin = 0.0 if english else _MARGIN * math.sqrt(usual)
    return read(candidate, english), [len(model) for model in models], margin
