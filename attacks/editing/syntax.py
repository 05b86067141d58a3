"""The parsed sentences of an English text, and their clauses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from audit.attacks.editing.edits import Position, target
from audit.text.lexicon import word_set
from audit.text.parse import parse
from audit.text.sentences import sentence_spans

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

Number = Literal["singular", "plural"]

PLACEHOLDER = re.compile(r"#\w{1,9}#")
"""What anonymised text has for a name, such as `#Person1#`."""

TENSED = word_set("VBZ VBP VBD MD")
"""The tags of words that carry a tense."""

_MOST_SENTENCES = 60
_LONGEST_SENTENCE = 600
# The parser reads a placeholder as three tokens, so it is shown a name of the same length.
_STAND_INS = {
    len(name): name
    for name in word_set("Tom John David Robert Michael Jonathan Alexander Montgomery Christopher")
}
# Summaries of papers often start with their verb, which the parser takes for a plural noun.
_OPENING_VERBS = word_set(
    """proposes presents introduces shows describes develops explores investigates examines
    provides demonstrates analyzes analyses applies extends suggests considers argues derives
    evaluates addresses combines compares discusses explains proves improves"""
)
_UNSPOKEN_SUBJECT = "It "
_PRONOUNS: dict[str, Number] = {
    **dict.fromkeys(word_set("he she it this everyone everybody someone somebody"), "singular"),
    **dict.fromkeys(word_set("we they you these those both"), "plural"),
}
_NOUNS: dict[str, Number] = {"NN": "singular", "NNP": "singular", "NNS": "plural", "NNPS": "plural"}
# These take either form of a verb, in one kind of English or another.
_EITHER_NUMBER = word_set(
    """team family government committee group couple crew staff police public audience army
    jury council club crowd band class company party board panel pair majority minority number
    lot rest half none percent % data media series opposition side squad military"""
)


@dataclass(frozen=True, slots=True)
class ParsedSentence:
    """A parsed sentence, and where it lies in the whole text."""

    text: str
    """The whole text."""
    start: int
    doc: "Doc"
    shift: int
    """Add this to an offset in `doc` to get the offset in `text`."""

    def span(self, first: "Token", last: "Token | None" = None) -> tuple[int, int]:
        """Return the offsets in the whole text of a token, or of a run of them."""
        last = first if last is None else last
        return self.shift + first.idx, self.shift + last.idx + len(last)

    def written(self, first: "Token", last: "Token | None" = None) -> str:
        """Return tokens as the text has them. A subject added for the parser comes back empty."""
        start, end = self.span(first, last)
        return self.text[start:end] if start >= self.start else ""


@dataclass(frozen=True, slots=True)
class Clause:
    """A subject with a tensed verb after it."""

    sentence: ParsedSentence
    subject: "Token"
    verb: "Token"
    finite: "Token"
    """The word that carries the tense: the first auxiliary, or else `verb`."""

    @property
    def needs_do(self) -> bool:
        """Whether the clause has no auxiliary or "be" for a "not" to follow."""
        return self.finite == self.verb and self.verb.lemma_ != "be" and self.verb.tag_ != "MD"


def parsed(text: str, position: Position = "start") -> list[ParsedSentence]:
    """Return the text's sentences in order; of a very long text, those nearest to `position`."""
    aim = target(text, position)
    spans = [(start, end) for start, end in sentence_spans(text) if end - start < _LONGEST_SENTENCE]
    spans = sorted(sorted(spans, key=lambda span: abs(span[0] - aim))[:_MOST_SENTENCES])
    shown = [_for_parser(text[start:end]) for start, end in spans]
    return [
        ParsedSentence(text, start, doc, shift=end - len(words))
        for (start, end), words, doc in zip(spans, shown, parse(shown), strict=True)
    ]


def clauses(sentence: ParsedSentence) -> Iterator[Clause]:
    """Yield the sentence's tensed clauses, unless it is a question."""
    if "?" in sentence.doc.text:
        return
    for subject in sentence.doc:
        if subject.dep_ not in {"nsubj", "nsubjpass", "expl"}:
            continue
        verb = subject.head
        finite = next((word for word in verb.lefts if word.dep_ in {"aux", "auxpass"}), verb)
        if finite.tag_ in TENSED and subject.i < finite.i:
            yield Clause(sentence, subject, verb, finite)


def number(noun: "Token") -> Number | None:
    """Return the number that a verb needs after `noun`, or None if that is in doubt."""
    if any(child.dep_ == "cc" for child in noun.children):
        joined = any(child.lower_ == "and" for child in noun.children)
        return "plural" if joined else None
    if noun.lower_ in _EITHER_NUMBER or noun.conjuncts:
        return None
    return _PRONOUNS.get(noun.lower_) or _NOUNS.get(noun.tag_)


def base_form(verb: "Token") -> str | None:
    """Return a tensed verb's infinitive, unless the lemmatiser seems not to know it."""
    word, lemma = verb.lower_, verb.lemma_.lower()
    unchanged = lemma == word and (verb.tag_ == "VBZ" or word.endswith("ed"))
    return lemma if word.isalpha() and not unchanged and is_whole_word(verb) else None


def is_whole_word(word: "Token") -> bool:
    """Return whether a token is more than a piece of a hyphenated word."""
    around = word.doc.text[max(0, word.idx - 1) : word.idx + len(word) + 1]
    return "-" not in around and "/" not in around


def _for_parser(sentence: str) -> str:
    """Return the sentence as the parser reads it best, with its offsets from the end intact."""
    words = PLACEHOLDER.sub(lambda found: _STAND_INS[len(found[0])], re.sub(r"\s", " ", sentence))
    if words.partition(" ")[0].lower() in _OPENING_VERBS:
        return _UNSPOKEN_SUBJECT + words[0].lower() + words[1:]
    return words
