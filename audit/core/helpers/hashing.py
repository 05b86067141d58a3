"""Identifies a file of code by its content."""

import hashlib
import os
from pathlib import Path

SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".R", ".jl", ".php")


def file_hash(file: Path) -> str:
    """Return a hash of a file's content or of a folder's scripts' names, or "" if that fails."""
    try:
        if file.is_dir():
            names = sorted(name for name in os.listdir(file) if name.endswith(SCRIPTS))  # noqa: PTH208
            return hashlib.sha256(ascii(names).encode()).hexdigest()[:32]
        # `LoadWatcher` ignores files that this module opens. `Path.open` would count as pathlib's.
        with open(file, "rb") as stream:  # noqa: PTH123
            return hashlib.file_digest(stream, "sha256").hexdigest()[:32]
    except (OSError, ValueError):
        return ""
