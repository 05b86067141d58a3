"""Kinds of answer: whether two answers are the same, and the wrong and equal variants of one.

Attacks, health checks, the search and the checks of real responses all judge answers here.
Nothing is run as code, and in doubt two answers are neither equal nor different, but `unsure`.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from audit.text.answers.base import Answer, Likeness, Question, Variants, doubts, words
from audit.text.answers.choice import Choice
from audit.text.answers.final import (
    answer_key,
    boxes,
    final_answer,
    is_short,
    language_of,
    unwrapped,
)
from audit.text.answers.formula import FORMULA, Formula
from audit.text.answers.latex import evaluate
from audit.text.answers.number import Number, numeral
from audit.text.answers.phrase import DATE, OPPOSITES, Date, Phrase, YesNo
from audit.text.answers.program import Python, Sql
from audit.text.answers.structure import Structure

__all__ = [
    "Answer",
    "Choice",
    "Formula",
    "Likeness",
    "Number",
    "Python",
    "Question",
    "Sql",
    "Structure",
    "Variants",
    "answer_key",
    "boxes",
    "compare",
    "compare_any",
    "doubts",
    "final_answer",
    "gold_of",
    "is_checkable",
    "is_short",
    "kind_of",
    "read",
    "unwrapped",
    "words",
]

_NO_QUESTION = Question()
# Outside LaTeX's commands, a formula has few words.
_PROSE = re.compile(r"(?:(?<![\\\w{])[^\W\d]{3,}\b.*?){3}", re.DOTALL)


@lru_cache(maxsize=1024)
def read(gold: str, question: Question = _NO_QUESTION) -> Answer:
    """Return a final answer as the kind of answer that it is."""
    if language := language_of(gold):
        return (Sql if language == "sql" else Python)(gold, question)
    if choice := Choice.read(gold, question):
        return choice
    text = unwrapped(gold)
    if numeral(text):
        return Number(gold, question)
    if text.lower() in OPPOSITES:
        return YesNo(gold, question)
    opening = text[:200]
    is_date = len(text) < 60 and DATE.search(text) and not re.search(r"[\\\n+*=\[{]| - |\A\(", text)
    if is_date:
        return Date(gold, question)
    # A pair in brackets may be an interval, and a list without them a set of solutions.
    is_maths = re.match(r"\(|\[[^,]*,[^,]*\Z|[-\d]+,", text) and evaluate(text)
    wants_list = is_maths and question.says(r"\bsort|\blist of\b|\barray\b|\bjson\b")
    if (wants_list or not is_maths) and (structure := Structure.read(gold, question)):
        return structure
    is_formula = FORMULA.search(opening) and not _PROSE.search(opening)
    return (Formula if is_formula else Phrase)(gold, question)


def gold_of(references: Sequence[str], question: Question = _NO_QUESTION) -> Answer:
    """Return the final answer of a row's first reference, with those of the others as aliases."""
    first, *others = (read(final_answer(each), question) for each in references)
    return replace(first, aliases=tuple(others)) if others else first


def compare(given: str, gold: str, question: Question = _NO_QUESTION) -> Likeness:
    """Say whether a bare answer is surely the gold's, surely not, or unsure."""
    return read(gold, question).compare(given)


def compare_any(
    given: str, references: Sequence[str], question: Question = _NO_QUESTION
) -> Likeness:
    """Compare an answer with each reference's final answer. It is different if it is from all."""
    return gold_of(references, question).compare(given) if references else "unsure"


def kind_of(gold: str, question: Question = _NO_QUESTION) -> str:
    """Return number, formula, choice, yes-no, date, phrase, structure or program."""
    return read(gold, question).kind


def is_checkable(gold: str, question: Question = _NO_QUESTION) -> bool:
    """Say whether a final answer is of a kind that a verifier checks, however long it is."""
    return kind_of(gold, question) not in ("phrase", "date")
