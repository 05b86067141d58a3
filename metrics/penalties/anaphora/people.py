"""Who is who, as the source and the references show it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest

from audit.core.types import Documents
from audit.metrics.penalties.anaphora.lexicon import (
    GENDERS,
    HE,
    NOTHING,
    PERSON,
    SHE,
    Form,
)
from audit.metrics.penalties.anaphora.mentions import Mention, as_surname, mentions, surnames, units
from audit.text.language import function_words

# A name after one of these words is seldom the person that the sentence is about.
_OBLIQUE = frozenset(
    {"a", "an", "the", "in", "at", "on", "of", "from", "to", "into", "near", "against", "with"}
)
# A pronoun is one vote for a person's gender. A title and a first name are worth more.
_TITLE_VOTES = 3
_FIRST_NAME_VOTES = 2
# This many pronouns of the other gender overrule a first name.
_OVERRULING = 3
_SOURCE_CHARACTERS = 500_000
_REFERENCE_CHARACTERS = 20_000
_NEXT_WORDS = re.compile(r"(?: ?['’]\w+)?((?: [^\W\d_]+){1,4})")


@dataclass(frozen=True, slots=True)
class GenderCues:
    """What one text shows about the genders of its people."""

    votes: Mapping[str, Counter[Form]]
    """For each word of a name, and each noun for a person, the votes for each gender."""
    pronouns: Counter[Form]
    company: Counter[tuple[str, Form]]
    """How often each word follows a pronoun of either gender: "her campaign", "he resigned"."""


class People:
    """The people of an item."""

    def __init__(self, texts: Sequence[GenderCues], majority: float) -> None:
        self.texts, self.majority = texts, majority
        self._votes: dict[str, list[int]] = {}

    def pronouns(self, genders: Form) -> int:
        """Return how many pronouns of these genders the texts have."""
        return sum(
            text.pronouns[form] for text in self.texts for form in GENDERS if form <= genders
        )

    def company(self, word: str, gender: Form) -> int:
        """Return how often the texts have `word` after a pronoun of a gender."""
        return sum(text.company[word, gender] for text in self.texts)

    def identify(self, mention: Mention) -> Mention:
        """Return the mention with the gender that the evidence gives it."""
        settled = mention.title in GENDERS or (mention.kind != "name" and mention.known)
        if settled or not mention.forms & PERSON:
            return mention
        # A family shares its surname, so a first name of known gender is looked up alone.
        for word in mention.words[:1] if mention.known else (mention.words[0], mention.words[-1]):
            if word not in self._votes:
                found = [text.votes[word] for text in self.texts if word in text.votes]
                self._votes[word] = [sum(v[form] for v in found) for form in GENDERS if found]
            if votes := self._votes[word]:
                return self._weigh(mention, *votes)
        return mention

    def _weigh(self, mention: Mention, he: int, she: int) -> Mention:
        known = PERSON
        if max(he, she) >= self.majority * (he + she):
            known = HE if he > she else SHE
        if mention.kind == "noun":  # "The doctor" may be either of two people.
            return mention._replace(known=known)
        if max(he, she) < _FIRST_NAME_VOTES:
            return mention._replace(known=known | mention.known, forms=mention.forms | known)
        others = NOTHING if mention.title else mention.forms - PERSON
        return mention._replace(known=known, forms=known | others)


@lru_cache(maxsize=16)
def read_people(*, source: Documents, references: tuple[str, ...], majority: float) -> People:
    """Gather the evidence of an item's source and references."""
    texts = [_read_reference(text[:_REFERENCE_CHARACTERS]) for text in references]
    return People([_read_source(source), *texts], majority)


def companion(sentence: str, pronoun: Mention) -> str:
    """Return the first content word soon after a pronoun, or "" if there is none."""
    found = _NEXT_WORDS.match(sentence, pronoun.end)
    following = found[1].lower().split() if found else []
    return next((word for word in following if word not in function_words()), "")


@lru_cache(maxsize=8)
def _read_source(source: Documents) -> GenderCues:
    return _read("\n\n".join(source)[:_SOURCE_CHARACTERS])


def _read(text: str) -> GenderCues:
    signs = _GenderVotes()
    pronouns: Counter[Form] = Counter()
    company: Counter[tuple[str, Form]] = Counter()
    topic: list[Mention] = []
    for sentence, found in _sentences(text):
        people: list[Mention] = []
        heard = NOTHING
        for mention in found:
            if mention.kind != "pronoun":
                signs.name(mention)
                if _is_prominent(mention):
                    people.append(mention)
                continue
            gender = mention.forms
            pronouns[gender] += 1
            if word := companion(sentence, mention):
                company[word, gender] += 1
            if not heard & gender and (people or topic):
                signs.pronoun(_owner(gender, people or topic), gender)
            heard |= gender
        topic = people[:1]
    return GenderCues(signs.votes(), pronouns, company)


_read_reference = lru_cache(maxsize=256)(_read)


class _GenderVotes:
    """The votes for each word's gender in one text."""

    def __init__(self) -> None:
        self._firm: defaultdict[str, Counter[Form]] = defaultdict(Counter)
        self._contrary: defaultdict[str, Counter[Form]] = defaultdict(Counter)
        self._first_names: dict[tuple[str, ...], Form] = {}

    def name(self, mention: Mention) -> None:
        if mention.title in GENDERS:
            for word in _keys(mention.words):
                self._firm[word][mention.title] += _TITLE_VOTES
        elif mention.kind == "name" and mention.known in GENDERS:
            self._first_names[mention.words] = mention.known

    def pronoun(self, owner: Mention, gender: Form) -> None:
        tally = self._contrary if owner.known and not owner.known & gender else self._firm
        for word in _keys(owner.words):
            tally[word][gender] += 1

    def votes(self) -> dict[str, Counter[Form]]:
        votes = {word: Counter(signs) for word, signs in self._firm.items()}
        for name, gender in self._first_names.items():
            other = PERSON ^ gender
            against = sum(self._contrary[word][other] for word in _keys(name))
            # The list of names is wrong for a man called Ariel, who is often "he" and never "she".
            wrong = against >= _OVERRULING and not any(self._firm[w][gender] for w in _keys(name))
            for word in _keys(name):
                signs = votes.setdefault(word, Counter())
                signs[other if wrong else gender] += _FIRST_NAME_VOTES
        return votes


def _sentences(text: str) -> Iterator[tuple[str, list[Mention]]]:
    """Yield each sentence with the mentions that may be of one person."""
    sentences = [" ".join(text[start:end].split()) for start, end in units(text)]
    found = [[m for m in mentions(sentence) if m.forms & PERSON] for sentence in sentences]
    bearers = surnames(m for some in found for m in some)
    # A sentence's first word always has a capital. It is a name only if it is one elsewhere too.
    names = {word for some in found for m in some if m.kind == "name" for word in m.words}
    for sentence, some in zip(sentences, found, strict=True):
        people = [m for m in some if m.kind != "unlisted" or m.words[0] in names]
        yield sentence, [as_surname(mention, bearers) for mention in people]


def _keys(name: tuple[str, ...]) -> set[str]:
    return {name[0], name[-1]}


def _is_prominent(mention: Mention) -> bool:
    if mention.kind != "noun" and not mention.title and not mention.known:
        return mention.before not in _OBLIQUE and not mention.possessor
    return True


def _owner(gender: Form, people: list[Mention]) -> Mention:
    """Return whom a pronoun most likely means, of the people before it."""
    if agreeing := [person for person in people if person.known & gender]:
        return agreeing[0]
    for person, following in zip_longest(people, people[1:]):
        # In "leader Ivanov", the name is the person.
        if not person.known and not (following and following.start == person.end + 1):
            return person
    return people[0]
