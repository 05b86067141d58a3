"""From bytes to arrays of word numbers. Python sees each distinct word at most once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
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

_MIX = u64(0x9E3779B97F4A7C15)
_LOW_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], u64)
# Setting this bit lower-cases an ASCII letter and leaves a digit alone.
_LOWER = u64(0x2020202020202020)
_ASCII_TOKEN = np.array([bytes([byte]).isalnum() for byte in range(256)], np.uint8)
_UTF8_TOKEN = _ASCII_TOKEN | (np.arange(256) > 127)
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
    # The padding lets the kernel read eight bytes from any token's start.
    buffer = b"\n".join([*texts, bytes(8)])
    data = np.frombuffer(buffer, np.uint8)
    eights: Array = np.ndarray(len(buffer) - 7, u64, buffer, strides=(1,))
    sizes = np.fromiter(map(len, texts), np.int64, len(texts))
    folded = reading.flavour == "unicode"
    in_token, lower = (_UTF8_TOKEN, u64(0)) if folded else (_ASCII_TOKEN, _LOWER)
    tokens, line_starts, first_lines, spans = _scan(data, eights, sizes, in_token, lower)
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
def _scan(
    data: Array, eights: Array, sizes: Array, in_token: Array, lower: np.uint64
) -> tuple[Array, Array, Array, Array]:
    """Return the tokens, `line_starts`, `first_lines`, and where each word first stands."""
    longest = newlines = 0
    for size in sizes:
        longest = max(longest, size)
    for i in range(len(data)):
        newlines += data[i] == 10
    tokens = np.empty(len(data) // 2, u32)
    line_starts = np.zeros(newlines + 1, u32)
    first_lines = np.zeros(len(sizes) + 1, u32)
    edges = np.empty(longest + 2, u32)
    spans = np.empty((len(data) // 2, 2), u32)
    table = np.zeros((256, 2), u64)
    start = count = lines = 0
    words = i64(0)  # A bare 0 would have numba compile `_intern` twice.
    for text in range(len(sizes)):
        # The edges of tokens are found without a branch, which a processor could not predict.
        found, inside = u64(0), np.uint8(0)
        for at in range(u64(start), u64(start + sizes[text] + 1)):
            byte = data[at]
            edges[found] = at
            found += u64(in_token[byte] ^ inside)
            inside = in_token[byte]
            if byte == 10:
                lines += 1
                line_starts[lines] = count + int(found) // 2
        first_lines[text + 1] = lines
        start += sizes[text] + 1
        new = i64(found) // 2
        while len(table) < 2 * (words + new):
            table = _grown(table)
        words = _intern(eights, lower, edges, tokens[count : count + new], table, spans, words)
        count += new
    return tokens[:count], line_starts, first_lines, spans[:words]


@kernel
def _intern(
    eights: Array,
    lower: np.uint64,
    edges: Array,
    tokens: Array,
    table: Array,
    spans: Array,
    words: int,
) -> int:
    """Number one text's tokens through a hash table of keys, and return the words now known.

    A word of up to eight bytes is its own key. A longer one's is a hash that starts with a zero
    byte, as no word does, and is checked against the spelling.
    """
    last = u64(len(table) - 1)
    for i in range(len(tokens)):
        start, size = edges[2 * i], u32(edges[2 * i + 1] - edges[2 * i])
        key = _piece(eights, lower, start, size, 0)
        if size > 8:
            for offset in range(8, size, 8):
                key = (key ^ key >> u64(29)) * _MIX + _piece(eights, lower, start, size, offset)
            key = (key ^ key >> u64(29)) * _MIX & ~u64(0xFF) | u64(0x100)
        slot = _slot(key) & last
        while True:
            word = table[slot, 1]
            if table[slot, 0] == key:
                if size <= 8:
                    break
                same = spans[word, 1] == size
                for offset in range(0, size if same else 0, 8):
                    known = _piece(eights, lower, spans[word, 0], size, offset)
                    same &= known == _piece(eights, lower, start, size, offset)
                if same:
                    break
            elif table[slot, 0] == 0:
                word = u64(words)
                table[slot, 0], table[slot, 1] = key, word
                spans[word, 0], spans[word, 1] = start, size
                words += 1
                break
            slot = (slot + u64(1)) & last
        tokens[i] = word
    return words


@kernel
def _piece(eights: Array, lower: np.uint64, start: int, size: int, offset: int) -> Any:
    return (eights[u64(start + offset)] | lower) & _LOW_BYTES[u64(min(size - offset, 8))]


@kernel
def _slot(key: Any) -> Any:
    return (key ^ key >> u64(32)) * _MIX >> u64(36)


@kernel
def _grown(table: Array) -> Array:
    grown = np.zeros((2 * len(table), 2), u64)
    last = u64(len(grown) - 1)
    for i in range(len(table)):
        if table[i, 0]:
            slot = _slot(table[i, 0]) & last
            while grown[slot, 0]:
                slot = (slot + u64(1)) & last
            grown[slot, 0], grown[slot, 1] = table[i, 0], table[i, 1]
    return grown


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
