"""LangGraph's own checkpoints, read-only, from SQLite or Postgres.

The latest checkpoint lacks whatever was summarised away, and each one repeats the rest. So messages are taken from
the writes to the `messages` channel, and from a checkpoint only where no write leads to it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec

from agentguard.archives.base import MISSHAPEN, cause_of, checked
from agentguard.archives.formats import index_table
from agentguard.archives.formats.messages import archived_record
from agentguard.archives.sources import Source
from agentguard.errors import InputError
from agentguard.messages import Record
from agentguard.messages.times import epoch

Query = Callable[..., Any]
_GREGORIAN_SECONDS = 12_219_292_800  # From the start of a UUID's clock to 1970.


class _Dialect(NamedTuple):
    checkpoints: str
    writes: str
    saved: str


_SQLITE = _Dialect(
    "SELECT checkpoint_id, checkpoint_ns, parent_checkpoint_id FROM checkpoints WHERE thread_id = ?",
    "SELECT checkpoint_id, checkpoint_ns, channel = 'messages', type, CASE channel WHEN 'messages' THEN value END"
    " FROM writes WHERE thread_id = ? ORDER BY checkpoint_id, task_id, idx",
    "SELECT type, checkpoint FROM checkpoints WHERE thread_id = ? AND checkpoint_ns = ? AND checkpoint_id = ?",
)
_POSTGRES = _Dialect(
    "SELECT checkpoint_id, checkpoint_ns, parent_checkpoint_id FROM checkpoints WHERE thread_id = %s",
    "SELECT checkpoint_id, checkpoint_ns, channel = 'messages', type, CASE channel WHEN 'messages' THEN blob END"
    " FROM checkpoint_writes WHERE thread_id = %s ORDER BY checkpoint_id, task_id, idx",
    "SELECT b.type, b.blob FROM checkpoints c JOIN checkpoint_blobs b USING (thread_id, checkpoint_ns)"
    " WHERE thread_id = %s AND checkpoint_ns = %s AND checkpoint_id = %s"
    " AND b.channel = 'messages' AND b.version = c.checkpoint -> 'channel_versions' ->> 'messages'",
)


def is_url(path: str) -> bool:
    return bool(re.match(r"postgres(ql)?(\+\w+)?://", path))


def without_password(url: str) -> str:
    return re.sub(r"(://[^:/@]*):.*@", r"\1@", url).partition("?")[0]


def sqlite_tables(source: Source) -> set[str]:
    with index_table.opened(source) as connection:
        return {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def read(source: Source, report: Callable[[int, str], None]) -> Iterator[Record]:
    url = is_url(source.path)
    with _postgres(source) if url else index_table.opened(source) as connection:
        threads = sorted(row[0] for row in connection.execute("SELECT DISTINCT thread_id FROM checkpoints"))
        for thread in threads:
            yield from _Thread(thread, report).read(connection.execute, _POSTGRES if url else _SQLITE)


@contextmanager
def _postgres(source: Source) -> Iterator[Any]:
    try:
        import psycopg
    except ImportError:
        raise InputError("to read Postgres, run: pip install 'agentguard[postgres]'") from None
    url = re.sub(r"^(\w+)\+\w+", r"\1", source.path)
    try:
        with psycopg.connect(url, **({} if "connect_timeout" in url else {"connect_timeout": 10})) as connection:  # type: ignore[arg-type]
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


class _Thread:
    def __init__(self, thread: str, report: Callable[[int, str], None]) -> None:
        self._thread = thread
        self._report = report
        self._records: list[Record] = []
        self._seen: set[str] = set()
        self._unnamed: dict[tuple[str, str, str], list[Record]] = defaultdict(list)
        self._numbers: Counter[str] = Counter()
        self._handed_down: list[Record] = []
        self._root_speaks = False
        self._ends: dict[str, str] = {}  # For each checkpoint, the next.

    def read(self, query: Query, dialect: _Dialect) -> list[Record]:
        steps = sorted(query(dialect.checkpoints, (self._thread,)), key=lambda step: step[:2])
        writes: dict[tuple[str, str], list[tuple[str, bytes]]] = {}
        for checkpoint, space, is_messages, kind, data in query(dialect.writes, (self._thread,)):
            writes.setdefault((checkpoint, space), []).extend([(kind, data)] if is_messages else [])
        wrote = set(writes)
        self._ends = {parent: checkpoint for checkpoint, _, parent in reversed(steps)}
        for checkpoint, space, parent in steps:
            # No write leads here if history was pruned, or saved only as each run ended.
            if (parent, space) not in wrote or self._unnamed:
                for kind, data in list(query(dialect.saved, (self._thread, space, checkpoint))):
                    self._take(checkpoint, space, kind, data, saved=True)
                self._unnamed.clear()
            for kind, data in writes.pop((checkpoint, space), ()):
                self._take(checkpoint, space, kind, data, saved=False)
        if self._root_speaks:  # Then a subgraph's new user text was written by its parent.
            for record in self._handed_down:
                record.machine = True
        return self._records

    def _take(self, checkpoint: str, space: str, kind: str, data: bytes, *, saved: bool) -> None:
        try:
            value = _load(kind, data)
            if saved and isinstance(value, dict) and "channel_values" in value:
                value = value["channel_values"].get("messages")
            messages = _messages(value)
        except MISSHAPEN as error:
            self._report(0, f"thread {self._thread}, checkpoint {checkpoint}: {cause_of(error, 'checkpoint')}")
            return
        for message in messages:
            try:
                if message.get("type") != "remove" and message.get("id") not in self._seen:
                    self._add(checked(archived_record(message)), checkpoint, space, saved)
            except MISSHAPEN as error:
                self._report(0, f"thread {self._thread}, checkpoint {checkpoint}: {cause_of(error, 'message')}")

    def _add(self, record: Record, checkpoint: str, space: str, saved: bool) -> None:
        mark = space, record.role, record.content
        if saved and not record.id:  # Nothing gives this graph's messages ids, so go by how often the text has come.
            self._numbers[f"{checkpoint}{mark}"] += 1
            if self._numbers[f"{checkpoint}{mark}"] <= self._numbers[str(mark)]:
                return
        if record.id:
            self._seen.add(record.id)
            if saved and self._unnamed.get(mark):  # It got its id only after it was written.
                self._unnamed[mark].pop(0).id = record.id
                return
        else:
            self._numbers[str(mark)] += 1
            record.id = f"{checkpoint}.{len(self._records)}"
            if not saved:
                self._unnamed[mark].append(record)
        record.session = self._thread
        if record.time is None:  # Input is there when its step begins; a reply or a result only when it ends.
            record.time = _time(
                checkpoint if saved or record.role == "user" else self._ends.get(checkpoint, checkpoint)
            )
        if any(part.partition(":")[0] == "tools" for part in space.split("|")):
            record.subagent = space
        elif record.role == "user" and space:
            self._handed_down.append(record)
        elif record.role == "user":
            self._root_speaks = True
        self._records.append(record)


def _time(checkpoint: str) -> float | None:
    """A checkpoint's id is a version 6 UUID, which begins with its time."""
    digits = checkpoint.replace("-", "")
    if not re.fullmatch(r"[0-9a-f]{12}6[0-9a-f]{19}", digits):
        return None
    return epoch(max(0, int(digits[:12] + digits[13:16], 16) / 1e7 - _GREGORIAN_SECONDS))


def _messages(value: Any) -> list[Any]:
    """A message update in any form that LangGraph takes."""
    if isinstance(value, dict) and "role" not in value and "content" not in value and "kwargs" not in value:
        value = value.get("__overwrite__", value.get("value", value))
    if not isinstance(value, list) or (len(value) == 2 and value[0] in ("user", "human", "assistant", "ai", "system")):
        value = [] if value is None else [value]
    return [
        {"role": "user", "content": each}
        if isinstance(each, str)
        else {"role": each[0], "content": each[1]}
        if isinstance(each, list)
        else each
        for each in value
    ]


def _load(kind: str, data: bytes) -> Any:
    if kind in ("null", "empty"):
        return None
    if kind not in ("msgpack", "json"):
        raise ValueError(f"it is stored as {kind}, which may be encrypted or hold code, and is not read")
    return _msgpack.decode(data) if kind == "msgpack" else msgspec.json.decode(data)


def _plain_data(code: int, data: memoryview) -> Any:
    """An object's fields. LangGraph's own loader would import and call whatever the data names."""
    if code == 6:  # An array of numbers.
        return None
    value = _msgpack.decode(data)
    if code == 8:
        raise ValueError("its messages are kept in a transcript table, which is not read")
    return value if code == 7 else value[2] if len(value) > 2 else None


_msgpack = msgspec.msgpack.Decoder(ext_hook=_plain_data)
