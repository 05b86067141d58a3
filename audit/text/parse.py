"""Tags, lemmas and dependency trees, computed once for each sentence."""

import re
import threading
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from cachetools import LRUCache

from audit.text.model import load_model

if TYPE_CHECKING:
    from spacy.tokens import Doc

# spaCy keeps every word that it has seen until the model is dropped.
_MOST_WORDS = 400_000
_BATCH = 32
# The parser's memory grows with a text's length, and the tokeniser's time with the square of a
# run of punctuation, so a huge "sentence" is parsed in pieces.
_PIECE = re.compile(r".{1,800}(?:\s|\Z)|.{1,800}", re.DOTALL)
_LONG_RUN = re.compile(r"\S{80}(?=\S)")
_SURROGATE = re.compile("[\ud800-\udfff]")

# The cache's size is in tokens. Even an empty parse takes the memory of about 40.
_parses: LRUCache[str, "Doc"] = LRUCache(30_000, getsizeof=lambda doc: min(len(doc) + 40, 30_000))
_lock = threading.Lock()


def parse(sentences: Sequence[str]) -> list["Doc"]:
    """Return one parse a sentence, with the sentence's own character offsets.

    Parses are shared between callers: read them, never change them.
    """
    if not sentences:
        return []
    with _lock:
        docs = {sentence: _parses[sentence] for sentence in sentences if sentence in _parses}
        new = [sentence for sentence in dict.fromkeys(sentences) if sentence not in docs]
        for sentence, doc in zip(new, _parse_new(new), strict=True):
            docs[sentence] = _parses[sentence] = doc
        if len(load_model().vocab) > _MOST_WORDS:
            _parses.clear()
            load_model.cache_clear()
        return [docs[sentence] for sentence in sentences]


def _parse_new(sentences: Sequence[str]) -> Iterator["Doc"]:
    model = load_model()
    import numpy
    from spacy.tokens import Doc

    pieces = [_pieces(sentence) for sentence in sentences]
    parsed = model.pipe((piece for group in pieces for piece in group), batch_size=_BATCH)
    for group in pieces:
        docs = []
        for _ in group:
            docs.append(next(parsed))
            # The word vectors are most of a parse's memory, and nothing reads them.
            docs[-1].tensor = numpy.zeros((0,), dtype="float32")
        yield docs[0] if len(docs) == 1 else Doc.from_docs(docs, ensure_whitespace=False)


def _pieces(sentence: str) -> list[str]:
    # spaCy hashes words as UTF-8, which has no lone surrogates.
    text = _SURROGATE.sub("\ufffd", sentence)
    cuts = {0, len(text)}
    cuts.update(match.end() for cut in (_PIECE, _LONG_RUN) for match in cut.finditer(text))
    ends = sorted(cuts)
    return [text[start:end] for start, end in pairwise(ends)] or [""]
