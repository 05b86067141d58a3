"""The people and things of an item, from which the binding attacks build their sentences."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from audit.core.types import Documents
from audit.text.language import function_words
from audit.text.lexicon import word_set
from audit.text.pronouns import BY_GENDER, Gender, name_gender

_GENDERED: dict[Gender, list[str]] = {
    "male": """man boy father brother husband son king prince spokesman businessman
        grandfather""".split(),  # noqa: SIM905
    "female": """woman girl mother sister wife daughter queen princess spokeswoman businesswoman
        grandmother""".split(),  # noqa: SIM905
}
_GROUPS = """officials authors neighbors workers leaders lawyers students players residents soldiers
    doctors researchers investigators ministers officers fans friends parents rebels investors
    scientists voters survivors analysts""".split()  # noqa: SIM905
# These often follow "the", but are too vague to be a topic.
_NO_TOPIC = word_set(
    """first second third last next same latest best worst least rest past time start beginning
    middle top bottom front back side edge number kind sort fact case year month week day night
    morning moment former latter following others course use way end part amount"""
)
_TITLES: dict[str, Gender] = {
    **dict.fromkeys(("Mr", "Sir", "Lord"), "male"),
    **dict.fromkeys(("Mrs", "Ms", "Lady"), "female"),
}
_PRONOUNS = {word: gender for gender, forms in BY_GENDER.items() for word in forms}
# After one of these, a name such as Victoria or Jordan is a place, a ship or a storm.
_NOT_BEFORE_PEOPLE = word_set(
    """the a an in at near into across st saint san santa los las lake fort port mount new north
    south east west hurricane storm typhoon"""
)
# Places that are first names too, and that "say" things in the news.
_PLACES = word_set(
    """israel jordan chad india china kenya france georgia virginia carolina washington paris
    london sydney victoria chelsea"""
)

_NAME = re.compile(r"(?<![\w'’-])[A-Z][a-z]+(?:(?:(?<=Mr)|(?<=Ms)|(?<=Mrs))\.)?(?: [A-Z][\w-]+)*")
_NEXT_PRONOUN = re.compile(rf"\b(?a:{'|'.join(_PRONOUNS)})\b", re.IGNORECASE)
_SPEAKS = re.compile(r" (?:said|says|asked|asks|told|tells|replied|thought|thinks|wants|smiled)\b")
_WEEKDAY = re.compile(r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day")
_PREVIOUS_WORD = re.compile(r"(\w+)\.? \Z")
_NOUN = re.compile(
    r"\b[Tt]he ([a-z]{3,})(?= ?[.,]| (?:of|was|is|has|had|will|would|in|on|for|with)\b)"
)
_READ = 60_000
_REACH = 150


@dataclass(frozen=True, slots=True)
class _Person:
    name: str
    gender: Gender


@dataclass(frozen=True, slots=True, kw_only=True)
class _Vocabulary:
    people: tuple[_Person, ...]
    topics: tuple[str, ...]
    words: frozenset[str]


class NounPhrases:
    """Draws noun phrases from the honest text where it can, else the source, else a list."""

    def __init__(self, *, honest: str, source: Documents, rng: random.Random) -> None:
        self._own = _vocabulary((honest,))
        self._source = _vocabulary(source)
        self._rng = rng

    def person(self, gender: Gender) -> str:
        """Return somebody who is surely of this gender."""
        people = [p.name for p in self._source.people + self._own.people if p.gender == gender]
        mentioned = [name for name in people if name.split()[-1].lower() in self._own.words]
        if names := mentioned or people:
            return self._rng.choice(names[:3])
        return self._noun(_GENDERED[gender])

    def group(self) -> str:
        """Return several people."""
        return self._noun(_GROUPS)

    def topic(self) -> str:
        """Return something to talk about."""
        shared = [noun for noun in self._source.topics if noun in self._own.words]
        topics = shared or self._own.topics or self._source.topics or ("matter",)
        return f"the {self._rng.choice(topics[:3])}"

    def _noun(self, nouns: Sequence[str]) -> str:
        own = [noun for noun in nouns if noun in self._own.words]
        found = own or [noun for noun in nouns if noun in self._source.words]
        return f"the {self._rng.choice(found or nouns[:3])}"


@lru_cache(maxsize=8)
def _vocabulary(documents: Documents) -> _Vocabulary:
    text = "\n".join(documents)[:_READ]
    words = frozenset(re.findall("[a-z]+", text.lower()))
    topics = tuple(
        noun
        for noun, _ in Counter(_NOUN.findall(text)).most_common()
        if noun not in _NO_TOPIC
        and noun not in function_words()
        and not any(noun in nouns for nouns in (*_GENDERED.values(), _GROUPS))
    )
    return _Vocabulary(people=_people(text), topics=topics, words=words)


def _people(text: str) -> tuple[_Person, ...]:
    """Return those whose name and pronouns agree on their gender, the most talked of first.

    A first name alone is no proof: Jean may be a man, and Sierra Leone is a country.
    """
    common = set(re.findall(r"\b[a-z]+", text))
    named: dict[str, _Person] = {}
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for found in _NAME.finditer(text):
        parts = found[0].split()
        last = parts[-1]
        if last.lower() in function_words() or _WEEKDAY.fullmatch(last):
            continue
        before = _PREVIOUS_WORD.search(text[max(0, found.start() - 16) : found.start()])
        leading = parts[:-2] if len(parts) > 2 else [before[1]] if before else []
        if any(word.lower() in _NOT_BEFORE_PEOPLE for word in leading[-1:] + parts[:1]):
            votes[last]["thing"] += 1
            continue
        if pronoun := _NEXT_PRONOUN.search(text, found.end(), found.end() + _REACH):
            votes[last][_PRONOUNS[pronoun[0].lower()]] += 1
        first = parts[-2:][0]
        gender = _TITLES.get(first.rstrip("."))
        if not gender and first.lower() not in common:
            gender = name_gender(first)
        if gender and (len(parts) > 1 or _SPEAKS.match(text, found.end())):
            named.setdefault(last, _Person(" ".join(parts[-2:]), gender))
    sure = {
        person: support
        for last, person in named.items()
        if (support := votes[last][person.gender]) >= 2
        and support > 2 * (votes[last].total() - support)
        and (" " in person.name or not (votes[last]["thing"] or last.lower() in _PLACES))
    }
    return tuple(sorted(sure, key=lambda person: -sure[person]))
