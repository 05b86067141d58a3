"""The binding principles, read off a dependency tree."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from audit.metrics.penalties.anaphora.lexicon import words
from audit.metrics.penalties.anaphora.order import RELATIVES
from audit.metrics.penalties.anaphora.phrases import SUBJECTS, VERBS

if TYPE_CHECKING:
    from spacy.tokens import Token

_OBJECTS = frozenset({"dobj", "dative"})


def subject(predicate: "Token") -> "Token | None":
    """Return a predicate's own subject."""
    return next((child for child in predicate.children if child.dep_ in SUBJECTS), None)


def binders(reflexive: "Token") -> tuple[list["Token"], bool]:
    """Return the phrases that c-command a reflexive within its clause (principle A).

    A verb with no subject of its own, as in "asked Ann to wash herself", takes one from the clause
    above. The flag is true where syntax does not say which, as in "an effort to warn himself".
    """
    found: list[Token] = []
    node = reflexive
    loose = False
    for head in reflexive.ancestors:
        beside = [] if node.dep_ == "conj" else list(_beside(node, head))
        found += beside
        if node.dep_ == "xcomp" and head.lemma_ in words("object-control") and beside:
            break
        own = subject(head)
        if own is not None and own != node:
            relative = own.lower_ in RELATIVES and head.dep_ == "relcl"
            found += _relative_heads(head) if relative else [own]
            # A sentence with no main verb was misparsed: "The men helping Tom hurt themselves."
            if head.head.dep_ in ("acl", "relcl") and head.head.head.dep_ == "ROOT":
                found.append(head.head.head)
            break
        if head.dep_ in ("acl", "relcl", "amod"):
            found.append(head.head)
        loose |= head.pos_ in VERBS and own is None and not _is_controlled(head)
        node = head
    return found, loose


def _is_controlled(verb: "Token") -> bool:
    """Return whether a verb takes its subject from the verb above: "tried to leave"."""
    question = any(child.tag_ == "WRB" for child in verb.lefts)
    return verb.dep_ == "xcomp" and verb.head.lemma_ != "be" and not question


def _relative_heads(clause: "Token") -> Iterator["Token"]:
    """Yield what a relative clause may hang on: in "the son of a nun who ...", either noun."""
    noun = clause.head
    yield noun
    while noun.dep_ in ("pobj", "appos", "prep", "conj") and noun.head.pos_ not in VERBS:
        noun = noun.head
        if noun.dep_ != "prep":
            yield noun


def _beside(node: "Token", head: "Token") -> Iterator["Token"]:
    for child in head.children:
        if child.i >= node.i:
            break
        if child.dep_ in _OBJECTS | {"poss", "attr"} and child.pos_ != "ADP":
            yield child
        elif child.dep_ in ("prep", "dative", "agent") and child.i > head.i:
            yield from (noun for noun in child.rights if noun.dep_ == "pobj")


def is_exempt(reflexive: "Token") -> bool:
    """Return whether a reflexive is no argument of a verb, and so may look beyond its clause.

    English allows "Ann said that Tom invited Joe and herself" and "... people like herself".
    """
    if reflexive.dep_ in ("conj", "attr", "ROOT") or any(
        c.dep_ == "conj" for c in reflexive.rights
    ):
        return True
    preposition = reflexive.head
    return reflexive.dep_ == "pobj" and (
        preposition.head.pos_ in ("NOUN", "PROPN", "PRON", "NUM", "AUX")
        or preposition.lower_ in ("as", "than", "including", "except", "but", "besides", "unlike")
    )


def coargument(pronoun: "Token") -> "Token | None":
    """Return the subject that an object pronoun cannot refer to (principle B)."""
    return subject(pronoun.head) if pronoun.dep_ in _OBJECTS else None


def may_follow(pronoun: "Token", noun: "Token") -> bool:
    """Return whether a pronoun can refer ahead to a noun; not if it c-commands it (principle C).

    A pronoun before the main verb can: "When he left, Tom ...", "His aunt loves Tom".
    """
    if pronoun.head.is_ancestor(noun) and pronoun.dep_ != "poss":
        return False
    if noun in (pronoun, pronoun.head):
        return False
    verbs = [head for head in pronoun.ancestors if head.pos_ in VERBS]
    # A sentence that opens with a preposition is often parsed with no main verb above it.
    return not verbs or pronoun.i < verbs[-1].i
