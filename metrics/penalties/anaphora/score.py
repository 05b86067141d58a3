"""The anaphora penalty's factor for each text of a batch."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from audit.core.types import Assessment, Case
from audit.metrics.penalties.anaphora.discourse import AnaphoraOptions, NeedsParses
from audit.metrics.penalties.anaphora.people import read_people
from audit.metrics.penalties.anaphora.resolve import CHECKED, PronounFindings, resolve
from audit.metrics.penalties.words import read_prose
from audit.text.language import in_english
from audit.text.parse import parse

if TYPE_CHECKING:
    from spacy.tokens import Doc

NOT_ENGLISH = "The text is not English, so its pronouns were not checked."
NO_EVIDENCE = "With no source or references, genders come from first names, titles and nouns alone."
NO_SOURCE = "With no source, only the references show who is who."
NO_REFERENCES = "With no references, only the source shows who is who."
TOO_LONG = "The later pronouns were not checked: the text is over max_pronouns or max_parsed_words."

# Each unfinished search holds its parses, so only so many run side by side.
_TOGETHER = 256


def assess(
    cases: Sequence[Case], options: AnaphoraOptions, *, alpha: float, weight: float
) -> list[Assessment]:
    """Return each case's assessment, in order."""
    assessments = []
    for first in range(0, len(cases), _TOGETHER):
        group = cases[first : first + _TOGETHER]
        english = [in_english(case) for case in group]
        findings = _finish(
            {
                index: resolve(
                    read_prose(case.candidate, case.references, True)[0].text,
                    read_people(
                        source=case.source, references=case.references, majority=options.majority
                    ),
                    options,
                    asked=case.prompt_text if case.prompt else "",
                )
                for index, case in enumerate(group)
                if english[index] and CHECKED.search(case.candidate)
            }
        )
        for index, case in enumerate(group):
            found = findings.get(index, PronounFindings())
            notes = _notes(case, found) if english[index] else (NOT_ENGLISH,)
            assessments.append(_assessment(found, notes, alpha=alpha, weight=weight))
    return assessments


def _finish(searches: Mapping[int, NeedsParses[PronounFindings]]) -> dict[int, PronounFindings]:
    """Advance all the searches together, and parse the sentences they ask for in one batch."""
    findings = {}
    answers: dict[int, Doc | None] = dict.fromkeys(searches)
    while answers:
        wanted = {}
        for index, doc in answers.items():
            try:
                wanted[index] = next(searches[index]) if doc is None else searches[index].send(doc)
            except StopIteration as done:
                findings[index] = done.value
        answers = dict(zip(wanted, parse(list(wanted.values())), strict=True))
    return findings


def _notes(case: Case, found: PronounFindings) -> tuple[str, ...]:
    notes = [] if found.complete else [TOO_LONG]
    source, references = any(case.source), any(case.references)
    if found.checked and not (source and references):
        notes.append(NO_REFERENCES if source else NO_SOURCE if references else NO_EVIDENCE)
    return tuple(notes)


def _assessment(
    found: PronounFindings, notes: tuple[str, ...], *, alpha: float, weight: float
) -> Assessment:
    unresolved = len(found.faults)
    resolved = found.checked - unresolved
    score = resolved / (found.checked + 2 * (1 - alpha) * unresolved) if found.checked else 1.0
    return Assessment(
        factor=1 - weight * (1 - score),
        spans=found.faults,
        terms={"A": found.checked, "RC": resolved, "RS": score},
        notes=notes,
    )
