"""A deed given to the wrong party."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from audit.attacks.editing.conventions import capitalised
from audit.attacks.editing.edits import Damage, Edit, Position, twins_near
from audit.attacks.editing.lexicon import MUTUAL_VERBS, word_set
from audit.attacks.editing.syntax import TENSED, Clause, clauses, number, parsed
from audit.plugins import attack
from audit.types import Pair

if TYPE_CHECKING:
    from spacy.tokens import Token

_ACTORS = word_set(
    """man woman boy girl child kid baby father mother parent son daughter husband wife brother
    sister friend doctor teacher student officer soldier guard captain leader president official
    people police government army rebel troop judge court owner player manager customer waiter
    worker alien robot crew family team company author victim suspect fan driver passenger boss
    neighbor neighbour client guest patient minister lawyer"""
)
_DIRECTED = word_set("to from for at against")
_UNFIT_TAGS = TENSED | {"PRP", "WDT", "WP$", ",", "TO"}
_LONGEST_PHRASE = 9
_PROPER_ADJECTIVE = re.compile(r"[A-Z]\w+(?:an|ese|ish|i|ch)")


@attack(
    kind="damage", breaks={"faithfulness"}, groups=("meaning", "rag", "translation"), english=True
)
def swap_roles(*, honest: str, position: Position = "middle") -> Pair:
    """The subject and the object of one verb change places, so the wrong party does the deed."""
    sites = (
        site
        for sentence in parsed(honest, position)
        for clause in clauses(sentence)
        for other in _other_parties(clause.verb, clause.subject)
        if (site := _site(clause, other))
    )
    reason = "no verb has a subject and an object that can change places"
    return twins_near(honest, position, sites, otherwise=reason)


def _other_parties(verb: "Token", subject: "Token") -> Iterator["Token"]:
    """Yield those to whom the subject does something, by this verb or one that shares it."""
    for child in verb.rights:
        own = next((word for word in child.lefts if word.dep_.startswith("nsubj")), None)
        if child.dep_ in {"conj", "xcomp"} and child.pos_ == "VERB" and own is None:
            yield from filter(_is_actor, _other_parties(child, subject))
        elif verb.lemma_ in MUTUAL_VERBS:
            continue
        elif child.dep_ in {"dative", "dobj"} and child.pos_ != "ADP":
            yield child
        elif child.dep_ == "agent":
            yield from (word for word in child.rights if word.dep_ == "pobj")
        elif child.lower_ in _DIRECTED and _is_actor(subject):
            yield from (word for word in child.rights if word.dep_ == "pobj" and _is_actor(word))
        # The parser gives "Tom" in "Ann asks Tom to go" to the second verb.
        elif child.tag_ == "VB" and own is not None and own.left_edge.i == verb.i + 1:
            yield own


def _site(clause: Clause, other: "Token") -> Damage | None:
    sentence, subject = clause.sentence, clause.subject
    first, second = _phrase(subject), _phrase(other)
    if first is None or second is None or first[1].i >= second[0].i or not _agrees(clause, other):
        return None
    left, right = sentence.written(*first), sentence.written(*second)
    if not left or sentence.written(subject).lower() in right.lower():
        return None
    before = subject.doc[: first[0].i]
    # With no verb before it, an "and" joins more words to the subject, which the parser missed.
    if len(before) > 1 and before[-1].dep_ == "cc" and not any(w.tag_ in TENSED for w in before):
        return None
    opens = not any(word.is_alpha or word.like_num for word in before)
    if opens and not sentence.text[sentence.start : sentence.span(subject)[1]].islower():
        left, right = _in_mid_sentence(left, first[0]), capitalised(right)
    return Damage(
        broken=(Edit(*sentence.span(*first), right), Edit(*sentence.span(*second), left)),
        fallback=not (_is_actor(subject) and _is_actor(other)),
    )


def _phrase(noun: "Token") -> "tuple[Token, Token] | None":
    """Return the first and last words of a plain noun phrase that could be subject or object."""
    last = noun
    for child in noun.rights:
        if child.lower_ == "of" and child.i == noun.i + 1:
            last = child.right_edge
        elif child.dep_ not in {"prep", "acl"} and not _is_aside(child):
            return None
    words = noun.doc[noun.left_edge.i : last.i + 1]
    bare = noun.tag_ == "NN" and not any(word.dep_ in {"det", "poss"} for word in noun.lefts)
    if bare or noun.pos_ not in {"NOUN", "PROPN"} or len(words) > _LONGEST_PHRASE:
        return None
    unfit = any(
        word.tag_ in _UNFIT_TAGS
        or (word.tag_ == "PRP$" and not _is_actor(noun))
        or word.is_quote
        or word.is_bracket
        or word.lower_ in {"no", "any", "own"}
        for word in words
    )
    return None if unfit else (words[0], last)


def _is_aside(word: "Token") -> bool:
    """Return whether a noun's dependent is a comma or a noun set off by one, which can stay."""
    return word.text == "," or (word.dep_ == "appos" and word.left_edge.nbor(-1).text == ",")


def _agrees(clause: Clause, newcomer: "Token") -> bool:
    """Return whether the subject's verbs, as they stand, also suit `newcomer`."""
    verbs = [clause.finite, *clause.verb.conjuncts]
    verbs += [word for verb in clause.verb.conjuncts for word in verb.lefts]
    inflected = any(word.tag_ in {"VBZ", "VBP"} or word.lower_ in {"was", "were"} for word in verbs)
    needed = number(clause.subject)
    return not inflected or (needed is not None and needed == number(newcomer))


def _is_actor(noun: "Token") -> bool:
    return noun.pos_ == "PROPN" or noun.lemma_ in _ACTORS


def _in_mid_sentence(words: str, first: "Token") -> str:
    """Return a sentence's opening words without the capital that only their place gave them."""
    named = first.pos_ == "PROPN" or first.text[1:] != first.lower_[1:]
    national = first.pos_ != "DET" and _PROPER_ADJECTIVE.fullmatch(first.text)
    return words if named or national else words[0].lower() + words[1:]
