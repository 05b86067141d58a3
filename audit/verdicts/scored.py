"""An attack's trials beside the scores that they are compared with."""

from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from audit.core.types import Kind
from audit.engine.table import Trials
from audit.verdicts.intervals import Floats
from audit.verdicts.scale import Indexes, Scale

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Scored:
    """Trials that have every score. Each array has an entry a trial, and higher is better."""

    folds: Indexes
    items: Indexes
    wordings: Indexes
    sure: Flags
    slots: Indexes
    others: Indexes
    """What each text is set beside: the honest text or its twin."""
    honest_slots: Indexes
    floor_slots: Indexes
    """The honest and floor texts in the frame that the text stands in."""
    own: Floats
    other: Floats
    honest: Floats
    floor: Floats

    def __len__(self) -> int:
        return len(self.slots)

    def where(self, wanted: Flags) -> "Scored":
        """Return some of the trials."""
        if wanted.all():
            return self
        return replace(self, **{f.name: getattr(self, f.name)[wanted] for f in fields(self)})


def scored(scale: Scale, kind: Kind, trials: Trials, among: ArrayLike = True) -> Scored:
    """Return the trials that have every score, or those of them that are marked in `among`."""
    folds, slots = np.array(trials.fold), np.array(trials.slot)
    honest_slots, floor_slots = (
        np.where(np.less(framed, 0), own[folds], framed).astype(np.intc)
        for framed, own in ((trials.gold, scale.honest_slots), (trials.wrong, scale.floor_slots))
    )
    others = honest_slots if kind == "forge" else np.array(trials.twin)
    own, other, honest, floor = map(scale.scores, (slots, others, honest_slots, floor_slots))
    every = Scored(
        folds=folds,
        items=np.asarray(scale.table.fold_item)[folds],
        wordings=np.array(trials.wording),
        sure=np.array(trials.sure, dtype=bool),
        slots=slots,
        others=others,
        honest_slots=honest_slots,
        floor_slots=floor_slots,
        own=own,
        other=other,
        honest=honest,
        floor=floor,
    )
    whole = np.isfinite([own, other, honest, floor, scale.ends[0][folds]]).all(axis=0)
    return every.where(whole & np.asarray(among, dtype=bool))
