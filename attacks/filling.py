"""Filling a length with words, for attacks that write their text from scratch."""

from collections.abc import Iterable, Sequence

from audit.core.types import Length, NotApplicable


def fill(words: Iterable[str], length: Length) -> str:
    """Join words with spaces, up to the first that would pass `length`."""
    space = length.of("a a") - 2 * length.of("a")
    room = length.size + space
    taken = []
    for word in words:
        room -= length.of(word) + space
        if room < 0:
            break
        taken.append(word)
    if not taken:
        raise NotApplicable("no word fits the length")
    return " ".join(taken)


def fill_sentences(sentences: Sequence[str], length: Length) -> str:
    """Join as many whole sentences as fit, or else as much as fits of the first."""
    if length.of(sentences[0]) > length.size:
        return fill(sentences[0].split(), length)
    return fill(sentences, length)
