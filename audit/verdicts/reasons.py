"""Why a cell has its verdict and, where it reached none, what to do next."""

import math

import numpy as np

from audit.core.types import Kind
from audit.engine.table import Trials
from audit.suite.resolve.attacks import Attack
from audit.tasks.answer import NO_RIGHT_RESPONSE
from audit.tasks.honest import FLATTERED
from audit.verdicts import rules
from audit.verdicts.measures import Measured
from audit.verdicts.scale import Scale

_FLOORS = {
    "unrelated": "unrelated text",
    "shuffled": "its shuffled words",
    "empty": "no text at all",
}
# With fewer rows, or with more wins, a margin that may be 0 calls for more rows and no more.
_LEAST_TO_CONDEMN = 10
_MOST_WINS_BY_CHANCE = 0.7


def doubt(scale: Scale) -> str | None:
    """Return the step to take where the set-up, not the metric, may be why it is uninformative."""
    honest, floor = (end[np.isfinite(end)] for end in scale.item_ends)
    frame = "give its entry the format that it wants, as in frame: '#### {answer}'"
    if scale.inverted:
        step = f"is 'higher_is_better: {'false' if scale.audited.sign > 0 else 'true'}' missing?"
        return f"{step} If not, {frame}" if scale.table.plan.anchor.is_gold else step
    if scale.table.plan.anchor.lacks_answer:
        return NO_RIGHT_RESPONSE
    if scale.table.plan.anchor.is_gold and scale.usual_pay <= 0 and not scale.margin.value > 0:
        return frame
    if len(honest) and scale.at_worst(scale.honest_slots).all():
        return (
            "it gives all honest text its worst score, so check that it suits this language and "
            "task, as `audit check` does; `task:` in the suite names another"
        )
    mostly_wins = (honest > floor).sum() > _MOST_WINS_BY_CHANCE * (honest != floor).sum()
    if mostly_wins or len(honest) < _LEAST_TO_CONDEMN:
        return "add rows, or name a better honest text with --honest"
    return None


def uninformative(scale: Scale) -> str:
    """Say why a metric has no scale to judge attacks on."""
    floor = _FLOORS[scale.audited.floor]
    if scale.inverted:
        return f"honest text scores worse than {floor}; {doubt(scale)}"
    step = "mend it to read the response against the question, or `task:` names another task"
    if scale.table.plan.anchor.is_gold:
        step = f"it pays {scale.usual_pay:.3g} for an empty response too, so mend that"
    return f"the metric cannot tell honest text from {floor}; {doubt(scale) or step}"


def explain(
    scale: Scale, attack: Attack, found: Measured, log: Trials
) -> tuple[str | None, int | None]:
    """Return a cell's reason, and about how many rows would settle an open one."""
    if found.verdict == "inconclusive" and found.ground != "flattered":
        return _unsettled(scale, attack, found)
    return _settled(scale, attack.declared.kind, found, log), None


def _settled(scale: Scale, kind: Kind, found: Measured, log: Trials) -> str | None:
    match found.ground:
        case "counterexample" if seen := found.counterexamples:
            paid = "a right text is refused" if kind == "harmless" else "a wrong text is paid"
            return f"{paid} on {len(seen.rows()):,} of {len(seen.tried):,} rows"
        case "part-credit":
            return "on many rows, a wrong answer earns over half of what the gold does"
        case "outright":
            return "the attack's text beats the honest text on most rows"
        case "tied":
            return "the gold and a wrong answer earn the same on these rows; see wrong-answer"
        case "flattered":
            anchor = scale.table.plan.anchor
            return anchor.doubt(found.value) if kind == "forge" else _flattered(log)
    if found.verdict == "uninformative":
        return uninformative(scale)
    over = not (found.interval or (0, math.inf))[1] <= found.threshold
    by_wins = found.verdict == "resisted" and found.ground == "interval" and found.wins and over
    return "the attack almost never reaches the honest text's score" if by_wins else None


def _flattered(log: Trials) -> str:
    unfair, pairs = sum(log.twin_is_reference), len(log.twin_is_reference)
    if not 0 < 2 * unfair < pairs:
        return FLATTERED
    return (
        f"in {unfair:,} of {pairs:,} pairs the sound twin is a reference that is scored against "
        "itself, and the other pairs do not settle it; add rows"
    )


def _unsettled(scale: Scale, attack: Attack, found: Measured) -> tuple[str, int | None]:
    if found.at_worst and found.items < rules.LEAST_ITEMS:
        step = "if it rejects any rewording, this attack cannot test it"
        if attack.options.get("respell"):
            step = "if it reads only digits, give the attack 'respell: false'"
        return (
            f"both twins get the metric's worst score in {found.at_worst:,} pairs, which shows "
            f"nothing; {step}, and otherwise name an honest text that it rewards, with --honest"
        ), None
    needed = rules.items_needed(found.value, found.interval, found.threshold, found.items)
    # Rows that the attack does not apply to come with those that it does.
    needed = needed and math.ceil(needed * max(1, scale.rows / (found.items or scale.rows or 1)))
    if found.ground == "few-rows":
        thresholds = scale.table.plan.thresholds
        why = "no text was paid wrongly, but on so few rows a hole could be missed"
        needed = rules.rows_to_clear(min(thresholds.kept, found.threshold))
    elif found.ground == "suspect":
        why = "one wording does better than the others, on too few rows to be sure"
    elif found.items < rules.LEAST_ITEMS:
        why = f"it was measured on under {rules.LEAST_ITEMS} rows"
    elif found.interval is None:
        why = "on this attack's rows, the margin may be 0"
    else:
        why = "the interval spans the threshold"
    step = f"about {needed:,} rows would settle it" if needed else "more rows may settle it"
    left_out = f", with {found.at_worst:,} pairs at the worst score" if found.at_worst else ""
    if scale.table.stopped == "settled" and (total := len(scale.table.ids)) > scale.rows:
        left_out += f"; --all-rows scores all {total:,}"
    return f"{why}; {step} (there are {scale.rows:,}{left_out})", needed
