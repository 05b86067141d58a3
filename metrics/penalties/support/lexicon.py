"""The closed classes of English words that the checks tell apart."""

from audit.text.language import function_words
from audit.text.pronouns import BY_GENDER


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _numbered(words: str, *, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + step * index for index, word in enumerate(words.split())}


NUMBERS = {
    **_numbered("zero one two three four five six seven eight nine ten eleven twelve", first=0),
    **_numbered("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", first=13),
    **_numbered("twenty thirty forty fifty sixty seventy eighty ninety", first=20, step=10),
    **_numbered("first second third fourth fifth sixth seventh eighth ninth tenth", first=1),
    **_numbered("eleventh twelfth thirteenth fourteenth fifteenth sixteenth", first=11),
    **_numbered("seventeenth eighteenth nineteenth twentieth", first=17),
    "twice": 2,
}
SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
SCALE_SUFFIXES = {"k": 10**3, "m": 10**6, "bn": 10**9}
ORDINAL_SUFFIXES = _set("st nd rd th s")
SYMBOLS = {"$": "dollar", "£": "pound", "€": "euro", "%": "percent"}
ROUGHLY = _set("about around nearly almost roughly approximately some over under than least")

_MONTHS = "january february march april may june july august september october november december"
DATES = {
    **{day: day for day in _set("monday tuesday wednesday thursday friday saturday sunday")},
    **{form: month for month in _set(_MONTHS) for form in (month, month[:3])},
    "sept": "september",
}
AMBIGUOUS_DATES = _set("may march mar jan august")
"""These are dates only beside a number, or with a capital inside a sentence."""

NEGATIONS = _set("not no never cannot neither nor none nobody nothing without")
NOT_NEGATED = _set("only just doubt matter")
"""After these, as in "not only", a negation denies nothing."""
DENIALS = _set(
    """fail fails failed failing failure refuse refuses refused refusing refusal deny denies denied
    denying reject rejects rejected decline declines declined lack lacks lacked lacking unable
    unlikely impossible hardly barely few little yet avoid avoided prevent prevented ban banned
    barred stop stopped instead unless"""
)
"""Words that a summary may fairly turn into "not"."""

GENDERS = {form: gender for gender, forms in BY_GENDER.items() for form in forms}
JOINING = _set("and or but while who which that of")
"""The units on either side of one of these are not a verb and its subject or object."""
SYMMETRIC = _set(
    """say says said tell tells told add adds added write writes wrote meet meets met marry marries
    married face faces faced play plays played"""
)
"""Verbs whose two sides may change places with no change of meaning."""

# Changing one of these function words changes a fact.
_FACTUAL = _set("before after above below up down against more less fewer most all inside outside")
# The last two are what is left of "can't" and "won't".
_EMPTY = _set("yes true false sure answer passage context according mr mrs ms dr ca wo")
IGNORED = (function_words() - _FACTUAL) | _EMPTY
