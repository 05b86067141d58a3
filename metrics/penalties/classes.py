"""Rough word classes for English, from closed lists, endings and capitals. No tagger is run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, count, pairwise

import numpy as np

from audit.metrics.penalties.words import Integers, Tokenized

# Each class is named after a typical member. A word that belongs to many classes is left out.
_LISTS = {
    "the": "the",
    "a": "a an every",
    "their": "his its their our my your whose",
    "this": "this these those another",
    "that": "that",
    "some": "some any no each all both many several such other most more much",
    "of": "of",
    "with": """with for from at into onto during among between despite against toward towards
        upon via amid unlike""",
    "in": "in on by",
    "over": """over under about around after before since until through across along behind near
        above below beyond within without up out off down like""",
    "to": "to",
    "as": "as",
    "than": "than",
    "and": "and or",
    "but": "but nor",
    "if": "if although unless whereas because",
    "when": "when where while whether how why what",
    "who": "who which whom",
    "he": "he she they we",
    "him": "him them me us himself herself itself themselves",
    "her": "her",
    "it": "it you i there",
    "is": "is are was were",
    "be": "be been",
    "has": "has had",
    "have": "have",
    "does": "does did",
    "would": "would could should must shall cannot",
    "will": "will can may might",
    "not": "not",
    "also": "also already still just never then even often soon always however",
    "said": "said says told",
    # Past tenses that are never participles, nouns or adjectives.
    "took": """took came went gave began became wrote knew grew threw drew flew spoke broke chose
        drove ran sang sank swam ate forgot hid rode shook stole swore tore woke wore withdrew
        arose blew drank froze overthrew undertook""",
    "made": """made met held kept sent sold paid brought bought caught taught fought sought built
        spent won lost found led taken given known shown seen gone done begun written chosen""",
}
_CLOSED = {word: name for name, words in _LISTS.items() for word in words.split()}

# With a capital inside a sentence, these are names or letters.
_ALSO_NAMES = frozenset({"a", "an", "us", "may", "will", "who", "it", "no", "so", "he", "in", "or"})
_TITLE_MARKS = frozenset("\"'`“‘(:*")
_CLITICS = frozenset({"s", "t", "d", "ll", "m", "re", "ve"})
_ENDINGS = re.compile(
    r"(?P<num>\d.*)|.{3,}(?:(?P<ed>(?<!e)ed)|(?P<ing>ing)|(?P<ly>ly))|(?P<s>.{2,}[^sui]s)"
)
_PAUSE_MARK = re.compile(r"[,;:]")
# A chain of more hyphenated words than this is read as separate words.
_LONGEST_COMPOUND = 4
_NEVER_OUTERMOST = frozenset({"the", "their", "of", "with", "and", "but", "is", "has", "he"})


CLASSES = (
    *_LISTS,
    *("word", "name", "num", "ed", "ing", "ly", "s", "clitic", "contraction", "pause", "stop"),
)
CODES = {name: code for code, name in enumerate(CLASSES)}
NAME, NUM, PAUSE, STOP = CODES["name"], CODES["num"], CODES["pause"], CODES["stop"]


@dataclass(frozen=True, eq=False)
class Units:
    """A text's words, compounds and pauses, with a stop first and one after each sentence."""

    words: Integers
    """Each unit's hash."""
    kinds: Integers
    """The code of its class."""
    firsts: Integers
    lasts: Integers
    """The indexes of its tokens. A mark has that of the token before it."""

    def pair(self, n: int) -> range:
        """Return the tokens of unit `n` and the next. A stop has none."""
        return range(self.firsts[n + int(self.kinds[n] == STOP)], self.lasts[n + 1] + 1)


# The references, the text, its opening and its prose are read in turn, for each fold.
@lru_cache(maxsize=16)
def units_of(words: Tokenized) -> Units:
    """Return a text's units."""
    size, tokens, capitals = len(words), words.tokens, words.capitals
    stops = [sentence.stop - 1 for sentence in words.sentences]
    closing = set(stops)
    # Each row holds a token's unit and the mark after it. A class of -1 means that there is none.
    kinds, hashes = np.full((size + 1, 2), -1), np.empty((size + 1, 2), np.int64)
    own, marks, lasts = list(map(_code, tokens)), kinds[1:, 1], np.arange(-1, size).repeat(2)
    hashes[1:, 0] = words.hashes
    # A capital says nothing in headline style or shouting.
    cased = sum(capitals) < 0.7 * size
    for i in compress(count(), capitals) if cased else ():
        if _is_name(words, i, capitals, inside=i > 0 and i - 1 not in closing):
            own[i] = NAME
    glued, pauses = [], []
    for i, gap in words.gaps.items():
        if i + 1 < size and gap[-1] in "'’" and tokens[i + 1] in _CLITICS:
            own[i + 1] = CODES["clitic"]
        if i not in closing:
            if _PAUSE_MARK.search(gap):
                pauses.append(i)
            if gap != ", " and _is_glued(gap, tokens[i + 1]):
                glued.append(i)
    marks[pauses], marks[stops], kinds[0, 1] = PAUSE, STOP, STOP
    for first, last in _compounds(tokens, glued):
        named = cased and first > 0 and first - 1 not in closing and capitals[last]
        own[first] = CODES[_compound_kind(words, first, last, named=named)]
        own[first + 1 : last + 1], marks[first:last] = [-1] * (last - first), -1
        hashes[first + 1, 0], lasts[2 * first + 2] = hash("-".join(tokens[first : last + 1])), last
    kinds[1:, 0], hashes[:, 1] = own, np.where(kinds[:, 1] == STOP, hash("."), hash(","))
    kept = np.flatnonzero(kinds >= 0)
    return Units(hashes.ravel()[kept], kinds.ravel()[kept], kept // 2 - 1, lasts[kept])


@lru_cache(maxsize=1 << 16)
def _code(word: str) -> int:
    return CODES[_kind(word)]


def _kind(word: str) -> str:
    if word in _CLOSED:
        return _CLOSED[word]
    ending = _ENDINGS.fullmatch(word[:40])
    return (ending and ending.lastgroup) or "word"


def _compounds(tokens: list[str], glued: list[int]) -> Iterator[tuple[int, int]]:
    """Yield the first and last token of each word such as "well-known", "1,200" or "can't"."""
    first = None
    for i, following in pairwise([*glued, -1]):
        first, last = i if first is None else first, i + 1
        if following != last:
            # "State-of-the-art" is a word; "of-the" and "the-river" are not.
            outermost = _CLOSED.get(tokens[first]), _CLOSED.get(tokens[last])
            if last - first < _LONGEST_COMPOUND and _NEVER_OUTERMOST.isdisjoint(outermost):
                yield first, last
            first = None


def _is_glued(gap: str, following: str) -> bool:
    if gap in ("'", "’"):
        return following != "s"
    if gap in (",", ":"):
        return following.isdigit()
    return gap in ("-", ".", "/", "&", " & ", "_") or gap.isalpha()


def _compound_kind(words: Tokenized, first: int, last: int, *, named: bool) -> str:
    if words.tokens[last] in _CLITICS and words.gaps[last - 1] in ("'", "’"):
        return "contraction"
    if words.tokens[first].isdigit() and words.tokens[last].isdigit():
        return "num"
    return "name" if named else "word"


def _is_name(words: Tokenized, i: int, capital: list[bool], *, inside: bool) -> bool:
    """Return whether a word with a capital is an acronym or a name, or opens a title."""
    word = words.tokens[i]
    if len(word) > 1 and words.text[words.starts[i] : words.ends[i]].isupper():
        return True
    if not inside or word == "i":
        return inside and capital[i - 1]
    if word not in _CLOSED or word in _ALSO_NAMES:
        return True
    if not _TITLE_MARKS.isdisjoint(words.gaps.get(i - 1, "")):
        return True
    return capital[i + 1 : i + 2] == [True] and _CLOSED.get(words.tokens[i - 1]) not in (
        "a",
        "their",
    )
