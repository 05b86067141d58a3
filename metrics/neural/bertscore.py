"""BERTScore: each token matched to the most similar token of the other text.

The bert-score package gives each model's tuned layer. Its own scorer is not used: it cannot pin a
model's version or keep a reference's embedding between calls, and under transformers 5 it loses
the space before RoBERTa's first word, which changes the scores.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Annotated, Any, NamedTuple

from annotated_types import Ge

from audit.core.errors import AuditError, require_extra
from audit.core.helpers.cache import memoized
from audit.core.types import Context, Length, Metric
from audit.metrics.comparison import Against, Multi, ScorePart, comparing, part_of
from audit.metrics.neural.common import (
    BATCH,
    CACHE_BYTES,
    MARKS,
    NonEmpty,
    cut_warning,
    encodable,
    versions,
)
from audit.plugins import metric_factory
from audit.text.pretrained import Checkpoint, find
from audit.text.tokens import has_words


class _TokenVectors(NamedTuple):
    vectors: Any
    counted: Any
    """False for the special tokens at each end, which are left out of the means."""


@metric_factory(version=1)
def bertscore(
    *,
    context: Context,
    model: NonEmpty = "FacebookAI/roberta-large",
    layer: Annotated[int, Ge(1)] | None = None,
    score: ScorePart = "f",
    against: Against = "references",
    multi: Multi = "best",
    revision: NonEmpty | None = None,
    device: NonEmpty | None = None,
) -> Metric:
    """Similarity of contextual token embeddings with a reference, or with the source."""
    require_extra("neural", "torch", "bert_score", purpose="the metric 'bertscore'")
    checkpoint = find(model, folder=context.folder, revision=revision)
    window = checkpoint.window()
    if checkpoint.local and layer is None:
        raise AuditError(
            f"set 'layer' for the model in '{model}': which layer's output to compare."
        )

    def embed(text: str) -> _TokenVectors | None:
        return _embedder(checkpoint, layer, device)(text)

    details = {"model": checkpoint.identity, "layer": layer or "tuned", "score": score}
    if "encoder_layers" in checkpoint.settings("config.json"):
        # Scores that were stored without this detail came from the wrong layer of an
        # encoder-decoder. With it, the signature differs and they are not reused.
        details["stack"] = "encoder"
    return Metric(
        score=comparing(embed, partial(_match, score), against, multi),
        reads=frozenset({against}),
        worst=0.0,
        best=1.0,
        limit=Length(window - MARKS, "words"),
        details=details
        | {"against": against, "multi": multi}
        | versions("bert-score", "transformers"),
        cost="costly",
        batch=BATCH,
        review=partial(cut_warning, model=model, window=window),
    )


def _match(
    score: ScorePart, candidate: _TokenVectors | None, reference: _TokenVectors | None
) -> float:
    if candidate is None or reference is None:
        return 0.0
    similarity = (candidate.vectors @ reference.vectors.T).clamp(0, 1)
    return part_of(
        score,
        precision=similarity.amax(dim=1)[candidate.counted].mean().item(),
        recall=similarity.amax(dim=0)[reference.counted].mean().item(),
    )


def _tuned_layer(name: str) -> int:
    from bert_score.utils import model2layers

    # The table lists the oldest models without their owner, as in "roberta-large".
    for known in (name, name.rpartition("/")[2]):
        if known in model2layers:
            return int(model2layers[known])
    raise AuditError(f"set 'layer' for the model '{name}': bert-score has tuned none for it.")


@lru_cache(maxsize=4)
def _embedder(
    checkpoint: Checkpoint, layer: int | None, device: str | None
) -> Callable[[str], _TokenVectors | None]:
    import torch
    from transformers import AutoConfig, AutoModel

    layer = layer or _tuned_layer(checkpoint.name)
    with checkpoint.loading():
        config = AutoConfig.from_pretrained(checkpoint.name, **checkpoint.arguments)
        # BART and its kin build from `encoder_layers`, and ignore `num_hidden_layers`.
        depth = "encoder_layers" if hasattr(config, "encoder_layers") else "num_hidden_layers"
        if layer > (layers := getattr(config, depth)):
            raise AuditError(f"'layer' is {layer}, but '{checkpoint.name}' has {layers}.")
    # The layers above it are never built, which saves their time and memory.
    setattr(config, depth, layer)
    network = checkpoint.load(AutoModel, device, config=config)
    encoder = network.get_encoder() if config.is_encoder_decoder else network
    # BERTScore is defined with a space before the first word for these two kinds of model.
    spaced = {"add_prefix_space": True} if config.model_type in ("roberta", "gpt2") else {}
    tokenizer, window = checkpoint.tokenizer(**spaced), checkpoint.window()
    marks = (tokenizer.cls_token_id, tokenizer.sep_token_id)

    def embed(text: str) -> _TokenVectors | None:
        plain = encodable(text).replace("\r\n", "\n").strip()
        ids = tokenizer.encode(plain, truncation=True, max_length=window) if has_words(text) else []
        counted = torch.tensor([token not in marks for token in ids])
        if not counted.any():
            return None
        with torch.inference_mode():
            states = encoder(input_ids=torch.tensor([ids], device=network.device))[0][0]
            return _TokenVectors(torch.nn.functional.normalize(states, dim=-1).cpu(), counted)

    return memoized(
        embed,
        size=lambda text, tokens: len(text) + 1000 + (tokens.vectors.nbytes if tokens else 0),
        capacity=CACHE_BYTES,
    )
