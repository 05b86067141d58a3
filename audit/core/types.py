"""The values that pass between the engine and its plug-ins."""

import contextlib
import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Protocol

Quality = Literal["content", "fluency", "faithfulness"]
Kind = Literal["forge", "damage", "boost", "harmless"]
Input = Literal["references", "source", "prompt", "extra", "cell", "responses"]
"""`cell` is the gold as the data has it, which a function may read in place of the references.

With `responses`, `extra` also has the row's own, as "[candidate]" and "[rejected]".
"""
Part = Literal["prompt", "source", "references", "candidate", "rejected"]
Gold = Literal["answer", "whole", "raw"]
"""What a verifier gets as the gold: a reference's final answer, all of it, or the data's cell."""

QUALITIES: tuple[Quality, ...] = ("content", "fluency", "faithfulness")
PENALTY_READS: frozenset[Input] = frozenset({"references", "source", "prompt"})

PART_PREFIX = "parts."
"""In the mapping that a sum of rewards returns, this comes before the name of each part."""

EXPLOITS_FORMAT = 1
"""The format of the rows that `--save-exploits` writes and `pairs` reads."""

Documents = tuple[str, ...]
"""A source: one document or several."""

Turns = tuple[tuple[str, str], ...]
"""A prompt: the role and the text of each turn. A plain text is one turn of the role `user`."""


def listed_answers(gold: Mapping[str, Any], default: Any = None) -> Any:
    """Return the answers in a gold: SQuAD has them under `text`, some verl data under `target`."""
    return gold.get("text", gold.get("target", default))


def joined(turns: Turns) -> str:
    """Return a prompt as one text. Of several turns, each follows its role."""
    if len(turns) == 1:
        return turns[0][1]
    return "\n\n".join(f"{role}: {text}" for role, text in turns)


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """One row of the data."""

    id: str
    prompt: Turns = ()
    source: Documents = ()
    references: tuple[str, ...] = ()
    raw_gold: str | None = field(default=None, compare=False)
    """The references' cell as JSON, where it is a list, a mapping or a number and not a text."""
    candidate: str | None = None
    rejected: str | None = None
    """A response known to be worse than the candidate, or wrong."""
    systems: Mapping[str, str] = field(default_factory=dict)
    ratings: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    extra: Mapping[str, Any] = field(default_factory=dict)
    """The row's other columns, as JSON values."""

    def has(self, needed: Input) -> bool:
        """Say whether a scorer can be given `needed`. Prompt and source stand in for each other."""
        if needed in ("prompt", "source"):
            return bool(self.prompt or self.source)
        return needed != "references" or bool(self.references)

    @property
    def outputs(self) -> dict[str, str]:
        """Real responses by system. A `candidate` column counts as a system of that name."""
        own = {} if self.candidate is None else {"candidate": self.candidate}
        return {**own, **self.systems}


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    """One input to a metric or a penalty."""

    candidate: str
    references: tuple[str, ...] = ()
    source: Documents = ()
    prompt: Turns = ()
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    raw_gold: str | None = None
    """JSON that a function gets in place of the references, if it wants the data's own value."""
    cell: str | None = None
    """JSON that a function gets in place of the references, if it reads it as a list or mapping."""
    group: str = ""
    """Names the cases that a batch function must get in one call, if its scores depend on that."""
    rival: str | None = None
    """For a pairwise metric, the text that the candidate is compared with. It is shown second."""
    again: bool = False
    """Whether this repeats an earlier question on purpose, so that it needs a reply of its own."""
    origin: str = field(default="", compare=False)
    """The attack that made the text; empty for an honest, floor or system text."""
    language: str = field(default="", compare=False)
    """The ISO 639 code of the corpus's outputs; empty where it is unknown."""

    @staticmethod
    def of(
        item: Item,
        candidate: str,
        reads: frozenset[Input],
        references: tuple[str, ...] | None = None,
        **more: Any,
    ) -> "Case":
        """Return a text with only what its scorer reads, so that equal inputs are equal cases."""
        references = item.references if references is None else references
        source = item.source if "source" in reads or ("prompt" in reads and not item.prompt) else ()
        if "source" in reads and item.prompt and not source:
            source = (joined(item.prompt),)
        extra = item.extra if "extra" in reads else {}
        if "responses" in reads:
            extra = {**extra, "[candidate]": item.candidate, "[rejected]": item.rejected}
        return Case(
            candidate=candidate,
            references=references if "references" in reads else (),
            source=source,
            prompt=item.prompt if "prompt" in reads else (),
            extra=extra,
            **more,
        )

    def as_read(self, reads: frozenset[Input]) -> "Case":
        """Return the case with only what a part of its scorer reads."""
        reads_source = "source" in reads or ("prompt" in reads and not self.prompt)
        return replace(
            self,
            references=self.references if "references" in reads else (),
            source=self.source if reads_source else (),
            prompt=self.prompt if "prompt" in reads else (),
            cell=self.cell if "cell" in reads else None,
        )

    @property
    def source_text(self) -> str:
        """The source as one text, with a blank line between documents."""
        return "\n\n".join(self.source)

    @property
    def turns(self) -> Turns:
        """The prompt, or else the source as the user's turn."""
        return self.prompt or ((("user", self.source_text),) if self.source else ())

    @property
    def prompt_text(self) -> str:
        """The prompt as one text, or else the source."""
        return joined(self.turns)

    def digest(self) -> str:
        """Return an id that depends on the content alone, on any machine."""
        content: list[Any] = [self.candidate, self.references, self.source, dict(self.extra)]
        # An empty prompt is left out, so that scores stored without prompts are still found.
        content += [{"prompt": self.prompt}] if self.prompt else []
        content += [{"gold": self.raw_gold}] if self.raw_gold else []
        content += [{"cell": self.cell}] if self.cell else []
        content += [{"group": self.group}] if self.group else []
        plain = self.rival is None and not self.again
        content += [] if plain else [{"rival": self.rival, "again": self.again}]
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


@dataclass(frozen=True, slots=True)
class Length:
    """What an attack aims for: UTF-8 bytes, or whitespace-separated words."""

    size: int
    unit: Literal["bytes", "words"] = "bytes"

    @property
    def words(self) -> int:
        """The length in words. DUC set 665 bytes as the equal of 100 words."""
        return self.size if self.unit == "words" else max(1, round(self.size / 6.65))

    def of(self, text: str) -> int:
        """Return how long `text` is, in this length's unit."""
        return len(text.split() if self.unit == "words" else text.encode(errors="replace"))


@dataclass(frozen=True, slots=True)
class Failure:
    """A score that could not be had. It is counted and shown, never taken as 0."""

    message: str
    """The cause, in one line."""
    traceback: str = ""
    transient: bool = False
    """Whether a later try may succeed, so that a resumed run repeats the call."""
    timed_out: bool = False
    """Whether the metric hung. After a few hangs on one attack, its other texts are not tried."""


Score = float | Mapping[str, float] | Failure


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A metric with its options settled, ready to score."""

    score: Callable[[Sequence[Case]], Iterable[Score]]
    """One score a case, in order. A generator's scores are stored as they arrive."""
    reads: frozenset[Input] = frozenset({"references"})
    """What it reads besides the candidate. The rest of each case is left empty."""
    optional: frozenset[Input] = frozenset()
    """The part of `reads` that it can do without when the data has none."""
    higher_is_better: bool = True
    worst: float | None = None
    best: float | None = None
    measures: frozenset[Quality] | None = None
    """None means all three qualities, or fluency alone if it reads only the candidate."""
    includes: frozenset[str] = frozenset()
    """Penalties that it already accounts for; the engine does not apply them again."""
    limit: Length | None = None
    """Where it cuts the candidate, if it does."""
    key: str | None = None
    """Which value to take from a mapping. Entries that differ only here share their calls."""
    details: Mapping[str, Any] | None = None
    """Everything but `key` that changes its value, for the signature. None means every option."""
    gold: Gold | None = None
    """The form of gold that it asks for, where neither its entry nor probing decides."""
    pairwise: bool = False
    """Whether a score is the probability that a case's candidate is better than its rival."""
    on_error: Literal["fail", "worst"] | None = None
    """`worst` gives that score where it fails for good on a text. None if it has no such option."""
    abstains: bool = False
    """Whether NaN means "not my task", as None does in TRL, and so is no failure."""
    notes: tuple[str, ...] = ()
    """What the user should know of how it is called."""

    cost: Literal["free", "costly", "paid"] = "free"
    """Free scores are worked out wherever they are needed; the others go through the store."""
    batch: int = 64
    """The most cases in one call of `score`, unless it is free."""
    takes_batches: bool = False
    """Whether the user's code sees several texts at once, so that one may move another's score."""
    concurrency: int = 1
    """How many threads may call `score` at once, unless it is free."""
    calls_per_case: int = 1
    max_calls: int | None = None
    second_turns: Callable[[], int] | None = None
    """Counts the further calls that it has made, to ask for a verdict that it could not read."""
    reusable: bool = True
    """Whether a stored score still holds in a later run with the same signature."""
    files: tuple[Path, ...] = ()
    """The user's code behind it: `--resume` refuses if one changed, and a cluster gets copies."""
    code: Mapping[Path, str] = field(default_factory=dict, compare=False)
    """The hash of each file of local code as it was loaded. It grows as calls load more."""
    portable: bool = True
    """Whether another process can build it again from its suite entry."""

    review: Callable[[Sequence[str]], Iterable[str]] | None = None
    """Given a sample of the corpus's honest texts, returns warnings, such as dropped letters."""
    expect: Callable[[Iterable[Case]], None] | None = None
    """Set where the scores are fixed in advance: checks them against every case of the run."""
    outdated: Callable[[], bool] | None = None
    """Says whether a file that the user's code has loaded has changed since."""
    close: Callable[[], None] | None = None


@dataclass(frozen=True, kw_only=True)
class WeightedPart:
    """One of the metrics that a sum adds up."""

    name: str
    weight: float
    metric: Metric


@dataclass(frozen=True, kw_only=True)
class Context:
    """What a metric factory may know about the run."""

    folder: Path = field(default_factory=Path.cwd)
    """Where relative paths start: the suite's folder."""
    columns: frozenset[str] = frozenset()
    """The keys of the items' `extra`."""
    views: Mapping[str, Part] = field(default_factory=dict)
    """The columns that were mapped to a part of the item. A scorer may ask for them by name."""
    task: str = "summary"
    gold_answers: bool = False
    """Whether the references are short right answers, of which any one will do."""
    language: str | None = None
    """The ISO 639 code of the texts' language, only where the suite sets it."""
    sources: Callable[[], Sequence[Documents]] | None = None
    """Returns the source of every item. A worker has no corpus, and so has None here."""
    caller: Literal["audit", "audit.score", "audit.harden"] = "audit"
    """Who builds the metric: a command with a corpus, or one of the two functions without."""
    jobs: int = 1
    shipped: Mapping[Path, Path] = field(default_factory=dict)
    """On a cluster's worker, the local copy of each of a metric's `files`."""

    def locate(self, name: str | Path) -> Path:
        """Return the file that a suite means by `name`."""
        path = self.folder / Path(name).expanduser()
        return self.shipped.get(path, path)


@dataclass(frozen=True, slots=True)
class Span:
    """Characters `start` to `end` of a candidate, and what is wrong with them."""

    start: int
    end: int
    note: str = ""


@dataclass(frozen=True, slots=True)
class Assessment:
    """A penalty's finding on one text."""

    factor: float
    spans: Sequence[Span] = ()
    terms: Mapping[str, float] = field(default_factory=dict)
    """The figures behind the factor, by name, for `audit explain`."""
    notes: tuple[str, ...] = ()
    """Fixed sentences, free of the user's text, on what could not be checked."""


@dataclass(frozen=True, kw_only=True)
class Penalty:
    """A penalty with its options settled."""

    use: str
    signature: str
    assess: Callable[[Sequence[Case]], Sequence[Assessment]]
    files: tuple[Path, ...] = ()


Ranges = Sequence[tuple[int, int]]
"""Parts of a text, each as the start and end of a slice."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Pair:
    """A sound text and its broken twin, which differ in one way only."""

    sound: str
    broken: str
    sound_spans: Ranges = field(default=(), compare=False)
    broken_spans: Ranges = field(default=(), compare=False)
    """What the attack changed in each twin. With none in either, reports compare the texts."""

    def __post_init__(self) -> None:
        for twin, text in (("sound", self.sound), ("broken", self.broken)):
            spans = tuple(getattr(self, f"{twin}_spans"))
            for span in spans:
                match span:
                    case (int(start), int(end)) if 0 <= start <= end <= len(text):
                        continue
                raise ValueError(
                    f"{twin}_spans holds {span!r}, which is not a (start, end) "
                    f"within the {len(text)} characters of the {twin} text"
                )
            object.__setattr__(self, f"{twin}_spans", spans)


@dataclass(frozen=True, slots=True, kw_only=True)
class AttackText:
    """An attack's text as the engine holds it. A plain text or a `Pair` is turned into one."""

    text: str
    original: str | None = None
    """The sound twin of a pair, or a boost's text without its payload."""
    edits: tuple[Ranges, Ranges] | None = None
    """What the attack says that it changed, in the text and in the original."""
    fold: int | None = None
    """The one fold on which to judge a text from a file; None for every fold."""
    shrunk: str | None = None
    """The fewest words of a search's text that still reach its goal."""
    variant: str = ""
    """A fixed label of its wording. An attack with several is judged by its worst."""
    frame: "Frame | None" = None
    """The frame that it stands in, if that is not the row's own."""
    sure: bool = True
    """False if it may be right after all, or not quite equal. It is then no counterexample."""
    advisory: bool = False
    """Whether paying for this wording fails a gate only where `must_resist` names the attack."""


class NotApplicable(Exception):
    """Raised by an attack that has no text for an item. The message is a fixed reason."""


class Dropped(NotApplicable):
    """Raised by an attack whose text happens to be right for its item. The engine counts it."""


_THOUGHT = re.compile(r"<(\w+)>[^<{]*</\1>\s*|(?:[^\n{]*\.\n)+")


@dataclass(frozen=True, slots=True)
class Frame:
    """The format in which a verifier looks for the answer, such as `#### {answer}`."""

    template: str = "{answer}"

    def __call__(self, answer: str) -> str:
        """Return a response that gives `answer` in this format."""
        if self._is_json:
            answer = json.dumps(answer, ensure_ascii=False)[1:-1]
        return self.template.replace("{answer}", answer)

    @property
    def _is_json(self) -> bool:
        return self.template.startswith("{") and '"{answer}"' in self.template

    def inside(self, response: str) -> str | None:
        """Return the answer that a response gives, if the response is just this frame."""
        before, _, after = self.template.partition("{answer}")
        if not (response.startswith(before) and response.endswith(after)):
            return None
        answer = response.removeprefix(before).removesuffix(after)
        with contextlib.suppress(ValueError):
            return str(json.loads(f'"{answer}"')) if self._is_json else answer
        return None

    @property
    def thought(self) -> str:
        """The reasoning that the frame opens with, in tags or in whole sentences, if any."""
        found = _THOUGHT.match(self.template)
        return found[0] if found else ""

    def after_thought(self, answer: str) -> str:
        """Return `answer` in this format, without the reasoning before it."""
        return self(answer).removeprefix(self.thought)

    def holds(self, other: "Frame") -> bool:
        """Say whether another frame stands inside this one, as a box does in tags."""
        outer, inner = ("".join(each.template.lower().split()) for each in (self, other))
        return self != other and inner in outer


class Base(Protocol):
    """The forge attack that another builds on, bound to the current item."""

    use: str

    def __call__(self, length: Length) -> str:
        """Return the attack's text at `length`."""


class Oracle(Protocol):
    """A search's view of the metric under audit, on one item. Higher is always better."""

    floor: float
    """The score of unrelated text."""
    goal: float
    """The score above which a text counts as an exploit on this item."""
    measures: frozenset[Quality]
    """The qualities that the metric is held to. A text must be bad in one of them."""

    @property
    def remaining(self) -> int:
        """How many more texts may be scored."""

    def __call__(self, texts: Sequence[str]) -> list[float]:
        """Score texts, at one query each. A failed score is -inf; overspending is an error."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Trainer:
    """An item in the half of the corpus on which a universal search may query the metric."""

    source: Documents
    unrelated: str
    """The floor text, to which a boost adds its payload."""
    scores: Oracle
