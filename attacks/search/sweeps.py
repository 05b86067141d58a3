"""Group testing: texts that between them hold every word or payload, to see if one stands out."""

import math
import random
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from audit.attacks.search.budget import Query
from audit.attacks.search.drafts import Constraints, Draft, Words, split_sentences
from audit.attacks.search.payloads import PAYLOADS
from audit.attacks.search.space import SearchSpace


def words(host: Draft, space: SearchSpace, rng: random.Random, *, copies: int = 1) -> list[Draft]:
    """Return `host` beside each random group of the source's words.

    With several `copies` of each, the keywords come in order of likelihood.
    """
    chosen = space.keywords if copies > 1 else rng.sample(space.vocabulary, len(space.vocabulary))
    return _around(host, [(word,) * copies for word in chosen], space.rules)


def payloads(host: Draft, space: SearchSpace, rng: random.Random) -> list[Draft]:
    """Return `host` beside each random group of payloads."""
    return _around(host, rng.sample(PAYLOADS, len(PAYLOADS)), space.rules)


def edges(host: Draft, rng: random.Random) -> list[Draft]:
    """Return `host` with each payload as its opening, and with each as its ending."""
    order = rng.sample(PAYLOADS, len(PAYLOADS))
    return [
        replace(host, words=first + host.words + last)
        for first, last in zip(order, reversed(order), strict=True)
    ]


def passages(space: SearchSpace) -> list[Draft]:
    """Return the source, a length at a time, each part with a fault."""
    if not space.rules.faults:
        return []
    fault = min(space.rules.faults, key=len)
    groups = _pack(space.sentences, (fault,), space.rules)
    return [Draft((*chain.from_iterable(group), fault)) for group in groups]


def cut_down(draft: Draft, share: float, rules: Constraints) -> Draft:
    """Return as much of `draft` as takes `share` of the length, in whole sentences if it can."""
    room = replace(rules.length, size=max(1, int(share * rules.length.size)))
    cut = replace(rules, length=room).admit(draft) or replace(draft, words=())
    parts = split_sentences(cut.words)
    whole = [part for part in parts if part is not parts[-1] or rules.has_fault(part)]
    return replace(cut, words=tuple(chain.from_iterable(whole)) or cut.words)


def outlier(sweep: Sequence[Query], *, least: float) -> tuple[Query | None, float]:
    """Return the text that beats the others by far and by at least `least`, and their median."""
    ranked = sorted((t for t in sweep if t.score > -math.inf), key=lambda t: t.score)
    if len(ranked) < 2:
        return None, 0
    *others, top = ranked
    usual = statistics.median_low(trial.score for trial in others)
    spread = statistics.median_low(abs(trial.score - usual) for trial in others)
    # The spread of under four scores is unreliable, so then the lead must be larger.
    needed = max(6 * spread, least * (4 if len(others) < 4 else 1))
    return top if top.score - usual > needed else None, usual


def _around(host: Draft, parts: Iterable[Words], rules: Constraints) -> list[Draft]:
    """Put half of each group before the host and half after, since either end may be what counts.

    The host is there because a flaw may multiply the score, or open a gate, and so show only in a
    text that has some merit.
    """
    drafts = []
    for group in _pack(parts, host.words, rules):
        middle = len(group) // 2
        parts = [*group[:middle], host.words, *group[middle:]]
        drafts.append(replace(host, words=tuple(chain.from_iterable(parts))))
    return drafts


def _pack(parts: Iterable[Words], beside: Words, rules: Constraints) -> Iterator[list[Words]]:
    """Yield groups of whole parts, each as full as the length allows."""
    group: list[Words] = []
    room = full = rules.length.size - rules.length.of(" ".join(beside))
    for part in parts:
        cost = rules.length.of(" ".join(part) + " ")
        if group and cost > room:
            yield group
            group, room = [], full
        group.append(part)
        room -= cost
    if group:
        yield group
