"""Streams a source, or a part of one, as batches of records."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from agentguard.archives.base import SHAPE_ERRORS, Damage, Reader, cause_of, identities, with_wording
from agentguard.archives.finding import find
from agentguard.archives.formats import checkpoints, index_table
from agentguard.archives.formats.spreadsheet import CsvArchive
from agentguard.archives.jsonstream import BrokenJson, JsonStream
from agentguard.archives.sources import UNPACKING_ERRORS, ReadOptions, Source
from agentguard.errors import InputError
from agentguard.messages import Record
from agentguard.support import limits
from agentguard.support.text import is_utf8

DAMAGE_KEPT = 1_000
_BLOCK_BYTES = 2**18  # Small enough to stay in the processor's cache.
_LOOK_BACK_BYTES = 2**16
_BATCH_RECORDS = 200


class Reading:
    """One pass over a source. Iterate over it to get lists of records.

    Args:
        source: An archive from `find`.
        start: In a resumable source, take only the lines that begin at this byte or later.
        end: Take only the lines that begin before this byte.
        first_line: The number of the first line taken. With None, lines count from 1 and made-up ids include `start`.
        whole_lines: Leave out a last line that has no newline yet, as in a file that is being written.
        skim: Allow batches to be `Skimmed`, which is faster for a caller that only counts most messages.

    Attributes:
        offset: The byte at which a later pass can go on.
        next_line: The number of the line there.
        skipped: How many values could not be read.
        damaged: The first `DAMAGE_KEPT` of those, with their causes.
    """

    def __init__(
        self,
        source: Source,
        start: int = 0,
        end: int | None = None,
        first_line: int | None = 1,
        *,
        whole_lines: bool = False,
        skim: bool = False,
    ) -> None:
        self.source = source
        self.offset = start
        self.next_line = first_line or 1
        self.skipped = 0
        self.damaged: list[Damage] = []
        self._end = end
        self._origin = f"{start}+" if first_line is None else ""
        self._whole_lines = whole_lines
        self._skim = skim

    def __iter__(self) -> Iterator[list[Record]]:
        source = self.source
        try:
            if source.layout == "index":
                yield from index_table.read(source, self.offset, self._end)
            elif source.layout == "checkpoints":
                yield from _batches(checkpoints.read(source, self._report))
            elif source.layout == "table":
                yield from _batches(CsvArchive(source).records(self._report))
            else:
                yield from self._read_with(source.make_reader())
        except UNPACKING_ERRORS as error:
            self._report_lost_rest(0, error)
        except OSError as error:
            raise InputError(f"{source.label}: {error.strerror or error}") from None

    def count_lines(self) -> int:
        """Counts the lines in this part of the source, without reading them as records."""
        with self.source.open() as file:
            self._seek_first_line(file)
            return sum(map(len, self._blocks(file)))

    def _read_with(self, reader: Reader) -> Iterator[list[Record]]:
        reader.report, reader.origin, reader.skim = self._report, self._origin, self._skim
        try:
            if self.source.layout == "lines":
                yield from self._read_lines(reader)
            else:
                yield from self._read_document(reader)
        except BrokenJson as error:
            self._report(error.line, f"{error}; the rest of the file cannot be read")
        except UNPACKING_ERRORS as error:
            self._report_lost_rest(self.next_line, error)
        try:
            yield from _batches(map(reader.complete, reader.finish()))
        except SHAPE_ERRORS as error:
            reader.skip(cause_of(error, reader.name))

    def _read_document(self, reader: Reader) -> Iterator[list[Record]]:
        with self.source.open_text(warn=True) as file:
            for item in JsonStream(file):
                reader.line = self.next_line = item.line
                reader.offset = item.offset
                if item.offset == 0:  # Otherwise it is a further slice of the same value.
                    reader.position += 1
                records: list[Record] = []
                reader.take(item.value, records)
                yield records

    def _read_lines(self, reader: Reader) -> Iterator[list[Record]]:
        with self.source.open(warn=True) as file:
            self._seek_first_line(file)
            if self.offset and self.source.positional:
                self._show_earlier_lines(file, reader)
            for lines in self._blocks(file):
                if reader.text and not is_utf8(b"".join(lines)):  # A reader of JSON reports the line itself.
                    self.source.warn_of_replaced_bytes()
                yield reader.take_lines(lines, self.next_line)

    def _seek_first_line(self, file: io.BufferedReader) -> None:
        """Goes to the first line that begins at or after the offset."""
        if self.offset:
            file.seek(self.offset - 1)
            _skip_rest_of_line(file)
            self.offset = file.tell()

    def _show_earlier_lines(self, file: io.BufferedReader, reader: Reader) -> None:
        """A message without an id that is sent twice gets a number, so the reader must see what came just before."""
        file.seek(max(0, self.offset - _LOOK_BACK_BYTES))
        earlier = io.BytesIO(file.read(self.offset - file.tell())).readlines()
        reader.report = lambda line, cause: None
        reader.take_lines(earlier, self.next_line - len(earlier))
        reader.report = self._report

    def _blocks(self, file: io.BufferedReader) -> Iterator[list[bytes]]:
        """Lists of whole lines. `offset` and `next_line` move past each list when the next is asked for."""
        while block := self._read_block(file):
            lines = io.BytesIO(block).readlines()
            try:
                size = len(block) + self._finish_last_line(file, lines)
            except UNPACKING_ERRORS:
                yield lines[:-1]
                self.next_line += len(lines) - 1
                raise
            yield lines
            self.offset += size
            self.next_line += len(lines)

    def _read_block(self, file: io.BufferedReader) -> bytes:
        size = _BLOCK_BYTES if self._end is None else min(_BLOCK_BYTES, self._end - self.offset)
        if size <= 0:
            return b""
        if self.source.packed:
            return file.read1(size)  # `read` would lose what it had unpacked before it met damage.
        return file.read(size)

    def _finish_last_line(self, file: io.BufferedReader, lines: list[bytes]) -> int:
        """Completes the last line of a block, or blanks or drops it. Returns how many bytes that adds to the block."""
        if lines[-1].endswith(b"\n"):
            return 0
        rest = file.readline(limits.LINE_BYTES)
        ended = rest.endswith(b"\n")
        if len(lines[-1]) + len(rest) > limits.LINE_BYTES:
            beyond = 0 if ended else _skip_rest_of_line(file)
            self._report(self.next_line + len(lines) - 1, f"the line is over the limit of {limits.LINE_BYTES:,} bytes")
            lines[-1] = b"\n"
            return len(rest) + beyond
        if self._whole_lines and not ended:
            self._end = 0  # Stops this pass, even if the file grows meanwhile.
            return -len(lines.pop())
        lines[-1] += rest
        return len(rest)

    def _report(self, line: int, cause: str) -> None:
        self.skipped += 1
        if len(self.damaged) < DAMAGE_KEPT:
            self.damaged.append(Damage(self.source.label, line, cause))

    def _report_lost_rest(self, line: int, error: Exception) -> None:
        self._report(line, f"the compressed data is damaged or cut short, so the rest is lost ({error})")


def _skip_rest_of_line(file: io.BufferedReader) -> int:
    """Returns how many bytes it passed over."""
    size = 0
    while part := file.readline(_BLOCK_BYTES):
        size += len(part)
        if part.endswith(b"\n"):
            break
    return size


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    rest = iter(records)
    while batch := list(islice(rest, _BATCH_RECORDS)):
        yield batch


def read(
    paths: Iterable[str | os.PathLike[str]],
    options: ReadOptions | None = None,
    damaged: Callable[[Damage], None] = lambda damage: None,
) -> Iterator[Record]:
    """Streams the messages of some archives. A message that several of them hold comes once.

    Args:
        paths: Files, folders, ZIP files and database URLs.
        options: What cannot be found out from the files, such as a CSV file's column names.
        damaged: Is told of each file or line that could not be read.

    Returns:
        The records, in the order of the files.

    Raises:
        InputError: If a path holds no archive.

    Example:
        said = [record.content for record in read(["logs/"]) if record.role == "user"]
    """
    seen: set[int] = set()
    found = find(paths, options)
    for damage in found.ignored:
        damaged(damage)
    for source in found.sources:
        reading = Reading(source)
        for batch in reading:
            for record, identity in zip(batch, identities(batch), strict=True):
                if (key := with_wording(identity, record)) not in seen:
                    seen.add(key)
                    yield record
        for damage in reading.damaged:
            damaged(damage)
