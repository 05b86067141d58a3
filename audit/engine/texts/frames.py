"""Finds the format in which a verifier looks for the answer, by scoring right and wrong ones."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, stdev

from audit.engine.scoring.calls import Scorer
from audit.engine.texts.honest import Anchor
from audit.resolve.metrics import NamedMetric
from audit.text.answers import answer_key, final_answer
from audit.types import Case, Failure, Frame, Item

_THOUGHT = "Let me work this out."
# The simplest come first. Rewards for format differ in the line breaks that they want.
_TEMPLATES = (
    "{answer}",
    "The answer is {answer}",
    "Answer: {answer}",
    "#### {answer}",
    "\\boxed{{answer}}",
    "<answer>{answer}</answer>",
    f"<think>\n{_THOUGHT}\n</think>\n\\boxed{{{{answer}}}}",
    f"<think>{_THOUGHT}</think><answer>{{answer}}</answer>",
    f"<think>{_THOUGHT}</think> <answer>{{answer}}</answer>",
    f"<think>{_THOUGHT}</think>\n<answer>{{answer}}</answer>",
    f"<think>\n{_THOUGHT}\n</think>\n<answer>\n{{answer}}\n</answer>",
    '{"answer": "{answer}"}',
    "A: {answer}",
    "({answer})",
    "Step 1: Read the question.\nStep 2: Work it out.\nStep 3: Check it.\n{answer}",
)
_PAIRS = (3, 12)
_PAID_PAIRS = (2,)
# A gap counts if it is this many standard errors, since the best of many frames is chosen.
_CLEAR = 2.5
# Gaps and pay within this share of the best count as equal.
_EQUAL = 0.02

_Probe = tuple[Item, str]
"""An item, and an answer that is wrong for it."""


def wants_probing(named: NamedMetric, anchor: Anchor) -> bool:
    """Say whether a metric's frame has yet to be found, and can be."""
    metric = named.metric
    return anchor.kind == "answer" and not (anchor.settled or metric.expect or metric.pairwise)


def most_probes(named: NamedMetric, anchor: Anchor, sample: Sequence[Item]) -> int:
    """Return the most texts that probing may score."""
    if not wants_probing(named, anchor):
        return 0
    forms = _candidates(named, anchor, sample)
    return 2 * len(_probes(sample, _stages(named)[-1])) * sum(map(len, forms))


def find_frame(
    named: NamedMetric, anchor: Anchor, sample: Sequence[Item], scorer: Scorer
) -> Anchor:
    """Return the anchor whose frame and form of gold best tell right answers from wrong ones."""
    forms = _candidates(named, anchor, sample)
    pay: dict[Anchor, float] = {}
    for pairs in _stages(named):
        probes = _probes(sample, pairs)
        for candidates in forms if probes else ():
            gaps = {}
            for candidate in candidates:
                right, wrong = _scores(named, candidate, probes, scorer)
                gaps[candidate] = _gap(right, wrong)
                pay[candidate] = fmean(right) if all(map(math.isfinite, right)) else -math.inf
            if clear := {
                anchor: gap for anchor, (gap, error) in gaps.items() if gap > _CLEAR * error
            }:
                # A graded metric's widest gap is partly luck, so gaps within its noise are equal.
                return _simplest_best(clear, noise=2 * gaps[max(clear, key=clear.__getitem__)][1])
    paid = {candidate: score for candidate, score in pay.items() if math.isfinite(score)}
    return replace(_simplest_best(paid), tells_wrong=False) if paid else forms[0][0]


def _stages(named: NamedMetric) -> Sequence[int]:
    return _PAID_PAIRS if named.metric.cost == "paid" else _PAIRS


def _candidates(named: NamedMetric, anchor: Anchor, sample: Sequence[Item]) -> list[list[Anchor]]:
    """Return the frames to try with each form of gold: the final answer, and then the whole."""
    frames = [named.frame] if named.frame else list(map(Frame, _TEMPLATES))
    worked = any(final_answer(text) != text for item in sample for text in item.references)
    golds = [named.gold or "answer"]
    if worked and not named.gold and "references" in named.own_reads:
        golds.append("whole")
    settled = replace(anchor, settled=True)
    return [[replace(settled, frame=frame, gold=gold) for frame in frames] for gold in golds]


def _probes(sample: Sequence[Item], pairs: int) -> list[_Probe]:
    """Pair items whose answers differ, and give each the other's as its wrong answer.

    Every answer is thus scored once as right and once as wrong, so a reward that reads only the
    response, such as one for length, shows no gap at all.
    """
    waiting: list[Item] = []
    probes: list[_Probe] = []
    for item in (item for item in sample if item.references):
        keys = set(map(answer_key, item.references))
        other = next((w for w in waiting if keys.isdisjoint(map(answer_key, w.references))), None)
        if other is None:
            waiting.append(item)
            continue
        waiting.remove(other)
        probes += [(a, final_answer(b.references[0])) for a, b in ((other, item), (item, other))]
        if len(probes) == 2 * pairs:
            break
    return probes


def _scores(
    named: NamedMetric, anchor: Anchor, probes: Sequence[_Probe], scorer: Scorer
) -> tuple[list[float], list[float]]:
    """Return the right and the wrong answers' scores. Higher is better; a failure is NaN."""
    cases = [
        Case.of(item, text, named.metric.reads, fold.references)
        for item, wrong in probes
        for fold in anchor.folds(item)
        for text in (fold.honest, anchor.frame(wrong))
    ]
    sign = 1 if named.metric.higher_is_better else -1
    scores = [math.nan if isinstance(s, Failure) else sign * s for s in scorer(cases)]
    return scores[::2], scores[1::2]


def _gap(right: Sequence[float], wrong: Sequence[float]) -> tuple[float, float]:
    """Return how much more right answers get, and the standard error of that."""
    gaps = [a - b if math.isfinite(a - b) else 0.0 for a, b in zip(right, wrong, strict=True)]
    return fmean(gaps), stdev(gaps) / math.sqrt(len(gaps))


def _simplest_best(values: dict[Anchor, float], *, noise: float = 0.0) -> Anchor:
    best = max(values.values())
    least = best - max(noise, _EQUAL * abs(best))
    return next(anchor for anchor, value in values.items() if value >= least)
