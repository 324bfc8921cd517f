"""The writer's connection to the index's file."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from agentguard.archives.formats import index_table
from agentguard.archives.index import bookmarks, full_text
from agentguard.errors import InputError

_PRAGMAS = ("journal_mode = WAL", "synchronous = NORMAL", "cache_size = -50000", "temp_store = MEMORY")


class CannotWrite(InputError):
    """The fault lies with the index, not with an archive."""


class IndexDatabase:
    """An index's file, which is made if it is missing, and opened whenever it is needed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)

    @contextmanager
    def connected(self) -> Iterator[sqlite3.Connection]:
        """The connection, outside a transaction. Any SQLite error becomes `CannotWrite`."""
        try:
            if self._connection is None:
                self._connection = _connect(self._path)
            yield self._connection
        except sqlite3.Error as error:
            raise CannotWrite(f"{self._path}: cannot update this index: {error}") from None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Like `connected`, but what is written is committed at the end, or not at all."""
        with self.connected() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def disconnect(self) -> None:
        """Closes the file until it is next needed."""
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def close(self) -> None:
        """Disconnects and, unless another process has it open, leaves one file that can be copied or made read-only."""
        with suppress(InputError), self.connected() as connection:
            connection.execute("PRAGMA busy_timeout = 0")
            connection.execute("PRAGMA journal_mode = DELETE")
        self.disconnect()


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=60, isolation_level=None)
    try:
        full_text.register_functions(connection)
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            _check_or_create_tables(connection, path)
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
    except BaseException:
        connection.close()
        raise
    return connection


def _check_or_create_tables(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        full_text.check_is_index(connection, path)
        index_table.create(connection)
        return
    index_table.create(connection)
    full_text.create(connection)
    bookmarks.create(connection)
    connection.execute("CREATE INDEX agents ON messages (agent)")
