"""A text as the penalties read it: words, their places and their sentences."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from audit.text.language import is_english
from audit.text.sentences import sentence_spans
from audit.text.stem import stem
from audit.text.stopwords import rouge_stopwords
from audit.text.tokens import token_spans, tokenize, word_spans
from audit.types import Span

_PAUSE = re.compile(r"[,;:.!?…()—–،؛؟।，、；：。！？]|--|\s-\s")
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
        return [range(*pair) for pair in pairwise(sorted(cuts))]

    @cached_property
    def stems(self) -> list[str]:
        """Each content word's stem; empty for a stop word."""
        if not self.english:
            return self.tokens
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


def read(text: str, *, references: Sequence[str] = ()) -> Tokenized:
    """Find the words of a candidate or reference, once for all penalties and folds.

    ROUGE ignores foreign padding, so padding must not switch off the rules for English: a text
    that holds a quarter of an English reference's words is English, whatever else it holds.
    """
    cached = _read_long if len(text) > _LONG_TEXT else _read_short
    words = cached(text, False)
    if not words.english:
        held = set(tokenize(text))
        for reference in map(read, references):
            wanted = set(reference.tokens)
            if reference.english and len(held & wanted) >= max(5, len(wanted) / 4):
                return cached(text, True)
    return words


def _read(text: str, known_english: bool) -> Tokenized:
    return split(text, english=known_english or is_english(text))


_read_short = lru_cache(maxsize=512)(_read)
_read_long = lru_cache(maxsize=4)(_read)


@lru_cache(maxsize=16)
def read_references(references: tuple[str, ...]) -> tuple[Tokenized, ...]:
    """Return the references that have any words."""
    return tuple(words for words in map(read, references) if words.tokens)
