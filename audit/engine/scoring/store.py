"""The score store: a SQLite file that keeps costly scores from the moment they arrive."""

import contextlib
import hashlib
import json
import sqlite3
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from audit.errors import AuditError, RunStopped
from audit.resolve.metrics import NamedMetric
from audit.types import Failure, Score

FORMAT = 1
_KEEP_RUNS_SECONDS = 30 * 24 * 3600
_PATIENCE_SECONDS = 60
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS scores (scope TEXT, input TEXT, score TEXT NOT NULL,"
    " PRIMARY KEY (scope, input)) WITHOUT ROWID",
    "CREATE TABLE IF NOT EXISTS runs (scope TEXT PRIMARY KEY, job TEXT NOT NULL,"
    " files TEXT NOT NULL, started REAL NOT NULL)",
    f"PRAGMA user_version = {FORMAT}",
)
_FOREIGN = "this is no score store, and was left as it is"
_SUFFIXES = ("", ".db", ".sqlite", ".sqlite3")
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Store:
    """A store that threads and other runs may share. It is opened at first use."""

    def __init__(self, path: Path, *, warn: Callable[[str], None]) -> None:
        self._path, self._warn = path, warn
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._runs: list[tuple[Any, ...]] = []

    def close(self) -> None:
        """Close the file."""
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def scope(self, named: NamedMetric, *, job: str, resume: bool) -> "Scope":
        """Return a metric's part of the store. `job` tells one audit from another."""
        files = {str(path): _hash(path.read_bytes()) for path in sorted(named.metric.files)}
        own = f"{named.entry.folder}" if files else ""
        job = _hash(f"{job}|{own}|{named.call_signature}".encode(errors="replace"))
        # The files' content is part of the key, so an edit is safe even under an old version.
        signed = json.dumps([named.call_signature, sorted(files.values())])
        shared = _hash(signed.encode()) if named.metric.reusable else None
        query = "SELECT scope, files FROM runs WHERE job = ? ORDER BY started DESC LIMIT 1"
        for run, before in self.execute(query, (job,)) if resume else []:
            if changed := dict(json.loads(before).items() ^ files.items()):
                raise AuditError(
                    f"cannot resume: {min(changed)} has changed since the run began, so its stored "
                    "scores may be stale. Run again without --resume"
                )
            return Scope(self, run=run, shared=shared)
        if resume:
            self._warn(f"There is no earlier run of '{named.name}' to resume; it starts afresh.")
        return Scope(self, run=uuid.uuid4().hex, shared=shared, record=(job, json.dumps(files)))

    def begin(self, run: str, job: str, files: str) -> None:
        """Record that a run has started, and forget runs too old to resume."""
        now = time.time()
        old = (now - _KEEP_RUNS_SECONDS,)
        self.execute(
            "DELETE FROM scores WHERE scope IN (SELECT scope FROM runs WHERE started < ?)", old
        )
        self.execute("DELETE FROM runs WHERE started < ?", old)
        self.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?)", (run, job, files, now))
        self._runs.append((run, job, files, now))

    def execute(self, statement: str, values: Sequence[Any]) -> list[Any]:
        """Run one statement in a transaction of its own, rebuilding a damaged store."""
        with self._lock:
            try:
                return self._execute(statement, values)
            except (sqlite3.Error, OSError) as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGED:
                    raise RunStopped(
                        f"the score store {self._path} cannot be used: {error}. "
                        "Name another with --store"
                    ) from error
                self._set_aside(error)
                return self._execute(statement, values)

    def _execute(self, statement: str, values: Sequence[Any]) -> list[Any]:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                return (self._connection or self._open()).execute(statement, values).fetchall()
            except sqlite3.OperationalError as error:
                # SQLite does not wait by itself when two processes switch a new file to WAL.
                busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                if not busy or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def _open(self) -> sqlite3.Connection:
        if self._path.is_dir():
            raise AuditError("this is a folder, and the score store is a file", file=self._path)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(
            self._path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
        )
        with contextlib.ExitStack() as undo:
            undo.callback(connection.close)
            (found,) = connection.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                message = f"this store has format {found}, from a later version of metric-audit"
                raise AuditError(message, file=self._path)
            tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            if {name for (name,) in tables} - {"scores", "runs"}:
                raise AuditError(_FOREIGN, file=self._path)
            for statement in ("PRAGMA journal_mode = WAL", "PRAGMA synchronous = NORMAL", *_SCHEMA):
                connection.execute(statement)
            connection.executemany("INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?)", self._runs)
            undo.pop_all()
        self._connection = connection
        return connection

    def _set_aside(self, error: Exception) -> None:
        self.close()
        if (
            getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_NOTADB
            and self._path.suffix not in _SUFFIXES
        ):
            raise AuditError(_FOREIGN, file=self._path)
        aside = self._path.with_name(f"{self._path.name}.damaged-{uuid.uuid4().hex[:8]}")
        for suffix in ("", "-wal", "-shm"):
            with contextlib.suppress(FileNotFoundError):
                Path(f"{self._path}{suffix}").replace(f"{aside}{suffix}")
        self._warn(
            f"The score store {self._path.name} was damaged ({error}) and has been rebuilt empty. "
            f"The old file is beside it, as {aside.name}."
        )


@dataclass
class Scope:
    """One metric's scores: those of this run, and those that every run may reuse."""

    store: Store
    run: str
    shared: str | None
    record: tuple[str, str] | None = None
    """A new run's job and files, until it is recorded."""

    def begin(self) -> None:
        """Make this the run that `--resume` continues."""
        if self.record:
            self.store.begin(self.run, *self.record)
            self.record = None

    def get(self, digests: Sequence[str]) -> dict[str, Score]:
        """Return the stored scores among `digests`."""
        query = (
            "SELECT input, score FROM scores WHERE scope IN (?, ?)"
            " AND input IN (SELECT value FROM json_each(?))"
        )
        found = {}
        for digest, text in self.store.execute(query, (self.run, self.shared, json.dumps(digests))):
            # A row that cannot be read is scored again.
            with contextlib.suppress(ValueError, TypeError):
                found[digest] = _decode(json.loads(text))
        return found

    def put(self, digest: str, score: Score) -> None:
        """Store a score. A failure holds for this run only."""
        value: Any = [score.message, score.traceback] if isinstance(score, Failure) else score
        text = json.dumps(dict(value) if isinstance(value, Mapping) else value, default=float)
        sound = not isinstance(score, Failure) and "NaN" not in text
        scope = self.shared if self.shared and sound else self.run
        self.store.execute("INSERT OR REPLACE INTO scores VALUES (?, ?, ?)", (scope, digest, text))


def _decode(value: Any) -> Score:
    if isinstance(value, list):
        return Failure(*value)
    return {k: float(v) for k, v in value.items()} if isinstance(value, dict) else float(value)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
