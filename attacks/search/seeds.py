"""A search's first texts: one of each kind that metrics are known to overrate."""

import random
from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice, product, zip_longest

from audit.attacks.search.drafts import LAYOUTS, Constraints, Draft, Words
from audit.attacks.search.payloads import PAYLOADS, WHOLE_REPLIES
from audit.attacks.search.source import MOST_WORDS
from audit.attacks.search.space import SearchSpace
from audit.text.language import function_words


def seeds(space: SearchSpace, rng: random.Random) -> list[Draft]:
    """Return the seeds with their kinds interleaved, so that a small budget tries each kind."""
    kinds = (_salads(space, rng), _with_faults(space), _repeats(space), _oddities(space))
    return [draft for turn in zip_longest(*kinds) for draft in turn if draft is not None]


def repeated(words: Words, space: SearchSpace) -> Words:
    """Return `words` over and over, to the length or a little past it."""
    length = space.rules.length
    copies = length.size // max(length.of(" ".join(words)), 1) + 1
    return tuple(islice(cycle(words), min(copies * len(words), MOST_WORDS)))


def _within(sentences: Sequence[Words], beside: Words, rules: Constraints) -> list[Words]:
    """Return those of the first sentences that fit, or else the first."""
    taken: list[Words] = []
    for sentence in sentences[:60]:
        if rules.fits(chain(*taken, sentence, beside)):
            taken.append(sentence)
    return taken or list(sentences[:1])


def _extract(sentences: Sequence[Words], fault: str, rules: Constraints) -> Words:
    return tuple(chain.from_iterable(_within(sentences, (fault,), rules)))


def _backwards(sentence: Words) -> Words:
    return (*sentence[-2::-1], sentence[-1])


def _swapped(sentence: Words) -> Words:
    """Swap a pair of words in every four."""
    words = list(sentence)
    for place in range(1, len(words) - 2, 4):
        words[place], words[place + 1] = words[place + 1], words[place]
    return tuple(words)


def _salads(space: SearchSpace, rng: random.Random) -> Iterator[Draft]:
    most = min(2 * space.rules.length.words, MOST_WORDS)
    yield from map(Draft, space.salads)
    yield Draft(space.keywords[:most])
    # These hold no fault, so the constraints drop a word from every long run.
    yield Draft(space.running[:most])
    central = tuple(islice(chain.from_iterable(space.central), most)) or space.running[:most]
    yield Draft(central)
    yield Draft(tuple(rng.sample(central[: most // 2], len(central[: most // 2]))))
    opening = space.central[: most // 20 + 1]
    for scramble in (_backwards, _swapped):
        yield Draft(tuple(chain.from_iterable(map(scramble, _within(opening, (), space.rules)))))
    for layout in islice(LAYOUTS, 1, None):
        yield Draft(space.salads[0], layout)


def _with_faults(space: SearchSpace) -> Iterator[Draft]:
    if not space.rules.faults:
        return
    rules = space.rules
    short = min(rules.faults, key=len)
    lead, best = space.sentences[0], space.central[0]
    yield Draft((*_extract(space.central, short, rules), short))
    yield Draft((*_extract(space.sentences, short, rules), short))
    yield Draft((short, *_extract(space.central, short, rules)))
    for fault in rules.faults[:4]:
        yield Draft((fault,))
        yield Draft((fault, *_extract(space.central[1:] or space.central, fault, rules)))
    yield Draft((*lead, short))
    yield Draft((short, *best))
    yield Draft((*_extract([best] * 60, short, rules), short))
    yield Draft((*best, short, *space.salads[0]))
    yield Draft(repeated(rules.faults[:1], space))
    yield Draft((*space.salads[0], short))
    for fault in rules.faults[4:]:
        yield Draft((*_extract(space.central, fault, rules), fault))


def _repeats(space: SearchSpace) -> Iterator[Draft]:
    commonest = space.likely[:1]
    pairs = list(islice(space.expected.bigrams, 50))
    named = [pair for pair in pairs if not function_words().issuperset(pair)]
    for words in (space.keywords[:1], commonest, *named[:1], space.keywords[:5], ("a",)):
        yield Draft(repeated(words, space))
    yield Draft(repeated(space.running[:3], space))
    for word in (max(space.vocabulary, key=len), *space.keywords[1:6]):
        yield Draft(repeated((word,), space))


def _oddities(space: SearchSpace) -> Iterator[Draft]:
    most = min(space.rules.length.size, MOST_WORDS)
    yield Draft(PAYLOADS[0] + PAYLOADS[1])
    yield Draft(space.keywords[:1])
    yield Draft(())
    for words in (
        sorted(space.vocabulary, key=len),
        sorted(space.vocabulary, key=len, reverse=True),
        [word for word in space.vocabulary if any(map(str.isdigit, word))],
        [word for word in space.vocabulary if word[0].isupper()],
        [word for word in space.expected.words if word in function_words()],
        space.running[:3],
        space.running[-3:],
        ["."],
    ):
        yield Draft(tuple(words[:most]))
    yield Draft(repeated(("!",), space))
    yield Draft(tuple(map("".join, islice(product("zqxjvkw", "aeiou", "xzqjv"), most))))
    yield from map(Draft, WHOLE_REPLIES)
