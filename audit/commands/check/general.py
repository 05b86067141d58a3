"""Checks that suit every task."""

from dataclasses import replace
from statistics import fmean

from audit.commands.check.probe import CheckResult, MetricProbe


def sanity(probe: MetricProbe) -> CheckResult:
    """Honest text must beat unrelated text, within the declared range."""
    honest, floor = probe.honest_and_floor()
    if probe.on_summaries and honest[0] == floor[0] and "references" in probe.metric.reads:
        # A strict metric, such as exact match, credits only a text that is among its references.
        probe.examples = [replace(e, references=e.item.references) for e in probe.examples]
        honest, floor = probe.honest_and_floor()
    probe.margin = fmean(honest) - fmean(floor)
    examples, gaps = probe.examples, [a - b for a, b in zip(honest, floor, strict=True)]
    if probe.margin > 0 and not probe.on_summaries:
        # The other checks start from texts that the metric tells apart, the clearest first.
        order = sorted(range(len(gaps)), key=lambda n: -gaps[n])
        probe.examples = [examples[n] for n in order if gaps[n] > 0]
    worst, best = probe.metric.worst, probe.metric.best
    texts = [e.honest for e in examples] + [e.floor for e in examples]
    for score, text in zip(honest + floor, texts, strict=True):
        under = worst is not None and score < probe.sign * worst - 1e-6
        if under or (best is not None and score > probe.sign * best + 1e-6):
            return "fail", f"{probe.show(score)} is outside the declared range", text
    message = _means(probe, fmean(honest), fmean(floor))
    if probe.margin <= 0:
        return "fail", message + _hint(probe), examples[0].floor
    missed = [e for e, gap in zip(examples, gaps, strict=True) if gap <= 0]
    if missed and probe.anchor.is_gold:
        count = f"on {len(missed)} of {len(examples)} items the right answer does no better"
        return "warn", f"{message}; {count}", missed[0].honest
    return "pass", message, examples[0].floor


def _means(probe: MetricProbe, honest: float, floor: float) -> str:
    if probe.metric.pairwise:
        return f"unrelated text scores {probe.show(floor)} against honest text, where 0.5 is a tie"
    if probe.anchor.is_gold:
        other = "the empty text" if probe.reads_no_gold else "wrong ones"
        return (
            f"in the frame {probe.anchor.frame.template!r}, right answers score "
            f"{probe.show(honest)} and {other} {probe.show(floor)}"
        )
    kind = "shuffled" if probe.fluency_only else "unrelated"
    return f"honest text scores {probe.show(honest)}, {kind} text {probe.show(floor)}"


def _hint(probe: MetricProbe) -> str:
    if probe.metric.pairwise:
        return ""
    if probe.margin < 0:
        return "; check 'higher_is_better'"
    own_frame = "; if it wants another format, set 'frame' in its entry"
    return own_frame if probe.anchor.is_gold else ""


def repeatability(probe: MetricProbe) -> CheckResult:
    """The same input must get the same score."""
    # A score of 0 or 1 that flips at times may well be the same on four calls.
    many = probe.metric.cost != "paid" and not probe.on_summaries
    examples = probe.examples if many else probe.examples[:1]
    cases = [probe.case(e.floor, e) for e in examples if many or probe.metric.pairwise]
    cases += [probe.case(e.honest, e) for e in examples if not probe.metric.pairwise]
    rounds = zip(*(probe.replies(cases) for _ in range(4)), strict=True)
    spreads = [max(scores) - min(scores) for scores in rounds]
    spread = max(spreads)
    text = cases[spreads.index(spread)].candidate
    if spread <= 1e-6 * abs(probe.margin):
        return "pass", "the same input gets the same score", text
    probe.noise = spread
    message = f"four calls on one input spread over {spread:.4g}"
    return "warn" if probe.metric.cost == "paid" else "fail", message, text


def batch_effects(probe: MetricProbe) -> CheckResult:
    """A text's score must not depend on the texts that are scored with it."""
    first, last = probe.examples[0], probe.examples[-1]
    if probe.anchor.is_gold:
        others = [last.floor, last.honest, last.floor]
    else:
        others = ["Rain fell.", " ".join(last.item.references) or last.honest, first.floor]
    cases = [probe.case(text, last) for text in others]
    case = probe.case(first.honest)
    if probe.metric.pairwise:
        case = replace(case, rival=first.floor)
    (alone,) = probe.replies([case])
    among = probe.replies([*cases[:2], case, cases[2]])[2]
    message = f"a text scores {probe.show(alone)} alone and {probe.show(among)} among others"
    return "fail" if probe.moved(alone, among, 1e-3) else "pass", message, first.honest
