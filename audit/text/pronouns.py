"""English personal pronouns, in each of their roles, and the gender that a first name suggests."""

from functools import cache
from typing import Literal, NamedTuple

Gender = Literal["male", "female"]


class PronounForms(NamedTuple):
    """The forms of one pronoun, such as she, her, her, hers and herself."""

    subject: str
    object: str
    determiner: str
    possessive: str
    reflexive: str


FIRST_SINGULAR = PronounForms("i", "me", "my", "mine", "myself")
FIRST_PLURAL = PronounForms("we", "us", "our", "ours", "ourselves")
SECOND = PronounForms("you", "you", "your", "yours", "yourself")
MALE = PronounForms("he", "him", "his", "his", "himself")
FEMALE = PronounForms("she", "her", "her", "hers", "herself")
NEUTER = PronounForms("it", "it", "its", "its", "itself")
PLURAL = PronounForms("they", "them", "their", "theirs", "themselves")

THIRD_PERSON = (MALE, FEMALE, NEUTER, PLURAL)
BY_GENDER: dict[Gender, PronounForms] = {"male": MALE, "female": FEMALE}

THIRD_PERSON_WORDS = frozenset(
    word for forms in THIRD_PERSON for word in (forms.subject, forms.object, forms.determiner)
)
"""He, him, his, she, her, it, its, they, them and their: the words that point back in a text."""


def name_gender(first_name: str) -> Gender | None:
    """Return the gender that a first name usually has, or None if it is unknown or goes both ways.

    Case is ignored. Many listed names are also places or common words ("India", "Will"), so the
    caller decides whether the word is a name at all.
    """
    return _genders().get(first_name.casefold())


@cache
def _genders() -> dict[str, Gender | None]:
    from faker.providers.person import en, en_US

    genders: dict[str, Gender | None] = {}
    # The long list has "Emma" and "Kyle" under both genders; the short one settles them.
    for provider in (en.Provider, en_US.Provider):
        male = {name.casefold() for name in provider.first_names_male}
        female = {name.casefold() for name in provider.first_names_female}
        genders |= dict.fromkeys(male, "male")
        genders |= dict.fromkeys(female, "female")
        genders |= dict.fromkeys(male & female)
    return genders
