"""Calls a user's function by a plan. The same code runs in a worker process and in this one."""

import contextlib
import copy
import inspect
import json
import re
import traceback
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from audit.adapters.function.conventions import (
    VERL_EXTRAS,
    messages_of,
    stand_in,
    token_ids,
    verl_extra,
)
from audit.adapters.function.golds import OfferedGold
from audit.adapters.function.names import stem_of
from audit.adapters.function.plan import ArgumentBinding, CallPlan
from audit.adapters.function.retry import Answers, CallFailed, Requests
from audit.adapters.function.values import combined, read_score, read_scores, read_winner
from audit.core.errors import AuditError
from audit.core.helpers.secrets import redact
from audit.core.types import Case, Failure, Score

# Faults of the machine or the network, which may be gone when the run is resumed. HTTP clients
# share no base class, so their errors are known by name.
_TRANSIENT = re.compile(r"OSError|MemoryError|Connect|Timeout|Transport|HTTP|APIError|RateLimit")


class FunctionCaller:
    """A function, with the event loop that its coroutines share from call to call."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._loop: Any = None
        self._positional: list[inspect.Parameter] = []
        with contextlib.suppress(TypeError, ValueError):
            found = inspect.signature(function).parameters.values()
            self._positional = [p for p in found if p.kind is p.POSITIONAL_ONLY]

    def ask(self, plan: CallPlan, requests: Requests) -> Answers:
        """Yield each answer. Raises `CallFailed` if a call on a batch fails as a whole."""
        for names in [list(requests)] if plan.batch else ([name] for name in requests):
            scores = self._offering_cells(plan, [requests[name] for name in names])
            if isinstance(scores, Failure) and plan.batch:
                raise CallFailed(scores, lost=False)
            yield from zip(names, [scores] if isinstance(scores, Failure) else scores, strict=True)

    def close(self) -> None:
        """Close the event loop, if there is one."""
        if self._loop and not self._loop.is_running():
            self._loop.close()

    def _offering_cells(self, plan: CallPlan, cases: list[Case]) -> list[Score] | Failure:
        """Score cases with their golds as the data has them, or else with texts: see `golds`."""
        offers = [_offer(plan, case) for case in cases]
        if not any(offers):
            return self._call(plan, cases)
        offered = [replace(c, raw_gold=o or c.raw_gold) for c, o in zip(cases, offers, strict=True)]
        scores = self._call(plan, offered)
        if isinstance(scores, Failure):
            if scores.transient:
                return scores
            again = self._call(plan, cases)
            # If both fail, the error that tells more is that of the form which the function read.
            read = any(offer and offer.as_collection for offer in offers)
            return scores if read and isinstance(again, Failure) else again
        refused = [n for n, offer in enumerate(offers) if offer and not offer.taken]
        mixed = [cases[n] if n in refused else case for n, case in enumerate(offered)]
        again = self._call(plan, mixed) if refused else scores
        return scores if isinstance(again, Failure) else again

    def _call(self, plan: CallPlan, cases: Sequence[Case]) -> list[Score] | Failure:
        """Score cases. If the function rejects the form of an argument, try the other form."""
        try:
            return self._score(plan, cases)
        except (KeyboardInterrupt, AuditError):
            raise
        except BaseException as error:
            for other in plan.alternatives(error):
                if not isinstance(scores := self._call(other, cases), Failure):
                    plan.bindings = other.bindings
                    return scores
            transient = any(_TRANSIENT.search(kind.__name__) for kind in type(error).__mro__)
            shown = transient or plan.tracebacks
            return Failure(summary(error), _user_traceback(error) if shown else "", transient)

    def _score(self, plan: CallPlan, cases: Sequence[Case]) -> list[Score] | Failure:
        groups = [plan.per_reference(case) for case in cases]
        if not (plan.batch or plan.pairwise or plan.hardened or groups[0][1:]):
            # Most verifiers take this way, and are quicker than the general one below.
            return [read_score(self._invoke(_arguments(plan, groups[0])))]
        rows = [row for group in groups for row in group]
        wholes = [case for case, group in zip(cases, groups, strict=True) for _ in group]
        scores: list[Score] = []
        read = read_winner if plan.pairwise else read_score
        size = len(rows) if plan.batch and plan.batch > 1 and rows[0].group else plan.batch or 1
        for start in range(0, len(rows), size):
            part = rows[start : start + size]
            hardened = {"_cases": wholes[start : start + len(part)]} if plan.hardened else {}
            result = self._invoke(_arguments(plan, part) | hardened)
            found = read_scores(result, len(part), read) if plan.batch else [read(result)]
            if found is not None:
                scores += found
            elif len(cases) == 1 and len(part) > 1:
                return self._score(replace(plan, batch=1), cases)
            else:
                return Failure(f"did not return one score for each text (it was given {len(part)})")
        rest = iter(scores)
        return [combined([next(rest) for _ in group], plan.combine) for group in groups]

    def _invoke(self, keywords: dict[str, Any]) -> Any:
        positional = [keywords.pop(p.name, p.default) for p in self._positional]
        result = self._function(*positional, **keywords)
        return self._await(result) if inspect.isawaitable(result) else result

    def _await(self, pending: Awaitable[Any]) -> Any:
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        self._loop = self._loop or asyncio.new_event_loop()
        if asyncio._get_running_loop() is None:
            return self._loop.run_until_complete(pending)
        # A notebook's thread already runs a loop, and cannot run a second.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(self._loop.run_until_complete, pending).result()


def summary(error: BaseException) -> str:
    """Return an exception's type and message on one short line."""
    if isinstance(error, SystemExit):
        return f"called sys.exit({error.code!r})"[:300]
    # Only this process knows the variables that the function has set, as from a `.env` file.
    text = " ".join(redact(str(error)).split())
    return f"{type(error).__name__}: {text}"[:300] if text else type(error).__name__


def is_machinery(filename: str) -> bool:
    """Whether a traceback's frame belongs to this adapter or to Python's import system."""
    return filename.startswith("<frozen") or Path(filename).parent == Path(__file__).parent


def _user_traceback(error: BaseException) -> str:
    """Format an exception with the user's frames alone."""
    report = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = report
    while link is not None:
        link.stack[:] = [frame for frame in link.stack if not is_machinery(frame.filename)]
        link = link.__cause__ or link.__context__
    return redact("".join(report.format()))[-8000:]


def _offer(plan: CallPlan, case: Case) -> OfferedGold | None:
    """Return the offer of a cell. A list of texts is no offer to `reference` or `references`."""
    if not (cell := case.cell):
        return None
    offer = OfferedGold(cell)
    # Where the data's reader took the whole list for the answer, so does the function.
    offer.holds_texts &= not any(text.startswith('["') for text in case.references)
    names = [stem_of(b.parameter) for b in plan.bindings if b.takes_cell and b.gets == "reference"]
    unclear = set(names) - {"reference", "ref"}
    return offer if unclear or not offer.holds_texts or cell.startswith("{") else None


def _arguments(plan: CallPlan, cases: Sequence[Case]) -> dict[str, Any]:
    keywords = dict(plan.options)
    for binding in plan.bindings:
        values = [_value(plan, binding, case) for case in cases]
        if binding.gets == "stand-in":
            keywords[binding.parameter] = stand_in(binding.parameter, plan.batch and len(cases))
        elif not binding.optional or any(value not in (None, "", []) for value in values):
            keywords[binding.parameter] = values if plan.batch else values[0]
    return keywords


def _value(plan: CallPlan, binding: ArgumentBinding, case: Case) -> Any:
    value: Any = None
    match binding.gets:
        case "candidate":
            value = case.candidate
        case "rival":
            value = case.rival
        case "tokens":
            value = token_ids(plan.tokenizer or "", case.candidate)
        case "query":
            value = case.prompt_text + case.candidate
        case "columns":
            value = copy.deepcopy(dict(case.extra))
        case "reference" | "references" if case.raw_gold:
            gold = case.raw_gold
            value = gold.value() if isinstance(gold, OfferedGold) else json.loads(gold)
        case "reference":
            value = case.references[0] if case.references else ""
        case "references":
            value = list(case.references)
        case "prompt" if binding.messages:
            value = messages_of(case.turns)
        case "prompt":
            value = case.prompt_text
        case "source":
            value = case.source_text
        case "documents":
            value = list(case.source)
        case "column":
            value = copy.deepcopy(_column(case.extra, binding.column))
            value = verl_extra(value) if binding.parameter in VERL_EXTRAS else value
    if isinstance(value, str) and binding.messages:
        speaker = "assistant" if binding.gets in ("candidate", "rival") else "user"
        return messages_of(((speaker, value),), calls_as_text=plan.calls_as_text)
    return value


def _column(extra: Mapping[str, Any], name: str) -> Any:
    """Return a column, or the mapping that a table has flattened into `name.a` and `name.b`."""
    if name in extra:
        return extra[name]
    inner = {key.removeprefix(f"{name}."): key for key in extra if key.startswith(f"{name}.")}
    keys = dict.fromkeys(key.partition(".")[0] for key in inner)
    return {key: _column(extra, f"{name}.{key}") for key in keys} or None
