"""Checking one text against its source, with no model."""

from dataclasses import dataclass

from audit.cache import memoized
from audit.metrics.support import tally
from audit.metrics.support.checks import check, missing
from audit.metrics.support.evidence import Evidence
from audit.metrics.support.reading import read
from audit.text.language import identify
from audit.types import Case, Documents, Span

_MOST_CHARACTERS = 1_000_000
# An index takes about 100 bytes for each character of its source.
_CACHED_CHARACTERS = 1_500_000


@dataclass(frozen=True, slots=True)
class Findings:
    """What a text lacks support for."""

    costs: dict[str, float]
    spans: tuple[Span, ...] = ()
    notes: tuple[str, ...] = ()

    def __add__(self, other: "Findings") -> "Findings":
        spans = {(span.start, span.end): span for span in (*other.spans, *self.spans)}
        ordered = tuple(spans[place] for place in sorted(spans))
        return Findings(self.costs | other.costs, ordered, self.notes + other.notes)


def by_rule(case: Case) -> Findings:
    """Return the findings on a case that has a source."""
    # The text itself is never asked for its language, or it could escape by looking foreign.
    source_language = identify(case.source)
    translated = case.language not in ("", source_language)
    english = source_language == "en" and not translated
    source = _evidence((case.source, english))
    prompt = _evidence(((case.prompt_text,) if case.prompt else (), english))
    sentences = read(case.candidate, english=english)
    units = [unit for sentence in sentences for unit in sentence.units]
    notes = []
    if sum(map(len, case.source)) > _MOST_CHARACTERS:
        notes.append(f"Only {_MOST_CHARACTERS:,} characters of the source were read.")
    if translated:
        notes.append("The source is in another language, so only digits were checked.")
        found = (charge for sentence in sentences for charge in missing(sentence, source, prompt))
        charges = [charge for charge in found if charge.kind == "new number"]
    else:
        if not english:
            notes.append("The text is not English, so only digits and words were checked.")
        charges = [
            charge
            for index, sentence in enumerate(sentences)
            for charge in check(sentence, source, prompt, first=index == 0, english=english)
        ]
    # What an answer repeats from the question is no claim of its own.
    claimed = sum(not all(key in prompt.places for key in unit.keys) for unit in units)
    costs = tally.costs(charges, units=len(units))
    costs["unrelated"] = tally.unrelated_cost(charges, claimed=claimed)
    return Findings(costs, tally.marks(charges), tuple(notes))


def _index(key: tuple[Documents, bool]) -> Evidence:
    documents, english = key
    size = max(sum(map(len, documents)), _MOST_CHARACTERS)
    openings = [text[: len(text) * _MOST_CHARACTERS // size] for text in documents]
    return Evidence(openings, english=english)


_evidence = memoized(
    _index, size=lambda key, _: sum(map(len, key[0])) + 100, capacity=_CACHED_CHARACTERS
)
