"""One archive to read: a file, a member of a ZIP, or a database."""

import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Literal, TextIO, TypeAlias, cast

from agentguard.archives.base import Reader
from agentguard.errors import InputError
from agentguard.messages.times import DateOrder
from agentguard.support import limits
from agentguard.support.imports import import_object

Layout: TypeAlias = Literal["lines", "document", "table", "checkpoints", "index"]

# What a compressed file raises when it is cut short or spoilt.
SPOILT = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile)
_FREE_EXPANSION = 16 * 2**20  # A small file may expand by any factor.


def _as_windows(error: Any) -> tuple[str, int]:
    """Spreadsheets on Windows save their own code page unless told otherwise."""
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("agentguard.windows", _as_windows)


@dataclass(frozen=True)
class ReadOptions:
    """What detection cannot find out.

    format   read every file as this format
    readers  your own readers, as `file.py:Class` or `package.module:Class`
    columns  for CSV: the header of each field whose column has an unusual name
    dates    for dates such as 01/02/2026: "dmy" or "mdy"
    """

    format: str | None = None
    readers: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    dates: DateOrder | None = None


@dataclass(frozen=True)
class Source:
    """Holds no open file, so it can be sent to another process."""

    label: str  # For people: the path as they gave it, or a URL without its password.
    path: str = field(repr=False)
    member: str | None = None
    name: str = ""  # Names the sessions and messages that have no id.
    size: int = 0
    options: ReadOptions = ReadOptions()
    format: str = ""
    reader: str = ""
    layout: Layout = "lines"
    packed: bool = False  # Compressed or UTF-16, so it can be read only from its start.
    resumable: bool = False  # Reading may start at any line.
    positional: bool = False  # Its first messages lack ids, and are named by their lines.

    def make_reader(self) -> Reader:
        reader: Reader = import_object(self.reader, Path())()
        reader.file, reader.dates = self.name, self.options.dates
        reader.path = None if self.member else Path(self.path)
        return reader

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The contents, unpacked and as UTF-8. Only a plain file can seek."""
        with ExitStack() as stack:
            try:
                file: Any = stack.enter_context(open(self.path, "rb"))
                if self.member is not None:
                    member = stack.enter_context(zipfile.ZipFile(file)).open(self.member)
                    file = io.BufferedReader(_Stream(stack.enter_context(member), self))
            except OSError as error:
                raise InputError(f"{self.label}: {error.strerror or error}") from None
            except (RuntimeError, NotImplementedError, KeyError) as error:  # Encrypted, or an unusual method.
                raise InputError(f"{self.label}: cannot be unpacked: {error}") from None
            if file.peek(4).startswith(b"\x1f\x8b"):
                file = io.BufferedReader(_Stream(gzip.GzipFile(fileobj=file), self))
            elif file.peek(4).startswith(b"\x28\xb5\x2f\xfd"):
                file = io.BufferedReader(_Stream(_Zstandard(file, self.label), self))
            if file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                recoded = codecs.EncodedFile(file, "utf-8", "utf-16", errors="replace")
                file = io.BufferedReader(_Stream(recoded, self))
            yield cast(IO[bytes], file)

    @contextmanager
    def open_text(self) -> Iterator[TextIO]:
        with self.open() as file:
            yield io.TextIOWrapper(file, "utf-8-sig", "agentguard.windows", newline="")


class _Stream(io.RawIOBase):
    """Unpacked bytes, refused past the limit on expansion."""

    def __init__(self, inner: Any, source: Source) -> None:
        self._read = getattr(inner, "read1", inner.read) if isinstance(inner, io.BufferedIOBase) else inner.read
        self._label = source.label
        self._left = max(_FREE_EXPANSION, source.size * limits.ZIP_EXPANSION)
        self._held = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._held or self._read(len(buffer))
        data, self._held = data[: len(buffer)], data[len(buffer) :]
        self._left -= len(data)
        if self._left < 0:
            raise InputError(
                f"{self._label}: this expands to over {limits.ZIP_EXPANSION} times its size, which is the limit. "
                "If you trust it, unpack it and read the result."
            )
        buffer[: len(data)] = data
        return len(data)


class _Zstandard:
    def __init__(self, file: IO[bytes], label: str) -> None:
        try:
            import zstandard
        except ImportError:
            raise InputError(f"{label}: to read Zstandard files, run: pip install zstandard") from None
        self._error = zstandard.ZstdError
        self._stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)

    def read(self, size: int) -> bytes:
        try:
            return self._stream.read(size)
        except self._error as error:
            raise EOFError(str(error)) from None
