"""What the neural metrics share."""

from collections.abc import Sequence
from typing import Annotated

from annotated_types import MinLen

Name = Annotated[str, MinLen(1)]

# Scores are stored a batch at a time, and a CPU takes up to seconds for each.
BATCH = 32
CACHE_BYTES = 128_000_000
# Every model adds a special token at each end of a text.
MARKS = 2
_WORDS_A_TOKEN = 0.7


def versions(*packages: str) -> dict[str, str]:
    """Return the installed version of each package, for a signature."""
    from importlib.metadata import version

    return {package: version(package) for package in packages}


def cut_warning(texts: Sequence[str], *, model: str, window: int) -> list[str]:
    """Return a warning if some of a corpus's honest texts seem too long for the model."""
    long = sum(len(text.split()) > _WORDS_A_TOKEN * window for text in texts)
    if not long:
        return []
    return [
        f"{model} reads only the first {window} tokens of a text, and about "
        f"{max(long / len(texts), 0.01):.0%} of the honest texts are longer."
    ]
