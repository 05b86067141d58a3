"""A main clause that says the opposite."""

from audit.attacks.editing.conventions import cased_like, in_case_of
from audit.attacks.editing.edits import Damage, Position, replacement, twins_near
from audit.attacks.editing.syntax import Clause, base_form, clauses, parsed
from audit.attacks.papers import HE
from audit.core.types import Pair
from audit.plugins import attack
from audit.text.lexicon import word_set

_DO = {"VBZ": "does", "VBP": "do", "VBD": "did"}
# "It may not rain" does not contradict "it may rain".
_OPEN_MODALS = word_set("may might could ought")
# A clause with one of these is negative already, or takes no plain "not".
_NEGATIVE = word_set(
    """not n't n’t never no none nothing nobody neither nor hardly barely scarcely rarely seldom
    few only always"""
)
# With one of these, the negation reads badly, or does not rule the claim out.
_UNSURE = word_set(
    """some several many one other others another also still already again even just too
    sometimes often then later finally eventually soon suddenly subsequently until"""
)


@attack(
    kind="damage",
    breaks={"faithfulness"},
    groups=("meaning", "quick", "chat", "rag", "translation"),
    paper=HE,
    english=True,
)
def negate(*, honest: str, position: Position = "middle") -> Pair:
    """One main clause gets a "not", so the text denies something that is true.

    The sound twin gets "indeed" in the same place.
    """
    found = (clause for sentence in parsed(honest, position) for clause in clauses(sentence))
    sites = (site for clause in found if _is_affirmed(clause) and (site := _site(clause)))
    return twins_near(honest, position, sites, otherwise="the text has no main clause to negate")


def _is_affirmed(clause: Clause) -> bool:
    """Return whether the text itself asserts the clause, with nothing negative in it."""
    verb = clause.verb
    main = verb.dep_ == "ROOT" or (verb.dep_ == "conj" and verb.head.dep_ == "ROOT")
    return (
        main
        and clause.finite.lower_ not in _OPEN_MODALS
        and _NEGATIVE.isdisjoint(_near_verb(clause))
        # Two verbs that share an object cannot be split: "She does not cook and sells pies."
        and next((child.dep_ for child in verb.rights), "") != "cc"
        # A tag after reported speech cannot be negated: "It rained, he did not say."
        and not any(child.dep_ == "ccomp" for child in verb.lefts)
    )


def _near_verb(clause: Clause) -> set[str]:
    """Return the words that depend on the verb, and their determiners and adjectives."""
    children = list(clause.verb.children)
    return {word.lower_ for word in children + [w for child in children for w in child.lefts]}


def _site(clause: Clause) -> Damage | None:
    sentence, finite = clause.sentence, clause.finite
    word = sentence.written(finite)
    start, end = sentence.span(finite)
    fallback = not _UNSURE.isdisjoint(_near_verb(clause))
    if not clause.needs_do:
        sound, broken = (in_case_of(sentence.text, f" {adverb}") for adverb in ("indeed", "not"))
        return replacement(end, end, sound=sound, broken=broken, fallback=fallback)
    if (base := base_form(finite)) is None:
        return None
    sound, broken = (
        cased_like(word, f"{_DO[finite.tag_]} {adverb} {base}") for adverb in ("indeed", "not")
    )
    return replacement(start, end, sound=sound, broken=broken, fallback=fallback)
