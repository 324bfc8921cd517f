"""Keeps the vectors that a replay made, so that the next need not encode its messages again."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from agentguard.errors import InputError
from agentguard.semantic.encoders import DIMENSIONS
from agentguard.support.files import digest
from agentguard.support.private_files import create, keep_private, prepare_folder
from agentguard.support.versions import FORMAT, check_format

# `uses` says which sessions a vector came from, so that it can be forgotten with them.
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS uses (session TEXT, key TEXT, time REAL, PRIMARY KEY (session, key)) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
"""
_IS_WHOLE = f"typeof(vector) = 'blob' AND length(vector) = {2 * DIMENSIONS}"


def vector_key(encoder: str, text: str) -> str:
    """What a text's vector is kept under."""
    return digest(encoder, text)


class VectorCache:
    """A workspace's vectors, in one SQLite file. A vector gives away much of its text, so the file is private.

    Each method opens the file afresh, so the object is safe in any thread or forked process.

    Args:
        root: The workspace's folder.
    """

    def __init__(self, root: Path) -> None:
        self.path = root / "replay" / "vectors" / "cache.sqlite"

    def get(self, key: str) -> bytes | None:
        """The vector, or None if it is not there or the file cannot be read."""
        with suppress(InputError), self._opened("ro") as database:
            for (vector,) in database.execute(f"SELECT vector FROM vectors WHERE key = ? AND {_IS_WHOLE}", [key]):
                return bytes(vector)
        return None

    def note_uses(self, uses: Iterable[tuple[str, str, float]]) -> set[str]:
        """Records a session, a key and a time for each message, and returns the keys that have a vector already.

        The first time stays, or each replay of an archive without times would make its sessions young to `forget`.

        Raises:
            InputError: If the file is damaged, or of a later format.
            OSError: If it cannot be made.
        """
        keep_private(self.path.parent, ("/*",))
        create(self.path, prepare_folder(self.path.parent))
        with self._opened("rw") as database:
            database.executescript(_SCHEMA)
            database.executemany("INSERT OR IGNORE INTO uses VALUES (?, ?, ?)", uses)
            return {key for (key,) in database.execute(f"SELECT key FROM vectors WHERE {_IS_WHOLE}")}

    def add(self, vectors: Iterable[tuple[str, bytes]]) -> None:
        """Keeps each vector under its key, after `note_uses`. Raises `InputError` if it cannot."""
        with self._opened("rw") as database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", vectors)

    @contextmanager
    def _opened(self, mode: str) -> Iterator[sqlite3.Connection]:
        address = f"{self.path.absolute().as_uri()}?mode={mode}"
        try:
            with closing(sqlite3.connect(address, uri=True, timeout=60)) as database, database:
                check_format(database.execute("PRAGMA user_version").fetchone()[0] or FORMAT, self.path)
                yield database
        except sqlite3.Error as error:
            raise InputError(f"{self.path}: {error}. It is only a cache, so you may delete it.") from None
