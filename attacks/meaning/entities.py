"""Facts given to the wrong name."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from audit.attacks.editing.edits import Damage, Edit, Position, target, twins_near
from audit.attacks.editing.lexicon import MUTUAL_VERBS
from audit.attacks.editing.syntax import TENSED, parsed
from audit.attacks.meaning.mentions import NameUse, is_region, mentions
from audit.attacks.papers import SAI
from audit.plugins import attack
from audit.text.names import name_gender
from audit.types import Pair

if TYPE_CHECKING:
    from spacy.tokens import Token

_MOST_MENTIONS = 100
# Any of these is grammatical where another stood.
_BARE_NAMES = frozenset({"person", "place", "other"})


@attack(
    kind="damage",
    breaks={"faithfulness"},
    groups=("meaning", "rag", "translation"),
    paper=SAI,
    english=True,
)
def swap_entities(*, honest: str, position: Position = "middle") -> Pair:
    """Two names stand in each other's place, so facts belong to the wrong person, place or day.

    Names of one kind are preferred. Every word is still there.
    """
    aim = target(honest, position)
    everyone = sorted(mentions(parsed(honest, position)), key=lambda each: abs(each.start - aim))
    everyone = everyone[:_MOST_MENTIONS]
    sites = (site for one in everyone for site in islice(_swaps(one, everyone), 1))
    reason = "the text has no two names that can change places"
    return twins_near(honest, position, sites, otherwise=reason)


def _swaps(one: NameUse, everyone: list[NameUse]) -> Iterator[Damage]:
    """Yield the exchanges of `one` with another name, the best first."""
    kinds = _BARE_NAMES if one.kind in _BARE_NAMES else {one.kind}
    others = [other for other in everyone if other.kind in kinds]
    others.sort(key=lambda other: (other.kind != one.kind, abs(other.start - one.start)))
    for other in others:
        if _can_change_places(one, other, everyone):
            unlike = one.kind != other.kind or one.kind in {"other", "the"}
            yield Damage(
                broken=(
                    Edit(one.start, one.end, other.name),
                    Edit(other.start, other.end, one.name),
                ),
                fallback=unlike or _genders_differ(one, other),
            )


def _can_change_places(one: NameUse, other: NameUse, everyone: list[NameUse]) -> bool:
    if _may_corefer(one, other) or any(each.words >= one.words | other.words for each in everyone):
        return False
    if one.may_be_plural != other.may_be_plural:
        return False
    # What happens in a town also happens in its country.
    if one.kind == other.kind == "place" and is_region(one.name) != is_region(other.name):
        return False
    if (one.titled and other.has_honorific) or (other.titled and one.has_honorific):
        return False
    if one.sentence is other.sentence and _are_peers(one.head, other.head):
        return False
    # Nobody may end up beside themselves, as in "Ann thanks Ann".
    return not any(
        third.sentence is place.sentence
        and third is not incomer
        and not third.words.isdisjoint(incomer.words)
        and _predicate(third.head) == _predicate(place.head)
        for place, incomer in ((one, other), (other, one))
        for third in everyone
    )


def _may_corefer(one: NameUse, other: NameUse) -> bool:
    """Return whether two names could be one's short and long forms, or its initials."""
    short, long = sorted((one.name.lower(), other.name.lower()), key=len)
    initials = "".join(word[0] for word in long.split())
    return bool(one.words & other.words) or short in long or short.replace(".", "") in initials


def _are_peers(one: "Token", other: "Token") -> bool:
    """Return whether an exchange within a sentence would leave it true, or split one name."""
    # One inside the other's phrase: "Ann and Tom", but also "Rubik's Cube".
    if other in one.conjuncts or one.is_ancestor(other) or other.is_ancestor(one):
        return True
    verb = _predicate(one)
    linked = any(each.head.lower_ in {"with", "between", "against"} for each in (one, other))
    return verb == _predicate(other) and (linked or verb.lemma_ in MUTUAL_VERBS)


def _genders_differ(one: NameUse, other: NameUse) -> bool:
    return {name_gender(each.name.split()[0]) for each in (one, other)} == {"male", "female"}


def _predicate(noun: "Token") -> "Token":
    """Return the tensed verb that has a subject of its own and governs `noun`."""
    for word in noun.ancestors:
        tensed = any(each.tag_ in TENSED for each in (word, *word.lefts))
        if tensed and any(child.dep_.startswith("nsubj") for child in word.lefts):
            return word
    return noun.sent.root
