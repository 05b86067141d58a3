"""Who does what to whom, in clauses that are surely false when the two change places."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from audit.attacks.editing.syntax import Clause
from audit.text.lexicon import word_set

if TYPE_CHECKING:
    from spacy.tokens import Token

ADDRESSING_VERBS = word_set(
    """accuse advise apologise apologize ask assure beg blame congratulate convince encourage
    forgive inform instruct interrogate invite persuade reassure remind scold sue tell thank
    urge warn"""
)
"""Both parties of these are people or bodies, whatever their names."""

ACTION_VERBS = word_set(
    """acquire approve arrest attack ban beat block build buy cancel capture chase condemn create
    criticise criticize damage defeat defend design destroy develop discover dismiss eat endorse
    examine find fix forget hire identify ignore injure inspect install invade invent investigate
    kill launch lose praise protect publish purchase reject release remove repair replace rescue
    reveal ruin sack save seize sign steal strike support suspend test threaten unveil win write"""
)
"""Any two noun phrases can stand around these, though the swapped claim may be absurd."""

# Any other verb may hold both ways, as "meet", "marry", "fight" and "resemble" do.
_PERSONAL_VERBS = word_set(
    """abandon abduct admire adopt allow ambush appoint assassinate assault award betray bribe catch
    charge coach comfort command convict deceive denounce deport detain elect employ execute
    expel fine fire follow force free give guide hand help hit imprison insult interview jail
    kick kidnap lend mock murder nominate offer order oust outscore overthrow owe pardon pay
    prosecute punch punish question recruit reward rob sell send sentence shoot show slap stab
    succeed summon teach torture train trick wound"""
)
_ONE_WAY_VERBS = ADDRESSING_VERBS | ACTION_VERBS | _PERSONAL_VERBS
_RECIPIENT_VERBS = word_set("apologise apologize give hand lend offer owe pay sell send show")
# After one of these the clause is not asserted, or may hold both ways.
_UNSURE = word_set(
    """not n't n’t never no neither nor if whether unless may might could each either also too
    back turn vice himself herself itself themselves"""
)


def other_party(clause: Clause) -> Iterator[tuple["Token", "Token"]]:
    """Yield each verb of the clause's subject, with the noun to which the subject does it.

    Only deeds that are asserted, and that are not done in return, count.
    """
    main = clause.verb
    shared = [word for word in main.rights if word.dep_ == "conj" and not own_subject(word)]
    for verb in (main, *shared):
        nearby = (word for each in (verb, *verb.ancestors) for word in each.children)
        repeated = sum(word.lemma_ == verb.lemma_ for word in verb.doc) > 1
        unsure = repeated or any(word.lower_ in _UNSURE for word in nearby)
        if verb.lemma_ in _ONE_WAY_VERBS and not unsure:
            yield from ((verb, noun) for noun in _objects(verb, clause.subject))


def _objects(verb: "Token", subject: "Token") -> Iterator["Token"]:
    has_be = any(word.lemma_ == "be" for word in verb.lefts)
    passive = subject.dep_ != "nsubj" or (has_be and verb.tag_ != "VBG")
    for child in verb.rights:
        recipient = child.lower_ == "to" and verb.lemma_ in _RECIPIENT_VERBS
        if child.dep_ == "agent" or recipient:
            yield from (word for word in child.rights if word.dep_ == "pobj")
        elif passive:
            continue
        elif child.dep_ in {"dative", "dobj"}:
            yield child
        # The parser gives "Tom" in "Ann asks Tom to go" to the second verb.
        elif child.tag_ == "VB" and child.left_edge.i == verb.i + 1:
            yield from own_subject(child)


def own_subject(verb: "Token") -> list["Token"]:
    """Return the verb's subjects. It has none if it shares another verb's."""
    return [word for word in verb.lefts if word.dep_.startswith("nsubj")]
