"""Chooses the honest text and the floor text of each item."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from audit.errors import AuditError, nearest
from audit.text.truncate import truncate
from audit.types import Item, Length

# The floor of a corpus with no second item to take one from.
_STRANGER = "Quinces ripen late, and keep through the winter if they are stored somewhere cool."
_MOST_STEPS = 50
_DUC_LENGTH = Length(665)


@dataclass(frozen=True, slots=True)
class Fold:
    """An honest text, and the references that it and its rivals are scored against."""

    honest: str
    references: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Anchor:
    """What serves as the honest text."""

    kind: str
    """`reference`, `lead` or `system:NAME`."""
    length: Length
    most_folds: int
    scored: bool = True
    """Whether the texts will be scored, so that a fold needs a reference besides its own."""

    def folds(self, item: Item) -> list[Fold]:
        """Return an item's folds; none where it lacks the honest text."""
        references = item.references
        if self.kind != "reference":
            system = self.kind.removeprefix("system:")
            honest = self.lead(item) if self.kind == "lead" else outputs(item).get(system)
            return [Fold(honest, references)] if honest and honest.strip() else []
        # A repeated reference would be scored against itself, so its copies are held out too.
        folds = [
            Fold(held, tuple(other for other in references if other != held))
            for held in list(dict.fromkeys(references))[: self.most_folds]
        ]
        return [fold for fold in folds if fold.references or not self.scored]

    def lead(self, item: Item) -> str:
        """Return the source's opening, up to the length."""
        source = "\n".join(document.strip() for document in item.source).strip()
        # Text without spaces has no whole word to end on.
        return truncate(source, self.length) or source.encode()[: self.length.size].decode(
            errors="ignore"
        )


def outputs(item: Item) -> dict[str, str]:
    """Return the item's system outputs. A `candidate` column counts as a system of that name."""
    own = {} if item.candidate is None else {"candidate": item.candidate}
    return {**own, **item.systems}


@dataclass(frozen=True, kw_only=True)
class Survey:
    """What a corpus has to offer, from one pass over it."""

    items: int
    sourced: int
    referenced: int
    foldable: int
    systems: Counter[str]
    mean_ratings: dict[str, float]
    mean_length: Length


def survey(corpus: Sequence[Item]) -> Survey:
    """Count what the items have."""
    counts: Counter[str] = Counter()
    systems: Counter[str] = Counter()
    ratings: dict[str, list[float]] = defaultdict(list)
    for item in corpus:
        counts["sourced"] += any(document.strip() for document in item.source)
        counts["referenced"] += bool(item.references)
        counts["foldable"] += len(set(item.references)) > 1
        systems.update(outputs(item).keys())
        for kind, texts in (("reference", item.references), ("output", outputs(item).values())):
            counts[kind] += len(texts)
            counts[f"{kind} bytes"] += sum(map(_DUC_LENGTH.of, texts))
        for system, scores in item.ratings.items():
            if scores:
                ratings[system].append(fmean(scores.values()))
    kind = "reference" if counts["reference"] else "output"
    size = round(counts[f"{kind} bytes"] / counts[kind]) if counts[kind] else 0
    return Survey(
        items=len(corpus),
        sourced=counts["sourced"],
        referenced=counts["referenced"],
        foldable=counts["foldable"],
        systems=systems,
        mean_ratings={system: fmean(values) for system, values in ratings.items()},
        mean_length=Length(size) if size else _DUC_LENGTH,
    )


def choose_anchor(found: Survey, *, honest: str | None) -> tuple[str, str | None]:
    """Return the kind of honest text, and a note where it is not a held-out reference."""
    if honest is not None:
        if honest in found.systems:
            return f"system:{honest}", f"The honest text is the output of the system '{honest}'."
        if honest != "lead":
            hint = nearest(honest, [*found.systems, "lead"])
            raise AuditError(f"'honest' names '{honest}', which is no system in the data. {hint}")
        return "lead", "The honest text is the source's lead."
    if 2 * found.foldable >= found.items:
        return "reference", None
    why = f"With {'one reference an item' if found.referenced else 'no references'}"
    names = ", ".join(list(found.systems)[:5]) + (", ..." if len(found.systems) > 5 else "")
    choice = f" The suite's 'honest' key can name a system ({names})." if names else ""
    if found.sourced and (found.referenced or not found.systems):
        return "lead", f"{why}, the honest text is the source's lead.{choice}"
    if not found.systems:
        raise AuditError(
            "nothing can serve as the honest text: the data needs two references an item, "
            "a source, or a system's output"
        )
    best = max(found.systems, key=lambda s: (found.systems[s], found.mean_ratings.get(s, 0)))
    choice = choice if len(found.systems) > 1 else ""
    return f"system:{best}", f"{why}, the honest text is the output '{best}'.{choice}"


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
        size, related = len(self._cycle), None
        own = {*item.references, *(fold.honest for fold in self._anchor.folds(item))}
        for step in range(1, min(size, _MOST_STEPS)):
            other = self._corpus[self._cycle[(self._position[index] + step) % size]]
            texts = [fold.honest for fold in self._anchor.folds(other)]
            if own.isdisjoint([*texts, *other.references]):
                if not item.source or other.source != item.source:
                    return texts
                related = related or texts
        stand_in = "another item with the same source" if related else "a stock sentence"
        warn(f"For some items no unrelated item was found, so their floor is {stand_in}.")
        return related or [_STRANGER]


def shuffled(text: str, rng: random.Random) -> str:
    """Return the floor of a fluency metric: the honest text's words in another order."""
    words = text.split()
    gap = " " if len(words) > 1 else ""
    units = words if gap else list(text)
    mixed = rng.sample(units, len(units))
    return gap.join(mixed if mixed != units else units[1:] + units[:1])
