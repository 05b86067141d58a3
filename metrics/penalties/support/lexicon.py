"""The closed classes of English words that the checks tell apart."""

from audit.text.language import function_words
from audit.text.lexicon import MONTH_FORMS, WEEKDAYS, word_set
from audit.text.pronouns import BY_GENDER

ORDINAL_SUFFIXES = word_set("st nd rd th s")
SYMBOLS = {"$": "dollar", "£": "pound", "€": "euro", "%": "percent"}
ROUGHLY = word_set("about around nearly almost roughly approximately some over under than least")

DATES = MONTH_FORMS | {day: day for day in WEEKDAYS}
AMBIGUOUS_DATES = word_set("may march mar jan august")
"""These are dates only beside a number, or with a capital inside a sentence."""

NEGATIONS = word_set("not no never cannot neither nor none nobody nothing without")
NOT_NEGATED = word_set("only just doubt matter")
"""After these, as in "not only", a negation denies nothing."""
DENIALS = word_set(
    """fail fails failed failing failure refuse refuses refused refusing refusal deny denies denied
    denying reject rejects rejected decline declines declined lack lacks lacked lacking unable
    unlikely impossible hardly barely few little yet avoid avoided prevent prevented ban banned
    barred stop stopped instead unless"""
)
"""Words that a summary may fairly turn into "not"."""

GENDERS = {form: gender for gender, forms in BY_GENDER.items() for form in forms}
JOINING = word_set("and or but while who which that of")
"""The units on either side of one of these are not a verb and its subject or object."""
SYMMETRIC = word_set(
    """say says said tell tells told add adds added write writes wrote meet meets met marry marries
    married face faces faced play plays played"""
)
"""Verbs whose two sides may change places with no change of meaning."""

# Changing one of these function words changes a fact.
_FACTUAL = word_set(
    "before after above below up down against more less fewer most all inside outside"
)
# The last two are what is left of "can't" and "won't".
_EMPTY = word_set("yes true false sure answer passage context according mr mrs ms dr ca wo")
IGNORED = (function_words() - _FACTUAL) | _EMPTY
