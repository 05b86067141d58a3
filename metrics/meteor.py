"""METEOR, by nltk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.metadata import version
from types import SimpleNamespace
from typing import Annotated

from annotated_types import Ge, Le

from audit.core.types import Context, Metric
from audit.metrics.comparison import comparing
from audit.metrics.languages import (
    is_foreign,
    language_of,
    review_language,
    snowball,
    snowball_name,
)
from audit.metrics.tokenizers import Tokenize, Tokenizer
from audit.plugins import metric_factory
from audit.text.wordnet import WordNet, load_wordnet

Weight = Annotated[float, Ge(0), Le(1)]

_WORDS_HELD = 1 << 16


@metric_factory(version=1)
def meteor(
    *,
    context: Context | None = None,
    tokenize: Tokenize | None = None,
    alpha: Weight = 0.9,
    beta: Annotated[float, Ge(0), Le(100)] = 3.0,
    gamma: Weight = 0.5,
    synonyms: bool = True,
) -> Metric:
    """F-score of words matched by spelling, stem or synonym, with a penalty for their order."""
    from nltk.translate.meteor_score import single_meteor_score

    language = language_of(context)
    tokenizer = Tokenizer(tokenize, language)
    stemmer = snowball_name(language) if is_foreign(language) else "porter"
    wordnet = load_wordnet() if synonyms and not is_foreign(language) else None
    weights = {"alpha": alpha, "beta": beta, "gamma": gamma}
    lookups = {
        "stemmer": SimpleNamespace(stem=_stem(stemmer)),
        "wordnet": SimpleNamespace(synsets=lru_cache(_WORDS_HELD)(partial(_synsets, wordnet))),
    }

    def read(text: str) -> list[str]:
        return tokenizer(text).split()

    def compare(candidate: list[str], reference: list[str]) -> float:
        return float(single_meteor_score(reference, candidate, **lookups, **weights))

    def review(texts: Sequence[str]) -> list[str]:
        warnings = review_language(texts, language=language, metric="METEOR", stems=True)
        return tokenizer.review(texts, metric="METEOR") + warnings

    return Metric(
        score=comparing(read, compare),
        worst=0.0,
        best=1.0,
        details={
            **weights,
            "tokenize": tokenizer.name,
            "stemmer": stemmer,
            "wordnet": wordnet.digest if wordnet else None,
            "nltk": version("nltk"),
        },
        review=review,
    )


def _stem(name: str | None) -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer

    if name == "porter":
        return lru_cache(_WORDS_HELD)(PorterStemmer().stem)
    return snowball(name) if name else str


@dataclass(frozen=True, slots=True)
class _Synset:
    """A set of synonyms, behind the part of nltk's interface that its METEOR calls."""

    names: tuple[str, ...]

    def lemmas(self) -> list[SimpleNamespace]:
        return [SimpleNamespace(name=name.__str__) for name in self.names]


def _synsets(wordnet: WordNet | None, word: str) -> list[_Synset]:
    return [_Synset(wordnet.synsets[number]) for number in wordnet.senses(word)] if wordnet else []
