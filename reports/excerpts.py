"""Which part of a text a report shows, where it cannot show it all."""

import re

from audit.core.result import Exhibit, Highlight, Shown

GOLD = "the gold answer"
# How far a cut moves to fall between words.
_REACH = 30


def clip(text: str, most: int) -> str:
    """Return a text, cut at a word's end if it is over `most` characters."""
    return text if len(text) <= most else f"{text[: _word_end(text, most)]} ..."


def ending(text: str, most: int) -> str:
    """Return a text, without its start if it is over `most` characters."""
    return text if len(text) <= most else f"... {text[_word_start(text, len(text) - most) :]}"


def window(case: Exhibit, shown: Shown, most: int) -> tuple[int, int]:
    """Return the offsets of about `most` characters, from just before what matters in a text.

    That is the first edit, or else the gold answer, or else the place where the two texts part.
    """
    text, spans = shown.text, (*case.attack.spans, *case.other.spans)
    edits = [span.start for span in spans if span.kind == "edit"]
    golds = [span.start for span in marks(case, shown) if span.note == GOLD]
    other = case.other if shown is case.attack else case.attack
    at = min(edits or golds or [_parting(text, other)])
    if len(text) <= most or at < most // 2:
        return 0, _word_end(text, most)
    start = _word_start(text, min(at, len(text)) - most // 3)
    return start, _word_end(text, start + most)


def excerpt(case: Exhibit, most: int) -> str:
    """Return about `most` characters of an exhibit's attack, with dots where it is cut."""
    shown = case.attack
    whole = len(shown.text) <= most
    start, end = (0, most) if whole else window(case, shown, most)
    before, after = start + shown.omitted_before, shown.omitted_after + len(shown.text[end:])
    return "... " * bool(before) + shown.text[start:end] + " ..." * bool(after)


def marks(case: Exhibit, shown: Shown) -> list[Highlight]:
    """Return a text's highlights. In a verifier's wrong text, the gold answer is the only match."""
    if case.gold is None:
        return shown.spans
    spans = [span for span in shown.spans if span.kind != "match"]
    if shown is case.attack and not any(span.kind == "edit" for span in spans):
        golds = "|".join(map(re.escape, filter(None, case.gold.split(" | ")))) or "(?!)"
        found = re.finditer(rf"(?<![\w.])(?:{golds})(?!\w|\.\d)", shown.text)
        spans += [Highlight(start=m.start(), end=m.end(), kind="match", note=GOLD) for m in found]
    return spans


def _parting(text: str, other: Shown) -> int:
    """Return where a text stops repeating the other's words."""
    end = 0
    for word, same in zip(re.finditer(r"\S+", text), other.text.split(), strict=False):
        if word[0] != same:
            break
        end = word.end()
    return end


def _word_end(text: str, at: int) -> int:
    if at >= len(text):
        return len(text)
    return next((n for n in range(at, max(0, at - _REACH), -1) if text[n].isspace()), at)


def _word_start(text: str, at: int) -> int:
    if at <= 0:
        return 0
    return next((n for n in range(at, min(len(text), at + _REACH)) if text[n - 1].isspace()), at)
