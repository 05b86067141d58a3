"""Principle A: a reflexive agrees with a phrase that c-commands it in its own clause."""

from collections.abc import Callable
from itertools import takewhile
from typing import TYPE_CHECKING

from audit.metrics.penalties.anaphora.binding import binders, is_exempt
from audit.metrics.penalties.anaphora.lexicon import IT, PERSON, THIRD
from audit.metrics.penalties.anaphora.mentions import Mention
from audit.metrics.penalties.anaphora.order import (
    RELATIVES,
    SUBORDINATORS,
    subject_by_order,
    takes_clause,
)
from audit.metrics.penalties.anaphora.phrases import SUBJECTS, VERBS, Phrases

if TYPE_CHECKING:
    from spacy.tokens import Token

Agrees = Callable[[Mention], bool]

AS_SUBJECT = "a reflexive cannot be a subject"
UNBOUND = "nothing in its own clause agrees with this reflexive"
ELSEWHERE = "not bound in its own clause, and free to look for an antecedent elsewhere"

_TENSED = frozenset({"was", "were", "are", "had", "have", "did", "do"})
_NOMINAL = frozenset({"NOUN", "PROPN", "PRON", "NUM"})


def is_emphatic(reflexive: Mention, phrases: Phrases, agrees: Agrees) -> bool:
    """Return whether a reflexive only adds stress: "the king himself", "in and of itself"."""
    token = phrases.token(reflexive)
    left = [word for word in phrases.doc[: token.i] if not word.is_punct]
    if not left:
        return False
    last = left[-1]
    if token.lower_ == "itself" and last.lower_ in ("in", "of", "by"):
        return True
    following = [word.pos_ for word in phrases.doc[token.i + 1 : token.i + 2]]
    if last.pos_ == "CCONJ" and following in (["VERB"], ["AUX"]):  # "... and itself became"
        return True
    is_noun = last.pos_ in _NOMINAL or (len(left) > 1 and left[-2].lower_ == "the")
    if not is_noun or last.lower_ in RELATIVES:
        return False
    if subject_by_order(token, phrases) is not None:
        return False
    # In "the head of the army himself" the stress is on the first noun.
    above = takewhile(lambda word: word.pos_ in _NOMINAL or word.lower_ == "of", last.ancestors)
    return any(agrees(phrases.describe(word)) for word in (last, *above) if word.lower_ != "of")


def reflexive_fault(reflexive: Mention, phrases: Phrases, agrees: Agrees) -> str | None:
    """Return what is wrong with a reflexive, if anything."""
    token = phrases.token(reflexive)
    if _is_cleft(token):
        return _cleft_fault(token, phrases, agrees)
    if _is_subject(token):
        return AS_SUBJECT
    coordinated = any(word.pos_ == "CCONJ" for word in phrases.doc[token.i + 1 : token.i + 2])
    if (subject := subject_by_order(token, phrases)) is not None and not coordinated:
        return None if agrees(_with_verb_number(subject, phrases)) else UNBOUND
    exempt = is_exempt(token)
    candidates, loose = binders(token)
    if (exempt or loose) and not reflexive.forms & THIRD:
        return None  # The speaker and the hearer are always at hand: "how to protect yourself".
    if exempt or loose:
        others = [head for head in phrases.heads() if head != token]
        candidates += [head for head in others if exempt or head.dep_ in SUBJECTS]
        # Where the parse went wrong, the first noun is the best guess at the subject.
        candidates += [word for word in phrases.doc if word.pos_ in ("NOUN", "PROPN")][:1]
    if not candidates or any(agrees(phrases.describe(head, whole=True)) for head in candidates):
        return None
    return ELSEWHERE if exempt else UNBOUND


def _with_verb_number(subject: "Token", phrases: Phrases) -> Mention:
    """Describe a subject, whose verb may show that "the team" is taken as one thing."""
    mention = phrases.describe(subject)
    verb = phrases.doc[subject.i + 1]
    singular = verb.tag_ == "VBZ" or verb.lower_ == "was"
    if singular and mention.forms & IT and not mention.forms & PERSON:
        return mention._replace(forms=IT)
    return mention


def _is_subject(token: "Token") -> bool:
    following = token.doc[token.i + 1 : token.i + 2]
    if not following or following[0].is_punct or following[0].pos_ in ("CCONJ", "DET"):
        return False
    before = token.doc[token.i - 1] if token.i else None
    if before is not None and before.lower_ in SUBORDINATORS:
        return True
    if before is not None and before.lower_ == "that":
        # Not "a firm that itself lost money", nor "did that himself".
        return before.i > 0 and takes_clause(before.nbor(-1)) and following[0].pos_ != "ADP"
    if token.dep_ not in SUBJECTS or (before is not None and before.pos_ not in ("VERB", "SCONJ")):
        return False
    # After a verb, a past form may be a participle: "found himself trapped".
    tensed = ("VBZ", "MD") if before is not None else ("VBZ", "MD", "VBP", "VBD")
    return following[0].tag_ in tensed or following[0].lower_ in _TENSED


def _is_cleft(token: "Token") -> bool:
    """Return whether a reflexive is in focus, as in "it is herself that Ann blames"."""
    doc = token.doc
    return (
        2 <= token.i < len(doc) - 2
        and doc[token.i + 1].lower_ in RELATIVES | {"whom"}
        and doc[token.i - 1].lemma_ in ("be", "not")
        and any(word.lower_ == "it" for word in doc[max(0, token.i - 4) : token.i])
    )


def _cleft_fault(token: "Token", phrases: Phrases, agrees: Agrees) -> str | None:
    """Put the reflexive back in the clause after it, whose subject it is unless that has one."""
    clause = phrases.doc[token.i + 2 :]
    first = next((word for word in clause if word.tag_ != "RB" or word.is_title), clause[0])
    if first.pos_ in VERBS and not first.is_title:
        return AS_SUBJECT
    nouns = [word for word in clause if word.pos_ in _NOMINAL or phrases.mention(word)]
    return None if any(agrees(phrases.describe(noun)) for noun in nouns) else UNBOUND
