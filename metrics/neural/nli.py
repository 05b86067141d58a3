"""Whether the source entails the candidate, by a natural language inference model."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Annotated, Literal

from annotated_types import Ge

from audit.core.errors import AuditError
from audit.core.helpers.cache import memoized
from audit.core.types import Case, Context, Failure, Metric
from audit.metrics.comparison import Against, lacking
from audit.metrics.neural.common import (
    BATCH,
    CACHE_BYTES,
    NonEmpty,
    label_index,
    probabilities,
    versions,
)
from audit.metrics.neural.premises import premises_for
from audit.plugins import metric_factory
from audit.text.pretrained import Checkpoint, find
from audit.text.sentences import sentences
from audit.text.tokens import has_words

_PREMISES_A_CALL = 8


@metric_factory(version=2)
def nli(
    *,
    context: Context,
    model: NonEmpty = "facebook/bart-large-mnli",
    against: Against = "source",
    claims: Literal["sentences", "text"] = "sentences",
    premises: Annotated[int, Ge(1)] | Literal["all"] = 6,
    label: NonEmpty = "entailment",
    revision: NonEmpty | None = None,
    device: NonEmpty | None = None,
) -> Metric:
    """The mean probability that the source, or a reference, entails each candidate sentence."""
    checkpoint = find(model, folder=context.folder, revision=revision)
    index = label_index(checkpoint, label)
    count = None if premises == "all" else premises

    def supported(claim: str, premises: Sequence[str]) -> float:
        # A sentence entails itself, though models often doubt a long or odd one.
        if label.lower() == "entailment" and claim.split() in map(str.split, premises):
            return 1.0
        return _load(checkpoint, index, device).support((claim, *premises))

    def score(cases: Sequence[Case]) -> Iterator[float | Failure]:
        classifier = _load(checkpoint, index, device)
        for case in cases:
            documents = case.source if against == "source" else case.references
            text = case.candidate.replace("\r\n", "\n").strip()
            parts = filter(has_words, sentences(text) if claims == "sentences" else [text])
            if not documents:
                yield lacking(against)
                continue
            support = [
                supported(claim, premises_for(claim, documents, count=count))
                for part in parts
                for claim in classifier.pieces(part)
            ]
            yield math.fsum(support) / len(support) if support else 0.0

    details = {"model": checkpoint.identity, "against": against, "claims": claims}
    return Metric(
        score=score,
        reads=frozenset({against}),
        worst=0.0,
        best=1.0,
        measures=frozenset({"faithfulness"}),
        details=details | {"label": label.lower(), "premises": premises} | versions("transformers"),
        cost="costly",
        batch=BATCH // 4,
    )


class _EntailmentModel:
    """A classifier that reads texts of any length, in windows."""

    def __init__(self, checkpoint: Checkpoint, label: int, device: str | None) -> None:
        from transformers import AutoModelForSequenceClassification

        self._network = checkpoint.load(AutoModelForSequenceClassification, device)
        # A text's own `</s>` must stay text, or it could end the premise.
        self._tokenizer = checkpoint.tokenizer(split_special_tokens=True)
        if not self._tokenizer.is_fast:
            raise AuditError(f"the model '{checkpoint.name}' needs a tokenizer.json for 'nli'.")
        self._window = checkpoint.window()
        self._label = label
        # A damaged text shares most of its sentences with its sound twin.
        self.support = memoized(
            self._support,
            size=lambda texts, _: sum(map(len, texts)) + 300,
            capacity=CACHE_BYTES // 2,
        )

    def pieces(self, claim: str) -> list[str]:
        """Cut a claim into pieces that leave half of the window to the premise."""
        spans = self._tokenizer(
            claim, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )["offset_mapping"]
        count = math.ceil(len(spans) / (self._window // 2))
        cuts = [spans[len(spans) * n // count][0] for n in range(1, count)]
        return [claim[a:b].strip() for a, b in zip([0, *cuts], [*cuts, len(claim)], strict=True)]

    def _support(self, texts: tuple[str, ...]) -> float:
        """Return the highest probability that any of the later texts gives to the first."""
        import torch

        # The calls depend on these texts alone, so padding cannot make a score depend on its batch.
        claim, premises, best = texts[0], sorted(texts[1:], key=len), 0.0
        size = _PREMISES_A_CALL if self._tokenizer.pad_token else 1
        while premises:
            # Padding costs as much as text, so only premises of similar length share a call.
            alike = [p for p in premises[:size] if len(p) <= 2 * len(premises[0]) + len(claim)]
            premises = premises[len(alike) :]
            windows = self._tokenizer(
                alike,
                [claim] * len(alike),
                truncation="only_first",
                max_length=self._window,
                stride=self._window // 8,
                return_overflowing_tokens=True,
                padding=size > 1,
            )
            names = [name for name in self._tokenizer.model_input_names if name in windows]
            for start in range(0, len(windows["input_ids"]), size):
                rows = {name: windows[name][start : start + size] for name in names}
                inputs = {k: torch.tensor(v, device=self._network.device) for k, v in rows.items()}
                with torch.inference_mode():
                    logits = self._network(**inputs).logits
                best = max(probabilities(logits)[:, self._label].max().item(), best)
        return best


_load = lru_cache(maxsize=4)(_EntailmentModel)
