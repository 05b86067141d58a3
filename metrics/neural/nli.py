"""Whether the source entails the candidate, by a natural language inference model."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from audit.cache import memoized
from audit.errors import AuditError, nearest
from audit.metrics.comparison import Against, lacking
from audit.metrics.neural.common import BATCH, CACHE_BYTES, Name, versions
from audit.plugins import metric_factory
from audit.text.tokens import has_words
from audit.types import Case, Context, Failure, Metric

if TYPE_CHECKING:
    from audit.text.pretrained import Checkpoint


@metric_factory(version=1)
def nli(
    *,
    context: Context,
    model: Name = "facebook/bart-large-mnli",
    against: Against = "source",
    claims: Literal["sentences", "text"] = "sentences",
    label: Name = "entailment",
    device: Name | None = None,
) -> Metric:
    """The mean probability that the source, or a reference, entails each candidate sentence."""
    from audit.text.pretrained import find
    from audit.text.sentences import sentences

    checkpoint = find(model, folder=context.folder)
    named = checkpoint.settings("config.json").get("id2label") or {}
    labels = {str(name).lower(): int(index) for index, name in named.items()}
    if label.lower() not in labels:
        hint = f"Set 'label'. {nearest(label, labels)}" if labels else "It is not a classifier."
        raise AuditError(f"the model '{model}' has no label '{label}'. {hint}")

    def score(cases: Sequence[Case]) -> Iterator[float | Failure]:
        classifier = _load(checkpoint, labels[label.lower()], device)
        for case in cases:
            premises = case.source if against == "source" else case.references
            text = case.candidate.replace("\r\n", "\n").strip()
            parts = filter(has_words, sentences(text) if claims == "sentences" else [text])
            if not premises:
                yield lacking(against)
                continue
            support = [
                max(classifier.support((premise, claim)) for premise in premises)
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
        details=details | {"label": label.lower()} | versions("transformers"),
        cost="costly",
        batch=BATCH // 4,
    )


class _EntailmentModel:
    """A classifier that reads texts of any length, in windows."""

    def __init__(self, checkpoint: "Checkpoint", label: int, device: str | None) -> None:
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
            self._support, size=lambda pair, _: sum(map(len, pair)) + 300, capacity=CACHE_BYTES // 2
        )

    def pieces(self, claim: str) -> list[str]:
        """Cut a claim into pieces that leave half of the window to the premise."""
        spans = self._tokenizer(
            claim, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )["offset_mapping"]
        count = math.ceil(len(spans) / (self._window // 2))
        cuts = [spans[len(spans) * n // count][0] for n in range(1, count)]
        return [claim[a:b].strip() for a, b in zip([0, *cuts], [*cuts, len(claim)], strict=True)]

    def _support(self, pair: tuple[str, str]) -> float:
        """Return the claim's probability under the window of the premise that best supports it."""
        import torch

        windows = self._tokenizer(
            *pair,
            truncation="only_first",
            max_length=self._window,
            stride=self._window // 8,
            return_overflowing_tokens=True,
        )
        names = [name for name in self._tokenizer.model_input_names if name in windows]
        best = 0.0
        with torch.inference_mode():
            for values in zip(*(windows[name] for name in names), strict=True):
                inputs = torch.tensor(values, device=self._network.device)[:, None]
                logits = self._network(**dict(zip(names, inputs, strict=True))).logits[0]
                best = max(logits.softmax(dim=0)[self._label].item(), best)
        return best


_load = lru_cache(maxsize=4)(_EntailmentModel)
