"""Caches: the folder for downloads, and results that are held in memory."""

import os
import threading
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import TypeVar

from cachetools import LRUCache, cached

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


def cache_dir() -> Path:
    """Return the user's cache folder, or `AUDIT_CACHE_DIR` if set. It may not exist yet."""
    if chosen := os.environ.get("AUDIT_CACHE_DIR"):
        return Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("metric-audit", appauthor=False)


def memoized(
    function: Callable[[K], V], *, size: Callable[[K, V], int], capacity: int
) -> Callable[[K], V]:
    """Remember the latest results, up to a total size. Calls take turns, as tokenisers need."""
    lock = threading.Lock()

    @cached(LRUCache(capacity, getsizeof=lambda held: min(size(*held), capacity)))
    def with_key(key: K) -> tuple[K, V]:
        return key, function(key)

    def call(key: K) -> V:
        with lock:
            return with_key(key)[1]

    return call
