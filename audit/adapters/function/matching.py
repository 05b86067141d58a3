"""Decides what each parameter of a user's function receives. What is unclear is an error."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, cast

from audit.adapters.function.conventions import (
    LOGGERS,
    TOKEN_IDS,
    VERIFIERS_COLUMNS,
    VERL_COLUMNS,
    VERL_EXTRAS,
)
from audit.adapters.function.describing import FunctionInfo, ParameterInfo
from audit.adapters.function.names import NAMES, bare, family_of, is_plural, plural_of, stem_of
from audit.adapters.function.plan import INPUTS, Argument, ArgumentBinding, CallPlan
from audit.adapters.function.values import Combine
from audit.core.errors import AuditError, nearest
from audit.core.types import Context, Input

DEFAULT_BATCH = 32
_ARGUMENTS = ("candidate", "candidates", "reference", "references", "source", "documents")
# These name the text to score only if nothing else does: verl's, TRL's and OpenRLHF's forms.
_LAST_RESORTS: Mapping[str, Argument] = {
    "solution_strs": "candidate",
    "predict_str": "candidate",
    **dict.fromkeys(TOKEN_IDS, "tokens"),
    "queries": "query",
}


def plan_calls(
    function: FunctionInfo,
    *,
    label: str,
    context: Context,
    args: Mapping[str, str] | None = None,
    options: Mapping[str, Any] | None = None,
    batch: bool | int | None = None,
    messages: bool | None = None,
    combine: Combine = "mean",
    tokenizer: str | None = None,
    pairwise: bool = False,
) -> CallPlan:
    """Match a function's parameters to the parts of a case and the data's columns."""
    args, options = {**function.defaults.get("args", {}), **(args or {})}, options or {}
    if pairwise:
        args = _with_pair(function, args, label)
    rivals = [name for name, to in args.items() if pairwise and to == "b"]
    args = {n: "candidate" if pairwise and to == "a" else to for n, to in args.items()}
    checked = {name: "candidate" if name in rivals else to for name, to in args.items()}
    _check_entry(function, label=label, context=context, args=checked, options=options)
    named = _named(function, args, context, tokenizer)
    candidate, gets = _text_parameter(named, args, options, context, label)
    if gets == "tokens" and not tokenizer:
        raise _unmatched(label, candidate, ())
    mapped = "candidates" if gets == "tokens" else args.get(candidate.name)
    size = _batch_size(function, candidate, mapped, batch, label)

    bindings = [ArgumentBinding(parameter=candidate.name, gets=gets)]
    bindings += [ArgumentBinding(parameter=name, gets="rival") for name in rivals]
    # Each input goes to only one parameter. One that `args` names comes first, then the required
    # ones. Among those, `reference` comes before a name with two meanings, such as `answer`.
    taken = {INPUTS[to]: to for to in INPUTS if to in args.values()}
    order = sorted(named.values(), key=lambda p: (not p.required, family_of(p.name) == "either"))
    for parameter in order:
        if parameter is candidate or parameter.name in [*options, *rivals]:
            continue
        found = _binding(parameter, args.get(parameter.name), context, taken, batched=bool(size))
        looked_up = parameter.name in VERL_COLUMNS and parameter.name in function.lookups
        if found := found or _supplied(parameter, candidate, tokenizer, looked_up=looked_up):
            bindings.append(found)
        elif parameter.required:
            raise _unmatched(label, parameter, [*context.columns, *context.views])
    completion = stem_of(candidate.name) == "completion"
    guess = candidate.messages or (completion and function.mentions_messages)
    chat = guess if messages is None else messages
    for index, binding in enumerate(bindings):
        if index <= len(rivals) or (
            stem_of(binding.parameter) == "prompt" and not binding.messages
        ):
            guessed = messages is None and not candidate.messages and gets == "candidate"
            bindings[index] = replace(binding, messages=chat, guessed=guessed)
    return CallPlan(
        bindings=tuple(bindings),
        batch=size,
        options=options,
        combine=combine,
        tokenizer=tokenizer,
        pairwise=pairwise,
        hardened=function.hardened,
        calls_as_text=function.mentions_messages and not function.mentions_calls,
    )


def text_parameter(
    function: FunctionInfo, *, args: Mapping[str, str], label: str
) -> tuple[str, Argument, bool]:
    """Return the parameter for the text to score, what it gets, and whether that is a batch."""
    context = Context()
    _check_entry(function, label=label, context=context, args=args, options={})
    named = _named(function, args, context, None)
    candidate, gets = _text_parameter(named, args, (), context, label)
    mapped = "candidates" if gets == "tokens" else args.get(candidate.name)
    return candidate.name, gets, bool(_batch_size(function, candidate, mapped, None, label))


def _named(
    function: FunctionInfo, args: Mapping[str, str], context: Context, tokenizer: str | None
) -> dict[str, ParameterInfo]:
    """Return all that can be passed by name, in `**kwargs` too."""
    named = {p.name: p for p in function.parameters}
    named |= {name: ParameterInfo(name=name) for name in args if name not in named}
    named |= {p.name: p for p in _keywords(function, context, tokenizer) if p.name not in named}
    return named


def _text_parameter(
    named: Mapping[str, ParameterInfo],
    args: Mapping[str, str],
    options: Collection[str],
    context: Context,
    label: str,
) -> tuple[ParameterInfo, Argument]:
    free = [p for p in named.values() if p.name not in args and p.name not in options]
    chosen = [named[name] for name, to in args.items() if to in ("candidate", "candidates")]
    chosen = chosen or [named[n] for n, to in args.items() if context.views.get(to) == "candidate"]
    chosen = chosen or _candidates(free)
    chosen = chosen or [p for p in free if context.views.get(p.name) == "candidate"]
    resorts = [p for name in _LAST_RESORTS for p in free if p.name == name and not chosen][:1]
    if "queries" in [p.name for p in resorts] and named.keys().isdisjoint({"prompts", "labels"}):
        resorts = []
    chosen = chosen or resorts
    if len(chosen) != 1:
        raise _unclear(label, free, chosen)
    return chosen[0], _LAST_RESORTS[chosen[0].name] if resorts else "candidate"


def _with_pair(function: FunctionInfo, args: Mapping[str, str], label: str) -> dict[str, str]:
    """Return `args` with the two texts of a pairwise function, as `a` and `b`."""
    found = dict(args)
    for side, number in (("a", 1), ("b", 2)):
        if side not in args.values():
            pattern = rf"{side}|\w+_{side}|({'|'.join(NAMES['candidate'])}|answer|text)_?{number}"
            names = [p.name for p in function.parameters if re.fullmatch(pattern, p.name)]
            if len(names := [name for name in names if name not in args]) != 1:
                raise AuditError(
                    f"{label}: a pairwise function takes its two texts as `a` and `b`. Name them "
                    "so, or say which is which, for example: args: {first: a, second: b}"
                )
            found[names[0]] = side
    return found


def _supplied(
    parameter: ParameterInfo, candidate: ParameterInfo, tokenizer: str | None, *, looked_up: bool
) -> ArgumentBinding | None:
    """Return the binding of a parameter that a framework would fill and the data does not."""
    name = parameter.name
    if name in TOKEN_IDS and tokenizer:
        return ArgumentBinding(parameter=name, gets="tokens")
    lacking = (
        name in VERL_COLUMNS
        or (name in VERIFIERS_COLUMNS and stem_of(candidate.name) == "completion")
        or (name in (*TOKEN_IDS, "trainer_state") and not parameter.used)
    )
    always = name in LOGGERS or (name in VERL_EXTRAS and not parameter.setting)
    if always or (lacking and (parameter.required or looked_up)):
        return ArgumentBinding(parameter=name, gets="stand-in")
    return None


def _keywords(
    function: FunctionInfo, context: Context, tokenizer: str | None
) -> list[ParameterInfo]:
    """Return what a function may expect to find in its `**kwargs`."""
    names = set(function.lookups)
    reward = "completions" in names | {p.name for p in function.parameters}
    if reward and (names or function.forwards_keywords):
        names |= {"prompts", *context.columns}
    if reward and function.forwards_keywords:
        names |= {name for name, part in context.views.items() if part != "candidate"}
        names |= {*LOGGERS, *(TOKEN_IDS[:1] if tokenizer else ())}
    return [ParameterInfo(name=name, required=False) for name in sorted(names)]


def _candidates(free: list[ParameterInfo]) -> list[ParameterInfo]:
    if reward := [p for p in free if p.name == "completions"]:
        return reward
    for required in (True, False):
        for family in ("candidate", "either", "text"):
            found = [p for p in free if family_of(p.name) == family and p.required == required]
            if found := [p for p in found if not p.setting]:
                return [p for p in found if stem_of(p.name) == "candidate"] or found
    return []


def _batch_size(
    function: FunctionInfo,
    candidate: ParameterInfo,
    mapped: str | None,
    batch: bool | int | None,
    label: str,
) -> int | None:
    if batch is False:
        return None
    size = 1 if function.aggregates else DEFAULT_BATCH if batch is None or batch is True else batch
    name = candidate.name
    plural = is_plural(name) and (candidate.lists != 0 or candidate.messages)
    if batch is True or mapped == "candidates" or plural:
        return size
    if candidate.lists and batch is None and family_of(name):
        raise AuditError(
            f"{label}: '{name}' names one text but is annotated as a list. If that is a batch of "
            "texts, add `batch: true`. If it is a text's tokens, wrap the function in one that "
            "splits the text."
        )
    if candidate.lists or (batch and batch > 1 and not family_of(name)):
        return size
    if batch and batch > 1:
        raise AuditError(
            f"{label}: '{name}' takes one text, so `batch: {batch}` does not apply. If it takes a "
            f"list, add `args: {{{name}: candidates}}`."
        )
    return None


def _binding(
    parameter: ParameterInfo,
    mapped: str | None,
    context: Context,
    taken: dict[Input, Argument],
    *,
    batched: bool,
) -> ArgumentBinding | None:
    """Return what a parameter receives, if anything, and add its input to `taken`."""
    name = parameter.name
    wanted = mapped or name
    columns = [c for c in sorted(context.columns) if batched and plural_of(c) == wanted]
    column = wanted if wanted in context.columns else next(iter(columns), "")
    holder = wanted.removesuffix("s") if batched else wanted
    if holder in ("extra_info", "info") and any(
        c.startswith(f"{holder}.") for c in context.columns
    ):
        column = holder
    gets: Argument | None
    if mapped in _ARGUMENTS or (mapped == "prompt" and not column):
        gets = cast(Argument, mapped)
    elif name == "_columns":
        gets = "columns" if context.columns else None
    elif parameter.setting and not mapped and name not in _ARGUMENTS:
        gets = None
    elif column and wanted not in _ARGUMENTS:
        gets = "column"
    else:
        gets = None if mapped else _form(family_of(name), parameter, batched=batched)
        # TRL always passes `prompts`, beside the column that holds the prompt.
        if gets is None or (INPUTS[gets] in taken and name != "prompts"):
            gets = _view(context.views.get(wanted), parameter, taken, batched=batched)
        if gets and gets in INPUTS and name != "prompts":
            taken.setdefault(INPUTS[gets], gets)
    if gets is None:
        return None
    return ArgumentBinding(
        parameter=name,
        gets=gets,
        column=column,
        optional=not parameter.required and not mapped,
        messages=parameter.messages and gets in ("prompt", "source"),
        guessed=gets == "references" and batched and parameter.lists is None and not mapped,
        takes_cell=INPUTS.get(gets) == "references"
        and not mapped
        and (parameter.lists is None or parameter.messages),
    )


def _form(family: str | None, parameter: ParameterInfo, *, batched: bool) -> Argument | None:
    """Choose between one text and a list, by the parameter's annotation or else its name."""
    if parameter.lists is not None:
        several = parameter.lists > batched
    elif batched:
        # In a batch every name may be plural, and only these two mean several for each case.
        several = bare(parameter.name) in ("references", "refs")
    else:
        name = parameter.name
        several = is_plural(name) if family_of(name) else name.endswith("s")
    if family in ("prompt", "source"):
        return "documents" if several else cast(Argument, family)
    if family in ("reference", "either"):
        return "references" if several else "reference"
    return None


def _view(
    part: str | None, parameter: ParameterInfo, taken: Mapping[Input, Argument], *, batched: bool
) -> Argument | None:
    """Return what a parameter gets that asks for a column which became a part of the item."""
    if part == "references":
        return taken.get("references") or _form("reference", parameter, batched=batched)
    if part in ("prompt", "candidate"):
        return cast(Argument, part)
    return _form(part, parameter, batched=batched)


def _check_entry(
    function: FunctionInfo,
    *,
    label: str,
    context: Context,
    args: Mapping[str, str],
    options: Mapping[str, Any],
) -> None:
    inputs = {*_ARGUMENTS, "prompt", *context.columns, *context.views}
    names = [p.name for p in function.parameters]
    for option, given in (("args", args), ("options", options)):
        for name in given:
            if name not in names and not function.takes_keywords:
                raise AuditError(
                    f"{label} has no parameter '{name}' (under `{option}`). {nearest(name, names)}"
                )
    for name, to in args.items():
        if name in options:
            raise AuditError(f"{label}: '{name}' is under both `args` and `options`. Keep one.")
        if to not in inputs:
            raise AuditError(
                f"{label}: `args` gives '{name}' the unknown input '{to}'. "
                f"{nearest(to, inputs)} A constant goes under `options`."
            )


def _unclear(label: str, free: list[ParameterInfo], rivals: list[ParameterInfo]) -> AuditError:
    names = [p.name for p in rivals or free if rivals or (p.required and not family_of(p.name))]
    if rivals:
        problem = f"any of {', '.join(names)} could be the text to score"
    else:
        problem = f"no parameter of ({', '.join(p.name for p in free)}) names the text to score"
    pairs = zip(names or ["PARAMETER"], ("candidate", "reference", "source"), strict=False)
    example = ", ".join(f"{name}: {role}" for name, role in pairs)
    return AuditError(
        f"{label}: {problem}. Name them `candidate`, `references` (or `reference`) and `source`, "
        f"or say which is which, for example: {{use: {label}, args: {{{example}}}}}"
        + (". If it compares two texts, add `pairwise: true`." if names[:2] == ["a", "b"] else "")
    )


def _unmatched(label: str, parameter: ParameterInfo, columns: Collection[str]) -> AuditError:
    name = parameter.name
    if name in TOKEN_IDS:
        return AuditError(
            f"{label} reads '{name}', the text's tokens. Name the policy's tokenizer, as in "
            f"{{use: {label}, tokenizer: NAME}}."
        )
    if name == "trainer_state":
        return AuditError(
            f"{label} reads '{name}', which exists only during training. Wrap it in a function "
            "that takes `completions` and passes a value of your choice."
        )
    listed = f", or a column ({', '.join(sorted(columns))})" if columns else ""
    return AuditError(
        f"{label}: nothing is known to pass as '{name}'. Say what it takes, as in "
        f"{{use: {label}, args: {{{name}: reference}}}}: reference, references, prompt, source, "
        f"documents{listed}. Or give it a constant with `options: {{{name}: VALUE}}`."
    )
