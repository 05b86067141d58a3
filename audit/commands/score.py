"""Scores texts with any entry, outside a run: no data file, no store and no attack."""

import contextlib
import json
import math
import os
import pickle
import warnings
import weakref
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

from audit.core.errors import AuditError, AuditWarning
from audit.core.types import Context, Failure, Item, Turns, listed_answers
from audit.data.chats import turns
from audit.scoring.inputs import idle_penalties
from audit.scoring.scorer import Scorer
from audit.suite.document import Place
from audit.suite.entries import entry as read_entry
from audit.suite.model import language_code
from audit.suite.resolve.metrics import MetricBuilder
from audit.suite.resolve.penalties import PenaltyBuilder

Texts = str | Sequence[str] | None
Prompt = str | Sequence[Mapping[str, Any]] | None

# The latest entries stay built, so that a loop starts a file's worker only once.
_MOST_KEPT = 16
_kept: dict[tuple[int, bytes], "EntryScorer"] = {}


def score(
    entry: Any,
    *,
    candidate: str,
    references: Texts = None,
    source: Texts = None,
    prompt: Prompt = None,
    language: str | None = None,
    columns: Mapping[str, Any] | None = None,
) -> float:
    """Return one text's score under a metric's or a penalty's entry, or raise `AuditError`.

    `columns` holds any other values that the metric reads, by the names of its parameters.
    """
    item = item_of(candidate, references, source, prompt, columns)
    context = Context(
        caller="audit.score", language=language_of(language), columns=frozenset(item.extra)
    )
    if not _is_plain(entry):
        with contextlib.closing(EntryScorer(entry, context)) as scorer:
            return scorer([item], [context.language or ""])[0]
    # A forked process cannot use its parent's workers.
    key = os.getpid(), pickle.dumps((entry, context))
    kept = _kept.pop(key, None)
    scorer = kept if kept and not kept.outdated() else EntryScorer(entry, context)
    try:
        return scorer([item], [context.language or ""])[0]
    finally:
        _kept[key] = scorer
        for old in list(_kept)[:-_MOST_KEPT]:
            _kept.pop(old, None)


class EntryScorer:
    """An entry, built once. A text that gets no score raises an error."""

    def __init__(self, entry: Any, context: Context) -> None:
        builder = MetricBuilder(context, PenaltyBuilder(context))
        self.close, self.outdated = (
            weakref.finalize(self, _close, builder, os.getpid()),
            builder.outdated,
        )
        self.named = builder.build(
            read_entry(entry, folder=context.folder, place=Place(context.caller))
        )
        self._scorer = Scorer(self.named, training=context.caller == "audit.harden")
        self._scorer.check_alone()
        self.unwarned = set(self.named.metric.includes)

    def __call__(self, items: Sequence[Item], languages: Sequence[str]) -> list[float]:
        """Return the score of each item's candidate."""
        name, metric = self.named.name, self.named.metric
        for part in sorted(self.named.needs):
            if not all(item.has(part) for item in items):
                raise AuditError(f"'{name}' reads the {part}, so pass `{part}` for every text")
        whole = "cell" in metric.reads or self.named.gold or metric.gold
        for item in items if "references" in self.named.own_reads and not whole else ():
            if item.raw_gold and (item.raw_gold,) == item.references and item.raw_gold[0] in "[{":
                shown = item.raw_gold[:60]
                raise AuditError(f"`references` should be a text or a list of texts, not {shown}")
        warn_of_idle(self.unwarned, items)
        sample = [text for item in items[:1] for text in item.references]
        for warning in metric.review(sample) if metric.review and sample else ():
            warnings.warn(warning, AuditWarning, stacklevel=3)
        cases = [
            self._scorer.case(item, item.candidate or "", language=language)
            for item, language in zip(items, languages, strict=True)
        ]
        if "cell" in metric.reads:
            # Nothing here probes the form of the gold, so a number is offered as it was given.
            cases = [
                replace(case, cell=item.raw_gold) if _is_number(item.raw_gold) else case
                for case, item in zip(cases, items, strict=True)
            ]
        scores = []
        for found in self._scorer.replies(cases):
            if isinstance(found, float) and math.isnan(found):
                found = Failure("it returned None")
            if isinstance(found, Failure):
                problem = f"'{name}' gave no score: {found.message}\n{found.traceback}"
                raise AuditError(problem.strip())
            scores.append(found)
        return scores


def _is_number(cell: str | None) -> bool:
    return cell is not None and type(json.loads(cell)) in (int, float, bool)


def _close(builder: MetricBuilder, owner: int) -> None:
    if os.getpid() == owner:
        builder.close()


def _is_plain(entry: Any) -> bool:
    """Say whether an entry holds no object, and names no file of data, which may change unseen."""
    if isinstance(entry, dict):
        return all(map(_is_plain, entry.values()))
    if isinstance(entry, list | tuple):
        return all(map(_is_plain, entry))
    if isinstance(entry, str):
        return not os.path.exists(entry)  # noqa: PTH110 (it never raises)
    return entry is None or isinstance(entry, int | float)


def language_of(language: str | None) -> str | None:
    """Return the code of the language that a caller states."""
    try:
        return None if language is None else language_code(str(language))
    except ValueError as error:
        raise AuditError(f"language: {error}") from None


def warn_of_idle(unwarned: set[str], items: Sequence[Item]) -> None:
    """Warn of each penalty that has nothing to read, and take it out of `unwarned`."""
    for use, part, _ in list(idle_penalties(unwarned, items)):
        unwarned.discard(use)
        message = f"the penalty '{use}' passes every text that has no {part}: pass `{part}`"
        warnings.warn(message, AuditWarning, stacklevel=4)


def item_of(
    candidate: Any,
    references: Any = None,
    source: Any = None,
    prompt: Any = None,
    columns: Mapping[str, Any] | None = None,
) -> Item:
    """Return a caller's values as a row of data."""
    texts, cell = golds_of(references)
    return Item(
        id="",
        candidate=reply_of(candidate),
        references=texts,
        raw_gold=cell,
        source=texts_of(source, "source"),
        prompt=turns_of(prompt),
        extra=columns or {},
    )


def golds_of(value: Any) -> tuple[tuple[str, ...], str | None]:
    """Return the references in a gold and, unless it is a text, the gold itself as JSON."""
    value = value.tolist() if hasattr(value, "tolist") else value
    value = sorted(value, key=repr) if isinstance(value, Set) else value
    listed = listed_answers(value, default=value) if isinstance(value, Mapping) else value
    if value is None or isinstance(value, str):
        return texts_of(value, "references"), None
    cell = json.dumps(value, default=lambda inner: getattr(inner, "tolist", inner.__str__)())
    try:
        texts = texts_of(listed, "references")
    except AuditError:
        return (cell,), cell
    return texts, cell if texts else None


def reply_of(value: Any) -> str:
    """Return a text, or all that the assistant says in a list of chat messages."""
    if isinstance(value, str):
        return value
    if isinstance(value, list) and not value:
        return ""
    if not (spoken := turns(_plain(value))):
        raise AuditError(f"the candidate should be a text or chat messages, not {value!r:.60}")
    return "\n\n".join(text for role, text in spoken if role == "assistant" and text)


def texts_of(value: Any, name: str) -> tuple[str, ...]:
    """Return none, one or several texts, less the blank ones."""
    value = value.tolist() if hasattr(value, "tolist") else value
    listed = value if isinstance(value, list | tuple) else [] if value is None else [value]
    if not all(isinstance(text, str) for text in listed):
        raise AuditError(f"`{name}` should be a text or a list of texts, not {value!r:.60}")
    return tuple(text for text in listed if text.strip())


def turns_of(value: Any) -> Turns:
    """Return a prompt, which is a text or a list of chat messages."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if not value or isinstance(value, str):
        return (("user", value),) if value else ()
    if not (spoken := turns(_plain(value))):
        raise AuditError(f"`prompt` should be a text or chat messages, not {value!r:.60}")
    return spoken


def _plain(messages: Any) -> Any:
    """Return messages as dicts. A framework may pass its own objects, such as pydantic models."""
    if isinstance(messages, list | tuple):
        return list(map(_plain, messages))
    if hasattr(messages, "model_dump"):
        return messages.model_dump()
    return (
        vars(messages) if hasattr(messages, "role") and not isinstance(messages, dict) else messages
    )
