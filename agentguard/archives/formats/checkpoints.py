"""LangGraph's own checkpoints, read-only, from SQLite or Postgres.

The latest checkpoint lacks whatever was summarised away, and each one repeats the rest. So messages are taken from
the writes to their channel, and from a checkpoint's own state only where no write leads to it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from agentguard.archives.base import SHAPE_ERRORS, cause_of
from agentguard.archives.formats.checkpoint_tables import ChannelWrite, Checkpoint, SaverTables
from agentguard.archives.formats.checkpoint_threads import ThreadTranscript
from agentguard.archives.formats.checkpoint_values import channel_of_messages
from agentguard.archives.formats.sqlite_files import open_for_queries
from agentguard.archives.sources import Source
from agentguard.errors import InputError
from agentguard.messages import Record
from agentguard.messages.quoting import quoted

_CONNECT_SECONDS = 10
_USUAL_CHANNEL = "messages"
# After one of these, the step's other writes may never have been saved.
_STOPS = frozenset({"__interrupt__", "__resume__", "__error__"})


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
        database, find_tables = _open_postgres(source), SaverTables.in_postgres
    else:
        database, find_tables = open_for_queries(source), SaverTables.in_sqlite
    with database as connection:
        tables = find_tables(connection, source.label)
        for thread in tables.threads():
            yield from _read_thread(tables, thread, report)


def _read_thread(tables: SaverTables, thread: Any, report: Callable[[int, str], None]) -> list[Record]:
    """A graph may keep its messages under any name. Only if the usual one has none are the others looked at."""
    checkpoints = tables.checkpoints(thread)
    transcript = _read_channel(tables, thread, checkpoints, _USUAL_CHANNEL, report)
    if transcript.is_empty:
        try:
            main_graph = [checkpoint for checkpoint in checkpoints if not checkpoint.namespace]
            state = tables.state(thread, (main_graph or checkpoints)[-1])
        except SHAPE_ERRORS as error:
            report(0, f"thread {thread}: {cause_of(error, 'checkpoint')}")
            return []
        if channel := channel_of_messages(state):
            transcript = _read_channel(tables, thread, checkpoints, channel, report)
        elif _USUAL_CHANNEL not in state and "__start__" not in state:
            report(0, f"thread {thread} has no list of messages among its channels: {quoted(sorted(state))}")
    return transcript.finish()


def _read_channel(
    tables: SaverTables, thread: Any, checkpoints: list[Checkpoint], channel: str, report: Callable[[int, str], None]
) -> ThreadTranscript:
    writes: dict[tuple[str | None, str], list[ChannelWrite]] = defaultdict(list)
    for write in tables.writes(thread, channel):
        writes[write.checkpoint, write.namespace].append(write)
    steps: dict[str | None, int | None] = {checkpoint.id: checkpoint.step for checkpoint in checkpoints}
    transcript = ThreadTranscript(str(thread), checkpoints, report)
    for checkpoint in checkpoints:
        leading_here = writes[checkpoint.parent, checkpoint.namespace]
        if transcript.awaits_ids or not _is_all_that_happened(leading_here, steps.get(checkpoint.parent), checkpoint):
            transcript.add_state(checkpoint, partial(tables.state, thread, checkpoint, channel), channel)
        following = writes[checkpoint.id, checkpoint.namespace]
        transcript.add_writes(checkpoint, [write.value for write in following if write.channel == channel])
    return transcript


def _is_all_that_happened(writes: list[ChannelWrite], parent_step: int | None, checkpoint: Checkpoint) -> bool:
    """Whether its parent's writes explain a checkpoint. Not if history was pruned, or saved only as each run ended."""
    is_next_step = isinstance(parent_step, int) and checkpoint.step == parent_step + 1
    return is_next_step and bool(writes) and _STOPS.isdisjoint(write.channel for write in writes)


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
    except psycopg.ProgrammingError as error:  # Its message may quote the URL, password and all.
        cause = error.diag.message_primary or "this is not a valid Postgres URL"
        raise InputError(f"{source.label}: {cause}") from None
    except psycopg.Error as error:
        raise InputError(f"{source.label}: {str(error).splitlines()[0]}") from None
