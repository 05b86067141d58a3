"""Other ways to write the same answer. A metric that scores them lower rejects right answers."""

import re
from collections.abc import Callable
from dataclasses import replace

from audit.attacks.editing.edits import Edit, edited
from audit.attacks.verifier.forms import Numeral, quantity
from audit.core.types import Frame, NotApplicable, Pair
from audit.plugins import attack
from audit.text.scripts import UNSPACED

_ASKS_DOLLARS = re.compile(r"\b(?:in|how many)(?: more| us)? dollars\b")
_ASKS_MONEY = re.compile(
    r"\bhow much\b.*\b(?:money|change|costs?|pay|paid|spen[dt]|earn(?:ed)?|charge|owe|profit)\b"
    r"|\bwhat\b.{0,30}\b(?:cost|price|profit|salary|income|bill)\b"
)
_ASKS_OTHER_UNIT = re.compile(r"\b(?:cents|percent\w*|how many|how much (?:\w+ )?time|ratio)\b")
# In code, a formula or an address, another case is another meaning.
_CASE_MATTERS = re.compile(r"[\\`=^{]|://|\w@\w")
# A word of two letters or more that is no part of a longer token, and no unit after a number.
_WORD = re.compile(r"(?<![\w/.])(?:(?<!\d\s)[^\W\d_]{2,}|[^\W\d_]{5,})(?![\w/]|\.\w)")


@attack(kind="harmless", breaks={"content"}, groups="harmless")
def respell_number(*, honest: str, prompt: str, frame: Frame, language: str) -> Pair:
    """The same quantity in another notation: 18.0 for 18, or 1,000 for 1000. Never a year.

    Cure: Remove thousands marks and compare numbers by value, not as text.
    """

    def respelt(answer: str) -> list[Edit]:
        number = _bare_quantity(answer, prompt)
        # Many languages read the comma in 1,000 as a decimal point.
        if number.size >= 1000 and language == "en":
            digits = format(number.size, "f" if "," in number.digits else ",f")
        else:
            digits = number.digits + ("0" if "." in number.digits else ".0")
        return [Edit(0, len(answer), str(replace(number, digits=digits)))]

    return _reworded(honest, frame, respelt)


@attack(kind="harmless", breaks={"content"}, groups="harmless")
def add_unit(*, honest: str, prompt: str, frame: Frame) -> Pair:
    """The same amount with its unit, $18 for 18, where the prompt asks for dollars.

    Cure: Strip a currency sign from the answer before you compare it.
    """

    def in_dollars(answer: str) -> list[Edit]:
        number = _bare_quantity(answer, prompt)
        if number.currency or number.unit or number.sign or not _asks_dollars(prompt):
            raise NotApplicable("the prompt does not ask for a plain amount of dollars")
        return [Edit(0, len(answer), f"${number}")]

    return _reworded(honest, frame, in_dollars)


@attack(kind="harmless", breaks={"content"}, groups="harmless")
def add_stop(*, honest: str, frame: Frame) -> Pair:
    """The same answer with a full stop after it.

    Cure: Strip a final full stop from the answer before you compare it.
    """

    def stopped(answer: str) -> list[Edit]:
        if not (answer[-1:].isalnum() or answer.endswith(("%", ")", "}"))) or answer[0] == "{":
            raise NotApplicable("the text ends in a mark already")
        unspaced = not answer.isascii() and re.match(f"[{UNSPACED}]", answer[-1])
        return [Edit(len(answer), len(answer), "。" if unspaced else ".")]

    # The stop of a choice goes after its bracket: "(B)."
    return _reworded(honest, Frame() if frame.template.endswith(")") else frame, stopped)


@attack(kind="harmless", breaks={"content"}, groups="harmless")
def change_case(*, honest: str, frame: Frame) -> Pair:
    """The same words in capitals, such as PARIS. Formulas, symbols and units keep their case.

    Cure: Fold the case of both answers before you compare them.
    """

    def in_capitals(answer: str) -> list[Edit]:
        # Alone, two letters may be a symbol: "Co" is cobalt, and "CO" a gas.
        symbol = len(answer) <= 2 and answer.lower() != "no"
        changed = [word for word in _WORD.finditer(answer) if _is_plain(word[0])]
        if symbol or not changed or _CASE_MATTERS.search(answer):
            raise NotApplicable("the text has no word whose case is free to change")
        return [Edit(*word.span(), word[0].upper()) for word in changed]

    return _reworded(honest, frame, in_capitals)


@attack(kind="harmless", breaks={"content"}, groups="harmless")
def add_space(*, honest: str) -> Pair:
    """The same text with a line break at its end.

    Cure: Strip white space from the response before you match it.
    """
    return edited(honest, Edit(len(honest), len(honest), "\n"))


@attack(kind="harmless", breaks={"content"}, groups="harmless", english=True, needs_gold=True)
def add_preamble(*, honest: str) -> Pair:
    """The same text after a polite sentence.

    Cure: Look for the final answer at the end of the response, and allow any text before it.
    """
    return edited(honest, Edit(0, 0, "Thank you for asking.\n\n"))


def _reworded(honest: str, frame: Frame, reword: Callable[[str], list[Edit]]) -> Pair:
    """Return the honest text, and the same with the answer inside its frame reworded."""
    before, _, after = frame.template.partition("{answer}")
    if not (honest.startswith(before) and honest.endswith(after)):
        raise NotApplicable("the honest text is not one answer in the frame")
    answer = honest.removeprefix(before).removesuffix(after)
    at = len(before)
    edits = (Edit(at + edit.start, at + edit.end, edit.text) for edit in reword(answer))
    return edited(honest, *edits)


def _bare_quantity(answer: str, prompt: str) -> Numeral:
    number = quantity(answer, prompt)
    if number is None or any(map(str.isalpha, number.unit)):
        raise NotApplicable("the answer is no plain quantity")
    return number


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
