"""Imports a user's file or module, and finds the local code behind it. Runs in the worker."""

import ast
import contextlib
import importlib
import importlib.util
import inspect
import os
import sys
import tokenize
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import machinery
from pathlib import Path
from types import ModuleType
from typing import Any

from audit.adapters.function.calling import is_machinery, summary
from audit.adapters.function.watching import is_installed
from audit.core.errors import AuditError, nearest
from audit.core.helpers.secrets import redact


@dataclass(frozen=True, kw_only=True)
class FunctionLocation:
    """Where a function is."""

    place: str
    """The file or module, as the suite wrote it."""
    name: str
    file: Path | None
    """The file to load, or None to import `place` as a module."""
    roots: tuple[Path, ...]
    """The folders whose modules are the user's own."""
    folder: Path


_cached_code = machinery.SourceFileLoader.get_code


def _fresh_code(loader: machinery.SourceFileLoader, name: str) -> Any:
    """Compile local code anew. Python's cache misses an edit of equal size within the second."""
    if is_installed(Path(loader.path)):
        return _cached_code(loader, name)
    return loader.source_to_code(loader.get_data(loader.path), loader.path)


def load(location: FunctionLocation) -> tuple[Any, list[Path]]:
    """Return the object that `location` names and the files of local code behind it."""
    with contextlib.suppress(OSError):
        os.chdir(location.folder)
    roots = list(location.roots)
    # A script may parse its arguments as it loads.
    sys.argv[:] = [location.place]
    try:
        module = _import(location, roots)
    except BaseException as error:
        raise _import_error(location, error, roots) from None
    found = _attribute(module, location)
    own = Path(file) if (file := getattr(module, "__file__", None)) else None
    if own and not location.file and not is_installed(own):
        roots.append(own.parents[module.__name__.count(".") + (own.stem == "__init__")])
    return found, _local_files(own, roots)


def _import(location: FunctionLocation, roots: list[Path]) -> ModuleType:
    file = location.file
    dotted = None if file else location.place
    if file and any(level for level, _ in _imports(file)):
        depth = 1
        while (file.parents[depth] / "__init__.py").exists() and depth + 1 < len(file.parents):
            depth += 1
        dotted = ".".join(file.with_suffix("").parts[-depth - 1 :])
        roots.append(file.parents[depth])
    sys.path[:0] = map(str, roots)
    machinery.SourceFileLoader.get_code = _fresh_code  # type: ignore[assignment]
    if dotted:
        return importlib.import_module(dotted)
    assert file
    # A file named audit.py or random.py must not replace the module that is in use.
    name = f"_user_{file.stem}" if file.stem in sys.modules else file.stem.replace(".", "_")
    loader = machinery.SourceFileLoader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _import_error(
    location: FunctionLocation, error: BaseException, roots: Sequence[Path]
) -> AuditError:
    if isinstance(error, SyntaxError):
        return AuditError(f"SyntaxError: {error.msg}", file=error.filename, line=error.lineno)
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not is_machinery(f.filename)]
    frames = [f for f in frames if Path(f.filename).parent.name != "importlib"]
    if not frames and isinstance(error, ModuleNotFoundError):
        local = [file.stem for root in roots for file in root.glob("*.py")]
        hint = nearest(location.place, local) if local else ""
        hint = hint if hint.startswith("Did") else "Install it, or give a file: my_metric.py:score."
        return AuditError(f"no module named '{error.name}'. {hint}")
    own = [f for f in frames if not is_installed(Path(f.filename)) and _under(f.filename, roots)]
    last = (own or frames)[-1] if frames else None
    message = f"{redact(summary(error))}, while importing {location.place}"
    if isinstance(error, SystemExit):
        message += ". Put the script's work under `if __name__ == '__main__':`"
    return (
        AuditError(message, file=last.filename, line=last.lineno) if last else AuditError(message)
    )


def _attribute(module: ModuleType, location: FunctionLocation) -> Any:
    found: Any = module
    for part in location.name.split("."):
        if part and hasattr(found, part):
            found = getattr(found, part)
            continue
        names = [name for name in dir(found) if not name.startswith("_")]
        names = [n for n in names if not inspect.ismodule(inspect.getattr_static(found, n, None))]
        if not part:
            functions = [name for name in names if callable(getattr(found, name))]
            own = [n for n in functions if inspect.getmodule(getattr(found, n)) is module]
            choices = " or ".join(f"{location.place}:{n}" for n in own or functions or ["NAME"])
            raise AuditError(f"name the function in {location.place}, as in {choices}")
        hint = nearest(part, names) if names else "It defines nothing."
        raise AuditError(f"{location.place} has no '{location.name}'. {hint}")
    return found


def _under(filename: str, roots: Sequence[Path]) -> bool:
    return any(Path(filename).is_relative_to(root) for root in roots)


def _local_files(own: Path | None, roots: Sequence[Path]) -> list[Path]:
    """Return the local modules that are loaded, and those that their functions import later."""
    pending = [own] if own else []
    for name, module in list(sys.modules.items()):
        # A lazy module would load on any ordinary attribute access.
        file = inspect.getattr_static(module, "__file__", None)
        if isinstance(file, str) and _under(file, roots) and Path(file) in _files(name, roots):
            pending.append(Path(file))
    found: set[Path] = set()
    while pending:
        if (file := pending.pop()) not in found and file.is_file():
            found.add(file)
            for level, name in () if is_installed(file) else _imports(file):
                pending += _files(name, file.parents[level - 1 : level] if level else roots)
    return sorted(found, key=lambda file: (file != own, file))


def _files(module: str, roots: Sequence[Path]) -> list[Path]:
    """Return the files that importing `module` from the first root that has it would run."""
    parts = module.split(".")
    for root in roots if parts[0] != "audit" else ():
        stems = [root.joinpath(*parts[: n + 1]) for n in range(len(parts))]
        files = [file for stem in stems for file in (stem / "__init__.py", Path(f"{stem}.py"))]
        if files := [file for file in files if file.is_file()]:
            return files
    return []


def _imports(file: Path) -> Iterator[tuple[int, str]]:
    """Yield the level (0 for absolute) and dotted name of everything that a file imports."""
    try:
        with tokenize.open(file) as source:
            tree = ast.parse(source.read())
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            yield from ((node.level, prefix + alias.name) for alias in node.names)
