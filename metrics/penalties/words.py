"""A text as the penalties read it: words, their places and their sentences."""

import hashlib
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from statistics import median_high

from audit.core.types import Documents, Span
from audit.metrics.penalties.terms import MOST_SPANS
from audit.text.lexicon import rouge_stopwords
from audit.text.sentences import sentence_spans
from audit.text.stem import stem
from audit.text.tokens import gaps_and_tokens, word_spans

_PAUSE = re.compile(r"[,;:.!?…()—–،؛؟।，、；：。！？۔։።፣፤၊။។།]|--|\s-\s")
# In a script with no spaces each character is a token. These are about how many make a word.
_LETTERS_PER_WORD = 4
_TOKENS_PER_WORD = {"CJK": 2, "HIRAGANA": 3, "KATAKANA": 3} | dict.fromkeys(
    ("THAI", "LAO", "KHMER", "MYANMAR"), _LETTERS_PER_WORD
)
# With no list of a language's stop words, its shorter words are taken for them.
_SHORTEST_CONTENT_WORD = 5
_LONG_TEXT = 5_000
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
    gaps: list[str]
    """The characters that follow each word, up to the next."""

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def sentences(self) -> list[range]:
        """The indexes of each sentence's words."""
        cuts = {bisect_left(self.starts, start) for start, _ in sentence_spans(self.text)}
        return [range(*pair) for pair in pairwise(sorted(cuts | {0, len(self)}))]

    @cached_property
    def capitals(self) -> list[bool]:
        """Whether each word opens with a capital."""
        return list(map(str.isupper, map(self.text.__getitem__, self.starts)))

    @cached_property
    def runs(self) -> list[range]:
        """The indexes of each stretch of words with no punctuation inside."""
        cuts = {0, *(sentence.stop for sentence in self.sentences)}
        cuts |= {i + 1 for i, gap in enumerate(self.gaps) if gap != " " and _PAUSE.search(gap)}
        if self.per_word > 1:  # A script with no spaces between words uses a space as a pause.
            cuts |= {i + 1 for i, gap in enumerate(self.gaps) if gap.isspace()}
        return [range(*pair) for pair in pairwise(sorted(cuts))]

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
        return list(map(_content_stem if self.english else _long_word, self.tokens))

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
        # Lower-casing a whole text is quicker, but outside ASCII it can change the tokens.
        pieces = gaps_and_tokens(text.lower() if text.isascii() else text)
        edges = list(accumulate(map(len, pieces)))
        tokens = pieces[1::2] if text.isascii() else list(map(str.lower, pieces[1::2]))
        return Tokenized(text, english, edges[:-1:2], edges[1::2], tokens, pieces[2::2])
    places = word_spans(text)
    starts, ends = [start for start, _ in places], [end for _, end in places]
    tokens = [text[start:end].casefold() for start, end in places]
    gaps = [text[end:start] for end, start in zip(ends, [*starts[1:], len(text)], strict=False)]
    return Tokenized(text, english, starts, ends, tokens, gaps)


@for_all_folds
def opening(words: Tokenized, size: int) -> Tokenized:
    """Return the first `size` words, at least one, as a text of their own."""
    starts, ends = words.starts[:size], words.ends[:size]
    gaps = [*words.gaps[: len(ends) - 1], ""]
    return Tokenized(words.text[: ends[-1]], words.english, starts, ends, words.tokens[:size], gaps)


def read(text: str, english: bool) -> Tokenized:
    """Find the words of a candidate or reference, once for all penalties and folds."""
    cached = _read_long if len(text) > _LONG_TEXT else _read_short
    return cached(text, english=english)


_read_short = lru_cache(maxsize=256)(split)
_read_long = lru_cache(maxsize=4)(split)


@lru_cache(maxsize=16)
def read_references(references: tuple[str, ...], english: bool) -> tuple[Tokenized, ...]:
    """Return the references that have any words."""
    return tuple(words for text in references if (words := read(text, english)).tokens)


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
def _content_stem(token: str) -> int:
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
