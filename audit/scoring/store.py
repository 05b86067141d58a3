"""The score store: a SQLite file that keeps costly scores from the moment they arrive."""

import contextlib
import hashlib
import json
import math
import os
import sqlite3
import sys
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from audit.core.errors import AuditError, RunStopped
from audit.core.helpers.hashing import file_hash
from audit.core.types import Failure, Score
from audit.scoring.groups import RowGroups
from audit.suite.resolve.metrics import NamedMetric

FORMAT = 2
_KEEP_RUNS_SECONDS = 30 * 24 * 3600
_PATIENCE_SECONDS = 60
# A finished run is cheap to repeat if it took under a minute, or this many seconds for each score.
# Among its scores, such a run has a row with the input `_CHEAP`. Only the latest few are kept.
_CHEAP_SECONDS, _CHEAP, _MOST_CHEAP_RUNS = 0.002, "cheap", 8
# Scores that follow each other faster than this are written together, but never wait for long.
_QUICK_SECONDS, _LONGEST_WAIT_SECONDS = 0.001, 0.02
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS scores (scope TEXT, input TEXT, score TEXT NOT NULL,"
    " PRIMARY KEY (scope, input)) WITHOUT ROWID",
    "CREATE TABLE IF NOT EXISTS runs (scope TEXT PRIMARY KEY, job TEXT NOT NULL,"
    " files TEXT NOT NULL, started REAL NOT NULL)",
    # The local code behind each scope's scores. `setting` is where the metric ran as it loaded it.
    "CREATE TABLE IF NOT EXISTS code (metric TEXT, scope TEXT, path TEXT, hash TEXT, setting TEXT,"
    " PRIMARY KEY (metric, scope, path, hash)) WITHOUT ROWID",
    f"PRAGMA user_version = {FORMAT}",
)
_INSERT_SCORES = (
    "INSERT OR REPLACE INTO scores SELECT json_extract(value, '$[0]'),"
    " json_extract(value, '$[1]'), json_extract(value, '$[2]') FROM json_each(?)"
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
        self._records: list[tuple[str, Sequence[str | float]]] = []
        self._unpaid: list[Scope] = []
        self._opened = time.monotonic()

    def close(self) -> None:
        """Mark the runs that are cheap to repeat, and close the file."""
        seconds = time.monotonic() - self._opened
        while self._unpaid and (scope := self._unpaid.pop()):
            if not scope.record and seconds < max(60, _CHEAP_SECONDS * len(scope.met)):
                with contextlib.suppress(RunStopped):
                    self.record("scores", scope.run, _CHEAP, "0")
        self._disconnect()

    def _disconnect(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def scope(self, named: NamedMetric, *, job: str, resume: bool) -> "Scope":
        """Return a metric's part of the store. `job` tells one audit from another."""
        loaded = dict(named.metric.code)
        files = {
            str(path): loaded.get(path.absolute()) or file_hash(path)
            for path in sorted(named.metric.files)
        }
        own = f"{named.entry.folder}" if files else ""
        job = _hash(f"{job}|{own}|{named.call_signature}".encode(errors="replace"))
        # The files' content is part of the key, so an edit is safe even under an old version.
        key = _hash(json.dumps([named.call_signature, sorted(files.values())]).encode())
        where = [str(named.entry.folder.absolute()), *files, os.getenv("PYTHONPATH"), sys.path]
        setting = _hash(json.dumps(where).encode())
        scope = Scope(self, uuid.uuid4().hex, key=key, setting=setting, loaded=loaded)
        scope.paid = named.metric.cost == "paid"
        if named.metric.reusable:
            scope.shared, scope.expected = self._shared(key, loaded, setting)
        if run := resume and self._latest_run(job, files, loaded):
            scope.run = run
            return scope
        if resume:
            self._warn(f"There is no earlier run of '{named.name}' to resume; it starts afresh.")
        scope.record = (job, json.dumps(files))
        scope.fresh = scope.shared is None
        self._unpaid += [] if scope.paid else [scope]
        return scope

    def _shared(
        self, key: str, loaded: Mapping[Path, str], setting: str
    ) -> tuple[str, dict[Path, str]]:
        """Return the scope whose scores came from the present code, and that code's hashes."""
        scopes: dict[str, list[tuple[Path, str, str]]] = {}
        query = "SELECT scope, path, hash, setting FROM code WHERE metric = ?"
        for scope, path, content, where in self.execute(query, (key,)):
            scopes.setdefault(scope, []).append((Path(json.loads(path)), content, where))
        name_of = _namer(loaded)
        present = {(name_of(path), content) for path, content in loaded.items()}
        for scope, rows in scopes.items():
            # What a call loaded is not loaded yet. Its path holds only in the same setting.
            later = [row for row in rows if (name_of(row[0]), row[1]) not in present]
            if present <= {(name_of(path), content) for path, content, _ in rows} and all(
                where == setting and file_hash(path) == content for path, content, where in later
            ):
                return scope, {path: content for path, content, _ in later}
        # A store of format 1 has no record of code, and its scores lie under the key itself.
        return uuid.uuid4().hex if scopes else key, {}

    def _latest_run(self, job: str, files: Mapping[str, str], loaded: Mapping[Path, str]) -> str:
        """Return the run to resume, or "" if there is none. Refuses if its code has changed."""
        query = "SELECT scope, files FROM runs WHERE job = ? ORDER BY started DESC LIMIT 1"
        for run, before in self.execute(query, (job,)):
            changed = list(dict(json.loads(before).items() ^ files.items()))
            rows = self.execute("SELECT path, hash FROM code WHERE metric = ?", (run,))
            code = {Path(json.loads(path)): content for path, content in rows}
            changed += [str(p) for p in code if code[p] != (loaded.get(p) or file_hash(p))]
            changed += [str(path) for path in loaded if code and path not in code]
            if changed:
                raise AuditError(
                    f"cannot resume: {min(changed)} has changed since the run began, so its stored "
                    "scores may be stale. Run again without --resume"
                )
            return str(run)
        return ""

    def begin(self, run: str, job: str, files: str) -> None:
        """Record that a run has started. Forget runs too old to resume, and most cheap ones."""
        now = time.time()
        query = (
            "SELECT scope, job FROM runs CROSS JOIN scores USING (scope) WHERE input = ?"
            " ORDER BY started DESC"
        )
        cheap = enumerate(self.execute(query, (_CHEAP,)))
        # Only a job's latest run can be resumed.
        spare = [scope for n, (scope, other) in cheap if other == job or n >= _MOST_CHEAP_RUNS]
        expired = "SELECT scope FROM runs WHERE started < ? UNION SELECT value FROM json_each(?)"
        for table in ("scores", "code", "runs"):
            statement = f"DELETE FROM {table} WHERE scope IN ({expired})"
            self.execute(statement, (now - _KEEP_RUNS_SECONDS, json.dumps(spare)))
        self.record("runs", run, job, files, now)

    def record(self, table: str, *values: str | float) -> None:
        """Insert a row, and insert it again if the store has to be rebuilt during this run."""
        statement = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(values))})"
        self.execute(statement, values)
        self._records.append((statement, values))

    def execute(self, statement: str, values: Sequence[Any]) -> list[Any]:
        """Run one statement in a transaction of its own, rebuilding a damaged store."""
        with self._lock:
            try:
                try:
                    return self._execute(statement, values)
                except sqlite3.Error as error:
                    if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGED:
                        raise
                    self._set_aside(error)
                    return self._execute(statement, values)
            except (sqlite3.Error, OSError) as error:
                raise RunStopped(
                    f"the score store {self._path} cannot be used: {error}. If its disk is full, "
                    "free some space, or name another with --store"
                ) from None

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
            if {name for (name,) in tables} - {"scores", "runs", "code"}:
                raise AuditError(_FOREIGN, file=self._path)
            for statement in ("PRAGMA journal_mode = WAL", "PRAGMA synchronous = NORMAL", *_SCHEMA):
                connection.execute(statement)
            for statement, values in self._records:
                connection.execute(statement, values)
            undo.pop_all()
        self._connection = connection
        return connection

    def _set_aside(self, error: Exception) -> None:
        self._disconnect()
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
    key: str
    """The hash of the metric's signature and files."""
    setting: str
    loaded: Mapping[Path, str]
    shared: str | None = None
    expected: Mapping[Path, str] = field(default_factory=dict)
    """The code that calls loaded for the shared scores, and that this run has yet to load."""
    record: tuple[str, str] | None = None
    """A new run's job and files, until it is recorded."""
    reused: int = 0
    """How many distinct scores `get` has found that an earlier run stored."""
    groups: RowGroups = field(default_factory=RowGroups)
    """What the run has learnt of the metric's batches. All its scorers share this."""
    paid: bool = False
    fresh: bool = False
    """Whether it holds no scores but those that this run has stored."""
    met: set[int] = field(default_factory=set)
    """The hashes of the digests that this run has stored or found."""
    _waiting: list[tuple[str, str, str]] = field(default_factory=list)
    _lock: threading.RLock = field(default_factory=threading.RLock)
    _latest: float = 0.0
    _watched: set[Path] = field(default_factory=set)

    def begin(self) -> None:
        """Make this the run that `--resume` continues."""
        if self.record:
            self.store.begin(self.run, *self.record)
            self.record = None
        self.watch(self.loaded)

    def watch(self, code: Mapping[Path, str]) -> None:
        """Record the code that the metric has loaded, before a score that it gave is stored."""
        for path in set(code) - self._watched if len(code) > len(self._watched) else ():
            if self.expected.get(path, code[path]) != code[path]:
                raise RunStopped(f"{path.name} changed during the run")
            row = (json.dumps(str(path)), code[path], self.setting)
            self.store.record("code", self.run, self.run, *row)
            if self.shared:
                self.store.record("code", self.key, self.shared, *row)
            self._watched.add(path)

    def get(self, digests: Sequence[str]) -> dict[str, Score]:
        """Return the stored scores among `digests`."""
        query = (
            "SELECT input, score FROM scores WHERE scope IN (?, ?)"
            " AND input IN (SELECT value FROM json_each(?))"
        )
        if self.fresh:
            digests = [digest for digest in digests if hash(digest) in self.met]
        found = {}
        for digest, text in self.store.execute(query, (self.run, self.shared, json.dumps(digests))):
            # A row that cannot be read is scored again.
            with contextlib.suppress(ValueError, TypeError):
                found[digest] = _decode(json.loads(text))
        new = set(map(hash, found)) - self.met
        self.met |= new
        self.reused += len(new)
        return found

    def put(self, digest: str, score: Score) -> None:
        """Store a score, at the latest by `flush`. A failure holds for this run only."""
        if type(score) is float and math.isfinite(score):
            text, sound = repr(score), True
        else:
            value: Any = [score.message, score.traceback] if isinstance(score, Failure) else score
            text = json.dumps(dict(value) if isinstance(value, Mapping) else value, default=float)
            sound = not isinstance(score, Failure) and "NaN" not in text
        self.met.add(hash(digest))
        with self._lock:
            self._waiting.append((self.shared if self.shared and sound else self.run, digest, text))
            if self.paid or time.monotonic() - self._latest > _QUICK_SECONDS:
                self.flush()
            elif len(self._waiting) == 1:
                threading.Timer(_LONGEST_WAIT_SECONDS, self._flush_quietly).start()
            self._latest = time.monotonic()

    def flush(self) -> None:
        """Write the scores that are waiting, in one transaction."""
        with self._lock:
            if self._waiting:
                self.store.execute(_INSERT_SCORES, (json.dumps(self._waiting),))
                self._waiting.clear()

    def _flush_quietly(self) -> None:
        # The run meets the same error at its next flush, and reports it.
        with contextlib.suppress(AuditError, RunStopped):
            self.flush()


def _decode(value: Any) -> Score:
    if isinstance(value, list):
        return Failure(*value)
    return {k: float(v) for k, v in value.items()} if isinstance(value, dict) else float(value)


def _namer(files: Iterable[Path]) -> Callable[[Path], tuple[str, ...]]:
    """Name each file by the shortest end of its path that is unique, so that a project may move."""
    ends = Counter(file.parts[-size:] for file in files for size in range(1, len(file.parts) + 1))

    def name_of(file: Path) -> tuple[str, ...]:
        own = (file.parts[-size:] for size in range(1, len(file.parts) + 1))
        return next((end for end in own if ends[end] < 2), file.parts)

    return name_of


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
