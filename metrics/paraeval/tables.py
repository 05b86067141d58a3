"""Sets of phrases that mean the same, from WordNet or from a file."""

import csv
import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from audit.core.errors import AuditError
from audit.text.language import function_words
from audit.text.tokens import words
from audit.text.wordnet import load_wordnet

Phrase = tuple[str, ...]

# Few of WordNet's lemmas are longer, and those are names.
_LONGEST_LEMMA = 5
_WORDS_HELD = 1 << 16


@dataclass(frozen=True, kw_only=True)
class ParaphraseTable:
    """Two phrases are paraphrases if one set holds both."""

    sets_of: Callable[[Phrase], frozenset[int]]
    longest: int
    """The most words in a phrase."""
    digest: str


@cache
def wordnet_table() -> ParaphraseTable:
    """Return WordNet's synonyms. A phrase may be inflected on its first word or its last."""
    wordnet = load_wordnet()
    senses = lru_cache(_WORDS_HELD)(wordnet.senses)
    phrases = _by_phrase(
        [tuple(words(lemma)) for lemma in lemmas if not lemma.isalnum()]
        for lemmas in wordnet.synsets
    )
    base_forms = lru_cache(_WORDS_HELD)(wordnet.base_forms)

    def sets_of(phrase: Phrase) -> frozenset[int]:
        # WordNet lists no function words. It reads "in" as an inch, and "he" as helium.
        if function_words().issuperset(phrase):
            return frozenset()
        if len(phrase) == 1:
            return senses(phrase[0])
        forms = [(verb, *phrase[1:]) for verb in base_forms(phrase[0], "v")]
        forms += [(*phrase[:-1], noun) for noun in base_forms(phrase[-1], "n")]
        return frozenset(number for form in forms for number in phrases.get(form, ()))

    return ParaphraseTable(sets_of=sets_of, longest=_LONGEST_LEMMA, digest=wordnet.digest)


def file_table(path: Path) -> ParaphraseTable:
    """Return the table in a file that has a set of paraphrases on each line."""
    from audit.data import read_text

    sets = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip() and not line.startswith("#"):
            fields = _fields(line, commas=".csv" in path.name.lower())
            if len(fields) < 2:
                message = "a line needs two or more phrases, with a tab or ||| between them"
                raise AuditError(message, file=path, line=number)
            sets.append(sorted({tuple(words(field)) for field in fields} - {()}))
    phrases = _by_phrase(sets)
    if not phrases:
        raise AuditError("the paraphrase table is empty", file=path)
    return ParaphraseTable(
        sets_of=lambda phrase: frozenset(phrases.get(phrase, ())),
        longest=max(map(len, phrases)),
        digest=hashlib.sha256(repr(sets).encode()).hexdigest()[:16],
    )


def _fields(line: str, *, commas: bool) -> list[str]:
    if "|||" in line:
        # PPDB opens with a label in brackets. Both it and Moses put scores after the pair.
        fields = line.split("|||")
        return fields[1:3] if line.startswith("[") else fields[:2]
    return next(csv.reader([line])) if commas else line.split("\t")


def _by_phrase(sets: Iterable[Sequence[Phrase]]) -> dict[Phrase, list[int]]:
    numbers = defaultdict(list)
    for number, phrases in enumerate(sets):
        for phrase in phrases:
            numbers[phrase].append(number)
    return dict(numbers)
