"""Brings an index up to date with archives, reading only what is new in them."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from agentguard.archives.base import Damage
from agentguard.archives.finding import find
from agentguard.archives.formats import index_table
from agentguard.archives.index import bookmarks
from agentguard.archives.index.agents import Roots, named_agent
from agentguard.archives.index.bookmarks import ArchiveBookmark
from agentguard.archives.index.database import IndexDatabase
from agentguard.archives.index.storing import store_records
from agentguard.archives.reading import DAMAGE_KEPT, Reading
from agentguard.archives.sources import ReadOptions, Source
from agentguard.config.machinery import Machinery
from agentguard.messages import Record

_STEP_BYTES = 8 * 2**20  # About this much is committed at a time, so a crash costs no more.
_RECORD_OVERHEAD_BYTES = 500  # A guess at a record's size apart from its text.


@dataclass
class IndexUpdate:
    """What one update of an index did.

    Attributes:
        added: How many messages were new.
        read: How many archives were read.
        unchanged: How many archives had not changed, and so were not read.
        skipped: How many lines or values could not be read.
        damaged: The first of those, with their causes.
        ignored: The files that are in no known format.
    """

    added: int = 0
    read: int = 0
    unchanged: int = 0
    skipped: int = 0
    damaged: list[Damage] = field(default_factory=list)
    ignored: list[Damage] = field(default_factory=list)


class Index:
    """Writes an index. Searches and replays go on while it works, and see each commit whole or not at all.

    Args:
        path: The index's file, which is made if it is missing.
        machinery: The rules that decide who wrote each message.

    Raises:
        InputError: If the file is not an index, is in a newer format, or cannot be written.

    Example:
        >>> with Index(Path("index.db"), machinery) as index:
        ...     added = index.update({"logs/support": "support"}).added
    """

    def __init__(self, path: Path, machinery: Machinery) -> None:
        self.path = path
        self._database = IndexDatabase(path)
        try:
            self.use_machinery(machinery)
        except BaseException:
            self.disconnect()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._database.close()

    def disconnect(self) -> None:
        """Closes the file until it is next needed. Call this before looking through folders, which may hold it.

        On POSIX, opening and closing a file drops every lock that the process has on it, SQLite's included.
        """
        self._database.disconnect()

    def use_machinery(self, machinery: Machinery) -> None:
        """Uses these rules from now on. If others decided who wrote the stored messages, decides that again."""
        self._machinery = machinery
        with self._database.transaction() as connection:
            index_table.update_authors(connection, machinery)

    def agents(self) -> dict[str, int]:
        """Each agent's number of messages."""
        with self._database.connected() as connection:
            return dict(connection.execute("SELECT agent, count(*) FROM messages GROUP BY agent"))

    def update(
        self,
        roots: Roots,
        options: ReadOptions | None = None,
        progress: Callable[[str, int, int], None] | None = None,
    ) -> IndexUpdate:
        """Adds what is new in every archive under some paths.

        Args:
            roots: Each file, folder or URL, with the name of its agent or None.
            options: How to read the archives.
            progress: Called after each commit with a label, the bytes done and the bytes in all.
        """
        self.disconnect()
        found = find(roots, options)
        update = IndexUpdate(ignored=found.ignored)
        done, total = 0, sum(source.size for source in found.sources)
        for source in found.sources:
            for offset in self.update_from(source, roots, update):
                if progress:
                    progress("indexing", done + offset, total)
            done += source.size
        return update

    def update_from(self, source: Source, roots: Roots, update: IndexUpdate, *, growing: bool = False) -> Iterator[int]:
        """Adds what is new in one archive, as the result is iterated over.

        Args:
            source: The archive.
            roots: As for `update`. They name the archive's agent.
            update: The counts to add to.
            growing: The archive is still being written, so half a last line is not damage.

        Yields:
            After each commit, how many of the archive's bytes are done.
        """
        if os.path.isfile(source.path) and os.path.samefile(source.path, self.path):
            return
        stamp = bookmarks.current_stamp(source)
        with self._database.connected() as connection:
            stored = bookmarks.load(connection, source, roots)
        agent = named_agent(source, roots) or stored.agent
        if stamp and stamp == stored.stamp and agent == stored.agent:
            update.unchanged += 1
            return
        importer = _ArchiveImporter(self._database, self._machinery, source, stored, agent, update)
        update.read += 1
        yield from importer.add_whole_lines()
        yield from importer.add_rest(stamp, growing)


class _ArchiveImporter:
    """Reads one archive into the index, from its bookmark if that still holds, and otherwise from its start."""

    def __init__(
        self,
        database: IndexDatabase,
        machinery: Machinery,
        source: Source,
        stored: ArchiveBookmark,
        agent: str,
        update: IndexUpdate,
    ) -> None:
        self._database = database
        self._machinery = machinery
        self._source = replace(source, name=stored.name)
        self._update = update
        self._stored = stored
        self._renaming = agent != stored.agent
        self._bookmark = stored._replace(agent=agent)
        if self._renaming or not source.resumable or stored.checksum != bookmarks.checksum(source, stored.offset):
            self._bookmark = self._bookmark._replace(offset=0, line=1)

    def add_whole_lines(self) -> Iterator[int]:
        """Adds a resumable archive up to its last newline, and moves the bookmark with each commit."""
        source = self._source
        while source.resumable and self._bookmark.offset < source.size:
            start = self._bookmark.offset
            reading = Reading(source, start, start + _STEP_BYTES, self._bookmark.line, whole_lines=True)
            records = [record for batch in reading for record in batch]
            if reading.offset == start:
                return
            checksum = bookmarks.checksum(source, reading.offset)
            self._bookmark = self._bookmark._replace(
                stamp="", offset=reading.offset, line=reading.next_line, checksum=checksum
            )
            # The old bookmark stays until a renaming is complete, so that after a crash it starts again.
            self._commit(records, self._stored if self._renaming else self._bookmark)
            self._note_damage(reading.skipped, reading.damaged)
            yield reading.offset

    def add_rest(self, stamp: str, growing: bool) -> Iterator[int]:
        """Adds the whole of any other archive, or a last line without its newline, which is read again next time."""
        source = self._source
        reading = Reading(source, self._bookmark.offset, None, self._bookmark.line)
        half_written = growing and _lacks_last_newline(source.path)
        # Half a line of JSON does not parse, but half a line of plain text would pass for a message.
        must_wait = half_written and source.resumable and source.make_reader().text
        records: list[Record] = []
        size = 0
        for batch in () if must_wait else reading:
            records += batch
            size += sum(len(record.content) + _RECORD_OVERHEAD_BYTES for record in batch)
            if size > _STEP_BYTES:
                self._commit(records, self._stored._replace(stamp=""))
                records, size = [], 0
                yield min(reading.offset, source.size)
        self._commit(records, self._bookmark._replace(stamp=stamp))
        if half_written and reading.damaged:
            self._note_damage(reading.skipped - 1, reading.damaged[:-1])
        else:
            self._note_damage(reading.skipped, reading.damaged)
        yield source.size

    def _commit(self, records: list[Record], bookmark: ArchiveBookmark) -> None:
        with self._database.transaction() as connection:
            added = store_records(
                connection, records, self._machinery, agent=self._bookmark.agent, former_agent=self._stored.agent
            )
            bookmarks.save(connection, bookmark)
        self._update.added += added

    def _note_damage(self, skipped: int, damaged: list[Damage]) -> None:
        self._update.skipped += skipped
        self._update.damaged += damaged[: DAMAGE_KEPT - len(self._update.damaged)]


def _lacks_last_newline(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - 1))
        return file.read(1) != b"\n"
