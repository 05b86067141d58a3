"""Filling a length with words, for attacks that write their text from scratch."""

from collections.abc import Iterable, Sequence

from audit.core.types import Length, NotApplicable
from audit.text.tokens import is_unspaced, whole_words


def fill(words: Iterable[str], length: Length, *, closed: bool = False) -> str:
    """Join words with spaces, up to the first that would pass `length`.

    With `closed`, a script such as Han or Thai gets no spaces, unless the length counts by them.
    """
    closed, room = closed and length.unit == "bytes", length.size
    taken: list[str] = []
    for word in words:
        joins = not taken or (closed and is_unspaced(taken[-1][-1:] + word[:1]))
        room -= length.of(piece := word if joins else f" {word}")
        if room < 0:
            break
        taken.append(piece)
    if not taken:
        raise NotApplicable("no word fits the length")
    return "".join(taken)


def words_in(salad: str) -> list[str]:
    """Return the words that `fill` has joined."""
    runs = (whole_words(run) if is_unspaced(run) else [run] for run in salad.split())
    return [word for run in runs for word in run]


def fill_sentences(sentences: Sequence[str], length: Length) -> str:
    """Join as many whole sentences as fit, or else as much as fits of the first."""
    if length.of(sentences[0]) > length.size:
        return fill(sentences[0].split(), length)
    return fill(sentences, length)
