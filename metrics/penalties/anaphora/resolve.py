"""Going through a text's pronouns, in order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

from audit.core.types import Span
from audit.metrics.penalties.anaphora.antecedents import antecedent_fault
from audit.metrics.penalties.anaphora.discourse import (
    AnaphoraOptions,
    Discourse,
    NeedsParses,
    Outline,
)
from audit.metrics.penalties.anaphora.lexicon import NOTHING, PERSON, PRONOUNS, THIRD
from audit.metrics.penalties.anaphora.mentions import Mention, mentions
from audit.metrics.penalties.anaphora.people import People
from audit.metrics.penalties.anaphora.reflexives import ELSEWHERE, is_emphatic, reflexive_fault
from audit.metrics.penalties.anaphora.skipping import is_pleonastic, quoted

_LONGEST_QUESTION = 1_000
_SPELLINGS = [word for word, it in PRONOUNS.items() if it.reflexive or it.form & THIRD]
# Most words are ruled out by their first letter, which is much the quicker test.
_INITIALS = "".join(sorted({word[0] for word in _SPELLINGS}))
CHECKED = re.compile(rf"\b(?=[{_INITIALS}])(?:{'|'.join(_SPELLINGS)})\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class PronounFindings:
    """The pronouns of one text."""

    checked: int = 0
    faults: tuple[Span, ...] = ()
    complete: bool = True


def resolve(
    text: str, people: People, options: AnaphoraOptions, *, asked: str
) -> NeedsParses[PronounFindings]:
    """Check each reflexive and third-person pronoun of a text, which answers `asked` if any."""
    outline, pronouns = _read(text)
    discourse = Discourse(outline, people, options)
    # The people of a question are still in mind when its answer starts. An article's are not.
    discourse.resolved = PERSON if 0 < len(asked) <= _LONGEST_QUESTION else NOTHING
    checked = 0
    faults: list[Span] = []
    for seen, (index, pronoun, start, end) in enumerate(pronouns):
        if seen >= options.max_pronouns or discourse.parsed_words >= options.max_parsed_words:
            return PronounFindings(checked, tuple(faults), complete=False)
        fault: str | None = ELSEWHERE
        if PRONOUNS[pronoun.words[0]].reflexive:
            phrases = yield from discourse.phrases(index)
            agrees = partial(options.agrees, pronoun.forms)
            if is_emphatic(pronoun, phrases, agrees):
                continue
            fault = reflexive_fault(pronoun, phrases, agrees)
        if fault == ELSEWHERE:
            fault = yield from antecedent_fault(discourse, index, pronoun)
        checked += 1
        discourse.record(index, pronoun, resolved=not fault)
        if fault:
            faults.append(Span(start, end, fault))
    return PronounFindings(checked, tuple(faults))


@lru_cache(maxsize=4)
def _read(text: str) -> tuple[Outline, list[tuple[int, Mention, int, int]]]:
    """Do what a text's folds have in common. They are assessed one after another."""
    outline = Outline(text)
    return outline, list(_pronouns(outline))


def _pronouns(outline: Outline) -> Iterator[tuple[int, Mention, int, int]]:
    """Yield each pronoun that needs an antecedent, with its sentence and its place in the text."""
    in_quotation = quoted(outline.text)
    for index, sentence in enumerate(outline.sentences):
        if not (referring := _referring(sentence)):
            continue
        # The sentence's white space was tidied, so the two are matched by order, not by offset.
        start, end = outline.spans[index]
        places = _places(outline.text[start:end])
        for order, mention in referring:
            if order < len(places) and not in_quotation(start + places[order][0]):
                yield index, mention, start + places[order][0], start + places[order][1]


@lru_cache(maxsize=2048)
def _places(sentence: str) -> list[tuple[int, int]]:
    return [found.span() for found in CHECKED.finditer(sentence)]


@lru_cache(maxsize=2048)
def _referring(sentence: str) -> list[tuple[int, Mention]]:
    """Return the pronouns that refer to something, each with its place among those checked."""
    if not (pronouns := [mention for mention in mentions(sentence) if mention.kind == "pronoun"]):
        return []
    order = {start: n for n, (start, _) in enumerate(_places(sentence))}
    return [
        (order[mention.start], mention)
        for mention in pronouns
        if mention.start in order
        and not (mention.words == ("it",) and is_pleonastic(sentence, mention.start, mention.end))
    ]
