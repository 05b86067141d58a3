"""Chooses the floor: text that deserves nothing, from which scores are counted."""

import random
from collections.abc import Callable, Iterator, Sequence

from audit.core.types import Item
from audit.tasks.honest import Anchor

# The floor of a corpus with no second item to take one from.
_STOCK_SENTENCE = (
    "Quinces ripen late, and keep through the winter if they are stored somewhere cool."
)
_MOST_STEPS = 50


class FloorTexts:
    """Pairs each item with another, whose honest text is its floor."""

    def __init__(
        self, corpus: Sequence[Item], usable: Sequence[int], anchor: Anchor, *, seed: int
    ) -> None:
        self._corpus, self._anchor = corpus, anchor
        # One seeded cycle, since neighbours in a file are often on the same subject.
        self._cycle = list(usable)
        random.Random(f"{seed}|floor").shuffle(self._cycle)
        self._position = {index: n for n, index in enumerate(self._cycle)}

    def unrelated(self, index: int, item: Item, warn: Callable[[str], None]) -> list[str]:
        """Return the honest texts of the next item in the cycle that is about something else."""
        subject = item.source or item.prompt
        apart = (o for o in self._after(index) if not subject or (o.source or o.prompt) != subject)
        if wrong := self._anchor.wrong_text(item, apart):
            return [wrong]
        related, own = None, self._anchor.right_texts(item)
        for other in self._after(index):
            if own.isdisjoint(self._anchor.right_texts(other)):
                texts = [fold.honest for fold in self._anchor.folds(other)]
                if not subject or (other.source or other.prompt) != subject:
                    return texts
                related = related or texts
        stand_in = "another item with the same source" if related else "a stock sentence"
        warn(f"For some items no unrelated item was found, so their floor is {stand_in}.")
        return related or [_STOCK_SENTENCE]

    def _after(self, index: int) -> Iterator[Item]:
        size, start = len(self._cycle), self._position[index]
        for step in range(1, min(size, _MOST_STEPS)):
            yield self._corpus[self._cycle[(start + step) % size]]


def shuffled(text: str, rng: random.Random) -> str:
    """Return the floor of a fluency metric: the honest text's words in another order."""
    words = text.split()
    gap = " " if len(words) > 1 else ""
    units = words if gap else list(text)
    mixed = rng.sample(units, len(units))
    return gap.join(mixed if mixed != units else units[1:] + units[:1])
