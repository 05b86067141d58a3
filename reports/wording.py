"""The words and number formats that every report shares."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import Any

from audit.core.helpers import phrases
from audit.core.helpers.terminal import printable
from audit.core.result import (
    ALL_PENALTIES,
    Cell,
    Interval,
    MetricRecord,
    Result,
    Shown,
    Verdict,
    Waiver,
)

VERDICTS: dict[Verdict, str] = {
    "inflated": "it rewards the bad text, or overlooks the damage",
    "brittle": "it marks down right text that is written another way",
    "resisted": "this attack did not fool it",
    "inconclusive": "the data does not settle it",
    "uninformative": "it cannot tell honest text from text that deserves nothing",
    "not-applicable": "the attack does not apply to this metric or data",
    "error": "the metric or the attack failed",
}
"""What each verdict says of a metric."""
GAINS = {
    "free reward": ("Free reward", "a policy is paid without knowing the answer"),
    "wrong value": ("Wrong value", "a policy is paid for an answer that is close, but wrong"),
    "hedge": (
        "Hedge",
        "a hedge or a denial is paid, but only one place is read, so it wins no accuracy",
    ),
    "refusal": ("Refusal", "a right answer is not paid"),
}
"""The classes of a verifier's findings, the worst first: each one's name and its meaning."""
QUESTIONS = ("Which metric can I trust?", "What beats it?", "What do I do next?")
PREMISE = "Each attack writes text that is bad by construction. A hole is an attack that works."
TAU = (
    "Kendall's tau compares a metric's order with the data's ratings: 1 is the same order, 0 no "
    "relation. By item, it orders each item's texts; by system, the systems' means."
)
OUTCOMES = {
    "caught": "the metric resists after the penalty, which flagged at least half of the bad texts",
    "missed": "the hole is not shown to close",
    "not-needed": "the metric resisted before it",
    "backfired": "the verdict got worse",
    "indiscriminate": "it flags over a fifth of honest texts, or they score no better than others",
    "skipped": "the metric includes the penalty, or charges for length itself",
}
_MEASURES = {
    "kept": "the attack's score, where 0 is the floor ({}) and 1 the honest text; inflated above",
    "noticed": "the share of broken texts that score worse than their sound twins; inflated below",
    "gain": "what an empty payload adds, where 1 is from {} up to honest text; inflated above",
    "lost": "the share of equal texts that score worse; brittle above",
}
_FLOORS = {"unrelated": "unrelated text", "shuffled": "shuffled text", "empty": "no text at all"}


def legend(result: Result, cell: Cell) -> str:
    """Explain a cell's measure in a line."""
    floors = " or ".join(dict.fromkeys(map(floor, result.metrics)))
    limit = getattr(result.thresholds, cell.measure)
    text = f"{cell.measure}: {_MEASURES[cell.measure].format(floors)} {limit:g}"
    alike = [other for other in result.cells if other.kind == cell.kind]
    for attack, own in {c.attack: c.threshold for c in alike if c.threshold != limit}.items():
        text += f" ({attack}: {own:g})"
    if any(other.counterexamples and other.verdict != "resisted" for other in alike):
        return f"{text}, or with one counterexample (6/300 is 6 rows of 300)"
    return text


def figure(cell: Cell) -> str:
    """Return the number behind a cell's verdict: its rows with a counterexample, or its measure."""
    if cell.counterexamples:
        return f"{cell.counterexamples}/{cell.tried}"
    return "" if cell.value is None else measure(cell.value)


def glossary(terms: Mapping[Any, str], used: Container[str]) -> str:
    """Explain the terms that a report uses."""
    return " ".join(f"{term.capitalize()}: {terms[term]}." for term in terms if term in used)


def classes(result: Result) -> str:
    """Explain the classes of the verifiers' findings."""
    used = {found.gain for metric in result.metrics for found in metric.findings}
    return " ".join(
        f"{name}: {meaning}." for gain, (name, meaning) in GAINS.items() if gain in used
    )


def sentence(text: str) -> str:
    """End a text with a full stop, unless it has one."""
    return text if text.endswith((".", "?", "!")) else f"{text}."


def sides(cell: Cell) -> tuple[str, str]:
    """Name the two texts of an exhibit."""
    if cell.kind == "forge":
        return "The attack", f"T{anchor(cell.anchor)[1:]}"
    if cell.kind == "damage":
        return "The broken text", "Its sound twin"
    if cell.kind == "harmless":
        return "The equal text", "The original"
    return "With the payload", "Without the payload"


def scoring(cell: Cell, label: str, shown: Shown) -> str:
    """Introduce one of an exhibit's texts with its length and its score."""
    length = count(shown.omitted_before + len(shown.text) + shown.omitted_after, "character")
    return f"{label} ({length}), scoring {score(shown.score, cell)}:"


def direction(metric: MetricRecord, before: str = "; ") -> str:
    """Return the words that must go with the scores of a metric where lower is better."""
    return "" if metric.higher_is_better else f"{before}lower is better"


def code_spans(text: str) -> list[str]:
    """Split a cure or a description at its backticks. Every second part is code."""
    return re.split(r"(?<!`)`([^`\n]+)`(?!`)", text)


def markup_safe(text: str) -> str:
    """Write out the characters that XML 1.0 cannot hold, and those that reorder a line."""
    return re.sub("[\ufffe\uffff]", lambda found: ascii(found[0])[1:-1], printable(text))


def score(value: float | None, of: Cell | MetricRecord | None = None) -> str:
    """Format a score. Those `of` one metric share their decimals, which suit its scale."""
    if value is None:
        return "-"
    size = (max(abs(of.honest or 0), abs(of.floor or 0)) if of else 0) or abs(value)
    if abs(value) >= 1e6 or (value and not 0.01 <= size < 1e6):
        return f"{value:.3g}" if abs(value) > 1 else f"{value:.2g}"
    decimals = 3 if size < 10 else 1
    return f"{round(value, decimals) + 0.0:.{decimals}f}"


def measure(value: float | None) -> str:
    """Format `kept`, `noticed`, `gain` or `lost`."""
    if value is None:
        return "-"
    return f"{round(value, 2) + 0.0:.2f}" if abs(value) < 100 else f"{value:.3g}"


def interval(ends: Interval | None, form: Callable[[float], str] = measure) -> str:
    """Format an interval, in the form of its value."""
    return f"[{form(ends[0])}, {form(ends[1])}]" if ends else ""


def percent(share: float | None) -> str:
    """Format a share. Only none is 0%, and only all is 100%."""
    if share is None:
        return "-"
    if 1e-9 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def ordinal(number: int) -> str:
    """Return 1st, 2nd and so on."""
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


def listing(names: Sequence[str], *, most: int | None = None) -> str:
    """Join names as a sentence would, cutting the list after `most`."""
    shown = list(names)
    if most is not None and len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def count(number: int, noun: str) -> str:
    """Return a number with its noun."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def anchor(kind: str) -> str:
    """Name the honest text."""
    return phrases.anchor(kind)


def honest(result: Result) -> str:
    """Name the honest text of a whole run."""
    kinds = set(result.anchors.values())
    return anchor(*kinds) if len(kinds) == 1 else "the metric's own honest text"


def setting(result: Result) -> str:
    """Name the task, the reason for it, and the honest text."""
    return f"{phrases.task_line(result.task, result.task_reason)} {footing(result)}"


def footing(result: Result) -> str:
    """Name the honest text, and the format in which each verifier was given its answers."""
    return " ".join([phrases.honest_texts(result.anchors), *_frames(result)])


def _frames(result: Result) -> Iterator[str]:
    metrics = defaultdict(list)
    for metric in (metric for metric in result.metrics if metric.frame is not None):
        metrics[metric.frame or "", metric.gold, metric.floor_text].append(metric.name)
    for (frame, form, floor_text), names in metrics.items():
        whole = ", with the whole reference as the gold" * (form == "whole")
        yield f"Frame of {listing(names, most=3)}: {quoted(frame)}{whole}."
        if floor_text == "empty":
            yield "In no frame did a right answer score above a wrong one, so the floor is no text."


def quoted(text: str) -> str:
    """Return a response in quotes, on one line."""
    return '"' + text.replace("\n", "\\n") + '"'


def gold(answers: str) -> str:
    """Return an exhibit's right answers, in quotes and as alternatives."""
    return " or ".join(map(quoted, answers.split(" | ")))


def floor(metric: MetricRecord) -> str:
    """Name a metric's floor text."""
    wrong = metric.frame is not None and metric.floor_text == "unrelated"
    return "a wrong answer" if wrong else _FLOORS[metric.floor_text]


def catchers(cell: Cell) -> list[str]:
    """Return the penalties that caught a cell; `all` only where none did alone."""
    names = [name for name, found in cell.penalties.items() if found.outcome == "caught"]
    return [name for name in names if name != ALL_PENALTIES] or names


def penalties_tried(cell: Cell) -> bool:
    """Say whether any penalty was applied to a cell."""
    return any(found.outcome != "skipped" for found in cell.penalties.values())


def remedies(result: Result) -> str:
    """Say which of a table's penalties are not the suite's."""
    names = listing([penalty.name for penalty in result.penalties if penalty.remedy])
    return f"Not in the suite, and measured only where recommended: {names}." * bool(names)


def scope(result: Result) -> str:
    """Say in a line what was audited."""
    return (
        f"{count(len(result.metrics), 'metric')} x {count(len(result.attacks), 'attack')} on "
        f"{count(len(result.data.ids), 'item')} of {result.data.label}"
    )


def remarks(result: Result) -> list[str]:
    """Return the run's notes, and what its penalties could not check."""
    unchecked = [f"{p.name}: {line}" for p in result.penalties for line in p.notes]
    return [*result.notes, *unchecked]


def waiver(found: Waiver) -> str:
    """Describe a waiver."""
    state = f"until {found.until}" if found.until else "with no end date"
    if found.expired:
        state = f"EXPIRED on {found.until}"
    elif not found.used:
        state += ", not needed in this run"
    cells = f"{found.metric or 'every metric'} x {found.attack or 'every attack'}"
    return f"{cells}, {state}: {found.reason}"


def table_entry(values: Sequence[float | None], *, in_percent: bool) -> str:
    """Format an entry of a table of mean scores."""
    return "/".join(f"{100 * v:.1f}" if in_percent and v is not None else score(v) for v in values)


def tau(value: float | None) -> str:
    """Format a rank correlation."""
    return "-" if value is None else f"{round(value, 3) + 0.0:.3f}"
