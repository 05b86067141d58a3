"""Simulated annealing of a word sequence for its expected n-gram hits.

Words and bigrams share one table of gains: row g, column k is what the (k + 1)th copy of n-gram g
adds. An edit touches a few n-grams, so it is scored in constant time.
"""

import math

import numpy as np
from numpy.typing import NDArray

from audit.attacks.search.features import Ints, Reals
from audit.core.helpers.kernels import kernel

_HOT, _COLD = 0.08, 0.004
"""Temperatures, in expected hits."""


@kernel
def anneal(
    gains: Reals,
    bigram_row: NDArray[np.int32],
    costs: Ints,
    proposals: Ints,
    runs: NDArray[np.bool_],
    run: int,
    room: int,
    most: int,
    reference: float,
    steps: int,
    seed: int,
) -> Ints:
    """Return at most `most` words that cost at most `room`, with none of the `runs`.

    It maximises gain / (words + `reference`), as an F score does; if that is 0, the gain alone.
    Word 0 stands for both ends of the text. Each row of `proposals` holds two words to insert,
    the second of which may be 0 for none. `runs` is a hashed set of sequences of `run` words.
    """
    state = np.array([2 * seed + 1], dtype=np.uint64)
    last_column = gains.shape[1] - 1
    counts = np.zeros(len(gains), dtype=np.int64)
    text = np.zeros(most + 4, dtype=np.int64)
    trial = text.copy()
    changed = np.zeros(16, dtype=np.int64)

    def below(limit: int) -> int:
        state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        return int(np.int64(state[0] >> np.uint64(33)) * limit >> 31)

    size = spent = 0
    total = 0.0
    temperature = _HOT
    cooling = (_COLD / _HOT) ** (1 / steps)
    for _ in range(steps):
        temperature *= cooling
        start = 1 + below(size + 1)
        moving = size > 2 and below(3) == 0
        first = second = middle = grown = cost = 0
        # `changed` lists the n-grams that go, up to `gone`, and then those that come.
        if moving:
            # Two neighbouring blocks change places, which alters three bigrams and no word.
            middle, end = 1 + below(size + 1), 1 + below(size + 1)
            start, middle = min(start, middle), max(start, middle)
            middle, end = min(middle, end), max(middle, end)
            start, middle = min(start, middle), max(start, middle)
            if start == middle or middle == end:
                continue
            changed[0] = bigram_row[text[start - 1], text[start]]
            changed[1] = bigram_row[text[middle - 1], text[middle]]
            changed[2] = bigram_row[text[end - 1], text[end]]
            changed[3] = bigram_row[text[start - 1], text[middle]]
            changed[4] = bigram_row[text[end - 1], text[start]]
            changed[5] = bigram_row[text[middle - 1], text[end]]
            gone, touched = 3, 6
        else:
            end = min(start + below(3), size + 1)
            if below(8):
                row = below(len(proposals))
                first, second = proposals[row, 0], proposals[row, 1]
            grown = (first > 0) + (second > 0) - (end - start)
            cost = costs[first] + costs[second]
            changed[0] = bigram_row[text[start - 1], text[start]]
            gone = 1
            for place in range(start, end):
                cost -= costs[text[place]]
                changed[gone] = text[place]
                changed[gone + 1] = bigram_row[text[place], text[place + 1]]
                gone += 2
            if spent + cost > room or size + grown > most:
                continue
            touched, before = gone, text[start - 1]
            for word in (first, second):
                if word:
                    changed[touched], changed[touched + 1] = word, bigram_row[before, word]
                    touched, before = touched + 2, word
            changed[touched] = bigram_row[before, text[end]]
            touched += 1

        gain = 0.0
        for i in range(gone):
            counts[changed[i]] -= 1
            gain -= gains[changed[i], min(counts[changed[i]], last_column)]
        for i in range(gone, touched):
            gain += gains[changed[i], min(counts[changed[i]], last_column)]
            counts[changed[i]] += 1
        if reference:
            worth = gain - grown * total / (size + reference)
        else:
            # Charge for the room that a word takes early on, so that better words can still enter.
            worth = gain - cost * 0.5 * math.sqrt(temperature / _HOT) * total / room
        keep = worth >= 0 or (
            worth > -8 * temperature and below(1 << 30) < math.exp(worth / temperature) * (1 << 30)
        )
        if keep:
            if moving:
                for place in range(size + 2):
                    trial[place] = text[place]
                for place in range(middle, end):
                    trial[place - middle + start] = text[place]
                for place in range(start, middle):
                    trial[place + end - middle] = text[place]
            else:
                for place in range(start):
                    trial[place] = text[place]
                trial[start], trial[start + 1] = first, second
                for place in range(end, size + 2):
                    trial[place + grown] = text[place]
            for join in (start, start + end - middle if moving else start + 1, end + grown):
                for left in range(max(1, join - run + 1), min(join, size + grown - run + 2)):
                    code = 0
                    for place in range(left, left + run):
                        code = (code * 1_000_003 + trial[place]) % 2_147_483_647
                    keep = keep and not runs[code % len(runs)]
        if keep:
            text, trial = trial, text
            size, spent, total = size + grown, spent + cost, total + gain
        else:
            for i in range(touched):
                counts[changed[i]] += 1 if i < gone else -1
    return text[1 : size + 1]


def hashed_runs(words: Ints, run: int) -> NDArray[np.bool_]:
    """Return the set of sequences of `run` words, as `anneal` reads it."""
    count = max(len(words) - run + 1, 0)
    codes = np.zeros(count, dtype=np.int64)
    known = np.ones(count, dtype=np.bool_)
    for offset in range(run):
        part = words[offset : offset + count]
        codes = (codes * 1_000_003 + part) % 2_147_483_647
        known &= part > 0
    found = np.zeros(1_000_033, dtype=np.bool_)
    found[codes[known] % len(found)] = True
    return found
