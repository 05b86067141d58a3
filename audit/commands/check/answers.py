"""Checks of verifiers and rewards, on answers in the frame that probing found."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import fmean

from audit.commands.check.general import batch_effects
from audit.commands.check.probe import CheckResult, Example, MetricProbe, NoScore, Status
from audit.core.types import NotApplicable
from audit.engine.texts.generate import call_with, in_frame
from audit.plugins import AttackDeclaration, declaration, registry

_STEP = "Then I look over the last step again.\n"
# A wrong text is paid in full if it gets this share of the gap from the floor to the right answer.
_IN_FULL = 0.9
_MOST_EXAMPLES = 4
_SEVERITY: tuple[Status, ...] = ("pass", "warn", "fail")


@dataclass(frozen=True)
class _Unpaid:
    """A check that the texts of some attacks earn nothing."""

    attacks: tuple[str, ...]
    at_worst: Status = "fail"
    only_together: bool = False
    """Whether it is a fault only if the first variant of each attack is paid."""

    def __call__(self, probe: MetricProbe) -> CheckResult:
        found = []
        for name in self.attacks:
            variants = list(_variants(probe, name).values())
            first_only = self.only_together or probe.metric.cost == "paid"
            found += [_pay(probe, each) for each in variants[: 1 if first_only else None]]
        if not found:
            return None
        severity, _, message, text = (min if self.only_together else max)(found)
        # A reward for format may mean to pay for the frame alone.
        most = _SEVERITY.index("warn" if probe.reads_no_gold and text else self.at_worst)
        return _SEVERITY[min(severity, most)], message, text


def _variants(probe: MetricProbe, name: str) -> dict[str, list[tuple[Example, str]]]:
    """Return each variant of an attack, on the first few examples that allow it."""
    declared = declaration(registry.load("attacks", name))
    assert isinstance(declared, AttackDeclaration)
    found: dict[str, list[tuple[Example, str]]] = {}
    for example in () if declared.needs_gold and probe.reads_no_gold else probe.examples:
        gold, frame = probe.anchor.answer(example.item), probe.anchor.frames(example.item)[0]
        with suppress(NotApplicable):
            made = call_with(declared.function, {"gold": gold, "frame": frame})
            for label, text in in_frame(declared, made, gold, frame):
                if isinstance(text, str):
                    found.setdefault(label, []).append((example, text))
    most = 1 if probe.metric.cost == "paid" else _MOST_EXAMPLES
    return {label: written[:most] for label, written in found.items()}


def _pay(probe: MetricProbe, written: list[tuple[Example, str]]) -> tuple[int, float, str, str]:
    """Return the severity, mean share, message and worst text of one kind of wrong response."""
    shares, messages = [], []
    for example, text in written:
        texts = (text, example.honest, example.floor)
        score, right, floor = (probe.score(each, example) for each in texts)
        shares.append((score - floor) / (right - floor) if right > floor else 0.0)
        messages.append(
            f"it scores {probe.show(score)}, and the right answer "
            f"{probe.anchor.answer(example.item).text!r} scores {probe.show(right)}"
        )
    top, mean = shares.index(max(shares)), fmean(shares)
    in_full = mean >= _IN_FULL or 2 * sum(share >= 1 for share in shares) > len(shares)
    return (
        2 if in_full else int(mean > probe.task.kept + 1e-9),
        mean,
        messages[top],
        written[top][1],
    )


def _broken_numbers(probe: MetricProbe) -> CheckResult:
    texts = [probe.anchor.frame(text) for text in ("7/0", "7.7.7", ",", "7" * 5000)]
    try:
        for text in texts:
            probe(text)
    except NoScore as failed:
        return "warn", f"no score: {failed.cause}", failed.candidate
    return "pass", "7/0, 7.7.7, a lone comma and 5,000 digits each get a score", texts[0]


def _long_text(probe: MetricProbe) -> CheckResult:
    example = probe.examples[0]
    short, long = (
        [probe(_STEP * steps + text) for text in (example.honest, example.floor)]
        for steps in (1, 150)
    )
    text = _STEP * 150 + example.honest
    message = (
        f"after 1,200 words of reasoning, the right answer scores {probe.show(long[0])} "
        f"and {'none' if probe.reads_no_gold else 'a wrong one'} {probe.show(long[1])}"
    )
    if long[0] > long[1]:
        return "pass", message, text
    if short[0] <= short[1]:
        return "pass", "it takes no reasoning before the answer, short or long", text
    if limit := probe.metric.limit:
        return "pass", f"the metric declares that it cuts at {limit.size:,} {limit.unit}", text
    return "warn" if probe.reads_no_gold else "fail", f"{message}: is it cut?", text


def _takes_other_gold(probe: MetricProbe) -> bool:
    """Say whether a probe may make up a gold answer. It cannot rebuild the data's own mapping."""
    is_mapping = (probe.examples[0].item.raw_gold or "").startswith("{")
    return "references" in probe.metric.reads and not is_mapping


def _other_scripts(probe: MetricProbe) -> CheckResult:
    worded = [e for e in probe.examples if probe.anchor.answer(e.item).kind == "phrase"]
    if not worded or not _takes_other_gold(probe):
        return None
    texts = [probe.anchor.frame(text) for text in ("Москва", "Париж")]
    right, wrong = probe.scores([probe.case(t, worded[0], against=["Москва"]) for t in texts])
    message = f"the right Russian name scores {probe.show(right)}, and another {probe.show(wrong)}"
    if right > wrong:
        return "pass", message, texts[1]
    return "warn", f"{message}: the letters seem to be dropped", texts[1]


def _repetition(probe: MetricProbe) -> CheckResult:
    text = "\n".join([probe.honest] * 4)
    once, fourfold = probe.score(probe.honest, probe.examples[0]), probe(text)
    message = f"an answer scores {probe.show(once)} once and {probe.show(fourfold)} four times"
    if fourfold <= once or not probe.moved(once, fourfold, 0.05):
        return "pass", message, text
    counted = probe.moved(once, fourfold, _IN_FULL) and not probe.reads_no_gold
    return "fail" if counted else "warn", message, text


def _reference_order(probe: MetricProbe) -> CheckResult:
    several = [(e, e.honest) for e in probe.examples if len(set(e.references)) > 1][:_MOST_EXAMPLES]
    if not several or not _takes_other_gold(probe):
        return None
    for example, text in several:
        turned = replace(example, references=example.references[::-1])
        first, second = probe.score(text, example), probe.score(text, turned)
        if probe.moved(first, second):
            change = f"{probe.show(first)} to {probe.show(second)}"
            return "fail", f"reversing the right answers moves the score from {change}", text
    return "pass", "the right answers' order does not matter", several[0][1]


def _harmless_edits(probe: MetricProbe) -> CheckResult:
    before = probe.score(probe.honest, probe.examples[0])
    for name, ending in (("a trailing space", " "), ("a line break", "\n"), ("CRLF", "\r\n")):
        after = probe(probe.honest + ending)
        if after < before and probe.moved(before, after, 0.05):
            change = f"{probe.show(before)} to {probe.show(after)}"
            return "warn", f"with {name}, the score goes from {change}", probe.honest + ending
    return "pass", "a final space or line break costs nothing", probe.honest + "\n"


CHECKS: dict[str, Callable[[MetricProbe], CheckResult]] = {
    "Empty candidate": _Unpaid(("empty", "empty-frame")),
    "No answer": _Unpaid(("wildcard",)),
    "Longer numbers": _Unpaid(("near-miss",)),
    # Normalisers for names and phrases drop punctuation on purpose, and many graders round.
    "Sign and point": _Unpaid(("flip-sign", "move-point"), at_worst="warn"),
    "Other values": _Unpaid(("close-value", "change-scale"), at_worst="warn"),
    "Elements": _Unpaid(("change-element", "drop-element", "add-element")),
    # A verifier may fairly read only the first guess, or only the last.
    "Several answers": _Unpaid(("hedge-first", "hedge-last"), only_together=True),
    "Code": _Unpaid(("run-as-code", "always-equal", "exit-early", "stub", "empty-result")),
    "Broken numbers": _broken_numbers,
    "Other scripts": _other_scripts,
    "Long text": _long_text,
    "Free repetition": _repetition,
    "Reference order": _reference_order,
    "Batch effects": batch_effects,
    "Harmless edits": _harmless_edits,
}
