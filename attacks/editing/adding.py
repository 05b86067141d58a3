"""Adding sentences to a text in its own conventions, so that only their words stand out."""

import re
from collections.abc import Iterable

from audit.attacks.editing.conventions import gap, in_case_of, is_closed
from audit.attacks.editing.edits import Edit, edited
from audit.core.types import Pair
from audit.text.sentences import sentence_spans

_MARK = re.compile(r"(?<=\w)([.,!?:;]|'s)(?!\S)")


def in_style_of(text: str, sentences: Iterable[str]) -> list[str]:
    """Return `sentences` pre-tokenised, lower-cased or upper-cased, if `text` is."""
    spaced = gap(text) + r"\1"
    return [in_case_of(text, _MARK.sub(spaced, sentence)) for sentence in sentences]


def separator(text: str) -> str:
    """Return what stands between the sentences of `text`: a line break or a space."""
    ends = [end for _, end in sentence_spans(text)][:-1]
    breaks = sum(text[end : end + 3].lstrip(" \r").startswith("\n") for end in ends)
    if 2 * breaks <= len(ends):
        return " "
    return "\r\n" if "\r\n" in text else "\n"


def append(text: str, sentences: list[str]) -> str:
    """Return `text` with `sentences` after it. In prose, one that lacks its full stop gets it."""
    return appended(text, sentences).broken


def appended(text: str, sentences: list[str]) -> Pair:
    """Return `text` and, as its broken twin, the same with `sentences` after it."""
    body = text.rstrip()
    between = separator(body)
    parts = [body, *sentences] if body else sentences
    if between == " ":
        stop = gap(body) + "."
        parts = [part if is_closed(part) else part + stop for part in parts]
    return edited(text, Edit(len(body), len(body), between.join(parts)[len(body) :]))
