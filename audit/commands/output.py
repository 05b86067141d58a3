"""Stores a result, and renders it in the formats that plug-ins offer."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from audit.core.helpers.files import line_by_line, safe_name, write_files
from audit.core.result import Result
from audit.data.stored import read_stored, upgrade_result
from audit.plugins import registry

_FILES = {
    "console": "report.txt",
    "csv": "cells.csv",
    "html": "report.html",
    "json": "results.json",
    "junit": "junit.xml",
    "markdown": "report.md",
}


def load_result(path: str | os.PathLike[str]) -> Result:
    """Read a stored `results.json`, of this or any earlier format."""
    return read_stored(result_file(path), Result, what="a results.json", upgrade=upgrade_result)


def check_formats(formats: Iterable[str]) -> None:
    """Refuse an unknown format."""
    for name in set(formats) - {"json"}:
        registry.load("reports", name)


def render(result: Result, name: str) -> Iterable[str]:
    """Return a result in the named format."""
    return line_by_line(result) if name == "json" else [registry.load("reports", name)(result)]


def file_name(name: str) -> str:
    """Return what the file of a format is called."""
    return _FILES.get(name, f"report.{safe_name(name)}")


def report_paths(folder: Path, formats: Sequence[str]) -> dict[str, Path]:
    """Return the file of each format that a run writes."""
    return {name: folder / file_name(name) for name in ("json", "html", *formats)}


def result_file(path: str | os.PathLike[str]) -> Path:
    """Return the `results.json` that a path names or holds."""
    return Path(path, _FILES["json"]) if Path(path).is_dir() else Path(path)


def save(result: Result, folder: Path, formats: Sequence[str]) -> list[Path]:
    """Write `results.json`, `report.html` and the other formats. Return the files."""
    paths = report_paths(folder, formats)
    # The result goes first and alone: a report that fails to render must not cost the scores.
    write_files({paths["json"]: render(result, "json")})
    write_files({path: render(result, name) for name, path in paths.items() if name != "json"})
    return list(paths.values())


def left_over(folder: Path, written: Sequence[Path]) -> list[Path]:
    """Return the reports in a folder that an earlier run wrote and this one did not replace."""
    return [p for name in _FILES.values() if (p := folder / name).is_file() and p not in written]
