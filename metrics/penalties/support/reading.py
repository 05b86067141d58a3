"""A text as the words that carry its facts, found by rule and without a parser."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, filterfalse
from typing import Literal

from audit.metrics.penalties.support import lexicon
from audit.text.lexicon import rouge_stopwords
from audit.text.numbers import read_number
from audit.text.pronouns import THIRD_PERSON_WORDS
from audit.text.scripts import UNSPACED
from audit.text.sentences import sentence_spans
from audit.text.stem import stem

Role = Literal["word", "name", "number", "date"]

# `\w` leaves out combining accents and the vowel signs of Indic scripts.
_MARKS = "\u0300-\u036f\u0900-\u0963\u0970-\u0dff"
_TOKEN = re.compile(
    # The first line only saves time, on spaces and on plain words.
    r"(?! )(?:(?!(?i:per cent))[A-Za-z]++(?=[ ,])"
    r"|\d+(?:[.,]\d+)*|(?:[A-Za-z]\.){2,}|[A-Z]\.(?: [A-Z]\.)+"
    r"|(?i:n['’]t\b|per cent\b|[a-z]{1,6}(?=n['’]t\b))"
    rf"|[{UNSPACED}]|(?:[^\W\d_{UNSPACED}]|[{_MARKS}])+|[$£€%,;:()]|--|[—–])"
)
_PAUSES = frozenset([",", ";", ":", "(", ")", "--", "—", "–"])
# A list's numbering and a citation's mark state no fact.
_LABEL = re.compile(r"\A\d{1,2}[.)](?=\s+\S)|\[\^?\d{1,3}(?:,\s?\d{1,3})*\]")
_ACCENT = re.compile("[\u0300-\u036f]")
_LONGEST_SENTENCE = 200
_LONGEST_NAME = 5
_FOREIGN_STEM = 5


@dataclass(slots=True)
class Unit:
    """A content word, a number, a date or a whole name."""

    keys: tuple[str, ...]
    """What it is matched by: one key, or one for each word of a name."""
    role: Role
    start: int
    end: int
    before: tuple[str, ...]
    """The function words and pauses since the last unit, in lower case."""
    word: str
    """Its first word, in lower case."""
    value: float | None = None
    in_date: bool = False
    """Whether it is a number that gives a year or a day of the month."""
    is_short_year: bool = False
    """Whether it is two digits after an apostrophe, as a year may be written."""
    negation: tuple[int, int] | None = None
    """Where the negation stands that directly governs it."""


@dataclass(frozen=True, slots=True)
class PronounUse:
    """A pronoun of the third person."""

    word: str
    start: int
    end: int
    place: int
    """How many units of its sentence come before it."""


@dataclass(slots=True)
class Sentence:
    """The parts of one sentence."""

    units: list[Unit] = field(default_factory=list)
    pronouns: list[PronounUse] = field(default_factory=list)
    wording: tuple[str, ...] = ()
    """The units' keys, with the function words between them."""


def read(text: str, *, english: bool) -> list[Sentence]:
    """Return the sentences of a text. An endless one is cut into pieces."""
    spans = sentence_spans(text)
    return [piece for span in spans for piece in read_sentence(text, *span, english=english)]


def read_sentence(text: str, start: int, end: int, *, english: bool) -> list[Sentence]:
    """Return the pieces of one sentence. Of the text around it, one character before is read."""
    labels = {
        start + offset
        for label in _LABEL.finditer(text[start:end])
        for offset in range(*label.span())
    }
    tokens = list(_TOKEN.finditer(text, start, end))
    tokens = [token for token in tokens if token.start() not in labels] if labels else tokens
    pieces = [
        (_english if english else _foreign)(tokens[first : first + _LONGEST_SENTENCE])
        for first in range(0, len(tokens), _LONGEST_SENTENCE)
    ]
    for piece in pieces:
        parts = chain.from_iterable([unit.before + unit.keys for unit in piece.units])
        piece.wording = tuple(filterfalse(_PAUSES.__contains__, parts))
    return pieces


@lru_cache(maxsize=50_000)
def _folded(token: str) -> str:
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", token)).casefold()
    return unicodedata.normalize("NFC", plain).strip() or token


@lru_cache(maxsize=50_000)
def _spelled_out(token: str) -> str:
    return "not" if (word := _folded(token)) in ("n't", "n’t") else word


@lru_cache(maxsize=50_000)
def _key(word: str) -> str:
    word = lexicon.SYMBOLS.get(word, word).replace(".", "").replace(" ", "")
    # The stem of an irregular form is its base, which has a stem of its own.
    return stem(stem(word)) if word.isascii() and len(word) < 40 else word


def _foreign(tokens: Sequence[re.Match[str]]) -> Sentence:
    """Read a sentence with no knowledge of its language: digits, and the openings of words."""
    sentence = Sentence()
    for token in tokens:
        word = _folded(token[0])
        if word[0].isdecimal():
            digits = "".join(str(int(c)) for c in word if c.isdecimal())
            sentence.units.append(Unit((digits,), "number", *token.span(), (), word))
        elif word[0].isalpha():
            sentence.units.append(Unit((word[:_FOREIGN_STEM],), "word", *token.span(), (), word))
    return sentence


def _english(tokens: Sequence[re.Match[str]]) -> Sentence:
    written = list(map(re.Match.group, tokens))
    words, sentence = list(map(_spelled_out, written)), Sentence()
    # Capitals tell nothing in a headline or in shouting.
    cased = len(tokens) < 6 or any(token.islower() and len(token) > 1 for token in written)
    before: tuple[str, ...] = ()
    negation, after = None, 0
    for index, keys in enumerate(map(_plain_keys, written)):
        if index < after:
            continue
        token, word, unit = tokens[index], words[index], None
        if keys:
            unit = Unit(keys, "word", token.start(), token.end(), before, word)
            sentence.units.append(unit)
        elif keys is None:
            unit, after = _unit(tokens, words, index, before, cased=cased)
            if unit:
                _append(sentence.units, unit, token.string)
        if unit:
            unit.negation, negation, before = negation, None, ()
            continue
        before += (word,)
        if word in THIRD_PERSON_WORDS or word in lexicon.GENDERS:
            sentence.pronouns.append(PronounUse(word, *token.span(), len(sentence.units)))
        elif word in _PAUSES:
            negation = None
        elif word in lexicon.NEGATIONS and _denies(words, index):
            negation = token.span()
    return sentence


@lru_cache(maxsize=50_000)
def _plain_keys(token: str) -> tuple[str, ...] | None:
    """Return a plain word's key, no key for a function word, or None where the context decides."""
    word = _spelled_out(token)
    if token.isupper() or word in lexicon.DATES or word[0].isdigit() or read_number([word], 0):
        return None
    if word in lexicon.IGNORED or word in _PAUSES:
        return ()
    return None if token[0].isupper() else (_key(word),)


def _denies(words: Sequence[str], index: int) -> bool:
    following = words[index + 1] if index + 1 < len(words) else ""
    is_rank = words[index] == "no" and following.isdigit()
    return not is_rank and following not in lexicon.NOT_NEGATED


def _unit(
    tokens: Sequence[re.Match[str]],
    words: Sequence[str],
    index: int,
    before: tuple[str, ...],
    *,
    cased: bool,
) -> tuple[Unit | None, int]:
    """Return the unit that opens at `index`, if one does, and the index after it."""
    token, word = tokens[index], words[index]
    if number := read_number(words, index):
        value, after = number
        if word[0].isdigit() and lexicon.ORDINAL_SUFFIXES.intersection(words[after : after + 1]):
            after += 1
        # "One" is as often a pronoun as a number.
        role: Role = "word" if word == "one" and value == 1 else "number"
        start, end = token.start(), tokens[after - 1].end()
        unit = Unit((f"{value:.15g}",), role, start, end, before, word, value)
        unit.is_short_year = len(word) == 2 and token.string[start - 1 : start] in ("'", "’")
        beside = (*words[max(0, index - 1) : index], *words[after : after + 1])
        is_day = value <= 31 and any(word in lexicon.DATES for word in beside)
        is_year = len(word) == 4 and word.isdigit() and 1500 <= value < 2100
        unit.in_date = is_day or is_year or unit.is_short_year
        return unit, after
    capital = cased and token[0][0].isupper()
    key = _key(word)
    if word[0].isdigit():
        role, key = "number", word
    elif word in lexicon.DATES and _is_date(words, index, capital=capital):
        role, key = "date", lexicon.DATES[word]
    elif capital and len(word) > 1 and token[0].isupper() and word not in lexicon.NEGATIONS:
        role = "name"
    elif word in lexicon.IGNORED or word in _PAUSES:
        return None, index + 1
    else:
        role = "name" if capital and (index or _opens_name(word)) else "word"
    return Unit((key,), role, *token.span(), before, word), index + 1


def _is_date(words: Sequence[str], index: int, *, capital: bool) -> bool:
    if words[index] not in lexicon.AMBIGUOUS_DATES or (capital and (index or len(words) == 1)):
        return True
    beside = words[max(0, index - 1) : index + 2]
    return any(word[0].isdigit() for word in beside) or beside[0] in ("in", "since", "until")


def _opens_name(word: str) -> bool:
    """Guess whether the first word of a sentence would have a capital elsewhere too."""
    return word not in rouge_stopwords() and not word.endswith(("ing", "ly", "ed", "ion", "ers"))


def _append(units: list[Unit], unit: Unit, text: str) -> None:
    """Add a unit, or join it to the name that it continues."""
    last = units[-1] if units else None
    if (
        last
        and last.role == unit.role == "name"
        and len(last.keys) < _LONGEST_NAME
        and text[last.end : unit.start] in (" ", "-", "\n", "\r\n", "\xa0", ". ", "'", "’")
    ):
        last.keys += unit.keys
        last.end = unit.end
    else:
        units.append(unit)
