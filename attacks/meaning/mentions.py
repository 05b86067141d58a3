"""The names in a parsed text whose kind is sure: people, countries, cities, days and so on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Literal

from audit.attacks.editing.syntax import PLACEHOLDER, ParsedSentence
from audit.text.lexicon import MONTHS, WEEKDAYS, word_set
from audit.text.pronouns import FEMALE, MALE, Gender, name_gender

if TYPE_CHECKING:
    from spacy.tokens import Token

NameKind = Literal["person", "country", "state", "city", "weekday", "month"]

_HONORIFICS: dict[str, Gender | None] = {
    **dict.fromkeys(word_set("mr mister sir"), "male"),
    **dict.fromkeys(word_set("mrs ms miss madam"), "female"),
    **dict.fromkeys(word_set("dr prof")),
}
_TITLES = word_set(
    """president minister premier chancellor king queen prince princess senator sen governor gov
    gen secretary judge captain colonel commander lieutenant sergeant chairman leader mayor
    pope doctor professor director chief pm officer manager spokesman spokeswoman"""
)
PERSON_NOUNS = _TITLES | word_set(
    """man woman boy girl child kid father mother parent son daughter husband wife brother sister
    friend teacher student soldier guard official rebel owner player customer waiter worker author
    victim suspect fan driver passenger boss neighbor neighbour client guest patient lawyer pilot
    prosecutor nurse reporter journalist investigator protester resident voter gunman attacker
    coach employee detective witness teenager stranger scientist researcher historian engineer
    executive founder actor actress singer striker goalkeeper keeper midfielder defender"""
)
_INNER_VERBS = word_set("tell ask think realize realise feel know explain wonder say")
_PLACE_PREPOSITIONS = word_set("in at near across into inside outside around throughout")
# With one of these, a first name belongs to a place, a body or a thing, as in "Victoria Station".
_THING_WORDS = word_set(
    """city town county state island islands isle bay beach creek river lake valley mountain
    mountains springs falls street road avenue lane square station airport bridge tower park
    house palace castle center centre hospital school college university institute academy
    museum church hotel theatre theater stadium arena club united villa athletic tech bank group
    company corp inc ltd foundation fund trust award awards prize cup show times post herald
    news day act st saint band lady san santa los las fort port mount new north south east west
    hurricane storm typhoon league games media records studios motors"""
)
# Each of these is often a person and often a place.
_EITHER = word_set("jordan chad georgia washington virginia victoria chelsea jersey")
_ABSTRACT = re.compile(r"(?:ment|tion|ics|ies|ity|ware|works|ways|lines)$")
_ROLES = word_set("nsubj nsubjpass dobj dative pobj poss conj npadvmod")
_PARTICLES = word_set("al el bin ben de del da di du la le van von der")


@dataclass(frozen=True, slots=True)
class NameUse:
    """One use of a name."""

    sentence: ParsedSentence
    first: "Token"
    head: "Token"
    name: str
    kind: NameKind | None
    gender: Gender | None

    @property
    def span(self) -> tuple[int, int]:
        """The name's offsets in the whole text."""
        return self.sentence.span(self.first, self.head)

    @property
    def words(self) -> frozenset[str]:
        """The name's words in lower case, less any honorific."""
        return frozenset(self.name.lower().replace(".", " ").split()).difference(_HONORIFICS)

    @property
    def has_honorific(self) -> bool:
        """Whether the name begins with a word such as "Mr"."""
        return _bare(self.first) in _HONORIFICS


def mentions(sentences: Sequence[ParsedSentence]) -> list[NameUse]:
    """Return the names that stand as noun phrases of their own, in order. `kind` may be None."""
    found = [use for sentence in sentences for use in _in_sentence(sentence)]
    return [_in_context(use, found) for use in found]


def is_whole_phrase(first: "Token", last: "Token") -> bool:
    """Return whether the words on either side surely do not belong to the same name or noun."""
    doc = first.doc
    before = doc[first.i - 1] if first.i else None
    after = doc[last.i + 1] if last.i + 1 < len(doc) else None
    if before is not None and (before.text in "-/&" or before.lower_ in _PARTICLES):
        return False
    if after is None or after.lower_ in WEEKDAYS:
        return True
    runs_on = after.is_title or after.like_num or after.pos_ in {"NOUN", "PROPN"}
    joined = after.text in "-/&(" or after.lower_ in _PARTICLES
    return not joined and (not runs_on or bool(PLACEHOLDER.fullmatch(after.text)))


def _in_context(use: NameUse, everyone: list[NameUse]) -> NameUse:
    """Read a short name as the longer one that holds it: "Smith" as "Ann Smith"."""
    longer = [each for each in everyone if use.words < each.words]
    same = [each for each in everyone if each.words == use.words and each.kind == "person"]
    people = [each for each in longer or same if each.kind == "person"]
    if people and use.kind in {None, "person"} and _could_be_person(use.first, use.head):
        genders = {each.gender for each in people}
        return replace(use, kind="person", gender=genders.pop() if len(genders) == 1 else None)
    return replace(use, kind=None) if longer else use


def _in_sentence(sentence: ParsedSentence) -> Iterator[NameUse]:
    doc = sentence.doc
    for head in doc:
        if head.dep_ not in _ROLES or not _is_name_word(sentence, head):
            continue
        first = head
        while first.i and _is_name_word(sentence, before := doc[first.i - 1]):
            if _bare(before) in _TITLES or not head.is_ancestor(before):
                break
            first = before
        if _bare(head) in _TITLES or _bare(head) in _HONORIFICS:
            continue
        name = sentence.written(first, head)
        kind = _kind(name, first, head) if is_whole_phrase(first, head) else None
        gender = _HONORIFICS.get(_bare(first)) or name_gender(name.split()[0])
        yield NameUse(sentence, first, head, name, kind, gender)


def _is_name_word(sentence: ParsedSentence, word: "Token") -> bool:
    written = sentence.written(word)
    cased = written[:1].isupper() or sentence.written(word.doc[0], word.doc[-1]).islower()
    return bool(PLACEHOLDER.fullmatch(written)) or (word.pos_ == "PROPN" and cased)


def _kind(name: str, first: "Token", head: "Token") -> NameKind | None:
    lower = name.lower()
    if PLACEHOLDER.fullmatch(name):
        return "person"
    if lower in WEEKDAYS or lower in MONTHS:
        dated = head.dep_ in {"pobj", "npadvmod"} and head.head.lower_ != "by" and not head.n_lefts
        return None if not dated else "weekday" if lower in WEEKDAYS else "month"
    before = head.doc[max(first.i - 2, 0) : first.i]
    # The last word of "the Gulf of Mexico" is no name of its own.
    if len(before) == 2 and before[0].is_title and before[1].lower_ == "of":
        return None
    titled = _bare(first) in _HONORIFICS or any(_bare(word) in PERSON_NOUNS for word in before[-1:])
    if (place := _places().get(lower)) and not titled:
        # A city's name may also be a person's or a team's, unless it follows a word such as "in".
        located = place != "city" or _is_location(head)
        return place if located and lower not in _EITHER and head.left_edge == first else None
    if not _could_be_person(first, head):
        return None
    speaks = first == head and head.dep_ == "nsubj" and head.head.lemma_ in _INNER_VERBS
    pronoun = any(word.lower_ in {*MALE, *FEMALE} for word in head.doc[head.i + 1 : head.i + 4])
    known = name_gender(first.text) and lower not in _EITHER
    return "person" if titled or known or (speaks and pronoun) else None


def _could_be_person(first: "Token", head: "Token") -> bool:
    words = head.doc[first.i : head.i + 1]
    return (
        len(words) <= 3
        and is_whole_phrase(first, head)
        and head.dep_ != "npadvmod"
        and not (len(head) > 1 and head.is_upper and not head.doc.text.isupper())
        and not _ABSTRACT.search(head.lower_)
        and not _is_location(head)
        and not any(word.dep_ in {"det", "poss"} for word in head.lefts)
        and _THING_WORDS.isdisjoint(map(_bare, head.doc[head.left_edge.i : head.i + 1]))
    )


def _is_location(noun: "Token") -> bool:
    return noun.dep_ == "pobj" and noun.head.lower_ in _PLACE_PREPOSITIONS


def _bare(word: "Token") -> str:
    return word.lower_.rstrip(".")


@cache
def _places() -> dict[str, NameKind]:
    from faker.providers import date_time, geo
    from faker.providers.address import en, en_US

    cities = [place[2] for place in geo.Provider.land_coords]
    cities += [country.capital for country in date_time.Provider.countries]
    # Faker lists these under their formal names.
    countries = [*en.Provider.countries, *word_set("britain russia syria libya iran laos")]
    places: dict[str, NameKind] = {}
    places |= dict.fromkeys(map(str.lower, cities), "city")
    places |= dict.fromkeys(map(str.lower, en_US.Provider.states), "state")
    places |= dict.fromkeys(map(str.lower, countries), "country")
    return places
