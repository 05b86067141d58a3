"""Going through a text's pronouns, in order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from audit.metrics.anaphora.antecedents import antecedent_fault
from audit.metrics.anaphora.discourse import Discourse, NeedsParses
from audit.metrics.anaphora.lexicon import PRONOUNS, THIRD
from audit.metrics.anaphora.mentions import Mention
from audit.metrics.anaphora.options import AnaphoraOptions
from audit.metrics.anaphora.people import People
from audit.metrics.anaphora.reflexives import ELSEWHERE, is_emphatic, reflexive_fault
from audit.metrics.anaphora.skipping import is_pleonastic, quoted
from audit.types import Span

_SPELLINGS = (word for word, it in PRONOUNS.items() if it.reflexive or it.form & THIRD)
CHECKED = re.compile(rf"\b(?:{'|'.join(_SPELLINGS)})\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class PronounFindings:
    """The pronouns of one text."""

    checked: int = 0
    faults: tuple[Span, ...] = ()
    complete: bool = True


def resolve(text: str, people: People, options: AnaphoraOptions) -> NeedsParses[PronounFindings]:
    """Check each reflexive and third-person pronoun of a text."""
    discourse = Discourse(text, people, options)
    checked = 0
    faults: list[Span] = []
    for seen, (index, pronoun, start, end) in enumerate(_pronouns(text, discourse)):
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


def _pronouns(text: str, discourse: Discourse) -> Iterator[tuple[int, Mention, int, int]]:
    """Yield each pronoun that needs an antecedent, with its sentence and its place in the text."""
    in_quotation = quoted(text)
    for index, sentence in enumerate(discourse.sentences):
        # The sentence's white space was tidied, so the two are matched by order, not by offset.
        here = (found.start() for found in CHECKED.finditer(sentence))
        there = (found.span() for found in CHECKED.finditer(text, *discourse.spans[index]))
        places = dict(zip(here, there, strict=False))
        for mention in discourse.mentions(index) if places else ():
            if mention.kind != "pronoun" or mention.start not in places:
                continue
            start, end = places[mention.start]
            empty = mention.words == ("it",) and is_pleonastic(sentence, mention.start, mention.end)
            if not empty and not in_quotation(start):
                yield index, mention, start, end
