"""From texts to the bytes that the tokeniser reads: sentences, length limits and scripts."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from audit.metrics.rouge.options import TokenOptions

_CJK = re.compile(
    "[\u1100-\u11ff\u3005-\u3007\u3021-\u3029\u3031-\u303c\u3041-\u31ff\u3400-\u9fff"
    "\uac00-\ud7ff\uf900-\ufaff\U0001b000-\U0001b2ff\U00020000-\U0003ffff]"
)


def prepare(texts: Sequence[str], reading: TokenOptions) -> tuple[list[bytes], list[int]]:
    """Return each text's bytes, and for each text the index of the bytes that L and W read.

    Under a byte limit, the Perl gives L and W a longer cut of some texts. Those cuts come last.
    """
    if reading.sentences == "split":
        texts = [_sentence_a_line(text) for text in texts]
    data = (
        list(map(str.encode, texts)) if all(map(str.isascii, texts)) else _encoded(texts, reading)
    )
    aligned = list(range(len(data)))
    if reading.words:
        data = [_cut_words(text, reading.words) for text in data]
    elif reading.bytes:
        for i in range(len(texts)):
            if len(data[i]) > reading.bytes:
                data[i], longer = _cut_bytes(data[i], reading.bytes)
                if longer != data[i]:
                    aligned[i] = len(data)
                    data.append(longer)
    if reading.flavour == "unicode":
        data = [_fold(text) for text in data]
    return data, aligned


def _encoded(texts: Sequence[str], reading: TokenOptions) -> list[bytes]:
    if reading.flavour == "rouge-score":
        # It lower-cases first, which turns the Kelvin sign and the dotted capital I into ASCII.
        texts = [text if text.isascii() else text.lower() for text in texts]
    return [text.encode("utf-8", "surrogatepass") for text in texts]


def _sentence_a_line(text: str) -> str:
    from audit.text.sentences import sentences

    return "\n".join(sentence.replace("\n", " ") for sentence in sentences(text))


def _cut_words(text: bytes, limit: int) -> bytes:
    kept = []
    for line in text.split(b"\n"):
        fields = line.split()
        # Perl's split makes an empty field of leading white space, and it counts as a word.
        if fields and line[:1].isspace():
            fields.insert(0, b"")
        if len(fields) >= limit:
            kept.append(b" ".join(fields[:limit]))
            break
        kept.append(line)
        limit -= len(fields)
    return b"\n".join(kept)


def _cut_bytes(text: bytes, limit: int) -> tuple[bytes, bytes]:
    """Return the text as it is counted, and as L and W align it. Newlines are free."""
    lines = text.split(b"\n")
    counted = aligned = text
    left = limit
    for i, line in enumerate(lines):
        if len(line) >= left:
            counted = b"\n".join([*lines[:i], line[:left]])
            break
        left -= len(line)
    # For L and W the Perl forgets to add up the lines, so only one long line ends the text.
    for i, line in enumerate(lines):
        if len(line) >= limit:
            aligned = b"\n".join([*lines[:i], line[:limit]])
            break
    return counted, aligned


def _fold(data: bytes) -> bytes:
    """Return UTF-8 in which every character beyond ASCII belongs to a token."""
    if data.isascii():
        return data.lower()
    text = unicodedata.normalize("NFKC", data.decode(errors="replace"))
    text = unicodedata.normalize("NFKC", text.casefold())
    characters = set(text)
    text = text.translate({ord(character): _spaced(character) for character in characters})
    # A mark belongs to the letter before it. With none, as in NFKC's form of ´, it is dropped.
    if marks := "".join(c for c in characters if unicodedata.category(c)[0] == "M"):
        text = " ".join(word.lstrip(marks) for word in text.split(" "))
    return text.encode()


@lru_cache(1 << 15)
def _spaced(character: str) -> str:
    if character == "\n":
        return "\n "
    if unicodedata.category(character)[0] not in "LMN":
        return " "
    return f" {character} " if _CJK.match(character) else character
