"""LangGraph's own checkpoints, read-only, from SQLite or Postgres.

The latest checkpoint lacks whatever was summarised away, and each one repeats the rest. So messages are taken from
the writes to the `messages` channel, and from a checkpoint's own state only where no write leads to it.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from agentguard.archives.formats.checkpoint_threads import Checkpoint, ThreadTranscript
from agentguard.archives.formats.checkpoint_values import Serialised
from agentguard.archives.formats.sqlite_files import open_for_queries
from agentguard.archives.sources import Source
from agentguard.errors import InputError
from agentguard.messages import Record

_CONNECT_SECONDS = 10


class _SaverQueries(NamedTuple):
    """The SQL for one saver's tables."""

    checkpoints: str  # A thread's checkpoints.
    writes: str  # A thread's writes to every channel, with the data only for `messages`.
    state: str  # What one checkpoint saved.


_SQLITE = _SaverQueries(
    "SELECT checkpoint_id, checkpoint_ns, parent_checkpoint_id FROM checkpoints WHERE thread_id = ?",
    "SELECT checkpoint_id, checkpoint_ns, channel = 'messages', type, CASE channel WHEN 'messages' THEN value END"
    " FROM writes WHERE thread_id = ? ORDER BY checkpoint_id, task_id, idx",
    "SELECT type, checkpoint FROM checkpoints WHERE thread_id = ? AND checkpoint_ns = ? AND checkpoint_id = ?",
)
_POSTGRES = _SaverQueries(
    "SELECT checkpoint_id, checkpoint_ns, parent_checkpoint_id FROM checkpoints WHERE thread_id = %s",
    "SELECT checkpoint_id, checkpoint_ns, channel = 'messages', type, CASE channel WHEN 'messages' THEN blob END"
    " FROM checkpoint_writes WHERE thread_id = %s ORDER BY checkpoint_id, task_id, idx",
    "SELECT b.type, b.blob FROM checkpoints c JOIN checkpoint_blobs b USING (thread_id, checkpoint_ns)"
    " WHERE thread_id = %s AND checkpoint_ns = %s AND checkpoint_id = %s"
    " AND b.channel = 'messages' AND b.version = c.checkpoint -> 'channel_versions' ->> 'messages'",
)


def is_url(path: str) -> bool:
    """Whether a path is a Postgres URL. It may name a driver, as in `postgresql+psycopg://`."""
    return bool(re.match(r"postgres(ql)?(\+\w+)?://", path))


def without_password(url: str) -> str:
    """The URL as it may be shown: without its password, or its query, which can hold one too."""
    return re.sub(r"(://[^:/@]*):.*@", r"\1@", url).partition("?")[0]


def sqlite_tables(source: Source) -> set[str]:
    """The names of the tables in a SQLite file."""
    with open_for_queries(source) as connection:
        return {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def read(source: Source, report: Callable[[int, str], None]) -> Iterator[Record]:
    """Every message once, a thread at a time. The thread's id is the session.

    Args:
        source: A SQLite file or a Postgres URL.
        report: Called with line 0 and the cause, for each value that cannot be read.

    Raises:
        InputError: If the database cannot be read.
    """
    if is_url(source.path):
        database, queries = _open_postgres(source), _POSTGRES
    else:
        database, queries = open_for_queries(source), _SQLITE
    with database as connection:
        threads = sorted(row[0] for row in connection.execute("SELECT DISTINCT thread_id FROM checkpoints"))
        for thread in threads:
            yield from _read_thread(connection, queries, thread, report)


def _read_thread(
    connection: Any, queries: _SaverQueries, thread: str, report: Callable[[int, str], None]
) -> list[Record]:
    checkpoints = [Checkpoint(*row) for row in connection.execute(queries.checkpoints, (thread,))]
    checkpoints.sort(key=lambda checkpoint: (checkpoint.id, checkpoint.namespace))
    writes = _message_writes(connection, queries, thread)
    with_writes = set(writes)
    transcript = ThreadTranscript(thread, checkpoints, report)
    for checkpoint in checkpoints:
        # No write leads here if history was pruned, or saved only as each run ended.
        if (checkpoint.parent, checkpoint.namespace) not in with_writes or transcript.awaits_ids:
            rows = connection.execute(queries.state, (thread, checkpoint.namespace, checkpoint.id))
            transcript.add_state(checkpoint, [Serialised(*row) for row in rows])
        transcript.add_writes(checkpoint, writes.pop((checkpoint.id, checkpoint.namespace), []))
    return transcript.finish()


def _message_writes(connection: Any, queries: _SaverQueries, thread: str) -> dict[tuple[str, str], list[Serialised]]:
    """By checkpoint id and namespace. The list is empty for a step that wrote only to other channels."""
    writes: dict[tuple[str, str], list[Serialised]] = {}
    for checkpoint_id, namespace, is_messages, encoding, data in connection.execute(queries.writes, (thread,)):
        values = writes.setdefault((checkpoint_id, namespace), [])
        if is_messages:
            values.append(Serialised(encoding, data))
    return writes


@contextmanager
def _open_postgres(source: Source) -> Iterator[Any]:
    try:
        import psycopg
    except ImportError:
        raise InputError("to read Postgres, run: pip install 'agentguard[postgres]'") from None
    url = re.sub(r"^(\w+)\+\w+", r"\1", source.path)  # psycopg takes no driver's name.
    options: dict[str, Any] = {}
    if "connect_timeout" not in url:
        options["connect_timeout"] = _CONNECT_SECONDS
    try:
        with psycopg.connect(url, **options) as connection:
            connection.read_only = True
            connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            yield connection
    except psycopg.errors.UndefinedTable:
        raise InputError(f"{source.label}: this database has no LangGraph checkpoint tables") from None
    except psycopg.ProgrammingError as error:  # Its message may quote the URL, password and all.
        cause = error.diag.message_primary or "this is not a valid Postgres URL"
        raise InputError(f"{source.label}: {cause}") from None
    except psycopg.Error as error:
        raise InputError(f"{source.label}: {str(error).splitlines()[0]}") from None
