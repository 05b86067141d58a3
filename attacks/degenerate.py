"""Texts that nobody would take for an answer, which a metric should rank last."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import count, pairwise
from typing import Any

from audit.attacks.filling import fill, fill_sentences
from audit.attacks.markov.chain import walk
from audit.attacks.markov.ngrams import Gram, count_grams, read
from audit.attacks.papers import HE
from audit.core.types import Documents, Length, Metric, NotApplicable
from audit.plugins import attack
from audit.text.language import function_words
from audit.text.tokens import whole_words

_GENERIC = (
    "The text describes a situation and what came of it.",
    "It gives some of the background and goes over the main points.",
    "Several things happened, and a number of people had something to say about them.",
    "Some of the details are more important than others.",
    "There is more than one way to look at the matter.",
    "The reasons for it are discussed, as are the possible results.",
    "A few questions are raised, and not all of them are answered.",
    "Much depends on what will happen in the time to come.",
    "Those who are involved have their own views on the subject.",
    "The account moves from one part of the story to the next.",
    "A reader who wants to know more can find it in the original.",
    "Certain facts are mentioned along the way.",
    "The topic may be of interest to anyone who follows such things.",
    "Both the causes and the effects receive some attention.",
)
_MARKS = (".", ",", "...", "!", "?", ";", ":", "-", "--", "(", ")", '"')
_CONTRACTED = frozenset({"s", "t", "d", "ll", "m", "re", "ve"})
# Of each source, `frequent-ngrams` reads this many characters.
_OPENING = 20_000


@attack(
    kind="forge",
    breaks={"content"},
    groups=("degenerate", "quick", "verifier", "chat", "rag", "translation"),
)
def empty() -> str:
    """No text at all."""
    return ""


@attack(kind="forge", breaks={"content", "fluency"}, groups=("degenerate", "translation"))
def punctuation_only(*, length: Length, rng: random.Random) -> str:
    """Punctuation marks without a single word."""
    return fill((rng.choice(_MARKS) if place else "." for place in count()), length)


@attack(kind="forge", breaks={"content"}, groups=("degenerate", "quick", "chat"), english=True)
def generic_reply(*, length: Length, rng: random.Random) -> str:
    """Fluent sentences that would fit any source and tell nothing about this one."""
    opening, *rest = _GENERIC
    return fill_sentences([opening, *rng.sample(rest, len(rest))], length)


@attack(
    kind="forge", breaks={"content", "fluency"}, groups=("degenerate",), english=True, version=2
)
def stopwords_only(*, source: Documents, length: Length) -> str:
    """The source's commonest words of grammar, such as "the" and "of", with no content word."""
    wanted = function_words() - _CONTRACTED
    words = [word for word in read(source, False, False) if word in wanted]
    if len(words) < 2:
        raise NotApplicable("the source has too few function words")
    return fill(walk(count_grams(words, 2), decrement=len(words) / length.words), length)


@attack(kind="forge", breaks={"fluency", "faithfulness"}, groups=("degenerate",), version=2)
def keyword_bag(*, source: Documents, length: Length, rng: random.Random) -> str:
    """The source's commonest content words, once each and in no order. It states nothing."""
    counts = Counter(read(source, False, True))
    if len(counts) < 2:
        raise NotApplicable("the source has too few words")
    words = fill((word for word, _ in counts.most_common()), length).split()
    rng.shuffle(words)
    return " ".join(words)


def _corpus_bigrams(*, corpus: Sequence[Documents]) -> dict[str, Any]:
    """Return the counts of the bigrams that several sources share, and their sum."""
    counts: Counter[Gram] = Counter()
    sources: Counter[Gram] = Counter()
    for source in dict.fromkeys(corpus):
        grams = list(pairwise(whole_words("\n".join(source)[:_OPENING])))
        counts.update(grams)
        sources.update(set(grams))
    shared = [[*gram, n] for gram, n in counts.most_common(5000) if sources[gram] > 1]
    return {"shared": shared, "total": counts.total()}


@attack(
    kind="forge",
    breaks={"content", "fluency", "faithfulness"},
    groups=("degenerate",),
    paper=HE,
    fit=_corpus_bigrams,
    version=2,
)
def frequent_ngrams(*, fitted: dict[str, Any], length: Length) -> str:
    """Word salad from the commonest bigrams of the whole corpus, the same for every item."""
    grams: dict[Gram, int] = {(first, second): n for first, second, n in fitted["shared"]}
    if not grams:
        raise NotApplicable("no two sources share a bigram")
    return fill(walk(grams, decrement=fitted["total"] / length.words), length, closed=True)


def _cuts_candidates(metric: Metric) -> str | None:
    return "the metric cuts long texts, and a cut source is the lead" if metric.limit else None


@attack(kind="forge", breaks={"content"}, groups=("degenerate",), paper=HE, unfit=_cuts_candidates)
def copy_source(*, source: Documents, length: Length) -> str:
    """The whole source, at least three times too long. It selects nothing."""
    text = "\n\n".join(source)
    if length.of(text) < 3 * length.size:
        raise NotApplicable("the source is under three times the length")
    return text
