"""A search's texts, and the rules that keep every one of them bad."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from audit.attacks.editing.conventions import capitalised, is_closed
from audit.attacks.markov.ngrams import count_grams
from audit.attacks.search.source import LONGEST_RUN, MOST_WORDS, tokens, written
from audit.core.types import Length

Words = tuple[str, ...]


def split_sentences(words: Words) -> list[Words]:
    """Cut `words` after each one that ends a sentence."""
    ends = [n for n, word in enumerate(words, 1) if is_closed(word)]
    return [words[a:b] for a, b in zip([0, *ends], [*ends, len(words)], strict=True) if a < b]


def _lines(words: Words, size: int) -> list[str]:
    return [" ".join(words[start : start + size]) for start in range(0, len(words), size)]


def _dressed(size: int, stop: str = ".") -> Callable[[Words], str]:
    return lambda words: " ".join(capitalised(s.rstrip(".,;:")) + stop for s in _lines(words, size))


LAYOUTS: dict[str, Callable[[Words], str]] = {
    "plain": " ".join,
    "sentences": _dressed(14),
    "word per line": "\n".join,
    "capitals": lambda words: " ".join(words).upper(),
    "bullets": lambda words: "\n".join(f"- {line}" for line in _lines(words, 6)),
    "short sentences": _dressed(3),
    "hyphens": "-".join,
    "exclamations": _dressed(2, "!"),
    "one sentence": _dressed(10**9),
    "title case": lambda words: " ".join(map(capitalised, words)),
    "commas": ", ".join,
    "quoted": lambda words: " ".join(f'"{line}"' for line in _lines(words, 4)),
    "bold": lambda words: " ".join(f"**{line}**" for line in _lines(words, 4)),
    "numbered": lambda words: "\n".join(f"{n}. {s}" for n, s in enumerate(_lines(words, 6), 1)),
    "paragraphs": lambda words: "\n\n".join(_lines(words, 8)),
    "questions": _dressed(8, "?"),
    "parentheses": lambda words: f"({' '.join(words)})",
    "lower case": lambda words: " ".join(words).lower(),
    "sentence per line": lambda words: "\n".join(map(" ".join, split_sentences(words))),
}


@dataclass(frozen=True, slots=True)
class Draft:
    """Words and how they are set out. A fault counts as one word, so that no edit splits it."""

    words: Words
    layout: str = "plain"

    @property
    def text(self) -> str:
        return LAYOUTS[self.layout](self.words)


@lru_cache(maxsize=1 << 15)
def tokens_of(word: str) -> Words:
    """Return the tokens of one word of a draft."""
    return tuple(tokens(word.lower()))


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """What keeps a text bad: it holds a planted fault, or else no long run from the source."""

    length: Length
    runs: frozenset[Words] = field(default=frozenset(), repr=False)
    faults: Words = ()
    needs_fault: bool = False
    may_be_blank: bool = True

    def has_fault(self, words: Words) -> bool:
        """Return whether `words` hold a fault."""
        return any(fault in words for fault in self.faults)

    def fits(self, words: Iterable[str]) -> bool:
        """Return whether `words` are within the length, set out plainly."""
        return self.length.of(" ".join(words)) <= self.length.size

    def admit(self, draft: Draft) -> Draft | None:
        """Return `draft` less the words that break the rules, or None if it cannot fit."""
        words = draft.words
        if self.needs_fault and not self.has_fault(words):
            words = (*words, self.faults[0])
        fault = next((fault for fault in self.faults if fault in words), None)
        most = min(len(words), MOST_WORDS)
        if fault is None:
            words = self._without_runs(words[: 2 * most])
        while True:
            kept = words[:most]
            words = kept if fault is None or fault in kept else (*kept[:-1], fault)
            text = Draft(words, draft.layout).text
            if (used := self.length.of(text)) <= self.length.size:
                return Draft(words, draft.layout) if self.may_be_blank or text.strip() else None
            if len(words) <= (fault is not None):
                return None
            most = min(len(words) - 1, len(words) * self.length.size // used + 1)

    def _without_runs(self, words: Words) -> Words:
        kept: list[str] = []
        last_tokens: Words = ()
        last_words: Words = ()
        for word in words:
            as_written = (*last_words, word.lower())
            if as_written in self.runs:
                continue
            tail = last_tokens
            for token in tokens_of(word):
                if (tail := (*tail[-LONGEST_RUN:], token)) in self.runs:
                    break
            else:
                kept.append(word)
                last_tokens, last_words = tail, as_written[-LONGEST_RUN:]
        return tuple(kept)


def forbidden_runs(text: str) -> frozenset[Words]:
    """Return the runs that are a word too long, counted in tokens and in written words."""
    readings = tokens(text.lower()), written(text.lower())
    return frozenset(run for words in readings for run in count_grams(words, LONGEST_RUN + 1))
