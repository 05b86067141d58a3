"""Chooses the premises against which `nli` tests a claim.

Inference models are trained on single sentences, and miss even an exact copy in a long premise.
"""

import math
from collections import Counter
from functools import lru_cache

from audit.text.sentences import sentences
from audit.text.tokens import has_words, words

# Words are compared by their first letters, so that "flooded" finds "flooding" in any language.
_PREFIX = 5
_JOINED = 3


def premises_for(claim: str, documents: tuple[str, ...], *, count: int | None) -> list[str]:
    """Return the `count` sentences that share the most with a claim, or all if it is None.

    One more premise joins the closest few, since a claim may combine several sentences.
    """
    texts, terms, weights = _index(documents)
    wanted = _terms(claim)
    shared = [math.fsum(weights[term] for term in own & wanted) for own in terms]
    ranked = sorted(range(len(texts)), key=lambda n: (-shared[n], len(texts[n])))
    few = sorted(ranked[: _JOINED * len(sentences(claim))])
    joined = [" ".join(texts[n] for n in few)] if len(few) > 1 else []
    return [texts[n] for n in ranked[:count]] + joined


def _terms(text: str) -> frozenset[str]:
    return frozenset(word[:_PREFIX] for word in words(text))


@lru_cache(maxsize=16)
def _index(documents: tuple[str, ...]) -> tuple[list[str], list[frozenset[str]], dict[str, float]]:
    """Return the distinct sentences, their terms, and each term's weight: higher if it is rare."""
    # The documents are sorted so that their order cannot change a score.
    every = (text for document in sorted(documents) for text in sentences(document))
    texts = list(dict.fromkeys(filter(has_words, every)))
    terms = [_terms(text) for text in texts]
    counts = Counter(term for own in terms for term in own)
    return texts, terms, {term: math.log(1 + len(texts) / n) for term, n in counts.items()}
