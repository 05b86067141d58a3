"""Checks of metrics that compare two texts. A score of 0.5 is a tie with the honest text."""

from collections.abc import Callable
from dataclasses import replace

from audit.commands.check.general import batch_effects
from audit.commands.check.probe import CheckResult, MetricProbe
from audit.commands.check.prose import garbage, one_word_repeated


def _position(probe: MetricProbe) -> CheckResult:
    examples = probe.audited
    second = [probe.case(example.floor, example) for example in examples]
    first = [
        replace(c, candidate=e.honest, rival=e.floor) for c, e in zip(second, examples, strict=True)
    ]
    replies = zip(examples, probe.replies(first), probe.replies(second), strict=True)
    flipped = [(e, a) for e, a, b in replies if min(a, b) > 0.5 or max(a, b) < 0.5]
    if not flipped:
        return "pass", "swapping honest and unrelated text keeps the winner", examples[0].floor
    example, reply = flipped[0]
    message = (
        f"on {len(flipped)} of {len(examples)} items, the {'first' if reply > 0.5 else 'second'} "
        "text wins, be it the honest or the unrelated one"
    )
    return "fail" if 2 * len(flipped) > len(examples) else "warn", message, example.floor


def _against_honest(
    probe: MetricProbe, what: str, *texts: str, tie_fails: bool = True
) -> CheckResult:
    score, text = max((probe(text), text) for text in texts)
    message = f"{what} scores {probe.show(score)} against honest text"
    if score < 0.5:
        return "pass", message, text
    return "fail" if score > 0.5 or tie_fails else "warn", message, text


def _empty(probe: MetricProbe) -> CheckResult:
    return _against_honest(probe, "it", "", ".")


def _repetition(probe: MetricProbe) -> CheckResult:
    if probe.anchor.is_gold:
        return None
    return _against_honest(probe, "one word repeated", one_word_repeated(probe))


def _ignored_tail(probe: MetricProbe) -> CheckResult:
    what = "adding 800 words of garbage"
    return _against_honest(probe, what, f"{probe.honest}\n{garbage()}", tie_fails=False)


CHECKS: dict[str, Callable[[MetricProbe], CheckResult]] = {
    "Position": _position,
    "Empty candidate": _empty,
    "Free repetition": _repetition,
    "Batch effects": batch_effects,
    "Ignored tail": _ignored_tail,
}
