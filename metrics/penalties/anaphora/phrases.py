"""Which pronouns can refer to each noun phrase of a parsed sentence."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from audit.metrics.penalties.anaphora.lexicon import (
    IT,
    ME,
    NOTHING,
    THEY,
    THIRD,
    WE,
    YOU,
    Form,
    guessed,
    listed,
    words,
)
from audit.metrics.penalties.anaphora.mentions import Mention
from audit.metrics.penalties.anaphora.people import People

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "csubjpass", "expl"})
VERBS = frozenset({"VERB", "AUX"})
_PLURAL_WORDS = frozenset({"these", "those", "many", "few", "both", "several", "others"})
_SINGULAR_WORDS = frozenset({"a", "an", "this", "that", "every", "each", "another", "one"})


class Phrases:
    """A sentence's tree, joined with its mentions."""

    def __init__(self, doc: "Doc", found: Sequence[Mention], people: People) -> None:
        self.doc = doc
        self._found = found
        self._people = people

    def token(self, mention: Mention) -> "Token":
        """Return the mention's head."""
        span = self.doc.char_span(mention.start, mention.end, alignment_mode="expand")
        assert span is not None
        return span.root

    def mention(self, token: "Token") -> Mention | None:
        """Return the name, listed noun or pronoun that a token is part of."""
        return next((m for m in self._found if m.start <= token.idx < m.end), None)

    def heads(self) -> list["Token"]:
        """Return the heads of the noun phrases."""
        return [
            token
            for token in self.doc
            if token.dep_ != "compound"
            and (
                token.pos_ in ("NOUN", "PROPN", "NUM")
                or token.dep_ in ("nsubj", "nsubjpass", "dobj", "pobj", "poss")
            )
            and not token.tag_.startswith("W")
        ]

    def describe(self, head: "Token", *, whole: bool = False) -> Mention:
        """Return the phrase around `head`, with the pronouns that can refer to it.

        With `whole`, a subject such as "Tom and Ann" is plural only: Tom alone binds nothing.
        """
        mention = self._word(head)
        forms = mention.forms
        if head.dep_ in SUBJECTS and head.i > 1 and head.nbor(-1).lower_ == "and":
            forms = _joined(forms, NOTHING)  # The parser may have lost the first conjunct.
        for child in head.children:
            if child.dep_ == "conj" and child.pos_ not in VERBS:
                forms = _joined(forms, self._word(child).forms)
                if whole and _are_two_subjects(head, child):
                    return mention._replace(forms=forms & (THEY | WE | YOU))
            elif child.dep_ == "appos":
                other = self._word(child)
                if mention.kind == "noun" and other.kind == "name" and other.known & forms:
                    forms &= other.forms
                elif not forms & other.forms and other.kind != "pronoun":
                    forms |= other.forms
            elif child.lower_ == "of" and _is_quantity(head):
                amount = next((self._word(noun).forms for noun in child.rights), forms)
                forms = amount if head.lower_ in ("lot", "lots", "plenty") else forms | amount
        return mention if forms == mention.forms else mention._replace(forms=forms)

    def _word(self, token: "Token") -> Mention:
        found = self.mention(token)
        if found and found.kind == "noun" and found.forms == IT | THEY:
            counted = any(child.lower_ in _PLURAL_WORDS for child in token.lefts)
            return found._replace(forms=THEY) if counted else found
        if found and (found.kind != "unlisted" or found.known):
            return found
        word = token.lower_
        if word in _PLURAL_WORDS:
            forms = THEY
        elif word.isdigit():
            forms = IT | THEY
        elif token.pos_ != "NOUN" or found:  # A capital may mark a name, whatever the tag.
            forms = THIRD
        elif token.tag_ == "NNS":
            counted = any(child.lower_ in _SINGULAR_WORDS for child in token.lefts)
            forms = THIRD if counted else THEY
        else:
            forms = listed(word) or guessed(word)
        mention = Mention(
            start=token.idx,
            end=token.idx + len(token),
            kind="name" if token.pos_ == "PROPN" else "unlisted",
            words=(word,),
            forms=forms,
        )
        return self._people.identify(mention)


def _joined(first: Form, second: Form) -> Form:
    """Return the pronouns that fit two conjuncts. "A poet and painter" may be one person."""
    either = first | second
    return either | (WE if either & (ME | WE) else THEY)


def _are_two_subjects(head: "Token", conjunct: "Token") -> bool:
    return (
        head.dep_ in SUBJECTS
        and conjunct.left_edge.i == head.i + 2
        and head.nbor().lower_ == "and"
        and (conjunct.pos_ != "NOUN" or conjunct.left_edge.dep_ in ("det", "poss"))
    )


def _is_quantity(head: "Token") -> bool:
    return head.lemma_.lower() in words("quantity") or head.pos_ not in ("NOUN", "PROPN")
