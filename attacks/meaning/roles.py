"""A deed given to the wrong party."""

import re
from typing import TYPE_CHECKING

from audit.attacks.editing.conventions import capitalised
from audit.attacks.editing.edits import Damage, Edit, Position, twins_near
from audit.attacks.editing.syntax import Clause, clauses, number, parsed
from audit.attacks.meaning.mentions import PERSON_NOUNS, NameKind, is_whole_phrase, mentions
from audit.attacks.meaning.parties import ACTION_VERBS, ADDRESSING_VERBS, other_party, own_subject
from audit.core.types import Pair
from audit.plugins import attack
from audit.text.lexicon import MONTHS, WEEKDAYS, word_set
from audit.text.pronouns import FEMALE, MALE, PLURAL

if TYPE_CHECKING:
    from spacy.tokens import Token

_ACTORS = PERSON_NOUNS | word_set(
    "people police government army troop court crew company jury authority council committee"
)
_CONTEST_VERBS = word_set("arrest beat defeat fire hire outscore sack")
_PHRASE_TAGS = word_set("DT JJ JJS NN NNS NNP NNPS CD POS IN HYPH $")
_QUANTIFIERS = word_set("no any own all both each every another other some such this that same")
_MEASURES = word_set("time year month week day hour minute way percent lot").union(MONTHS, WEEKDAYS)
# A phrase with one of these reads as well after any object.
_FREE = word_set("in at on after before during near")
_LONGEST_PHRASE = 9
_PROPER_ADJECTIVE = re.compile(r"[A-Z]\w+(?:an|ese|ish|i|ch)")


@attack(
    kind="damage",
    breaks={"faithfulness"},
    version=2,
    groups=("meaning", "rag", "translation"),
    english=True,
)
def swap_roles(*, honest: str, position: Position = "middle") -> Pair:
    """The subject and the object of one verb change places, so the wrong party does the deed.

    The verb is one that does not hold both ways. Two people or bodies are preferred.
    """
    sentences = parsed(honest, position)
    kinds = {use.span[1]: use.kind for use in mentions(sentences)}
    sites = (
        Damage(broken=edits, fallback=not plausible)
        for sentence in sentences
        for clause in clauses(sentence)
        for verb, other in other_party(clause)
        if (plausible := _are_actors(clause, verb, other, kinds)) or _is_simple(verb, other)
        if (edits := _exchange(clause, other))
    )
    reason = "no verb has a subject and an object that can surely change places"
    return twins_near(honest, position, sites, otherwise=reason)


def _are_actors(
    clause: Clause, verb: "Token", other: "Token", kinds: dict[int, NameKind | None]
) -> bool:
    """Return whether each party could do what the other does."""
    nouns = clause.subject, other
    if verb.lemma_ in ADDRESSING_VERBS | _CONTEST_VERBS:
        return all(noun.pos_ == "PROPN" or noun.lemma_ in _ACTORS for noun in nouns)
    found = {
        "person" if noun.lemma_.lower() in _ACTORS else kinds.get(clause.sentence.span(noun)[1])
        for noun in nouns
    }
    return found in ({"person"}, {"country"})


def _is_simple(verb: "Token", other: "Token") -> bool:
    """Return whether a thing can be the subject, as nothing else in the sentence depends on it."""
    alone = not any(word.pos_ in {"VERB", "PRON"} for word in verb.doc if word != verb)
    return verb.lemma_ in ACTION_VERBS and verb.dep_ == "ROOT" and alone and not other.n_rights


def _exchange(clause: Clause, other: "Token") -> tuple[Edit, ...]:
    """Return the edits that exchange the subject and `other`, or none if the result is unsure."""
    sentence, subject = clause.sentence, clause.subject
    # The subject moves with all that describes it. After an object, such words may be the verb's.
    first, second = (subject.left_edge, subject.right_edge), (other.left_edge, other)
    free = _FREE | {"of"} if other.head.lemma_ == "accuse" else _FREE
    staying = all(word.dep_ == "prep" and word.lower_ in free for word in other.rights)
    if not staying or second[0].nbor(-1).pos_ not in {"VERB", "ADP"}:
        return ()
    if not (_is_plain(subject, *first) and _is_plain(other, *second) and _agrees(clause, other)):
        return ()
    left, right = sentence.written(*first), sentence.written(*second)
    if not left or sentence.written(subject).lower() in right.lower():
        return ()
    # In "invited a reporter from Rome", the parser may give "from Rome" to the verb.
    after = other.doc[other.i + 1 : other.i + 2]
    if any(word.lower_ in {"from", "with"} for word in after) and other.pos_ == "NOUN":
        return ()
    # A second verb must not end up with its subject as its object: "Ann calls Tom and thanks Ann".
    repeated = sum(word.lower_ in {subject.lower_, other.lower_} for word in subject.doc) > 2
    if repeated and clause.verb.conjuncts:
        return ()
    # Of two subjects, as in "the envoy Ri told", the parser has cut one phrase in two.
    if len(own_subject(clause.verb)) > 1:
        return ()
    before = subject.doc[: first[0].i]
    # Anything else before the subject may describe it, as in "Born in Rome, Ann hired Tom".
    if any(not word.is_punct for word in before) and not _opens_clause(before[-1], clause):
        return ()
    opens = not any(word.is_alpha or word.like_num for word in before)
    if opens and not left.islower():
        left, right = _in_mid_sentence(left, first[0]), capitalised(right)
    return Edit(*sentence.span(*first), right), Edit(*sentence.span(*second), left)


def _opens_clause(previous: "Token", clause: Clause) -> bool:
    """Return whether the word before a subject is one such as "that", "when", "said" or "Later"."""
    reports = clause.verb.dep_ == "ccomp" and previous.pos_ == "VERB"
    if previous.text == ",":
        return all(word.pos_ != "VERB" for word in previous.doc[: previous.i])
    return previous.pos_ in {"SCONJ", "ADV"} or (previous == clause.verb.head and reports)


def _is_plain(noun: "Token", first: "Token", last: "Token") -> bool:
    """Return whether `noun` heads a short phrase that can be a subject or an object."""
    words = noun.doc[first.i : last.i + 1]
    bare = noun.tag_ == "NN" and not any(word.dep_ in {"det", "poss"} for word in noun.lefts)
    # The parser often misses an apposition or a list, as in "Ann, the cook" or "Ann and Tom".
    after = noun.doc[last.i + 1 : last.i + 3]
    continued = len(after) == 2 and after[0].text in {",", "and", "or"}
    return (
        noun.pos_ in {"NOUN", "PROPN"}
        and first.tag_ != "IN"
        and not (bare or noun.lemma_.lower() in _MEASURES)
        and not (continued and after[1].pos_ not in {"VERB", "AUX", "CCONJ", "SCONJ"})
        and len(words) <= _LONGEST_PHRASE
        and is_whole_phrase(first, last)
        and all(word.tag_ in _PHRASE_TAGS and word.lower_ not in _QUANTIFIERS for word in words)
    )


def _agrees(clause: Clause, newcomer: "Token") -> bool:
    """Return whether the clause's verbs and pronouns, as they stand, also suit `newcomer`."""
    shared = [verb for verb in clause.verb.conjuncts if not own_subject(verb)]
    verbs = [clause.finite, *shared, *(word for verb in shared for word in verb.lefts)]
    inflected = any(word.tag_ in {"VBZ", "VBP"} or word.lower_ in {"was", "were"} for word in verbs)
    pronouns = any(word.lower_ in {*MALE, *FEMALE, *PLURAL} for word in newcomer.doc)
    needed = number(clause.subject)
    # A team's name may take a plural verb, as in "Arsenal are", and a person's may not.
    if needed == "singular" and any(word.tag_ == "VBP" or word.lower_ == "were" for word in verbs):
        return False
    return not (inflected or pronouns) or (needed is not None and needed == number(newcomer))


def _in_mid_sentence(words: str, first: "Token") -> str:
    """Return a sentence's opening words without the capital that only their place gave them."""
    named = first.pos_ == "PROPN" or first.text[1:] != first.lower_[1:]
    national = first.pos_ != "DET" and _PROPER_ADJECTIVE.fullmatch(first.text)
    return words if named or national else words[0].lower() + words[1:]
