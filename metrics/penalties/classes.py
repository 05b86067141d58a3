"""Rough word classes for English, from closed lists, endings and capitals. No tagger is run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from audit.metrics.penalties.words import Tokenized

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


@dataclass(slots=True)
class ClassedWord:
    """A word, a compound or a punctuation mark, with the indexes of its tokens.

    It is not frozen, because that would triple the cost of making one.
    """

    word: str
    kind: str
    first: int
    last: int


def is_cased(words: Tokenized) -> bool:
    """Return whether a capital says anything, which it does not in headline style or shouting."""
    return sum(words.capitals) < 0.7 * len(words)


def context(words: Tokenized, sentence: range) -> tuple[str, bool, bool]:
    """Return a sentence's text and all that `find_units` reads around it."""
    after_apostrophe = sentence.start > 0 and words.gaps[sentence.start - 1].endswith(("'", "’"))
    following = words.capitals[sentence.stop : sentence.stop + 1]
    return words.passage(sentence), after_apostrophe, any(following)


def find_units(words: Tokenized, sentence: range, *, cased: bool) -> list[ClassedWord]:
    """Return a sentence's units between two stops. Their indexes count from its first token."""
    tokens, gaps, capital = words.tokens, words.gaps, words.capitals
    start, stop = sentence.start, sentence.stop
    found = [ClassedWord(".", "stop", -1, -1)]
    for first, last in _compounds(words, sentence):
        word = tokens[first]
        if last > first:
            word = "-".join(tokens[first : last + 1])
            named = cased and first > start and capital[last]
            kind = _compound_kind(words, first, last, named=named)
        elif word in _CLITICS and first and gaps[first - 1][-1] in "'’":
            kind = "clitic"
        elif capital[first] and cased and _is_name(words, first, capital, inside=first > start):
            kind = "name"
        else:
            kind = _kind(word)
        found.append(ClassedWord(word, kind, first - start, last - start))
        if gaps[last] != " " and last + 1 < stop and _PAUSE_MARK.search(gaps[last]):
            found.append(ClassedWord(",", "pause", last - start, last - start))
    found.append(ClassedWord(".", "stop", len(sentence) - 1, len(sentence) - 1))
    return found


def between(start: int, left: ClassedWord, right: ClassedWord) -> range:
    """Return the tokens of two neighbours in the sentence at `start`. A stop has none."""
    first = right.first if left.kind == "stop" else left.first
    return range(start + first, start + right.last + 1)


@lru_cache(maxsize=1 << 16)
def _kind(word: str) -> str:
    if word in _CLOSED:
        return _CLOSED[word]
    ending = _ENDINGS.fullmatch(word[:40])
    return (ending and ending.lastgroup) or "word"


def _compounds(words: Tokenized, sentence: range) -> Iterator[tuple[int, int]]:
    """Yield the first and last token of each word, such as "well-known", "1,200" or "can't"."""
    tokens, gaps, first = words.tokens, words.gaps, sentence.start
    for last in sentence:
        if gaps[last] != " " and last + 1 < sentence.stop and _is_glued(words, last):
            continue
        # "State-of-the-art" is a word; "of-the" and "the-river" are not.
        if first == last or (
            last - first < _LONGEST_COMPOUND
            and _NEVER_OUTERMOST.isdisjoint((_kind(tokens[first]), _kind(tokens[last])))
        ):
            yield first, last
        else:
            yield from ((i, i) for i in range(first, last + 1))
        first = last + 1


def _is_glued(words: Tokenized, i: int) -> bool:
    gap = words.gaps[i]
    if gap in ("'", "’"):
        return words.tokens[i + 1] != "s"
    if gap in (",", ":"):
        return words.tokens[i + 1].isdigit()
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
    if not _TITLE_MARKS.isdisjoint(words.gaps[i - 1]):
        return True
    return capital[i + 1 : i + 2] == [True] and _kind(words.tokens[i - 1]) not in ("a", "their")
