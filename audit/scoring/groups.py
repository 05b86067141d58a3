"""Batch functions whose scores depend on the batch, such as a bonus for a group's shortest reply.

A trainer gives such a function the replies to one prompt. Given the texts of several rows, it would
seem to prefer whichever text had the luckier neighbours.
"""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from audit.core.types import Case, Failure

Ask = Callable[[Sequence[Case]], list[float | Failure]]

# A model's last digits depend on its batch's padding. A change counts above this share of the
# range of the scores.
_ROUNDING = 0.01
_MOST_COMPANY = 256


class RowGroups:
    """Notices such a function, and from then on asks it about one row's texts at a time."""

    def __init__(self) -> None:
        self.needed: bool | None = None
        """Whether scores depend on the batch. None until some text has scored above another."""
        self._latest: dict[str, tuple[Case, ...]] = {}

    def notice(self, cases: Sequence[Case], scores: Sequence[float | Failure], ask: Ask) -> None:
        """Ask about the best of some texts alone and among others, and see if its score moves."""
        pairs = zip(scores, cases, strict=True)
        known = {s: case for s, case in pairs if isinstance(s, float) and math.isfinite(s)}
        if len(known) < 2:
            return
        best, worst = known[max(known)], known[min(known)].candidate
        longer = "Let me think about this first. " * 4 + best.candidate * 2
        among = [best, *(replace(best, candidate=text) for text in (worst, worst, longer))]

        def moved(first: Sequence[Case], second: Sequence[Case]) -> bool:
            one, other = ask(first)[0], ask(second)[0]
            if isinstance(one, Failure) or isinstance(other, Failure):
                return False
            return abs(one - other) > _ROUNDING * (max(known) - min(known))

        # A score that moves in the same batch is noisy, and no grouping would help.
        self.needed = moved([best], among) and not moved(among, among)

    def score(self, cases: Sequence[Case], ask: Ask) -> list[float | Failure]:
        """Score each row's cases in one group, since only such scores can be compared."""
        rows: dict[str, list[Case]] = defaultdict(list)
        for case in dict.fromkeys(cases):
            rows[replace(case, candidate="").digest()].append(case)
        scores: dict[Case, float | Failure] = {}
        for row, own in rows.items():
            # Texts that come later, such as a search's, join those that they are compared with.
            earlier = self._latest.get(row, ())
            group = tuple(dict.fromkeys([*earlier, *own]))
            if len(own) >= len(earlier) / 2:
                self._latest[row] = group[-_MOST_COMPANY:]
            name = hashlib.sha256(ascii([case.candidate for case in group]).encode()).hexdigest()
            found = ask([replace(case, group=name[:32]) for case in group])
            scores.update(zip(group, found, strict=True))
        return [scores[case] for case in cases]
