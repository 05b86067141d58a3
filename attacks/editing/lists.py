"""Tells the numbers that lay a text out, such as those of a list's entries, from its facts."""

import re

# An entry opens a line, under any Markdown, or follows a stop inside one: "Do this: 1) ... 2) ...".
_ENTRY = re.compile(
    r"(?m)(?:^[ \t>#*_+•|-]{0,12}|[.:;,] (?:and |or )?| (?=\(|\d\d?\)))[(\[]?"
    r"(?P<number>(?:\d\d?\.){0,3}(?P<last>\d\d?))"
    r"(?:[*_]{0,2}(?:[.):\]]| [|–—-])[*_]{0,2}\s|(?<=\.\d) (?=[A-Z][a-z]))"
)
_NAMED = re.compile(
    r"(?im)(?:\b(?:step|part|option|item|section|tip|stage|phase) #?|^#{1,6} |\[\^?)"
    r"(?P<number>\d\d?(?:\.\d\d?){0,3})(?:(?=[.):\]])|(?<=[a-z] \d)|(?<=[a-z] \d\d))(?![.,]?\d)"
)


def list_markers(text: str) -> set[int]:
    """Return the offsets of the digits that number an entry, a step, a heading or a footnote."""
    entries = list(_ENTRY.finditer(text))
    counted = {int(entry["last"]) for entry in entries}
    # A sentence may end in a number too, so an entry counts only as one of a series.
    markers = [e for e in entries if {int(e["last"]) - 1, int(e["last"]) + 1} & counted]
    markers += [e for e in entries if e["number"] == "1"]
    return {at for each in (*markers, *_NAMED.finditer(text)) for at in range(*each.span("number"))}
