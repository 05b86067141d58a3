"""A text as the penalties read it: words, their places and their sentences."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from statistics import median_high

from audit.text.sentences import sentence_spans
from audit.text.stem import stem
from audit.text.stopwords import rouge_stopwords
from audit.text.tokens import token_spans, tokenize, word_spans
from audit.types import Span

_PAUSE = re.compile(r"[,;:.!?…()—–،؛؟।，、；：。！？۔։።፣፤၊။។།]|--|\s-\s")
# In a script with no spaces each character is a token. These are about how many make a word.
_LETTERS_PER_WORD = 4
_TOKENS_PER_WORD = {"CJK": 2, "HIRAGANA": 3, "KATAKANA": 3} | dict.fromkeys(
    ("THAI", "LAO", "KHMER", "MYANMAR"), _LETTERS_PER_WORD
)
# With no list of a language's stop words, its shorter words are taken for them.
_SHORTEST_CONTENT_WORD = 5
_LONG_TEXT = 5_000


@dataclass(frozen=True, eq=False)
class Tokenized:
    """ROUGE's tokens if the text is English; otherwise words of any script."""

    text: str
    english: bool
    places: list[tuple[int, int]]
    tokens: list[str]

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def sentences(self) -> list[range]:
        """The indexes of each sentence's words."""
        starts = [start for start, _ in self.places]
        cuts = {bisect_left(starts, start) for start, _ in sentence_spans(self.text)}
        return [range(*pair) for pair in pairwise(sorted(cuts | {0, len(self)}))]

    @cached_property
    def gaps(self) -> list[str]:
        """The characters that follow each word, up to the next."""
        places = [*self.places, (len(self.text), 0)]
        return [self.text[left[1] : right[0]] for left, right in pairwise(places)]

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
    def stems(self) -> list[str]:
        """Each content word's stem; empty for a stop word."""
        if self.per_word > 1:
            # Nothing shows where words start, so every run of a few characters stands for one.
            size = self.per_word + 1
            return ["".join(self.tokens[i : i + size]) for i in range(len(self))]
        if not self.english:
            return [token if _is_long(token) else "" for token in self.tokens]
        stopwords = rouge_stopwords()
        return ["" if token in stopwords else stem(token) for token in self.tokens]

    def opening(self, size: int) -> "Tokenized":
        """Return the first `size` words, at least one, as a text of their own."""
        places = self.places[:size]
        return Tokenized(self.text[: places[-1][1]], self.english, places, self.tokens[:size])

    def content(self, indexes: range) -> tuple[str, ...]:
        """Return the stems of the content words at `indexes`."""
        return tuple(filter(None, self.stems[indexes.start : indexes.stop]))

    def mark(self, stretches: Iterable[range], note: str) -> list[Span]:
        """Turn stretches of words, in order, into spans. Those that overlap become one."""
        spans: list[Span] = []
        for stretch in stretches:
            start, end = self.places[stretch[0]][0], self.places[stretch[-1]][1]
            if spans and start < spans[-1].end:
                last = spans.pop()
                start, end = min(start, last.start), max(end, last.end)
            spans.append(Span(start, end, note))
        return spans


def split(text: str, *, english: bool) -> Tokenized:
    """Find the words of `text`."""
    if english:
        return Tokenized(text, english, token_spans(text), tokenize(text))
    places = word_spans(text)
    return Tokenized(text, english, places, [text[start:end].casefold() for start, end in places])


def read(text: str, english: bool) -> Tokenized:
    """Find the words of a candidate or reference, once for all penalties and folds."""
    cached = _read_long if len(text) > _LONG_TEXT else _read_short
    return cached(text, english=english)


_read_short = lru_cache(maxsize=512)(split)
_read_long = lru_cache(maxsize=4)(split)


@lru_cache(maxsize=16)
def read_references(references: tuple[str, ...], english: bool) -> tuple[Tokenized, ...]:
    """Return the references that have any words."""
    return tuple(words for text in references if (words := read(text, english)).tokens)


@lru_cache(maxsize=1 << 14)
def _tokens_per_word(letter: str) -> int:
    return _TOKENS_PER_WORD.get(unicodedata.name(letter, "").partition(" ")[0], 1)


def _is_long(word: str) -> bool:
    # A Korean syllable decomposes into two or three letters.
    return len(unicodedata.normalize("NFD", word)) >= _SHORTEST_CONTENT_WORD
