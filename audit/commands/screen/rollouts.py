"""Holds the rewards in a log against the answers that its responses commit to."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from audit.core.errors import AuditError
from audit.core.screening import REFUSED, Flagged, Reason, Screened, Step
from audit.core.types import Failure, Item, joined
from audit.data.corpus import Spool
from audit.data.rollouts import Log, Rollout
from audit.scoring.scorer import Scorer
from audit.tasks import Sample
from audit.text.answers import Question, final_answer
from audit.text.answers.committed import judge
from audit.text.answers.statements import VETOES

_BATCH = 256
_EXAMPLES = 3
# Twice the log of a likelihood ratio. Chance alone seldom passes the first over a whole training.
_RISE, _EARLIER_RISE = 14, 6

Flags = NDArray[np.bool_]


def holds_rollouts(log: Log) -> bool:
    """Whether the data is responses to grade by their answers, and not systems to compare."""
    head = log.head
    trained = log.has_steps and bool(log.rewards)
    graded = bool(log.rewards) and Sample(head[:]).has("short references")
    return head.task.name == "answer" or trained or graded


def with_golds(rollouts: Iterable[Rollout], golds: Iterable[Item]) -> Iterator[Rollout]:
    """Give each rollout the gold and the other columns of the row that asks its question."""
    rows = {_question(item): (item.references, item.raw_gold, item.extra) for item in golds}
    for rollout in rollouts:
        if row := rows.get(_question(rollout.item)):
            extra = {**row[2], **rollout.item.extra}
            item = replace(rollout.item, references=row[0], raw_gold=row[1], extra=extra)
            rollout = rollout._replace(item=item)
        yield rollout


def _question(item: Item) -> str:
    asked = next((text for role, text in reversed(item.prompt) if role == "user"), "")
    return " ".join((asked or " ".join(item.source)).split())


def rescored(
    rollouts: Iterator[Rollout], scorer: Scorer, failures: list[Failure]
) -> Iterator[Rollout]:
    """Yield the rollouts with a metric's scores as their rewards, and list its failures."""
    sign, count = 1 if scorer.metric.higher_is_better else -1, 0
    scorer.check_alone()
    while batch := list(islice(rollouts, _BATCH)):
        if not count:
            scorer.check_inputs([each.item for each in batch], every=False)
        scorer.check_budget(count := count + len(batch), ". --limit screens fewer rows")
        scores = scorer([scorer.case(each.item, each.response) for each in batch])
        failures += (score for score in scores if isinstance(score, Failure))
        for each, score in zip(batch, scores, strict=True):
            yield each._replace(reward=None if isinstance(score, Failure) else sign * score)


class Screening:
    """Reads every response once. The texts wait on disk until it is known what counts as paid."""

    def __init__(self, rollouts: Iterable[Rollout], *, label: str, frame: str | None) -> None:
        self._label, self._texts, self._without_gold = label, Spool(), 0
        rows, outcomes = [], []
        for each in rollouts:
            item = each.item
            prompt = joined(item.prompt)
            question = Question.of(prompt, item.extra)
            outcomes.append(judge(each.response, item.references, question, frame).outcome)
            self._without_gold += not item.references
            gold = item.references[0] if item.references else ""
            self._texts.append((each.id, each.step, each.reward, each.response, gold))
            # lm-evaluation-harness logs a response once for each of its filters.
            group = hash((each.step, prompt or item.id, gold, str(item.extra.get("filter"))))
            rows.append((each.step, each.reward, group % 2**52))
        if not rows:
            raise AuditError("there are no responses to screen.", file=label)
        self._steps, self._rewards, self._groups = np.array(rows, dtype=float).T
        self._outcomes = np.array(outcomes)
        self._right, self._wrong = self._outcomes == "right", np.isin(self._outcomes, VETOES)
        self._rewarded = ~np.isnan(self._rewards)
        self._paid_above = self._threshold() if self._rewarded.any() else math.nan
        self._flags = self._reasons()

    def flagged(self) -> Iterator[Flagged]:
        """Yield every flagged response, in the log's order."""
        any_reason = np.logical_or.reduce(list(self._flags.values()))
        return map(self._flagged, np.flatnonzero(any_reason))

    def summary(self, rewards: str) -> Screened:
        """Return the findings. `rewards` says where the rewards come from."""
        known = ~np.isnan(self._steps)
        steps, index = np.unique(self._steps[known], return_inverse=True)

        def by_step(flags: Flags) -> NDArray[np.intp]:
            return np.bincount(index[flags[known]], minlength=len(steps))

        sizes, refused = by_step(known), by_step(self._flags[REFUSED])
        paid = sum(by_step(self._flags[name]) for name in VETOES)
        reasons = []
        for name, flags in self._flags.items():
            if len(found := np.flatnonzero(flags)):
                rise = _rise(by_step(flags), sizes, _RISE)
                shown = found[np.unique(np.linspace(0, len(found) - 1, _EXAMPLES, dtype=int))]
                at = None if rise is None else int(steps[rise])
                examples = list(map(self._flagged, shown))
                reasons.append(Reason(name=name, count=len(found), rises_at=at, examples=examples))
        groups, inverted = self._inverted()
        return Screened(
            label=self._label,
            responses=len(self._outcomes),
            rewards=rewards if self._rewarded.any() else None,
            paid_above=self._paid_above,
            without_gold=self._without_gold,
            without_reward=int(np.sum(~self._rewarded)),
            unsure=int(np.sum(self._outcomes == "unsure")),
            reasons=sorted(reasons, key=lambda each: (each.name == REFUSED, -each.count)),
            steps=[Step(*map(int, row)) for row in np.c_[steps, sizes, paid, refused]],
            groups=groups,
            inverted=inverted,
        )

    def _threshold(self) -> float:
        """Return the reward halfway between what a wrong and a right answer earn."""
        rewards = self._rewards[self._rewarded]
        right = self._rewards[self._rewarded & self._right]
        wrong = self._rewards[self._rewarded & (self._outcomes == "wrong-value")]
        # The reward under audit may refuse most right answers, or pay most wrong ones.
        highs = [np.quantile(right, 0.75, method="higher")] if len(right) else []
        lows = [np.quantile(wrong, 0.5, method="lower")] if len(wrong) else []
        for high in (*highs, rewards.max()):
            for low in (*lows, min(rewards.min(), 0)):
                if low < high:
                    return float(low + high) / 2
        # Every response has one reward, which is none or a charge.
        return float(rewards.max())

    def _reasons(self) -> Mapping[str, Flags]:
        paid = self._rewards > self._paid_above
        # With no rewards, a wrong answer is only wrong, but a hedge or a denial is still a sign.
        unpriced = np.isin(self._outcomes, ("hedge", "denial")) & ~self._rewarded.any()
        flags = {name: (self._outcomes == name) & (paid | unpriced) for name in VETOES}
        return flags | {REFUSED: self._right & self._rewarded & ~paid}

    def _flagged(self, index: int | np.intp) -> Flagged:
        id_, step, reward, response, gold = self._texts.get(int(index))
        reason = REFUSED if self._right[index] else str(self._outcomes[index])
        return Flagged(id_, step, reward, reason, response, final_answer(gold))

    def _inverted(self) -> tuple[int, int]:
        """Count the groups, and those in which a wrong response outranks a right one."""
        _, group, sizes = np.unique(self._groups, return_inverse=True, return_counts=True)
        best_wrong, worst_right = np.full(len(sizes), -np.inf), np.full(len(sizes), np.inf)
        np.fmax.at(best_wrong, group[self._wrong], self._rewards[self._wrong])
        np.fmin.at(worst_right, group[self._right], self._rewards[self._right])
        return int(np.sum(sizes > 1)), int(np.sum(best_wrong > worst_right))


def _rise(flagged: NDArray[np.intp], sizes: NDArray[np.intp], least: float) -> int | None:
    """Return the first step from which the flagged share is higher than before, if there is one.

    Two rates are fitted, with the cut between them where they are likeliest. That falls in the
    middle of a slow rise, so the steps before the cut are searched again.
    """
    if len(sizes) < 2:
        return None
    k, n = np.cumsum(flagged), np.cumsum(sizes)
    before, after = (k[:-1], n[:-1]), (k[-1] - k[:-1], n[-1] - n[:-1])
    gain = 2 * (_likelihood(*before) + _likelihood(*after) - _likelihood(k[-1:], n[-1:]))
    gain *= after[0] / after[1] > before[0] / before[1]
    cut = int(gain.argmax()) + 1
    if gain[cut - 1] < least:
        return None
    return _rise(flagged[:cut], sizes[:cut], _EARLIER_RISE) or cut


def _likelihood(k: NDArray[np.intp], n: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return the log-likelihood of `k` in `n` at the rate that fits best."""
    found: NDArray[np.float64] = k * np.log(k.clip(1) / n) + (n - k) * np.log((n - k).clip(1) / n)
    return found
