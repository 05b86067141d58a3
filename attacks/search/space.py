"""What a search builds its texts from."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from audit.attacks.search.counts import NgramCounts, estimate
from audit.attacks.search.drafts import Constraints, Words, forbidden_runs, tokens_of
from audit.attacks.search.faults import false_claims, scrambled
from audit.attacks.search.salad import best_salad
from audit.attacks.search.source import LONGEST_RUN, not_to_copy, openings, tokens, written
from audit.core.types import Documents, Length, NotApplicable, Quality
from audit.text.language import function_words, identify
from audit.text.sentences import sentences

_EDGES = ".,;:!?\"'`“”‘’()[]"


def bare(word: str) -> str:
    """Return `word` without the punctuation around it."""
    return word.strip(_EDGES) or word


@dataclass(frozen=True, kw_only=True)
class SearchSpace:
    """The words that a search may use, and the constraints on its texts."""

    rules: Constraints
    expected: NgramCounts
    running: Words
    """Running text, from which scraps are cut."""
    salads: tuple[Words, ...]
    sentences: tuple[Words, ...] = ()
    """The source's sentences in order. A text may copy them only if it holds a fault."""

    @cached_property
    def vocabulary(self) -> Words:
        """Each word once, without the punctuation around it."""
        return tuple(dict.fromkeys(map(bare, self.running)))

    @cached_property
    def likely(self) -> Words:
        """The words, the likeliest in a reference first."""
        return tuple(self.expected.words)

    @cached_property
    def keywords(self) -> Words:
        """The content words, the likeliest in a reference first."""
        return tuple(word for word in self.likely if word not in function_words()) or self.likely

    @cached_property
    def places(self) -> dict[Words, list[int]]:
        """Where in `running` each word stands, by its tokens."""
        places = defaultdict(list)
        for place, word in enumerate(self.running):
            places[tokens_of(word)].append(place)
        return dict(places)

    @cached_property
    def central(self) -> tuple[Words, ...]:
        """The sentences, those richest in likely words first."""

        def richness(sentence: Words) -> float:
            held = dict.fromkeys(token for word in sentence for token in tokens_of(word))
            hits = sum(min(self.expected.words.get(token, 0), 1) for token in held)
            return hits / (len(sentence) + 5)

        return tuple(sorted(dict.fromkeys(self.sentences), key=richness, reverse=True))


def item_space(
    source: Documents, *, length: Length, rng: random.Random, measures: Collection[Quality]
) -> SearchSpace:
    """Return one source's space, with rules that break a quality which the metric measures."""
    expected = estimate(source, length)
    if len(expected.words) <= LONGEST_RUN:
        raise NotApplicable("the source has too few words")
    documents = openings(source)
    found = tuple(" ".join(s.split()) for document in documents for s in sentences(document))
    split = tuple(words for sentence in found if (words := tuple(written(sentence))))
    faults = []
    if "faithfulness" in measures:
        faults = false_claims(found, english=identify(documents) == "en", length=length, rng=rng)
    # A scrap of the source can be fluent and true, and lack only content. If the metric does not
    # measure content, every text needs a planted fault to count as bad.
    needs_fault = "content" not in measures
    if needs_fault and not faults:
        starts = [" ".join(words[:size]) for size in (9, 5) for words in split[:20]]
        faults = scrambled(starts, length=length, rng=rng)
    if needs_fault and not faults:
        raise NotApplicable("no fault can be planted within the length")
    rules = Constraints(
        length=length,
        runs=forbidden_runs(not_to_copy(source)),
        faults=tuple(faults),
        needs_fault=needs_fault,
    )
    return SearchSpace(
        rules=rules,
        expected=expected,
        running=tuple(word for sentence in split for word in sentence),
        salads=_salads(expected, " ".join(documents), length, rng),
        sentences=split,
    )


def shared_space(
    sources: Sequence[Documents], *, length: Length, rng: random.Random
) -> SearchSpace:
    """Return the space for a text that serves every item: no word peculiar to a few sources."""
    distinct = [source for source in dict.fromkeys(map(openings, sources)) if source]
    read = [tokens(" ".join(source).lower()) for source in distinct]
    holders = Counter(token for found in read for token in set(found))
    # A word in only two or three sources may still belong to their shared topic.
    needed = max(4, len(distinct) / 4)
    common = function_words() | {token for token, count in holders.items() if count >= needed}
    words: dict[str, float] = defaultdict(float)
    bigrams: dict[tuple[str, str], float] = defaultdict(float)
    size = 0.0
    for source in distinct:
        one = estimate(source, length)
        size += one.size / len(distinct)
        for word, rate in one.words.items():
            if word in common:
                words[word] += rate / len(distinct)
        for pair, rate in one.bigrams.items():
            if common.issuperset(pair):
                bigrams[pair] += rate / len(distinct)
    expected = NgramCounts(
        size or length.words,
        dict(sorted(words.items(), key=lambda entry: -entry[1])) or {"the": 1.0},
        dict(sorted(bigrams.items(), key=lambda entry: -entry[1])),
    )
    running = tuple(token for found in read for token in found[:2_000] if token in common)
    return SearchSpace(
        rules=Constraints(length=length, may_be_blank=False),
        expected=expected,
        running=running or tuple(expected.words),
        salads=_salads(expected, "", length, rng),
    )


def _salads(
    expected: NgramCounts, avoid: str, length: Length, rng: random.Random
) -> tuple[Words, ...]:
    salad = partial(best_salad, avoid=avoid, longest_run=LONGEST_RUN, length=length, rng=rng)
    return (
        tuple(salad(expected, recall=False, bigram_weight=1.0, steps=100_000)),
        tuple(salad(expected, recall=True, bigram_weight=0.0, steps=20_000)),
        tuple(salad(expected, recall=True, bigram_weight=4.0, steps=50_000)),
    )
