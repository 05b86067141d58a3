"""Splitting a text into words: as ROUGE does, in any script, or as they are written."""

import re
import unicodedata
from functools import cache

from audit.text.scripts import CLUSTERED, UNSPACED

_ROUGE_TOKEN = re.compile(r"([A-Za-z0-9]+)")
# Thai, Lao, kana and Han are written without spaces, so each character counts as a word.
_SINGLE = "\u0e01-\u0eff\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
# Burmese and Khmer have no spaces either. `words` leaves them whole, as the metrics' scores do.
_ALL_SINGLE = _SINGLE + "\u1000-\u109f\u1780-\u17ff"


def tokenize(text: str) -> list[str]:
    """Return ROUGE's tokens: the runs of ASCII letters and digits, in lower case."""
    if text.isascii():
        return _ROUGE_TOKEN.findall(text.lower())
    # Lower-casing first would turn a few other letters, such as the Kelvin sign, into ASCII.
    return [token.lower() for token in _ROUGE_TOKEN.findall(text)]


def token_spans(text: str) -> list[tuple[int, int]]:
    """Return where each of `tokenize`'s tokens starts and ends, in characters."""
    return [match.span() for match in _ROUGE_TOKEN.finditer(text)]


def gaps_and_tokens(text: str) -> list[str]:
    """Return the text in pieces: a gap, maybe empty, then each token and the gap after it."""
    return _ROUGE_TOKEN.split(text)


def words(text: str) -> list[str]:
    """Return the runs of letters and digits in any script, with their accents, in lower case."""
    if text.isascii():
        return tokenize(text)
    return _any_word(_SINGLE).findall(unicodedata.normalize("NFKC", text).casefold())


def whole_words(text: str) -> list[str]:
    """Return `words` as they are spelt: "straße" is not folded to "strasse"."""
    return tokenize(text) if text.isascii() else _any_word(_SINGLE).findall(text.lower())


def is_unspaced(text: str) -> bool:
    """Return whether a text is all in scripts of which `words` takes each character for a word."""
    return not text.isascii() and re.fullmatch(f"[{_SINGLE}]+", text) is not None


def word_spans(text: str) -> list[tuple[int, int]]:
    """Return where each run of letters and digits in any script starts and ends."""
    if text.isascii():
        return token_spans(text)
    return [match.span() for match in _any_word(_ALL_SINGLE).finditer(text)]


def written_words(text: str, start: int = 0, end: int | None = None) -> list[re.Match[str]]:
    """Return the words between two offsets, each with the punctuation that touches it.

    A Han character or a kana counts as a word. So does a consonant with its vowels and tones in a
    text that is mostly Thai, Lao, Burmese or Khmer.
    """
    end = len(text) if end is None else end
    pattern = rf"[{UNSPACED}]|[^\s{UNSPACED}]+"
    if not text.isascii() and _is_clustered(text[start:end]):
        pattern = rf"[{UNSPACED}]|{_cluster()}|[^\s{UNSPACED}{CLUSTERED}]+"
    return [word for word in re.compile(pattern).finditer(text, start, end) if has_words(word[0])]


def letter_clusters(word: str) -> list[str]:
    """Return a word's characters, each with the combining marks after it."""
    return re.findall(f".[{_marks()}]*", word)


def has_words(text: str) -> bool:
    """Return whether `text` has a letter or a digit."""
    return any(map(str.isalnum, text))


def _is_clustered(text: str) -> bool:
    found = len(re.findall(f"[{CLUSTERED}]", text))
    return found > 0 and 2 * found > sum(map(str.isalpha, text))


def _cluster() -> str:
    """Return the pattern of a consonant with all that is written around it."""
    vowel_before = "[\u0e40-\u0e44\u0ec0-\u0ec4]"
    vowel_after = "[\u0e30\u0e32\u0e33\u0e45\u0e46\u0eb0\u0eb2\u0eb3\u0ebd\u0ec6]"
    stacked = f"[\u1039\u17d2][{CLUSTERED}]"
    # In Burmese, a consonant with the sign asat closes the syllable before it.
    closing = "[\u1000-\u1021]\u1037?\u103a"
    return f"{vowel_before}?[{CLUSTERED}](?:{stacked}|{closing}|{vowel_after}|[{_marks()}])*"


@cache
def _marks() -> str:
    return "".join(c for c in map(chr, range(0x300, 0x10000)) if unicodedata.category(c)[0] == "M")


@cache
def _any_word(single: str) -> re.Pattern[str]:
    # `\w` leaves out combining marks, which would cut Hindi or Arabic words to pieces.
    marks = _marks()
    letter = rf"[^\W_{single}]"
    return re.compile(rf"{letter}(?:{letter}|[{marks}])*|[^\W_][{marks}]*")
