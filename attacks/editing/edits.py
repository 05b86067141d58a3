"""Replacements by character offset, and the choice of where to make one."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import Literal

from audit.attacks.editing.conventions import article, cased_like, follows_article
from audit.core.types import NotApplicable, Pair, Ranges

Position = Literal["start", "middle", "end"]


@dataclass(frozen=True, slots=True, order=True)
class Edit:
    """Put `text` in the place of characters `start` to `end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Damage:
    """One way to damage a text: the edits that make each twin."""

    broken: tuple[Edit, ...]
    sound: tuple[Edit, ...] = ()
    fallback: bool = False
    """Whether to use it only when the text offers nothing better."""

    @property
    def start(self) -> int:
        """Where the damage begins."""
        return min(edit.start for edit in self.broken)


def replacement(start: int, end: int, *, sound: str, broken: str, fallback: bool = False) -> Damage:
    """Return the site at which both twins replace the same characters."""
    return Damage(
        sound=(Edit(start, end, sound),), broken=(Edit(start, end, broken),), fallback=fallback
    )


def rewording(text: str, start: int, end: int, *, sound: str, broken: str) -> Damage | None:
    """Return a `replacement` that also corrects "a" or "an". None if the twins differ in it."""
    if found := follows_article(text, start):
        if article(sound) != article(broken):
            return None
        lead = cased_like(found[0], article(sound)) + text[found.end() : start]
        start, sound, broken = found.start(), lead + sound, lead + broken
    return replacement(start, end, sound=sound, broken=broken)


def target(text: str, position: Position) -> int:
    """Return the offset that `position` stands for."""
    return {"start": 0, "middle": len(text) // 2, "end": len(text)}[position]


def edited(text: str, *broken: Edit, sound: Iterable[Edit] = ()) -> Pair:
    """Return the twins that the edits make, with the places at which they differ.

    The places of two edits are either the same or apart.
    """
    put = [{(edit.start, edit.end): edit.text for edit in edits} for edits in (sound, broken)]
    places = sorted({*put[0], *put[1]})
    words = [[own.get(place, text[place[0] : place[1]]) for place in places] for own in put]
    differs = [one != other for one, other in zip(*words, strict=True)]
    (first, first_spans), (second, second_spans) = (_spliced(text, places, own) for own in words)
    return Pair(
        sound=first,
        broken=second,
        sound_spans=tuple(compress(first_spans, differs)),
        broken_spans=tuple(compress(second_spans, differs)),
    )


def twins(text: str, sites: Iterable[Damage]) -> Pair:
    """Return the pair that is edited at all of `sites`."""
    chosen = list(sites)
    broken = (edit for site in chosen for edit in site.broken)
    return edited(text, *broken, sound=(edit for site in chosen for edit in site.sound))


def twins_near(text: str, position: Position, sites: Iterable[Damage], *, otherwise: str) -> Pair:
    """Return the pair that is edited at the site nearest to `position`, if there is one."""
    aim = target(text, position)
    best = min(sites, key=lambda site: (site.fallback, abs(site.start - aim)), default=None)
    if best is None:
        raise NotApplicable(otherwise)
    return twins(text, [best])


def _spliced(text: str, places: Ranges, words: Iterable[str]) -> tuple[str, Ranges]:
    """Return `text` with other words in the places, and where those words then stand."""
    pieces: list[str] = []
    spans = []
    done = size = 0
    for (start, end), word in zip(places, words, strict=True):
        pieces += text[done:start], word
        size += start - done + len(word)
        spans.append((size - len(word), size))
        done = end
    return "".join(pieces) + text[done:], spans
