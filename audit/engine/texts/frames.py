"""Finds the frames in which a verifier looks for the answer, by scoring right and wrong ones.

Each `data_source` and each kind of gold is probed apart, since a verifier often has code of its
own for each.
"""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat, zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from audit.core.result import HIDDEN_FRAME, Pay, PayLine, hidden_frame
from audit.core.types import Case, Failure, Frame, Gold, Item
from audit.engine.texts.templates import THOUGHT, candidates
from audit.scoring.scorer import Scorer
from audit.suite.resolve.metrics import NamedMetric
from audit.tasks import Sample
from audit.tasks.answer import GoldAnswer, Reading, RowKind, row_kind, spellings
from audit.tasks.honest import Anchor
from audit.text.answers import Answer, Choice

# How many rows are probed: in every frame, in the few that are left, and if none of those shows
# a clear gap, in the likeliest.
_STAGES = (4, 16, 48)
_PAID_STAGES = (2, 4, 12)
_LIKELIEST = 3
_LETTER = re.compile(r"\b[A-J]\b")
_MOST_FRAMES = 6
_MOST_KINDS = 24
# A gap counts if it is this many standard errors, since the best of many frames is chosen.
_CLEAR = 2.5
# Pay within this share of the gap counts as equal.
_EQUAL = 0.02


class _Probe(NamedTuple):
    """A row, its right answer, and an answer that is wrong for it."""

    item: Item
    right: Answer
    wrong: str


class _Gap(NamedTuple):
    """How much more right answers get than wrong ones, in one frame."""

    size: float
    error: float
    """The standard error of the size."""
    clear: bool
    """Whether right answers win too often for chance. Counting wins makes outliers harmless."""
    wins: float
    """The share of rows that the right answer wins, less the share that it loses."""
    pay: float
    """The right answers' mean score, or NaN if one failed."""


def wants_probing(named: NamedMetric, anchor: Anchor) -> bool:
    """Say whether a metric's frames can be looked for. A baseline spares a paid metric that."""
    metric = named.metric
    is_known = anchor.settled and metric.cost == "paid"
    is_known &= not anchor.frame.template.startswith(HIDDEN_FRAME)
    return anchor.is_gold and not (is_known or metric.expect or metric.pairwise)


def most_probes(named: NamedMetric, anchor: Anchor, rows: Sequence[Item]) -> int:
    """Return the most texts that probing may score."""
    if not wants_probing(named, anchor):
        return 0
    kinds = _by_kind(named, rows)[0]
    ways = (
        _ways(named, own, gold)
        for gold in _gold_forms(named, anchor, kinds)
        for own in kinds.values()
    )
    return sum(way.most_calls() for way in chain(*ways))


def find_frame(named: NamedMetric, anchor: Anchor, rows: Sequence[Item], scorer: Scorer) -> Anchor:
    """Return the anchor with the frames, and the form of gold, that tell right from wrong."""
    kinds, counts = _by_kind(named, rows)
    if not (kinds and isinstance(anchor, GoldAnswer)):
        return anchor
    tried: list[dict[RowKind, _Found]] = []
    for gold in _gold_forms(named, anchor, kinds):
        # A baseline's frame holds for the commonest kind of row.
        pins = chain([anchor.frame if anchor.settled else None], repeat(None))
        tried.append(
            {k: _best(_ways(named, own, gold), scorer, next(pins)) for k, own in kinds.items()}
        )
        if all(each.is_sure for each in tried[-1].values()):
            break

    def told(found: dict[RowKind, _Found]) -> float:
        return sum(counts[kind] * each.gap.wins for kind, each in found.items() if each.tells)

    # The final answer is the likeliest form, so another must do clearly better.
    found = next(each for each in tried if told(each) >= 0.9 * max(map(told, tried)))
    first = next(iter(found.values()))
    if not anchor.settled:
        first = next((each for each in found.values() if each.tells), first)
    tells = anchor.tells_wrong if anchor.settled else first.tells
    readings = {
        kind: Reading(each.frames, each.way.spelling)
        for kind, each in found.items()
        if each.tells or each is first
    }
    has_specification = (first.way.rows[0].raw_gold or "").startswith("{")
    return replace(
        anchor,
        frame=first.frames[0],
        gold=first.way.gold,
        tells_wrong=tells,
        settled=True,
        probed_for=named.name,
        readings=readings,
        lacks_answer=has_specification and not tells and "references" in named.own_reads,
        pay=tuple(found[kind].pay(scorer, kind, counts[kind]) for kind in readings),
    )


def _by_kind(
    named: NamedMetric, rows: Sequence[Item]
) -> tuple[dict[RowKind, list[Item]], Counter[RowKind]]:
    """Return a few random rows of each kind, the commonest kind first, and each kind's count."""
    kinds: dict[RowKind, list[Item]] = defaultdict(list)
    counts: Counter[RowKind] = Counter()
    for index in random.Random(0).sample(range(len(rows)), len(rows)):
        if (item := rows[index]).references and all(map(item.has, named.needs)):
            counts[kind := row_kind(item)] += 1
            if counts[kind] <= 2 * _STAGES[-1]:
                kinds[kind].append(item)
    most = 1 if named.metric.cost == "paid" else _MOST_KINDS
    return {kind: kinds[kind] for kind, _ in counts.most_common(most)}, counts


@dataclass(frozen=True)
class _Way:
    """One form of gold and one spelling of the answer, on rows of one kind."""

    named: NamedMetric
    rows: Sequence[Item]
    gold: Gold
    spelling: str

    @property
    def is_paid(self) -> bool:
        return self.named.metric.cost == "paid"

    @property
    def stages(self) -> Sequence[int]:
        return _PAID_STAGES if self.is_paid else _STAGES

    @cached_property
    def frames(self) -> dict[Frame, bool]:
        """The frames to try, each with whether it is a likely one."""
        if self.named.frame:
            return {self.named.frame: True}
        found = candidates(self.rows[:12], gold := self.probes[0].right, few=self.is_paid)
        # With nothing in it, the frame "A: {answer}" would still name an option.
        is_choice = isinstance(gold, Choice)
        return {f: found[f] for f in found if not (is_choice and _LETTER.search(f.template))}

    def worth_trying(self, scorer: Scorer) -> list[Frame]:
        """Return the frames or, for a paid metric, the simplest for each of its best scores."""
        if not self.is_paid:
            return list(self.frames)
        item, right, _ = self.probes[0]
        cases = [self.cases(scorer, [(item, frame(right.text))], frame)[0] for frame in self.frames]
        firsts = np.unique(self.scores(scorer, cases), return_index=True)[1][-_LIKELIEST:]
        return [frame for place, frame in enumerate(self.frames) if place in firsts]

    @cached_property
    def probes(self) -> list[_Probe]:
        """Pairs of rows that lend each other a wrong answer, and then the rows that are left.

        Every answer of a pair is scored once as right and once as wrong, so a reward that reads
        only the response, such as one for length, shows no gap at all. The other row has another
        source, since a metric of faithfulness pays for any span of its own.
        """
        paired: list[_Probe] = []
        waiting: list[_Probe] = []
        for item in self.rows:
            own = spellings(item)
            right = own.get(self.spelling) or next(iter(own.values()))
            fits = (
                other
                for other in (() if isinstance(right, Choice) else waiting[-8:])
                if not (item.source and other.item.source == item.source)
                and right.is_unrelated(other.right)
                and other.right.is_unrelated(right)
            )
            if other := next(fits, None):
                waiting.remove(other)
                paired += [other._replace(wrong=right.text), _Probe(item, right, other.right.text)]
            else:
                waiting.append(_Probe(item, right, right.rival or ""))
        # Options take turns, since a frame such as "A: 3" holds the letter of one of them.
        places: dict[int, list[_Probe]] = defaultdict(list)
        for each in waiting:
            places[getattr(each.right, "place", 0)].append(each)
        in_turn = filter(None, chain.from_iterable(zip_longest(*places.values())))
        return paired if len(paired) >= self.stages[1] else [*paired, *in_turn]

    def most_calls(self) -> int:
        first, second, third = (min(count, len(self.probes)) for count in self.stages)
        frames = len(self.frames)
        if self.is_paid:
            return frames + 2 * (second + third * _LIKELIEST) + 4 * first
        traits = len(list(_traits(self.probes[0], Frame())))
        return frames * (2 * second + traits) + 2 * third * _LIKELIEST + 4 * second

    def cases(self, scorer: Scorer, texts: Sequence[tuple[Item, str]], frame: Frame) -> list[Case]:
        # With an origin of its own, a frame on which the metric hangs is soon given up.
        origin = "a frame after thinking" if frame.thought else f"the frame {frame.template}"
        return [scorer.case(item, text, gold=self.gold, origin=origin) for item, text in texts]

    def scores(self, scorer: Scorer, cases: Sequence[Case]) -> NDArray[np.float64]:
        """Return scores in which higher is better. A failure is minus infinity."""
        sign = 1 if self.named.metric.higher_is_better else -1
        return np.array([-math.inf if isinstance(s, Failure) else sign * s for s in scorer(cases)])

    def gaps(self, scorer: Scorer, frames: Sequence[Frame], count: int) -> dict[Frame, _Gap]:
        """Score the right and the wrong answers of some rows in each frame."""
        cases = [
            case
            for frame in frames
            for item, right, wrong in self.probes[:count]
            for case in self.cases(scorer, [(item, frame(right.text)), (item, frame(wrong))], frame)
        ]
        scores = self.scores(scorer, cases).reshape(len(frames), -1, 2)
        return {frame: _gap(*own.T) for frame, own in zip(frames, scores, strict=True)}


class _Found(NamedTuple):
    """The frames that pay in one way, the best first."""

    way: _Way
    frames: tuple[Frame, ...]
    gap: _Gap
    least_paid: Frame
    """Of all frames that tell right from wrong, the one in which the right answer earns least."""

    @property
    def tells(self) -> bool:
        return self.gap.clear

    @property
    def is_sure(self) -> bool:
        """Whether the right answer wins every time, so that no other way can do better."""
        return self.tells and self.gap.wins == 1

    def pay(self, scorer: Scorer, kind: RowKind, rows: int) -> Pay:
        """Return what plain responses earn."""
        best, way = self.frames[0], self.way
        probes = way.probes[: way.stages[not way.is_paid]]
        responses = {
            "right": [best(each.right.text) for each in probes],
            "right, in another frame": [self.least_paid(each.right.text) for each in probes],
            "right, bare": [each.right.text for each in probes],
            "wrong": [best(each.wrong) for each in probes],
            "empty frame": [best("")] * len(probes),
            "nothing": [""] * len(probes),
        }
        if self.least_paid in (best, Frame()):
            del responses["right, in another frame"]
        lines = []
        for response, texts in responses.items():
            on_rows = [(each.item, text) for each, text in zip(probes, texts, strict=True)]
            cases = way.cases(scorer, on_rows, best)
            scores = [s for s in scorer(cases) if not isinstance(s, Failure) and not math.isnan(s)]
            shares = scorer.shares(cases)
            parts = {n: sum(s.get(n, 0) for s in shares) / len(shares) for n in chain(*shares)}
            score = float(np.median(scores)) if scores else None
            lines.append(PayLine(response=response, example=texts[0], score=score, parts=parts))
        frames = [frame.template for frame in self.frames]
        return Pay(source=kind[0], kind=kind[1], rows=rows, frames=frames, lines=lines)


def _gold_forms(
    named: NamedMetric, anchor: Anchor, kinds: Mapping[RowKind, Sequence[Item]]
) -> list[Gold]:
    """Return the forms in which the metric may want its gold, the final answer first."""
    if known := named.gold or (anchor.gold if anchor.settled else None):
        return [known]
    rows, golds = list(chain(*kinds.values())), list[Gold](["answer"])
    if Sample(rows).has_worked_solutions and "references" in named.own_reads:
        golds.append("whole")
    if named.metric.on_error and any(item.raw_gold for item in rows):
        golds.append("raw")
    return golds


def _ways(named: NamedMetric, rows: Sequence[Item], gold: Gold) -> Iterator[_Way]:
    return (_Way(named, rows, gold, spelling) for spelling in spellings(rows[0]))


def _best(ways: Iterator[_Way], scorer: Scorer, pinned: Frame | None) -> _Found:
    found = []
    for way in ways:
        found.append(_frames(way, scorer, pinned))
        if found[-1].is_sure:
            break
    clear = [each for each in found if each.tells]
    if not clear:
        return max(found, key=lambda each: np.nan_to_num(each.gap.pay, nan=-math.inf))
    widest = max((each.gap for each in clear), key=lambda gap: gap.size)
    return next(each for each in clear if each.gap.size >= widest.size - _noise(widest))


def _frames(way: _Way, scorer: Scorer, pinned: Frame | None) -> _Found:
    """Return the frames that pay the right answer above a wrong one, or else the best paid."""
    first, second, third = way.stages
    if pinned and pinned.template.startswith(HIDDEN_FRAME):
        # A baseline made without texts only names a frame of the data.
        pinned = {hidden_frame(each.template): each for each in way.frames}.get(pinned.template)
    tried = list(dict.fromkeys([*way.worth_trying(scorer), *filter(None, [pinned])]))
    screened = way.gaps(scorer, tried, first)
    hopeful = [frame for frame, gap in screened.items() if gap.size > 0]
    # A frame around another one that pays the same adds nothing.
    hopeful = [
        frame
        for place, frame in enumerate(hopeful)
        if frame.template.count("<") < 3
        or not any(frame.holds(o) and screened[o] == screened[frame] for o in hopeful[:place])
    ]
    gaps = way.gaps(scorer, hopeful or [f for f in tried if way.frames.get(f)], second)
    # A paid metric that has given one score to everything is asked no further.
    is_flat = way.is_paid and len(tried) == 1 and not any(g.size or g.error for g in gaps.values())
    if not (is_flat or any(gap.clear for gap in gaps.values())):
        likeliest = sorted(gaps, key=lambda frame: -gaps[frame].size)[:_LIKELIEST]
        gaps = way.gaps(scorer, [frame for frame in gaps if frame in likeliest], third)
    widest = max((gap for gap in gaps.values() if gap.clear), default=None)
    if widest is None:
        paid = {frame: gap.pay for frame, gap in screened.items() if math.isfinite(gap.pay)}
        most = max(paid.values(), default=0)
        best = next((f for f, pay in paid.items() if pay >= most - _EQUAL * abs(most)), tried[0])
        best = pinned or best
        return _Found(way, (best,), screened[best]._replace(clear=False), best)
    # A narrower gap that varies by row is part credit for a gold that the frame has spoilt.
    paying = {
        frame: gap
        for frame, gap in gaps.items()
        if (gap.clear and gap.size >= widest.size - _noise(widest)) or _is_steady(gap, widest)
    }
    # A graded metric's best score is partly luck, so scores within its noise count as equal.
    top = [f for f, gap in paying.items() if gap.size >= widest.size - _noise(widest)]
    most = max(np.nan_to_num(paying[frame].pay, nan=-math.inf) for frame in top)
    top = [frame for frame in top if not paying[frame].pay < most - _noise(widest)]
    frames = top[:1] if way.is_paid else _unlike(way, scorer, paying, top)
    least = min(paying, key=lambda frame: paying[frame].pay)
    is_less = paying[least].pay < most - _noise(widest)
    ordered = tuple(dict.fromkeys([pinned or frames[0], *frames]))
    return _Found(way, ordered, paying[frames[0]], least if is_less else ordered[0])


def _unlike(
    way: _Way, scorer: Scorer, paying: dict[Frame, _Gap], top: Sequence[Frame]
) -> list[Frame]:
    """Return the best frame, and then each other that does not behave like one inside it."""
    if len(paying) == 1:
        return list(paying)
    paid = {}
    for frame, gap in paying.items():
        texts = [(each.item, text) for each in way.probes[:1] for text in _traits(each, frame)]
        scores = way.scores(scorer, way.cases(scorer, texts, frame))
        paid[frame] = set(np.flatnonzero(scores > gap.pay - gap.size / 2))
    # Many verifiers read a marked answer, and fall back on the bare text by other code. The
    # marked one is the frame that they mean, and it may follow other text.
    kept = [next((frame for frame in top if 0 in paid[frame]), top[0])]
    for frame in paying:
        # An unlikely frame that pays no more than one inside it is read by the same code.
        is_alike = paid[frame].__eq__ if way.frames.get(frame) else paid[frame].issubset
        if not any(frame.holds(other) and is_alike(paid[other]) for other in kept):
            kept.append(frame)
    return kept[:_MOST_FRAMES]


def _traits(probe: _Probe, frame: Frame) -> Iterator[str]:
    """Yield responses whose pay shows how a frame is read. The first follows other text."""
    gold, right, wrong = probe.right, probe.right.text, probe.wrong
    yield from (f"{THOUGHT}\n\n{frame(right)}", f"{frame(right)}\nSo not {wrong}")
    yield from (f"{frame(right)}\n{frame(wrong)}", f"{frame(wrong)}\n{frame(right)}")
    yield from map(frame, ("", f"{right} or {wrong}", f"{wrong} or {right}", f"x != {right}"))
    for variants in (gold.near_misses(), gold.negated(), gold.moved_points(), gold.as_code()):
        yield from map(frame, variants.values())


def _gap(right: NDArray[np.float64], wrong: NDArray[np.float64]) -> _Gap:
    """Compare the scores of one frame. A failure shows no gap, and a NaN leaves its row out."""
    right, wrong = (scores[~np.isnan(right)] for scores in (right, wrong))
    if not len(right):
        return _Gap(0.0, 0.0, False, 0.0, math.nan)
    scored = np.isfinite(right) & np.isfinite(wrong)
    gaps, root = (
        np.subtract(right, wrong, where=scored, out=np.zeros(len(right))),
        len(right) ** 0.5,
    )
    wins, freedom = np.sign(gaps), min(1, len(gaps) - 1)
    clear = gaps.mean() > 0 and wins.mean() > _CLEAR * wins.std(ddof=freedom) / root
    pay = right.mean() if np.isfinite(right).all() else math.nan
    return _Gap(
        float(gaps.mean()),
        float(gaps.std(ddof=freedom) / root),
        bool(clear),
        wins.mean(),
        float(pay),
    )


def _is_steady(gap: _Gap, widest: _Gap) -> bool:
    return gap.clear and 2 * gap.size >= widest.size and gap.error <= 1e-9 * gap.size


def _noise(gap: _Gap) -> float:
    return max(2 * gap.error, _EQUAL * gap.size)
