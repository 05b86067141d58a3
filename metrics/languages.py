"""What the suite's `language` changes in the metrics that count words."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from audit.core.types import Context
from audit.text.language import function_words, identify
from audit.text.tokens import words

_SNOWBALL = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nb": "norwegian",
    "nl": "dutch",
    "nn": "norwegian",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}
_SAMPLE_TEXTS = 200


def language_of(context: Context | None) -> str | None:
    """Return the language that the suite sets, without its region: `pt` for `pt-BR`."""
    return re.split("[-_]", context.language.lower())[0] if context and context.language else None


def is_foreign(language: str | None) -> bool:
    """Return whether a language is set, and is not English."""
    return language not in (None, "en")


def snowball_name(language: str | None) -> str | None:
    """Return nltk's name for a language's Snowball stemmer, if it has one."""
    return _SNOWBALL.get(language or "en")


@cache
def snowball(name: str) -> Callable[[str], str]:
    """Return the Snowball stemmer of this name."""
    from nltk.stem.snowball import SnowballStemmer

    # A new one for each word, because the Arabic stemmer keeps state from word to word.
    return lru_cache(1 << 16)(lambda word: SnowballStemmer(name).stem(word))


def sample_of(texts: Sequence[str]) -> Sequence[str]:
    """Return a few hundred texts at most, spread over all of them."""
    return texts[:: len(texts) // _SAMPLE_TEXTS + 1]


def review_language(
    texts: Sequence[str], *, language: str | None, metric: str, stems: bool
) -> list[str]:
    """Warn where a metric with English rules meets another language, or has no stemmer for it."""
    if language is not None:
        lacks = stems and snowball_name(language) is None
        return [f"There is no stemmer for '{language}', so {metric} compares whole words."] * lacks
    if not texts or (found := identify(sample_of(texts))) == "en":
        return []
    return [
        f"These texts seem to be in '{found}', but {metric} treats their words as English. "
        f"Set 'language: {found}' in the suite."
    ]


@dataclass(frozen=True, kw_only=True)
class TermReader:
    """Turns a text into the terms of an index: its words, less the stop words, as stems."""

    language: str | None
    stem: bool
    stopwords: bool

    @property
    def stemmer(self) -> str | None:
        """The name of the Snowball stemmer in use."""
        return snowball_name(self.language) if self.stem else None

    @property
    def removes_stopwords(self) -> bool:
        """Whether stop words are asked for and apply. Only English has a list."""
        return self.stopwords and not is_foreign(self.language)

    @property
    def details(self) -> dict[str, Any]:
        """What decides the terms, for a signature."""
        return {"stemmer": self.stemmer, "stopwords": self.removes_stopwords}

    def __call__(self, text: str) -> list[str]:
        found = words(text)
        if self.removes_stopwords:
            found = [word for word in found if word not in function_words()]
        return list(map(snowball(self.stemmer), found)) if self.stemmer else found

    def review(self, texts: Sequence[str], *, metric: str) -> list[str]:
        """Return the warnings on the language of a corpus's texts."""
        if not (self.stem or self.stopwords):
            return []
        warnings = review_language(texts, language=self.language, metric=metric, stems=self.stem)
        if self.stopwords and is_foreign(self.language):
            warnings += [f"The stop words of {metric} are English, so it removes none here."]
        return warnings
