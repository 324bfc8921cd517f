"""Opens LangGraph's store in the Postgres database that a URL names."""

import threading
import time
import weakref
from functools import cached_property
from os import getpid
from typing import Any

import msgspec
import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row, tuple_row

_DEFAULTS = {"connect_timeout": 2, "tcp_user_timeout": 10_000, "application_name": "agentguard"}
_SETUP_LOCK = int.from_bytes(b"agentgrd")
_SELECT = "SELECT prefix, key, value::text, updated_at FROM store WHERE "


class _StoreRow(msgspec.Struct):
    """The fields of LangGraph's `Item` that we read."""

    namespace: tuple[str, ...]
    key: str
    value: Any
    updated_at: Any


class UrlStore:
    """A `PostgresStore` with a connection of its own, which closes with it. Its table is made if it is missing.

    Plain reads go straight to that table, because importing LangGraph takes as long as listing 10,000 sessions.
    """

    def __init__(self, url: str) -> None:
        options: dict[str, Any] = _DEFAULTS | conninfo_to_dict(url)
        # No prepared statements, which a pooler such as PgBouncer may not keep.
        self._connection = psycopg.connect(**options, autocommit=True, prepare_threshold=None, row_factory=dict_row)
        self._lock = threading.Lock()
        weakref.finalize(self, _close, self._connection, getpid())
        try:
            self._connection.execute("SELECT ttl_minutes FROM store LIMIT 0")  # The last column that setup adds.
        except (psycopg.errors.UndefinedTable, psycopg.errors.UndefinedColumn):
            self._set_up()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._store, name)

    def get(self, namespace: tuple[str, ...], key: str, **options: Any) -> _StoreRow | None:
        """The item with this key, if there is one."""
        return next(iter(self._select("prefix = %s AND key = %s", ".".join(namespace), key)), None)

    def search(self, namespace: tuple[str, ...], *, limit: int, offset: int, **options: Any) -> Any:
        """A page of the items in a namespace or under it. There may be others, whose names are much the same."""
        if options.get("filter"):
            return self._store.search(namespace, limit=limit, offset=offset, **options)
        page = "prefix LIKE %s ORDER BY prefix, key LIMIT %s OFFSET %s"
        return self._select(page, ".".join(namespace) + "%", limit, offset)

    @cached_property
    def _store(self) -> Any:
        from langgraph.store.postgres import PostgresStore

        store = PostgresStore(self._connection)
        store.lock = self._lock  # It puts the connection in pipeline mode, which no read may meet.
        return store

    def _select(self, condition: str, *values: object) -> list[_StoreRow]:
        with self._lock, self._connection.cursor(row_factory=tuple_row) as cursor:
            rows = cursor.execute(_SELECT + condition, values).fetchall()
        return [
            _StoreRow(tuple(prefix.split(".")), key, msgspec.json.decode(value), at) for prefix, key, value, at in rows
        ]

    def _set_up(self) -> None:
        # Replicas start together. Waiting for the lock inside a query would deadlock with the index that setup builds.
        while not self._connection.execute("SELECT 1 WHERE pg_try_advisory_lock(%s)", [_SETUP_LOCK]).fetchone():
            time.sleep(0.05)
        self._store.setup()
        self._connection.execute("SELECT pg_advisory_unlock(%s)", [_SETUP_LOCK])


def _close(connection: psycopg.Connection[Any], opened_by: int) -> None:
    if getpid() == opened_by:  # In a forked worker, this would end the parent's session.
        connection.close()
