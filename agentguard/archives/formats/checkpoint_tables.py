"""The tables of LangGraph's savers, whose shape differs by database, by saver and by version."""

from typing import Any, NamedTuple, Self

from agentguard.archives.formats.checkpoint_values import Serialised, channel_values, metadata_of
from agentguard.errors import InputError

_KEY_COLUMNS = {"thread_id", "checkpoint_ns", "checkpoint"}
_WRITE_COLUMNS = {"thread_id", "checkpoint_ns", "checkpoint_id", "task_id", "idx", "channel", "type"}
_BLOB_COLUMNS = {"thread_id", "checkpoint_ns", "channel", "type", "blob"}


class Checkpoint(NamedTuple):
    """One checkpoint of a thread.

    Attributes:
        id: A UUID. Ids sort by time.
        namespace: Empty in the main graph. In a subgraph, the path to it, such as `tools:<task>|agent:<task>`.
        parent: The id of the checkpoint before it.
        source: What made it: the caller's `input`, a step of the `loop`, or an `update` of the state by hand.
        step: Its number in the thread, if known.
    """

    id: str
    namespace: str
    parent: str | None
    source: str | None
    step: int | None


class ChannelWrite(NamedTuple):
    """One write in the step after a checkpoint. Only those to the wanted channel have their `value`."""

    checkpoint: str
    namespace: str
    channel: str
    value: Serialised


class _SaverLayout(NamedTuple):
    """The parts of the queries that differ."""

    mark: str  # For a parameter.
    id: str
    parent: str
    metadata: str
    writes: str | None  # The table, if writes are kept.
    write_data: str
    blobs: str | None  # How a checkpoint finds its channels' values, if they have a table of their own.


class SaverTables:
    """Queries one database's checkpoints. `in_sqlite` and `in_postgres` raise `InputError` for an unknown shape."""

    def __init__(self, connection: Any, shape: _SaverLayout) -> None:
        self._connection = connection
        self._shape = shape

    @classmethod
    def in_sqlite(cls, connection: Any, label: str) -> Self:
        """For the SQLite savers of Python and JavaScript, with or without their table of writes."""

        def columns(table: str) -> set[str]:
            return {name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (table,))}

        found = columns("checkpoints")
        _require(label, "checkpoints", found, _KEY_COLUMNS | {"checkpoint_id", "type"})
        if writes := columns("writes"):
            _require(label, "writes", writes, _WRITE_COLUMNS | {"value"})
        parent, metadata = _if_present("parent_checkpoint_id", found), _if_present("metadata", found)
        return cls(
            connection,
            _SaverLayout("?", "checkpoint_id", parent, metadata, "writes" if writes else None, "value", None),
        )

    @classmethod
    def in_postgres(cls, connection: Any, label: str) -> Self:
        """For the Postgres saver, and the shallow one, which keeps only each thread's latest checkpoint."""

        def columns(table: str) -> set[str]:
            query = "SELECT attname::text FROM pg_attribute WHERE attrelid = to_regclass(%s) AND attnum > 0"
            return {name for (name,) in connection.execute(query, (table,))}

        found, blobs = columns("checkpoints"), columns("checkpoint_blobs")
        if not found:
            raise InputError(
                f"{label}: this database has no LangGraph checkpoint tables. "
                "If they are in a schema of their own, end the URL with ?options=-csearch_path%3DSCHEMA"
            )
        _require(label, "checkpoints", found, _KEY_COLUMNS)
        _require(label, "checkpoint_blobs", blobs, _BLOB_COLUMNS)
        if writes := columns("checkpoint_writes"):
            _require(label, "checkpoint_writes", writes, _WRITE_COLUMNS | {"blob"})
        shape = _SaverLayout(
            mark="%s",
            id="checkpoint_id" if "checkpoint_id" in found else "checkpoint ->> 'id'",
            parent=_if_present("parent_checkpoint_id", found),
            metadata=_if_present("metadata", found),
            writes="checkpoint_writes" if writes else None,
            write_data="blob",
            blobs="b.version = checkpoint -> 'channel_versions' ->> b.channel" if "version" in blobs else "TRUE",
        )
        return cls(connection, shape)

    def threads(self) -> list[Any]:
        """The threads' ids, in order."""
        return sorted((row[0] for row in self._query("SELECT DISTINCT thread_id FROM checkpoints")), key=str)

    def checkpoints(self, thread: Any) -> list[Checkpoint]:
        """A thread's checkpoints, oldest first."""
        shape = self._shape
        query = (
            f"SELECT {shape.id}, checkpoint_ns, {shape.parent}, {shape.metadata} FROM checkpoints WHERE thread_id = ?"
        )
        checkpoints = []
        for id, namespace, parent, stored in self._query(query, thread):
            metadata = metadata_of(stored)
            source, step = metadata.get("source"), metadata.get("step")
            checkpoints.append(Checkpoint(str(id), namespace or "", parent and str(parent), source, step))
        return sorted(checkpoints, key=lambda checkpoint: (checkpoint.id, checkpoint.namespace))

    def writes(self, thread: Any, channel: str) -> list[ChannelWrite]:
        """A thread's writes to every channel, in order, with the values of one."""
        shape = self._shape
        if shape.writes is None:
            return []
        query = (
            f"SELECT checkpoint_id, checkpoint_ns, channel, type, CASE channel WHEN ? THEN {shape.write_data} END"
            f" FROM {shape.writes} WHERE thread_id = ? ORDER BY checkpoint_id, task_id, idx"
        )
        return [
            ChannelWrite(str(id), namespace or "", written_to, Serialised(encoding, data))
            for id, namespace, written_to, encoding, data in self._query(query, channel, thread)
        ]

    def state(self, thread: Any, checkpoint: Checkpoint, channel: str | None = None) -> dict[str, Any]:
        """What a checkpoint saved, by channel, as plain data. It may leave out all but the given one.

        Raises:
            ValueError: If a value is damaged, or stored in a way that is not read.
        """
        shape = self._shape
        where = f"thread_id = ? AND checkpoint_ns = ? AND {shape.id} = ?"
        key = (thread, checkpoint.namespace, checkpoint.id)
        if shape.blobs is None:
            rows = self._query(f"SELECT type, checkpoint FROM checkpoints WHERE {where}", *key)
            return next((channel_values(Serialised(*row)) for row in rows), {})
        query = (
            "SELECT b.channel, b.type, b.blob FROM checkpoints JOIN checkpoint_blobs b USING (thread_id, checkpoint_ns)"
            f" WHERE {where} AND {shape.blobs} AND b.channel = coalesce(?, b.channel)"
        )
        return {name: Serialised(*value).load() for name, *value in self._query(query, *key, channel)}

    def _query(self, query: str, *parameters: Any) -> Any:
        return self._connection.execute(query.replace("?", self._shape.mark), parameters)


def _if_present(column: str, found: set[str]) -> str:
    return column if column in found else "NULL"


def _require(label: str, table: str, found: set[str], needed: set[str]) -> None:
    if needed <= found:
        return
    cause = "the layout of LangGraph before 0.2" if "thread_ts" in found else "a layout that is not read"
    raise InputError(
        f"{label}: these checkpoints are in {cause}: the table {table} lacks {', '.join(sorted(needed - found))}. "
        "Save each thread's messages as JSON with your own saver, and read those."
    )
