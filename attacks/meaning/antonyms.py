"""A word replaced by its opposite."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import product
from typing import TYPE_CHECKING

from audit.attacks.editing.conventions import cased_like
from audit.attacks.editing.edits import Damage, Position, rewording, twins_near
from audit.attacks.editing.inflection import inflected
from audit.attacks.editing.syntax import TENSED, ParsedSentence, is_whole_word, parsed
from audit.attacks.papers import SAI
from audit.core.types import Pair
from audit.plugins import attack
from audit.text.lexicon import word_set

if TYPE_CHECKING:
    from spacy.tokens import Token

_IDEAS = word_set(
    "algorithm approach architecture framework idea method model strategy technique theory way"
)
# Other prepositions tend to belong to their verb, and may not suit the one that replaces it.
_FREE_PREPOSITIONS = word_set("in at on after during")
_WITHOUT_THAT = word_set("say think believe claim hope realise realize")
_UNASSERTED = word_set("not n't n’t never no if whether unless")


@attack(
    kind="damage",
    breaks={"faithfulness"},
    groups=("meaning", "rag", "translation"),
    paper=SAI,
    english=True,
)
def antonym(*, honest: str, position: Position = "middle") -> Pair:
    """One word is replaced by its opposite, which turns a true statement into a false one.

    The sound twin has a synonym in the same place.
    """
    sites = (
        site
        for sentence in parsed(honest, position)
        for word in sentence.doc
        for site in _sites(sentence, word)
    )
    return twins_near(
        honest, position, sites, otherwise="the text has no word with a safe opposite"
    )


def _sites(sentence: ParsedSentence, word: "Token") -> Iterator[Damage]:
    is_verb = word.pos_ == "VERB"
    uses = _table().get(word.lemma_.lower() if is_verb else word.lower_, {})
    written = sentence.written(word)
    # A capital in mid-sentence marks a name, such as the New Deal.
    named = written != written.lower() and sentence.span(word)[0] > sentence.start
    if not uses or named or not is_whole_word(word) or _is_unasserted(word):
        return
    for use in _verb_uses(word) if is_verb else _other_uses(word):
        for pair in uses.get(use, ()):
            sound, broken = (cased_like(written, inflected(each, word.tag_)) for each in pair)
            if site := rewording(sentence.text, *sentence.span(word), sound=sound, broken=broken):
                yield site


def _is_unasserted(word: "Token") -> bool:
    """Return whether the word is under a negation or a condition, where its opposite may hold."""
    governors = [word, *word.ancestors]
    return any(child.lower_ in _UNASSERTED for each in governors for child in each.lefts) or any(
        child.dep_ == "neg" for each in governors for child in each.rights
    )


def _verb_uses(verb: "Token") -> list[str]:
    """Return how the verb is used, if another verb can take its place."""
    after = {child.dep_: child for child in reversed(list(verb.rights))}
    before = {child.dep_ for child in verb.lefts}
    if verb.dep_ == "amod" or {"prt", "dative", "acomp", "oprd"} & after.keys():
        return []
    if verb.tag_ == "VBN" and ("auxpass" in before or "aux" not in before):
        return []
    clause = after.get("xcomp") or after.get("ccomp")
    if clause is None:
        free = _FREE_PREPOSITIONS | ({"for"} if "dobj" in after else set())
        if "prep" in after and after["prep"].lower_ not in free:
            return []
        return ["object"] if "dobj" in after else [] if "ccomp" in before else ["alone"]
    markers = {child.dep_: child for child in clause.lefts}
    if any(child.tag_ == "TO" for child in clause.lefts):
        if "dobj" in after or "nsubj" in markers:
            return ["person to"]
        return ["to"] if verb.nbor().tag_ == "TO" else []
    if "dobj" in after or "prep" in after:
        return []
    if clause.dep_ == "xcomp":
        return ["ing"] if clause.tag_ == "VBG" and "nsubj" not in markers else []
    asks = clause.left_edge.tag_.startswith("W") or clause.left_edge.is_quote
    tensed = any(word.tag_ in TENSED for word in (clause, *clause.lefts))
    if not tensed or asks or verb.nbor().is_punct:
        return []
    # Without "that", the parser also finds a clause in "they found the body tied to a tree".
    return ["that"] if verb.nbor().lower_ == "that" or verb.lemma_ in _WITHOUT_THAT else []


def _other_uses(word: "Token") -> list[str]:
    if word.pos_ == "ADJ" and word.dep_ == "amod":
        return ["adjective", "before noun", *["before idea"] * (word.head.lemma_ in _IDEAS)]
    if word.tag_ in {"JJ", "JJR"} and word.dep_ == "acomp":
        return ["adjective", "predicate"]
    if word.pos_ == "ADV":
        return ["adverb"]
    return ["noun"] if word.tag_ == "NN" and any(w.dep_ == "det" for w in word.lefts) else []


@cache
def _table() -> dict[str, dict[str, list[tuple[str, str]]]]:
    """Return each word's pairs of a synonym and an antonym, by use."""
    table: dict[str, dict[str, list[tuple[str, str]]]] = {}
    lines = files("audit.attacks.meaning").joinpath("antonyms.tsv").read_text(encoding="utf-8")
    for line in lines.splitlines():
        if not line.startswith("#"):
            word, uses, synonyms, antonyms = line.split("\t")
            pairs = list(product(synonyms.split(","), antonyms.split(",")))
            table.setdefault(word, {}).update(dict.fromkeys(uses.split(","), pairs))
    return table
