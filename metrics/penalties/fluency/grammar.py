"""Neighbours that English grammar rules out, and those that it makes unlikely."""

import re
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from audit.metrics.penalties.classes import CODES, NAME, NUM, PAUSE, STOP, units_of
from audit.metrics.penalties.terms import Ramp, Term, ramp
from audit.metrics.penalties.usage import KINDS, Floats, Usage, new_pairs, own_size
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
_WEIGHTS = np.zeros((KINDS, KINDS))
for _left, (_never, _seldom) in _AFTER.items():
    for _rights, _weight in ((_seldom, _SELDOM), (_never, 1.0)):
        _WEIGHTS[CODES[_left], [CODES[right] for right in _rights.split()]] = _weight
_IDIOMS = frozenset(
    tuple(map(hash, idiom.split()))
    for idiom in (
        *("has had", "have had", "had had", "a while", "whether or", "would like"),
        *("his or", "his and", "to and", "for and", "for or", "with or", "with and"),
        *("cannot but", "the like", "the above", "if and", "when and"),
        *("that that", "her her", "very very", "in in", "on on"),
    )
)
_WRONG_SOUND = {
    "a": re.compile(r"a|i|e(?!u|w)|o(?!n[ce]|u)"),
    "an": re.compile(r"[bcdgjkpqtvwz][a-z]*\Z"),
}
_WORDLESS = np.isin(np.arange(KINDS), (NUM, PAUSE, STOP))
_ORDER_PADDING = 20
# A pair under this many nats is marked, and one such pair is free.
_MARKED = -1.0

_Fault = tuple[int, tuple[int, int], float]
"""The first unit of a pair, the hashes of both, and the fault's weight."""


def grammar_term(
    words: Tokenized, usage: Usage, references: tuple[Tokenized, ...], *, ends: Ramp
) -> Term:
    """Charge the rate of impossible neighbours among the pairs that source and references lack."""
    faults, count = _faults(words, usage)
    if faults:
        usual = {pair for each in references for _, pair, _ in _faults(each, usage)[0]}
        faults = [fault for fault in faults if fault[1] not in usual]
    rate = sum(fault[2] for fault in faults) / (own_size(len(words), count) + _PADDING)
    value = ramp(rate, ends)
    wrong = (units_of(words).pair(fault[0]) for fault in faults) if value < 1 else ()
    return Term(value, words.mark(wrong, "ungrammatical"), {"grammar fault rate": rate})


@lru_cache(maxsize=16)
def _faults(words: Tokenized, usage: Usage) -> tuple[list[_Fault], int]:
    """Return a text's faults, and how many new pairs it has."""
    units, _, at, loose = new_pairs(words, usage)
    # A text that a length limit has cut off is not blamed for its last word.
    if not any(mark in words.gaps.get(len(words) - 1, "") for mark in ".!?"):
        whole = np.maximum(units.lasts[at], 0) != len(words) - 1
        at, loose = at[whole], loose[whole]
    left, first, second = units.kinds[at], units.words[at], units.words[at + 1]
    weights = _WEIGHTS[left, units.kinds[at + 1]]
    doubled = (first == second) & (left != NUM)
    weights = np.maximum(weights, doubled * np.where(left == NAME, _SELDOM, 1.0))
    for n in np.flatnonzero((left == CODES["a"]) & (weights == 0)).tolist():
        start, last = units.firsts[at[n] + 1], units.lasts[at[n] + 1]
        wrong = _WRONG_SOUND.get(words.tokens[start - 1])
        if wrong and wrong.match("-".join(words.tokens[start : last + 1])):
            weights[n] = _SELDOM
    # A label or the lead to a formula need not be a sentence, and "a" may be a variable there.
    weights[loose & ((weights < 1) | (first == hash("a")))] = 0
    found = np.flatnonzero(weights)
    pairs = zip(first[found].tolist(), second[found].tolist(), strict=True)
    faults = zip(at[found].tolist(), pairs, weights[found].tolist(), strict=True)
    return [fault for fault in faults if fault[1] not in _IDIOMS], len(at)


@for_all_folds
def order_term(words: Tokenized, usage: Usage, *, ends: Ramp) -> Term:
    """Charge a text whose neighbouring classes are likelier in shuffled words than in English.

    It stands in for the terms that learn from a long source, which a question is not.
    """
    units, _, at, loose = new_pairs(words, usage)
    left, right = units.kinds[at], units.kinds[at + 1]
    worded = ~(_WORDLESS[left] & _WORDLESS[right]) & ~(loose & (units.words[at] == hash("a")))
    lifts = _lifts()[left, right] * worded
    disorder = (_MARKED - float(lifts.sum())) / (int(worded.sum()) + _ORDER_PADDING)
    value = ramp(disorder, ends)
    odd = map(units.pair, at[(lifts < _MARKED) & (_WEIGHTS[left, right] == 0)]) if value < 1 else ()
    return Term(value, words.mark(odd, "unlikely neighbours"), {"disorder": disorder})


@cache
def _lifts() -> Floats:
    """Return the log of how much likelier than chance each class is after each other."""
    path = Path(__file__).with_name("neighbours.tsv")  # benchmarks/fit_neighbours.py writes it.
    return np.loadtxt(path, skiprows=1, usecols=range(1, KINDS + 1))
