"""The names in a parsed text, and what kind of thing each one names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Literal

from audit.attacks.editing.lexicon import MONTHS, word_set
from audit.attacks.editing.syntax import PLACEHOLDER, ParsedSentence
from audit.text.names import name_gender

if TYPE_CHECKING:
    from spacy.tokens import Token

NameKind = Literal["person", "place", "weekday", "month", "other", "the"]
"""`the` is any name that takes an article, as organisations often do."""

_HONORIFICS = word_set("mr mrs ms miss mister madam dr sir prof")
_TITLES = word_set(
    """president minister premier chancellor king queen prince princess senator sen governor gov
    general gen secretary judge captain colonel commander lieutenant sergeant chairman leader
    pope doctor professor director chief pm officer"""
)
_WEEKDAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")
_PERSONAL_VERBS = word_set("tell ask think believe realize realise feel know explain wonder")
_NOT_NAMES = word_set("english chinese french german spanish japanese christmas easter god tv")
_ROLES = word_set("nsubj nsubjpass dobj dative pobj poss conj")


@dataclass(frozen=True, slots=True)
class NameUse:
    """One use of a name."""

    sentence: ParsedSentence
    head: "Token"
    start: int
    end: int
    name: str
    kind: NameKind
    words: frozenset[str]
    """The name's words in lower case, less any honorific."""
    titled: bool
    """Whether a title such as "Captain" stands before it, and stays there."""

    @property
    def has_honorific(self) -> bool:
        """Whether the name begins with a word such as "Mr"."""
        return self.name.split()[0].lower().rstrip(".") in _HONORIFICS

    @property
    def may_be_plural(self) -> bool:
        """Whether it may need a plural verb, as the name of a people or a team does."""
        return self.kind in {"other", "the"} and self.name.endswith("s")


def mentions(sentences: Sequence[ParsedSentence]) -> list[NameUse]:
    """Return the names that stand as noun phrases of their own, in order."""
    found = [mention for sentence in sentences for mention in _in_sentence(sentence)]
    # "Smith" is a person wherever it stands, once "Mr Smith" or "Ann Smith" has been seen.
    personal = {word for mention in found if mention.kind == "person" for word in mention.words}
    return [
        replace(mention, kind="person")
        if mention.kind == "other" and mention.words <= personal
        else mention
        for mention in found
    ]


def is_region(name: str) -> bool:
    """Return whether a name is that of a country, a US state, a continent or a planet."""
    return name.lower() in _regions()


def _in_sentence(sentence: ParsedSentence) -> Iterator[NameUse]:
    doc = sentence.doc
    for head in doc:
        if head.dep_ not in _ROLES or not _is_name_word(sentence, head):
            continue
        first = head
        while first.i and _is_name_word(sentence, doc[first.i - 1]):
            if _bare(doc[first.i - 1]) in _TITLES or not head.is_ancestor(doc[first.i - 1]):
                break
            first = doc[first.i - 1]
        start, end = sentence.span(first, head)
        name = sentence.text[start:end]
        joined = "-" in (sentence.text[start - 1 : start], sentence.text[end : end + 1])
        if joined or _runs_on(head) or _bare(head) in _NOT_NAMES | _TITLES | _HONORIFICS:
            continue
        kind = _kind(name, first, head)
        # Other words before a name of no known kind may well be part of it.
        outside = [word.lower_ for word in head.lefts if word.i < first.i]
        if kind in {"other", "the"} and outside not in ([], ["the"]):
            continue
        words = frozenset(name.lower().replace(".", " ").split()) - _HONORIFICS
        yield NameUse(sentence, head, start, end, name, kind, words, titled=_follows_title(first))


def _runs_on(head: "Token") -> bool:
    """Return whether the name goes on after `head`, or only describes the next word."""
    return any(
        word.like_num or word.is_title or (word.pos_ == "NOUN" and head.dep_ != "dative")
        for word in head.doc[head.i + 1 : head.i + 2]
    )


def _follows_title(first: "Token") -> bool:
    return first.i > 0 and _bare(first.nbor(-1)) in _TITLES


def _is_name_word(sentence: ParsedSentence, word: "Token") -> bool:
    written = sentence.written(word)
    cased = written[:1].isupper() or sentence.written(word.doc[0], word.doc[-1]).islower()
    return bool(PLACEHOLDER.fullmatch(written)) or (word.pos_ == "PROPN" and cased)


def _kind(name: str, first: "Token", head: "Token") -> NameKind:
    lower = name.lower()
    if any(child.dep_ == "det" for child in head.lefts):
        return "the"
    if lower in _WEEKDAYS or lower in MONTHS:
        return "weekday" if lower in _WEEKDAYS else "month"
    if PLACEHOLDER.fullmatch(name):
        return "person"
    if is_region(name) or (head.dep_ == "pobj" and head.head.lower_ in {"in", "near", "across"}):
        return "place"
    titled = _bare(first) in _HONORIFICS or _follows_title(first)
    speaks = head.dep_ == "nsubj" and head.head.lemma_ in _PERSONAL_VERBS
    return "person" if titled or speaks or name_gender(first.text) else "other"


def _bare(word: "Token") -> str:
    return word.lower_.rstrip(".")


@cache
def _regions() -> frozenset[str]:
    from faker.providers.address import en, en_US

    listed = (*en.Provider.countries, *en_US.Provider.states)
    # Faker lists these under their formal names, or not at all.
    common = word_set(
        """britain england scotland wales russia syria libya iran laos europe asia africa america
        earth mars venus jupiter"""
    )
    return common | {name.lower() for name in listed}
