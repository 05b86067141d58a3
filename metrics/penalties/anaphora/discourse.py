"""A text's sentences, their mentions, and the parses that have been needed so far.

Most pronouns have an obvious antecedent, which needs no parse. A function that may need one is a
generator (`NeedsParses`): it yields a sentence and is sent its parse. That lets the parser take the
sentences of many texts in one batch.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from audit.metrics.penalties.anaphora.binding import coargument, may_follow
from audit.metrics.penalties.anaphora.lexicon import NOTHING, PERSON, THEY, Form
from audit.metrics.penalties.anaphora.mentions import Mention, as_surname, mentions, surnames, units
from audit.metrics.penalties.anaphora.people import People
from audit.metrics.penalties.anaphora.phrases import SUBJECTS, Phrases

if TYPE_CHECKING:
    from spacy.tokens import Doc

T = TypeVar("T")
NeedsParses = Generator[str, "Doc", T]


@dataclass(frozen=True, slots=True, kw_only=True)
class AnaphoraOptions:
    """The options of the `anaphora` penalty, under the same names."""

    reach: int
    singular_they: Literal["unknown", "always", "never"]
    majority: float
    rare_gender: float
    min_pronouns: int
    max_pronouns: int
    max_parsed_words: int

    def agrees(self, form: Form, mention: Mention) -> bool:
        """Return whether a pronoun's gender, number and person fit a mention."""
        if form & mention.forms:
            return True
        if form != THEY or self.singular_they == "never":
            return False
        if self.singular_they == "always":
            return bool(mention.forms & PERSON)
        return mention.forms >= PERSON


class Antecedent(NamedTuple):
    """A mention that a pronoun might refer to."""

    mention: Mention
    sentence: int
    is_subject: bool = False


class Outline:
    """A text's sentences and their mentions, as far as they do not depend on who is who."""

    def __init__(self, text: str) -> None:
        self.text, self.spans = text, units(text)
        self.sentences = [" ".join(text[start:end].split()) for start, end in self.spans]
        self._bearers = surnames(m for sentence in self.sentences for m in mentions(sentence))
        self._mentions: dict[int, list[Mention]] = {}

    def mentions(self, index: int) -> list[Mention]:
        """Return a sentence's mentions."""
        if index not in self._mentions:
            found = mentions(self.sentences[index])
            self._mentions[index] = [as_surname(mention, self._bearers) for mention in found]
        return self._mentions[index]


class Discourse:
    """One text, with sentences numbered from 0."""

    def __init__(self, outline: Outline, people: People, options: AnaphoraOptions) -> None:
        self.people = people
        self.options = options
        self._outline, self.sentences = outline, outline.sentences
        self.parsed_words = 0
        self.resolved = NOTHING
        self._mentions: dict[int, list[Mention]] = {}
        self._phrases: dict[int, Phrases] = {}
        self._unresolved: set[tuple[int, int]] = set()

    def mentions(self, index: int) -> list[Mention]:
        """Return a sentence's mentions, with the genders that the evidence gives them."""
        if index not in self._mentions:
            self._mentions[index] = list(map(self.people.identify, self._outline.mentions(index)))
        return self._mentions[index]

    def phrases(self, index: int) -> NeedsParses[Phrases]:
        """Return a sentence's parse."""
        if index not in self._phrases:
            doc = yield self.sentences[index]
            self._phrases[index] = Phrases(doc, self.mentions(index), self.people)
            # Long runs without spaces cost the tokeniser time, however few words they hold.
            self.parsed_words += max(len(doc), len(self.sentences[index]) // 8)
        return self._phrases[index]

    def record(self, index: int, pronoun: Mention, *, resolved: bool) -> None:
        """Note a pronoun's outcome: only a resolved one may be the antecedent of the next."""
        if resolved:
            self.resolved |= pronoun.forms
        else:
            self._unresolved.add((index, pronoun.start))

    def window(self, index: int) -> range:
        """Return the sentences within reach of sentence `index`, nearest first."""
        return range(index, max(-1, index - self.options.reach - 1), -1)

    def unparsed(self, index: int, pronoun: Mention, at: int) -> Iterator[Antecedent]:
        """Yield what sentence `at` mentions before a pronoun of sentence `index`."""
        for mention in self.mentions(at):
            if at == index and mention.start >= pronoun.start:
                return
            is_noun = mention.kind != "unlisted" or mention.known
            if is_noun and (at, mention.start) not in self._unresolved:
                yield Antecedent(mention, at)

    def parsed(self, index: int, pronoun: Mention, at: int) -> NeedsParses[list[Antecedent]]:
        """Return the noun phrases of sentence `at` that principles B and C leave to a pronoun."""
        phrases = yield from self.phrases(at)
        found = {c.mention.start: c for c in self.unparsed(index, pronoun, at)}
        token = phrases.token(pronoun) if at == index else None
        for head in phrases.heads():
            mention = phrases.describe(head)
            if mention.kind == "pronoun" and mention.start not in found:
                continue
            if token is None or head.i < token.i or may_follow(token, head):
                found[mention.start] = Antecedent(mention, at, head.dep_ in SUBJECTS)
        # In "Tom and Ann saw him", the principle bars only the pair, not Tom.
        if token is not None and (barred := coargument(token)) is not None and not barred.conjuncts:
            found.pop(phrases.describe(barred).start, None)
        return list(found.values())
