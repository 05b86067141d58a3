"""Clipped counts of shared n-grams and skip-bigrams, for ROUGE-N, S and SU.

Each kernel takes the texts as `tokens[starts[t] : ends[t]]`, and pairs of texts sorted by
reference, so that a reference is indexed once. It returns the hits of each pair.
"""

from typing import Any

import numpy as np

from audit.core.helpers.kernels import kernel
from audit.metrics.rouge.encode import Array, i64, u32, u64

_MIX, _ONE = u64(0x9E3779B97F4A7C15), u64(1)

MAX_SKIP_STEPS = 10**10


@kernel
def unigram_hits(
    tokens: Array, starts: Array, ends: Array, vocabulary: int, references: Array, candidates: Array
) -> Array:
    """Count the tokens that each pair shares."""
    hits = np.empty(len(references))
    left = np.zeros(vocabulary, np.int32)
    for pair in range(len(references)):
        r, c = references[pair], candidates[pair]
        for i in range(starts[r], ends[r]):
            left[tokens[i]] += 1
        found = 0
        for j in range(starts[c], ends[c]):
            hit = left[tokens[j]] > 0
            left[tokens[j]] -= hit
            found += hit
        for i in range(starts[r], ends[r]):
            left[tokens[i]] = 0
        hits[pair] = found
    return hits


def gram_keys(tokens: Array, vocabulary: int, n: int) -> Array:
    """Return a number for the n-gram that starts at each token, equal only for equal n-grams."""
    keys, bound = tokens.astype(u64), vocabulary
    for place in range(1, min(n, len(tokens))):
        if bound * vocabulary >= 2**64:
            keys, bound = np.unique(keys, return_inverse=True)[1].astype(u64), len(keys)
        keys = keys[:-1]
        keys *= u64(vocabulary)
        keys += tokens[place:]
        bound *= vocabulary
    return keys


@kernel
def ngram_hits(
    keys: Array, starts: Array, ends: Array, references: Array, candidates: Array
) -> Array:
    """Count the n-grams that each pair shares. `ends` is where a text's n-grams stop starting."""
    longest = 0
    for text in range(len(starts)):
        longest = max(longest, i64(ends[text] - starts[text]))
    # The table holds 1 + the offset of an n-gram's last place, under which it is counted.
    table = np.empty(_table_size(longest), u32)
    known = np.zeros(longest + 1, u64)
    counts, left = np.zeros(longest + 1, u32), np.zeros(longest + 1, u32)
    hits = np.empty(len(references))
    last = u64(0)
    for pair in range(len(references)):
        r, c = references[pair], candidates[pair]
        size = u64(ends[r] - starts[r])
        if pair == 0 or r != references[pair - 1]:
            last = u64(_table_size(i64(size)) - 1)
            for slot in range(last + _ONE):
                table[slot] = 0
            for i in range(_ONE, size + _ONE):
                known[i] = keys[starts[r] + i - _ONE]
                slot = _find(table, known, last, known[i])
                counts[i], table[slot] = counts[table[slot]] + 1, i
        for i in range(size + _ONE):
            left[i] = counts[i]
        found = 0
        for j in range(starts[c], ends[c]):
            gram = table[_find(table, known, last, keys[j])]
            hit = left[gram] > 0
            left[gram] -= hit
            found += hit
        hits[pair] = found
    return hits


@kernel
def _table_size(grams: int) -> int:
    size = 16
    while size < 16 * grams:
        size *= 2
    return size


@kernel
def _find(table: Array, known: Array, last: np.uint64, key: np.uint64) -> Any:
    """Return an n-gram's slot, or the empty one where it would go."""
    slot = (key ^ key >> u64(32)) * _MIX >> u64(32) & last
    # One test serves for both, which a processor can predict: it fails only on a collision.
    while min(u64(table[slot]), known[table[slot]] ^ key):
        slot = (slot + _ONE) & last
    return slot


@kernel
def skip_hits(
    tokens: Array,
    starts: Array,
    ends: Array,
    vocabulary: int,
    reach: int,
    references: Array,
    candidates: Array,
) -> Array:
    """Count shared pairs of tokens at most `reach` apart; NaN where that would take too long.

    It takes one first word at a time, so memory stays linear even when the reach is unlimited.
    """
    hits = np.empty(len(references))
    firsts = np.full((2, vocabulary), -1, np.int64)
    nexts = np.empty(len(tokens), u32)
    counts = np.zeros((2, vocabulary), np.int64)
    seen = np.empty((2, vocabulary + 1), u32)
    shared = np.empty(vocabulary, u32)
    sizes = np.empty(2, np.int64)
    for pair in range(len(references)):
        texts = (references[pair], candidates[pair])
        length = words = found = 0
        for side in range(2):
            start, end = i64(starts[texts[side]]), i64(ends[texts[side]])
            length += end - start
            for i in range(end - 1, start - 1, -1):
                later = firsts[side, tokens[i]]
                nexts[i] = end if later < 0 else later
                firsts[side, tokens[i]] = i
                if side == 1 and later < 0 and firsts[0, tokens[i]] >= 0:
                    shared[words] = tokens[i]
                    words += 1
        feasible = min(reach, words) * length <= MAX_SKIP_STEPS
        for k in range(words if feasible else 0):
            for side in range(2):
                first, end = firsts[side, shared[k]], i64(ends[texts[side]])
                sizes[side] = _followers(tokens, nexts, first, end, reach, counts, seen, side)
            for i in range(sizes[0]):
                found += min(counts[0, seen[0, i]], counts[1, seen[0, i]])
            for side in range(2):
                for i in range(sizes[side]):
                    counts[side, seen[side, i]] = 0
        for side in range(2):
            for at in range(starts[texts[side]], ends[texts[side]]):
                firsts[side, tokens[at]] = -1
        hits[pair] = found if feasible else np.nan
    return hits


@kernel
def _followers(
    tokens: Array,
    nexts: Array,
    first: int,
    end: int,
    reach: int,
    counts: Array,
    seen: Array,
    side: int,
) -> int:
    """Count how often each word is within reach after the word at `first`, and list those."""
    entering = leaving = first
    in_reach = size = 0
    at = first + 1
    while at < end:
        if entering == at - 1:
            in_reach += 1
            entering = int(nexts[entering])
        if leaving < at - reach:
            in_reach -= 1
            leaving = int(nexts[leaving])
        if in_reach == 0:
            at = entering
        else:
            word = tokens[u64(at)]
            seen[side, u64(size)] = word
            size += counts[side, word] == 0
            counts[side, word] += in_reach
        at += 1
    return size
