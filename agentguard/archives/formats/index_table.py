"""The index's table of messages, laid out so that replay can read only the operator's.

A row of `messages` has a record's common fields as columns, and any others as JSON in `rest`. `seq` numbers the rows
in the order that they were added. `stripped` is an operator's text without the wrappers that machinery put around it,
or NULL if there were none. The table `about` holds the format's version and the hashes of the machinery rules.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
from msgspec.structs import replace

from agentguard.archives.base import identities
from agentguard.archives.formats.sqlite_files import open_for_queries
from agentguard.archives.sources import Source
from agentguard.events import Author, Message
from agentguard.messages import Record, author_of
from agentguard.support.versions import FORMAT, check_format

if TYPE_CHECKING:
    from agentguard.config.machinery import Machinery

TABLES = frozenset({"messages", "totals", "sessions", "about"})
COLUMNS = "role, content, id, session, time, rest"  # What `record_in` takes.

# Keeps `totals` and `sessions` up to date. Day -1 counts the messages that have no time.
_COUNT_NEW_MESSAGE = """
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
    # A covering index, so that the operator's texts lie together on disk.
    "CREATE INDEX IF NOT EXISTS operator ON messages (seq, author, stripped, content) WHERE author = 'operator'",
    "CREATE TABLE IF NOT EXISTS sessions (session TEXT PRIMARY KEY, first_reply INTEGER, replied REAL) WITHOUT ROWID",
    "CREATE INDEX IF NOT EXISTS first_replies ON sessions (first_reply)",
    """CREATE TABLE IF NOT EXISTS totals (
        day INTEGER, author TEXT, messages INTEGER, calls INTEGER, first REAL, last REAL, PRIMARY KEY (day, author))""",
    f"CREATE TRIGGER IF NOT EXISTS count_new AFTER INSERT ON messages BEGIN {_COUNT_NEW_MESSAGE} END",
    """CREATE TRIGGER IF NOT EXISTS count_calls AFTER UPDATE OF calls ON messages BEGIN
        UPDATE totals SET calls = calls + new.calls - old.calls
        WHERE day = coalesce(CAST(old.time / 86400 AS INTEGER), -1) AND author = old.author; END""",
    """CREATE TRIGGER IF NOT EXISTS count_gone AFTER DELETE ON messages BEGIN
        INSERT INTO about VALUES ('rules', 'totals are stale') ON CONFLICT DO NOTHING; END""",
)
# A reply that was indexed while it was being written grows later.
_INSERT_OR_EXTEND = """
    INSERT INTO messages (key, agent, author, role, session, id, time, calls, subagent, rest, content, stripped)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (key) DO UPDATE SET content = excluded.content, calls = excluded.calls, rest = excluded.rest
    WHERE author = 'assistant' AND excluded.author = 'assistant'
        AND (excluded.calls > calls OR length(excluded.content) > length(content))
"""
_RECOUNT = """
    INSERT INTO totals
    SELECT coalesce(CAST(time / 86400 AS INTEGER), -1), author, count(*), sum(calls), min(time), max(time)
    FROM messages GROUP BY 1, 2
"""
_OPERATOR_TEXTS = """
    SELECT seq, coalesce(stripped, content), iif(stripped IS NULL, NULL, content) FROM messages
    INDEXED BY operator WHERE author = 'operator' AND seq >= ? AND seq < ?
"""
_FIRST_REPLIES_AND_CHOSEN = f"""
    SELECT {COLUMNS}, author, stripped FROM messages WHERE seq IN (
        SELECT first_reply FROM sessions WHERE first_reply >= ? AND first_reply < ?
        UNION ALL SELECT value FROM json_each(?)
    ) ORDER BY seq
"""
_NO_END = 2**62
_BATCH_ROWS = 500
_EMPTY_REST = msgspec.json.encode(Record("", ""))
_decode_rest = msgspec.json.Decoder(Record).decode


class IndexedDay(NamedTuple):
    """How much one author wrote on one day.

    Attributes:
        day: Days since 1970, or -1 for the messages that have no time.
        author: Who wrote them.
        messages: How many messages.
        calls: How many tool calls those make.
        first: The earliest time among them, in epoch seconds.
        last: The latest.
    """

    day: int
    author: str
    messages: int
    calls: int
    first: float | None
    last: float | None


class Summary(msgspec.Struct):
    """What an index can tell without its messages being read.

    Attributes:
        end: A number above every message's `seq`.
        rules: The hashes of the machinery rules that decided the authors.
        sessions: How many sessions there are.
        totals: The counts for each day and author.
    """

    end: int
    rules: list[str]
    sessions: int
    totals: list[IndexedDay]


def create(connection: sqlite3.Connection) -> None:
    """Makes whichever tables are missing. Raises `InputError` if the index is in a newer format."""
    for statement in _SCHEMA:
        connection.execute(statement)
    _check_version(connection, "the index")
    connection.execute("INSERT OR IGNORE INTO about VALUES ('version', ?)", (FORMAT,))


def add(connection: sqlite3.Connection, records: Iterable[Record], agent: str, machinery: "Machinery") -> int:
    """Stores the records that are new, in the caller's transaction. Returns how many rows changed."""
    connection.execute("INSERT OR IGNORE INTO about VALUES ('rules', ?)", (machinery.hash,))
    rows = (_row(record, agent, machinery) for record in records)
    return connection.executemany(_INSERT_OR_EXTEND, rows).rowcount


def update_authors(connection: sqlite3.Connection, machinery: "Machinery") -> None:
    """Decides again who wrote each message, in the caller's transaction, unless these rules decided it before."""
    if set(machinery_hashes(connection)) <= {machinery.hash}:
        return
    changed = []
    query = f"SELECT {COLUMNS}, author, stripped, seq FROM messages WHERE role = 'user'"
    for row in connection.execute(query):
        old_author, old_stripped, seq = row[-3:]
        author, stripped = _author_and_stripped(record_in(row), machinery)
        if (author, stripped) != (old_author, old_stripped):
            changed.append((author, stripped, seq))
    connection.executemany("UPDATE messages SET author = ?, stripped = ? WHERE seq = ?", changed)
    connection.execute("DELETE FROM totals")
    connection.execute(_RECOUNT)
    connection.execute("DELETE FROM about WHERE name = 'rules'")
    connection.execute("INSERT INTO about VALUES ('rules', ?)", (machinery.hash,))


def machinery_hashes(connection: sqlite3.Connection) -> list[str]:
    """The hashes of the machinery rules that decided the stored authors."""
    return [value for (value,) in connection.execute("SELECT value FROM about WHERE name = 'rules'")]


def row_key(record: Record) -> int:
    """The `key` column of a record's row, which every copy of the message shares."""
    return identities([record])[0] - 2**63  # SQLite's integers are signed.


def record_in(row: tuple[Any, ...]) -> Record:
    """The record in a row that begins with `COLUMNS`."""
    rest = row[5]
    if rest is None:
        return Record(*row[:5])
    record = _decode_rest(rest)
    record.role, record.content, record.id, record.session, record.time = row[:5]
    return record


def summary(source: Source) -> Summary:
    """An index's totals, all as of one moment, though it may be growing."""
    with open_for_queries(source) as connection:
        connection.execute("BEGIN")
        _check_version(connection, source.label)
        return Summary(
            end=connection.execute("SELECT coalesce(max(seq), 0) + 1 FROM messages").fetchone()[0],
            rules=machinery_hashes(connection),
            sessions=connection.execute("SELECT count(*) FROM sessions").fetchone()[0],
            totals=[IndexedDay(*row) for row in connection.execute("SELECT * FROM totals")],
        )


def read(source: Source, start: int, end: int | None) -> Iterator[list[Record]]:
    """Batches of the records with `start <= seq < end`. With no `end`, up to the last."""
    with open_for_queries(source) as connection:
        _check_version(connection, source.label)
        query = f"SELECT {COLUMNS} FROM messages WHERE seq >= ? AND seq < ? ORDER BY seq"
        for rows in _batches(connection.execute(query, (start, end or _NO_END))):
            yield list(map(record_in, rows))


def read_operator(
    source: Source, start: int, end: int | None, wanted: Callable[[Message], bool] | None
) -> Iterator[list[tuple[Record, Author, str]]]:
    """Like `read`, but gives only the operator's messages and each session's first reply.

    Args:
        source: The index.
        start: The lowest `seq`.
        end: The `seq` to stop before, if any.
        wanted: Says which of the operator's messages to give, from their text alone. None gives them all.

    Yields:
        Batches of a record, its author, and its text without machinery's wrappers.
    """
    end = end or _NO_END
    with open_for_queries(source) as connection:
        chosen = [
            seq
            for rows in _batches(connection.execute(_OPERATOR_TEXTS, (start, end)))
            for seq, text, raw in rows
            if wanted is None or wanted(Message(author="operator", text=text, raw=raw))
        ]
        for rows in _batches(connection.execute(_FIRST_REPLIES_AND_CHOSEN, (start, end, str(chosen)))):
            yield list(map(_with_author_and_text, rows))


def _with_author_and_text(row: tuple[Any, ...]) -> tuple[Record, Author, str]:
    record = record_in(row)
    author, stripped = row[-2:]
    return record, author, stripped or record.content


def _row(record: Record, agent: str, machinery: "Machinery") -> tuple[Any, ...]:
    author, stripped = _author_and_stripped(record, machinery)
    return (
        row_key(record),
        agent,
        author,
        record.role,
        record.session,
        record.id,
        record.time,
        len(record.tool_calls),
        bool(record.subagent),
        _rest(record),
        record.content,
        stripped,
    )


def _author_and_stripped(record: Record, machinery: "Machinery") -> tuple[Author, str | None]:
    author, text = author_of(record, machinery)
    if author == "operator" and text != record.content:
        return author, text
    return author, None


def _rest(record: Record) -> bytes | None:
    """The fields that have no column, as JSON, or None if they all have their defaults."""
    plain = Record(**{name: getattr(record, name) for name in Record.__struct_fields__})  # It may be a subclass.
    rest = replace(plain, role="", content="", id="", session="", time=None, line=0, tool_calls=plain.tool_calls or ())
    data = msgspec.json.encode(rest)
    return None if data == _EMPTY_REST else data


def _check_version(connection: sqlite3.Connection, label: str) -> None:
    (version,) = connection.execute("SELECT max(value) FROM about WHERE name = 'version'").fetchone()
    if version is not None:
        check_format(version, label)


def _batches(cursor: sqlite3.Cursor) -> Iterator[list[Any]]:
    while rows := cursor.fetchmany(_BATCH_ROWS):
        yield rows
