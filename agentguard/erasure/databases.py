"""The places that are SQLite files: the search index, cached vectors, and the threads of `agentguard chat`."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from agentguard.archives.index import full_text
from agentguard.errors import InputError

_AMONG = "IN (SELECT value FROM json_each(?))"
_HAS_WORDS = "(content != '' OR rest IS NOT NULL)"
_UUID_EPOCH_SECONDS = 12_219_292_800  # A checkpoint's id begins with its time, in tenths of a microsecond since 1582.


class IndexedMessages:
    """The `Place` of the search index. Each row stays, empty, so that indexing its archive again restores nothing."""

    name = "index"

    def __init__(self, path: Path) -> None:
        self._path = path

    def times(self) -> list[tuple[str, float]]:
        """Each session's latest message."""
        query = f"SELECT session, max(time) FROM messages WHERE time IS NOT NULL AND {_HAS_WORDS} GROUP BY session"
        return _rows(self._path, query)

    def words(self, sessions: frozenset[str]) -> list[str]:
        """The operator's messages."""
        query = f"SELECT coalesce(stripped, content) FROM messages WHERE author = 'operator' AND session {_AMONG}"
        return [text for (text,) in _rows(self._path, query, _listed(sessions))]

    def erase(self, sessions: frozenset[str]) -> int:
        """Empties their rows. The index's own trigger takes the words out of its full-text table."""
        theirs, ids = f"WHERE session {_AMONG}", [_listed(sessions)]
        if not _rows(self._path, f"SELECT 1 FROM messages {theirs} AND {_HAS_WORDS} LIMIT 1", *ids):
            return 0
        emptied = "role = 'system', author = 'machine', content = '', stripped = NULL, rest = NULL, calls = 0"
        with _erasing(self._path) as connection:
            full_text.check_is_index(connection, self._path)
            full_text.register_functions(connection)
            count = connection.execute(f"UPDATE messages SET {emptied} {theirs}", ids).rowcount
            connection.execute(f"UPDATE sessions SET first_reply = NULL, replied = NULL {theirs}", ids)
            connection.execute("INSERT OR IGNORE INTO about VALUES ('rules', 'totals are stale')")
            connection.execute("INSERT INTO words (words) VALUES ('optimize')")  # Until then they are only marked.
        return count


class CachedVectors:
    """The `Place` of the vectors that replay keeps for learned triggers."""

    name = "vectors"

    def __init__(self, path: Path) -> None:
        self._path = path

    def times(self) -> list[tuple[str, float]]:
        """Each session's latest message, or if it gives no time, when it was first replayed."""
        with suppress(InputError):
            return _rows(self._path, "SELECT session, max(time) FROM uses GROUP BY session")
        return []

    def words(self, sessions: frozenset[str]) -> list[str]:
        """None are kept."""
        return []

    def erase(self, sessions: frozenset[str]) -> int:
        """Deletes the vectors of their messages, also where another session said the same.

        A cache that cannot be read or changed is deleted whole.
        """
        try:
            return self._delete_rows(sessions)
        except InputError:
            self._path.unlink(missing_ok=True)
            return 0

    def _delete_rows(self, sessions: frozenset[str]) -> int:
        theirs, ids = f"FROM uses WHERE session {_AMONG}", [_listed(sessions)]
        if not _rows(self._path, f"SELECT 1 {theirs} LIMIT 1", *ids):
            return 0
        with _erasing(self._path) as connection:
            connection.execute(f"DELETE FROM vectors WHERE key IN (SELECT key {theirs})", ids)
            return connection.execute(f"DELETE {theirs}", ids).rowcount


class ChatThreads:
    """The `Place` of the checkpoints that `agentguard chat` keeps, where we are the host."""

    name = "chat"

    def __init__(self, path: Path) -> None:
        self._path = path

    def times(self) -> Iterator[tuple[str, float]]:
        """Each thread's latest checkpoint."""
        for thread, id in _rows(self._path, "SELECT thread_id, max(checkpoint_id) FROM checkpoints GROUP BY 1"):
            digits = id.replace("-", "")
            yield thread, int(digits[:12] + digits[13:16], 16) / 10**7 - _UUID_EPOCH_SECONDS

    def words(self, sessions: frozenset[str]) -> list[str]:
        """None are read: the saved session and the fires have those that the guards acted on."""
        return []

    def erase(self, sessions: frozenset[str]) -> int:
        """Deletes their threads."""
        theirs, ids = f"WHERE thread_id {_AMONG}", [_listed(sessions)]
        if not _rows(self._path, f"SELECT 1 FROM checkpoints {theirs} LIMIT 1", *ids):
            return 0
        with _erasing(self._path) as connection:
            connection.execute(f"DELETE FROM writes {theirs}", ids)
            return connection.execute(f"DELETE FROM checkpoints {theirs}", ids).rowcount


def _listed(sessions: frozenset[str]) -> str:
    return json.dumps(sorted(sessions))


def _rows(path: Path, query: str, *values: str) -> list[Any]:
    if not path.is_file():
        return []
    with _connected(path) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            return []
        return connection.execute(query, values).fetchall()


@contextmanager
def _erasing(path: Path) -> Iterator[sqlite3.Connection]:
    """A transaction, after which the old bytes are in neither the file's free pages nor its write-ahead log."""
    with _connected(path) as connection:
        with connection:
            yield connection
        connection.execute("VACUUM")
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            yield connection
    except sqlite3.Error as error:
        raise InputError(f"{path}: {error}") from None
