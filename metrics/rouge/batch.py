"""Cases tokenised once and scored under any variant."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from audit.metrics.rouge import grams, subsequences
from audit.metrics.rouge.combine import BEST_F, BEST_RECALL, BEST_ROUNDED_RECALL, POOL, combine
from audit.metrics.rouge.encode import Array, encode
from audit.metrics.rouge.options import RougeOptions, TokenOptions
from audit.metrics.rouge.prepare import prepare

# More text than this goes through in parts, which bounds memory and keeps offsets in 32 bits.
_PART_CHARACTERS = 1 << 24
# A skip beyond any text's length is the same as no limit.
_UNLIMITED = 1 << 30


class RougeBatch:
    """Each distinct text is tokenised once, and each distinct pair of texts compared once."""

    def __init__(
        self,
        *,
        candidates: Sequence[str],
        references: Sequence[Sequence[str]],
        reading: TokenOptions,
    ) -> None:
        listed = [*chain.from_iterable(references), *candidates]
        texts = list(dict.fromkeys(listed))
        self.characters = sum(map(len, texts))
        data, aligned = prepare(texts, reading)
        self._text = encode(data, reading)
        self._aligned = np.array(aligned, np.uint32)
        bounds = self._text.line_starts[self._text.first_lines]
        self._starts, self._ends = bounds[:-1], bounds[1:]
        self._sizes = (self._ends - self._starts).astype(np.int64)

        numbers = np.arange(len(listed))
        if len(texts) < len(listed):
            numbered = dict(zip(texts, range(len(texts)), strict=True))
            numbers = np.fromiter(map(numbered.__getitem__, listed), np.int64, len(listed))
        counts = np.fromiter(chain([0], map(len, references)), np.int64, len(references) + 1)
        self._offsets = counts.cumsum()
        pairs = self._offsets[-1]
        keys = numbers[:pairs] << 32 | numbers[pairs:].repeat(counts[1:])
        keys, self._pairs = np.unique(keys, return_inverse=True)
        self._references, self._candidates = (keys >> 32).astype(np.uint32), keys.astype(np.uint32)
        self._scores: dict[tuple[str, RougeOptions], Array] = {}

    def scores(self, variant: str, options: RougeOptions) -> Array:
        """Return recall, precision and F for each case; NaN where its texts are too long."""
        if (known := self._scores.get((variant, options))) is not None:
            return known
        hits, wanted, offered = self._count(variant, options)
        if options.reading.flavour == "rouge-score":
            rule = BEST_F
        elif options.takes_best:
            rule = BEST_RECALL if variant in ("l", "w") else BEST_ROUNDED_RECALL
        else:
            rule = POOL
        weight = float(options.weight) if variant == "w" else 1.0
        scores = combine(
            hits, wanted, offered, self._pairs, self._offsets, rule, float(options.alpha), weight
        )
        self._scores[variant, options] = scores
        return scores

    def _count(self, variant: str, options: RougeOptions) -> tuple[Array, Array, Array]:
        """Return each pair's hits, and how many units its reference and its candidate have."""
        pairs = self._references, self._candidates
        if variant in ("l", "lsum", "w"):
            sizes = self._sizes.astype(float)
            if variant == "w":
                weight = float(options.weight)
                hits, wanted = subsequences.weighted_hits(self._text, self._aligned, weight, *pairs)
            else:
                by_line = variant == "lsum" or options.reading.flavour != "rouge-score"
                hits = subsequences.lcs_hits(self._text, self._aligned, by_line, *pairs)
                wanted = sizes[self._aligned[self._references]]
            return hits, wanted, sizes[self._candidates]
        if variant in ("s", "su"):
            hits, units = self._skip_bigrams(int(options.skip), unigrams=variant == "su")
        else:
            hits, units = self._ngrams(int(variant), dropped=int(variant) - 1)
        units = units.astype(float)
        return hits, units[self._references], units[self._candidates]

    def _ngrams(self, n: int, *, dropped: int) -> tuple[Array, Array]:
        """Return the hits and each text's count of n-grams. None starts in the last `dropped`."""
        units = np.maximum(self._sizes - dropped, 0)
        tokens, vocabulary = self._text.tokens, self._text.vocabulary
        texts = self._starts, self._starts + units.astype(np.uint32)
        pairs = self._references, self._candidates
        if n == 1:
            return grams.unigram_hits(tokens, *texts, vocabulary, *pairs), units
        return grams.ngram_hits(grams.gram_keys(tokens, vocabulary, n), *texts, *pairs), units

    def _skip_bigrams(self, skip: int, *, unigrams: bool) -> tuple[Array, Array]:
        reach = skip + 1 if 0 <= skip < _UNLIMITED else _UNLIMITED
        texts = self._text.tokens, self._starts, self._ends, self._text.vocabulary
        hits = grams.skip_hits(*texts, reach, self._references, self._candidates)
        gaps = np.clip(self._sizes - 1, 0, reach)
        units = gaps * self._sizes - gaps * (gaps + 1) // 2
        if not unigrams:
            return hits, units
        # The Perl leaves out the last token's unigram.
        single_hits, singles = self._ngrams(1, dropped=1)
        return hits + single_hits, units + singles


def parts(
    *, candidates: Sequence[str], references: Sequence[Sequence[str]], most: int | None = None
) -> Iterator[slice]:
    """Divide cases into runs that suit one `RougeBatch`, each of at most `most` cases."""
    start, size = 0, most or len(candidates)
    while start < len(candidates):
        part = slice(start, start + size)
        texts = [*candidates[part], *chain.from_iterable(references[part])]
        large = size > 1 and sum(map(len, texts)) > _PART_CHARACTERS
        if large and sum(map(len, set(texts))) > _PART_CHARACTERS:
            size //= 2
        else:
            yield part
            start, size = part.stop, min(2 * size, most or len(candidates))


def refusal(variant: str) -> str:
    """Say why `RougeBatch.scores` gave NaN under `variant`."""
    if variant in ("s", "su"):
        limit = (
            f"their tokens, times the skip or the distinct words that they share if those are "
            f"fewer, exceed {grams.MAX_SKIP_STEPS:,}. Set a smaller 'skip'"
        )
    else:
        cells = subsequences.MAX_WEIGHTED_CELLS if variant == "w" else subsequences.MAX_UNION_CELLS
        limit = f"the product of their token counts exceeds {cells:,}. Shorten one of them"
    return f"the candidate and a reference are too long for ROUGE-{variant.upper()}: {limit}."
