"""BARTScore (Yuan et al., 2021): how likely a summariser is to write the text, given the source."""

import inspect
import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from audit.core.errors import AuditError
from audit.core.helpers.cache import memoized
from audit.core.types import Case, Context, Failure, Metric
from audit.metrics.comparison import lacking
from audit.metrics.neural.common import (
    BATCH,
    CACHE_BYTES,
    NonEmpty,
    cut_warning,
    encodable,
    versions,
)
from audit.plugins import metric_factory
from audit.text.pretrained import Checkpoint, find
from audit.text.tokens import has_words

# A log-likelihood has no lower bound, yet an empty text needs a score. Guessing blindly among
# 50,000 tokens gives -10.8.
WORST = -20.0
# Under bart-large-cnn, a full window's attention keys and values take 100 MB.
_KEPT_WINDOWS = 2

Window = tuple[int, ...]
"""The token ids of as much of a source as the model reads at once."""


class TokenScore(NamedTuple):
    """One token of a text. The model's own marks have no characters, so `start` equals `end`."""

    start: int
    end: int
    log_likelihood: float


@metric_factory(version=1)
def bartscore(
    *,
    context: Context,
    model: NonEmpty = "facebook/bart-large-cnn",
    revision: NonEmpty | None = None,
    device: NonEmpty | None = None,
) -> Metric:
    """The mean log-likelihood of the candidate's tokens given the source, under a summariser."""
    checkpoint = find(model, folder=context.folder, revision=revision)
    if not checkpoint.settings("config.json").get("is_encoder_decoder"):
        raise AuditError(f"the model '{checkpoint.name}' is not an encoder-decoder, as BART is.")

    def score(cases: Sequence[Case]) -> Iterator[float | Failure]:
        for case in cases:
            if not case.source:
                yield lacking("source")
            elif not has_words(case.candidate):
                yield WORST
            else:
                scorer = summariser(checkpoint, device)
                opening = scorer.windows(case.source_text)[0]
                yield mean_log_likelihood(scorer.tokens((opening, case.candidate)))

    return Metric(
        score=score,
        reads=frozenset({"source"}),
        worst=WORST,
        best=0.0,
        measures=frozenset({"faithfulness", "fluency"}),
        details={"model": checkpoint.identity, **versions("transformers")},
        cost="costly",
        batch=BATCH,
        review=lambda texts: cut_warning(texts, model=model, window=checkpoint.window()),
    )


def mean_log_likelihood(tokens: Sequence[TokenScore]) -> float:
    """Return BARTScore from a text's tokens. As in the paper's code, the model's marks count."""
    return max(WORST, math.fsum(token.log_likelihood for token in tokens) / len(tokens))


class Summariser:
    """An encoder-decoder that encodes a source once for all the texts that it scores in a row."""

    def __init__(self, checkpoint: Checkpoint, device: str | None) -> None:
        from transformers import AutoModelForSeq2SeqLM

        self._network = checkpoint.load(AutoModelForSeq2SeqLM, device)
        # A text's own `</s>` must stay text, or it could end the source.
        self._tokenizer = checkpoint.tokenizer(split_special_tokens=True)
        if not self._tokenizer.is_fast:
            raise AuditError(f"the model '{checkpoint.name}' needs a tokenizer.json.")
        self._size = checkpoint.window()
        # transformers renames this argument and output during version 5.
        takes = inspect.signature(self._network.forward).parameters
        self._cache = "cache" if "cache" in takes else "past_key_values"
        self._encoded = lru_cache(_KEPT_WINDOWS)(self._encode)
        self.windows = lru_cache(4)(self._windows)
        self.tokens = memoized(
            self._tokens,
            size=lambda key, tokens: 40 * len(key[0]) + 150 * len(tokens),
            capacity=CACHE_BYTES,
        )

    def _windows(self, source: str) -> list[Window]:
        """Cut a source into windows that overlap by an eighth."""
        pieces = self._tokenizer(
            encodable(source).replace("\r\n", "\n").strip(),
            truncation=True,
            max_length=self._size,
            stride=self._size // 8,
            return_overflowing_tokens=True,
        )
        return [tuple(ids) for ids in pieces["input_ids"]]

    def _encode(self, window: Window) -> tuple[Any, Any]:
        """Return the encoder's output, and the keys and values that the decoder makes of it."""
        import torch

        ids = torch.tensor([window], device=self._network.device)
        states = self._network.get_encoder()(input_ids=ids)
        primed = self._network(encoder_outputs=states, decoder_input_ids=ids[:, :1], use_cache=True)
        return states, primed[self._cache].cross_attention_cache

    def _tokens(self, key: tuple[Window, str]) -> tuple[TokenScore, ...]:
        """Score each token of a text. It is run alone, since padding changes the last digits."""
        import torch
        from transformers import DynamicCache, EncoderDecoderCache

        window, text = key
        # The summariser never wrote a line break, so each run of white space is read as a space.
        kept = [found.start() for found in re.finditer(r"\S|(?<=\S)\s", text)]
        plain = " ".join(text.split())
        encoding = self._tokenizer(
            encodable(plain),
            truncation=True,
            max_length=self._size,
            return_offsets_mapping=True,
        )
        labels = torch.tensor([encoding["input_ids"]], device=self._network.device)
        with torch.inference_mode():
            states, keys = self._encoded(window)
            logits = self._network(
                encoder_outputs=states,
                decoder_input_ids=self._network.prepare_decoder_input_ids_from_labels(labels),
                use_cache=True,
                **{self._cache: EncoderDecoderCache(DynamicCache(), keys)},
            ).logits
            losses = torch.nn.functional.cross_entropy(logits[0], labels[0], reduction="none")
        # `kept` leads from a character of the plain text back to its place in the text.
        places = [
            (kept[start], kept[end - 1] + 1) if start < end else (0, 0)
            for start, end in encoding["offset_mapping"]
        ]
        return tuple(
            TokenScore(start, end, -loss)
            for (start, end), loss in zip(places, losses.tolist(), strict=True)
        )


summariser = lru_cache(maxsize=2)(Summariser)
