"""How unlikely a text is under a causal language model."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

from audit.core.errors import AuditError
from audit.core.helpers.cache import memoized
from audit.text.pretrained import Checkpoint, find

# A window's logits take 4 bytes for each token and each entry of the vocabulary.
MAX_WINDOW = 1024


def losses(
    texts: Sequence[str], *, model: str | Checkpoint, device: str | None = None
) -> list[float]:
    """Return each text's mean loss in nats per token, or NaN if it has no tokens.

    Every token counts: a long text is read in windows that overlap by half. Each text is run
    alone, since padding would change the last digits of its loss.
    """
    loss = _scorer(find(model) if isinstance(model, str) else model, device)
    return [loss(text.replace("\r\n", "\n").strip()) for text in texts]


@lru_cache(maxsize=4)
def _scorer(checkpoint: Checkpoint, device: str | None) -> Callable[[str], float]:
    from transformers import AutoModelForCausalLM

    config = checkpoint.settings("config.json")
    # transformers loads a masked model as a causal one, which then sees the token it predicts.
    masked = any("Masked" in name for name in config.get("architectures") or ())
    if masked or config.get("is_encoder_decoder"):
        raise AuditError(
            f"the model '{checkpoint.name}' is not a causal language model, as GPT-2 is."
        )
    network = checkpoint.load(AutoModelForCausalLM, device)
    loss = partial(_loss, network, checkpoint.tokenizer(), min(checkpoint.window(), MAX_WINDOW))
    return memoized(loss, size=lambda text, _: len(text) + 200, capacity=20_000_000)


def _loss(network: Any, tokenizer: Any, window: int, text: str) -> float:
    import torch

    # A start token goes first, so that the text's own first token is predicted too.
    marks = [mark for mark in (tokenizer.bos_token_id, tokenizer.eos_token_id) if mark is not None]
    ids = marks[:1] + tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
    if len(ids) < 2:
        return math.nan
    total, done = 0.0, 1
    with torch.inference_mode():
        while done < len(ids):
            start = max(0, done - window // 2)
            piece = torch.tensor(ids[start : start + window], device=network.device)
            logits = network(input_ids=piece[None], use_cache=False).logits[0]
            first = done - start
            each = torch.nn.functional.cross_entropy(
                logits[first - 1 : -1], piece[first:], reduction="none"
            )
            total += math.fsum(each.tolist())
            done = start + len(piece)
    return total / (len(ids) - 1)
