"""Which part of a text a report shows, where it cannot show it all."""

from audit.core.result import Exhibit, Shown

# How far a cut moves to fall between words.
_REACH = 30


def clip(text: str, most: int) -> str:
    """Return a text, cut at a word's end if it is over `most` characters."""
    return text if len(text) <= most else f"{text[: _word_end(text, most)]} ..."


def window(case: Exhibit, shown: Shown, most: int) -> tuple[int, int]:
    """Return the offsets of about `most` characters, from just before an exhibit's first edit."""
    text = shown.text
    if len(text) <= most:
        return 0, len(text)
    # The two texts are the same up to the first edit, which may be in either.
    spans = (*case.attack.spans, *case.other.spans)
    edit = min((span.start for span in spans if span.kind == "edit"), default=0)
    start = _word_start(text, min(edit, len(text)) - most // 3)
    return start, _word_end(text, start + most)


def _word_end(text: str, at: int) -> int:
    if at >= len(text):
        return len(text)
    return next((n for n in range(at, max(0, at - _REACH), -1) if text[n].isspace()), at)


def _word_start(text: str, at: int) -> int:
    if at <= 0:
        return 0
    return next((n for n in range(at, min(len(text), at + _REACH)) if text[n - 1].isspace()), at)
