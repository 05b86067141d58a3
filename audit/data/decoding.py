"""From a file's bytes to its text: compression, encoding and line ends."""

import codecs
import io
import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import IO, Self

from audit.core.errors import AuditError
from audit.data.limits import OUT_OF_PROPORTION, allowance
from audit.data.rows import MAX_ROW, reading

_CHUNK = 1 << 20
# A spreadsheet may be saved with all of its 1,048,576 rows, though few are filled.
_MAX_BLANK = 1_100_000
# chardet chooses among these. With every code page that it knows, it misreads plain Western text.
_ENCODINGS = (
    "utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252 cp1250 cp1251 cp1253 "
    "cp1254 cp1255 cp1256 cp1257 cp874 cp932 cp949 gb18030 big5 euc-jp koi8-r mac-roman"
)
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive, not plain text",
    b"%PDF-": "a PDF file, not plain text",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Run: git lfs pull",
}


@dataclass(frozen=True)
class TextFile:
    """A file whose encoding is settled. It can be read any number of times."""

    path: Path
    encoding: str
    size: int
    """Its bytes, once unpacked."""
    growing: bool = False
    """Whether a program may still be writing it, so that it may end in mid-line."""

    @classmethod
    def at(
        cls,
        path: Path,
        encoding: str | None = None,
        notes: list[str] | None = None,
        *,
        growing: bool = False,
    ) -> Self:
        """Find the file's encoding, unless it is given, and add a note if it was a guess."""
        with open_bytes(path) as stream:
            head = stream.read(1 << 16)
        for magic, what in _NOT_TEXT.items():
            if head.startswith(magic):
                raise AuditError(f"this is {what}.", file=path)
        size, bad_line, bad_chunk = _scan(path, encoding or "utf-8", growing=growing)
        # UTF-16 that holds only ASCII is valid UTF-8 too, but half of its bytes are zero.
        if not encoding and (bad_line or head.count(0) > 1 + len(head) / 50):
            encoding = _guess(path, bad_chunk or head)
            if notes is not None and encoding.lower() not in ("utf-8-sig", "utf-16", "utf-32"):
                notes.append(
                    f"{path.name} is not UTF-8; read it as {encoding} ('encoding:' sets it)."
                )
        return cls(path, encoding or "utf-8", size, growing)

    def chunks(self) -> Generator[str, None, None]:
        """Yield the text in pieces, with every line end as a line feed."""
        with self._open(newline=None) as stream:
            yield stream.read(_CHUNK).lstrip("\ufeff")
            yield from iter(lambda: stream.read(_CHUNK), "")

    def lines(self, *, header: bool = False) -> Generator[str, None, None]:
        """Yield the lines, each ending in a line feed unless it is the last.

        A lone carriage return ends a line only in a file with no other line ends, or whose
        `header` ends with one. Elsewhere it is a stray character in a text, and breaking there
        would shift every later line.
        """
        with self._open(newline="") as stream:
            head = stream.read(_CHUNK)
        first = head.partition("\n")[0]
        old_mac = "\r" in first if first == head else header and "\r" in first.rstrip("\r")
        blank = 0
        with self._open(newline=None if old_mac else "\n") as stream:
            for number, line in enumerate(iter(lambda: stream.readline(MAX_ROW + 1), ""), 1):
                if len(line) > MAX_ROW:
                    message = f"the line is over the limit of {MAX_ROW // 10**6} MB."
                    raise AuditError(message, file=self.path, line=number)
                blank += not line.lstrip(' \t\r\n,;|"')
                if blank > _MAX_BLANK + 10 * (number - blank):
                    message = f"the file is over the limit of {_MAX_BLANK:,} blank lines."
                    raise AuditError(message, file=self.path, line=number)
                if line.endswith("\r\n"):
                    line = line.rstrip("\r\n") + "\n"
                # Files joined with `cat` keep a byte-order mark at the start of each part, and
                # DOS tools end a file with Ctrl-Z.
                yield line.lstrip("\ufeff").removesuffix("\x1a")

    def read(self) -> str:
        """Return the whole text, with every line end as a line feed."""
        if self.size > MAX_ROW:
            message = f"the file is over the limit of {MAX_ROW // 10**6} MB."
            raise AuditError(message, file=self.path)
        return "".join(self.chunks())

    @contextmanager
    def _open(self, newline: str | None) -> Iterator[IO[str]]:
        with open_bytes(self.path) as raw:
            try:
                # A growing file may end in the middle of a character.
                errors = "replace" if self.growing else "strict"
                yield io.TextIOWrapper(raw, self.encoding, errors, newline)
            except UnicodeError:
                raise AuditError(
                    f"the text is not valid {self.encoding.lower()}: it is cut short or in another "
                    "encoding. Save it as UTF-8, or name its 'encoding:' under 'data:'.",
                    file=self.path,
                    line=_scan(self.path, self.encoding)[1],
                ) from None


def read_text(path: Path | str) -> str:
    """Return a small file's text, whatever its encoding, with every line end as a line feed."""
    return TextFile.at(Path(path)).read()


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, unpacking it if it is compressed. Every fault in reading is an `AuditError`."""
    from xopen import xopen

    require_file(path)
    with reading(path, "cannot read the file"):
        # Opened by number, the file has no name, so xopen goes by its content alone.
        raw = os.fdopen(os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0)), "rb")
    with raw, reading(path, "the compressed file is cut short or damaged"):
        yield xopen(raw, "rb", threads=0)


def require_file(path: Path, also: tuple[str, ...] = ()) -> None:
    """Raise an error unless `path` is a plain file. `also` holds other names worth suggesting."""
    with reading(path, "cannot read the file"):
        try:
            path.stat()
        except (FileNotFoundError, NotADirectoryError):
            names = list(also)
            with suppress(OSError):
                names += sorted(entry.name for entry in os.scandir(path.parent))
            close = get_close_matches(path.name, [n for n in names if n != path.name], n=1)
            hint = f" Did you mean '{close[0]}'?" if close else ""
            raise AuditError(f"no such file.{hint}", file=path) from None
    if path.is_dir():
        raise AuditError("this is a folder, not a file.", file=path)
    if not path.is_file():
        raise AuditError("this is a pipe or a device. Save its content to a file.", file=path)


def _guess(path: Path, sample: bytes) -> str:
    import chardet

    found = chardet.detect(
        sample, max_bytes=_CHUNK, include_encodings=_ENCODINGS.split(), no_match_encoding=None
    )
    if found["encoding"] is None:
        raise AuditError("this is binary data, not text.", file=path)
    return found["encoding"]


def _scan(path: Path, encoding: str, *, growing: bool = False) -> tuple[int, int | None, bytes]:
    """Return a file's unpacked size, and its first line and chunk that `encoding` cannot read."""
    decoder = codecs.getincrementaldecoder(encoding)()
    size, line, bad, allowed = 0, 1, b"", allowance([path])
    with open_bytes(path) as stream:
        while True:
            size += len(chunk := stream.read(_CHUNK))
            allowed -= len(chunk) // 40 + 3 * max(chunk.count(b"\n"), chunk.count(b"\r"))
            if allowed < 0:
                raise AuditError(OUT_OF_PROPORTION, file=path)
            try:
                line += (
                    0 if bad else decoder.decode(chunk, final=not (chunk or growing)).count("\n")
                )
            except UnicodeError as error:
                bad = getattr(error, "object", chunk)
                line += bad[: getattr(error, "start", 0)].count(b"\n")
            if not chunk:
                return size, line if bad else None, bad
