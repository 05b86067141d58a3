"""The search for the antecedent of a pronoun that is not a reflexive."""

import re
from collections.abc import Iterable

from audit.metrics.penalties.anaphora.discourse import Antecedent, Discourse, NeedsParses
from audit.metrics.penalties.anaphora.lexicon import (
    HE,
    IT,
    PERSON,
    SHE,
    THEY,
    THIRD,
    sounds_personal,
)
from audit.metrics.penalties.anaphora.mentions import Mention
from audit.metrics.penalties.anaphora.people import companion
from audit.text.language import function_words

NO_ANTECEDENT = "no noun phrase in reach agrees with this pronoun"
OTHER_GENDER = "the people in reach are of another gender"
NOBODY = "the source and references speak of nobody of this gender"

_NEXT_WORD = re.compile(r" ([\w-]+|[$£€\"“'‘`#])")
_AFTER_AN_OBJECT = function_words() - {"many", "other", "several", "only", "very", "most", "every"}


def antecedent_fault(discourse: Discourse, index: int, pronoun: Mention) -> NeedsParses[str | None]:
    """Return why a pronoun of sentence `index` has no antecedent, or None if it has one."""
    # "It" may stand for a whole earlier sentence.
    if pronoun.words == ("it",) and len(discourse.window(index)) > 1:
        return None
    form, earlier = pronoun.forms, []
    for at in discourse.window(index):
        found = list(discourse.unparsed(index, pronoun, at))
        if form & PERSON:
            fitting = (c for c in found if c.mention.known & form)
        else:
            fitting = (c for c in found if discourse.options.agrees(form, c.mention))
        if _is_obvious(discourse, index, pronoun, fitting):
            return None
        earlier += found
    search = _person_fault if form & PERSON else _it_or_they_fault
    return (yield from search(discourse, index, pronoun, earlier))


def _is_obvious(
    discourse: Discourse, index: int, pronoun: Mention, fitting: Iterable[Antecedent]
) -> bool:
    """Return whether some agreeing mention will do without a parse.

    Only an object pronoun needs one: in "Tom saw him", principle B rules Tom out.
    """
    is_object = pronoun.words[0] in ("him", "them", "it")
    if pronoun.words[0] == "her":
        # The parser takes "her" in "did her best" for an object.
        following = _NEXT_WORD.match(discourse.sentences[index], pronoun.end)
        is_object = not following or following[1].lower() in _AFTER_AN_OBJECT
    return any(c.sentence < index or not is_object for c in fitting)


def _it_or_they_fault(
    discourse: Discourse, index: int, pronoun: Mention, earlier: list[Antecedent]
) -> NeedsParses[str | None]:
    form, options = pronoun.forms, discourse.options
    if form == THEY and _are_several([c.mention for c in earlier]):
        return None
    if form == IT and any(_may_be_a_firm(c.mention) for c in earlier):
        return None
    for at in discourse.window(index):
        found = yield from discourse.parsed(index, pronoun, at)
        if any(options.agrees(form, c.mention) for c in found):
            return None
    return NO_ANTECEDENT


def _may_be_a_firm(mention: Mention) -> bool:
    """Return whether a full name with no title, such as "Walt Disney", may be a firm's."""
    return mention.kind == "name" and len(mention.words) > 1 and not mention.title


def _are_several(found: list[Mention]) -> bool:
    """Return whether the mentions are of several people, who together may be "they"."""
    people = {m.words[-1] for m in found if m.kind != "pronoun" and m.forms & PERSON}
    speakers = {m.forms for m in found if not m.forms & THIRD}
    genders = {m.known for m in found if m.known in (HE, SHE)}
    return len(speakers) + max(len(people), len(genders)) > 1


def _person_fault(
    discourse: Discourse, index: int, pronoun: Mention, earlier: list[Antecedent]
) -> NeedsParses[str | None]:
    """Look for someone known to be of the pronoun's gender, or else for someone who may be.

    A noun of unknown gender, such as "the driver", is nearly always in reach. Whether it counts
    depends on the other people nearby, and on the pronouns of the source and references.
    """
    gender, people, options = pronoun.forms, discourse.people, discourse.options
    own, total = people.pronouns(gender), people.pronouns(PERSON)
    absent = not own and total >= options.min_pronouns
    rivals = any(c.mention.known and not c.mention.known & gender for c in earlier)
    # A story's main character stays in mind beyond the reach, until someone else comes along.
    nobody = not any(c.mention.known for c in earlier)
    if own and nobody and gender <= discourse.resolved:
        return None
    word = companion(discourse.sentences[index], pronoun)
    attested = people.company(word, gender) > people.company(word, PERSON ^ gender)
    open_to_all = attested or not (rivals or absent)

    def will_do(candidate: Antecedent) -> bool:
        mention = candidate.mention
        if mention.known & gender or not mention.forms & gender:
            return bool(mention.known & gender)
        if open_to_all:
            return True
        personal = mention.forms >= PERSON
        if mention.kind == "unlisted":
            personal = sounds_personal(mention.words[0])
        if not total:
            return personal or candidate.is_subject
        if (
            absent
            or own < options.rare_gender * total
            or (mention.kind == "noun" and mention.known)
        ):
            return False
        return personal and candidate.is_subject

    if _is_obvious(discourse, index, pronoun, filter(will_do, earlier)):
        return None
    for at in discourse.window(index):
        found = yield from discourse.parsed(index, pronoun, at)
        if any(map(will_do, found)):
            return None
    return OTHER_GENDER if rivals else NOBODY if absent else NO_ANTECEDENT
