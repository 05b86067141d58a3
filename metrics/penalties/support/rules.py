"""Checking one text against its source, with no model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

from audit.core.helpers.cache import memoized
from audit.core.types import Case, Documents, Span
from audit.metrics.penalties.prose import unannounced
from audit.metrics.penalties.support import quotation, tally
from audit.metrics.penalties.support.checks import Charge, check, missing
from audit.metrics.penalties.support.evidence import Evidence
from audit.metrics.penalties.support.garbling import garbling
from audit.metrics.penalties.support.reading import Sentence, read_sentence
from audit.metrics.penalties.terms import MOST_SPANS
from audit.text.language import identify
from audit.text.sentences import sentence_spans

_MOST_CHARACTERS = 1_000_000
# An index takes about 100 bytes for each character of its source.
_CACHED_CHARACTERS = 150_000
# What the findings on its texts take, in the same measure.
_LEAST_CHARACTERS = 10_000
_CONFIRMABLE = ("new name", "new number", "new date")


@dataclass(frozen=True, slots=True)
class Findings:
    """What a text lacks support for."""

    costs: dict[str, float]
    spans: tuple[Span, ...] = ()
    notes: tuple[str, ...] = ()
    strictness: float = 0.0
    """From 0 to 1: how far the text is held to the source's very words, as one that copies it."""

    def __add__(self, other: "Findings") -> "Findings":
        spans = {(span.start, span.end): span for span in (*other.spans, *self.spans)}
        ordered = tuple(spans[place] for place in sorted(spans))
        strictness = max(self.strictness, other.strictness)
        return Findings(self.costs | other.costs, ordered, self.notes + other.notes, strictness)


@dataclass(frozen=True, eq=False)
class _Checked:
    """The findings on one sentence, whose spans count from its own start."""

    source: Evidence
    pieces: list[Sentence]
    charges: list[Charge]
    units: int
    claimed: int

    @cached_property
    def copied(self) -> tuple[int, int]:
        """How many of its words are copied, and how many it has."""
        wordings = [piece.wording for piece in self.pieces]
        return sum(quotation.copied_words(w, self.source) for w in wordings), sum(
            map(len, wordings)
        )

    @cached_property
    def changes(self) -> list[Span]:
        """Where it departs from what it copies."""
        return quotation.changes(self.pieces, self.charges, self.source)


@dataclass(frozen=True, eq=False)
class _CheckedText:
    """All that is known of a text before its references are read."""

    sentences: list[tuple[int, _Checked]]
    """Each with its offset in the text."""
    english: bool
    notes: tuple[str, ...]

    def findings(self, located: list[tuple[int, Charge]]) -> Findings:
        """Add up some of its charges."""
        charges = [charge for _, charge in located]
        costs = tally.costs(charges, units=sum(each.units for _, each in self.sentences))
        claimed = sum(each.claimed for _, each in self.sentences)
        costs["unrelated"] = tally.unrelated_cost(charges, claimed=claimed)
        return Findings(costs, tally.marks(located), self.notes)

    @cached_property
    def located(self) -> list[tuple[int, Charge]]:
        """Every charge, with its sentence's offset."""
        return [(offset, charge) for offset, each in self.sentences for charge in each.charges]

    @cached_property
    def alone(self) -> Findings:
        """Its findings where there is no reference."""
        return self.findings(self.located)

    @cached_property
    def facts(self) -> frozenset[str]:
        """The keys of its names, numbers and dates."""
        units = (u for _, each in self.sentences for piece in each.pieces for u in piece.units)
        return frozenset(key for unit in units if unit.role != "word" for key in unit.keys)

    @cached_property
    def copied(self) -> tuple[float, int]:
        """The share of its words that are copied, and how many words it has."""
        words = sum(each.copied[1] for _, each in self.sentences)
        return sum(each.copied[0] for _, each in self.sentences) / max(words, 1), words


def by_rule(case: Case) -> Findings:
    """Return the findings on a case that has a source."""
    inputs = case.source, (case.prompt_text,) if case.prompt else (), case.language
    text = _checked_text(case.candidate, *inputs)
    if not (text.english and case.references):
        return text.alone
    references = [_checked_text(reference, *inputs) for reference in case.references]

    # A reference may have what the source lacks, such as a date that its writer worked out.
    left = [
        (offset, charge)
        for offset, charge in text.located
        if not (charge.kind in _CONFIRMABLE and any(r.facts >= {*charge.keys} for r in references))
    ]
    found = text.alone if len(left) == len(text.located) else text.findings(left)
    found = replace(found, costs=tally.beyond(found.costs, [r.alone.costs for r in references]))
    weight = quotation.weight(text.copied[0], [reference.copied for reference in references])
    end = len(case.candidate.rstrip())
    changed = [
        Span(offset + span.start, offset + span.end, span.note)
        for offset, sentence in (text.sentences if weight else ())
        for span in sentence.changes
        # A length limit may have cut the last word in two.
        if offset + span.end < end
    ]
    garbled, joints = garbling(case)
    costs = {"misquotation": weight * quotation.cost(len(changed)), "garbling": garbled}
    return found + Findings(costs, (*changed, *joints)[:MOST_SPANS], strictness=weight)


# A text's folds are assessed one after another, each with most of the item's references.
@lru_cache(maxsize=32)
def _checked_text(text: str, source: Documents, prompt: Documents, language: str) -> _CheckedText:
    # The text itself is never asked for its language, or it could escape by looking foreign.
    source_language = identify(source)
    translated = language not in ("", source_language)
    english = source_language == "en" and not translated
    evidence, checked = _checker((source, english))
    asked = evidence if prompt == source else _evidence((prompt, english))
    sentences, first, text = [], True, unannounced(text)
    for start, end in sentence_spans(text):
        offset = start - (text[start - 1 : start] in ("'", "’"))
        found = checked(text[offset:end], start - offset, asked, first, translated)
        sentences.append((offset, found))
        first = first and not found.pieces
    notes = []
    if sum(map(len, source)) > _MOST_CHARACTERS:
        notes.append(f"Only {_MOST_CHARACTERS:,} characters of the source were read.")
    if translated:
        notes.append("The source is in another language, so only digits were checked.")
    elif not english:
        notes.append("The text is not English, so only digits and words were checked.")
    return _CheckedText(sentences, english, tuple(notes))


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
    return _Checked(source, pieces, charges, len(units), len(units) - repeated)


def _index(key: tuple[Documents, bool]) -> Evidence:
    documents, english = key
    size = max(sum(map(len, documents)), _MOST_CHARACTERS)
    openings = [text[: len(text) * _MOST_CHARACTERS // size] for text in documents]
    return Evidence(openings, english=english)


def _new_checker(key: tuple[Documents, bool]) -> tuple[Evidence, Callable[..., _Checked]]:
    """Return a source's index and its `_check_sentence`, memoised, as its texts share sentences."""
    source = _index(key)
    return source, lru_cache(maxsize=512)(partial(_check_sentence, source, key[1]))


def _size(key: tuple[Documents, bool], _: object) -> int:
    return sum(map(len, key[0])) + _LEAST_CHARACTERS


_checker = memoized(_new_checker, size=_size, capacity=_CACHED_CHARACTERS)
_evidence = memoized(_index, size=_size, capacity=_CACHED_CHARACTERS)
