"""What an English sentence takes for granted, and what it introduces."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations, product, starmap
from operator import not_

from audit.metrics.penalties.words import Tokenized, content_stem
from audit.text.language import function_words
from audit.text.lexicon import word_set
from audit.text.pronouns import THIRD_PERSON_WORDS
from audit.text.tokens import gaps_and_tokens

_CONNECTIVES = word_set(
    """and but yet so thus therefore moreover furthermore nevertheless instead afterwards afterward
    consequently additionally besides otherwise next"""
)
_BACKWARD = word_set(
    """also another other others later again however too then such these those this both same still
    further meanwhile subsequently finally eventually"""
)
_PHRASE = 3
_MOST_CHARACTERS = 1_000


@dataclass(frozen=True, slots=True)
class SentenceCues:
    """The cues to a sentence's place in its text."""

    pronoun_first: bool
    """A pronoun comes before any word that it could stand for."""
    looks_back: bool
    """It has a word such as "however" or "also"."""
    definite: frozenset[int]
    """The stems that follow "the"."""
    introduced: frozenset[int]
    """The other stems."""
    names: dict[str, int]
    """The number of words in each name, by its last word."""


def introductions(cues: Sequence[SentenceCues]) -> Iterator[bool]:
    """Yield, row by row, whether the row has "a storm" or "storms" and the column "the storm"."""
    pairs = product([cue.introduced for cue in cues], [cue.definite for cue in cues])
    return map(not_, starmap(frozenset.isdisjoint, pairs))


def full_names(cues: Sequence[SentenceCues]) -> set[tuple[int, int]]:
    """Return the pairs of sentences where one has "Ruth Okafor" and the other "Okafor"."""
    uses = defaultdict(list)
    for i, cue in enumerate(cues):
        for last, size in cue.names.items():
            uses[last].append((i, size))
    pairs = (pair for found in uses.values() if found[1:] for pair in permutations(found, 2))
    return {(row, column) for (row, size), (column, other) in pairs if size > other}


def mentions(words: Tokenized, sentence: range) -> SentenceCues:
    """Read the cues of one sentence."""
    return _mentions(words.passage(sentence)[:_MOST_CHARACTERS])


@lru_cache(maxsize=2048)
def _mentions(sentence: str) -> SentenceCues:
    pieces = gaps_and_tokens(sentence)
    tokens = list(map(str.lower, pieces[1::2]))
    stems = list(map(content_stem, tokens))
    first_content = next((i for i, stem in enumerate(stems) if stem), len(stems))
    closed = function_words()
    definite = set()
    for article in (i for i, token in enumerate(tokens) if token == "the"):
        for i in range(article + 1, min(article + 1 + _PHRASE, len(tokens))):
            if tokens[i] in closed:
                break
            definite.add(stems[i])
    return SentenceCues(
        pronoun_first=not THIRD_PERSON_WORDS.isdisjoint(tokens[:first_content]),
        looks_back=tokens[0] in _CONNECTIVES or not _BACKWARD.isdisjoint(tokens),
        definite=frozenset(definite - {0}),
        introduced=frozenset(stems) - definite,
        names=_names(pieces, tokens),
    )


def _names(pieces: list[str], tokens: list[str]) -> dict[str, int]:
    closed = function_words()
    capitals = [
        i for i, word in enumerate(pieces[1::2]) if "A" <= word < "[" and tokens[i] not in closed
    ]
    names: dict[str, int] = {}
    size = 0
    for i, following in zip(capitals, [*capitals[1:], None], strict=False):
        size += 1
        if following != i + 1 or pieces[2 * i + 2] not in (" ", "-", ". "):
            names.setdefault(tokens[i], size)
            size = 0
    return names
