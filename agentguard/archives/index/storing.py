"""Puts records into the index: each once, masked, and under the right agent."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from agentguard.archives.formats import index_table
from agentguard.archives.index import full_text
from agentguard.archives.index.masking import masked
from agentguard.config.machinery import Machinery
from agentguard.messages import Record
from agentguard.privacy import mask
from agentguard.support.files import digest


class _IndexedCopy(NamedTuple):
    seq: int
    agent: str
    content: str
    calls: int


def store_records(
    connection: sqlite3.Connection, records: Iterable[Record], machinery: Machinery, *, agent: str, former_agent: str
) -> int:
    """Stores one archive's records and makes them searchable.

    Args:
        connection: The index, in a transaction.
        records: Some of the archive's records, in order. They are masked in place.
        machinery: The rules that decide who wrote each.
        agent: The archive's agent. A record that names its own keeps that.
        former_agent: The archive's agent when it was last indexed. Stored records are moved from it to `agent`.

    Returns:
        How many messages were new.
    """
    for owner, group in groupby(_with_edits_apart(connection, records), lambda record: record.agent or agent):
        former_owner = former_agent if owner == agent else owner
        # Masking is the slow part, so it is spared for what is stored already.
        unstored = [record for record in group if not _reconcile(connection, record, owner, former_owner)]
        index_table.add(connection, map(masked, unstored), owner, machinery)
    return full_text.add_new_messages(connection)


def _with_edits_apart(connection: sqlite3.Connection, records: Iterable[Record]) -> Iterator[Record]:
    """An edited message keeps its id, so it gets a key of its own, unless its first wording was erased."""
    first_texts: dict[int, str] = {}
    for record in records:
        if record.role == "user" and not record.key:
            copy = _indexed_copy(connection, record)
            first = copy.content if copy else first_texts.setdefault(index_table.row_key(record), record.content)
            if first and first != record.content and mask(first) != (text := mask(record.content)):
                record.key = f"{record.session}\0{record.id}\0{digest(text)}"
        yield record


def _reconcile(connection: sqlite3.Connection, record: Record, agent: str, former_agent: str) -> bool:
    """Moves the record's stored copy, if any, to a renamed agent. Returns whether there is one that is up to date."""
    copy = _indexed_copy(connection, record)
    if copy and copy.agent not in (agent, former_agent) and not mask(record.content).startswith(copy.content):
        # Not a copy after all: two agents number their sessions and messages alike. So this gets a key of its own.
        record.key = f"{former_agent}\0{record.key or record.session}\0{record.id}"
        copy = _indexed_copy(connection, record)
    if copy is None:
        return False
    if copy.agent == former_agent and former_agent != agent:
        connection.execute("UPDATE messages SET agent = ? WHERE seq = ?", (agent, copy.seq))
    return copy.content == record.content and copy.calls == len(record.tool_calls)


def _indexed_copy(connection: sqlite3.Connection, record: Record) -> _IndexedCopy | None:
    query = "SELECT seq, agent, content, calls FROM messages WHERE key = ?"
    row = connection.execute(query, (index_table.row_key(record),)).fetchone()
    return _IndexedCopy(*row) if row else None
