"""The index's table of messages, laid out so that replay reads only the operator's."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from agentguard.archives.base import identities
from agentguard.archives.sources import Source
from agentguard.errors import InputError
from agentguard.events import Author, Message
from agentguard.messages import Record, author_of

if TYPE_CHECKING:
    from agentguard.config.machinery import Machinery

VERSION = 1
TABLES = frozenset({"messages", "totals", "sessions", "about"})
COLUMNS = "role, content, id, session, time, rest"  # What `record` takes.

_COUNT = """
    INSERT INTO totals
    VALUES (coalesce(CAST(new.time / 86400 AS INTEGER), -1), new.author, 1, new.calls, new.time, new.time)
    ON CONFLICT DO UPDATE SET messages = messages + 1, calls = calls + new.calls,
        first = min(first, new.time), last = max(last, new.time);
    INSERT INTO sessions (session) VALUES (new.session) ON CONFLICT DO NOTHING;
    UPDATE sessions SET first_reply = new.seq, replied = new.time
    WHERE new.author = 'assistant' AND NOT new.subagent AND session = new.session
        AND (first_reply IS NULL OR new.time < replied);
"""
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS about (name TEXT, value, PRIMARY KEY (name, value))",
    """CREATE TABLE IF NOT EXISTS messages (
        seq INTEGER PRIMARY KEY, key INTEGER NOT NULL UNIQUE, agent TEXT, author TEXT, role TEXT,
        session TEXT, id TEXT, time REAL, calls INTEGER, subagent INTEGER, rest BLOB, content TEXT, stripped TEXT)""",
    # A second copy of the operator's words, side by side on disk.
    "CREATE INDEX IF NOT EXISTS operator ON messages (seq, author, stripped, content) WHERE author = 'operator'",
    "CREATE TABLE IF NOT EXISTS sessions (session TEXT PRIMARY KEY, first_reply INTEGER, replied REAL) WITHOUT ROWID",
    "CREATE INDEX IF NOT EXISTS first_replies ON sessions (first_reply)",
    """CREATE TABLE IF NOT EXISTS totals (
        day INTEGER, author TEXT, messages INTEGER, calls INTEGER, first REAL, last REAL, PRIMARY KEY (day, author))""",
    f"CREATE TRIGGER IF NOT EXISTS count_new AFTER INSERT ON messages BEGIN {_COUNT} END",
    """CREATE TRIGGER IF NOT EXISTS count_calls AFTER UPDATE OF calls ON messages BEGIN
        UPDATE totals SET calls = calls + new.calls - old.calls
        WHERE day = coalesce(CAST(old.time / 86400 AS INTEGER), -1) AND author = old.author; END""",
    """CREATE TRIGGER IF NOT EXISTS count_gone AFTER DELETE ON messages BEGIN
        INSERT INTO about VALUES ('rules', 'totals are stale') ON CONFLICT DO NOTHING; END""",
)
# A reply that was indexed while it was being written grows later.
_ADD = """
    INSERT INTO messages (key, agent, author, role, session, id, time, calls, subagent, rest, content, stripped)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (key) DO UPDATE SET content = excluded.content, calls = excluded.calls, rest = excluded.rest
    WHERE author = 'assistant' AND excluded.author = 'assistant'
        AND (excluded.calls > calls OR length(excluded.content) > length(content))
"""
_decode = msgspec.json.Decoder(Record).decode
_BARE = msgspec.json.encode(Record("", ""))


def create(connection: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        connection.execute(statement)
    _check_version(connection, "the index")
    connection.execute("INSERT OR IGNORE INTO about VALUES ('version', ?)", (VERSION,))


def add(connection: sqlite3.Connection, records: Iterable[Record], agent: str, machinery: "Machinery") -> int:
    """Stores the records that are new, in the caller's transaction. Returns how many rows changed."""
    connection.execute("INSERT OR IGNORE INTO about VALUES ('rules', ?)", (machinery.hash,))
    rows = (_row(each, agent, *author_of(each, machinery)) for each in records)
    return connection.executemany(_ADD, rows).rowcount


def _row(each: Record, agent: str, author: str, text: str) -> tuple[Any, ...]:
    fields = {name: getattr(each, name) for name in Record.__struct_fields__}  # A reader may give a subclass.
    rest = replace(Record(**fields), role="", content="", id="", session="", time=None, line=0)
    data = msgspec.json.encode(replace(rest, tool_calls=rest.tool_calls or ()))
    key = identities([each])[0] - 2**63  # SQLite's integers are signed.
    known = key, agent, author, each.role, each.session, each.id, each.time, len(each.tool_calls)
    stripped = text if author == "operator" and text != each.content else None
    return *known, bool(each.subagent), None if data == _BARE else data, each.content, stripped


def record(row: tuple[Any, ...]) -> Record:
    """The record in a row of `COLUMNS`."""
    if row[5] is None:
        return Record(*row[:5])
    found = _decode(row[5])
    found.role, found.content, found.id, found.session, found.time = row[:5]
    return found


@contextmanager
def opened(source: Source) -> Iterator[sqlite3.Connection]:
    """Any SQLite file, for queries only."""
    path = Path(source.path).resolve()
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode={_mode(path)}", uri=True, timeout=30)) as connection:
            connection.execute("PRAGMA query_only = ON")
            yield connection
    except sqlite3.Error as error:
        raise InputError(f"{source.label}: cannot read this database: {error}") from None


def _mode(path: Path) -> str:
    """On an idle database in WAL mode, "ro" leaves a -wal and a -shm file behind, or fails where it cannot."""
    if os.path.exists(f"{path}-wal"):
        return "ro"
    with open(path, "rb") as file:
        if file.read(19)[18:] != b"\x02":  # The header's mark of WAL mode.
            return "ro"
    return "rw" if os.access(path, os.W_OK) and os.access(path.parent, os.W_OK) else "ro&immutable=1"


def _check_version(connection: sqlite3.Connection, label: str) -> None:
    (version,) = connection.execute("SELECT max(value) FROM about WHERE name = 'version'").fetchone()
    if version not in (None, VERSION):
        raise InputError(f"{label} is in format {version}; that needs a newer agentguard")


class Summary(msgspec.Struct):
    end: int  # Above every message's `seq`.
    rules: list[str]  # The hashes of the machinery rules that gave the authors.
    sessions: int
    totals: list[tuple[int, str, int, int, float | None, float | None]]  # Day, author, messages, calls, first, last.


def summary(source: Source) -> Summary:
    with opened(source) as connection:
        connection.execute("BEGIN")  # One view, though the index may be growing.
        _check_version(connection, source.label)
        return Summary(
            connection.execute("SELECT coalesce(max(seq), 0) + 1 FROM messages").fetchone()[0],
            [value for (value,) in connection.execute("SELECT value FROM about WHERE name = 'rules'")],
            connection.execute("SELECT count(*) FROM sessions").fetchone()[0],
            connection.execute("SELECT * FROM totals").fetchall(),
        )


def read(source: Source, start: int, end: int | None) -> Iterator[list[Record]]:
    with opened(source) as connection:
        _check_version(connection, source.label)
        query = f"SELECT {COLUMNS} FROM messages WHERE seq >= ? AND seq < ? ORDER BY seq"
        for rows in _batches(connection.execute(query, (start, end or 2**62))):
            yield list(map(record, rows))


def read_operator(
    source: Source, start: int, end: int | None, wanted: Callable[[Message], bool] | None
) -> Iterator[list[tuple[Record, Author, str]]]:
    """The operator's messages that are wanted, and each session's first reply, with their authors and bare text."""
    span = start, end or 2**62
    with opened(source) as connection:
        words = connection.execute(
            "SELECT seq, coalesce(stripped, content), iif(stripped IS NULL, NULL, content) FROM messages"
            " INDEXED BY operator WHERE author = 'operator' AND seq >= ? AND seq < ?",
            span,
        )
        chosen = [
            seq
            for rows in _batches(words)
            for seq, text, raw in rows
            if wanted is None or wanted(Message(author="operator", text=text, raw=raw))
        ]
        query = f"""
            SELECT {COLUMNS}, author, stripped FROM messages WHERE seq IN (
                SELECT first_reply FROM sessions WHERE first_reply >= ? AND first_reply < ?
                UNION ALL SELECT value FROM json_each(?)
            ) ORDER BY seq"""
        for rows in _batches(connection.execute(query, (*span, str(chosen)))):
            yield [(record(row), row[6], row[7] or row[1]) for row in rows]


def _batches(cursor: sqlite3.Cursor) -> Iterator[list[Any]]:
    while rows := cursor.fetchmany(500):
        yield rows
