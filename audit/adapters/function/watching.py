"""Finds the local code behind a metric, so that an edit to it is never served old scores."""

import contextlib
import itertools
import json
import os
import re
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

from audit.core.helpers import hashing
from audit.core.helpers.hashing import SCRIPTS, file_hash

# In a checkout the built-in metrics lie beside the package, so Python is asked where each is.
_OURS = [spec.origin for spec in map(find_spec, ("audit", "audit.metrics")) if spec]
_NOT_LOCAL = [Path(file).parent for file in (os.__file__, *_OURS) if file]
_LAUNCHES = {"subprocess.Popen", "os.system"}
_LISTINGS = {"os.listdir", "os.scandir"}
_EVENTS = {"open", "os.rename", "import", "compile", "ctypes.dlopen", "os.fork"}.union(
    _LAUNCHES, _LISTINGS
)
# A process has one of these once it has started a pool without forking.
_POOLS = (
    "multiprocessing.popen_spawn_posix",
    "multiprocessing.popen_spawn_win32",
    "multiprocessing.popen_forkserver",
    "loky.backend.popen_loky_posix",
    "joblib.externals.loky.backend.popen_loky_posix",
)
_LOADERS = ("importlib._bootstrap_external", "zipimport", "runpy")
_SEARCH_PATHS = ("PYTHONPATH", "NODE_PATH", "RUBYLIB", "PERL5LIB")
_INLINE = ("-c", "-e")
_FOLDER_MODULES = {"__init__", "__main__", "index"}
_WRITING_LINE = re.compile(r"""^.*(\bwrite(_text|File)|, *["']w[bt]?["']).*$""", re.MULTILINE)
_MOST_FILES = 500

Stamp = tuple[int, int, int] | None


def is_installed(file: Path) -> bool:
    """Whether a file belongs to Python, to an installed package or to this one."""
    in_package = not {"site-packages", "dist-packages", "node_modules"}.isdisjoint(file.parts)
    return in_package or any(map(file.is_relative_to, _NOT_LOCAL))


def stamp(file: Path) -> Stamp:
    """Return what changes when a file of data is edited. It may be too large to hash."""
    with contextlib.suppress(OSError):
        if (found := file.stat()).st_size:
            return found.st_size, found.st_mtime_ns, found.st_ino
    return None


def has_shebang(file: Path) -> bool:
    """Whether a file is a script that names its interpreter."""
    with contextlib.suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                return stream.read(2) == b"#!"
    return False


class LoadWatcher:
    """Hashes each file of local code at the moment when this process loads it."""

    def __init__(self) -> None:
        self._new: list[tuple[Path, str]] = []
        self._data: set[Path] = set()
        self.new_data: list[tuple[Path, Stamp]] = []
        """The other local files that were opened for reading. The caller empties it."""
        self._written: set[Path] = set()
        self._read: deque[Path] = deque(maxlen=8)
        self._programs: set[Path] = set()
        self._scripts: set[Path] = set()
        self._followed: set[Path] = set()
        self._listed: set[Path] = set()
        self._home: Path | None = None
        self._process = os.getpid()
        # Forked copies of this process write here what they load.
        self._of_children: IO[bytes] | None = None
        self._taken = self._modules = 0
        self._started = time.time()
        sys.addaudithook(self._on_event)

    def take(self) -> list[tuple[Path, str]]:
        """Return the files that were loaded since the last call, each with its hash."""
        if not (self._new or self._of_children) and len(sys.modules) == self._modules:
            return []
        self._modules = len(sys.modules)
        self._scripts.update(file for file, _ in self._new if file.suffix == ".py")
        if self._of_children:
            shared = self._of_children.fileno()
            lines = os.pread(shared, os.fstat(shared).st_size - self._taken, self._taken)
            self._taken += len(lines)
            self._new += [(Path(f), found) for f, found in map(json.loads, lines.splitlines())]
        pooled = any(name in sys.modules for name in _POOLS)
        if pooled and (scripts := self._scripts - self._followed):
            # What a fresh process loads cannot be seen from here, so all that it may load counts.
            found = mentioned_code(scripts, "", [Path()])
            self._followed |= {*scripts, *found}
            unseen = found.keys() - self._scripts - self._written
            self._new += [(file, found[file]) for file in sorted(unseen)]
        new, self._new = self._new, []
        return new

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            caller = sys._getframe().f_back
            # An exception here would be raised in the user's code.
            with contextlib.suppress(OSError, TypeError, ValueError):
                self._note(event, arguments, caller.f_globals.get("__name__") if caller else None)
                while self._of_children and self._new and os.getpid() != self._process:
                    file, found = self._new.pop()
                    line = json.dumps([str(file), found]) + "\n"
                    os.write(self._of_children.fileno(), line.encode())

    def _note(self, event: str, arguments: tuple[Any, ...], module: str | None) -> None:
        if event == "open":
            name, _, flags = arguments
            if flags & (os.O_WRONLY | os.O_RDWR):
                # A program that the metric wrote, as when it runs a response's code, is data.
                self._written.update(_paths([name], ("",)))
            elif module in _LOADERS:
                self._add(_paths([name], ("",)))
            elif module != hashing.__name__:
                for file in _paths([name], ("",)):
                    self._note_reading(file)
                # `tokenize` mostly opens source to show it, as in a traceback.
                self._add(() if module == "tokenize" else _paths([name], SCRIPTS))
        elif event in _LISTINGS:
            # The import system lists every folder on the path, whatever it loads from there.
            if not str(module).startswith(("importlib", hashing.__name__)):
                self._listed.update(_paths([arguments[0] or "."], ("",)))
        elif event == "os.fork":
            self._of_children = self._of_children or tempfile.TemporaryFile("ab+")  # noqa: SIM115
        elif event == "compile":
            self._add(file for file in list(self._read) if self._holds(file, arguments[0]))
        elif event == "os.rename":
            self._written.update(_paths(arguments[1:2], SCRIPTS))
        elif event == "import":
            self._add(_paths(arguments[1:2], ("",)))  # Only an extension module has a file here.
        elif event == "ctypes.dlopen":
            self._add(_paths(arguments, ("",)))
        else:
            words, cwd = arguments[1:3] if event == "subprocess.Popen" else (arguments, None)
            words = [words] if isinstance(words, str | bytes | os.PathLike) else words
            self._launch([*map(os.fsdecode, words)], Path(os.fsdecode(cwd or ".")))

    def _note_reading(self, file: Path) -> None:
        if file not in self._read:
            self._read.append(file)
        if file not in self._data and file not in self._written and len(self._data) < _MOST_FILES:
            self._data.add(file)
            self.new_data.append((file, stamp(file)))

    def _launch(self, words: list[str], folder: Path) -> None:
        """Note the local code that a command line names, as a path or as a module."""
        parts = " ".join(words).split()
        files = [*_paths((folder / word for word in dict.fromkeys(words + parts)), ("",))]
        # A binary counts only as the program: elsewhere in the line, it may be an output.
        run = [part for last, part in itertools.pairwise(["-c", *parts]) if last == "-c"]
        installed = {Path(sys.executable).parent, *map(Path, os.get_exec_path())}
        binaries = {*_paths((folder / word for word in [*words[:1], *run]), ("",))} - self._programs
        binaries = {file for file in binaries if file.parent not in installed}
        self._programs |= binaries
        self._add(file for file in binaries if os.access(file, os.X_OK) and self._is_old(file))
        scripts = [file for file in files if file.parent not in installed and self._is_old(file)]
        scripts = [*filter(has_shebang, scripts), *_paths(files, SCRIPTS)]
        scripts = [file for file in scripts if file not in self._written]
        inline = [word for last, word in itertools.pairwise(words) if last in _INLINE]
        text = " ".join([*inline, *(part for part in parts if "-m" in parts)])
        if scripts or text:
            for file, found in mentioned_code(scripts, text, [folder]).items():
                if file not in self._written and (file.suffix in SCRIPTS or self._is_old(file)):
                    self._new.append((file, found))

    def _holds(self, file: Path, source: object) -> bool:
        """Whether the text that is being compiled is that of a file, whatever its suffix."""
        return (
            isinstance(source, bytes)
            and self._is_old(file)
            and 0 < file.stat().st_size < 2 * len(source)
            and file.read_bytes().split() == source.split()
        )

    def _is_old(self, file: Path) -> bool:
        """Whether a file predates this process. A newer one may be built from a response."""
        with contextlib.suppress(OSError):
            return file.is_file() and file.stat().st_mtime < self._started
        return False

    def _add(self, files: Iterable[Path]) -> None:
        for file in files:
            if file not in self._written and file.is_file() and (found := file_hash(file)):
                self._new.append((file, found))
                # Code that was found by listing its folder would be joined by a new file there.
                # The metric's own folder is left out, since it holds much else, and scratch files.
                self._home = self._home or file.parent
                listed = file.parent in self._listed
                if listed and file.parent not in (self._home, Path.cwd()) and self._is_old(file):
                    self._listed.remove(file.parent)
                    self._new.append((file.parent, file_hash(file.parent)))


def _paths(names: Iterable[object], endings: tuple[str, ...]) -> Iterator[Path]:
    """Yield the names that are paths of local files with one of these endings."""
    for name in names:
        if isinstance(name, str | bytes | os.PathLike) and os.fsdecode(name).endswith(endings):
            file = Path(os.fsdecode(name)).absolute()
            if not is_installed(file):
                yield file


def mentioned_code(scripts: Iterable[Path], text: str, folders: Iterable[Path]) -> dict[Path, str]:
    """Return the hashes of `scripts` and of the local scripts that they or `text` may load.

    This serves code whose loading cannot be observed, in any language. A script counts if its
    name, and the name of each folder on the way to it, occurs in one that counts already.
    """
    paths = (part for name in _SEARCH_PATHS for part in os.getenv(name, "").split(os.pathsep))
    roots = {folder.absolute() for folder in folders}
    roots |= {root / path for path in paths for root in roots}
    found: dict[Path, str] = {}
    words: set[str] = set()
    new = {script.absolute() for script in scripts}
    while len(found) < _MOST_FILES:
        for file in new:
            found[file] = file_hash(file)
            content = file.read_text(errors="replace") if found[file] else ""
            roots.add(file.parent)
            if re.search(r"\.\.[/'\"]|\.parent|dirname\(.*dirname|from \.\.", content):
                roots.add(file.parent.parent)
            text += "\n" + _WRITING_LINE.sub("", content)
        words |= {*re.findall(r"\w+", text), *re.findall(r"[\w-]+", text)}
        for path in map(Path, re.findall(r"(?<![\w.:/])(?:/[\w.-]+){2,}", text)):
            roots.add(path.parent if path.suffix in SCRIPTS else path)
        text = ""
        new = {file for root in roots for file in _named(root, words, depth=0)} - found.keys()
        if not new:
            break
    return {file: content for file, content in found.items() if content}


def _named(folder: Path, words: set[str], *, depth: int) -> Iterator[Path]:
    """Yield the scripts in a folder and below it whose path is made of `words`."""
    if depth > 8 or is_installed(folder):
        return
    _, folders, files = next(os.walk(folder), ("", [], []))
    for name in files:
        stem = name.partition(".")[0]
        named = stem in words or (depth and stem in _FOLDER_MODULES)
        if named and (name.endswith(SCRIPTS) or has_shebang(folder / name)):
            yield folder / name
    for name in words.intersection(folders):
        yield from _named(folder / name, words, depth=depth + 1)
