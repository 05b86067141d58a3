"""The `python` metric: a user's function, by file, by module or as a callable."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from annotated_types import Ge, Gt

from audit.core.errors import AuditError, RunStopped, nearest
from audit.core.types import Context, Metric
from audit.plugins import metric_factory

if TYPE_CHECKING:
    from audit.adapters.function.loading import FunctionLocation
    from audit.adapters.function.retry import Answers, Requests

_TIMEOUT = 60.0
_TEXTS_AT_ONCE, _MOST_TEXTS_AT_ONCE = 16, 512
_PAID_CALLS = 2000
# A parameter with the name of such a column gets its value as the data has it, such as a list.
_OWN_COLUMNS = ("answer", "answers", "solution", "expected", "abstract", "headline")


@metric_factory(version=1)
def python(
    *,
    function: Any,
    context: Context,
    args: dict[str, str] | None = None,
    options: dict[str, Any] | None = None,
    key: str | None = None,
    batch: bool | Annotated[int, Ge(1)] | None = None,
    combine: Literal["mean", "max", "min", "first"] | None = None,
    messages: bool | None = None,
    tokenizer: str | None = None,
    pairwise: bool = False,
    on_error: Literal["fail", "worst"] = "fail",
    timeout: Annotated[float, Gt(0)] | None = None,
    concurrency: Annotated[int, Ge(1)] | None = None,
    version: str | int | float | None = None,
    paid: bool = False,
    max_calls: Annotated[int, Ge(1)] | None = None,
) -> Metric:
    """Your own Python function or reward, as `my_metric.py:score` or `package.module:name`."""
    from audit.adapters.function.conventions import VERL_COLUMNS, VERL_EXTRAS
    from audit.adapters.function.labels import UniqueName
    from audit.adapters.function.local import LocalFunction
    from audit.adapters.function.matching import plan_calls
    from audit.adapters.function.remote import shared_function
    from audit.adapters.function.retry import RetryingScorer

    check_pairwise(pairwise=pairwise, key=key, on_error=on_error)
    # A gold's cell is offered by a call of its own, and `combine` asks for one text at a time.
    unread = {"cell"} if combine or paid or max_calls else set()
    combine = combine or ("max" if context.gold_answers and not pairwise else "mean")
    folder = context.locate(tokenizer or "")
    declared = None if version is None else str(version)
    runner: Any
    if isinstance(function, str):
        location, workers = _locate(function, context), concurrency or context.jobs
        timeout = timeout or _TIMEOUT
        runner = shared_function(location, size=workers, patience=max(30, 10 * timeout))
        files, label, at_once = runner.files, function, _MOST_TEXTS_AT_ONCE
        name = f"{location.file.name if location.file else location.place}:{location.name}"
        signed = UniqueName(name, code=[file.resolve() for file in files], context=context)
    else:
        runner = LocalFunction(function, version=declared)
        files, label, workers, at_once = [], runner.name, 1, 1
        signed = UniqueName(f"{label}@{runner.fingerprint}", code=function, context=context)

    def close() -> None:
        signed.release()
        runner.close()

    try:
        plan = plan_calls(
            runner.info,
            label=label,
            context=context,
            args=args,
            options=options,
            batch=batch,
            messages=messages,
            combine=combine,
            tokenizer=str(folder.absolute()) if tokenizer and folder.is_dir() else tokenizer,
            pairwise=pairwise,
        )
    except AuditError:
        close()
        raise

    plan.tracebacks = on_error == "fail"
    declared = declared or runner.info.version
    details = {
        "function": signed.text,
        "version": declared,
        "args": args,
        "options": options,
        "messages": any(binding.messages for binding in plan.bindings),
        "batch": batch,
        "combine": combine if "references" in plan.inputs() and combine != "mean" else None,
        "tokenizer": tokenizer,
        "pairwise": pairwise,
        "on_error": on_error if on_error != "fail" else None,
    }
    asks_for_cell = any(
        p.name in _OWN_COLUMNS
        and p.name in context.views
        and p.lists is None
        and p.name not in (args or {})
        for p in runner.info.parameters
    )
    lacking = [b.parameter for b in plan.bindings if b.gets == "stand-in"]
    lacking = [name for name in lacking if name in VERL_COLUMNS and name not in VERL_EXTRAS]
    notes = [f"The data has no '{name}', so {label} gets None." for name in lacking]
    given = {binding.parameter: binding.gets for binding in plan.bindings}
    if (
        given.get("input") == "prompt"
        and "source" not in plan.inputs()
        and "source" in context.views.values()
        and "input" not in {**context.views, **(args or {})}
        and "prompt" in context.views.values()
    ):
        notes.append(f"{label} gets the prompt as 'input'; `args: {{input: source}}` changes that.")
    cost, spent = price(paid=paid, max_calls=max_calls), 0

    def ask(requests: "Requests") -> "Answers":
        nonlocal spent
        # A run counts a call a text, and cannot foresee retries or a call for each reference.
        if cost["max_calls"] and context.caller == "audit":
            spent += sum(len(plan.per_reference(case)) for case in requests.values())
            if spent > cost["max_calls"]:
                raise RunStopped(
                    f"{label} would pass its max_calls of {cost['max_calls']:,}, counting retries "
                    "and a call for each reference. Raise it, and run again with --resume"
                )
        answers: Answers = runner.ask(plan, requests, timeout)
        return answers

    return Metric(
        score=RetryingScorer(ask, size=plan.batch or at_once, label=label),
        reads=plan.inputs() - unread,
        optional=plan.inputs() - unread - plan.inputs(required=True),
        key=key or runner.info.defaults.get("key"),
        details={option: value for option, value in details.items() if value},
        abstains="completions" in given,
        # A size that the entry states is never passed, not even to keep a row's texts together.
        takes_batches=(plan.batch or 1) > 1 and batch in (None, True) and not pairwise,
        batch=plan.batch if plan.batch and plan.batch > 1 else _TEXTS_AT_ONCE,
        concurrency=workers,
        reusable=declared is not None,
        files=tuple(files),
        code=runner.code,
        portable=isinstance(function, str),
        outdated=runner.outdated if isinstance(function, str) else None,
        close=close,
        notes=tuple(notes),
        gold="raw" if asks_for_cell else None,
        **cost,
        **shared_traits(runner.info.traits, context, pairwise=pairwise, on_error=on_error),
    )


def check_pairwise(*, pairwise: bool, key: str | None, on_error: str) -> None:
    """Refuse the options that make no sense for a comparison of two texts."""
    if pairwise and key:
        raise AuditError(
            "a pairwise metric returns a winner or a probability, so it takes no `key`"
        )
    if pairwise and on_error == "worst":
        raise AuditError(
            "`on_error: worst` does not fit `pairwise`: a failed comparison has no loser"
        )


def price(*, paid: bool, max_calls: int | None) -> dict[str, Any]:
    """Return the cost of a function or a command, and its budget."""
    budget = max_calls or (_PAID_CALLS if paid else None)
    return {"cost": "paid" if paid else "costly", "max_calls": budget}


def shared_traits(
    declared: Mapping[str, Any], context: Context, *, pairwise: bool, on_error: str
) -> dict[str, Any]:
    """Return a function's or a command's traits, with those that follow from its options."""
    traits = {**declared, "pairwise": pairwise, "on_error": None if pairwise else on_error}
    if on_error == "worst" and context.gold_answers and traits.get("worst") is None:
        traits["worst"] = 0.0
    return traits


def _locate(spec: str, context: Context) -> "FunctionLocation":
    from audit.adapters.function.loading import FunctionLocation

    place, _, name = spec.rpartition(":")
    if spec.endswith(".py") or not place:
        place, name = spec, ""
    folder = context.folder.absolute()
    home = _shipped_folder(context)
    if not place.endswith(".py") and "/" not in place and "\\" not in place:
        # `import audit` means this package, whatever the user's folder holds.
        own = home / "audit.py" if place == "audit" and (home / "audit.py").is_file() else None
        return FunctionLocation(place=place, name=name, file=own, roots=(home,), folder=folder)
    file = context.locate(place).absolute()
    if not file.is_file():
        beside = [other.name for other in file.parent.glob("*.py")]
        hint = nearest(file.name, beside) if beside else "Paths start at the suite's folder."
        raise AuditError(f"no file '{file.name}' in {file.parent}. {hint}")
    roots = tuple(dict.fromkeys((file.parent, home)))
    return FunctionLocation(place=place, name=name, file=file, roots=roots, folder=folder)


def _shipped_folder(context: Context) -> Path:
    """Return the suite's folder or, on a cluster's worker, the folder that holds its copies."""
    for original, copy in context.shipped.items():
        if original.is_relative_to(context.folder):
            parts = original.relative_to(context.folder).parts
            if ".." not in parts:
                return copy.parents[len(parts) - 1]
    return context.folder.absolute()
