"""Fetching a language resource into the cache folder, once."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from audit.core.errors import AuditError
from audit.core.helpers.cache import cache_dir

Routes = Mapping[str, Callable[[Path], Path]]
"""Ways to fetch, by name. Each gets an empty folder, and returns where in it the resource lies."""

_COMMAND_SECONDS = 300
_SILENCE_SECONDS = 30
_ABANDONED_SECONDS = 24 * 3600


def fetched(name: str, *, title: str, routes: Routes, fix: str) -> Path:
    """Return the cache's folder `name`. If it is missing, the first route that works fills it."""
    folder = cache_dir() / name
    try:
        if not folder.is_dir():
            print(f"Fetching {title}, once, to {folder}", file=sys.stderr)
            _fetch(folder, title, routes, fix)
    except OSError as error:
        raise AuditError(
            f"cannot keep {title} in {folder.parent} ({error}). "
            "Set AUDIT_CACHE_DIR to a folder that can be written to."
        ) from error
    return folder


def _fetch(folder: Path, title: str, routes: Routes, fix: str) -> None:
    """Fetch into a private folder and rename it, so that nobody ever sees half a resource."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    prefix = f"{folder.name}.part-"
    # A killed fetch leaves its folder behind. A recent one may belong to a live fetch.
    for left in folder.parent.glob(f"{prefix}*"):
        with suppress(OSError):
            if time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(left)
    failures = []
    for name, route in routes.items():
        with tempfile.TemporaryDirectory(prefix=prefix, dir=folder.parent) as scratch:
            try:
                resource = route(Path(scratch))
            except (OSError, ValueError, subprocess.SubprocessError) as error:
                failures.append(f"{name}: {' '.join(str(error).split())}")
                continue
            try:
                resource.rename(folder)
            except OSError:
                if not folder.is_dir():  # Otherwise another process got there first.
                    raise
            return
    causes = "; ".join(failures)
    raise AuditError(f"{title} is not installed and could not be fetched ({causes}). {fix}")


def unzipped(url: str, sha256: str, scratch: Path) -> Path:
    """Download a zip file, check its digest, unpack it in `scratch` and return that folder."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(timeout=_SILENCE_SECONDS)
    archive = pooch.retrieve(url, f"sha256:{sha256}", "archive.zip", scratch, downloader=downloader)
    shutil.unpack_archive(archive, scratch)
    return scratch


def run(command: list[str], scratch: Path) -> None:
    """Run a package manager in `scratch`. If it fails, raise `OSError` with its last words."""
    done = subprocess.run(
        command,
        cwd=scratch,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=_COMMAND_SECONDS,
    )
    if done.returncode:
        raise OSError(done.stderr.strip()[-300:] or f"exit status {done.returncode}")
