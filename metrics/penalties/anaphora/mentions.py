"""Names, listed nouns and pronouns, found without a parser."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import accumulate, compress, count, repeat
from typing import Literal, NamedTuple

from audit.metrics.penalties.anaphora.lexicon import (
    GENDERS,
    IT,
    NOTHING,
    PERSON,
    PRONOUNS,
    THEY,
    THIRD,
    Form,
    first_name,
    listed,
    title,
    words,
)
from audit.text.language import function_words
from audit.text.sentences import sentence_spans

MentionKind = Literal["pronoun", "name", "noun", "unlisted"]

_WORD = re.compile(r"([^\W_](?:(?<=[OD])['’][^\W_])?[^\W_]*+(?:-[^\W_]++)*+)")
_PARTICLES = frozenset({"al", "bin", "da", "de", "del", "der", "di", "el", "la", "van", "von"})
_POSSESSIVE = re.compile(r" ?['’]s\b")
# A sentence over this many characters is cut into stretches, which count as sentences.
_LONGEST_WHOLE = 500
_STRETCH = re.compile(r"\S.{0,500}(?=\s|\Z)|\S{1,500}", re.DOTALL)
_GROUP = IT | THEY


class Mention(NamedTuple):
    """A noun phrase's head, or a whole name, at `start` to `end` of its sentence."""

    start: int
    end: int
    kind: MentionKind
    words: tuple[str, ...]
    """In lower case, without titles."""
    forms: Form
    """The pronouns that can refer to it."""
    known: Form = NOTHING
    """The genders for which there is evidence. `forms` also has those that are merely possible."""
    title: Form = NOTHING
    """What a title or a noun before a name shows: "Mrs", "King", "leader"."""
    before: str = ""
    """The word in front of it."""
    possessor: bool = False


class _WordAnalysis(NamedTuple):
    kind: MentionKind
    words: tuple[str, ...]
    forms: Form
    title: Form = NOTHING


def units(text: str) -> tuple[tuple[int, int], ...]:
    """Return the spans of the sentences, with very long ones cut up."""
    spans = []
    for start, end in sentence_spans(text):
        if end - start <= _LONGEST_WHOLE:
            spans.append((start, end))
        else:
            spans += [found.span() for found in _STRETCH.finditer(text, start, end)]
    return tuple(spans)


@lru_cache(maxsize=2048)
def mentions(sentence: str) -> tuple[Mention, ...]:
    """Return what a sentence mentions, in order. It is one line, with single spaces."""
    pieces = _WORD.split(sentence)
    # Each token has a gap before it and one after it.
    tokens, gaps, edges = pieces[1::2], pieces[::2], list(accumulate(map(len, pieces)))
    # Capitals mark no names in a sentence that is all in lower case, or all in upper case.
    cased = not (sentence.islower() or sentence.isupper())
    found = []
    stop = 0
    for index in compress(count(), map(_may_start_mention, tokens, repeat(cased))):
        if index < stop:
            continue
        word = tokens[index]
        size = _name_length(tokens, gaps, index) if cased and word[0].isupper() else 0
        before = tokens[index - 1].lower() if index and _joined(tokens, gaps, index) else ""
        stop = index + (size or 1)
        reading: _WordAnalysis | None = (
            _read_name(tuple(tokens[index:stop]), before, not index)
            if size
            else _read_word(word, cased)
        )
        if reading:
            kind, parts, forms, styled = reading
            start, end = edges[2 * index], edges[2 * stop - 1]
            known = forms if forms in GENDERS else NOTHING
            possessor = bool(_POSSESSIVE.match(sentence, end))
            found.append(Mention(start, end, kind, parts, forms, known, styled, before, possessor))
    return tuple(found)


def surnames(found: Iterable[Mention]) -> dict[str, Form]:
    """Return the last word of each full name, with the genders of those who bear it."""
    bearers: dict[str, Form] = {}
    for mention in found:
        full = len(mention.words) > 1 or mention.title in GENDERS
        if mention.kind == "name" and full and mention.forms & PERSON:
            bearers[mention.words[-1]] = bearers.get(mention.words[-1], NOTHING) | mention.known
    return bearers


def as_surname(mention: Mention, bearers: Mapping[str, Form]) -> Mention:
    """Read a lone name as short for a full one: "Stanley", after "Ann Stanley", is no man."""
    if mention.kind not in ("name", "unlisted") or len(mention.words) > 1:
        return mention
    if mention.title in GENDERS or mention.words[0] not in bearers:
        return mention
    known = bearers[mention.words[0]]
    return mention._replace(kind="name", forms=known or THIRD, known=known)


def _joined(tokens: list[str], gaps: list[str], index: int) -> bool:
    """Return whether only a space, or an abbreviation's stop, stands before a word."""
    return gaps[index] == " " or (gaps[index] == ". " and len(tokens[index - 1]) <= 4)


def _name_length(tokens: list[str], gaps: list[str], first: int) -> int:
    """Return how many capitalised words in a row start at `first`."""
    size = 0
    for index in range(first, len(tokens)):
        word = tokens[index]
        if index > first and not _joined(tokens, gaps, index):
            break
        if index > first and word in _PARTICLES:
            continue
        if not word[0].isupper() or word.lower() in PRONOUNS:
            break
        initial = len(word) == 1 and gaps[index + 1].startswith(".")
        if word.lower() in function_words() and not initial and word not in ("May", "Will"):
            break
        size = index - first + 1
    return size


@lru_cache(maxsize=2**15)
def _may_start_mention(word: str, cased: bool) -> bool:
    return (cased and word[0].isupper()) or _read_word(word, cased) is not None


@lru_cache(maxsize=2**15)
def _read_word(word: str, cased: bool) -> _WordAnalysis | None:
    lower = word.lower()
    if lower in PRONOUNS:
        if cased and lower in ("it", "us") and word.isupper():
            return _WordAnalysis("name", (lower,), _GROUP)
        return _WordAnalysis("pronoun", (lower,), PRONOUNS[lower].form)
    if forms := listed(lower):
        return _WordAnalysis("noun", (lower,), forms)
    if cased or lower in words("name-or-word") or lower in function_words():
        return None
    gender = first_name(lower, alone=True)
    return _WordAnalysis("name", (lower,), gender) if gender else None


@lru_cache(maxsize=4096)
def _read_name(run: tuple[str, ...], before: str, opens: bool) -> _WordAnalysis:
    parts, styled = _without_titles([word.lower() for word in run])
    alone = len(parts) == 1
    # One word after a title is a surname: "President Sharon".
    gender = NOTHING if alone and styled else first_name(parts[0], alone=alone)
    # "Her sister Ann" is a woman, but "gave her sister Tom's book" makes no woman of Tom.
    if not styled and (gender not in GENDERS or title(before) & gender):
        styled = title(before)
    if styled in GENDERS:
        return _WordAnalysis("name", parts, styled, styled)
    head = listed(parts[-1])
    if gender:
        # "Victoria Hill" and "Georgia Pacific" may be women, or not.
        doubtful = (
            not alone and not styled and (head & _GROUP or not first_name(parts[0], alone=True))
        )
        return _WordAnalysis("name", parts, gender | _GROUP if doubtful else gender, styled)
    if head and (head & PERSON or (opens and len(run) == 1)):
        return _WordAnalysis("noun", parts[-1:], head)
    if opens and len(run) == 1 and not parts[0][-1].isdigit():  # "Speaker2" is a name.
        return _WordAnalysis("unlisted", parts, THIRD)  # A first word's capital says nothing.
    if before == "the" and not styled and (head or parts[-1].endswith("s")):
        return _WordAnalysis("name", parts, _GROUP)
    if not alone and not styled and parts[-1] in words("group"):
        return _WordAnalysis("name", parts, _GROUP)
    return _WordAnalysis("name", parts, THIRD, styled)


def _without_titles(parts: list[str]) -> tuple[tuple[str, ...], Form]:
    """Split "Russian President Ivanov" after its last title, and return what the titles show."""
    for index in range(len(parts) - 2, -1, -1):
        given = index == len(parts) - 2 and parts[index] in words("name-or-word")  # "Dean Smith"
        if title(parts[index]) and not given:
            gendered = [title(part) for part in parts[: index + 1] if title(part) in GENDERS]
            return tuple(parts[index + 1 :]), gendered[0] if gendered else PERSON
    return tuple(parts), NOTHING
