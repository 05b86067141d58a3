"""English personal pronouns, in each of their roles."""

from typing import NamedTuple

from audit.text.names import Gender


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
