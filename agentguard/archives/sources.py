"""One archive to read: a file, a member of a ZIP, or a database."""

import codecs
import gzip
import io
import logging
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TextIO, TypeAlias

from agentguard.archives.base import Reader
from agentguard.errors import InputError, Problems
from agentguard.messages.times import DateOrder
from agentguard.support import limits
from agentguard.support.imports import import_object
from agentguard.support.text import UTF8, detect_encoding

Layout: TypeAlias = Literal["lines", "document", "table", "checkpoints", "index"]
_ReadBytes: TypeAlias = Callable[[int], bytes]  # Gives about that many bytes, or b"" at the end.

# What a compressed file raises when it is cut short or damaged.
UNPACKING_ERRORS = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile)
SQLITE_SIGNATURE = b"SQLite format 3\0"
_GZIP_SIGNATURE = b"\x1f\x8b"
_ZSTANDARD_SIGNATURE = b"\x28\xb5\x2f\xfd"
_FREE_EXPANSION = 16 * 2**20  # A small file may expand by any factor.
_CHUNK_BYTES = 2**14
_ENCODING_SEARCH_BYTES = 16 * 2**20
_warnings = Problems()  # A command may find a file several times, and a followed file is found at every change.


@dataclass(frozen=True)
class ReadOptions:
    """What the user must say because it cannot be found out from the files.

    Attributes:
        format: Read every file as this format.
        readers: Your own readers, as `file.py:Class` or `package.module:Class`.
        columns: For CSV, the header of each field whose column has an unusual name.
        dates: For dates such as 01/02/2026, "dmy" or "mdy".
    """

    format: str | None = None
    readers: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    dates: DateOrder | None = None


@dataclass(frozen=True)
class Source:
    """An archive that `find` has recognised. It holds no open file, so it can be sent to another process.

    Attributes:
        label: What messages call it: the path as the user gave it, or a URL without its password.
        path: The absolute path, or the whole URL.
        member: Its name inside the ZIP file at `path`, if it is in one.
        name: A short name, from which sessions and messages that have no id get theirs.
        size: Its bytes on disk.
        options: What the user said about how to read it.
        format: The name of its format.
        reader: The `module:Class` of its reader, if its layout is "lines" or "document".
        layout: Whether it is JSON Lines, one JSON document, a table, LangGraph's checkpoints or an index.
        packed: Whether it can be read only from its start, as when it is compressed or not UTF-8.
        resumable: Whether reading may start at any line.
        positional: Whether its first messages lack ids, and so are named by their lines.
        encoding: The name of Python's codec for its text.
        session: The one session that it should hold all or part of, where that can be told without reading it.
    """

    label: str
    path: str = field(repr=False)
    member: str | None = None
    name: str = ""
    size: int = 0
    options: ReadOptions = ReadOptions()
    format: str = ""
    reader: str = ""
    layout: Layout = "lines"
    packed: bool = False
    resumable: bool = False
    positional: bool = False
    encoding: str = UTF8
    session: str = ""

    def make_reader(self) -> Reader:
        """A new reader of this source's format, for one pass over it."""
        reader: Reader = import_object(self.reader, Path())()
        reader.file, reader.session, reader.dates = self.name, self.session, self.options.dates
        reader.path = None if self.member else Path(self.path)
        return reader

    def with_encoding(self) -> "Source":
        """A copy whose `encoding` has been found from the start of its contents."""
        with self.open() as file:
            start = file.peek()
            if start.startswith((SQLITE_SIGNATURE, codecs.BOM_UTF8)):
                return self
            return replace(self, encoding=detect_encoding(start, _first_chunks(file)))

    @contextmanager
    def open(self, *, warn: bool = False) -> Iterator[io.BufferedReader]:
        """Opens the contents, unpacked and in UTF-8. Only a plain UTF-8 file can seek.

        Args:
            warn: Log a warning if bytes have to be replaced. Those of a UTF-8 file never are: damage stays as it is.

        Raises:
            InputError: If it cannot be opened or unpacked, or expands beyond the limit.
        """
        with ExitStack() as stack:
            file = self._open_file_or_member(stack)
            if file.peek().startswith(_GZIP_SIGNATURE):
                file = self._unpacked(gzip.GzipFile(fileobj=file).read1)
            elif file.peek().startswith(_ZSTANDARD_SIGNATURE):
                file = self._unpacked(_zstandard_reader(file, self.label))
            yield file if self.encoding == UTF8 else self._decoded(file, warn)

    @contextmanager
    def open_text(self, *, warn: bool = False) -> Iterator[TextIO]:
        """Opens the contents as text, with line endings as they are. With `warn`, replaced bytes are logged."""
        with replace(self, encoding=UTF8).open() as file:
            yield io.TextIOWrapper(self._decoded(file, warn), "utf-8-sig", newline="")

    def warn_of_code_page(self) -> None:
        """Logs, once, which encoding was assumed."""
        self._warn(
            f"this is not UTF-8, so its encoding was assumed to be {self.encoding}. "
            "If the text looks wrong, save the file as UTF-8."
        )

    def warn_of_replaced_bytes(self) -> None:
        """Logs, once, that some of its bytes could not be decoded."""
        self._warn(f"some bytes are not valid {self.encoding}, and were read as U+FFFD. Save the file as UTF-8.")

    def _warn(self, text: str) -> None:
        _warnings.report(f"{self.path}/{self.member}: {text}", f"{self.label}: {text}", logging.WARNING)

    def _decoded(self, file: io.BufferedReader, warn: bool) -> io.BufferedReader:
        """The file in UTF-8, with U+FFFD for any bytes that are not valid in its encoding."""
        decoder = codecs.getincrementaldecoder(self.encoding)()

        def read(size: int) -> bytes:
            while True:
                chunk, state = file.read1(size), decoder.getstate()
                try:
                    text = decoder.decode(chunk, final=not chunk)
                except UnicodeDecodeError:
                    if warn:
                        self.warn_of_replaced_bytes()
                    decoder.setstate(state)
                    decoder.errors = "replace"
                    text = decoder.decode(chunk, final=not chunk)
                if text or not chunk:  # Part of a character gives nothing yet, and b"" would mean the end.
                    return text.encode()

        return io.BufferedReader(_FunctionFile(read))

    def _open_file_or_member(self, stack: ExitStack) -> io.BufferedReader:
        try:
            file = stack.enter_context(open(self.path, "rb"))  # noqa: SIM115
            if self.member is None:
                return file
            member: Any = stack.enter_context(zipfile.ZipFile(file)).open(self.member)
            return self._unpacked(stack.enter_context(member).read1)
        except OSError as error:
            raise InputError(f"{self.label}: {error.strerror or error}") from None
        except (RuntimeError, NotImplementedError, KeyError) as error:  # Encrypted, or an unusual method.
            raise InputError(f"{self.label}: cannot be unpacked: {error}") from None

    def _unpacked(self, read: _ReadBytes) -> io.BufferedReader:
        """What a decompressor gives, as a file that refuses to go past the limit on expansion."""
        left = max(_FREE_EXPANSION, self.size * limits.ZIP_EXPANSION)

        def read_within_limit(size: int) -> bytes:
            nonlocal left
            data = read(size)
            left -= len(data)
            if left < 0:
                raise InputError(
                    f"{self.label}: this expands to over {limits.ZIP_EXPANSION} times its size, which is the limit. "
                    "If you trust it, unpack it and read the result."
                )
            return data

        return io.BufferedReader(_FunctionFile(read_within_limit))


def _first_chunks(file: io.BufferedReader) -> Iterator[bytes]:
    """As much as is searched for an encoding, in whole lines. Damage is left for the real pass to report."""
    left = _ENCODING_SEARCH_BYTES
    with suppress(*UNPACKING_ERRORS):
        while left > 0 and (chunk := file.read1(_CHUNK_BYTES)):
            with suppress(*UNPACKING_ERRORS):
                chunk += file.readline(left)
            left -= len(chunk)
            yield chunk


def _zstandard_reader(file: io.BufferedReader, label: str) -> _ReadBytes:
    try:
        import zstandard
    except ImportError:
        raise InputError(f"{label}: to read Zstandard files, run: pip install zstandard") from None
    stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)

    def read(size: int) -> bytes:
        try:
            return stream.read(size)
        except zstandard.ZstdError as error:
            raise EOFError(str(error)) from None

    return read


class _FunctionFile(io.RawIOBase):
    """A file that cannot seek, whose bytes come from a function. That may give more than it is asked for."""

    def __init__(self, read: _ReadBytes) -> None:
        self._read = read
        self._surplus = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._surplus or self._read(len(buffer))
        data, self._surplus = data[: len(buffer)], data[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)
