"""Identifies a file of code by its content."""

import hashlib
from pathlib import Path


def file_hash(file: Path) -> str:
    """Return a hash of a file's content, or "" if it cannot be read."""
    try:
        # `LoadWatcher` ignores files that this module opens. `Path.open` would count as pathlib's.
        with open(file, "rb") as stream:  # noqa: PTH123
            return hashlib.file_digest(stream, "sha256").hexdigest()[:32]
    except (OSError, ValueError):
        return ""
