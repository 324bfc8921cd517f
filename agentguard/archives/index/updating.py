"""Keeps one searchable copy of many archives, with credentials masked."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

from agentguard.archives.base import Damage, identities
from agentguard.archives.finding import find
from agentguard.archives.formats import index_table
from agentguard.archives.index import words
from agentguard.archives.index.masking import masked
from agentguard.archives.reading import DAMAGE_KEPT, Reading
from agentguard.archives.sources import ReadOptions, Source
from agentguard.config.machinery import Machinery
from agentguard.errors import InputError
from agentguard.messages import Record, author_of
from agentguard.privacy import mask
from agentguard.support.files import digest, sha256, stamp

# Each file, folder or URL, with the name of its agent if one was given.
Roots: TypeAlias = Mapping[str, str | None]
Progress: TypeAlias = Callable[[str, int, int], None]

_STEP_BYTES = 8 * 2**20  # About this much is committed at a time, so a crash costs no more.
_MARK_BYTES = 1_024
_PRODUCTS = frozenset({"claude-code", "codex", "openclaw", "chatgpt", "claude-ai", "open-webui"})
_SCHEMA = (
    "CREATE TABLE files (place TEXT PRIMARY KEY, agent, name, head, stamp, offset, line, mark)",
    "CREATE INDEX file_names ON files (name)",
    "CREATE INDEX agents ON messages (agent)",
)


class CannotWrite(InputError):
    """The fault lies with the index, not with an archive."""


class _File(NamedTuple):
    """How far one archive has been read."""

    place: str
    agent: str
    name: str  # Kept, because the ids of messages that have none are made from it.
    head: str
    stamp: str = ""  # Empty until it has been read to its end.
    offset: int = 0
    line: int = 1
    mark: str = ""  # Tells a file that grew from one that was replaced.


@dataclass
class Update:
    added: int = 0
    read: int = 0  # Files.
    unchanged: int = 0
    skipped: int = 0
    damaged: list[Damage] = field(default_factory=list)
    ignored: list[Damage] = field(default_factory=list)


class Index:
    """The writer. Searches and replays go on while it works, and see each step whole or not at all."""

    def __init__(self, path: Path, machinery: Machinery) -> None:
        self.path = path
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
        try:
            self.use(machinery)
        except BaseException:
            self.release()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        # At rest it is one file, which can be copied or put on a read-only disk.
        with suppress(sqlite3.Error, InputError):
            self._db.execute("PRAGMA busy_timeout = 0")
            self._db.execute("PRAGMA journal_mode = DELETE")
        self.release()

    def release(self) -> None:
        """Closes the file until it is next needed. Call this before looking through folders, which may hold it.

        On POSIX, opening and closing a file drops every lock that the process has on it, SQLite's included.
        """
        if connection := vars(self).pop("_db", None):
            connection.close()

    def update(self, roots: Roots, options: ReadOptions | None = None, progress: Progress | None = None) -> Update:
        """Reads what is new under these paths."""
        self.release()
        found = find(roots, options)
        update = Update(ignored=found.ignored)
        done, total = 0, sum(source.size for source in found.sources)
        for source in found.sources:
            for offset in self.take(source, roots, update):
                if progress:
                    progress("indexing", done + offset, total)
            done += source.size
        return update

    def take(self, source: Source, roots: Roots, update: Update, *, growing: bool = False) -> Iterator[int]:
        """Reads what is new in one archive, and yields its offset after each step that was committed."""
        on_disk = os.path.isfile(source.path)
        if on_disk and os.path.samefile(source.path, self.path):
            return
        now = digest(stamp(source.path), stamp(f"{source.path}-wal"), source.options) if on_disk else ""
        before = self._known(source, roots)
        file = before._replace(agent=_named_agent(source, roots) or before.agent)
        if now and file.stamp == now and file.agent == before.agent:
            update.unchanged += 1
            return
        if not (source.resumable and file.agent == before.agent and file.mark == _mark(source, file.offset)):
            file = file._replace(offset=0, line=1)
        source = replace(source, name=file.name)
        update.read += 1

        while source.resumable and file.offset < source.size:
            reading = Reading(source, file.offset, file.offset + _STEP_BYTES, file.line, whole_lines=True)
            records = [record for batch in reading for record in batch]
            if reading.offset == file.offset:
                break
            offset = reading.offset
            file = file._replace(stamp="", offset=offset, line=reading.next_line, mark=_mark(source, offset))
            # Until a renaming is complete, the file is on record as it was.
            self._commit(records, file.agent, before, file if file.agent == before.agent else before, update)
            _note_damage(update, reading)
            yield offset

        # The whole of any other archive, or a last line without its newline. That line is read again next time.
        reading = Reading(source, file.offset, None, file.line)
        unfinished = growing and on_disk and not _ends_a_line(source.path)
        records, size = [], 0
        for batch in () if unfinished and source.resumable and source.make_reader().text else reading:
            records += batch
            size += sum(len(record.content) + 500 for record in batch)
            if size > _STEP_BYTES:
                self._commit(records, file.agent, before, before._replace(stamp=""), update)
                records, size = [], 0
                yield min(reading.offset, source.size)
        self._commit(records, file.agent, before, file._replace(stamp=now), update)
        if unfinished and reading.damaged:
            reading.damaged.pop()
            reading.skipped -= 1
        _note_damage(update, reading)
        yield source.size

    def use(self, machinery: Machinery) -> None:
        """Decides again who wrote each message, if the rules are not those that decided before."""
        self._machinery = machinery
        with self._transaction():
            rules = {value for (value,) in self._db.execute("SELECT value FROM about WHERE name = 'rules'")}
            if rules <= {machinery.hash}:
                return
            changed = []
            query = f"SELECT {index_table.COLUMNS}, author, stripped, seq FROM messages WHERE role = 'user'"
            for row in self._db.execute(query):
                author, text = author_of(record := index_table.record(row), machinery)
                now = author, text if author == "operator" and text != record.content else None
                if now != row[-3:-1]:
                    changed.append((*now, row[-1]))
            self._db.executemany("UPDATE messages SET author = ?, stripped = ? WHERE seq = ?", changed)
            self._db.execute("DELETE FROM totals")
            self._db.execute(
                """INSERT INTO totals SELECT coalesce(CAST(time / 86400 AS INTEGER), -1), author,
                count(*), sum(calls), min(time), max(time) FROM messages GROUP BY 1, 2"""
            )
            self._db.execute("DELETE FROM about WHERE name = 'rules'")
            self._db.execute("INSERT INTO about VALUES ('rules', ?)", (machinery.hash,))

    def agents(self) -> dict[str, int]:
        """Each agent's number of messages."""
        with self._faults():
            return dict(self._db.execute("SELECT agent, count(*) FROM messages GROUP BY agent"))

    @cached_property
    def _db(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=60, isolation_level=None)
        try:
            _set_up(connection, self.path)
        except BaseException:
            connection.close()
            raise
        return connection

    def _known(self, source: Source, roots: Roots) -> _File:
        on_disk = os.path.isfile(source.path)
        place = _text(os.path.realpath(source.path)) if on_disk else source.label
        place += f"/{source.member}" if source.member else ""
        with self._faults():
            if row := self._db.execute("SELECT * FROM files WHERE place = ?", (place,)).fetchone():
                return _File(*row)
            head = ""
            if on_disk:
                with source.open() as file:
                    head = sha256(file.readline(_MARK_BYTES))
            taken = self._db.execute("SELECT 1 FROM files WHERE name = ? AND head != ?", (source.name, head)).fetchone()
        agent = _named_agent(source, roots) or _default_agent(source, roots)
        return _File(place, agent, f"{source.name}~{digest(place)[:6]}" if taken else source.name, head)

    def _commit(self, records: list[Record], agent: str, before: _File, file: _File, update: Update) -> None:
        with self._transaction():
            (start,) = self._db.execute("SELECT upto FROM searched").fetchone()
            for name, run in groupby(records, lambda record: record.agent or agent):
                former = before.agent if name == agent else name
                index_table.add(self._db, map(masked, self._unseen(list(run), name, former)), name, self._machinery)
            words.catch_up(self._db)
            self._db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", file)
            (end,) = self._db.execute("SELECT upto FROM searched").fetchone()
        update.added += end - start

    def _unseen(self, records: list[Record], agent: str, former: str) -> list[Record]:
        """Leaves out what is stored already, which spares masking it again."""
        unseen = []
        for record in records:
            stored = self._stored(record)
            if stored and stored[1] not in (agent, former) and not mask(record.content).startswith(stored[2]):
                # Not a copy: two agents number their sessions and messages alike.
                record.key = f"{former}\0{record.key or record.session}\0{record.id}"
                stored = self._stored(record)
            if stored and stored[1] == former != agent:
                self._db.execute("UPDATE messages SET agent = ? WHERE seq = ?", (agent, stored[0]))
            if not stored or stored[2:] != (record.content, len(record.tool_calls)):
                unseen.append(record)
        return unseen

    def _stored(self, record: Record) -> Any:
        query = "SELECT seq, agent, content, calls FROM messages WHERE key = ?"
        return self._db.execute(query, (identities([record])[0] - 2**63,)).fetchone()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._faults(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise CannotWrite(f"{self.path}: cannot update this index: {error}") from None


def _set_up(connection: sqlite3.Connection, path: Path) -> None:
    words.prepare(connection)
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            words.check(connection, path)
            index_table.create(connection)
        else:
            index_table.create(connection)
            words.create(connection)
            for statement in _SCHEMA:
                connection.execute(statement)
    for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "cache_size = -50000", "temp_store = MEMORY"):
        connection.execute(f"PRAGMA {pragma}")


def _note_damage(update: Update, reading: Reading) -> None:
    update.skipped += reading.skipped
    update.damaged += reading.damaged[: DAMAGE_KEPT - len(update.damaged)]


def _mark(source: Source, offset: int) -> str:
    with open(source.path, "rb") as file:
        start = file.read(min(offset, _MARK_BYTES))
        file.seek(max(0, offset - _MARK_BYTES))
        return sha256(start + file.read(min(offset, _MARK_BYTES)))


def _ends_a_line(path: str) -> bool:
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - 1))
        return file.read(1) == b"\n"


def _text(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")


def _absolute(root: str) -> str:
    return root if "://" in root else os.path.abspath(os.path.expanduser(root))


def _named_agent(source: Source, roots: Roots) -> str | None:
    """The name given to the nearest path that holds this archive."""
    named = {_absolute(root): name for root, name in roots.items() if name}
    return next((named[place] for place in (source.path, *map(str, Path(source.path).parents)) if place in named), None)


def _default_agent(source: Source, roots: Roots) -> str:
    if not os.path.isfile(source.path):
        return source.label.rpartition("/")[2].partition("?")[0] or source.format
    path = Path(_text(source.path))
    if persona := re.search(r"/agents/([^/]+)/sessions/", path.as_posix()):  # OpenClaw's layout.
        return persona[1]
    if source.format in _PRODUCTS:
        return source.format
    alone = source.path in map(_absolute, roots)
    return (path.name.partition(".")[0] if alone else path.parent.name) or source.format
