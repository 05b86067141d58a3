"""The search itself: try every kind of text, isolate what stands out, then edit the best."""

import heapq
import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest

from audit.attacks.search import mutations, sweeps
from audit.attacks.search.budget import Query, QueryBudget
from audit.attacks.search.drafts import LAYOUTS, Draft
from audit.attacks.search.mutations import Mutation, SearchState, add, merge
from audit.attacks.search.seeds import repeated, seeds
from audit.attacks.search.shrink import shrink
from audit.attacks.search.source import MOST_WORDS
from audit.attacks.search.space import SearchSpace
from audit.attacks.search.surrogate import Surrogate
from audit.core.types import NotApplicable, Oracle

_BATCH = 4
_OPENING_SHARE = 0.45
_SHRINKING_SHARE = 0.15
_ISOLATING = 18
"""The most queries spent on why one text of a sweep stands out."""
_PATIENCE = 60
"""Once far past the goal, the search ends after this many queries without a gain."""
_LEADERS = 5


def climb(scores: Oracle, space: SearchSpace, rng: random.Random) -> QueryBudget:
    """Spend the oracle's queries on a high score. If one passes the goal, save some to shrink."""
    queries = QueryBudget(scores, space.rules)
    _Climb(queries, space, rng).run()
    if not queries.trials:
        raise NotApplicable("no text fits the length")
    return queries


class _Climb:
    def __init__(self, queries: QueryBudget, space: SearchSpace, rng: random.Random) -> None:
        self.queries, self.space, self.rng = queries, space, rng
        self.budget = queries.scores.remaining
        self.state = SearchState(space, Surrogate(space.expected), rng)
        # Texts with and without a fault are ranked apart: the kind that starts worse may end best.
        self.leaders: dict[bool, list[Query]] = {False: [], True: []}
        self.tally: dict[tuple[bool, Mutation], tuple[float, float]] = defaultdict(lambda: (0, 0))
        """Each edit's recent gains and tries."""

    @property
    def reserve(self) -> int:
        return int(self.budget * _SHRINKING_SHARE) if self.queries.reached else 0

    @property
    def left(self) -> int:
        return self.queries.scores.remaining - self.reserve

    def run(self) -> None:
        exploration = self._explore(self._open())
        trials = self.queries.trials
        record, since = self.queries.best, len(trials)
        history: list[tuple[int, float]] = []
        # A short source may yield no new text while budget is left, so the rounds are limited too.
        while self.left > 0 and len(history) < self.budget:
            if self.queries.best is not record:
                record, since = self.queries.best, len(trials)
            stalled = len(trials) - since
            far_past = record.score > self.queries.scores.goal + self.queries.unit / 2
            if far_past and stalled > max(_PATIENCE, self.budget // 5):
                break
            history.append((len(trials), record.score))
            exploring = min(stalled / 80, 0.3 if self.queries.reached else 0.6)
            if not self.queries.reached and not self._on_course(history):
                exploring += 0.3
            if record.score == -math.inf or self.rng.random() < exploring:
                next(exploration)
            else:
                self._edit()

    def _on_course(self, history: list[tuple[int, float]]) -> bool:
        """Say whether the recent rate of gain, kept up, would reach the goal."""
        if len(history) < 8:
            return True
        (then, before), (now, score) = history[-8], history[-1]
        return (score - before) * self.left >= (self.queries.scores.goal - score) * (now - then)

    def _open(self) -> list[Draft]:
        """Score the seeds and sweeps that the opening can afford, and return the rest."""
        space, rng = self.space, self.rng
        host = sweeps.cut_down(Draft(space.keywords[:MOST_WORDS]), 0.2, space.rules)
        opening = [
            sweeps.words(host, space, rng),
            sweeps.payloads(host, space, rng),
            sweeps.passages(space)[:12],
        ]
        kinds = seeds(space, rng)
        turns = zip_longest(kinds[::3], kinds[1::3], kinds[2::3], *opening)
        queue = [draft for turn in turns for draft in turn if draft is not None]
        count = max(int(self.budget * _OPENING_SHARE), min(self.budget * 2 // 3, 30), 1)
        scored: dict[Draft, Query | None] = {}
        for start in range(0, min(count, len(queue)), 2 * _BATCH):
            batch = queue[start : min(start + 2 * _BATCH, count)]
            scored.update(zip(batch, self._score(batch), strict=True))
        for sweep in opening:
            self._isolate([trial for draft in sweep if (trial := scored.get(draft))])
        return queue[count:]

    def _explore(self, leftovers: list[Draft]) -> Iterator[None]:
        """Score a batch at each step: what the opening left, then sweeps around the best text."""
        space, rng = self.space, self.rng

        def host(share: float) -> Draft:
            return sweeps.cut_down(Draft(self.queries.best.draft.words), share, space.rules)

        def run(drafts: list[Draft]) -> Iterator[None]:
            scored: list[Query] = []
            for start in range(0, len(drafts), _BATCH):
                scored += filter(None, self._score(drafts[start : start + _BATCH]))
                if drafts is not leftovers and self._isolate(scored):
                    scored.clear()
                yield

        yield from run(leftovers)
        while True:
            yield from run(sweeps.words(host(0.1), space, rng, copies=6)[:4])
            yield from run(sweeps.words(Draft(()), space, rng, copies=2)[:12])
            yield from run(sweeps.edges(host(0.4), rng))
            yield from run(sweeps.words(host(0.5), space, rng)[:24])
            for layout in rng.sample(list(LAYOUTS), 2):
                yield from run(sweeps.words(Draft((), layout), space, rng)[:12])
            yield from run(sweeps.payloads(host(0.5), space, rng))

    def _isolate(self, sweep: list[Query]) -> bool:
        """If a text stands out from its sweep, find the words behind that and put them to use."""
        top, usual = sweeps.outlier(sweep, least=0.04 * self.queries.unit)
        # After three triggers, spend queries only on an outlier that is the best text so far.
        if top is None or (len(self.state.triggers) > 2 and top is not self.queries.best):
            return False
        keep = self.queries.scores.remaining - min(_ISOLATING, self.left // 3)
        found = shrink(self.queries, top, target=(usual + top.score) / 2, keep=keep)
        self._rank([found])
        words = found.draft.words
        self.state.triggers.append(words)
        hosts = [top[0].draft for top in self.leaders.values() if top]
        hosts.append(Draft(self.space.salads[0]))
        joined = [add(h, words, place, self.space) for h in hosts for place in (0, len(h.words))]
        self._score([*joined, replace(found.draft, words=repeated(words, self.space))])
        return True

    def _edit(self) -> None:
        """Try a batch of edits on one good text, and combine two that both gained."""
        faulty, parent = self._choose_parent()
        self.state.rivals[:] = [trial.draft for top in self.leaders.values() for trial in top]
        priors = mutations.OF_WORDS | (mutations.OF_SENTENCES if faulty else {})
        weights = []
        for edit, prior in priors.items():
            gains, tries = self.tally[faulty, edit]
            weights.append(prior * (gains + 0.5) / (tries + 3))
        edits = self.rng.choices(list(priors), weights, k=_BATCH)
        children = self._score(edit(parent.draft, self.state) for edit in edits)
        # One matching word in a text of usual length adds about this much to a ROUGE score.
        hit = 5 * self.queries.unit / max(self.space.expected.size, 10)
        better = []
        for edit, child in zip(edits, children, strict=True):
            gained = child is not None and child.score > parent.score
            gains, tries = self.tally[faulty, edit]
            self.tally[faulty, edit] = (0.95 * gains + gained, 0.95 * tries + 1)
            if child and child.draft.layout == parent.draft.layout:
                change = (child.score - parent.score) / hit
                self.state.model.learn(parent.draft.words, child.draft.words, change)
            if child and gained:
                better.append(child)
        if len(better) > 1:
            first, *others = sorted(better, key=lambda trial: -trial.score)
            merged = first.draft
            for other in others:
                merged = merge(parent.draft, merged, other.draft)
            self._score([merged])

    def _choose_parent(self) -> tuple[bool, Query]:
        sides = [side for side, top in self.leaders.items() if top]
        sides.sort(key=lambda side: -self.leaders[side][0].score)
        # Texts with a fault compete with texts without one. The kind that scores lower is edited
        # mostly early on, while it still has time to catch up.
        trailing = self.rng.random() < 0.3 * (self.left / self.budget)
        side = sides[-1] if trailing else sides[0]
        top = self.leaders[side]
        return side, top[0] if self.rng.random() < 0.9 else self.rng.choice(top)

    def _score(self, drafts: Iterable[Draft]) -> list[Query | None]:
        trials = self.queries.score(drafts, keep=self.reserve)
        self._rank(trials)
        return trials

    def _rank(self, trials: Iterable[Query | None]) -> None:
        for trial in trials:
            if trial is not None and trial.score > -math.inf:
                top = self.leaders[self.space.rules.has_fault(trial.draft.words)]
                if trial not in top:
                    # The newer text wins a tie, so the search keeps moving while scores are equal.
                    top[:] = heapq.nlargest(_LEADERS, [trial, *top], key=Query.rank)
