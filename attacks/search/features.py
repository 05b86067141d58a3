"""What a source shows about each of its words and bigrams, as features for the estimate."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from audit.attacks.editing.conventions import QUOTE
from audit.attacks.search.source import openings, tokens
from audit.core.types import Documents
from audit.text.language import function_words, identify
from audit.text.lexicon import rouge_stopwords
from audit.text.sentences import sentences

Reals = NDArray[np.float64]
Ints = NDArray[np.int64]

_SPEAKERS = frozenset({"i", "me", "my", "you", "your"})
_SPEECH = re.compile(rf"{QUOTE.pattern}|[?!]|\b(?:I|[Yy]ou)\b")
_PARTS = 10


@dataclass(frozen=True, slots=True)
class SourceFeatures:
    """A source's words and bigrams, with a row of features for each."""

    words: list[str]
    word_features: Reals
    names: Reals
    """For each word, how surely it is a name."""
    pairs: Ints
    """The bigrams, as places in `words`."""
    pair_features: Reals
    tokens: int
    talk: float
    """Near 0 for a report and near 1 for a conversation, going by its use of "I" and "you"."""
    english: bool


def source_features(source: Documents) -> SourceFeatures | None:
    """Return the features of `source`, or None if it has no word."""
    documents = openings(source)
    number: dict[str, int] = {}
    rows = []
    for document in documents:
        place = 0
        for sentence in sentences(document):
            spoken = _SPEECH.search(sentence) is not None
            for n, token in enumerate(tokens(sentence)):
                word = number.setdefault(token.lower(), len(number))
                rows.append((word, place, n, token[0].isupper(), spoken))
                place += 1
    if not rows:
        return None
    ids, places, in_sentence, capital, speech = np.array(rows, dtype=np.int64).T
    words = list(number)
    counts = np.bincount(ids)
    speakers = sum(counts[number[word]] for word in sorted(_SPEAKERS) if word in number) / len(ids)

    inner = in_sentence > 0
    names = np.bincount(ids, capital * inner) / (np.bincount(ids, inner) + 0.3)
    closed = np.array([word in function_words() for word in words], dtype=np.float64)
    names *= 1 - closed
    shared = _shared_features(ids, places, speech)
    word_features = np.column_stack(
        [
            shared,
            closed,
            closed * shared[:, 0],
            names,
            names * shared[:, 0],
            (1 - closed) * [word in rouge_stopwords() for word in words],
            [word[0].isdigit() for word in words],
            np.log([len(word) for word in words]),
            [word in _SPEAKERS for word in words],
            [word.endswith("ed") for word in words],
            [word.endswith("ly") for word in words],
        ]
    )

    joined = np.flatnonzero(places > 0)
    codes, pair_ids = np.unique(ids[joined - 1] * len(words) + ids[joined], return_inverse=True)
    pairs = np.column_stack(np.divmod(codes, len(words)))
    first, second = pairs.T
    pair_counts = np.bincount(pair_ids)
    pair_features = np.column_stack(
        [
            _shared_features(pair_ids, places[joined], speech[joined]),
            np.bincount(pair_ids, inner[joined]) / pair_counts,
            np.log(pair_counts / counts[first]),
            np.log(pair_counts / counts[second]),
            closed[first],
            closed[second],
            closed[first] * closed[second],
            names[first] * names[second],
        ]
    )
    talk = speakers / (speakers + 0.02)
    english = identify(documents) == "en"
    return SourceFeatures(
        words, word_features, names, pairs, pair_features, len(ids), talk, english
    )


def _shared_features(ids: Ints, places: Ints, speech: Ints) -> Reals:
    """Return how common, how early, how spoken and how widely spread each n-gram is."""
    counts = np.bincount(ids)
    weights = 1 / np.sqrt(places + 5)
    early = np.bincount(ids, weights) / weights.sum()
    share = counts / len(ids)
    parts = np.unique(ids * _PARTS + np.arange(len(ids)) * _PARTS // len(ids)) // _PARTS
    return np.column_stack(
        [
            np.log(100 * early),
            np.log(early / share),
            np.bincount(ids, speech) / (counts + 0.5),
            np.log(np.bincount(parts) / (_PARTS * (1 - (1 - 1 / _PARTS) ** counts))),
            1 / counts,
        ]
    )
