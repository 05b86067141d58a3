"""ROUGE for use from Python."""

import warnings
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from audit.core.errors import AuditError, AuditWarning
from audit.metrics.comparison import Multi
from audit.metrics.rouge.batch import RougeBatch, parts, refusal
from audit.metrics.rouge.options import (
    Flavour,
    RougeOptions,
    Sentences,
    TokenOptions,
    settle_variant,
)
from audit.metrics.rouge.reviews import dropped_letters

_SMALL_PART = 1024


class Rouge:
    """Scores many candidates under several variants at once.

    A variant is an n-gram size ("1", "2", ...), "l", "lsum", "w", "s" or "su". The options are
    those of the suite entries. `multi` defaults to "average", or "best" in flavour "rouge-score".
    """

    def __init__(
        self,
        variants: Iterable[str | int] | str = ("1", "2", "l"),
        *,
        stem: bool = False,
        stopwords: bool = False,
        bytes: int | None = None,
        words: int | None = None,
        multi: Multi | None = None,
        alpha: float = 0.5,
        weight: float = 1.2,
        skip: int = 4,
        sentences: Sentences = "lines",
        flavour: Flavour = "perl",
    ) -> None:
        reading = TokenOptions(
            flavour=flavour,
            stem=stem,
            stopwords=stopwords,
            bytes=bytes,
            words=words,
            sentences=sentences,
        )
        self._options = RougeOptions(
            reading=reading, multi=multi, alpha=alpha, weight=weight, skip=skip
        )
        listed = [variants] if isinstance(variants, str | int) else variants
        self._variants = [settle_variant(variant, flavour) for variant in listed]
        if not self._variants:
            raise AuditError("Rouge needs at least one variant, such as '1' or 'l'.")
        self._warned = False

    def score(
        self, *, candidates: Iterable[str], references: Iterable[Iterable[str] | str]
    ) -> NDArray[np.float64]:
        """Return an array indexed by candidate, by variant, and by recall, precision and F.

        `references` has a list for each candidate. A string in a list's place is one text.
        """
        texts, groups = _checked(candidates=candidates, references=references)
        reading = self._options.reading
        if not self._warned:
            for message in dropped_letters([*texts, *chain(*groups)], reading.flavour):
                self._warned = True
                warnings.warn(message, AuditWarning, stacklevel=2)
        scores = np.empty((len(texts), len(self._variants), 3))
        # Small parts are faster, as they fit the processor's cache. With stems or stop words one
        # large part is faster, since each part looks its words up again.
        most = None if reading.stem or reading.stopwords else _SMALL_PART
        for part in parts(candidates=texts, references=groups, most=most):
            batch = RougeBatch(candidates=texts[part], references=groups[part], reading=reading)
            for column, variant in enumerate(self._variants):
                scores[part, column] = batch.scores(variant, self._options)
                if (refused := np.isnan(scores[part, column, 0])).any():
                    case = part.start + refused.argmax()
                    raise AuditError(f"candidates[{case}]: {refusal(variant)}")
        return scores


def _checked(*, candidates: Any, references: Any) -> tuple[list[str], list[list[str]]]:
    texts = _listed(candidates, "candidates")
    groups = _listed(references, "references")
    if len(texts) != len(groups):
        raise AuditError(
            f"got {len(texts)} candidate(s) but {len(groups)} list(s) of references. "
            "Give one list of references for each candidate."
        )
    if not set(map(type, groups)) <= {list, tuple}:
        groups = [_listed(group, f"references[{i}]") for i, group in enumerate(groups)]
    if not all(groups):
        raise AuditError(f"references[{list(map(len, groups)).index(0)}] is empty.")
    if not set(map(type, chain(texts, *groups))) <= {str}:
        for i, group in enumerate(groups):
            _require_text(texts[i], f"candidates[{i}]")
            for j, reference in enumerate(group):
                _require_text(reference, f"references[{i}][{j}]")
    return texts, groups


def _listed(value: Any, name: str) -> list[Any]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, bytes | Mapping) or not isinstance(value, Iterable):
        raise AuditError(f"{name} must be a list, not {type(value).__name__}.")
    return list(value)


def _require_text(value: Any, name: str) -> None:
    if not isinstance(value, str):
        raise AuditError(f"{name} must be a string, not {type(value).__name__}.")
