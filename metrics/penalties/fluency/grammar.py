"""Neighbours that English grammar rules out."""

import re
from functools import lru_cache

from audit.metrics.penalties.classes import ClassedWord, between
from audit.metrics.penalties.terms import Ramp, Term, ramp
from audit.metrics.penalties.usage import NewPairs, Usage, new_pairs, own_size
from audit.metrics.penalties.words import Tokenized, for_all_folds

# This is added to the length, so that one fault does not take a short text's factor to 0.
_PADDING = 30

_DETERMINERS = "the a their"
_FINITE = "is has would does took said"
_JOINERS = "and but than"

# For each class: those that cannot follow it, and those that seldom do.
_AFTER = {
    "the": (
        f"{_DETERMINERS} {_FINITE} {_JOINERS} this that of with in to as if when who he him her it"
        " be have stop pause clitic contraction",
        "over not will also",
    ),
    "of": (
        f"{_FINITE} of with in to and but than if he be have clitic",
        "as will stop pause made contraction",
    ),
    "in": (
        f"{_FINITE} of he be have than clitic",
        "with in and but if will stop pause made ed",
    ),
    "over": ("", f"{_FINITE} be have"),
    "to": (
        f"{_FINITE} of with in to but than if he clitic",
        "over and will stop pause ed made",
    ),
    "as": (f"{_JOINERS} stop as", "pause have be took him"),
    "than": (f"{_JOINERS} of stop", "pause took be"),
    "and": (f"{_JOINERS} stop clitic", "of with him"),
    "if": (f"{_FINITE} {_JOINERS} have be stop who", "if with to will pause him"),
    "when": ("of than", "and but stop be took who"),
    "who": ("than who stop him be", "and but of with to"),
    "that": ("than", "and but to be him with in"),
    "this": ("", f"{_DETERMINERS} this him be"),
    "he": (
        f"{_DETERMINERS} this that of with in to than he him her stop name num",
        "over as but if when it be not pause ing",
    ),
    "him": ("him", "would does name"),
    "it": ("", "the a of name who"),
    "is": ("is has would does took have be", "of and but than he him will stop"),
    "be": ("be have has would does took he than", "is of and but will stop who him name s"),
    "has": (
        "is has would does took of than",
        "have with in and but he will stop pause who if as name",
    ),
    "would": (
        f"{_DETERMINERS} {_FINITE} of with to than who him will ed made name num",
        "this that in over as and but if he her stop pause ing s",
    ),
    "will": ("has would does took said than", "the a their is with in ed made name will s"),
    "does": ("is has would does took said of than", "be and ed made will"),
    "not": ("is has would does took than he", "of and but will who"),
    "also": ("", "of than him"),
    "said": ("took does has would is be have than said", "will of and made"),
    "took": ("took does has would said be have than", "is will he made"),
    "made": ("", "is be took said"),
    "ed": ("", "is took said does be has would ed"),
    "name": ("", "the their him be"),
    "num": ("", "their him be"),
    "word": ("", "be"),
    "s": ("", "be"),
    "clitic": ("", "the their of with to than is has would took"),
    "stop": ("him than clitic", "of is has be took would"),
    "pause": ("than clitic", "of him be"),
}
_AFTER |= {"a": _AFTER["the"], "their": _AFTER["the"], "with": _AFTER["of"]}
_AFTER |= {"but": _AFTER["and"], "have": _AFTER["has"]}
_SELDOM = 0.4
_WEIGHTS = {
    (left, right): weight
    for left, (never, seldom) in _AFTER.items()
    for rights, weight in ((seldom, _SELDOM), (never, 1.0))
    for right in rights.split()
}
_IDIOMS = frozenset(
    tuple(idiom.split())
    for idiom in (
        *("has had", "have had", "had had", "a while", "whether or", "would like"),
        *("his or", "his and", "to and", "for and", "for or", "with or", "with and"),
        *("cannot but", "the like", "the above", "if and", "when and"),
        *("that that", "her her", "very very", "in in", "on on"),
    )
)
_VOWEL_SOUND = re.compile(r"a|i|e(?!u|w)|o(?!n[ce]|u)")
_CONSONANT_SOUND = re.compile(r"[bcdgjkpqtvwz][a-z]*\Z")


@for_all_folds
def grammar_term(words: Tokenized, usage: Usage, *, ends: Ramp) -> Term:
    """Charge the rate of impossible neighbours among the pairs that the source lacks."""
    sentences = new_pairs(words, usage)
    count = sum(len(new.pairs) for _, new in sentences)
    faults = [(start, *fault) for start, new in sentences for fault in _faults(new)]
    # A text that a length limit has cut off is not blamed for its last word.
    if sentences and not _is_closed(words):
        start, new = sentences[-1]
        count -= sum(_is_last(words, start, left) for left, _ in new.pairs)
        faults = [fault for fault in faults if not _is_last(words, *fault[:2])]
    rate = sum(fault[3] for fault in faults) / (own_size(words, count) + _PADDING)
    value = ramp(rate, ends)
    wrong = (between(*fault[:3]) for fault in faults) if value < 1 else ()
    return Term(value, words.mark(wrong, "ungrammatical"), {"grammar fault rate": rate})


@lru_cache(maxsize=256)
def _faults(new: NewPairs) -> list[tuple[ClassedWord, ClassedWord, float]]:
    return [(left, right, weight) for left, right in new.pairs if (weight := _fault(left, right))]


def _is_last(words: Tokenized, start: int, unit: ClassedWord) -> bool:
    return max(0, start + unit.last) == len(words) - 1


def _fault(left: ClassedWord, right: ClassedWord) -> float:
    weight = _WEIGHTS.get((left.kind, right.kind), 0.0)
    if left.word == right.word and left.kind != "num":
        weight = max(weight, _SELDOM if left.kind == "name" else 1.0)
    elif left.kind == "a" and left.word != "every":
        wrong = _VOWEL_SOUND if left.word == "a" else _CONSONANT_SOUND
        weight = max(weight, _SELDOM) if wrong.match(right.word) else weight
    return 0.0 if weight and (left.word, right.word) in _IDIOMS else weight


def _is_closed(words: Tokenized) -> bool:
    return any(mark in gap for gap in words.gaps[-1:] for mark in ".!?")
