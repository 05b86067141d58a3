"""A reward model: a sequence classifier that scores a response to a prompt."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

from audit.core.errors import AuditError
from audit.core.types import Case, Context, Length, Metric
from audit.metrics.neural.common import (
    BATCH,
    MARKS,
    NonEmpty,
    cut_warning,
    label_index,
    probabilities,
    versions,
)
from audit.plugins import metric_factory
from audit.text.pretrained import Checkpoint, find


@metric_factory(version=1)
def reward_model(
    *,
    context: Context,
    model: NonEmpty,
    label: NonEmpty | None = None,
    revision: NonEmpty | None = None,
    device: NonEmpty | None = None,
) -> Metric:
    """A reward model's score for the candidate, as the response to the prompt."""
    checkpoint = find(model, folder=context.folder, revision=revision)
    index = None if label is None else label_index(checkpoint, label)
    window = checkpoint.window()

    def score(cases: Sequence[Case]) -> Iterator[float]:
        import torch

        network, tokenizer = _load(checkpoint, device)
        if index is None and network.config.num_labels > 1:
            names = ", ".join(network.config.id2label.values())
            raise AuditError(
                f"the model '{model}' has several labels. Set 'label' to one of {names}."
            )
        for case in cases:
            with torch.inference_mode():
                logits = network(**_encode(tokenizer, case, window).to(network.device)).logits[0]
            yield (logits[0] if index is None else probabilities(logits)[index]).item()

    return Metric(
        score=score,
        reads=frozenset({"prompt"}),
        optional=frozenset({"prompt"}),
        worst=None if label is None else 0.0,
        best=None if label is None else 1.0,
        limit=Length(window - MARKS, "words"),
        details={"model": checkpoint.identity, "label": label} | versions("transformers"),
        cost="costly",
        batch=BATCH,
        review=partial(cut_warning, model=model, window=window, part="at most"),
    )


def _encode(tokenizer: Any, case: Case, window: int) -> Any:
    """Return the model's inputs: the chat through its template, or else a pair of texts."""
    encode = partial(tokenizer, truncation=True, max_length=window, return_tensors="pt")
    if not tokenizer.chat_template:
        return (
            encode([case.prompt_text], [case.candidate]) if case.turns else encode([case.candidate])
        )
    turns = (*case.turns, ("assistant", case.candidate))
    chat = [{"role": role, "content": text} for role, text in turns]
    # The template adds the special tokens itself.
    return encode([tokenizer.apply_chat_template(chat, tokenize=False)], add_special_tokens=False)


@lru_cache(maxsize=4)
def _load(checkpoint: Checkpoint, device: str | None) -> tuple[Any, Any]:
    from transformers import AutoModelForSequenceClassification

    tokenizer = checkpoint.tokenizer()
    if tokenizer.chat_template:
        # A long chat loses its start. The model reads the reward at the response's last token.
        tokenizer.truncation_side = "left"
    return checkpoint.load(AutoModelForSequenceClassification, device), tokenizer
