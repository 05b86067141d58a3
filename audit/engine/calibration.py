"""Fits penalties' options to honest texts, so that few of those are flagged."""

import math
import random
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from audit.core.types import PENALTY_READS, Case, Item
from audit.plugins.text_cache import CALIBRATION
from audit.suite.resolve.penalties import NamedPenalty, PenaltyBuilder
from audit.tasks.honest import Anchor, OwnReference

FLAGGED_UNDER = 0.9
"""A text whose factor is under this counts as flagged."""
TARGET = 0.05
"""The share of honest texts that the calibrated penalties may flag together."""

_PARTS = 10
_MOST_ITEMS = 500
_FEW_TEXTS = 40
# How far a dial can be loosened, by level. For a ramp, 1 is its own width.
_AMOUNTS = [level / 50 for level in range(101)]

Fitted = Mapping[str, Mapping[str, Any]]
"""By penalty, the options that were loosened."""


@dataclass(frozen=True)
class Calibration:
    """What was fitted on all items, and without each part of them."""

    whole: Fitted
    without: Sequence[Fitted]
    note: str
    warnings: Sequence[str]


def part_of(item: Item) -> int:
    """Return an item's part. It follows from the content, so copies of an item share one."""
    content = (item.source, item.prompt, item.references)
    return zlib.crc32(ascii(content if any(content) else item.id).encode()) % _PARTS


def with_options(
    fitted: Fitted, penalties: Mapping[str, NamedPenalty], builder: PenaltyBuilder
) -> dict[str, NamedPenalty]:
    """Return the penalties as an entry that spells the fitted options would build them."""
    return {
        name: builder.build(replace(named.entry, options={**named.entry.options, **fitted[name]}))
        if fitted.get(name)
        else named
        for name, named in penalties.items()
    }


@dataclass(frozen=True, slots=True)
class HonestText:
    """An honest text as the penalties see it."""

    case: Case
    kind: str
    """Texts of each kind, such as leads and references, must meet the target by themselves."""
    parts: tuple[int, ...]
    """The part of its item, and that of any item which lent it a reference."""


def calibration_texts(
    corpus: Sequence[Item], anchors: Iterable[Anchor], *, language: str, seed: int
) -> Iterator[HonestText]:
    """Yield the honest texts of a seeded sample of the items."""
    anchors = list({anchor.kind: anchor for anchor in anchors}.values())
    rng = random.Random(f"{seed}|calibration")
    sample = [corpus[n] for n in rng.sample(range(len(corpus)), min(len(corpus), _MOST_ITEMS))]
    # Sorted by part, most items borrow a reference from their own part.
    parted = sorted(((part_of(item), item) for item in sample), key=lambda pair: pair[0])
    borrows = any(anchor.lone_reference for anchor in anchors)
    for (part, item), (other_part, other) in pairwise([*parted, *parted[:1]]):
        for anchor in anchors:
            for fold in () if isinstance(anchor, OwnReference) else anchor.folds(item):
                case = Case.of(item, fold.honest, PENALTY_READS, fold.references, language=language)
                yield HonestText(case, anchor.kind, (part,))
        lone = len(set(item.references)) == 1
        if borrows and lone and other.references and item.references[0] not in other.references:
            text, lent = item.references[0], other.references[:1]
            case = Case.of(item, text, PENALTY_READS, lent, language=language)
            yield HonestText(case, "lone reference", (part, other_part))


def calibrate(penalties: Mapping[str, NamedPenalty], texts: Sequence[HonestText]) -> Calibration:
    """Loosen these penalties until together they flag about `TARGET` of the honest texts."""
    dials = [(name, dial) for name, named in penalties.items() for dial in named.dials]
    settings = [
        [dial.loosened(penalties[name].options, amount) for amount in _AMOUNTS]
        for name, dial in dials
    ]
    evidence = _evidence(penalties, texts, settings)

    def fitted(levels: NDArray[np.int64]) -> Fitted:
        options: dict[str, dict[str, Any]] = {name: {} for name in penalties}
        for (name, dial), values, level in zip(dials, settings, levels, strict=True):
            if level:
                options[name][dial.option] = values[level]
        return options

    everything = np.ones(len(texts), dtype=bool)
    levels = _fit(evidence, everything)
    others = [np.array([part not in text.parts for text in texts], bool) for part in range(_PARTS)]
    without = [fitted(_fit(evidence, among)) for among in others]
    whole = fitted(levels)
    moved = [
        f"{name}'s {option} to {value}"
        for name, options in whole.items()
        for option, value in options.items()
    ]
    note = f"Calibration on {len(texts):,} honest texts loosened {', '.join(moved) or 'nothing'}."
    note += " Each item is judged by options fitted on other items." * bool(moved)
    cautions = [dial.caution for name, dial in dials if dial.option in whole[name]]
    warnings = [*_warnings(evidence, levels), *filter(None, cautions)]
    return Calibration(whole, without, note, warnings)


@dataclass(frozen=True)
class _Evidence:
    """What every level of every dial would do to the honest texts."""

    kinds: NDArray[np.bool_]
    """By kind and text, whether the text is of that kind."""
    flagged: NDArray[np.int64]
    """The texts that are flagged before calibration. Loosening cannot flag any other."""
    values: NDArray[np.float64]
    """By dial, flagged text and level, the value of the dial's term."""
    rest: NDArray[np.float64]
    """By flagged text, the product of the terms that have no dial."""

    def terms(self, levels: NDArray[np.int64]) -> NDArray[np.float64]:
        """Return each term's value at its dial's level, by dial and flagged text."""
        return self.values[np.arange(len(levels)), :, levels]

    def still_flagged(self, levels: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Return which of the flagged texts these levels flag too."""
        return np.asarray(self.rest * self.terms(levels).prod(axis=0) < FLAGGED_UNDER)


def _evidence(
    penalties: Mapping[str, NamedPenalty],
    texts: Sequence[HonestText],
    settings: Sequence[Sequence[Any]],
) -> _Evidence:
    found: dict[str, list[Any]] = {name: [] for name in penalties}
    # The penalties share their reading of the last few sources, so they take turns on few texts.
    for start in range(0, len(texts), 4):
        cases = [replace(text.case, origin=CALIBRATION) for text in texts[start : start + 4]]
        for name, named in penalties.items():
            found[name] += named.penalty.assess(cases)
    factors = [math.prod(each.factor for each in row) for row in zip(*found.values(), strict=True)]
    flagged = [n for n, factor in enumerate(factors) if factor < FLAGGED_UNDER]
    dials = [(name, dial) for name, named in penalties.items() for dial in named.dials]
    values = np.ones((len(dials), len(flagged), len(_AMOUNTS)))
    rest = np.ones(len(flagged))
    for row, n in enumerate(flagged):
        for name, named in penalties.items():
            rest[row] *= math.prod(found[name][n].terms.get(term, 1) for term in named.fixed_terms)
        for column, (name, dial) in enumerate(dials):
            if found[name][n].factor < 1:
                value = dial.term(texts[n].case, found[name][n].terms, penalties[name].options)
                values[column, row] = [value(setting) for setting in settings[column]]
    names = list(dict.fromkeys(text.kind for text in texts))
    kinds = np.array([[text.kind == name for text in texts] for name in names], dtype=bool)
    return _Evidence(kinds.reshape(len(names), len(texts)), np.array(flagged, int), values, rest)


def _fit(evidence: _Evidence, among: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Return each dial's level, fitted on some of the texts.

    Every dial starts fully loose. The move that tightens one most for each honest text that it
    flags is made, until no move stays within the target. A loosened dial counts as one flagged
    text, since it stops just past a text that it would have flagged had that text been new.
    """
    kinds = evidence.kinds & among
    allowed = TARGET * kinds.sum(axis=1)
    members = kinds[:, evidence.flagged].astype(float)
    levels = np.zeros(len(evidence.values), dtype=np.int64)
    if (members.sum(axis=1) <= allowed).all():
        return levels
    touched = (evidence.values[:, :, 0] < 1) & members.any(axis=0)
    levels[touched.any(axis=1)] = len(_AMOUNTS) - 1
    while True:
        terms, flagged = evidence.terms(levels), evidence.still_flagged(levels)
        spent = members @ flagged + np.count_nonzero(levels)
        moves = []
        for dial in np.flatnonzero(levels).tolist():
            rows, level = touched[dial] & ~flagged, levels[dial]
            others = evidence.rest[rows] * np.delete(terms[:, rows], dial, axis=0).prod(axis=0)
            tighter = others[:, None] * evidence.values[dial, rows, :level]
            added = members[:, rows] @ (tighter < FLAGGED_UNDER)
            added[:, 0] -= 1
            fits = (added <= np.maximum(0, allowed - spent)[:, None]).all(axis=0)
            worth = fits * (level - np.arange(level)) / (np.maximum(0, added).sum(axis=0) + 0.001)
            moves.append((float(worth.max()), int(dial), int(worth.argmax())))
        best, dial, level = max(moves, default=(0, 0, 0))
        if not best:
            return levels
        levels[dial] = level


def _warnings(evidence: _Evidence, levels: NDArray[np.int64]) -> Iterator[str]:
    sizes = evidence.kinds.sum(axis=1)
    if (most := sizes.max(initial=0)) < _FEW_TEXTS:
        yield f"Calibration has only {most} honest texts of a kind, so its limits are rough."
        return
    counts = evidence.kinds[:, evidence.flagged[evidence.still_flagged(levels)]].sum(axis=1)
    if (worst := (counts / sizes)[sizes >= _FEW_TEXTS].max()) > 2 * TARGET:
        yield (
            f"Calibrated, the penalties still flag {worst:.0%} of the honest texts. "
            "`audit explain` shows which term charges a text."
        )
