"""Keeps the built-in attacks' texts and the built-in penalties' findings between runs.

A page is a JSON object in a compressed file. Its name is a digest of the code and of the inputs
that its entries share, so a change to either leads to another file. Files are replaced whole, and
one that cannot be read or written is a miss.
"""

import contextlib
import functools
import hashlib
import importlib.metadata
import json
import os
import platform
import re
import sys
import tempfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from audit.core.helpers.cache import cache_dir
from audit.core.helpers.hashing import file_hash
from audit.plugins.registry import DISTRIBUTION

CALIBRATION = "calibration"
"""The origin of the honest texts to which penalties are fitted."""
MOST_BYTES = 256 * 2**20
_MOST_ENTRIES = 5_000
_BLOCK = 4_096
_TRIMS_PER_FILL = 16
_SOURCE_SUFFIXES = (".py", ".txt", ".tsv", ".json")
# spaCy's arithmetic, which is not among our own requirements.
_INDIRECT = ("thinc", "blis")


@dataclass
class TextCache:
    """A folder of pages, of which those that were used longest ago are deleted first."""

    folder: Path
    origins: set[str] = field(default_factory=lambda: {"", CALIBRATION})
    """The attacks whose texts may be kept. "" stands for honest, floor and system texts."""
    _until_trim: int = 0

    def read(self, key: str) -> dict[str, Any]:
        """Return a page's entries, or none."""
        path = self._path(key)
        try:
            name, entries = json.loads(zlib.decompress(path.read_bytes()))
        except (OSError, ValueError, zlib.error):
            return {}
        with contextlib.suppress(OSError):
            os.utime(path)
        return entries if name == path.name else {}

    def write(self, key: str, entries: Mapping[str, Any]) -> None:
        """Replace a page. Of too many entries, the last are kept."""
        path, kept = self._path(key), dict(list(entries.items())[-_MOST_ENTRIES:])
        text = json.dumps([path.name, kept], separators=(",", ":"), check_circular=False)
        packed = zlib.compress(text.encode(), 1)
        with contextlib.suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            handle, temporary = tempfile.mkstemp(dir=self.folder, suffix=".page")
            try:
                with os.fdopen(handle, "wb") as file:
                    file.write(packed)
                Path(temporary).replace(path)
            except OSError:
                Path(temporary).unlink()
            self._until_trim -= len(packed) + _BLOCK
            if self._until_trim < 0:
                self._until_trim = MOST_BYTES // _TRIMS_PER_FILL
                self._trim(MOST_BYTES - self._until_trim)

    def _path(self, key: str) -> Path:
        return self.folder / f"{digest(fingerprint(), key)}.page"

    def _trim(self, room: int) -> None:
        found = []
        for path in self.folder.glob("*.page"):
            # Another process may be trimming too.
            with contextlib.suppress(FileNotFoundError):
                status = path.stat()
                found.append((status.st_mtime, status.st_size, path))
        for _, size, path in sorted(found, reverse=True):
            room -= size + _BLOCK
            if room < 0:
                path.unlink(missing_ok=True)


def user_cache() -> TextCache | None:
    """Return the cache in the user's folder, unless `AUDIT_NO_CACHE` turns it off."""
    off = os.environ.get("AUDIT_NO_CACHE", "") not in ("", "0")
    return None if off else TextCache(cache_dir() / "texts")


def digest(*parts: object) -> str:
    """Return an id for values whose `repr` shows all of their content."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


@functools.cache
def fingerprint() -> str:
    """Return a digest of our code and data files, and of the versions of what they run on.

    The English model's version is a constant in that code.
    """
    roots = [importlib.import_module(f"audit{part}") for part in ("", ".attacks", ".metrics")]
    files = [
        (path.relative_to(folder).as_posix(), file_hash(path))
        for folder in (Path(root.__path__[0]) for root in roots)
        for path in sorted(folder.rglob("*"))
        if path.suffix in _SOURCE_SUFFIXES
    ]
    return digest(files, _versions(), sys.version, platform.machine())


def _versions() -> dict[str, str]:
    names, versions = list(_INDIRECT), {}
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        required = importlib.metadata.requires(DISTRIBUTION) or ()
        names += [re.split(r"[^\w.-]", line)[0] for line in required if "extra ==" not in line]
    for name in names:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions
