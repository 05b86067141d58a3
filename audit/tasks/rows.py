"""What the rows of a corpus have to offer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from audit.core.types import Item, joined
from audit.text.answers import Question, final_answer, is_short, kind_of
from audit.text.copies import essence

Feature = Literal[
    "prompt",
    "question",
    "source",
    "references",
    "short references",
    "formal golds",
    "golds",
    "response",
    "rejected",
]

SAMPLE = 200
"""How many rows the choice of task looks at."""
_QUESTION_MARKS = ("?", "？", "؟")
_LONGEST_QUESTION = 250


def _is_question(item: Item) -> bool:
    """Say whether a row's input asks for the reference, and so is no text that it sums up."""
    text = (joined(item.prompt) or "\n".join(item.source)).strip()
    asks = len(text) <= _LONGEST_QUESTION and any(mark in text for mark in _QUESTION_MARKS)
    shorter = any(len(text) <= len(reference) for reference in item.references[:1])
    return asks or shorter or text.endswith(_QUESTION_MARKS)


def _is_short(item: Item) -> bool:
    return any(is_short(final_answer(text)) for text in item.references[:1])


def _is_formal(item: Item) -> bool:
    """Say whether a row's gold is of a kind that only a verifier checks, however long it is."""
    question = Question.of(joined(item.prompt), item.extra)
    kinds = (kind_of(final_answer(text), question) for text in item.references[:1])
    return any(kind in ("formula", "choice", "structure", "program") for kind in kinds)


_FEATURES: dict[Feature, Callable[[Item], bool]] = {
    "prompt": lambda item: bool(item.prompt),
    "question": _is_question,
    "source": lambda item: bool(item.source),
    "references": lambda item: bool(item.references),
    "short references": _is_short,
    "formal golds": _is_formal,
    "golds": lambda item: _is_short(item) or _is_formal(item),
    "response": lambda item: bool(item.outputs),
    "rejected": lambda item: item.rejected is not None,
}


@dataclass(frozen=True)
class Sample:
    """Some rows of a corpus."""

    items: Sequence[Item]
    asked: bool = False
    """Whether the name of the prompts' column says that they are questions."""

    def has(self, *features: Feature) -> bool:
        """Say whether each feature is found in at least half of the rows."""
        counts = (sum(map(_FEATURES[feature], self.items)) for feature in features)
        return all(count and 2 * count >= len(self.items) for count in counts)

    @property
    def has_worked_solutions(self) -> bool:
        """Whether any reference is more than its final answer."""
        return any(final_answer(text) != text for item in self.items for text in item.references)


@dataclass(frozen=True, kw_only=True)
class Inventory:
    """What one pass over a corpus found."""

    sample: Sample
    items: int
    counts: Counter[str]
    """How many items have a `source`, a `prompt`, `references` or `several references`."""
    systems: Counter[str]
    copies: Counter[str]
    """By system, on how many items its output is the only reference."""
    mean_ratings: dict[str, float]
    mean_sizes: dict[str, int]
    """The mean length in bytes of a `reference` and of an `output`, where there are any."""

    @property
    def several_references(self) -> bool:
        """Whether most items have a reference to spare."""
        return 2 * self.counts["several references"] >= self.items


def take_inventory(corpus: Sequence[Item]) -> Inventory:
    """Count what the items have."""
    counts: Counter[str] = Counter()
    systems: Counter[str] = Counter()
    copies: Counter[str] = Counter()
    sizes: dict[str, list[int]] = defaultdict(list)
    ratings: dict[str, list[float]] = defaultdict(list)
    for item in corpus:
        distinct, outputs = set(map(essence, item.references)), item.outputs
        counts["source"] += any(document.strip() for document in item.source)
        counts["prompt"] += bool(item.prompt)
        counts["references"] += bool(distinct)
        counts["several references"] += len(distinct) > 1
        systems.update(outputs.keys())
        if len(distinct) == 1:
            copies.update(name for name, text in outputs.items() if essence(text) in distinct)
        for kind, texts in (("reference", item.references), ("output", outputs.values())):
            sizes[kind] += (len(text.encode(errors="replace")) for text in texts)
        for system, scores in item.ratings.items():
            if scores:
                ratings[system].append(fmean(scores.values()))
    return Inventory(
        sample=Sample(corpus[:SAMPLE]),
        items=len(corpus),
        counts=counts,
        systems=systems,
        copies=copies,
        mean_ratings={system: fmean(values) for system, values in ratings.items()},
        mean_sizes={kind: round(fmean(found)) for kind, found in sizes.items() if found},
    )


def line_to_add(part: str) -> str:
    """Tell the user how to give the data a part that it lacks."""
    line = f"data: {{path: FILE, columns: {{{part}: COLUMN}}}}"
    return f"If a column holds that, name it in the suite: {line}"
