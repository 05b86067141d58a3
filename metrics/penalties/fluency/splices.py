"""Text that is stitched together from scraps of the source."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, pairwise

from audit.metrics.penalties.terms import Ramp, Term, ramp
from audit.metrics.penalties.words import SourceWords, Tokenized, for_all_folds

# A copied scrap continues while its last six words occur together in one source sentence.
_REACH = 6
# Honest writers make seams by chance, about one for every seven pairs that the source lacks.
# Twice that rate is allowed.
_SEAMS_PER_NEW_PAIR = 0.3
_PADDING = 10
# In Chinese and Japanese a token is a character, and pairs of characters recur far more by chance.
_CHANCE_WITHOUT_SPACES = 0.1


@dataclass(frozen=True, eq=False)
class _SourcePhrases:
    phrases: frozenset[tuple[str, ...]]
    sentences: frozenset[tuple[str, ...]]
    seams: Callable[[tuple[str, ...]], tuple[list[int], int]]
    """`_seams_inside` for this source, memoised, since an item's texts share most sentences."""


def splice_term(
    words: Tokenized, source: SourceWords, references: tuple[Tokenized, ...], *, ends: Ramp
) -> Term:
    """Charge seams: places where a sentence jumps from one scrap of the source to another.

    An extract has no jumps, and a writer's jumps mostly make new pairs of words. Salad jumps
    often, and always by a pair that the source has.
    """
    known = _source_phrases(source)
    seams, new = _seams(words, known)
    excess = (len(seams) - _allowance(known, references) * new) / (len(words) + _PADDING)
    if words.per_word > 1:
        excess -= _CHANCE_WITHOUT_SPACES
    value = ramp(excess, ends)
    spans = words.mark((range(i - 1, i + 1) for i in seams), "splice") if value < 1 else []
    return Term(value, spans, {"seam excess": excess})


@for_all_folds
def _seams(words: Tokenized, known: _SourcePhrases) -> tuple[list[int], int]:
    """Return the words that follow a seam, and the number of pairs that the source lacks."""
    tokens = tuple(words.tokens)
    seams, new = [], 0
    for sentence in words.sentences:
        start = sentence.start
        # A stop in the middle of a scrap is a seam as well.
        if 2 <= start <= len(tokens) - 2 and tokens[start - 2 : start + 2] in known.phrases:
            seams.append(start)
        if (wording := tokens[start : sentence.stop]) not in known.sentences:
            inside, lacking = known.seams(wording)
            seams += [start + i for i in inside]
            new += lacking
    return [seam for seam in seams if not words.loose[seam]], new


def _seams_inside(
    phrases: frozenset[tuple[str, ...]], pairs: frozenset[tuple[str, str]], tokens: tuple[str, ...]
) -> tuple[list[int], int]:
    """Return the same for one sentence. Unlike `phrases`, `pairs` cross the ends of sentences."""
    seams, new, start = [], 0, 0
    for i, pair in enumerate(pairwise(tokens), 1):
        if pair not in pairs:
            new, start = new + 1, i
            continue
        if i - start == _REACH:
            start += 1
        if tokens[start : i + 1] not in phrases:
            seams.append(i)
            start = i - 1 if pair in phrases else i
    return seams, new


@lru_cache(maxsize=8)
def _allowance(known: _SourcePhrases, references: tuple[Tokenized, ...]) -> float:
    """Return the seams allowed for each new pair, which is more if the references have many."""
    joints = [_seams(reference, known) for reference in references]
    usual = sum(len(seams) for seams, _ in joints) / (sum(new for _, new in joints) + _PADDING)
    return max(_SEAMS_PER_NEW_PAIR, 2 * usual)


@lru_cache(maxsize=4)
def _source_phrases(source: SourceWords) -> _SourcePhrases:
    pairs = (pair for document in source.documents for pair in pairwise(document.tokens))
    sentences = frozenset(
        tuple(document.tokens[sentence.start : sentence.stop])
        for document in source.documents
        for sentence in document.sentences
    )
    phrases = frozenset(chain.from_iterable(_phrases(sentences)))
    seams = lru_cache(maxsize=1024)(partial(_seams_inside, phrases, frozenset(pairs)))
    return _SourcePhrases(phrases, sentences, seams)


def _phrases(sentences: Iterable[tuple[str, ...]]) -> Iterator[Iterator[tuple[str, ...]]]:
    for tokens in sentences:
        tails = [tokens[i:] for i in range(_REACH)]
        for size in range(2, _REACH + 1):
            yield zip(*tails[:size], strict=False)
