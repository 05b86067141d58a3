"""Checking one text against its source, with no model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from audit.cache import memoized
from audit.metrics.support import tally
from audit.metrics.support.checks import Charge, check, missing
from audit.metrics.support.evidence import Evidence
from audit.metrics.support.reading import read_sentence
from audit.text.language import identify
from audit.text.sentences import sentence_spans
from audit.types import Case, Documents, Span

_MOST_CHARACTERS = 1_000_000
# An index takes about 100 bytes for each character of its source.
_CACHED_CHARACTERS = 150_000
# What the findings on its texts take, in the same measure.
_LEAST_CHARACTERS = 10_000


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


class _Checked(NamedTuple):
    """The findings on one sentence, whose spans count from its own start."""

    charges: list[Charge]
    pieces: int
    units: int
    claimed: int


def by_rule(case: Case) -> Findings:
    """Return the findings on a case that has a source."""
    prompt = (case.prompt_text,) if case.prompt else ()
    return _findings(case.candidate, case.source, prompt, case.language)


# No reference is read, and a text's folds are assessed one after another.
@lru_cache(maxsize=4)
def _findings(text: str, source: Documents, prompt: Documents, language: str) -> Findings:
    # The text itself is never asked for its language, or it could escape by looking foreign.
    source_language = identify(source)
    translated = language not in ("", source_language)
    english = source_language == "en" and not translated
    checked, asked = _checker((source, english)), _evidence((prompt, english))
    located: list[tuple[int, Charge]] = []
    pieces = units = claimed = 0
    for start, end in sentence_spans(text):
        offset = start - (text[start - 1 : start] in ("'", "’"))
        found = checked(text[offset:end], start - offset, asked, not pieces, translated)
        located += [(offset, charge) for charge in found.charges]
        pieces, units, claimed = pieces + found.pieces, units + found.units, claimed + found.claimed
    notes = []
    if sum(map(len, source)) > _MOST_CHARACTERS:
        notes.append(f"Only {_MOST_CHARACTERS:,} characters of the source were read.")
    if translated:
        notes.append("The source is in another language, so only digits were checked.")
    elif not english:
        notes.append("The text is not English, so only digits and words were checked.")
    charges = [charge for _, charge in located]
    costs = tally.costs(charges, units=units)
    costs["unrelated"] = tally.unrelated_cost(charges, claimed=claimed)
    return Findings(costs, tally.marks(located), tuple(notes))


def _check_sentence(
    source: Evidence,
    english: bool,
    text: str,
    start: int,
    prompt: Evidence,
    first: bool,
    translated: bool,
) -> _Checked:
    pieces = read_sentence(text, start, len(text), english=english)
    if translated:
        found = (charge for piece in pieces for charge in missing(piece, source, prompt))
        charges = [charge for charge in found if charge.kind == "new number"]
    else:
        charges = [
            charge
            for index, piece in enumerate(pieces)
            for charge in check(piece, source, prompt, first=first and not index, english=english)
        ]
    units = [unit for piece in pieces for unit in piece.units]
    # What an answer repeats from the question is no claim of its own.
    repeated = sum(all(map(prompt.places.__contains__, unit.keys)) for unit in units)
    return _Checked(charges, len(pieces), len(units), len(units) - repeated)


def _index(key: tuple[Documents, bool]) -> Evidence:
    documents, english = key
    size = max(sum(map(len, documents)), _MOST_CHARACTERS)
    openings = [text[: len(text) * _MOST_CHARACTERS // size] for text in documents]
    return Evidence(openings, english=english)


def _new_checker(key: tuple[Documents, bool]) -> Callable[..., _Checked]:
    """Return `_check_sentence` for one source, memoised, since its texts share most sentences."""
    return lru_cache(maxsize=512)(partial(_check_sentence, _index(key), key[1]))


def _size(key: tuple[Documents, bool], _: object) -> int:
    return sum(map(len, key[0])) + _LEAST_CHARACTERS


_checker = memoized(_new_checker, size=_size, capacity=_CACHED_CHARACTERS)
_evidence = memoized(_index, size=_size, capacity=_CACHED_CHARACTERS)
