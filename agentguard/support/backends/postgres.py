"""Opens LangGraph's store in the Postgres database that a URL names."""

import time
import weakref
from os import getpid
from typing import Any

import psycopg
from langgraph.store.postgres import PostgresStore
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row

_DEFAULTS = {"connect_timeout": 2, "tcp_user_timeout": 10_000, "application_name": "agentguard"}
_SETUP_LOCK = int.from_bytes(b"agentgrd")


def connect(url: str) -> PostgresStore:
    """A store with a connection of its own, which closes with it. Its table is made if the database lacks it."""
    options: dict[str, Any] = _DEFAULTS | conninfo_to_dict(url)
    # No prepared statements, which a pooler such as PgBouncer may not keep.
    connection = psycopg.connect(**options, autocommit=True, prepare_threshold=None, row_factory=dict_row)
    store = PostgresStore(connection)
    weakref.finalize(store, _close, connection, getpid())
    try:
        store.get(("agentguard",), "", refresh_ttl=False)
    except (psycopg.errors.UndefinedTable, psycopg.errors.UndefinedColumn):
        # Replicas start together. Waiting for the lock inside a query would deadlock with the index that setup builds.
        while not connection.execute("SELECT 1 WHERE pg_try_advisory_lock(%s)", [_SETUP_LOCK]).fetchone():
            time.sleep(0.05)
        store.setup()
        connection.execute("SELECT pg_advisory_unlock(%s)", [_SETUP_LOCK])
    return store


def _close(connection: psycopg.Connection[Any], opened_by: int) -> None:
    if getpid() == opened_by:  # In a forked worker, this would end the parent's session.
        connection.close()
