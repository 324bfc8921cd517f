"""Streams a source, or a part of one, as batches of records."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO

from agentguard.archives.base import MISSHAPEN, Damage, Reader, cause_of, identities
from agentguard.archives.finding import find
from agentguard.archives.formats import checkpoints, index_table
from agentguard.archives.formats import spreadsheet as table
from agentguard.archives.jsonstream import Broken, JsonStream
from agentguard.archives.sources import SPOILT, ReadOptions, Source
from agentguard.errors import InputError
from agentguard.messages import Record
from agentguard.support import limits

DAMAGE_KEPT = 1_000
_BLOCK_BYTES = 2**18  # Small enough to stay in the processor's cache.
_BATCH = 200


class Reading:
    """One pass. Of a resumable source it takes the lines that begin from byte `start` up to `end`.

    first_line   the number of the first of them; None counts from 1 and marks made-up ids with `start`
    whole_lines  leave a last line that has no newline yet, as in a file that is being written
    skim         batches may be `Skimmed`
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
        self.damaged: list[Damage] = []  # The first of them.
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
                yield from _batches(table.Table(source).records(self._report))
            else:
                yield from self._with_reader(source.make_reader())
        except SPOILT as error:
            self._report(0, f"the compressed data is damaged or cut short, so the rest is lost ({error})")
        except OSError as error:
            raise InputError(f"{source.label}: {error.strerror or error}") from None

    def _with_reader(self, reader: Reader) -> Iterator[list[Record]]:
        reader.report, reader.origin, reader.skim = self._report, self._origin, self._skim
        try:
            yield from self._lines(reader) if self.source.layout == "lines" else self._document(reader)
        except Broken as error:
            self._report(error.line, f"{error}; the rest of the file cannot be read")
        except SPOILT as error:
            self._report(self.next_line, f"the compressed data is damaged or cut short, so the rest is lost ({error})")
        try:
            yield from _batches(map(reader.complete, reader.finish()))
        except MISSHAPEN as error:
            reader.skip(cause_of(error, reader.name))

    def _lines(self, reader: Reader) -> Iterator[list[Record]]:
        with self.source.open() as file:
            if self.offset:
                self._seek(file, reader)
            for lines in self._blocks(file):
                yield reader.take_lines(lines, self.next_line)

    def count_lines(self) -> int:
        """The lines in this part, without reading them as records."""
        with self.source.open() as file:
            if self.offset:
                self._seek(file, None)
            return sum(map(len, self._blocks(file)))

    def _seek(self, file: IO[bytes], reader: Reader | None) -> None:
        """Goes to the first line that begins at or after the offset."""
        file.seek(self.offset - 1)
        _pass_line(file)
        self.offset = file.tell()
        if reader and self.source.positional:
            # A message sent twice is numbered, so the reader must know what came just before.
            file.seek(max(0, self.offset - 2**16))
            before = io.BytesIO(file.read(self.offset - file.tell())).readlines()
            reader.report = lambda line, cause: None
            reader.take_lines(before, self.next_line - len(before))
            reader.report = self._report

    def _blocks(self, file: IO[bytes]) -> Iterator[list[bytes]]:
        read = file.read1 if self.source.packed else file.read  # type: ignore[attr-defined]
        while self._end is None or self.offset < self._end:
            block = read(_BLOCK_BYTES if self._end is None else min(_BLOCK_BYTES, self._end - self.offset))
            if not block:
                return
            size = len(block)
            lines = io.BytesIO(block).readlines()
            if not lines[-1].endswith(b"\n"):
                try:
                    rest = file.readline(limits.LINE_BYTES)
                except SPOILT:
                    yield lines[:-1]
                    self.next_line += len(lines) - 1
                    raise
                size += len(rest)
                if len(lines[-1]) + len(rest) > limits.LINE_BYTES:
                    size += 0 if rest.endswith(b"\n") else _pass_line(file)
                    cause = f"the line is over the limit of {limits.LINE_BYTES:,} bytes"
                    self._report(self.next_line + len(lines) - 1, cause)
                    lines[-1] = b"\n"
                elif self._whole_lines and not rest.endswith(b"\n"):
                    size -= len(lines.pop()) + len(rest)
                    self._end = 0
                else:
                    lines[-1] += rest
                del rest
            yield lines
            self.offset += size
            self.next_line += len(lines)

    def _document(self, reader: Reader) -> Iterator[list[Record]]:
        with self.source.open_text() as file:
            for item in JsonStream(file):
                records: list[Record] = []
                reader.line = self.next_line = item.line
                reader.offset = item.offset
                reader.position += not item.offset
                reader.take(item.value, records)
                yield records

    def _report(self, line: int, cause: str) -> None:
        self.skipped += 1
        if len(self.damaged) < DAMAGE_KEPT:
            self.damaged.append(Damage(self.source.label, line, cause))


def _pass_line(file: IO[bytes]) -> int:
    size = 0
    while part := file.readline(_BLOCK_BYTES):
        size += len(part)
        if part.endswith(b"\n"):
            break
    return size


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    rest = iter(records)
    while batch := list(islice(rest, _BATCH)):
        yield batch


def read(
    paths: Iterable[str | os.PathLike[str]],
    options: ReadOptions | None = None,
    damaged: Callable[[Damage], None] = lambda damage: None,
) -> Iterator[Record]:
    """Each message once, in the order of the files. `damaged` is told what could not be read."""
    seen: set[int] = set()
    found = find(paths, options)
    for damage in found.ignored:
        damaged(damage)
    for source in found.sources:
        reading = Reading(source)
        for batch in reading:
            for record, key in zip(batch, identities(batch), strict=True):
                if key not in seen:
                    seen.add(key)
                    yield record
        for damage in reading.damaged:
            damaged(damage)
