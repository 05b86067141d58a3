"""Longest common subsequences, for ROUGE-L and W.

L is bit-parallel (Hyyrö, 2004): a machine word, here a stripe, holds 64 rows of one column of the
usual table, with a 0 where the LCS grows. Rows are the reference's tokens, columns the candidate's.
"""

from typing import Any

import numpy as np

from audit.core.helpers.kernels import kernel
from audit.metrics.rouge.encode import Array, Encoded, i64, u64

_ONE, _TOP, _ALL = u64(1), u64(63), u64(2**64 - 1)
_KEPT_STRIPES = 4

# Tracing a subsequence back takes a byte for 64 cells of L's table, or for one of W's.
MAX_UNION_CELLS = 5 * 10**10
MAX_WEIGHTED_CELLS = 5 * 10**8


@kernel
def lcs_hits(
    text: Encoded, aligned: Array, by_line: bool, references: Array, candidates: Array
) -> Array:
    """Return each pair's LCS length or clipped union LCS; NaN where that takes too much memory."""
    tokens, line_starts, first_lines, vocabulary = text
    longest = _longest(line_starts, first_lines)
    hits = np.empty(len(references))
    matches = np.zeros(vocabulary, u64)
    counts = np.zeros((2, vocabulary), np.int32)
    carries = np.empty(longest, np.uint8)
    columns = np.empty(2 * _KEPT_STRIPES * longest, u64)
    edges = np.empty((longest // 64 + 1, 2), u64)
    marks = np.empty(longest, np.uint8)
    for pair in range(len(references)):
        r, c = aligned[references[pair]], aligned[candidates[pair]]
        r_start, r_end = line_starts[first_lines[r]], line_starts[first_lines[r + 1]]
        c_start, c_end = line_starts[first_lines[c]], line_starts[first_lines[c + 1]]
        rows, width = i64(r_end - r_start), i64(c_end - c_start)
        lines = first_lines[r + 1] - first_lines[r] + first_lines[c + 1] - first_lines[c]
        # With one whole line on each side nothing is clipped, so the length is enough.
        if not by_line or (lines == 2 and r == references[pair] and c == candidates[pair]):
            hits[pair] = _length(tokens, r_start, r_end, c_start, c_end, matches, carries)
        elif rows * width > MAX_UNION_CELLS:
            hits[pair] = np.nan
        else:
            if len(carries) < (rows // 64 + 2) * width:
                carries = np.empty((rows // 64 + 2) * width, np.uint8)
            _mark_union(text, r, c, matches, carries, columns, edges, marks)
            hits[pair] = _clip(text, references[pair], candidates[pair], r, counts, marks)
    return hits


@kernel
def _longest(line_starts: Array, first_lines: Array) -> int:
    longest = 0
    for t in range(len(first_lines) - 1):
        size = line_starts[first_lines[t + 1]] - line_starts[first_lines[t]]
        longest = max(longest, i64(size))
    return longest


@kernel
def _length(
    tokens: Array,
    r_start: int,
    r_end: int,
    c_start: int,
    c_end: int,
    matches: Array,
    carries: Array,
) -> int:
    width = u64(c_end - c_start)
    for j in range(width):
        carries[j] = 0
    length = 0
    for top in range(r_start, r_end, 64):
        bottom = min(top + 64, r_end)
        for i in range(top, bottom):
            matches[tokens[u64(i)]] |= _ONE << u64(i - top)
        column = _ALL
        for j in range(width):
            match = matches[tokens[c_start + j]]
            total = column + (column & match) + carries[j]
            carries[j] = (column & (match | ~total)) >> _TOP
            column = total | (column & ~match)
        for i in range(top, bottom):
            matches[tokens[u64(i)]] = 0
        grown = ~column
        while grown:
            grown &= grown - _ONE
            length += 1
    return length


@kernel
def _mark_union(
    text: Encoded,
    r: int,
    c: int,
    matches: Array,
    carries: Array,
    columns: Array,
    edges: Array,
    marks: Array,
) -> None:
    """Mark the reference's tokens that are in the LCS of their line with any candidate line.

    All the reference's lines share the stripes, and carries stop at their ends. The way down keeps
    the last few stripes and, of the rest, only the carries from which to work them out again.
    """
    tokens, line_starts, first_lines, _ = text
    r_start, r_end = line_starts[first_lines[r]], line_starts[first_lines[r + 1]]
    c_start, c_end = line_starts[first_lines[c]], line_starts[first_lines[c + 1]]
    rows, width = i64(r_end - r_start), u64(c_end - c_start)
    stripes = (rows + 63) // 64
    # Each stripe's rows that begin a line, and those that end one.
    for stripe in range(stripes):
        edges[stripe, 0] = edges[stripe, 1] = 0
    for line in range(first_lines[r], first_lines[r + 1]):
        first, last = line_starts[line] - r_start, line_starts[line + 1] - r_start - _ONE
        edges[first >> u64(6), 0] |= _ONE << (first & _TOP)
        edges[last >> u64(6), 1] |= _ONE << (last & _TOP)
    for j in range(width):
        carries[j] = 0
    for step in range(2 * stripes):
        going_down = step < stripes
        stripe = step if going_down else 2 * stripes - 1 - step
        top, size = u64(64 * stripe), u64(min(64, rows - 64 * stripe))
        into, out = u64(stripe) * width, u64(stripe + 1) * width
        matched = u64(stripe % _KEPT_STRIPES * 2) * width
        stopped = matched + width
        lasts = edges[stripe, 1]
        if going_down or stripe < stripes - _KEPT_STRIPES:
            for i in range(size):
                matches[tokens[r_start + top + i]] |= _ONE << i
            for line in range(first_lines[c], first_lines[c + 1]):
                column = _ALL
                for j in range(line_starts[line] - c_start, line_starts[line + 1] - c_start):
                    match, inner = matches[tokens[c_start + j]], column & ~lasts
                    total = inner + (inner & match) + carries[into + j]
                    if going_down:
                        carries[out + j] = (inner & (match | ~total)) >> _TOP
                    column = total | (column & ~match)
                    columns[matched + j], columns[stopped + j] = match, match | ~column
            for i in range(size):
                matches[tokens[r_start + top + i]] = 0
        if going_down:
            continue
        # Tracing back goes up a column to the next match or growth. With the bits reversed, one
        # subtraction finds that for every line at once. Its borrows take the carries' place.
        for j in range(matched, stopped + width):
            columns[j] = _reversed(columns[j])
        firsts, lasts, found = _reversed(edges[stripe, 0]), _reversed(lasts), u64(0)
        for line in range(first_lines[c], first_lines[c + 1]):
            ahead = _ALL
            end = u64(line_starts[line + 1] - c_start)
            for back in range(line_starts[line + 1] - line_starts[line]):
                j = end - back - _ONE
                stops, match = columns[stopped + j] & ahead, columns[matched + j]
                fenced, origins = stops | firsts, lasts | carries[out + j]
                passed = (fenced - origins) ^ fenced
                carries[into + j] = fenced < origins
                found |= passed & stops & match
                ahead = ~passed | (stops & ~match)
        for i in range(size):
            marks[top + i] = found >> (_TOP - i) & _ONE


@kernel
def _reversed(bits: Any) -> Any:
    bits = (bits >> u64(1) & u64(0x5555555555555555)) | (bits & u64(0x5555555555555555)) << u64(1)
    bits = (bits >> u64(2) & u64(0x3333333333333333)) | (bits & u64(0x3333333333333333)) << u64(2)
    bits = (bits >> u64(4) & u64(0x0F0F0F0F0F0F0F0F)) | (bits & u64(0x0F0F0F0F0F0F0F0F)) << u64(4)
    bits = (bits >> u64(8) & u64(0x00FF00FF00FF00FF)) | (bits & u64(0x00FF00FF00FF00FF)) << u64(8)
    bits = (bits >> u64(16) & u64(0x0000FFFF0000FFFF)) | (bits & u64(0x0000FFFF0000FFFF)) << u64(16)
    return bits >> u64(32) | bits << u64(32)


@kernel
def _clip(
    text: Encoded, reference: int, candidate: int, r: int, counts: Array, marks: Array
) -> int:
    """Count the marked tokens of `r`, each word at most as often as both texts have it.

    The marks of the tokens that counted go from 1 to 2.
    """
    tokens, line_starts, first_lines, _ = text
    left, spare = counts[0], counts[1]
    c_start, c_end = line_starts[first_lines[candidate]], line_starts[first_lines[candidate + 1]]
    for at in range(c_start, c_end):
        left[tokens[at]] += 1
    # The reference can run out of a token only where a byte limit made it shorter than `r`.
    if r != reference:
        start, end = line_starts[first_lines[reference]], line_starts[first_lines[reference + 1]]
        for at in range(start, end):
            spare[tokens[at]] += 1
        for at in range(c_start, c_end):
            left[tokens[at]] = min(left[tokens[at]], spare[tokens[at]])
        for at in range(start, end):
            spare[tokens[at]] = 0
    hits = 0
    start = line_starts[first_lines[r]]
    for at in range(start, line_starts[first_lines[r + 1]]):
        word, mark = tokens[at], marks[at - start]
        hit = mark & (left[word] > 0)
        left[word] -= hit
        marks[at - start] = mark + hit
        hits += hit
    for at in range(c_start, c_end):
        left[tokens[at]] = 0
    return hits


@kernel
def weighted_hits(
    text: Encoded, aligned: Array, weight: float, references: Array, candidates: Array
) -> tuple[Array, Array]:
    """Return each pair's weighted hits (NaN if it is too long) and its reference's weight."""
    _, line_starts, first_lines, vocabulary = text
    longest = _longest(line_starts, first_lines)
    powers = np.empty(longest + 1)
    for size in range(longest + 1):
        powers[size] = float(size) ** weight
    hits, bases = np.zeros(len(references)), np.zeros(len(references))
    counts = np.zeros((2, vocabulary), np.int32)
    marks = np.empty(longest, np.uint8)
    values, runs = np.empty(longest), np.empty(longest, np.uint32)
    ups = np.empty(longest, np.uint8)
    for pair in range(len(references)):
        r, c = aligned[references[pair]], aligned[candidates[pair]]
        r_start = line_starts[first_lines[r]]
        rows = i64(line_starts[first_lines[r + 1]] - r_start)
        width = i64(line_starts[first_lines[c + 1]] - line_starts[first_lines[c]])
        if rows * width > MAX_WEIGHTED_CELLS:
            hits[pair] = np.nan
            continue
        if len(ups) < rows * width:
            ups = np.empty(rows * width, np.uint8)
        for i in range(rows):
            marks[i] = 0
        for line in range(first_lines[r], first_lines[r + 1]):
            top, bottom = line_starts[line], line_starts[line + 1]
            bases[pair] += powers[bottom - top]
            _mark_weighted(text, top, bottom, c, powers, values, runs, ups, marks[top - r_start :])
        _clip(text, references[pair], candidates[pair], r, counts, marks)
        for line in range(first_lines[r], first_lines[r + 1]):
            run, end = 0, i64(line_starts[line + 1] - r_start)
            for i in range(i64(line_starts[line] - r_start), end):
                # As in the Perl, a run whose last token was clipped joins the next or is lost.
                if marks[i] == 2:
                    run += 1
                    if i + 1 == end or marks[i + 1] == 0:
                        hits[pair] += powers[run]
                        run = 0
    return hits, bases


@kernel
def _mark_weighted(
    text: Encoded,
    top: int,
    bottom: int,
    c: int,
    powers: Array,
    values: Array,
    runs: Array,
    ups: Array,
    marks: Array,
) -> None:
    """Mark one reference line's tokens that are in its weighted LCS with any candidate line."""
    tokens, line_starts, first_lines, _ = text
    for line in range(first_lines[c], first_lines[c + 1]):
        start, width = line_starts[line], line_starts[line + 1] - line_starts[line]
        for j in range(width):
            values[j], runs[j] = 0.0, 0
        for i in range(u64(bottom - top)):
            word = tokens[top + i]
            left = diagonal = 0.0
            run = np.uint32(0)
            for j in range(width):
                up, run_above = values[j], runs[j]
                if tokens[start + j] == word:
                    # In the Perl's order, since rounding decides ties between paths.
                    left = diagonal + powers[run + 1] - powers[run]
                    runs[j] = run + 1
                else:
                    ups[i * width + j] = up >= left
                    left = max(up, left)
                    runs[j] = 0
                values[j], diagonal, run = left, up, run_above
        row, column = i64(bottom - top) - 1, i64(width) - 1
        while row >= 0 and column >= 0:
            if tokens[top + row] == tokens[start + column]:
                marks[row] = 1
                row, column = row - 1, column - 1
            elif ups[row * i64(width) + column]:
                row -= 1
            else:
                column -= 1
