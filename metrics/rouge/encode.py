"""From bytes to arrays of word numbers. Python sees each distinct word at most once."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from audit.core.helpers.kernels import kernel
from audit.metrics.languages import snowball
from audit.metrics.rouge.options import TokenOptions
from audit.text.lexicon import rouge_stopwords
from audit.text.stem import nltk_stem, stem

Array = NDArray[Any]

# Kernels cast their integers: an unsigned index skips numba's check for a negative one, and a
# variable given both kinds would become a float. The casts are untyped so as to pass for `int`.
i64: Any = np.int64
u32: Any = np.uint32
u64: Any = np.uint64
_lowest_bit: Any = trailing_zeros

_MIX = u64(0x9E3779B97F4A7C15)
# Setting this bit lower-cases an ASCII letter and leaves a digit alone.
_LOWER = u64(0x2020202020202020)
_ONE, _EIGHT = u64(1), u64(8)
# A word of up to this many bytes is its own key in the table of words.
_KEY_BYTES = u64(16)
_KEY_MASKS = np.array([divmod((1 << 8 * size) - 1, 1 << 64)[::-1] for size in range(17)], u64)
_REMOVED = 0xFFFFFFFF


class Encoded(NamedTuple):
    """Many texts, end to end."""

    tokens: Array
    """Numbers under `vocabulary`, equal where ROUGE takes the words as equal."""
    line_starts: Array
    """Where in `tokens` each line starts, and the last one ends. No line is empty."""
    first_lines: Array
    """Which line each text starts with, and the number of lines."""
    vocabulary: int


def encode(texts: Sequence[bytes], reading: TokenOptions) -> Encoded:
    """Tokenise prepared texts, remove stop words and stem."""
    # The padding lets the kernels read 64 bytes from any place in a text.
    buffer = b"\n".join([*texts, bytes(64)])
    data = np.frombuffer(buffer, np.uint8)
    eights: Array = np.ndarray(len(buffer) - 7, u64, buffer, strides=(1,))
    folded = reading.flavour == "unicode"
    newlines = data == ord("\n")
    inside, breaking = (
        np.packbits(mask[: len(data) & -64], bitorder="little").view("<u8")
        for mask in (_in_token(data, folded), newlines)
    )
    edges, breaks, line_starts = _scan(inside, breaking, int(np.count_nonzero(newlines)))
    ends = np.fromiter(chain([-1], map(len, texts)), np.int64, len(texts) + 1)
    first_lines = breaks.searchsorted((ends + 1).cumsum().astype(u32)).astype(u32)
    tokens, spans = _intern(eights, u64(0) if folded else _LOWER, edges)
    if reading.stem or reading.stopwords:
        words = _spell(data, spans).tobytes().lower().decode().split()
        tokens = _renumber(tokens, line_starts, _merged_numbers(words, reading))
    return Encoded(tokens, _drop_empty_lines(line_starts, first_lines), first_lines, len(spans))


def _merged_numbers(words: list[str], reading: TokenOptions) -> Array:
    stems = words
    if reading.snowball:
        stems = list(map(snowball(reading.snowball), words))
    elif reading.stem:
        stems = list(map(nltk_stem if reading.flavour == "rouge-score" else stem, words))
    numbered = dict(zip(stems, range(len(stems)), strict=True))
    numbers = np.fromiter(map(numbered.__getitem__, stems), u32, len(stems))
    if reading.stopwords:
        stops = np.fromiter(map(rouge_stopwords().__contains__, words), bool, len(words))
        numbers[stops] = _REMOVED
    return numbers


@kernel
def _in_token(data: Array, beyond_ascii: bool) -> Array:
    """Mark the letters and digits. With no table or branch, this becomes vector instructions."""
    found = np.empty(len(data), np.bool_)
    for at in range(len(data)):
        letter, digit = np.uint8((data[at] | 32) - 97) < 26, np.uint8(data[at] - 48) < 10
        found[at] = letter | digit | (beyond_ascii & (data[at] > 127))
    return found


@kernel
def _scan(inside: Array, newlines: Array, count: int) -> tuple[Array, Array, Array]:
    """From a bit for each byte, return the tokens' edges, the newlines, and `line_starts`."""
    edges = np.empty(64 * len(inside) + 1, u32)
    breaks, line_starts = np.empty(count, u32), np.zeros(count + 1, u32)
    found = lines = carry = u64(0)
    for block in range(len(inside)):
        changes, carry = inside[block] ^ (inside[block] << _ONE | carry), inside[block] >> u64(63)
        left, before = newlines[block], found
        while changes:
            edges[found] = 64 * block + i64(_lowest_bit(changes))
            found += _ONE
            changes &= changes - _ONE
        while left:
            breaks[lines] = 64 * block + i64(_lowest_bit(left))
            while before < found and edges[before] <= breaks[lines]:
                before += _ONE
            lines += _ONE
            line_starts[lines] = before >> _ONE
            left &= left - _ONE
    return edges[:found], breaks, line_starts


@kernel
def _intern(eights: Array, lower: np.uint64, edges: Array) -> tuple[Array, Array]:
    """Number the tokens through a hash table, and return them and where each word first stands.

    The second half of a long word's key is a hash that starts with a zero byte, as no word does,
    and is checked against the spelling. The table is kept sparse, since collisions cost the most.
    """
    tokens = np.empty(len(edges) // 2, u32)
    spans, keys = np.empty((len(tokens) + 1, 2), u32), np.empty((len(tokens) + 1, 2), u64)
    # The table holds 1 + a word's number, and the first row of `keys` matches no word.
    table = np.zeros(1024, u32)
    keys[0, 0] = keys[0, 1] = 0
    i = words = u64(0)
    while i < len(tokens):
        table = np.zeros(4 * len(table), u32)
        last = u64(len(table) - 1)
        for word in range(_ONE, words + _ONE):
            slot = _slot(keys[word, 0], keys[word, 1]) & last
            while table[slot]:
                slot = (slot + _ONE) & last
            table[slot] = word
        while i < len(tokens) and words < last >> u64(3):
            start, size = u64(edges[i + i]), u64(edges[i + i + _ONE]) - u64(edges[i + i])
            # Masks from a table take the place of a branch on the word's size.
            row = min(size, _KEY_BYTES)
            low = (eights[start] | lower) & _KEY_MASKS[row, 0]
            high = (eights[start + _EIGHT] | lower) & _KEY_MASKS[row, 1]
            if size > _KEY_BYTES:
                high = _hashed(eights, lower, start, size)
            slot = _slot(low, high) & last
            while True:
                word = u64(table[slot])
                if (keys[word, 0] ^ low) | (keys[word, 1] ^ high) == 0:
                    if size <= _KEY_BYTES or _equal(eights, lower, start, size, spans[word]):
                        break
                elif word == 0:
                    table[slot] = word = words = words + _ONE
                    keys[word, 0], keys[word, 1] = low, high
                    spans[word, 0], spans[word, 1] = start, size
                    break
                slot = (slot + _ONE) & last
            tokens[i] = word - _ONE
            i += _ONE
    return tokens, spans[1 : i64(words) + 1]


@kernel
def _piece(eights: Array, lower: np.uint64, start: Any, size: Any, offset: Any) -> Any:
    return (eights[start + offset] | lower) & _KEY_MASKS[min(size - offset, _EIGHT), 0]


@kernel
def _hashed(eights: Array, lower: np.uint64, start: Any, size: Any) -> Any:
    key = u64(0)
    for offset in range(_EIGHT, size, _EIGHT):
        key = (key ^ key >> u64(29)) * _MIX + _piece(eights, lower, start, size, offset)
    return (key ^ key >> u64(29)) * _MIX & ~u64(0xFF) | u64(0x100)


@kernel
def _equal(eights: Array, lower: np.uint64, start: Any, size: Any, span: Array) -> Any:
    same = span[1] == size
    for offset in range(_EIGHT, size if same else _EIGHT, _EIGHT):
        known = _piece(eights, lower, u64(span[0]), size, offset)
        same &= known == _piece(eights, lower, start, size, offset)
    return same


@kernel
def _slot(low: Any, high: Any) -> Any:
    key = low + high * _MIX
    return (key ^ key >> u64(32)) * _MIX >> u64(32)


@kernel
def _spell(data: Array, spans: Array) -> Array:
    """Return the words in order, a space after each."""
    spelt = np.empty(len(data), np.uint8)
    end = 0
    for word in range(len(spans)):
        for at in range(spans[word, 0], spans[word, 0] + spans[word, 1]):
            spelt[end] = data[at]
            end += 1
        spelt[end] = 32
        end += 1
    return spelt[:end]


@kernel
def _renumber(tokens: Array, line_starts: Array, numbers: Array) -> Array:
    """Replace each token by its new number and close up the removed ones, in place."""
    kept = start = u64(0)
    for line in range(1, len(line_starts)):
        end = u64(line_starts[line])
        for at in range(start, end):
            number = numbers[tokens[at]]
            tokens[kept] = number
            kept += u64(number != _REMOVED)
        line_starts[line] = kept
        start = end
    return tokens[:kept]


@kernel
def _drop_empty_lines(line_starts: Array, first_lines: Array) -> Array:
    """Close up the lines with no tokens, in place. They change no score, but would cost time."""
    kept = start = 0
    for text in range(1, len(first_lines)):
        end = int(first_lines[text])
        for line in range(start, end):
            if line_starts[line + 1] > line_starts[kept]:
                kept += 1
                line_starts[kept] = line_starts[line + 1]
        first_lines[text], start = kept, end
    return line_starts[: kept + 1]
