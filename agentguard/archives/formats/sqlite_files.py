"""Opens somebody's SQLite file for reading, and leaves it and its folder as they were."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from agentguard.archives.sources import Source
from agentguard.errors import InputError

_JOURNAL_BYTE = 18  # In the file's header. It is 2 in WAL mode.


@contextmanager
def open_for_queries(source: Source) -> Iterator[sqlite3.Connection]:
    """A connection that cannot write. Any SQLite error while it is open becomes an `InputError`."""
    path = Path(source.path).resolve()
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode={_mode(path)}", uri=True, timeout=30)) as connection:
            connection.execute("PRAGMA query_only = ON")
            yield connection
    except sqlite3.Error as error:
        raise InputError(f"{source.label}: cannot read this database: {error}") from None


def _mode(path: Path) -> str:
    """On an idle database in WAL mode, "ro" leaves a -wal and a -shm file behind, or fails where it cannot."""
    if os.path.exists(f"{path}-wal") or not _is_in_wal_mode(path):
        return "ro"
    if os.access(path, os.W_OK) and os.access(path.parent, os.W_OK):
        return "rw"
    return "ro&immutable=1"


def _is_in_wal_mode(path: Path) -> bool:
    with open(path, "rb") as file:
        file.seek(_JOURNAL_BYTE)
        return file.read(1) == b"\x02"
