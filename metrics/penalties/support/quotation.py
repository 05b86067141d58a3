"""Holding a text that copies its source to the source's very words.

In a paraphrase, a word out of place is weak evidence. In a text that is otherwise copied, it is
the one spot where a false statement can hide, while the copied words around it earn the score.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from audit.core.types import Span
from audit.metrics.penalties.support import lexicon
from audit.metrics.penalties.support.checks import Charge
from audit.metrics.penalties.support.evidence import Evidence
from audit.metrics.penalties.support.reading import Sentence, Unit

Wording = tuple[str, ...]
_Step = tuple[str, int, int, int, int]

# A word is copied if it stands in a run of this many words that one source sentence has.
_RUN = 5
# The charge starts where the copied share is this far above that of any reference, and is whole
# `_RAMP` later. Few references may all copy little by chance, so `_CHANCE` is shared among them.
_MARGIN, _CHANCE, _RAMP = 0.15, 0.2, 0.2
# Shorter references, such as bare answers, do not show how much a writer copies.
_SHORTEST_REFERENCE = 15
# The cost of the first change.
_COST = 0.5
# A sentence is a copy of another if it has this many of its units in order.
_LEAST_SHARED = 2
# A word counts as a change if the finding that the source keeps it apart is at least this sure.
_FAR_APART = 0.7
_MOST_PLACES = 200
_TRIED = 5


def weight(copied: float, references: Sequence[tuple[float, int]]) -> float:
    """Return, from 0 to 1, how strictly to judge a text of which this share is copied.

    Each reference comes as its own share and its number of words.
    """
    shares = [share for share, words in references if words >= _SHORTEST_REFERENCE]
    if not shares:
        return 0.0
    excess = copied - (max(shares) + _MARGIN + _CHANCE / len(shares))
    return min(1.0, max(0.0, excess / _RAMP)) ** 2


def cost(changed: float) -> float:
    """Return the whole cost of some changes. Each costs half as much as the one before."""
    return 2 * _COST * (1 - math.pow(0.5, changed))


def copied_words(wording: Wording, source: Evidence) -> int:
    """Return how many of a sentence's words are copied."""
    known = _source_runs(source)
    starts = (start for start, run in enumerate(_runs(wording)) if run in known)
    return len({place for start in starts for place in range(start, start + _RUN)})


def changes(pieces: Sequence[Sentence], charges: Sequence[Charge], source: Evidence) -> list[Span]:
    """Return where a sentence says what its original does not. Leaving words out is no change."""
    found = {c.span[1]: Span(*c.span) for c in charges if c.span and _is_change(c)}
    for piece in pieces:
        if piece.wording not in source.wordings:
            found |= {span.end: span for span in _changes(piece.units, source)}
    return list(found.values())


def _is_change(charge: Charge) -> bool:
    if charge.kind == "apart":
        return charge.amount >= _FAR_APART
    if charge.kind == "added negation":
        return charge.amount == 1
    return charge.kind.startswith("new ") or charge.kind in ("roles", "gender")


def _changes(units: Sequence[Unit], source: Evidence) -> Iterator[Span]:
    """Yield each negation, name and number that differs from the sentence that was copied."""
    original, steps = _original(units, source)
    if not steps:
        return
    for kind, start, end, first, last in steps:
        own, theirs = units[start:end], original[first:last]
        if kind == "equal":
            for unit, other in zip(own, theirs, strict=True):
                if _is_negated(unit) != _is_negated(other):
                    yield Span(unit.start, unit.end, "the copied sentence has another negation")
        elif kind == "replace":
            # Only a unit that touches the copied part is known to stand in the other's place.
            touching = [0] * (start > 0) + [-1] * (end < len(units))
            for unit, other in ((own[side], theirs[side]) for side in touching):
                if _is_substitute(unit, other):
                    yield Span(
                        unit.start, unit.end, f"the copied sentence has another {other.role}"
                    )
        # A sentence may join parts of several.
        if kind != "equal" and len(own) > _LEAST_SHARED:
            yield from _changes(own, source)


def _is_negated(unit: Unit) -> bool:
    return not lexicon.NEGATIONS.isdisjoint(unit.before)


def _is_substitute(unit: Unit, other: Unit) -> bool:
    return unit.role == other.role != "word" and set(unit.keys).isdisjoint(other.keys)


def _original(units: Sequence[Unit], source: Evidence) -> tuple[Sequence[Unit], Sequence[_Step]]:
    """Return the source sentence most like these units, and the steps from them to it."""
    keys = [unit.keys[-1] for unit in units]
    votes: Counter[int] = Counter()
    for key in dict.fromkeys(keys):
        places = [p for p in source.places.get(key, ())[:_MOST_PLACES] if p in source.mentions]
        openings = dict.fromkeys(place - source.mentions[place].index for place in places)
        # A rare word says more about which sentence was copied.
        votes.update(dict.fromkeys(openings, _MOST_PLACES // (len(openings) + 1)))
    best: tuple[Sequence[Unit], Sequence[_Step]] = (), ()
    most = 0.0
    for opening, _ in votes.most_common(_TRIED):
        original = source.mentions[opening].sentence.units
        matcher = SequenceMatcher(None, keys, [unit.keys[-1] for unit in original], autojunk=False)
        # Units in a row count for more than as many scattered ones.
        sizes = [block.size for block in matcher.get_matching_blocks() if block.size]
        if (
            sum(sizes) >= min(len(units), _LEAST_SHARED)
            and (shared := sum(sizes) - len(sizes) / 2) > most
        ):
            best, most = (original, matcher.get_opcodes()), shared
    return best


@lru_cache(maxsize=4)
def _source_runs(source: Evidence) -> frozenset[Wording]:
    return frozenset(run for wording in source.wordings for run in _runs(wording))


def _runs(wording: Wording) -> Iterator[Wording]:
    return zip(*(wording[start:] for start in range(_RUN)), strict=False)
