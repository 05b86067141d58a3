"""Finds plug-ins by name. Ours are in their folders' tables, and others' in entry points."""

import functools
import importlib
import importlib.util
import sys
import warnings
from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, Literal

from audit.core.errors import AuditError, AuditWarning, nearest
from audit.core.types import Context
from audit.plugins import declaration

Family = Literal["metrics", "attacks", "penalties", "reports", "pages", "suites"]

DISTRIBUTION = "metric-audit"
# Each call reads every installed package's metadata.
_installed = functools.cache(lambda: entry_points())
_NOUNS = {
    "metrics": "metric",
    "attacks": "attack",
    "penalties": "penalty",
    "reports": "format",
    "pages": "page",
    "suites": "suite",
}
_FOLDERS = {"penalties": "metrics", "pages": "reports"}


@functools.cache
def points(family: Family) -> Mapping[str, EntryPoint]:
    """Return where each of a family's plug-ins is, by name. Another package's wins its name."""
    group = f"audit.{family}"
    ours = {name: EntryPoint(name, place, group) for name, place in _own(family).items()}
    theirs = {p.name: p for p in _installed().select(group=group) if not built_in(p)}
    return dict(sorted((ours | theirs).items()))


@functools.cache
def _own(family: Family) -> dict[str, str]:
    """Return the built-in plug-ins' places, from the table in their folder."""
    package = importlib.import_module(f"audit.{_FOLDERS.get(family, family)}")
    if family == "suites":
        files = Path(package.__path__[0]).glob("*.yaml")
        return {file.stem: package.__name__ for file in files}
    if family == "attacks":
        modules = (importlib.import_module(f"audit.attacks.{name}") for name in package.MODULES)
        return {
            name.replace("_", "-"): f"{module.__name__}:{name}"
            for module in modules
            for name, value in vars(module).items()
            if declaration(value) and not name.startswith("_")
        }
    adapters = [importlib.import_module("audit.adapters")] if family == "metrics" else []
    return {
        name: f"{home.__name__}.{place}"
        for home in (package, *adapters)
        for name, place in getattr(home, family.upper()).items()
    }


def built_in(point: EntryPoint) -> bool:
    """Say whether an entry point is one of ours."""
    return point.module.startswith("audit.")


def owner(name: str, first: Family, second: Family) -> Family:
    """Return which of two families a name belongs to, where one flag takes both."""
    if name not in points(first) or name not in points(second):
        return second if name in points(second) else first
    ours = [family for family in (first, second) if is_ours(family, name)]
    if len(ours) == 1:
        warn_of_shadow(name)
        return second if ours == [first] else first
    return first


def warn_of_shadow(name: str) -> None:
    """Tell the user that another package's name hides one of ours."""
    message = f"'{name}' is an installed package's plug-in or group, not the built-in one."
    warnings.warn(message, AuditWarning, stacklevel=1)


def is_ours(family: Family, name: str) -> bool:
    """Say whether `name` is a built-in plug-in."""
    return name in points(family) and built_in(points(family)[name])


def load(family: Family, name: str) -> Any:
    """Import and return the plug-in called `name`."""
    noun = _NOUNS[family]
    point = points(family).get(name)
    if point is None:
        raise AuditError(f"unknown {noun} '{name}'. {nearest(name, points(family))}")
    if not built_in(point) and name in _own(family):
        warn_of_shadow(name)
    try:
        if family == "suites" and built_in(point):
            return Path(point.load().__path__[0], f"{name}.yaml")
        return point.load()
    except (Exception, SystemExit) as error:
        raise AuditError(
            f"the {noun} '{name}' ({point.value}) failed to load: {type(error).__name__}: {error}"
        ) from error


def load_code(use: str, context: Context) -> tuple[Any, tuple[Path, ...]]:
    """Import `file.py:name` or `package.module:name`. Return the object and its file, if any."""
    place, _, name = use.rpartition(":")
    path = context.locate(place) if place.endswith(".py") else None
    if path and not path.is_file():
        raise AuditError(f"no such file: {place}")
    try:
        module = _run_file(path) if path else importlib.import_module(place)
    except (Exception, SystemExit) as error:
        raise AuditError(f"{place} failed to load: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        public = [n for n, value in vars(module).items() if callable(value) and n[0] != "_"]
        raise AuditError(f"{place} has no '{name}'. {nearest(name, public)}")
    return getattr(module, name), (path,) if path else ()


def _run_file(path: Path) -> Any:
    # A name of its own keeps a file called random.py from replacing the real module.
    spec = importlib.util.spec_from_file_location(f"audit_plugin_{path.stem}", path)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))
    try:
        # Cached bytecode can miss an edit made within the same second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    finally:
        sys.path.remove(str(path.parent))
    return module
