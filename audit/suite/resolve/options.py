"""Checks an entry's options against its function's signature, and signs them."""

import inspect
import json
import typing
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, Field, create_model

from audit.core.errors import AuditError
from audit.core.types import Context
from audit.plugins import Declaration, declaration, registry
from audit.suite.entries import Entry, plain
from audit.suite.validation import validate

D = TypeVar("D", bound=Declaration)

_CONFIG = ConfigDict(
    extra="forbid", arbitrary_types_allowed=True, allow_inf_nan=False, protected_namespaces=()
)


def checked_options(
    function: Callable[..., Any],
    entry: Entry,
    *,
    inputs: Collection[str],
    also: tuple[str, ...] = (),
) -> dict[str, Any]:
    """Return every option of `function`, as the entry sets it or by default.

    `inputs` are parameters that the engine fills; `also` are keys that it reads itself.
    """
    parameters = [
        parameter
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name not in inputs
        and parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    ]
    # Aliases let an option take a name that pydantic's models use themselves, such as `copy`.
    fields: dict[str, Any] = {
        f"option_{p.name}": (
            _annotation(function, p),
            Field(... if p.default is p.empty else p.default, alias=p.name),
        )
        for p in parameters
    }
    model = create_model("Options", __config__=_CONFIG, **fields)
    # A metric that reads answers needs the frame as much as the attacks do.
    also = tuple(key for key in also if key != "frame" or "option_frame" not in fields)
    given = {key: value for key, value in entry.options.items() if key not in also}
    checked = validate(model, given, entry.place, owner=entry.label, also=("name", *also))
    return {p.name: getattr(checked, f"option_{p.name}") for p in parameters}


def _annotation(function: Callable[..., Any], parameter: inspect.Parameter) -> Any:
    if parameter.annotation is parameter.empty:
        return Any
    holder = type("Holder", (), {"__annotations__": {"value": parameter.annotation}})
    names = getattr(inspect.unwrap(function), "__globals__", {})
    return typing.get_type_hints(holder, names, include_extras=True)["value"]


def signature(use: str, version: str | None, options: Mapping[str, Any]) -> str:
    """Return a line that names everything behind a plug-in's output."""
    parts = [use, *([f"v{version}"] if version else [])]
    for key, value in sorted(plain(options).items()):
        shown = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
        parts.append(f"{key}:{shown}")
    return "|".join(parts)


def declared_plugin(
    entry: Entry, family: registry.Family, expected: type[D], context: Context
) -> tuple[D, tuple[Path, ...]]:
    """Return the declaration of an attack or a penalty, and the user's file that holds it."""
    files: tuple[Path, ...] = ()
    if not isinstance(entry.use, str):
        plugin = entry.use
    elif ":" in entry.use:
        plugin, files = registry.load_code(entry.use, replace(context, folder=entry.folder))
    else:
        plugin = registry.load(family, entry.use)
    found = declaration(plugin)
    if not isinstance(found, expected):
        decorator = "@audit.attack(...)" if family == "attacks" else "@audit.penalty()"
        raise AuditError(f"'{entry.label}' lacks the decorator {decorator}")
    return found, files


def check_unique(entries: Collection[Entry], noun: str) -> None:
    """Refuse two entries with one name."""
    seen = set()
    for entry in entries:
        if entry.name in seen:
            raise entry.place.error(f"two {noun} are called '{entry.name}': give one a 'name'")
        seen.add(entry.name)
