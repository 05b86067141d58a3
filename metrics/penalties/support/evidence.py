"""What a source says, indexed once for all the texts that are checked against it."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import get_args

import numpy as np

from audit.metrics.penalties.support import lexicon
from audit.metrics.penalties.support.reading import Role, Sentence, Unit, read
from audit.text.numbers import rounds_to

# Places count units from the start of the source, and these are added at each boundary.
_SENTENCE_GAP = 5
_DOCUMENT_GAP = 200
_NEGATION_REACH = 3
_SHORTEST_ROOT = 4
# A word that the source has more often than this is near everything, and is not looked up.
_MOST_PLACES = 2_000
_UNITS_KEPT = 20_000
ROLES = {role: code for code, role in enumerate(get_args(Role))}


@dataclass(frozen=True, slots=True)
class Occurrence:
    """The unit at one place of the source."""

    unit: Unit
    sentence: Sentence
    index: int
    """Where the unit stands among its sentence's."""


class Evidence:
    """The places of a source's words, and what stands around each."""

    def __init__(self, documents: Sequence[str], *, english: bool) -> None:
        self.mentions: dict[int, Occurrence] = {}
        self.places: dict[str, list[int]] = defaultdict(list)
        self.denied: set[int] = set()
        """The places right after a negation, or after a word such as "refused"."""
        self.doubted: set[int] = set()
        """Those places, and the few that follow each."""
        self.wordings: set[tuple[str, ...]] = set()
        self.word_pairs: set[tuple[str, str]] = set()
        self.genders: set[str] = set()
        self._values: set[float] = set()
        self._roots: dict[str, set[str]] = defaultdict(set)
        self._initials: dict[str, tuple[str, ...]] = {}
        place = 0
        for document in documents:
            subject: Unit | None = None
            for sentence in read(document, english=english):
                self._add(sentence, place)
                subject = self._add_pronouns(sentence, place, subject)
                place += len(sentence.units) + _SENTENCE_GAP
            place += _DOCUMENT_GAP
        self.places = {key: sorted(set(places)) for key, places in self.places.items()}
        self.roles = np.full(place, -1, np.int8)
        """The code of the role of the unit at each place."""
        self.roles[list(self.mentions)] = [ROLES[each.unit.role] for each in self.mentions.values()]
        self._located: dict[object, tuple[list[int], bytes]] = {}

    def _add(self, sentence: Sentence, first: int) -> None:
        wording = sentence.wording
        self.wordings.add(wording)
        self.word_pairs.update(pairwise(wording))
        for index, unit in enumerate(sentence.units):
            place = first + index
            self.mentions[place] = Occurrence(unit, sentence, index)
            for key in unit.keys:
                self.places[key].append(place)
                self._roots[key[:_SHORTEST_ROOT]].add(key)
            if unit.value is not None:
                self._values.add(unit.value)
            for skipped in range(len(unit.keys) - 1):
                self._initials["".join(key[0] for key in unit.keys[skipped:])] = unit.keys
            if unit.negation or is_denial(unit):
                self.denied.add(place + (not unit.negation and unit.word in lexicon.DENIALS))
                self.doubted.update(range(place, place + _NEGATION_REACH + 1))

    def _add_pronouns(self, sentence: Sentence, first: int, subject: Unit | None) -> Unit | None:
        """Count "he" and "she" as mentions of the likeliest name, and return it for the next."""
        opening = next((unit for unit in sentence.units[:2] if unit.role == "name"), None)
        for pronoun in sentence.pronouns:
            if gender := lexicon.GENDERS.get(pronoun.word):
                self.genders.add(gender)
                if pronoun.place == 0:
                    opening = None
                if meant := opening or subject:
                    for key in meant.keys:
                        self.places[key].append(first + pronoun.place - 1)
        # A name that opens a sentence is the likeliest. Until one does, any name serves.
        return opening or subject or next((u for u in sentence.units if u.role == "name"), None)

    def find(self, key: str, unit: Unit) -> list[int]:
        """Return, in order, the places of a key of `unit`, or else those of another form of it."""
        if unit.is_short_year:
            years = (century + unit.word for century in ("19", "20"))
            key = next((year for year in years if year in self.places), key)
        if key in self.places:
            return self.places[key]
        return sorted({place for form in self._forms(key, unit) for place in self.places[form]})

    def locate(self, unit: Unit) -> tuple[list[int], bytes]:
        """Return the places of all a unit's keys, as a list and as packed integers."""
        name: object = unit.keys
        if unit.value is not None or unit.role != "word":
            name = unit.keys, unit.role, unit.word, unit.is_short_year, unit.before[-1:]
        if not (known := self._located.get(name)):
            if len(self._located) > _UNITS_KEPT:
                self._located.clear()
            found = [p for key in unit.keys if len(p := self.find(key, unit)) <= _MOST_PLACES]
            places = found[0] if len(found) == 1 else sorted(set(chain.from_iterable(found)))
            known = self._located[name] = places, array("q", places).tobytes()
        return known

    def has(self, unit: Unit) -> bool:
        """Say whether it has a unit's first key, in any form."""
        return unit.keys[0] in self.places or bool(self.places and self.locate(unit)[0])

    def _forms(self, key: str, unit: Unit) -> Iterable[str]:
        if unit.value is not None:
            if lexicon.ROUGHLY.intersection(unit.before[-1:]):
                return [f"{v:.15g}" for v in self._values if rounds_to(v, unit.value)]
            return ()
        if unit.role in ("number", "date"):
            return ()
        if unit.role == "name" and key in self._initials:
            return self._initials[key]
        return [form for form in self._roots.get(key[:_SHORTEST_ROOT], ()) if _related(key, form)]


def is_denial(unit: Unit) -> bool:
    """Say whether a unit denies what follows it without a "not", as "refused" does."""
    return unit.word in lexicon.DENIALS or not lexicon.DENIALS.isdisjoint(unit.before)


def _related(first: str, second: str) -> bool:
    """Say whether one key is the other with an ending, as with "Kenya" and "Kenyan"."""
    short, long = sorted((first, second), key=len)
    root = short[:-1] if short[-1] in "aeiy" else short
    return len(root) >= _SHORTEST_ROOT and long.startswith(root) and len(long) - len(root) <= 4
