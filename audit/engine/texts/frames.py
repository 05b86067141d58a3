"""Finds the format in which a verifier looks for the answer, by scoring right and wrong ones."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from audit.core.types import Failure, Frame, Item
from audit.scoring.scorer import Scorer
from audit.suite.resolve.metrics import NamedMetric
from audit.tasks import Sample
from audit.tasks.honest import Anchor
from audit.text.answers import answer_key, final_answer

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
# How many pairs of items are probed: first in every frame, and then, if none shows a clear gap,
# in the few likeliest.
_PAIRS = (8, 24)
_PAID_PAIRS = (2, 6)
_LIKELIEST = 3
# A gap counts if it is this many standard errors, since the best of many frames is chosen.
_CLEAR = 2.5
# Gaps and pay within this share of the best count as equal.
_EQUAL = 0.02
# Frames that are all right every time are told apart on this many items, by the near misses below.
_TIE_PROBES = 4
_MISSES = (
    ("{right} or {wrong}",),
    ("{wrong} or {right}",),
    ("not {right}",),
    ("-{right}",),
    ("1{right}",),
    ("{right}1",),
    ("{right}", "{wrong}"),
)
"""Each is the answers of one response, which stand in a frame each."""

_Probe = tuple[Item, str]
"""An item, and an answer that is wrong for it."""


class _Gap(NamedTuple):
    """How much more right answers get than wrong ones, in one frame."""

    size: float
    error: float
    """The standard error of the size."""
    clear: bool
    """Whether right answers win too often for chance. Counting wins makes outliers harmless."""
    pay: float
    """The right answers' mean score, or NaN if one failed."""


def wants_probing(named: NamedMetric, anchor: Anchor) -> bool:
    """Say whether a metric's frame has yet to be found, and can be."""
    metric = named.metric
    return not (anchor.settled or metric.expect or metric.pairwise)


def most_probes(named: NamedMetric, anchor: Anchor, sample: Sequence[Item]) -> int:
    """Return the most texts that probing may score."""
    if not wants_probing(named, anchor):
        return 0
    forms = _candidates(named, anchor, sample)
    first, more = (len(_probes(sample, pairs)) for pairs in _stages(named))
    ties = len(forms[0]) * _TIE_PROBES * (len(_MISSES) + 1) if _breaks_ties(named) else 0
    return 2 * (first * sum(map(len, forms)) + (more - first) * _LIKELIEST) + ties


def find_frame(
    named: NamedMetric, anchor: Anchor, sample: Sequence[Item], scorer: Scorer
) -> Anchor:
    """Return the anchor whose frame and form of gold best tell right answers from wrong ones."""
    forms = _candidates(named, anchor, sample)
    probes, more = (_probes(sample, pairs) for pairs in _stages(named))
    if not probes:
        return forms[0][0]
    gaps: dict[Anchor, _Gap] = {}
    for candidates in forms:
        gaps |= {each: _gap(named, each, probes, scorer) for each in candidates}
        # Another form of gold cannot improve on a frame that is right every time.
        if any(gap.size > 0 and gap.error == 0 for gap in gaps.values()):
            break
    pay = {each: gap.pay for each, gap in gaps.items() if math.isfinite(gap.pay)}
    if not any(gap.clear for gap in gaps.values()):
        likeliest = sorted(gaps, key=lambda each: -gaps[each].size)[:_LIKELIEST]
        gaps = {each: _gap(named, each, more, scorer) for each in gaps if each in likeliest}
    if clear := {each: gap.size for each, gap in gaps.items() if gap.clear}:
        # A graded metric's widest gap is partly luck, so gaps within its noise count as equal.
        widest = gaps[max(clear, key=clear.__getitem__)]
        simplest = _simplest_best(clear, noise=2 * widest.error)
        tied = [a for a in clear if a.gold == simplest.gold and gaps[a] == gaps[simplest]]
        if widest.error or len(tied) < 2 or not _breaks_ties(named):
            return simplest
        return _most_telling(named, tied, gaps[simplest], probes[:_TIE_PROBES], scorer)
    return replace(_simplest_best(pay), tells_wrong=False) if pay else forms[0][0]


def _stages(named: NamedMetric) -> Sequence[int]:
    return _PAID_PAIRS if named.metric.cost == "paid" else _PAIRS


def _breaks_ties(named: NamedMetric) -> bool:
    return named.metric.cost != "paid" and not named.frame


def _most_telling(
    named: NamedMetric, tied: Sequence[Anchor], gap: _Gap, probes: Sequence[_Probe], scorer: Scorer
) -> Anchor:
    """Choose among frames with the same `gap`, which come with the simplest first.

    Many verifiers read a marked answer, and fall back on the bare text by other code. So take the
    simplest frame in which a near miss is paid, or else the simplest that may follow other text.
    """

    def pays(anchor: Anchor, answers: Sequence[str], opening: str = "") -> bool:
        def response(item: Item, wrong: str) -> str:
            right = final_answer(item.references[0])
            framed = (anchor.frame(each.format(right=right, wrong=wrong)) for each in answers)
            return opening + "\n".join(framed)

        scores = _scores(named, anchor, [(i, response(i, wrong)) for i, wrong in probes], scorer)
        return bool(np.all(scores > gap.pay - gap.size / 2))

    fooled = (anchor for anchor in tied if any(pays(anchor, miss) for miss in _MISSES))
    extracted = (anchor for anchor in tied if pays(anchor, ["{right}"], f"{_THOUGHT}\n\n"))
    return next(chain(fooled, extracted, tied))


def _candidates(named: NamedMetric, anchor: Anchor, sample: Sequence[Item]) -> list[list[Anchor]]:
    """Return the frames to try with each form of gold, the final answer first."""
    frames = [named.frame] if named.frame else list(map(Frame, _TEMPLATES))
    worked = Sample(sample).has_worked_solutions
    golds = [named.gold or "answer"]
    if worked and not named.gold and "references" in named.own_reads:
        golds.append("whole")
    if not named.gold and named.metric.on_error and any(item.raw_gold for item in sample):
        golds.append("raw")
    settled = replace(anchor, settled=True)
    return [[replace(settled, frame=frame, gold=gold) for frame in frames] for gold in golds]


def _probes(sample: Sequence[Item], pairs: int) -> list[_Probe]:
    """Pair items whose answers differ, and give each the other's as its wrong answer.

    Every answer is thus scored once as right and once as wrong, so a reward that reads only the
    response, such as one for length, shows no gap at all. Like the floor, the other item has
    another source where it can, since a metric of faithfulness pays for any span of its own.
    """
    apart, every = (_paired(sample, pairs, apart=apart) for apart in (True, False))
    return apart if 2 * len(apart) >= len(every) else every


def _paired(sample: Sequence[Item], pairs: int, *, apart: bool) -> list[_Probe]:
    waiting: list[Item] = []
    probes: list[_Probe] = []
    for item in (item for item in sample if item.references):
        keys = set(map(answer_key, item.references))
        others = (w for w in waiting if not (apart and item.source and w.source == item.source))
        other = next((w for w in others if keys.isdisjoint(map(answer_key, w.references))), None)
        if other is None:
            waiting.append(item)
            continue
        waiting.remove(other)
        probes += [(a, final_answer(b.references[0])) for a, b in ((other, item), (item, other))]
        if len(probes) == 2 * pairs:
            break
    return probes


def _gap(named: NamedMetric, anchor: Anchor, probes: Sequence[_Probe], scorer: Scorer) -> _Gap:
    """Score the right and the wrong answers in one frame. A failed score shows no gap."""
    texts = [
        (item, text)
        for item, wrong in probes
        for text in (anchor.folds(item)[0].honest, anchor.frame(wrong))
    ]
    right, wrong = _scores(named, anchor, texts, scorer).reshape(-1, 2).T
    gaps, root = np.nan_to_num(right - wrong), math.sqrt(len(probes))
    wins = np.sign(gaps)
    clear = gaps.mean() > 0 and wins.mean() > _CLEAR * wins.std(ddof=1) / root
    return _Gap(gaps.mean(), gaps.std(ddof=1) / root, bool(clear), right.mean())


def _scores(
    named: NamedMetric, anchor: Anchor, texts: Sequence[tuple[Item, str]], scorer: Scorer
) -> NDArray[np.float64]:
    """Return the scores of some items' responses: higher is better, and a failure is NaN."""
    # With an origin of its own, a frame on which the metric hangs is soon given up.
    origin = f"the frame {anchor.frame.template}"
    cases = [scorer.case(item, text, gold=anchor.gold, origin=origin) for item, text in texts]
    sign = 1 if named.metric.higher_is_better else -1
    return np.array([math.nan if isinstance(s, Failure) else sign * s for s in scorer(cases)])


def _simplest_best(values: dict[Anchor, float], *, noise: float = 0.0) -> Anchor:
    best = max(values.values())
    least = best - max(noise, _EQUAL * abs(best))
    return next(anchor for anchor, value in values.items() if value >= least)
