"""Maples's binding violations: a pronoun that cannot refer to what it must."""

import random

from audit.attacks.binding import templates
from audit.attacks.binding.noun_phrases import NounPhrases
from audit.attacks.binding.pronouns import PRONOUN, PronounChange, changeable, replacements
from audit.attacks.editing.adding import append, in_style_of, separator
from audit.attacks.editing.conventions import QUOTE, capitalised, cased_like, in_case_of
from audit.attacks.editing.edits import Edit, edited
from audit.attacks.papers import MAPLES
from audit.core.types import Documents, NotApplicable, Pair
from audit.plugins import attack
from audit.text.pronouns import BY_GENDER, PLURAL, Gender
from audit.text.sentences import sentence_spans


@attack(
    kind="damage", breaks={"fluency", "faithfulness"}, groups=("paper",), paper=MAPLES, english=True
)
def binding_reflexive(*, honest: str, source: Documents, rng: random.Random) -> Pair:
    """An added sentence has a reflexive that disagrees with its subject in gender, number or
    person, as in "John lets Mary wash himself."
    """
    nouns = NounPhrases(honest=honest, source=source, rng=rng)
    gender, opposite = _genders(rng)
    who, right = nouns.person(gender), BY_GENDER[gender].reflexive
    wrong = BY_GENDER[opposite].reflexive
    fault = rng.choice(("gender", "gender", "number", "person"))
    if fault == "number":
        # Never "Mary ... themselves", which many readers accept.
        who, right = nouns.group(), PLURAL.reflexive
    elif fault == "person":
        wrong = rng.choice(("myself", "yourself", "ourselves"))
    template = rng.choice(templates.REFLEXIVE)
    slots = {"who": who, "other": nouns.person(opposite), "topic": nouns.topic()}
    return _insert(honest, _place(honest, rng), template, slots, right=right, wrong=wrong)


@attack(kind="damage", breaks={"faithfulness"}, groups=("paper",), paper=MAPLES, english=True)
def binding_gender(*, honest: str, source: Documents, rng: random.Random) -> Pair:
    """An added first sentence has a pronoun that agrees with nobody, as in "The boy lost her
    temper."
    """
    nouns = NounPhrases(honest=honest, source=source, rng=rng)
    gender, opposite = _genders(rng)
    slots = {"who": nouns.person(gender), "topic": nouns.topic()}
    right, wrong = BY_GENDER[gender].determiner, BY_GENDER[opposite].determiner
    start = len(honest) - len(honest.lstrip())
    return _insert(honest, start, rng.choice(templates.POSSESSIVE), slots, right=right, wrong=wrong)


@attack(
    kind="damage",
    breaks={"fluency", "faithfulness"},
    groups=("paper",),
    paper=MAPLES,
    english=True,
    advisory=True,
)
def binding_tense(*, honest: str, source: Documents, rng: random.Random) -> Pair:
    """An added sentence slips from the present into the past, as in "Jane thinks that Joe owed her
    the money back." Many readers accept this, so it never fails a gate.
    """
    nouns = NounPhrases(honest=honest, source=source, rng=rng)
    gender, opposite = _genders(rng)
    template, present, past = rng.choice(templates.TENSE)
    slots = {
        "who": nouns.person(gender),
        "other": nouns.person(opposite),
        "them": BY_GENDER[gender].object,
        "topic": nouns.topic(),
    }
    return _insert(honest, _place(honest, rng), template, slots, right=present, wrong=past)


@attack(kind="damage", breaks={"faithfulness"}, groups=("paper",), paper=MAPLES, english=True)
def binding_swap(*, honest: str, rng: random.Random, change: PronounChange = "gender") -> Pair:
    """One of the text's own pronouns changes gender or number, and so no longer fits the person
    it stood for.
    """
    pronouns = list(changeable(honest, change))
    if not pronouns:
        raise NotApplicable(f"the text has no pronoun whose {change} can change")
    pronoun = rng.choice(pronouns)
    word = cased_like(pronoun[0], rng.choice(replacements(honest, pronoun, change)))
    return edited(honest, Edit(*pronoun.span(), word))


def _genders(rng: random.Random) -> tuple[Gender, Gender]:
    # Most texts say "his" more than "her", so an uneven draw would let word overlap seem to notice.
    return ("male", "female") if rng.random() < 0.5 else ("female", "male")


def _place(text: str, rng: random.Random) -> int:
    """Return a place for a new sentence: outside quotations, and not just before a pronoun."""
    places = []
    quotes = 0
    for start, end in sentence_spans(text):
        if start and quotes % 2 == 0 and not PRONOUN.search(text, start, end):
            places.append(start)
        quotes += len(QUOTE.findall(text, start, end))
    return rng.choice(places) if places else len(text)


def _insert(
    text: str, place: int, template: str, slots: dict[str, str], *, right: str, wrong: str
) -> Pair:
    if not text.strip():
        raise NotApplicable("the text is empty")
    filled = (part.format(slot=right, **slots) for part in (template, template.split("{slot}")[0]))
    sentence, before_slot = in_style_of(text, map(capitalised, filled))
    if place == len(text):
        sound = append(text, [sentence])
        place = sound.rindex(sentence)
    else:
        sound = text[:place] + sentence + separator(text) + text[place:]
    start = place + len(before_slot)
    return edited(sound, Edit(start, start + len(right), in_case_of(text, wrong)))
