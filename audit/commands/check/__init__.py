"""`audit check`: the faults that users have reported against public metrics and verifiers.

No value is known in advance for an arbitrary metric, so each check compares the metric with itself.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from audit.commands.check import answers, general, pairwise, prose
from audit.commands.check.probe import CheckResult, MetricProbe, NoScore, Status

# These come first: they find the margin and the noise, by which the others judge a difference.
_FIRST = {"Sanity": general.sanity, "Repeatability": general.repeatability}


@dataclass(frozen=True, kw_only=True)
class Health:
    """One check's finding."""

    check: str
    status: Status
    message: str
    input: str
    """The candidate that shows it."""


def check_health(probe: MetricProbe) -> Iterator[Health]:
    """Run each check that applies to the metric and its task."""
    yield from _run(probe, _FIRST)
    if probe.metric.pairwise:
        yield from _run(probe, pairwise.CHECKS)
    # With no text that the metric is known to prefer, the other checks would show nothing.
    elif probe.margin > 0 or probe.on_summaries:
        yield from _run(probe, answers.CHECKS if probe.anchor.is_gold else prose.CHECKS)


def is_blind(probe: MetricProbe) -> bool:
    """Say whether a metric fails on honest or unrelated text, or cannot tell them apart."""
    try:
        honest, floor = probe.honest_and_floor()
    except NoScore:
        return True
    if not probe.metric.reads and probe.on_summaries:
        return len({*honest, *floor}) == 1
    return 2 * sum(a <= b for a, b in zip(honest, floor, strict=True)) >= len(honest)


def _run(
    probe: MetricProbe, checks: Mapping[str, Callable[[MetricProbe], CheckResult]]
) -> Iterator[Health]:
    for name, check in checks.items():
        try:
            found = check(probe)
        except NoScore as failed:
            found = "fail", f"no score: {failed.cause}", failed.candidate
        if found:
            yield Health(check=name, status=found[0], message=found[1], input=found[2])
