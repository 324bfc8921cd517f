"""How far each archive has been indexed, kept in the index's `files` table."""

import os
import sqlite3
from typing import NamedTuple

from agentguard.archives.index.agents import Roots, default_agent, named_agent, storable_path
from agentguard.archives.sources import Source
from agentguard.support.files import digest, sha256, stamp

_HASHED_BYTES = 1_024
_SCHEMA = (
    "CREATE TABLE files (place TEXT PRIMARY KEY, agent, name, head, stamp, offset, line, mark)",
    "CREATE INDEX file_names ON files (name)",
)


class ArchiveBookmark(NamedTuple):
    """How far one archive has been read. The fields are the table's columns, in order.

    Attributes:
        location: Its real path, with any member of a ZIP, or its URL without the password.
        agent: The agent that it belongs to.
        name: Its `Source.name`. This is kept, because the ids of messages that have none are made from it.
        first_line_hash: Tells a copy of an archive from another archive with the same name.
        stamp: Its `current_stamp` when it was read to its end, and empty until then.
        offset: The byte at which to go on.
        line: The number of the line that starts there.
        checksum: Its `checksum` up to that byte.
    """

    location: str
    agent: str
    name: str
    first_line_hash: str
    stamp: str = ""
    offset: int = 0
    line: int = 1
    checksum: str = ""


def create(connection: sqlite3.Connection) -> None:
    """Makes the table in a new index."""
    for statement in _SCHEMA:
        connection.execute(statement)


def load(connection: sqlite3.Connection, source: Source, roots: Roots) -> ArchiveBookmark:
    """An archive's stored bookmark or, if it is new to the index, one at its start."""
    location = _location(source)
    if row := connection.execute("SELECT * FROM files WHERE place = ?", (location,)).fetchone():
        return ArchiveBookmark(*row)
    name, first_line_hash = source.name, _first_line_hash(source)
    if connection.execute("SELECT 1 FROM files WHERE name = ? AND head != ?", (name, first_line_hash)).fetchone():
        name += f"~{digest(location)[:6]}"
    agent = named_agent(source, roots) or default_agent(source, roots)
    return ArchiveBookmark(location, agent, name, first_line_hash)


def save(connection: sqlite3.Connection, bookmark: ArchiveBookmark) -> None:
    """Stores a bookmark, in the caller's transaction."""
    connection.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", bookmark)


def current_stamp(source: Source) -> str:
    """Changes when the file does, or the options for reading it. Empty for a database server, which has none."""
    if not os.path.isfile(source.path):
        return ""
    return digest(stamp(source.path), stamp(f"{source.path}-wal"), source.options)


def checksum(source: Source, offset: int) -> str:
    """A hash of both ends of the file's first `offset` bytes. It tells a file that grew from one that was replaced."""
    size = min(offset, _HASHED_BYTES)
    with open(source.path, "rb") as file:
        start = file.read(size)
        file.seek(offset - size)
        return sha256(start + file.read(size))


def _location(source: Source) -> str:
    location = source.label
    if os.path.isfile(source.path):
        location = storable_path(os.path.realpath(source.path))
    if source.member:
        location += f"/{source.member}"
    return location


def _first_line_hash(source: Source) -> str:
    if not os.path.isfile(source.path):
        return ""
    with source.open() as file:
        return sha256(file.readline(_HASHED_BYTES))
