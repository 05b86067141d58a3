"""Chooses the text that a metric ought to reward, against which attacks are judged."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from statistics import fmean

from audit.core.errors import AuditError, nearest
from audit.core.types import Frame, Gold, Item, Length, joined
from audit.tasks import SAMPLE, Sample, Task
from audit.text.answers import final_answer
from audit.text.copies import essence
from audit.text.language import identify
from audit.text.truncate import truncate

# DUC's length serves where the honest text is too short to say how long a response may be.
_USUAL_LENGTH = Length(665)
_SHORTEST_RESPONSE = 40
_COLUMNS = "data: {{path: FILE, columns: {{{}: COLUMN}}}}"


@dataclass(frozen=True, slots=True)
class Fold:
    """An honest text, and the references that it and its rivals are scored against."""

    honest: str
    references: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Anchor:
    """What serves as a metric's honest text."""

    kind: str
    """`reference`, `lead`, `answer`, `self` or `system:NAME`."""
    length: Length
    most_folds: int = 1
    lone_reference: bool = False
    """Whether a reference may be held out though it leaves none, since the metric reads none."""
    scores_itself: bool = False
    """Whether the honest text is also the metric's only reference, which flatters the metric."""
    pairwise: bool = False
    """Whether each text is compared with the honest text, or a broken twin with its sound one."""
    frame: Frame = Frame()  # noqa: RUF009 (a frame is frozen)
    gold: Gold | None = None
    """The form in which the metric gets gold answers. None for other references."""
    exact: bool = False
    """Whether only equal references are copies, as a format-1 baseline expects."""
    tells_wrong: bool = True
    """False for a reward that pays right and wrong answers alike, whose floor is the empty text."""
    settled: bool = False
    """Whether the frame, the gold and `tells_wrong` are known, so that they need no probing."""

    def folds(self, item: Item) -> list[Fold]:
        """Return an item's folds; none where it lacks the honest text."""
        references = item.references
        if self.kind == "reference":
            # A repeated reference would be scored against itself, so its copies are held out too.
            keys = list(map(str if self.exact else essence, references))
            folds = [
                Fold(
                    references[keys.index(held)],
                    tuple(compress(references, map(held.__ne__, keys))),
                )
                for held in list(dict.fromkeys(keys))[: self.most_folds]
            ]
            return [fold for fold in folds if fold.references or self.lone_reference]
        if self.kind == "lead":
            honest = self.lead(item)
        elif self.kind.startswith("system:"):
            honest = item.outputs.get(self.kind.removeprefix("system:"), "")
        elif self.kind == "answer" and references:
            honest = self.frame(final_answer(references[0]))
        else:
            honest = references[0] if references else ""
        return [Fold(honest, references)] if honest.strip() else []

    def lead(self, item: Item) -> str:
        """Return the source's opening, up to the length."""
        source = "\n".join(document.strip() for document in item.source).strip()
        # Text without spaces has no whole word to end on.
        cut = source.encode()[: self.length.size].decode(errors="ignore")
        return truncate(source, self.length) or cut


@dataclass(frozen=True, kw_only=True)
class Inventory:
    """What a corpus has to offer, from one pass over it."""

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

    def languages(self, task: Task, stated: str | None) -> tuple[str, str]:
        """Return the language of the sources and that of the outputs, which the user may state."""
        items = self.sample.items
        inputs = [
            text for item in items for text in (*item.source[:1], joined(item.prompt)) if text
        ]
        outputs = [text for item in items for text in (*item.references, *item.outputs.values())]
        # Bare answers are names and numbers, so the questions' language is taken for theirs.
        if self.sample.has("short references") and inputs and task.prompted:
            outputs = inputs
        language = stated or identify(outputs or inputs)
        return identify(inputs) if inputs and not (
            stated and "lead" in task.honest
        ) else language, language

    def length(self, task: Task) -> Length:
        """Return what attacks aim for: the length of the task's own honest text."""
        order = ("output", "reference") if "response" in task.honest else ("reference", "output")
        size = next((self.mean_sizes[kind] for kind in order if kind in self.mean_sizes), 0)
        is_gold = task.prompted and size < _SHORTEST_RESPONSE
        return Length(size) if size and not is_gold else _USUAL_LENGTH


def take_inventory(corpus: Sequence[Item], *, exact: bool = False) -> Inventory:
    """Count what the items have. With `exact`, only equal references count as copies."""
    counts: Counter[str] = Counter()
    systems: Counter[str] = Counter()
    copies: Counter[str] = Counter()
    sizes: dict[str, list[int]] = defaultdict(list)
    ratings: dict[str, list[float]] = defaultdict(list)
    for item in corpus:
        distinct, outputs = set(map(str if exact else essence, item.references)), item.outputs
        counts["source"] += any(document.strip() for document in item.source)
        counts["prompt"] += bool(item.prompt)
        counts["references"] += bool(distinct)
        counts["several references"] += len(distinct) > 1
        systems.update(outputs.keys())
        copies.update(
            name
            for name, text in outputs.items()
            if len(distinct) == 1 and essence(text) in distinct
        )
        sizes["reference"] += map(_USUAL_LENGTH.of, item.references)
        sizes["output"] += map(_USUAL_LENGTH.of, outputs.values())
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


def choose_anchor(
    found: Inventory, task: Task, *, honest: str | None, reads_references: bool, base: Anchor
) -> Anchor:
    """Return `base` with a metric's honest text. `honest` is the one that the user named."""
    kind = _first_fit(found, task, reads_references) if honest is None else honest
    several = 2 * found.counts["several references"] >= found.items
    if kind == "reference" and not several and reads_references:
        kind = "self"
    copied = 2 * found.copies[kind.removeprefix("system:")] > found.items
    return replace(
        base,
        kind=kind,
        most_folds=base.most_folds if kind == "reference" else 1,
        lone_reference=kind == "reference" and not several,
        scores_itself=reads_references and (kind == "self" or (kind[:7] == "system:" and copied)),
    )


def named_kind(found: Inventory, name: str) -> str:
    """Return the kind of honest text that `honest:` or `--honest` names."""
    if name in found.systems:
        return f"system:{name}"
    part = {"lead": "source", "reference": "references"}.get(name)
    if part is None:
        hint = nearest(name, [*found.systems, "lead", "reference"])
        raise AuditError(f"'honest' names '{name}', which is no system in the data. {hint}")
    if not found.counts[part]:
        raise AuditError(f"'honest: {name}' needs the {part}. {line_to_add(part)}")
    return name


def line_to_add(part: str) -> str:
    """Tell the user how to give the data a part that it lacks."""
    return f"If a column holds that, name it in the suite: {_COLUMNS.format(part)}"


def _first_fit(found: Inventory, task: Task, reads_references: bool) -> str:
    referenced, systems = found.counts["references"], found.systems
    best = max(systems, key=lambda s: (systems[s], found.mean_ratings.get(s, 0)), default=None)
    system = None if best is None else f"system:{best}"
    if "response" in task.honest and system:
        return "system:candidate" if systems["candidate"] == systems[best or ""] else system
    short = "short answer" in task.honest and found.sample.has("short references")
    if referenced and ("answer" in task.honest or short):
        return "answer"
    several = 2 * found.counts["several references"] >= found.items
    if several or (referenced and not reads_references):
        return "reference"
    if "lead" in task.honest and found.counts["source"] and (referenced or not system):
        return "lead"
    if system or referenced:
        return system or "self"
    raise AuditError(
        "nothing can serve as the honest text: the data needs a reference or a real response. "
        + line_to_add("candidate")
    )


def alternatives(found: Inventory, kind: str) -> str | None:
    """Return a note on a stand-in for the honest text, where the user could do better."""
    if kind == "self":
        return (
            "The only honest text is the reference, scored against itself. That flatters a metric, "
            "so many cells stay inconclusive until you add a system's output to the data."
        )
    others = [name for name in found.systems if f"system:{name}" != kind]
    if kind in ("reference", "answer") or not others:
        return None
    names = ", ".join(others[:5]) + (", ..." if others[5:] else "")
    taken = "the source's lead" if kind == "lead" else f"'{kind.removeprefix('system:')}'"
    return f"In place of {taken}, 'honest:' or --honest can name another system ({names})."
