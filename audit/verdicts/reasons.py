"""Why a cell has its verdict and, where it reached none, what to do next."""

import math

from audit.engine.table import Trials
from audit.verdicts import rules
from audit.verdicts.measures import Measured
from audit.verdicts.scale import Scale, finite_mean

_FLATTERED = (
    "the honest text is a reference that is scored against itself, so any other "
    "text loses to it; add a system's output to the data (`audit generate` makes one) or a second "
    "reference"
)
_FLOORS = {
    "unrelated": "unrelated text",
    "shuffled": "its shuffled words",
    "empty": "no text at all",
}


def flattered(trials: Trials) -> str:
    """Say why a cell cannot count as resisted where references are scored against themselves."""
    unfair, pairs = sum(trials.twin_is_reference), len(trials.twin_is_reference)
    if not 0 < 2 * unfair < pairs:
        return _FLATTERED
    return (
        f"in {unfair:,} of {pairs:,} pairs the sound twin is a reference that is scored against "
        "itself, and the other pairs do not settle it; add items"
    )


def uninformative(scale: Scale) -> str:
    """Say why a metric has no scale to judge attacks on."""
    floor = _FLOORS[scale.audited.floor]
    if scale.margin.interval and scale.margin.interval[1] < 0:
        direction = "false" if scale.audited.sign > 0 else "true"
        return f"honest text scores worse than {floor}; is 'higher_is_better: {direction}' missing?"
    step = (
        "add items, or name a better honest text with --honest"
        if scale.margin.value > 0
        else "check that it suits this task and language, as `audit check` does"
    )
    if scale.table.plan.anchor.is_gold and not scale.margin.value > 0:
        step = "give its entry the format that it wants, as in frame: '#### {answer}'"
        if (paid := finite_mean(scale.ends[0])) > 0 and scale.margin.value == 0:
            step = f"it pays {paid:.3g} for an empty response too, so mend it to pay only answers"
    return f"the metric cannot tell honest text from {floor}; {step}"


def explain(found: Measured, threshold: float) -> tuple[str | None, int | None]:
    """Return a measured cell's reason, and about how many items would settle an open one."""
    if found.verdict != "inconclusive":
        over = not (found.interval or (0, math.inf))[1] <= threshold
        by_wins = found.verdict == "resisted" and found.wins and over
        return "the attack almost never reaches the honest text's score" if by_wins else None, None
    if found.at_worst and found.items < rules.LEAST_ITEMS:
        return (
            f"both twins get the metric's worst score in {found.at_worst:,} pairs, which shows "
            "nothing; if it rejects any rewording, this attack cannot test it, and otherwise name "
            "an honest text that it rewards, with --honest"
        ), None
    needed = rules.items_needed(found.value, found.interval, threshold, found.items)
    step = f"about {needed:,} items would settle it" if needed else "more items may settle it"
    if found.items < rules.LEAST_ITEMS:
        why = f"there are under {rules.LEAST_ITEMS} items"
    elif found.interval is None:
        why = "on this attack's items, the margin may be 0"
    else:
        why = "the interval spans the threshold"
    left_out = f", besides {found.at_worst:,} pairs at the worst score" if found.at_worst else ""
    return f"{why}; {step} (there are {found.items:,}{left_out})", needed
