"""A text as the penalties read it: words, their places and their sentences."""

import hashlib
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import compress, pairwise, starmap
from statistics import median_high

import numpy as np
from numpy.typing import NDArray

from audit.core.types import Documents, Span
from audit.metrics.penalties.prose import Prose, find_prose, unannounced
from audit.metrics.penalties.terms import MOST_SPANS
from audit.text.lexicon import rouge_stopwords
from audit.text.sentences import sentence_spans
from audit.text.stem import stem
from audit.text.tokens import word_spans

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_LOWER_OR_SPACE = bytes(c if bytes([c]).isalnum() else ord(" ") for c in range(256)).lower()
_PAUSE = re.compile(r"[,;:.!?…()—–،؛؟।，、；：。！？۔։።፣፤၊။។།]|--|\s-\s")
# In a script with no spaces each character is a token. These are about how many make a word.
_LETTERS_PER_WORD = 4
_TOKENS_PER_WORD = {"CJK": 2, "HIRAGANA": 3, "KATAKANA": 3} | dict.fromkeys(
    ("THAI", "LAO", "KHMER", "MYANMAR"), _LETTERS_PER_WORD
)
# With no list of a language's stop words, its shorter words are taken for them.
_SHORTEST_CONTENT_WORD = 5
_LONG_TEXT = 5_000
_WORDS_A_FORMULA = 8
# A text may hide this many of the references' words outside its prose, or this many for each
# that it shows there.
_HIDDEN_WORDS, _HIDDEN_SHARE = 4, 0.25
# Reading more of a source would barely change its statistics, and would cost time and memory.
_MOST_CHARACTERS = 300_000

for_all_folds = lru_cache(maxsize=4)
"""Keeps work that reads no reference. A text's folds are assessed one after another."""


@dataclass(frozen=True, eq=False)
class Tokenized:
    """ROUGE's tokens if the text is English; otherwise words of any script."""

    text: str
    english: bool
    starts: list[int]
    ends: list[int]
    tokens: list[str]
    prose: Prose | None = None
    """Where the text's labels and formulas are, if it was read for its prose."""

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def sentences(self) -> list[range]:
        """The indexes of each sentence's words."""
        cuts = {bisect_left(self.starts, start) for start, _ in sentence_spans(self.text)}
        cuts.update(cut for label in self._labels for cut in (label.start, label.stop))
        return [range(*pair) for pair in pairwise(sorted(cuts | {0, len(self)}))]

    @cached_property
    def _labels(self) -> list[range]:
        spans = self.prose.labels if self.prose else ()
        return [range(*(bisect_left(self.starts, edge) for edge in span)) for span in spans]

    @cached_property
    def loose(self) -> Flags:
        """Which words are outside running prose: those of labels, and a few that link formulas."""
        found, stretches = np.zeros(len(self), bool), list(self._labels)
        if self.prose and (
            formulas := [bisect_left(self.starts, at) for at in self.prose.formulas]
        ):
            for each in self.sentences:
                held = bisect_left(formulas, each.stop) - bisect_left(formulas, each.start)
                stretches += [each] * (held and len(each) <= _WORDS_A_FORMULA * (held + 1))
        for stretch in stretches:
            found[stretch.start : stretch.stop] = True
        return found

    @cached_property
    def statements(self) -> list[range]:
        """The sentences of running prose."""
        loose = self.loose.tolist() if self.prose else None
        return [each for each in self.sentences if not (loose and loose[each.start])]

    @cached_property
    def running(self) -> list[str]:
        """The words of running prose."""
        return list(compress(self.tokens, (~self.loose).tolist())) if self.prose else self.tokens

    @cached_property
    def gaps(self) -> dict[int, str]:
        """The characters between each word and the next, unless they are one space."""
        text, ends, following = self.text, self.ends, [*self.starts[1:], len(self.text)]
        at = np.fromiter(ends, int, len(ends))
        spaced = np.frombuffer(text.encode("ascii", "replace") + b"?", np.uint8)[at] == ord(" ")
        odd = np.flatnonzero(~spaced | (np.fromiter(following, int, len(ends)) - at != 1))
        return {i: text[ends[i] : following[i]] for i in odd.tolist()}

    @cached_property
    def hashes(self) -> Integers:
        """A number for each word, which is the same for equal words within this process."""
        return np.fromiter(map(hash, self.tokens), np.int64, len(self))

    @cached_property
    def capitals(self) -> list[bool]:
        """Whether each word opens with a capital."""
        return list(map(str.isupper, map(self.text.__getitem__, self.starts)))

    @cached_property
    def runs(self) -> list[range]:
        """The indexes of each stretch of words with no punctuation inside."""
        cuts = {0, *(sentence.stop for sentence in self.sentences)}
        cuts |= {i + 1 for i, gap in self.gaps.items() if _PAUSE.search(gap)}
        if self.per_word > 1:  # A script with no spaces between words uses a space as a pause.
            cuts |= {i + 1 for i in range(len(self)) if self.gaps.get(i, " ").isspace()}
        return list(starmap(range, pairwise(sorted(cuts))))

    @cached_property
    def per_word(self) -> int:
        """About how many tokens make a word: 1, unless the text's script has no spaces."""
        if self.english or not self.tokens:
            return 1
        return median_high(_tokens_per_word(token[0]) for token in self.tokens)

    @property
    def spelled_out(self) -> bool:
        """Whether the tokens are single letters of an alphabet, as in Thai."""
        return self.per_word == _LETTERS_PER_WORD

    @cached_property
    def stems(self) -> list[int]:
        """A number for each content word's stem, and 0 for a stop word."""
        if self.per_word > 1:
            # Nothing shows where words start, so every run of a few characters stands for one.
            size = self.per_word + 1
            return [_number("".join(self.tokens[i : i + size])) for i in range(len(self))]
        return list(map(content_stem if self.english else _long_word, self.tokens))

    @cached_property
    def _prose_words(self) -> "Tokenized | None":
        if (prose := find_prose(self.text)) == Prose(self.text):
            return None
        words = self if prose.text == self.text else split(prose.text, english=self.english)
        return replace(words, prose=prose)

    @property
    def as_prose(self) -> "Tokenized":
        """The same text without its markup, and with a number for each formula or line of code."""
        return self if self._prose_words is None else self._prose_words

    def passage(self, indexes: range) -> str:
        """Return the text from the first of these words to the last."""
        return self.text[self.starts[indexes.start] : self.ends[indexes.stop - 1]]

    def mark(self, stretches: Iterable[range], note: str) -> list[Span]:
        """Turn stretches of words, in order, into spans. Those that overlap become one."""
        found: list[tuple[int, int]] = []
        for stretch in stretches:
            start, end = self.starts[stretch.start], self.ends[stretch.stop - 1]
            if found and start < found[-1][1]:
                found[-1] = min(start, found[-1][0]), max(end, found[-1][1])
            elif len(found) < MOST_SPANS:
                found.append((start, end))
            else:
                break
        return [Span(start, end, note) for start, end in found]


def split(text: str, *, english: bool) -> Tokenized:
    """Find the words of `text`."""
    if english:
        spaced = text.encode("ascii", "replace").translate(_LOWER_OR_SPACE)
        inside = np.frombuffer(b" " + spaced + b" ", np.uint8) != ord(" ")
        edges = np.flatnonzero(inside[1:] != inside[:-1]).tolist()
        return Tokenized(text, english, edges[::2], edges[1::2], spaced.decode().split())
    places = word_spans(text)
    starts, ends = [start for start, _ in places], [end for _, end in places]
    return Tokenized(text, english, starts, ends, [text[a:b].casefold() for a, b in places])


@for_all_folds
def opening(words: Tokenized, size: int) -> Tokenized:
    """Return the first `size` words, at least one, as a text of their own."""
    starts, ends, tokens = words.starts[:size], words.ends[:size], words.tokens[:size]
    return replace(words, text=words.text[: ends[-1]], starts=starts, ends=ends, tokens=tokens)


def read(text: str, english: bool) -> Tokenized:
    """Find the words of a candidate or reference, once for all penalties and folds."""
    return (_read_long if len(text) > _LONG_TEXT else _read_short)(text, english)


def _read(text: str, english: bool) -> Tokenized:
    return split(unannounced(text), english=english)


_read_short = lru_cache(maxsize=256)(_read)
_read_long = lru_cache(maxsize=4)(_read)


@lru_cache(maxsize=16)
def read_references(references: tuple[str, ...], english: bool) -> tuple[Tokenized, ...]:
    """Return the references that have any words."""
    return tuple(words for text in references if (words := read(text, english)).tokens)


def read_prose(
    text: str, references: tuple[str, ...], english: bool
) -> tuple[Tokenized, tuple[Tokenized, ...]]:
    """Return the prose of a text, and that of its references.

    What is passed over must not earn the score. So a text that keeps many words of the references'
    prose in its labels or formulas, as a bulleted list of keywords does, is read whole.
    """
    whole, models = read(text, english), _reference_prose(references, english)
    if (words := whole.as_prose) is not whole and models:
        wanted = {token for model in models for token in model.running}
        shown = set(words.running)
        earning = {*map(content_stem, wanted)} - {0}
        hidden = earning.intersection(map(content_stem, set(whole.tokens) - shown))
        if len(hidden) > max(_HIDDEN_WORDS, _HIDDEN_SHARE * len(wanted & shown)):
            return whole, models
    return words, models


@lru_cache(maxsize=16)
def _reference_prose(references: tuple[str, ...], english: bool) -> tuple[Tokenized, ...]:
    return tuple(each.as_prose for each in read_references(references, english) if each.as_prose)


@dataclass(frozen=True, eq=False)
class SourceWords:
    """The documents that have any words. Caches are keyed by this object's identity."""

    documents: tuple[Tokenized, ...]
    notes: tuple[str, ...]


@lru_cache(maxsize=4)
def read_source(source: Documents, english: bool) -> SourceWords:
    """Split a source as its candidates are split. Of a huge one, read each document's opening."""
    size = sum(map(len, source))
    notes: tuple[str, ...] = ()
    if size > _MOST_CHARACTERS:
        source = tuple(text[: len(text) * _MOST_CHARACTERS // size] for text in source)
        notes = (f"Only {_MOST_CHARACTERS:,} characters of the source were read.",)
    documents = (split(text, english=english) for text in source)
    return SourceWords(tuple(words for words in documents if words.tokens), notes)


@lru_cache(maxsize=1 << 16)
def content_stem(token: str) -> int:
    """Return the number of an English word's stem, or 0 for a stop word."""
    return 0 if token in rouge_stopwords() else _number(stem(token))


@lru_cache(maxsize=1 << 16)
def _long_word(token: str) -> int:
    # A Korean syllable decomposes into two or three letters.
    long = len(unicodedata.normalize("NFD", token)) >= _SHORTEST_CONTENT_WORD
    return _number(token) if long else 0


def _number(word: str) -> int:
    """Return a word's own positive number. Unlike `hash`, it is the same in every process."""
    return int.from_bytes(hashlib.blake2s(word.encode(), digest_size=8).digest()) >> 1 | 1


@lru_cache(maxsize=1 << 14)
def _tokens_per_word(letter: str) -> int:
    return _TOKENS_PER_WORD.get(unicodedata.name(letter, "").partition(" ")[0], 1)
