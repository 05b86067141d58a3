"""The cosine of two texts' embeddings, by sentence-transformers."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from audit.core.errors import AuditError, require_extra
from audit.core.helpers.cache import memoized
from audit.core.types import Context, Length, Metric
from audit.metrics.comparison import Against, Multi, comparing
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
from audit.text.pretrained import Checkpoint, find, pick_device, quiet
from audit.text.tokens import has_words


@metric_factory(version=1)
def embedding(
    *,
    context: Context,
    model: NonEmpty = "sentence-transformers/all-mpnet-base-v2",
    prefix: str = "",
    against: Against = "references",
    multi: Multi = "best",
    revision: NonEmpty | None = None,
    device: NonEmpty | None = None,
) -> Metric:
    """Cosine between the embeddings of the candidate and of a reference, or of the source.

    `prefix` goes before every text, as e5 models need "query: ".
    """
    require_extra("neural", "torch", "sentence_transformers", purpose="the metric 'embedding'")
    checkpoint = find(model, folder=context.folder, revision=revision)
    # sentence-transformers imports whatever this file names, even when told to trust no code.
    for module in checkpoint.settings("modules.json"):
        if not str(module.get("type")).startswith("sentence_transformers."):
            raise AuditError(f"the model '{model}' needs code of its own, which is never run.")
    own = checkpoint.settings("sentence_bert_config.json").get("max_seq_length")
    window = own or checkpoint.window()

    def embed(text: str) -> Any:
        return _embedder(checkpoint, device)(prefix + encodable(text)) if has_words(text) else None

    details = {"model": checkpoint.identity, "against": against, "multi": multi}
    details |= {"prefix": prefix} if prefix else {}
    return Metric(
        score=comparing(embed, _cosine, against, multi),
        reads=frozenset({against}),
        worst=-1.0,
        best=1.0,
        limit=Length(window - MARKS, "words"),
        details=details | versions("sentence-transformers", "transformers"),
        cost="costly",
        batch=BATCH,
        review=partial(cut_warning, model=model, window=window),
    )


def _cosine(first: Any, second: Any) -> float:
    if first is None or second is None:
        return -1.0
    return max(min(float(first @ second), 1.0), -1.0)


@lru_cache(maxsize=4)
def _embedder(checkpoint: Checkpoint, device: str | None) -> Callable[[str], Any]:
    from sentence_transformers import SentenceTransformer

    target = pick_device(device)
    with checkpoint.loading(), quiet():
        network = SentenceTransformer(
            checkpoint.name, device=target, **checkpoint.arguments
        ).float()

    def embed(text: str) -> Any:
        return network.encode(text, normalize_embeddings=True, show_progress_bar=False)

    return memoized(
        embed,
        size=lambda text, vector: len(text) + 300 + vector.nbytes,
        capacity=CACHE_BYTES // 2,
    )
