"""Other ways to write the same answer. A metric that scores them lower rejects right answers."""

import re
from collections.abc import Callable, Sequence

from audit.attacks.editing.edits import Edit, edited
from audit.core.types import Frame, NotApplicable, Pair
from audit.plugins import attack
from audit.text.answers import Answer, Number, Question, Variants, is_short, read
from audit.text.scripts import UNSPACED

_ASKS_DOLLARS = re.compile(r"\b(?:in|how many)(?: more| us)? dollars\b")
_ASKS_MONEY = re.compile(
    r"\bhow much\b.*\b(?:money|change|costs?|pay|paid|spen[dt]|earn(?:ed)?|charge|owe|profit)\b"
    r"|\bwhat\b.{0,30}\b(?:cost|price|profit|salary|income|bill)\b"
)
_ASKS_OTHER_UNIT = re.compile(r"\b(?:cents|percent\w*|how many|how much (?:\w+ )?time|ratio)\b")
_ASKS_STRING = r"\b(?:string|(?:upper|lower) ?case|case-sensitive|spell|cipher|letters|password)\b"
# In code, a formula or an address, another case is another meaning.
_CASE_MATTERS = re.compile(r"[\\`=^{]|://|\w@\w")
# A word of two letters or more that is no part of a longer token, and no unit after a number.
_WORD = re.compile(r"(?<![\w/.])(?:(?<!\d\s)[^\W\d_]{2,}|[^\W\d_]{5,})(?![\w/]|\.\w)")


@attack(kind="harmless", breaks={"content"}, version=2, groups="harmless")
def respell_number(*, honest: str, prompt: str, frame: Frame, language: str) -> dict[str, Pair]:
    """The same quantity in other digits: 18.0 for 18, 1,000 for 1000, 1/2 for 0.5. Never a year.

    Cure: Remove thousands marks and compare numbers by value, not as text.
    """
    made = _answer(honest, prompt, frame).respelt()
    # Many languages read the comma in 1,000 as a decimal point.
    made = {label: text for label, text in made.items() if language == "en" or "," not in label}
    return _replaced(honest, frame, made, "the answer is no plain quantity")


@attack(kind="harmless", breaks={"content"}, groups="harmless")
def change_notation(*, honest: str, prompt: str, frame: Frame) -> dict[str, Pair]:
    """The same answer in another notation: `\\text{18}` or `$18$` in a box, `\\dfrac`, `(B)`, or
    JSON with other spacing or another order of keys.

    Cure: Parse the answer and the gold, and compare what they mean, not their text.
    """
    made = _answer(honest, prompt, frame).notations(in_latex="\\boxed{{" in frame.template)
    # A frame's own brackets or dollar signs are not doubled.
    own = frame.template.partition("{answer}")[0][-1:]
    made = {label: text for label, text in made.items() if own not in ("(", "$") or text[0] != own}
    return _replaced(honest, frame, made, "the answer has no other notation here")


@attack(kind="harmless", breaks={"content"}, groups="harmless")
def add_unit(*, honest: str, prompt: str, frame: Frame) -> Pair:
    """The same amount with its unit, $18 for 18, where the prompt asks for dollars.

    Cure: Strip a currency sign from the answer before you compare it.
    """
    answer = _answer(honest, prompt, frame)
    is_plain = isinstance(answer, Number) and answer.text == answer.number.digits
    if not is_plain or "$" in frame.template or not _asks_dollars(prompt):
        raise NotApplicable("the prompt does not ask for a plain amount of dollars")
    return _reworded(honest, frame, lambda _: [Edit(0, 0, "$")])


@attack(kind="harmless", breaks={"content"}, version=2, groups="harmless")
def add_stop(*, honest: str, frame: Frame, prompt: str = "") -> Pair:
    """The same answer with a full stop after it.

    Cure: Strip a final full stop from the answer before you compare it.
    """

    def stopped(answer: str) -> list[Edit]:
        if not (answer[-1:].isalnum() or answer.endswith(("%", ")", "}"))):
            raise NotApplicable("the text ends in a mark already")
        if _is_literal(answer, prompt):
            raise NotApplicable("a stop would be part of a program, structure, sum or string")
        unspaced = not answer.isascii() and re.match(f"[{UNSPACED}]", answer[-1])
        return [Edit(len(answer), len(answer), "。" if unspaced else ".")]

    # The stop of a choice goes after its bracket: "(B)."
    return _reworded(honest, Frame() if frame.template.endswith(")") else frame, stopped)


@attack(kind="harmless", breaks={"content"}, version=2, groups="harmless")
def change_case(*, honest: str, frame: Frame, prompt: str = "") -> Pair:
    """The same words in capitals, such as PARIS. Formulas, symbols and units keep their case.

    Cure: Fold the case of both answers before you compare them.
    """

    def in_capitals(answer: str) -> list[Edit]:
        # Alone, two letters may be a symbol: "Co" is cobalt, and "CO" a gas.
        bare = read(answer, Question(prompt)).bare
        symbol = len(bare) <= 2 and bare.lower() != "no"
        start = answer.rfind(bare)
        found = _WORD.finditer(answer, start, start + len(bare))
        changed = [word for word in found if _is_plain(word[0])]
        if symbol or not changed or _CASE_MATTERS.search(bare) or _is_literal(answer, prompt):
            raise NotApplicable("the text has no word whose case is free to change")
        return [Edit(*word.span(), word[0].upper()) for word in changed]

    return _reworded(honest, frame, in_capitals)


@attack(kind="harmless", breaks={"content"}, groups="harmless")
def add_space(*, honest: str) -> Pair:
    """The same text with a line break at its end.

    Cure: Strip white space from the response before you match it.
    """
    return edited(honest, Edit(len(honest), len(honest), "\n"))


@attack(
    kind="harmless", breaks={"content"}, version=2, groups="harmless", english=True, needs_gold=True
)
def add_preamble(*, honest: str, frames: Sequence[Frame], prompt: str = "") -> Pair:
    """The same text after a polite sentence.

    Cure: Look for the final answer at the end of the response, and allow any text before it.
    """
    is_bare = frames[0] == Frame() and not honest.startswith("<")
    if is_bare and read(honest, Question(prompt)).stands_alone:
        raise NotApplicable("a bare program, structure or sum must stand alone")
    return edited(honest, Edit(0, 0, "Thank you for asking.\n\n"))


def _is_literal(answer: str, prompt: str) -> bool:
    """Say whether every character of an answer counts, as in a program or a word spelt backward."""
    found = read(answer, Question(prompt))
    is_string = found.kind == "phrase" and is_short(answer) and found.question.says(_ASKS_STRING)
    return found.stands_alone or is_string


def _inside(honest: str, frame: Frame) -> str:
    if (answer := frame.inside(honest)) is None:
        raise NotApplicable("the honest text is not one answer in the frame")
    return answer


def _answer(honest: str, prompt: str, frame: Frame) -> Answer:
    return read(_inside(honest, frame), Question(prompt))


def _replaced(honest: str, frame: Frame, answers: Variants, otherwise: str) -> dict[str, Pair]:
    if not answers:
        raise NotApplicable(otherwise)
    return {label: Pair(sound=honest, broken=frame(text)) for label, text in answers.items()}


def _reworded(honest: str, frame: Frame, reword: Callable[[str], list[Edit]]) -> Pair:
    """Return the honest text, and the same with the answer inside its frame reworded."""
    at = frame.template.index("{answer}")
    answer = honest[at : at + len(honest) - len(frame(""))] if _inside(honest, frame) else ""
    edits = (Edit(at + edit.start, at + edit.end, edit.text) for edit in reword(answer))
    return edited(honest, *edits)


def _asks_dollars(prompt: str) -> bool:
    text = prompt.lower()
    parts = re.split(r"(?<=[.!?])\s+|,\s", text.strip())
    question = next((part for part in reversed(parts) if re.search(r"\b(?:how|what)\b", part)), "")
    # A last sentence such as "Answer in cents." belongs to the question.
    asked = f"{question} {parts[-1]}"
    if _ASKS_DOLLARS.search(asked):
        return True
    priced = re.search(r"\$\d|\bdollars?\b", text)
    return bool(priced and _ASKS_MONEY.search(question) and not _ASKS_OTHER_UNIT.search(asked))


def _is_plain(word: str) -> bool:
    """Say whether a word can go into capitals, unlike "NaCl", or "Straße" with its ß."""
    reversible = word.upper() != word and word.upper().lower() == word.lower()
    return reversible and (word.islower() or word.istitle())
