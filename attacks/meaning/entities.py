"""Facts given to the wrong name."""

from collections.abc import Iterator
from itertools import islice

from audit.attacks.editing.edits import Damage, Edit, Position, target, twins_near
from audit.attacks.editing.syntax import clauses, parsed
from audit.attacks.meaning.mentions import NameUse, mentions
from audit.attacks.meaning.parties import other_party
from audit.attacks.papers import SAI
from audit.core.types import Pair
from audit.plugins import attack
from audit.text.lexicon import word_set
from audit.text.pronouns import FEMALE, MALE
from audit.text.tokens import words

_MOST_MENTIONS = 100
# What is said of a name beside one of these is often true of the other name too.
_MUTUAL = word_set(
    """with between against and or versus vs meet marry divorce date resemble join fight battle
    face play talk speak chat discuss argue quarrel agree disagree share border greet kiss hug
    negotiate"""
)
_TRAVEL = word_set("drive flee fly move return sail send ship swim travel walk")


@attack(
    kind="damage",
    breaks={"faithfulness"},
    version=2,
    groups=("meaning", "rag", "translation"),
    paper=SAI,
    english=True,
)
def swap_entities(*, honest: str, position: Position = "middle") -> Pair:
    """Two names of one kind stand in each other's place, so facts belong to the wrong person,
    place or day. Every word is still there.
    """
    aim = target(honest, position)
    names = sorted(mentions(parsed(honest, position)), key=lambda each: abs(each.span[0] - aim))
    names = names[:_MOST_MENTIONS]
    sites = (site for one in names if one.kind for site in islice(_swaps(one, names), 1))
    reason = "the text has no two names that can surely change places"
    return twins_near(honest, position, sites, otherwise=reason)


def _swaps(one: NameUse, names: list[NameUse]) -> Iterator[Damage]:
    """Yield the exchanges of `one` with another name of its kind, the nearest first."""
    for other in sorted(names, key=lambda each: abs(each.span[0] - one.span[0])):
        if other.kind != one.kind or _may_corefer(one, other, names):
            continue
        if _fits(one, other) and _fits(other, one) and _is_false(one, other):
            yield Damage(broken=(Edit(*one.span, other.name), Edit(*other.span, one.name)))


def _may_corefer(one: NameUse, other: NameUse, names: list[NameUse]) -> bool:
    """Return whether two names could be forms of one, such as "Ann" and "Mrs Hall"."""
    short, long = sorted((one.name.lower(), other.name.lower()), key=len)
    if one.words & other.words or short in long:
        return True
    if any(each.words >= one.words | other.words for each in names):
        return True
    if one.sentence is other.sentence or one.kind != "person":
        return False
    # A placeholder may stand for any named person.
    if one.name.startswith("#") != other.name.startswith("#"):
        return True
    # "Jack" and "Thompson" may be one person, unless the text gives both names in full.
    unexplained = [
        use
        for use in (one, other)
        if len(use.words) == 1 and not any(use.words < each.words for each in names)
    ]
    both_addressed = (one.has_honorific and other.has_honorific) or one.name.startswith("#")
    first_names = all(use.gender and not use.name.endswith(("s", "son")) for use in unexplained)
    mixed = one.has_honorific != other.has_honorific
    return len(unexplained) == 2 and not both_addressed and (mixed or not first_names)


def _fits(name: NameUse, place: NameUse) -> bool:
    """Return whether `name` reads well where `place` stands."""
    doc, text = place.sentence.doc, place.sentence.text
    sentence = words(place.sentence.written(doc[0], doc[-1]))
    # Nobody may end up beside themselves, as in "Ann thanks Ann".
    own = name.sentence is place.sentence
    if any(sentence.count(word) > own for word in words(" ".join(name.words))):
        return False
    # "Captain Mr Hall" and "Ann' boat" are wrong.
    described = place.head.left_edge != place.first
    apostrophe = any(word.text in {"'", "’"} for word in doc[place.head.i + 1 : place.head.i + 2])
    if (described and name.has_honorific) or apostrophe:
        return False
    if name.kind == "person" and {name.gender, place.gender} == {"male", "female"}:
        return {*MALE, *FEMALE}.isdisjoint(words(text[max(place.span[0] - 200, 0) :][:600]))
    return True


def _is_false(one: NameUse, other: NameUse) -> bool:
    """Return whether the text is sure to be false once the two names have changed places."""
    heads = {one.head.i, other.head.i}
    if one.sentence is not other.sentence:
        return not (_is_mutual(one) or _is_mutual(other))
    if {use.head.head.lower_ for use in (one, other)} == {"from", "to"}:
        # "Storms from Ohio to Texas" holds both ways, and a journey does not.
        moves = any(word.lemma_ in _TRAVEL for word in one.head.ancestors)
        return moves and one.kind != "person" and not (one.head.conjuncts or other.head.conjuncts)
    return any(
        {clause.subject.i, party.i} == heads
        for clause in clauses(one.sentence)
        for _, party in other_party(clause)
    )


def _is_mutual(use: NameUse) -> bool:
    """Return whether a name is in a list, or takes part in something that takes two."""
    around = [*islice(use.head.ancestors, 2), *use.head.children]
    dated = use.kind in {"weekday", "month"}
    return bool(use.head.conjuncts) or (not dated and any(w.lemma_ in _MUTUAL for w in around))
