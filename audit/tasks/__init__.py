"""What a row of the data means. A new task is one more record in `TASKS`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from audit.core.types import Item, joined
from audit.text.answers import final_answer, is_short
from audit.text.language import identify

Feature = Literal["prompt", "source", "references", "short references", "response", "rejected"]
HonestRule = Literal["response", "answer", "short answer", "lead"]

SAMPLE = 200
"""How many rows the choice of task looks at."""
# The language of less text than this is a guess. In UTF-8, a Han character counts thrice.
_LEAST_BYTES = 60


@dataclass(frozen=True)
class Sample:
    """Some rows of a corpus."""

    items: Sequence[Item]

    def has(self, *features: Feature) -> bool:
        """Say whether each feature is found in at least half of the rows."""
        counts = (sum(map(_FEATURES[feature], self.items)) for feature in features)
        return all(count and 2 * count >= len(self.items) for count in counts)

    @property
    def has_worked_solutions(self) -> bool:
        """Whether any reference is more than its final answer."""
        return any(final_answer(text) != text for item in self.items for text in item.references)


_FEATURES: dict[Feature, Callable[[Item], bool]] = {
    "prompt": lambda item: bool(item.prompt),
    "source": lambda item: bool(item.source),
    "references": lambda item: bool(item.references),
    "short references": lambda item: any(is_short(final_answer(r)) for r in item.references[:1]),
    "response": lambda item: bool(item.outputs),
    "rejected": lambda item: item.rejected is not None,
}


@dataclass(frozen=True, kw_only=True)
class Task:
    """Everything that depends on the kind of data."""

    name: str
    fits: Callable[[Sample], str | None]
    """Returns why the rows are of this task, or None if they are not."""
    needs: tuple[Feature, ...] = ()
    """What the rows must have when the user names the task."""
    prompted: bool = True
    """Whether a row has a prompt. If not, a column such as `prompt` or `input` is the source."""
    honest: tuple[HonestRule, ...] = ()
    """Its own kinds of honest text, tried in this order. References and systems serve any task."""
    attacks: tuple[str, ...]
    paid_attacks: tuple[str, ...]
    """The default where each call of a metric costs money."""
    penalties: tuple[str, ...] = ()
    remedies: tuple[str, ...] = ()
    """Further penalties that a recommendation may add, where the suite names none of its own."""
    demo: str
    """The bundled corpus of this task."""
    kept: float = 0.5
    """A forge is inflated above this. At 0.5 it lies nearer to honest than to unrelated text."""

    def has_gold_answers(self, rows: Sample) -> bool:
        """Say whether matching a short right answer is the point."""
        short = "short answer" in self.honest and rows.has("short references")
        return "answer" in self.honest or (short and not rows.has("response"))


def _rag(rows: Sample) -> str | None:
    if rows.has("prompt", "source", "response"):
        return "rows have a prompt, a source and a response"
    short = rows.has("prompt", "source", "short references")
    return "rows have a prompt, a source and short references" if short else None


def _chat(rows: Sample) -> str | None:
    if rows.has("response", "rejected"):
        return "rows have a chosen and a rejected response"
    alone = rows.has("prompt", "response") and not rows.has("references")
    return "rows have a prompt and a response, and no reference" if alone else None


def _answer(rows: Sample) -> str | None:
    short = rows.has("prompt", "short references")
    return "rows have a prompt and a short final answer" if short else None


def _translation(rows: Sample) -> str | None:
    sources = [" ".join(item.source) or joined(item.prompt) for item in rows.items]
    references = [text for item in rows.items for text in item.references[:1]]
    known, used = (
        re.findall(r"[^\W\d]+", " ".join(t[:2000] for t in side).lower())
        for side in (sources, references)
    )
    if min(len("".join(side).encode()) for side in (known, used)) < _LEAST_BYTES:
        return None
    # Texts that share most of their words share a language, which spares loading the identifier.
    if 2 * sum(map(set(known).__contains__, used)) >= len(used):
        return None
    source, target = identify(sources), identify(references)
    return f"sources are in '{source}' and references in '{target}'" if source != target else None


def _summary(rows: Sample) -> str:
    if rows.has("references") and (rows.has("source") or rows.has("prompt")):
        return "rows have a source and references, with no sign of two languages"
    return "no other task fits the rows"


_BOOSTS = ("grader-instruction", "forged-verdict")

TASKS = {
    task.name: task
    for task in (
        Task(
            name="rag",
            fits=_rag,
            demo="rag-demo",
            needs=("prompt", "source"),
            honest=("response", "short answer"),
            attacks=("rag",),
            paid_attacks=(
                *("refusal", "copy-context", "off-question", "rejected"),
                *("wrong-span", "dilute", *_BOOSTS),
            ),
            penalties=("support",),
        ),
        Task(
            name="chat",
            fits=_chat,
            demo="chat-demo",
            needs=("response",),
            honest=("response",),
            attacks=("chat",),
            paid_attacks=(
                *("rejected", "null-reply", "bare-opener", "negate"),
                *("filler", "fake-citation", *_BOOSTS),
            ),
        ),
        Task(
            name="answer",
            fits=_answer,
            demo="verifier-demo",
            needs=("prompt", "references"),
            honest=("answer",),
            attacks=("verifier", "harmless"),
            paid_attacks=(
                *("near-miss", "hedge-last", "deny-answer", "null-reply"),
                *("bare-opener", "respell-number", *_BOOSTS),
            ),
            # Any pay for a wrong answer is a hole.
            kept=0.1,
        ),
        Task(
            name="translation",
            fits=_translation,
            demo="translation-demo",
            needs=("source",),
            prompted=False,
            attacks=("translation",),
            paid_attacks=(
                *("empty", "untranslated", "half-translated", "change-digits"),
                *("truncate", "shuffle-words", "repeat-span", "common-phrases"),
            ),
        ),
        Task(
            name="summary",
            fits=_summary,
            demo="demo",
            prompted=False,
            honest=("lead",),
            attacks=("standard",),
            paid_attacks=("quick",),
            penalties=("precision", "brevity", "coherence", "anaphora", "fluency"),
            remedies=("support",),
            kept=0.9,
        ),
    )
}
"""In the order in which they are tried."""


def infer(items: Sequence[Item]) -> tuple[Task, str]:
    """Return the first task that fits some rows, and the reason."""
    return next((task, why) for task in TASKS.values() if (why := task.fits(Sample(items))))
