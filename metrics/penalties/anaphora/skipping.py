"""Pronouns that need no antecedent: those in quotations, and an "it" that refers to nothing."""

import re
from bisect import bisect_right
from collections.abc import Callable

# `re` scans several times as fast for a pattern that opens with a set of characters.
_QUOTATION = re.compile(
    r"""["“«`'‘](?:
      (?<=") [^"]{1,1500}+" | (?<=“) [^“”]{1,1500}+” | (?<=«) [^«»]{1,1500}+»
    | (?<=`) `(?:[^`']|'(?!')){1,1500}+''
    # A single quote opens before a word, and is neither a detached clitic nor part of one.
    | (?<=['‘`]) (?<![\w'’`].) (?!(?:s|re|ve|ll|d|m|em)\b)(?=\w)
      (?:[^'‘’\n]|['’](?=(?:s|t|re|ve|ll|d|m)\b)){1,600}+['’](?!\w)
    )""",
    re.VERBOSE,
)
_LINK = r"""(?:\s?['’](?:s|ll|d)|\s(?:is|was|has|had|will|would|wo|may|might|must|can|could
    |should|does|did|seem|appear|look|sound|feel|felt|remain|become|became|turn|happen|take|took
    |cost|help|matter|make|made|get|got|come|came|emerge|follow|depend|pay|hurt)\w{0,3})\b"""
_CLAUSE = (
    r"\b(?:that|to|whether|if|how|why|when|where|what|who|which|for|like|until|since|before)\b"
)
_WEATHER = r"""\b(?:rain(?:s|ed|ing|y)?|snow(?:s|ed|ing|y)?|hot|cold|warm|sunny|windy|cloudy|dark
    |late|early|time|century|year|birthday|noon|midnight|morning|night|o['’]clock|\w+day|\d+)\b"""
_SAID = r"""\b(?:seem|appear|believe|thought|claim|allege|said|report|reveal|emerge|understood|fear
    |hope|clear|unclear|likely|possible|true|turn(?:s|ed)\sout|announce|confirm|known|suggest)"""
_EMPTY_SUBJECT = re.compile(
    rf"""(?:\s\w+ly|\salso|\snow|\sthen|\sstill)?
    (?:{_LINK}[^.;:]{{0,80}}?{_CLAUSE}
      |(?:{_LINK}\S{{0,2}}(?:\s\S+){{0,3}}?)?\s(?:{_WEATHER}|{_SAID}))""",
    re.VERBOSE | re.IGNORECASE,
)
_EMPTY_OBJECT = re.compile(
    r"""\b(?:mak(?:e|es|ing)|made|find(?:s|ing)?|found|tak(?:e|es|en|ing)|took|think|thinks|thought
    |feels?|felt|consider\w*|deem\w*|call\w*|hit|hits|get|gets|got|put|puts|has|is|was|worth)\s\Z""",
    re.VERBOSE | re.IGNORECASE,
)


def quoted(text: str) -> Callable[[int], bool]:
    """Return a test of whether an offset lies within quotation marks."""
    edges = [edge for found in _QUOTATION.finditer(text) for edge in found.span()]
    return lambda offset: bisect_right(edges, offset) % 2 == 1


def is_pleonastic(sentence: str, start: int, end: int) -> bool:
    """Return whether an "it" is that of "it rained", "it is hard to say" or "made it clear"."""
    return bool(
        _EMPTY_SUBJECT.match(sentence, end)
        or _EMPTY_OBJECT.search(sentence, max(0, start - 12), start)
    )
