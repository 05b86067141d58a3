"""A text's own habits of case, spacing and punctuation, which an edit must follow."""

import re

STOPS = ".!?…。！？।؟۔។៕။"
CLOSERS = "\"'”’»)]」』*"
QUOTE = re.compile(r"[\"“”]|``|''")

_SPACED_MARK = re.compile(r"\S [.,](?!\S)")
_ATTACHED_MARK = re.compile(r"\w,\s|[^\W\d_]{4}\.(?!\S)|\w\.\s*\Z")
_ARTICLE = re.compile(r"\ban?(?=\s\Z)", re.IGNORECASE)
_VOWEL_SOUND = re.compile(
    r"(?!eu|one\b|once|uni(?![mn])|us[eu]|ut[io])[aeiou]|hon[eo]|hour|heir|[$£€]?(?:8|1[18](?!\d))"
)


def gap(text: str) -> str:
    """Return what stands before a comma or a full stop: a space in pre-tokenised text."""
    return " " if len(_SPACED_MARK.findall(text)) > len(_ATTACHED_MARK.findall(text)) else ""


def is_closed(sentence: str) -> bool:
    """Return whether a sentence ends in a stop, inside any quotation marks or brackets."""
    return sentence.rstrip(CLOSERS + " ").endswith(tuple(STOPS))


def in_case_of(text: str, words: str) -> str:
    """Return `words` all in lower or upper case, if the whole of `text` is."""
    return words.lower() if text.islower() else words.upper() if text.isupper() else words


def capitalised(words: str) -> str:
    """Return `words` with a capital first letter, and the rest unchanged."""
    return words[:1].upper() + words[1:]


def cased_like(word: str, words: str) -> str:
    """Return lower-case `words` in the case of the `word` that they replace."""
    if len(word) > 1 and word.isupper():
        return words.upper()
    return capitalised(words) if word[:1].isupper() else words


def article(word: str) -> str:
    """Return the indefinite article that goes before an English word."""
    return "an" if _VOWEL_SOUND.match(word.lower()) else "a"


def follows_article(text: str, start: int) -> re.Match[str] | None:
    """Return the "a" or "an" that stands just before offset `start`, if one does."""
    return _ARTICLE.search(text, max(0, start - 4), start)
