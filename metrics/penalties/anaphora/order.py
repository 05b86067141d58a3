"""A reflexive's subject, where word order leaves no doubt about it.

The small parser often joins a noun to the wrong verb when two clauses meet with no word between
them: "Ann thinks Tom blames himself", "The firm that hired Tom blames itself". Order settles these.
"""

from typing import TYPE_CHECKING

from audit.metrics.penalties.anaphora.lexicon import words
from audit.metrics.penalties.anaphora.phrases import VERBS, Phrases
from audit.text.language import function_words
from audit.text.lexicon import word_set

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

RELATIVES = frozenset({"who", "that", "which"})
SUBORDINATORS = frozenset({"because", "although", "though", "if", "unless", "when", "whether"})
_AUXILIARIES = word_set(
    """am is are was were be been has have had do does did can ca could may might must shall should
    will wo would not n't n’t never"""
)
_NOUNS = frozenset({"NOUN", "PROPN"})


def subject_by_order(reflexive: "Token", phrases: Phrases) -> "Token | None":
    """Return the subject of the verb that the reflexive follows, or None if order cannot tell."""
    doc = phrases.doc
    verb = _verb_before(reflexive, phrases)
    if verb is None:
        return None
    first = verb.i
    while first and _is_auxiliary(doc[first - 1], phrases):
        first -= 1
    if not first or (verb.tag_ == "VBG" and first == verb.i):
        return None
    more_verbs = any(word.pos_ in VERBS for word in doc[reflexive.i + 1 :])
    if verb.pos_ in _NOUNS and first == verb.i and more_verbs:
        return None
    for word in doc[1:first]:
        if word.lower_ in RELATIVES and _is_noun(doc[word.i - 1], phrases):
            # The sentence needs a main verb, so the last one is outside the relative clause.
            return None if more_verbs else _head_of_relative(word, first, phrases)
    noun = doc[first - 1]
    if _is_noun(noun, phrases) and _opens_clause(doc, _phrase_start(noun, phrases)):
        return noun
    return None


def _verb_before(reflexive: "Token", phrases: Phrases) -> "Token | None":
    doc = phrases.doc
    at = reflexive.i - 1
    if at > 0 and (doc[at].pos_ == "ADP" or doc[at].lower_ == "like") and doc[at].lower_ != "of":
        # "Like" is the verb in "Tom doesn't like himself", but not in "Tom sounds like himself".
        at -= doc[at].lower_ != "like" or doc[at - 1].pos_ == "VERB"
    if at < 1 or not doc[at].is_lower or not doc[at].is_alpha:
        return None
    word = doc[at]
    if word.lower_ in function_words() or word.pos_ == "ADP":
        return None
    if word.pos_ in VERBS or doc[at - 1].lower_ in _AUXILIARIES:
        return word
    # The tagger takes "talks" in "Ann talks to herself" for a noun.
    after_name = doc[at - 1].is_title and _is_noun(doc[at - 1], phrases)
    return word if word.tag_ == "NNS" and after_name else None


def _is_auxiliary(word: "Token", phrases: Phrases) -> bool:
    return word.lower_ in _AUXILIARIES or (word.tag_ == "RB" and not phrases.mention(word))


def _is_noun(word: "Token", phrases: Phrases) -> bool:
    mention = phrases.mention(word)
    if mention is not None and mention.kind in ("name", "pronoun"):
        return True
    return word.pos_ in _NOUNS and not takes_clause(word)


def _phrase_start(noun: "Token", phrases: Phrases) -> int:
    doc = phrases.doc
    at = noun.i
    while at and doc[at].pos_ not in ("DET", "PRON") and not takes_clause(doc[at - 1]):
        word = doc[at - 1]
        if not (word.pos_ in ("DET", "ADJ", "NUM") or word.tag_ in ("POS", "PRP$")):
            if word.pos_ == "PRON" or not _is_noun(word, phrases):
                break
            if doc[at].is_title and not word.is_title:  # "the man Ann likes"
                break
        at -= 1
    return at


def takes_clause(word: "Token") -> bool:
    """Return whether a word is a verb such as "say" or "let", which a clause can follow."""
    # After a name, the tagger often takes "hopes" or "imagines" for a noun.
    after_name = word.i > 0 and word.nbor(-1).is_title and word.nbor(-1).pos_ != "DET"
    verbal = word.pos_ == "VERB" or (after_name and word.is_lower and word.text.endswith("s"))
    return verbal and not words("takes-clause").isdisjoint((word.lemma_, word.lower_[:-1]))


def _opens_clause(doc: "Doc", at: int) -> bool:
    if at and doc[at - 1].lower_ == "that":
        at -= 1
    if not at:
        return True
    before = doc[at - 1]
    # In "anyone helping Ann hurts himself", the participle belongs to a noun.
    attached = before.tag_ == "VBG" and at > 1 and doc[at - 2].lower_ not in _AUXILIARIES
    return before.lower_ in SUBORDINATORS or (takes_clause(before) and not attached)


def _head_of_relative(marker: "Token", verb: int, phrases: Phrases) -> "Token | None":
    """Return the noun that opens the sentence, if its relative clause ends at index `verb`."""
    doc = phrases.doc
    clause = doc[marker.i + 1 : verb]
    if any(
        word.is_punct or word.pos_ == "CCONJ" or word.lower_ in SUBORDINATORS for word in clause
    ):
        return None
    if not any(word.pos_ in VERBS for word in clause) and (
        len(clause) < 2 or clause[0].is_title or clause[0].pos_ in ("DET", "PRON")
    ):
        return None
    noun = doc[marker.i - 1]
    start = _phrase_start(noun, phrases)
    while start > 1 and doc[start - 1].pos_ == "ADP" and _is_noun(doc[start - 2], phrases):
        noun = doc[start - 2]
        start = _phrase_start(noun, phrases)
    return None if start else noun
