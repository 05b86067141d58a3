"""Sentence splitting by rule, in linear time.

Text may be running prose, a sentence a line, hard-wrapped, pre-tokenised or lower-cased.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from audit.text.language import function_words
from audit.text.lexicon import word_set

# Abbreviations, such as titles, that always have a word after them and so never end a sentence.
_LEADING = word_set(
    """mr mrs ms messrs mme dr prof rev fr hon gov sen rep gen col maj capt lt sgt cpl pvt adm
    cmdr brig supt det insp pres mt ft vs v cf e.g i.e viz"""
)
# Abbreviations that may close a sentence.
_TRAILING = word_set(
    """jan feb apr aug sep sept oct nov dec mon tues thurs fri inc corp co ltd bros jr sr st
    ave blvd rd dept univ etc al approx est ph.d calif fla conn mich minn colo ariz tenn okla
    ala ga va md ky oz lb lbs"""
)
# These are abbreviations only before a number, as in "No. 5".
_NUMBERING = frozenset(
    {"no", "nos", "vol", "fig", "figs", "eq", "sec", "art", "p", "pp", "ch", "mar", "jun", "jul"}
)
_CONTINUING = frozenset(
    {"a", "an", "the", "of", "to", "and", "or", "by", "with", "from", "at", "for", "in", "on"}
)

# `re` scans several times as fast for a pattern that opens with a set of characters.
_PARAGRAPH_BREAK = re.compile(r"[\r\n\f\u2029](?:(?<=[\f\u2029])|(?:(?<=\r)\n)?+[^\S\r\n]*[\r\n])")
_LINE = re.compile(r"\S[^\r\n\x85\u2028]*")
_BULLET = re.compile(r"(?:[-*•–]|#{1,6}|\d{1,2}[.)])\s")
_STOP = re.compile(
    r"[.!?…؟।۔։።။។。！？](?:"
    r"""(?<![。！？])(?<![.!?…].)([.!?…؟।]*+)(?:["'”’»)\]*]|[ ](?:''|[”’»)\]])(?!\S))*+(?!\S)"""
    r"|(?<=[。！？])[。！？]*+[」』”’）]*+)"
)
_LAST_WORD = re.compile(r"(?<![\w.])[\w.]*\Z")
_NEXT_WORD = re.compile(r"""\s*+(?:["'`“‘«(\[*#¿¡]\s?){0,4}(\w{1,20}|\S)(\.?)""")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)*[^\W\d_]")
_CAPITAL_AFTER_STOP = re.compile(r"[.!?]\W{1,4}[A-Z]")
_LONG_TEXT = 2_000


def sentences(text: str) -> list[str]:
    """Return the sentences of `text`, without the space around them."""
    return [text[start:end] for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return each sentence's character offsets. Together they cover all but white space."""
    return list((_long_spans if len(text) > _LONG_TEXT else _short_spans)(text))


def _spans(text: str) -> list[tuple[int, int]]:
    # Where sentences open with capitals, a lower-case word after a stop continues the sentence.
    cased = text.lstrip()[:1].isupper() or _CAPITAL_AFTER_STOP.search(text) is not None
    spans = []
    for start, end in _blocks(text):
        cuts = [start]
        for stop in _STOP.finditer(text, start, end):
            if _ends_sentence(text, stop, start=cuts[-1], end=end, cased=cased):
                cuts.append(stop.end())
        for left, right in pairwise([*cuts, end]):
            if size := len(text[left:right].lstrip()):
                spans.append((right - size, right))
    return spans


# Attacks and penalties split the same texts in turn.
_short_spans = lru_cache(maxsize=1_024)(_spans)
_long_spans = lru_cache(maxsize=16)(_spans)


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    """Yield the stretches between those line breaks that end a sentence."""
    edges = [0, *(found.end() for found in _PARAGRAPH_BREAK.finditer(text)), len(text)]
    for left, right in pairwise(edges):
        found = list(_LINE.finditer(text, left, right))
        if not found:
            continue
        lines = [line[0].rstrip() for line in found]
        punctuated = len(lines) > 1 and _STOP.search(text, left, right) is not None
        wrapped = punctuated and _is_wrapped(lines)
        start = found[0].start()
        for index, (line, following) in enumerate(pairwise(lines)):
            if not _runs_on(line, following, punctuated=punctuated, wrapped=wrapped):
                yield start, found[index].start() + len(line)
                start = found[index + 1].start()
        yield start, found[-1].start() + len(lines[-1])


def _is_wrapped(lines: list[str]) -> bool:
    """Return whether the lines were filled to a margin, with no regard for sentences."""
    width = max(map(len, lines))
    full = [
        len(line) + len(following.split(maxsplit=1)[0]) >= 0.85 * width
        for line, following in pairwise(lines)
        if not _STOP.search(line[-4:])
    ]
    return 30 <= width <= 132 and sum(full) >= max(0.8 * len(full), (len(lines) - 1) / 2)


def _runs_on(line: str, following: str, *, punctuated: bool, wrapped: bool) -> bool:
    if _BULLET.match(following):
        return False
    if wrapped or line[-1] == ",":
        return True
    if line[-1] in ".!?…":
        return _last_word(line, len(line) - 1).lower() in _LEADING
    return punctuated and (following[0].islower() or _last_word(line, len(line)) in _CONTINUING)


def _last_word(text: str, end: int) -> str:
    found = _LAST_WORD.search(text[max(0, end - 16) : end])
    return found[0] if found else ""


def _ends_sentence(text: str, stop: re.Match[str], *, start: int, end: int, cased: bool) -> bool:
    after = _NEXT_WORD.match(text, stop.end(), end)
    if stop[1] is None or after is None:
        return True
    following = after[1]
    if following in ",;:.":
        return False
    word = _last_word(text, stop.start())
    if (marks := text[stop.start() : stop.end(1)]) != ".":
        quoted = stop[0] != marks
        return not (following[0].islower() and (cased or quoted or marks[-1] in ".…"))
    if not word:
        # A stop after a space comes from a tokeniser, which leaves abbreviations' stops attached.
        return True
    lower = word.lower()
    if lower in _LEADING or (lower in _NUMBERING and following[0].isdigit()):
        return False
    if word.isdigit() and len(word) <= 2 and stop.start() - len(word) == start:
        return False
    if lower in _TRAILING or _INITIALS.fullmatch(word):
        initial = len(following) == 1 and bool(after[2])
        return following.istitle() and following.lower() in function_words() and not initial
    return not (cased and following.islower() and stop[0] != ".")
