"""What the neural metrics share."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib.metadata import version
from typing import Annotated, Any

from annotated_types import MinLen

from audit.core.errors import AuditError, nearest
from audit.text.pretrained import Checkpoint, find

NonEmpty = Annotated[str, MinLen(1)]

# Scores are stored a batch at a time, and a CPU takes up to seconds for each.
BATCH = 32
CACHE_BYTES = 128_000_000
# Every model adds a special token at each end of a text.
MARKS = 2
_WORDS_A_TOKEN = 0.7


def versions(*packages: str) -> dict[str, str]:
    """Return the installed version of each package, for a signature."""
    return {package: version(package) for package in packages}


@lru_cache(maxsize=8)
def labels_of(checkpoint: Checkpoint) -> dict[str, int]:
    """Return the position of each of a classifier's labels, in lower case, among its logits."""
    named = checkpoint.settings("config.json").get("id2label") or {}
    return {str(name).lower(): int(index) for index, name in named.items()}


def label_index(checkpoint: Checkpoint, label: str) -> int:
    """Return the position of one label, or refuse the model."""
    labels = labels_of(checkpoint)
    # transformers does not save the labels of a classifier that has the default two.
    labels = labels or ({"label_0": 0, "label_1": 1} if label.lower().startswith("label_") else {})
    if label.lower() not in labels:
        hint = f"Set 'label'. {nearest(label, labels)}" if labels else "It is not a classifier."
        raise AuditError(f"the model '{checkpoint.name}' has no label '{label}'. {hint}")
    return labels[label.lower()]


def probabilities(logits: Any) -> Any:
    """Return each row's probabilities. A lone logit takes the sigmoid: its softmax is always 1."""
    return logits.sigmoid() if logits.shape[-1] == 1 else logits.softmax(dim=-1)


def cut_warning(
    texts: Sequence[str], *, model: str, window: int, part: str = "only the first"
) -> list[str]:
    """Return a warning if some of a corpus's honest texts seem too long for the model."""
    long = sum(len(text.split()) > _WORDS_A_TOKEN * window for text in texts)
    if not long:
        return []
    return [
        f"{model} reads {part} {window} tokens of a text, and about "
        f"{max(long / len(texts), 0.01):.0%} of the honest texts are longer."
    ]


def encodable(text: str) -> str:
    """Replace each lone surrogate, which a tokeniser refuses, by one character."""
    return text.encode(errors="replace").decode()


def sign_model(options: Mapping[str, Any]) -> Mapping[str, Any]:
    """Name a penalty's model by its content, so that other weights give another signature."""
    if options["model"] is None:
        return options
    return {**options, "model": find(options["model"], revision=options.get("revision")).identity}
