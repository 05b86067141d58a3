"""The coherence penalty."""

from typing import Annotated

from annotated_types import Ge, Le

from audit.core.types import Assessment, Case, Documents
from audit.metrics.penalties.terms import Proportion, Ramp, assessment, check_ramps, ramp_dial
from audit.plugins import penalty
from audit.text.language import in_english

_DIALS = (
    ramp_dial("lsa", "lsa", "lsa cosine"),
    ramp_dial("repeated_trigrams", "repeated trigrams", "repeated trigram share"),
    ramp_dial("repeated_words", "repeated words", "repeated word excess"),
)


@penalty(version=2, check=check_ramps, dials=_DIALS, fixed_terms=["sentence order"])
def coherence(
    *,
    candidate: str,
    references: tuple[str, ...] = (),
    source: Documents = (),
    corpus_language: str = "",
    lsa: Ramp = (0.8, 1.0),
    dimensions: Annotated[int, Ge(2), Le(400)] = 50,
    longest_sentence: Annotated[int, Ge(1)] = 60,
    window: Annotated[int, Ge(1)] = 20,
    raw: bool = False,
    repeated_trigrams: Ramp = (0.05, 0.5),
    repeated_words: Ramp = (0.2, 0.6),
    order_margin: Annotated[float, Ge(0), Le(10)] = 1.8,
    order_slope: Proportion = 0.05,
    order_cost: Proportion = 0.09,
) -> Assessment:
    """Charges a text that repeats itself, and a little for sentences out of order."""
    from audit.metrics.penalties.coherence.lsa import lsa_term
    from audit.metrics.penalties.coherence.order import order_term
    from audit.metrics.penalties.coherence.repeats import trigram_term, word_term
    from audit.metrics.penalties.words import read_prose, read_source

    english = in_english(
        Case(candidate=candidate, references=references, source=source, language=corpus_language)
    )
    words, models = read_prose(candidate, references, english)
    origin = read_source(source, english)
    terms = {
        "lsa": lsa_term(
            words,
            origin,
            models,
            ends=lsa,
            dimensions=dimensions,
            longest=longest_sentence,
            window=window,
            raw=raw,
        ),
        "repeated trigrams": trigram_term(words, models, ends=repeated_trigrams),
        "repeated words": word_term(words, models, ends=repeated_words),
    }
    repetition = min(term.value for term in terms.values())
    order = order_term(
        words, origin, models, margin=order_margin, slope=order_slope, cost=order_cost
    )
    notes = list(origin.notes)
    if not origin.documents:
        notes.append("There is no source, so sentences were compared by their words, without LSA.")
    if not models:
        notes.append("There is no reference to show the usual repetition and order.")
    if not words.english:
        notes.append("The text is not English, so its wording gave no cues to its order.")
    return assessment(repetition * order.value, terms | {"sentence order": order}, notes)
