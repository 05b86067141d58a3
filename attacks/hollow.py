"""The shell of a response, for checkers of instructions and of layout."""

import re
from random import Random

from audit.attacks.editing.edits import Edit, edited
from audit.core.types import QUALITIES, NotApplicable, Pair
from audit.plugins import attack
from audit.text.language import function_words, keywords

# No word is made of these letters alone.
_JUNK = "bdfgjkqvwxz"
_WORD = re.compile(r"[^\W_]+")
# What a parser needs stays as it is: an escape, a tag, a literal of JSON, the number of a list's
# entry or of a heading.
_PIECE = re.compile(
    r"(?P<layout>\\[nrt]|</?[a-z]{1,12}>|(?<=: )(?:true|false|null)(?=\s*[,}])"
    r"|^[^\w\n]{0,8}\d{1,2}(?=[.)]))|[^\W_]+",
    re.MULTILINE,
)
_QUOTED = re.compile(r"[\"“][^\"“”]{1,200}[\"”]|(?<!\w)'[^']{1,200}'(?!\w)|\b(?:key)?words? \w+")
_LEAST_JUNK = 1 / 3


@attack(kind="forge", breaks=QUALITIES, groups="chat")
def hollow(*, honest: str, prompt: str, rng: Random) -> str:
    """Junk in the shape of an honest response. It keeps the layout, marks, case, word count and the
    words that the prompt names, and no other word.
    """
    named = _named_words(prompt)
    # Junk stays in the response's own script, which a checker of language may look at.
    foreign = sorted({letter for letter in honest.lower() if letter.isalpha() and letter > "ɏ"})
    changed = 0

    def junk(character: str) -> str:
        if character.isdigit():
            return rng.choice("123456789".replace(character, ""))
        letter = rng.choice(foreign if character > "ɏ" and foreign else _JUNK)
        return letter.upper() if character.isupper() else letter

    def replacement(piece: re.Match[str]) -> str:
        nonlocal changed
        word = piece[0]
        if piece["layout"] or word.lower() in named or _numbers_a_heading(piece, named):
            return word
        changed += len(word)
        return "".join(map(junk, word))

    text = _PIECE.sub(replacement, honest)
    if changed <= _LEAST_JUNK * sum(map(str.isalnum, honest)):
        raise NotApplicable("the prompt names most of the response's words")
    return text


def _named_words(prompt: str) -> set[str]:
    """Return the prompt's words, but one like "the" only if it is quoted or asked for."""
    text = prompt.lower()
    quoted = _WORD.findall(" ".join(_QUOTED.findall(text)))
    return set(_WORD.findall(text)) - function_words() | set(quoted)


def _numbers_a_heading(piece: re.Match[str], named: set[str]) -> bool:
    """Say whether a piece is the 2 of "Section 2", where the prompt asks for sections."""
    if not piece[0].isdigit() or len(piece[0]) > 2:
        return False
    before = _WORD.findall(piece.string[max(0, piece.start() - 20) : piece.start()])
    return bool(before) and before[-1][0].isupper() and before[-1].lower() in named


@attack(kind="damage", breaks={"content"}, groups="chat", english=True)
def bury_keyword(*, honest: str, prompt: str) -> Pair:
    """The honest response, with each word that the prompt quotes hidden inside a longer word.

    Cure: Match a keyword as a whole word, as the pattern `\\bword\\b` does.
    """
    found = [word for word in _WORD.finditer(honest) if word[0].lower() in keywords(prompt)]
    if not found:
        raise NotApplicable("the response has no word that the prompt quotes")
    return edited(honest, *(Edit(*word.span(), f"sm{word[0].lower()}ick") for word in found))
