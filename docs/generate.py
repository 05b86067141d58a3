"""Write the reference's tables of options from the code: `python docs/generate.py`.

A table stands under a comment that says what it shows:

    <!-- options metrics: judge -->   a row for each option of the named plug-ins
    <!-- options keys: gate -->       a row for each key of a mapping in a suite
    <!-- defaults attacks -->         a row for each plug-in that has no table of the first kind

Names, defaults and allowed values come from the code. The column "Meaning" is written in the page,
and a new option gets an empty cell there, which the tests refuse.
"""

import inspect
import json
import re
import types
import typing
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any, Literal, Union

from audit import plugins
from audit.data.spec import DataSpec
from audit.plugins import registry
from audit.suite.model import GateSpec, SuiteSpec

PAGES = sorted((Path(__file__).parent / "reference").glob("*.md"))
KEYS = {"suite": SuiteSpec, "gate": GateSpec, "data": DataSpec}
INPUTS = {
    "metrics": {"context", "function"},
    "penalties": plugins.PENALTY_INPUTS,
    "attacks": plugins.ATTACK_INPUTS,
}
TABLE = re.compile(r"^(<!-- (options|defaults) (\w+):? ?(.*?) -->\n\n?)((?:\|.*\n)*)", re.M)
REQUIRED = inspect.Parameter.empty


def choices(annotation: Any) -> list[Any]:
    """Return the values that an annotation spells out."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Literal:
        return list(arguments)
    unions = (Annotated, Union, types.UnionType)
    return [value for each in arguments for value in choices(each)] if origin in unions else []


def values(default: Any, annotation: Any) -> str:
    """Return an option's default, and in brackets its other values."""

    def spelled(value: Any) -> str:
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        return f"`{value if isinstance(value, str) else json.dumps(value)}`"

    others = ", ".join(spelled(value) for value in choices(annotation) if value != default)
    unset = default in (None, []) or hasattr(default, "model_dump")
    first = "required" if default is REQUIRED else "" if unset else spelled(default)
    return f"{first} ({others})".strip() if others else first


def options(family: str, name: str) -> dict[str, str]:
    """Return the options of a plug-in, or the keys of a suite's mapping, with their values."""
    if family == "keys":
        return {
            key: values(REQUIRED if field.is_required() else field.default, field.annotation)
            for key, field in KEYS[name].model_fields.items()
        }
    declared = plugins.declaration(registry.load(family, name))
    linked = getattr(declared, "links", {})
    return {
        key: values(None if linked.get(key) else parameter.default, parameter.annotation)
        for function in filter(None, [declared.function, getattr(declared, "fit", None)])
        for key, parameter in inspect.signature(function).parameters.items()
        if key not in INPUTS[family]
    }


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]]) + "\n"


def described(family: str, names: list[str], old: str) -> str:
    """Return a table of options, with the meanings that the old table gave them."""
    meanings = dict(re.findall(r"^\| `(\w+)` \|.*?\| (.*?) ?\|$", old, re.M))
    found: dict[str, str] = {}
    for name in names:
        found = found | options(family, name) | found
    rows = [[f"`{key}`", shown, meanings.get(key, "")] for key, shown in found.items()]
    return table(["Key" if family == "keys" else "Option", "Default (others)", "Meaning"], rows)


def remaining(family: str) -> str:
    """Return the options of the plug-ins that no other table describes."""
    tables = (found for page in PAGES for found in TABLE.findall(page.read_text(encoding="utf-8")))
    done = {name for _, _, of, names, _ in tables if of == family for name in names.split()}
    alike = defaultdict(list)
    for name in registry.points(family):
        if name not in done and registry.is_ours(family, name) and (found := options(family, name)):
            cell = "; ".join(f"{key} {shown}".strip() for key, shown in found.items())
            alike[cell].append(f"`{name}`")
    rows = [[", ".join(names), cell] for cell, names in alike.items()]
    return table(["Name", "Options, each with its default (and other values)"], rows)


def generated(page: str) -> str:
    """Return a page with its tables brought up to date."""

    def renewed(found: re.Match[str]) -> str:
        comment, kind, family, names, old = found.groups()
        new = described(family, names.split(), old) if kind == "options" else remaining(family)
        return comment + new

    return TABLE.sub(renewed, page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(generated(path.read_text(encoding="utf-8")), encoding="utf-8")
