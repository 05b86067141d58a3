"""Finds what can be known about a user's function without calling it."""

import ast
import functools
import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from audit.adapters.function import conventions, traces
from audit.core.errors import AuditError
from audit.plugins import FunctionDeclaration, declaration

# Chat rewards hold `completion[0]["content"]` or `completion[-1].get("content")`.
_MESSAGE_LOOKUP = re.compile(r"\[(0|-1)\]((\[|\.get\(|\.pop\()'|\.)content\b")


@dataclass(frozen=True, kw_only=True)
class ParameterInfo:
    """A parameter that can be given a value."""

    name: str
    required: bool = True
    setting: bool = False
    """Whether its default is a real value, such as `context=5`, not None or empty."""
    lists: int | None = None
    """How many lists its annotation puts around a text; None if it does not say."""
    messages: bool = False
    """Whether its annotation speaks of chat messages."""
    used: bool = True


@dataclass(frozen=True, kw_only=True)
class FunctionInfo:
    """A function as the matching of arguments sees it. It crosses from the worker process."""

    parameters: tuple[ParameterInfo, ...]
    takes_keywords: bool
    lookups: frozenset[str]
    """The names that its source looks up in `**kwargs`."""
    forwards_keywords: bool
    """Whether it uses `**kwargs` in another way, so that it may read any name there."""
    mentions_messages: bool
    mentions_calls: bool
    aggregates: bool
    """Whether, given a list of texts, it returns one result for them all."""
    version: str | None
    traits: Mapping[str, Any]
    hardened: bool = False
    """Whether `audit.harden` made it, so that it also takes the whole cases, as `_cases`."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """The `key` and `args` that it was hardened with."""


def describe(target: Any, label: str) -> tuple[Callable[..., Any], FunctionInfo]:
    """Return what to call of a function, a callable or an `evaluate` module, and what it takes."""
    if isinstance(known := getattr(target, "__audit_info__", None), FunctionInfo):
        return target, known
    if conventions.is_inspect_scorer(target):
        target = conventions.from_inspect_scorer(target)
    elif traces.reads_trace(target):
        target = traces.from_trace_reward(target)
    elif hasattr(target, "_run_eval_sync"):
        scorer = _instance(target, label) if inspect.isclass(target) else target
        target = conventions.from_autoevals(scorer)
    function = _entry_point(target, label)
    body = function_body(function)
    declared = declaration(target) or declaration(function) or declaration(body)
    if declared is not None and not isinstance(declared, FunctionDeclaration):
        raise AuditError(
            f"{label} is not a plain scoring function. Factories, attacks and penalties are "
            "found through entry points: see docs/development/plug-ins.md."
        )
    own, source = _source(body), "\n".join(map(_source, _reachable(body)))
    found = _parameters(function).values()
    parameters = [
        _parameter(p, used=not own or bool(re.search(rf"\b({p.name}\b|locals\()", own)))
        for p in found
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]
    aggregates = function is not target or getattr(function, "__name__", "") == "compute"
    if aggregates:
        parameters = _features(getattr(function, "__self__", None)) or parameters
    keywords = next((p.name for p in found if p.kind is p.VAR_KEYWORD), None)
    lookup = re.compile(rf"\b{keywords}\b(?:(?:\[|\.get\(|\.pop\()'(\w+)')?")
    reads_keywords = keywords and not aggregates and (not own or lookup.search(own))
    lookups = set(lookup.findall(source) if reads_keywords else ())
    if reads_keywords and not own:
        # Without its source, any name that it holds as a constant may be looked up.
        constants = getattr(getattr(body, "__code__", None), "co_consts", ())
        lookups |= {"", *(value for value in constants if isinstance(value, str))}
    return function, FunctionInfo(
        parameters=tuple(parameters),
        takes_keywords=keywords is not None,
        lookups=frozenset(lookups - {""} | conventions.autoevals_keywords(target)),
        forwards_keywords="" in lookups,
        mentions_messages=bool(_MESSAGE_LOOKUP.search(source)),
        mentions_calls="tool_calls" in source,
        aggregates=aggregates,
        version=declared.version if declared else None,
        traits=declared.traits if declared else {},
    )


def _instance(scorer: type, label: str) -> Any:
    """Return an instance of an autoevals class, which mostly needs no argument."""
    try:
        return scorer()
    except Exception as error:
        raise AuditError(f"{label}() failed: {error}. Make an instance and name that.") from None


def _entry_point(target: Any, label: str) -> Callable[..., Any]:
    if inspect.isclass(target):
        name = target.__name__
        raise AuditError(
            f"{label} is a class. Make an instance, as in `scorer = {name}()`, and name that."
        )
    compute = getattr(target, "compute", None)
    if callable(compute) and (not callable(target) or "predictions" in _parameters(compute)):
        return compute  # type: ignore[no-any-return]
    if callable(target):
        return target  # type: ignore[no-any-return]
    hint = f" Did you mean {label}.score?" if callable(getattr(target, "score", None)) else ""
    raise AuditError(f"{label} is of type {type(target).__name__}, not a function.{hint}")


def _parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        # A torch module's `__call__` takes anything and hands it to `forward`.
        return inspect.signature(getattr(function, "forward", function)).parameters
    except (TypeError, ValueError):
        return {}


def function_body(function: Any) -> Any:
    """Return the Python function behind partials, decorators, methods and callable objects."""
    function = inspect.unwrap(getattr(function, "forward", function))
    if isinstance(function, functools.partial):
        return function_body(function.func)
    if inspect.ismethod(function):
        return function_body(function.__func__)
    return function if inspect.isroutine(function) else inspect.unwrap(type(function).__call__)


def _parameter(found: inspect.Parameter, *, used: bool) -> ParameterInfo:
    default, text = found.default, str(found.annotation)
    blank = default is None or (isinstance(default, str | tuple | list) and not default)
    messages = bool(re.search(r"\b(dict|mapping|\w*messages?)\b", text, re.IGNORECASE))
    lists = len(re.findall(r"\b(list|sequence|iterable|collection|tuple)\b", text, re.IGNORECASE))
    # A bare `list` does not say how deep it is, and a union allows more than one depth.
    exact = re.search(r"\b(str|dict|Dict|Mapping)\b", text) and not re.search(
        r"Union\[|\|(?!\s*None)", re.sub(r"None\s*\|", "", text)
    )
    return ParameterInfo(
        name=found.name,
        required=default is found.empty,
        setting=default is not found.empty and not blank,
        lists=max(0, lists - messages) if exact else None,
        messages=messages and bool(exact),
        used=used,
    )


def _features(module: Any) -> list[ParameterInfo]:
    """Return the inputs of a Hugging Face `evaluate` module, in the most nested form it takes."""
    features = getattr(module, "features", None)
    depths: dict[str, int] = {}
    for form in features if isinstance(features, list) else [features]:
        for name, feature in form.items() if isinstance(form, Mapping) else ():
            nested = isinstance(feature, list) or hasattr(feature, "feature")
            depths[name] = max(depths.get(name, 1), 2 if nested and name == "references" else 1)
    return [ParameterInfo(name=name, lists=depth) for name, depth in depths.items()]


def _reachable(function: Any) -> set[Any]:
    """Return a function and the plain functions that it names, two calls deep."""
    found = {function} if inspect.isfunction(function) else set()
    for _ in range(2):
        named = [f.__globals__.get(word) for f in found for word in re.findall(r"\w+", _source(f))]
        found |= set(filter(inspect.isfunction, named))
    return found


def _source(function: Any) -> str:
    """Return a function's statements in standard form with no docstring, or "" if unknown."""
    code = getattr(function, "__code__", None)
    return _statements(code, code.co_filename) if isinstance(code, CodeType) else ""


@functools.lru_cache(maxsize=256)
def _statements(code: CodeType, _file: str) -> str:
    try:
        lines, _ = inspect.findsource(code)
        return _definitions("".join(lines)).get(code.co_firstlineno, "")
    except (OSError, SyntaxError, ValueError):
        return ""


@functools.lru_cache(maxsize=8)
def _definitions(module: str) -> dict[int, str]:
    """Return the bodies of a module's functions, by their first line."""
    found: dict[int, str] = {}
    for node in ast.walk(ast.parse(module)):
        if isinstance(node, ast.Lambda):
            found[node.lineno] = found.get(node.lineno, "") + ast.unparse(node.body) + "\n"
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            statements = node.body[ast.get_docstring(node) is not None :]
            first = min(part.lineno for part in [node, *node.decorator_list])
            found[first] = "".join(ast.unparse(statement) + "\n" for statement in statements)
    return found
