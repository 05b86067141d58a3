"""The two length penalties. Both count the whole candidate, before any truncation."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Annotated, Any

from annotated_types import Ge, Gt, Le

from audit.core.types import Assessment, Case
from audit.metrics.penalties.terms import scaled
from audit.plugins import Dial, penalty
from audit.text.language import in_english

if TYPE_CHECKING:
    from audit.metrics.penalties.words import Tokenized

_NO_REFERENCES = Assessment(1.0, notes=("There is no reference to compare the length with.",))
# Outside English, a text may miss references of n words by this many times the square root of n.
_MARGIN = 2
_MOST_SLACK = 1000


def _precision_by_slack(case: Case, *_: Mapping[str, Any]) -> Callable[[float], float]:
    found = _measure(case.candidate, case.references, case.language)
    assert found
    words, lengths, margin = found
    return lambda slack: min(1.0, _allowed(slack, lengths, margin) / len(words))


def _brevity_by_share(
    _case: Case, terms: Mapping[str, float], options: Mapping[str, Any]
) -> Callable[[float], float]:
    words, shortest = terms["words"], terms["words expected"] / options["share"]
    return lambda share: math.exp(min(0.0, 1 - share * shortest / words)) if words else 0.0


_SLACK = Dial(
    option="slack",
    loosened=lambda options, by: min(_MOST_SLACK, scaled(options["slack"], by)),
    term=_precision_by_slack,
)
_SHARE = Dial(
    option="share",
    loosened=lambda options, by: scaled(options["share"], -by),
    term=_brevity_by_share,
)


@penalty(version=2, dials=[_SLACK])
def precision(
    *,
    candidate: str,
    references: tuple[str, ...] = (),
    corpus_language: str = "",
    slack: Annotated[float, Gt(0), Le(_MOST_SLACK)] = 1.1,
) -> Assessment:
    """Charges recall for the precision lost by cramming in more words than the references have."""
    if not (found := _measure(candidate, references, corpus_language)):
        return _NO_REFERENCES
    words, lengths, margin = found
    allowed = _allowed(slack, lengths, margin)
    terms = {"words": float(len(words)), "words allowed": float(allowed)}
    if len(words) <= allowed:
        return Assessment(1.0, terms=terms)
    excess = words.mark([range(int(allowed), len(words))], "past the references' length")
    return Assessment(allowed / len(words), tuple(excess), terms)


@penalty(version=2, dials=[_SHARE])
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


def _allowed(slack: float, lengths: list[int], margin: float) -> float:
    return max(slack * sum(lengths) / len(lengths), max(lengths)) + margin


def _measure(
    candidate: str, references: tuple[str, ...], language: str
) -> tuple["Tokenized", list[int], float] | None:
    """Return the candidate's words, the references' lengths, and a margin for chance.

    The options' defaults were set on English. Elsewhere, compounds and scripts without spaces make
    a count of words a rougher measure of length, so only other languages get the margin.
    """
    from audit.metrics.penalties.words import read, read_references

    if not references:
        return None
    english = in_english(Case(candidate=candidate, references=references, language=language))
    models = read_references(references, english)
    if not models:
        return None
    usual = sum(len(model) * model.per_word for model in models) / len(models)
    margin = 0.0 if english else _MARGIN * math.sqrt(usual)
    return read(candidate, english), [len(model) for model in models], margin
