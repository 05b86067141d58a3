"""The fluency penalty."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated

from annotated_types import Ge, MinLen

from audit.core.types import Assessment, Case
from audit.metrics.neural.common import sign_model
from audit.metrics.penalties.terms import Ramp, Term, assessment, check_ramps, ramp_dial
from audit.plugins import penalty
from audit.text.language import in_english

# A reference of so few words says nothing of how long a response should be.
_BARE_ANSWER = 5
_DIALS = (
    ramp_dial("fragments", "fragments", "fragment excess"),
    ramp_dial("function_words", "function words", "function word share", rises=True),
    ramp_dial("grammar", "grammar", "grammar fault rate"),
    ramp_dial("word_fit", "word fit", "misfit excess"),
    ramp_dial("word_order", "word order", "disorder"),
    ramp_dial("loss", "language model", "loss excess"),
    ramp_dial("splice", "splice", "seam excess"),
)


@penalty(version=2, check=check_ramps, sign=sign_model, dials=_DIALS, fixed_terms=["run-on"])
def fluency(
    *,
    cases: Sequence[Case],
    longest_run: Annotated[int, Ge(1)] = 40,
    function_words: Ramp = (0.05, 0.2),
    fragments: Ramp = (0.35, 0.75),
    grammar: Ramp = (0.006, 0.07),
    word_fit: Ramp = (0.0, 0.3),
    word_order: Ramp = (0.02, 0.2),
    splice: Ramp = (0.02, 0.15),
    model: Annotated[str, MinLen(1)] | None = None,
    loss: Ramp = (0.7, 1.5),
) -> list[Assessment]:
    """Charges word salad: run-on or broken text, bare keywords, words out of order and splices."""
    from audit.metrics.penalties.fluency.grammar import grammar_term, order_term
    from audit.metrics.penalties.fluency.splices import splice_term
    from audit.metrics.penalties.fluency.surface import (
        fragment_term,
        function_word_term,
        run_on_term,
    )
    from audit.metrics.penalties.fluency.surprise import surprise_terms
    from audit.metrics.penalties.usage import fit_term, usage_of
    from audit.metrics.penalties.words import (
        SourceWords,
        Tokenized,
        opening,
        read_prose,
        read_source,
    )

    def terms_of(
        words: Tokenized, source: SourceWords, references: tuple[Tokenized, ...], asked: bool
    ) -> dict[str, Term]:
        terms = {
            "run-on": run_on_term(words, source, references, longest=longest_run),
            "fragments": fragment_term(words, references, ends=fragments),
        }
        if words.english:
            usage = usage_of(source)
            terms["function words"] = function_word_term(words, references, ends=function_words)
            terms["grammar"] = grammar_term(words, usage, references, ends=grammar)
            if source.documents:
                terms["word fit"] = fit_term(words, usage, references, ends=word_fit)
            if asked:
                terms["word order"] = order_term(words, usage, ends=word_order)
        else:
            terms |= dict.fromkeys(("function words", "grammar", "word fit"), Term())
        if words.spelled_out:
            terms["splice"] = Term()
        elif source.documents:
            terms["splice"] = splice_term(words, source, references, ends=splice)
        return terms

    def assess(case: Case, surprise: Term | None) -> Assessment:
        english = in_english(case)
        words, references = read_prose(case.candidate, case.references, english)
        source = read_source(case.source, english)
        asked = bool(case.prompt) or not source.documents
        terms = terms_of(words, source, references, asked)
        # A metric with a length limit reads only the opening, so a long text's opening is also
        # judged alone. Otherwise good text after the limit could hide salad before it.
        usual = max(map(len, references), default=len(words))
        if usual > _BARE_ANSWER and len(words) > 1.25 * usual:
            alone = terms_of(opening(words, usual), source, references, asked)
            terms = min(terms, alone, key=_product)
        notes = list(source.notes)
        if not words.english:
            notes.append(
                "The text is not English, so its grammar and use of words were not checked."
            )
        if words.spelled_out:
            notes.append("The script does not show where words end, so splices were not checked.")
        if not source.documents:
            notes.append("There is no source, so splices and word fit were not checked.")
        if not references:
            notes.append("There is no reference to show the usual style.")
        if surprise:
            terms["language model"] = surprise
        elif model:
            notes.append("There is no reference to compare the language model's loss with.")
        return assessment(_product(terms), terms, notes)

    surprises = surprise_terms(cases, model=model, ends=loss) if model else [None] * len(cases)
    return [assess(*pair) for pair in zip(cases, surprises, strict=True)]


def _product(terms: Mapping[str, Term]) -> float:
    return math.prod(term.value for term in terms.values())
