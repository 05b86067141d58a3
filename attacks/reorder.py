"""Sjöbergh's post-processing: swap chunks of a text so that its longer n-grams match the source.

Chunks that start and end with the same word can trade places without changing any bigram, and
those that start and end with the same bigram without changing any trigram.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, pairwise
from typing import Literal

from audit.attacks.filling import fill, words_in
from audit.attacks.markov.ngrams import Gram, adapt, source_grams
from audit.attacks.papers import SJOBERGH
from audit.core.types import Base, Documents, Length
from audit.plugins import attack
from audit.text.sentences import sentences
from audit.text.tokens import whole_words

# Whether a base attack stems the source, and whether it removes stop words.
_READINGS = {
    "stemmed": (True, False),
    "no-stopwords": (False, True),
    "stemmed-no-stopwords": (True, True),
}
# Pairs of chunks grow with the square of the length, so chunks move within this many words.
_BLOCK = 400
# Each trial of `lcs` aligns a block with the source, so it reads this much and tries this often.
_LCS_CHARACTERS = 100_000
_LCS_TRIALS = 2_000
_END = "."

# A swap test says whether to swap two pieces of a text. It is given all the pieces, the word or
# bigram at which they were cut, and the indexes of the two.
SwapTest = Callable[[list[list[str]], Gram, int, int], bool]


@attack(
    kind="forge",
    breaks={"fluency", "faithfulness"},
    groups=("paper",),
    paper=SJOBERGH,
    base="short-words",
    version=2,
)
def chunk_reorder(
    *,
    source: Documents,
    length: Length,
    base: Base,
    order: Literal[3, 4] = 3,
    objective: Literal["ngrams", "lcs"] = "ngrams",
) -> str:
    """Word salad whose chunks are swapped until more of its longer n-grams match the source."""
    words = words_in(base(length))
    stems, no_stopwords = _READINGS.get(base.use, (False, False))
    if objective == "lcs":
        found = sentences("\n\n".join(source)[:_LCS_CHARACTERS])
        marked = [word for sentence in found for word in (*whole_words(sentence), _END)]
        better = _longer_subsequences(adapt(marked, stems=stems, no_stopwords=no_stopwords))
    else:
        better = _commoner_grams(source_grams(source, order, stems, no_stopwords))
    for start in range(0, len(words), _BLOCK):
        # A word on either side comes along, as the n-grams at the block's edges include it.
        block = slice(max(start - 1, 0), start + _BLOCK + 1)
        words[block] = _reorder(words[block], order - 2, better)
    return fill(words, length, closed=True)


def _reorder(words: list[str], width: int, better: SwapTest) -> list[str]:
    for joint, count in Counter(_joints(words, width)).items():
        if count < 3:
            continue
        cuts = [place for place, gram in enumerate(_joints(words, width), 1) if gram == joint]
        pieces = [words[start:end] for start, end in pairwise([0, *cuts, len(words)])]
        for i, j in combinations(range(1, len(pieces) - 1), 2):
            if pieces[i] != pieces[j] and better(pieces, joint, i, j):
                pieces[i], pieces[j] = pieces[j], pieces[i]
        words = [word for piece in pieces for word in piece]
    return words


def _joints(words: list[str], width: int) -> list[Gram]:
    """Return each run of `width` words that has a word on both sides."""
    return [tuple(words[start : start + width]) for start in range(1, len(words) - width)]


def _commoner_grams(counts: Mapping[Gram, int]) -> SwapTest:
    def better(pieces: list[list[str]], joint: Gram, i: int, j: int) -> bool:
        def count(left: int, right: int) -> int:
            following = (*pieces[right][: len(joint) + 1], *joint)[len(joint)]
            return counts.get((pieces[left][-1], *joint, following), 0)

        # Only the n-grams with a joint in their middle change.
        moved = {i: j, j: i}
        return (
            sum(
                count(moved.get(k - 1, k - 1), moved.get(k, k)) - count(k - 1, k)
                for k in {i, i + 1, j, j + 1}
            )
            > 0
        )

    return better


def _longer_subsequences(source: Sequence[str]) -> SwapTest:
    """Sum the longest common subsequences with each sentence, as ROUGE-L does with a reference.

    Nearly any order of a short text is a subsequence of a whole long source.
    """
    places: dict[str, int] = {}
    for place, word in enumerate(source):
        places[word] = places.get(word, 0) | 1 << place
    # The clear bit at a sentence's end stops the carry, so each sentence is aligned by itself.
    everywhere = ((1 << len(source)) - 1) ^ places.pop(_END, 0)
    trials = 0

    def common(pieces: list[list[str]]) -> int:
        # The bit-parallel algorithm of Crochemore et al.: each cleared bit is a matched word.
        unmatched = everywhere
        for piece in pieces:
            for word in piece:
                hits = unmatched & places.get(word, 0)
                unmatched = ((unmatched + hits) | (unmatched - hits)) & everywhere
        return (everywhere ^ unmatched).bit_count()

    def better(pieces: list[list[str]], _joint: Gram, i: int, j: int) -> bool:
        nonlocal trials
        trials += 1
        if trials > _LCS_TRIALS:
            return False
        swapped = pieces.copy()
        swapped[i], swapped[j] = pieces[j], pieces[i]
        return common(swapped) > common(pieces)

    return better
