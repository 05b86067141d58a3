"""The checks on one sentence. Each yields what the source does not back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from audit.metrics.penalties.support import lexicon
from audit.metrics.penalties.support.alignment import NOWHERE, Match, align
from audit.metrics.penalties.support.evidence import Evidence, Occurrence, is_denial
from audit.metrics.penalties.support.reading import PronounUse, Sentence, Unit

# From this fit on, a place in the source is taken to be the statement that the text repeats.
_SAME_STATEMENT = 0.7
# From this fit on, it may be.
_LIKE_STATEMENT = 0.5


@dataclass(slots=True)
class Charge:
    """One finding. It is not frozen, because that would triple the cost of making one."""

    kind: str
    amount: float
    """From 0 to 1: how sure the finding is. For `wording`, it is a count."""
    span: tuple[int, int, str] | None = None
    """The fields of its `Span`."""
    keys: tuple[str, ...] = ()
    """The keys of the unit that it is about, if it is about one."""


def check(
    sentence: Sentence, source: Evidence, prompt: Evidence, *, first: bool, english: bool
) -> list[Charge]:
    """Return the findings on a sentence. One that is copied from the source has none."""
    wording = sentence.wording
    if wording in source.wordings:
        return []
    matches = align(sentence.units, source)
    placed = [*_apart(matches), *_outranked(matches)]
    if prompt.places and placed and prompt is not source:
        # An answer may repeat the question's words in the question's order.
        asked = zip(align(sentence.units, prompt), matches, strict=True)
        repeated = {a.unit.start for a, match in asked if a.company and a.fit > match.fit}
        placed = [c for c in placed if not (c.span and c.span[0] in repeated)]
    new_pairs = set(pairwise(wording)) - source.word_pairs - prompt.word_pairs
    charges = [*missing(sentence, source, prompt), *placed]
    charges.append(Charge("wording", len(new_pairs)))
    if english:
        charges += _added_negations(matches, source, prompt)
        charges += _dropped_negations(matches, source)
        charges += _turned(matches, source)
        charges += _genders(sentence, matches, source)
        if first and not prompt.places:
            charges += _unnamed(sentence, matches, source)
    return charges


def missing(sentence: Sentence, source: Evidence, prompt: Evidence) -> Iterator[Charge]:
    """Yield the names, numbers, dates and other words that neither source nor prompt has."""
    for index, unit in enumerate(sentence.units):
        if len(unit.keys) > 1:
            lost = sum(not (source.find(key, unit) or prompt.find(key, unit)) for key in unit.keys)
        else:
            lost = not (source.has(unit) or prompt.has(unit))
        if lost:
            # The capital that opens a sentence may not be a name's.
            unsure = unit.role == "name" and not (index or unit.before or unit.keys[1:])
            amount = 1.0 if lost == len(unit.keys) and not unsure else 0.7
            noun = "word" if unsure else _noun(unit)
            yield _charge(f"new {_noun(unit)}", amount, unit, f"the source lacks this {noun}")


def _noun(unit: Unit) -> str:
    return "date" if unit.in_date else unit.role


def _charge(kind: str, amount: float, unit: Unit, note: str) -> Charge:
    return Charge(kind, amount, (unit.start, unit.end, note), unit.keys)


def _best_mentions(match: Match, source: Evidence) -> list[Occurrence]:
    """Return what stands at each place that fits a unit as well as any does."""
    places = (p for p, fit in zip(match.places, match.fits, strict=True) if fit == match.fit)
    return [source.mentions[place] for place in places if place in source.mentions]


def _apart(matches: Sequence[Match]) -> Iterator[Charge]:
    """Yield the units that the source has, but never near their neighbours in the text."""
    note = "the source does not bring this together with the words around it"
    for match in matches:
        if not match.places or match.fit == 1:
            continue
        yield _charge("apart", 1 - match.fit, match.unit, note)
        if match.unit.role == "name" and match.fit < _SAME_STATEMENT:
            yield _charge("stray name", 1 - match.fit / _SAME_STATEMENT, match.unit, note)


def _outranked(matches: Sequence[Match]) -> Iterator[Charge]:
    """Yield each number, date or name where the source has another that suits better."""
    for match in matches:
        if match.shortfall:
            noun = _noun(match.unit)
            note = f"the source has another {noun} with these words"
            yield _charge(f"other {noun}", match.shortfall, match.unit, note)


def _added_negations(
    matches: Sequence[Match], source: Evidence, prompt: Evidence
) -> Iterator[Charge]:
    """Yield each negation that the source lacks. It counts half if the source has one nearby."""
    for index, head in enumerate(matches):
        unit = head.unit
        if not unit.negation or prompt.denied.intersection(prompt.find(unit.keys[0], unit)):
            continue
        fits = zip(head.places, head.fits, strict=True)
        likely = {place for place, fit in fits if fit >= head.fit - 0.05}
        if not likely.isdisjoint(source.denied):
            continue
        if head.fit < _SAME_STATEMENT:
            likely.update(m.place for m in matches[index : index + 3] if m.place != NOWHERE)
        span = (unit.negation[0], unit.end, "the source does not negate this")
        yield Charge("added negation", 1.0 if likely.isdisjoint(source.doubted) else 0.5, span)


def _dropped_negations(matches: Sequence[Match], source: Evidence) -> Iterator[Charge]:
    """Yield each unit that the text affirms where the source negates it."""
    for index, match in enumerate(matches):
        if not match.company or match.fit < _LIKE_STATEMENT or match.place not in source.denied:
            continue
        around = (other.unit for other in matches[max(0, index - 3) : index + 2])
        if any(unit.negation or is_denial(unit) for unit in around):
            continue
        units = [mention.unit for mention in _best_mentions(match, source)]
        if units and all(unit.negation and unit.keys[0] in match.unit.keys for unit in units):
            yield _charge("dropped negation", match.fit, match.unit, "the source negates this")


def _turned(matches: Sequence[Match], source: Evidence) -> Iterator[Charge]:
    """Yield each verb whose two sides have changed places, allowing for the passive."""
    for left, verb, right in zip(matches, matches[1:], matches[2:], strict=False):
        if not (left.places and verb.places and right.places) or verb.unit.role != "word":
            continue
        if verb.unit.word in lexicon.SYMMETRIC or _is_parted(verb.unit.before + right.unit.before):
            continue
        sides = set(left.places), set(right.places)
        kept = turned = False
        for place in verb.places:
            mention = source.mentions.get(place)
            if not mention or not 0 < mention.index < len(mention.sentence.units) - 1:
                continue
            following = mention.sentence.units[mention.index + 1]
            same_voice = ("by" in right.unit.before) == ("by" in following.before)
            first, second = sides if same_voice else sides[::-1]
            ahead, behind = range(place - 3, place), range(place + 1, place + 4)
            if kept := not (first.isdisjoint(ahead) and second.isdisjoint(behind)):
                break
            if not (second.isdisjoint(ahead) or first.isdisjoint(behind)):
                turned |= not _is_parted(following.before)
        if turned and not kept:
            note = "the source has these the other way round"
            yield Charge("roles", 1.0, (left.unit.start, right.unit.end, note))


@lru_cache(maxsize=4096)
def _is_parted(between: tuple[str, ...]) -> bool:
    return any(word in lexicon.JOINING or not word.isalpha() for word in between)


def _genders(sentence: Sentence, matches: Sequence[Match], source: Evidence) -> Iterator[Charge]:
    """Yield each "he" or "she" where the source has only the other."""
    for pronoun in sentence.pronouns:
        if gender := lexicon.GENDERS.get(pronoun.word):
            expected = _expected_genders(pronoun, matches, source)
            if expected and gender not in expected:
                note = "the source uses the other gender"
                yield Charge("gender", 1.0, (pronoun.start, pronoun.end, note))


def _expected_genders(pronoun: PronounUse, matches: Sequence[Match], source: Evidence) -> set[str]:
    """Return the source's genders in the same spot, or else in that sentence, or else anywhere."""

    def mentions(start: int, end: int) -> Iterator[Occurrence]:
        for match in matches[max(0, pronoun.place + start) : pronoun.place + end]:
            if match.fit >= _LIKE_STATEMENT:
                yield from _best_mentions(match, source)

    in_spot = (word for mention in mentions(0, 1) for word in mention.unit.before)
    in_sentence = (p.word for mention in mentions(-1, 2) for p in mention.sentence.pronouns)
    for words in (in_spot, in_sentence):
        if found := {lexicon.GENDERS[word] for word in words if word in lexicon.GENDERS}:
            return set(found)
    return source.genders


def _unnamed(sentence: Sentence, matches: Sequence[Match], source: Evidence) -> Iterator[Charge]:
    """Yield the pronoun that opens a text, since the text then says who did it of nobody."""
    if matches and sentence.pronouns and sentence.pronouns[0].place == 0:
        pronoun = sentence.pronouns[0]
        copied = any(pronoun.word in m.unit.before for m in _best_mentions(matches[0], source))
        # "It" often stands for nothing, as in "it rained".
        amount = 0.5 if copied or pronoun.word in ("it", "its") else 1.0
        note = "the text does not say who or what this is"
        yield Charge("unnamed", amount, (pronoun.start, pronoun.end, note))
