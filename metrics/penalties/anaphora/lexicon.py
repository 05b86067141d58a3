"""Which pronouns can refer to a noun: he, she, it or they."""

from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from audit.text import pronouns
from audit.text.language import function_words
from audit.text.pronouns import name_gender

Form = frozenset[str]
"""A set of pronouns, each standing for its person, number and gender."""

HE = frozenset({"he"})
SHE = frozenset({"she"})
IT = frozenset({"it"})
THEY = frozenset({"they"})
ME = frozenset({"I"})
WE = frozenset({"we"})
YOU = frozenset({"you"})
NOTHING: Form = frozenset()
GENDERS = (HE, SHE)
PERSON = HE | SHE
SINGULAR = PERSON | IT
THIRD = SINGULAR | THEY


@dataclass(frozen=True, slots=True)
class Pronoun:
    """A pronoun's person, number and gender, and whether it is a reflexive."""

    form: Form
    reflexive: bool = False


_PARADIGMS = {
    HE: pronouns.MALE,
    SHE: pronouns.FEMALE,
    IT: pronouns.NEUTER,
    THEY: (*pronouns.PLURAL, "themself"),
    ME: pronouns.FIRST_SINGULAR,
    WE: pronouns.FIRST_PLURAL,
    YOU: (*pronouns.SECOND, "yourselves"),
}
PRONOUNS = {
    word: Pronoun(form, word.endswith(("self", "selves")))
    for form, words in _PARADIGMS.items()
    for word in words
}
INDEFINITE = frozenset(
    head + tail for head in ("some", "any", "every", "no") for tail in ("one", "body")
)

_SIBILANT_PLURALS = ("ses", "xes", "zes", "ches", "shes", "oes")
_THING_ENDINGS = ("tion", "sion", "ment", "ness", "ity", "ism", "ship", "ance", "ence", "ology")
_PERSON_ENDINGS = ("er", "or", "ist", "an", "ant", "ent", "ee", "ive", "crat", "naut", "mate")


@cache
def words(kind: str) -> frozenset[str]:
    """Return one of the lists in words.txt."""
    text = files(__package__).joinpath("words.txt").read_text(encoding="utf-8")
    section = text.partition(f"\n[{kind}]\n")[2].partition("\n\n")[0]
    return frozenset(section.split())


@lru_cache(maxsize=2**15)
def listed(noun: str) -> Form:
    """Return the pronouns that fit a lower-case noun, or none if the lists do not have it."""
    if forms := _nouns().get(noun):
        return forms
    if noun.endswith("women") or any(stem in _nouns() for stem in _singulars(noun)):
        return THEY
    if noun.endswith("woman"):
        return SHE
    if noun.endswith("-year-old"):
        return SINGULAR
    if "-" in noun:
        # The head of "mother-in-law" comes first, and that of "ex-wife" last.
        return listed(noun.partition("-in-")[0].partition("-of-")[0].rpartition("-")[2])
    return NOTHING


def guessed(noun: str) -> Form:
    """Return the pronouns that may fit a singular noun that the lists do not have."""
    return IT if noun.endswith(_THING_ENDINGS) else SINGULAR


def sounds_personal(noun: str) -> bool:
    """Return whether an unlisted noun ends as words for people do."""
    return noun.endswith(_PERSON_ENDINGS)


def title(word: str) -> Form:
    """Return the pronouns that fit a name after this word, such as "Mrs", "king" or "leader"."""
    for kind, forms in (("male-title", HE), ("female-title", SHE), ("title", PERSON)):
        if word in words(kind):
            return forms
    forms = listed(word)
    return forms & PERSON if forms <= PERSON or word in words("person") else NOTHING


def first_name(word: str, *, alone: bool) -> Form:
    """Return the pronouns that fit a first name, or none if the word is not known as one."""
    if word in words("rarely-a-name") and (alone or listed(word) or word in function_words()):
        return NOTHING
    if word in words("unisex"):
        return PERSON
    return {"male": HE, "female": SHE, None: NOTHING}[name_gender(word)]


def _singulars(noun: str) -> tuple[str, ...]:
    if noun.endswith("men"):
        return (noun[:-3] + "man",)
    if not noun.endswith("s") or noun.endswith("ss"):
        return ()
    if noun.endswith("ies"):
        return noun[:-1], noun[:-3] + "y"
    if noun.endswith("ves"):
        return noun[:-1], noun[:-3] + "f", noun[:-3] + "fe"
    return (noun[:-1], noun[:-2]) if noun.endswith(_SIBILANT_PLURALS) else (noun[:-1],)


@cache
def _nouns() -> dict[str, Form]:
    nouns = dict.fromkeys(INDEFINITE, PERSON)
    for kind, forms in {
        "male": HE,
        "female": SHE,
        "person": PERSON,
        "animal": SINGULAR,
        "person-or-thing": SINGULAR,
        "vessel": IT | SHE,
        "group": IT | THEY,
        "plural": THEY,
        "either-number": IT | THEY,
        "thing": IT,
    }.items():
        for noun in words(kind):
            nouns[noun] = nouns.get(noun, NOTHING) | forms
    return nouns
