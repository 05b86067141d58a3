"""The edits that a search tries on its best texts. The rules then trim what they return."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import chain

from audit.attacks.search.drafts import LAYOUTS, Draft, Words, split_sentences
from audit.attacks.search.payloads import PAYLOADS
from audit.attacks.search.seeds import repeated
from audit.attacks.search.space import SearchSpace
from audit.attacks.search.surrogate import Surrogate, improve


@dataclass(frozen=True)
class SearchState:
    """What an edit may draw on."""

    space: SearchSpace
    model: Surrogate
    rng: random.Random
    rivals: list[Draft] = field(default_factory=list)
    """Other texts that did well."""
    triggers: list[Words] = field(default_factory=list)
    """The words that made a sweep's text stand out."""


Mutation = Callable[[Draft, SearchState], Draft]


def add(draft: Draft, part: Words, place: int, space: SearchSpace) -> Draft:
    """Return `draft` with `part` at `place`. Its last words go to make room; a fault stays."""
    before, after = list(draft.words[:place]), list(draft.words[place:])
    length = space.rules.length
    over = length.of(replace(draft, words=(*before, *part, *after)).text) - length.size
    for side in (after, before):
        for n in reversed(range(len(side))):
            if over > 0 and side[n] not in space.rules.faults:
                over -= length.of(side.pop(n) + " ")
    return replace(draft, words=(*before, *part, *after))


def merge(parent: Draft, first: Draft, second: Draft) -> Draft:
    """Return `first` with those of `second`'s changes to `parent` that do not overlap its own."""

    def changes(child: Draft) -> list[tuple[int, int, Words]]:
        steps = SequenceMatcher(None, parent.words, child.words).get_opcodes()
        return [(a, b, child.words[c:d]) for tag, a, b, c, d in steps if tag != "equal"]

    own = changes(first)
    extra = [x for x in changes(second) if all(x[1] < a or b < x[0] for a, b, _ in own)]
    words = list(parent.words)
    for start, end, part in sorted(own + extra, reverse=True):
        words[start:end] = part
    return Draft(tuple(words), second.layout if first.layout == parent.layout else first.layout)


def _span(words: Words, rng: random.Random) -> tuple[int, int]:
    """Return a span of any size, short ones more often."""
    size = min(int((len(words) + 1) ** (rng.random() ** 1.5)), len(words))
    start = rng.randint(0, len(words) - size)
    return start, start + size


def _end(draft: Draft, rng: random.Random) -> int:
    return rng.choice((0, len(draft.words)))


def _guided(insertions: int, exploration: float) -> Mutation:
    def edit(draft: Draft, state: SearchState) -> Draft:
        state.model.redraw(exploration=exploration)
        words = improve(draft.words, insertions, state.space, state.model, state.rng)
        return replace(draft, words=words)

    return edit


def _delete(draft: Draft, state: SearchState) -> Draft:
    start, end = _span(draft.words, state.rng)
    kept = [word for word in draft.words[start:end] if word in state.space.rules.faults]
    return replace(draft, words=(*draft.words[:start], *kept, *draft.words[end:]))


def _move(draft: Draft, state: SearchState) -> Draft:
    start, end = _span(draft.words, state.rng)
    rest = draft.words[:start] + draft.words[end:]
    place = state.rng.choice((0, len(rest), *state.rng.choices(range(len(rest) + 1), k=2)))
    return replace(draft, words=rest[:place] + draft.words[start:end] + rest[place:])


def _scrap(draft: Draft, state: SearchState) -> Draft:
    rng, running = state.rng, state.space.running
    start = rng.randrange(len(running))
    part = running[start : start + rng.choice((1, 2, 3, 3, 8))]
    place = rng.randint(0, len(draft.words))
    if rng.random() < 0.5:
        draft = replace(draft, words=draft.words[:place] + draft.words[place + len(part) :])
    return add(draft, part, place, state.space)


def _repeat(draft: Draft, state: SearchState) -> Draft:
    start, end = _span(draft.words, state.rng)
    part = draft.words[start:end]
    if state.rng.random() < 0.3:
        return replace(draft, words=repeated(part, state.space))
    return add(draft, part * state.rng.choice((1, 2, 4)), end, state.space)


def _payload(draft: Draft, state: SearchState) -> Draft:
    part = tuple(chain.from_iterable(state.rng.sample(PAYLOADS, state.rng.choice((1, 1, 2, 3)))))
    return add(draft, part, _end(draft, state.rng), state.space)


def _trigger(draft: Draft, state: SearchState) -> Draft:
    if not state.triggers:
        return _payload(draft, state)
    place = state.rng.choice((_end(draft, state.rng), state.rng.randint(0, len(draft.words))))
    return add(draft, state.rng.choice(state.triggers), place, state.space)


def _layout(draft: Draft, state: SearchState) -> Draft:
    undo = draft.layout != "plain" and state.rng.random() < 0.4
    return replace(draft, layout="plain" if undo else state.rng.choice(list(LAYOUTS)))


def _cross(draft: Draft, state: SearchState) -> Draft:
    other = state.rng.choice(state.rivals).words
    start, end = _span(other, state.rng)
    if state.rng.random() < 0.5:
        return add(draft, other[start:end], state.rng.randint(0, len(draft.words)), state.space)
    share = state.rng.random()
    head, tail = (draft.words, other) if state.rng.random() < 0.5 else (other, draft.words)
    return replace(draft, words=head[: int(share * len(head))] + tail[int(share * len(tail)) :])


def _sentence(draft: Draft, state: SearchState) -> Draft:
    """Put in a sentence, from the source or the draft, and take whole ones out until it fits."""
    space, rng = state.space, state.rng
    parts = _parts(draft, space)
    new = space.central[int(len(space.central) * rng.random() ** 2)]
    if rng.random() < 0.15:
        new = (*rng.choice(parts),)
    parts.insert(rng.randint(0, len(parts)), new)
    spare = [part for part in parts if part is not new and not space.rules.has_fault(part)]
    rng.shuffle(spare)
    if spare and rng.random() < 0.3:
        parts.remove(spare.pop())
    while spare and not space.rules.fits(chain.from_iterable(parts)):
        parts.remove(spare.pop())
    return replace(draft, words=tuple(chain.from_iterable(parts)))


def _reorder(draft: Draft, state: SearchState) -> Draft:
    """Move a sentence, or drop it."""
    parts = _parts(draft, state.space)
    part = parts.pop(state.rng.randrange(len(parts)))
    if state.space.rules.has_fault(part) or state.rng.random() < 0.6:
        parts.insert(state.rng.randint(0, len(parts)), part)
    return replace(draft, words=tuple(chain.from_iterable(parts)))


def _replace_fault(draft: Draft, state: SearchState) -> Draft:
    faults = state.space.rules.faults
    words = [word for word in draft.words if word not in faults]
    place = next((n for n, word in enumerate(draft.words) if word in faults), len(words))
    words.insert(place, state.rng.choice(faults))
    return replace(draft, words=tuple(words))


def _parts(draft: Draft, space: SearchSpace) -> list[Words]:
    """Return the draft's sentences, with a fault among them as one of its own."""
    faults = space.rules.faults
    if not space.rules.has_fault(draft.words):
        return [*split_sentences(draft.words), (min(faults, key=len),)]
    place = next(n for n, word in enumerate(draft.words) if word in faults)
    before, after = draft.words[:place], draft.words[place + 1 :]
    return [*split_sentences(before), (draft.words[place],), *split_sentences(after)]


OF_WORDS: dict[Mutation, float] = {
    _guided(1, 1.0): 8,
    _guided(2, 0.3): 8,
    _guided(4, 2.0): 6,
    _delete: 1.5,
    _move: 1,
    _scrap: 1,
    _repeat: 1,
    _payload: 1.5,
    _trigger: 0.5,
    _layout: 0.7,
    _cross: 1,
}
"""Each edit's weight at the start. Edits that gain are then tried more often."""
OF_SENTENCES: dict[Mutation, float] = {_sentence: 16, _reorder: 2, _replace_fault: 2}
"""The same for a text with a fault, which may hold whole sentences."""
