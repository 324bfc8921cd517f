"""Finds messages in an index."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from agentguard.archives.formats import index_table
from agentguard.archives.formats.sqlite_files import open_for_queries
from agentguard.archives.index import full_text
from agentguard.archives.sources import Source
from agentguard.errors import InputError, suggest
from agentguard.events import AUTHORS, to_iso

_EXCERPT_CHARS = 240
_MATCH_START, _MATCH_END = "\x02", "\x03"
# Steps from one name to the next, where SELECT DISTINCT would visit every message.
_AGENT_NAMES = """WITH RECURSIVE names(name) AS (
    SELECT min(agent) FROM messages
    UNION ALL SELECT (SELECT min(agent) FROM messages WHERE agent > name) FROM names WHERE name IS NOT NULL)
    SELECT name FROM names WHERE name IS NOT NULL"""
_NEWEST_MATCHES = f"""FROM words CROSS JOIN messages ON seq = words.rowid & {full_text.SEQ_MASK}
    WHERE words MATCH :match AND words.rowid BETWEEN :low AND :high
    AND (:since IS NULL OR time >= :since) AND (:until IS NULL OR time < :until)
    ORDER BY words.rowid DESC LIMIT :limit"""
_IN_ARCHIVE_ORDER = f"FROM messages WHERE seq IN (SELECT seq {_NEWEST_MATCHES}) ORDER BY seq"


@dataclass(frozen=True)
class Query:
    """What to look for. Whatever is left empty rules nothing out.

    Attributes:
        text: Words that must all be there. Those in double quotes must be next to each other.
        agents: The message must be from one of these agents' archives.
        authors: It must be by one of these: `operator`, `assistant`, `tool` or `machine`.
        sessions: It must be in one of these sessions.
        since: Its time must be this or later, in epoch seconds.
        until: Its time must be before this.
    """

    text: str = ""
    agents: Sequence[str] = ()
    authors: Sequence[str] = ()
    sessions: Sequence[str] = ()
    since: float | None = None
    until: float | None = None

    @property
    def wordless(self) -> bool:
        """True for text such as `???`, in which there is nothing to look up."""
        return bool(self.text.strip()) and not full_text.phrases(self.text)


def search(
    path: Path, query: Query, limit: int | None = None, *, archive_order: bool = False
) -> Iterator[dict[str, Any]]:
    """The messages that match a query, newest first.

    Args:
        path: The index.
        query: What to look for.
        limit: Give only this many of the newest.
        archive_order: Give the same messages in the order of their archives instead.

    Yields:
        Lines of a native archive, as dictionaries, that also name the agent and the author.

    Raises:
        InputError: If there is no index at `path`, or the query names an unknown agent or author.
    """
    with _open_index(path) as connection:
        _check_names("author", query.authors, AUTHORS)
        if query.agents:
            _check_names("agent", query.agents, [name for (name,) in connection.execute(_AGENT_NAMES)])
        if query.wordless:
            return
        rows = _IN_ARCHIVE_ORDER if archive_order else _NEWEST_MATCHES
        statement = f"SELECT {index_table.COLUMNS}, agent, author {rows}"
        yield from map(_native_line, connection.execute(statement, _parameters(query, limit)))


def has_stale_authors(path: Path, machinery_hash: str) -> bool:
    """Whether other machinery rules than those with this hash decided who wrote any message in an index."""
    with _open_index(path) as connection:
        return any(stored != machinery_hash for stored in index_table.machinery_hashes(connection))


def has_untimed(path: Path) -> bool:
    """Whether any message in an index has no time."""
    with _open_index(path) as connection:
        return bool(connection.execute("SELECT 1 FROM totals WHERE day = -1").fetchone())


def excerpt(message: dict[str, Any], text: str) -> list[str]:
    """One line of a message, around the first word that matched.

    Args:
        message: One of the results of `search`.
        text: The query's text.

    Returns:
        The line in pieces. Those at odd positions are the words that matched.
    """
    calls = msgspec.json.encode({"tool_calls": message.get("tool_calls", ())})
    line = full_text.searchable(message["content"], calls)
    line = " ".join(re.sub(f"[\0{_MATCH_START}{_MATCH_END}]", " ", line).split())
    line = _highlighted(line, full_text.phrases(text)).replace(full_text.WORD_BREAK, "")
    start = max(0, line.find(_MATCH_START) - _EXCERPT_CHARS // 3)
    end = start + _EXCERPT_CHARS
    shown = line[start:end]
    if start > 0:
        shown = f"…{shown}"
    if end < len(line):
        shown = f"{shown}…"
    return re.split(f"[{_MATCH_START}{_MATCH_END}]", shown)


def _highlighted(line: str, phrases: list[str]) -> str:
    """The index keeps no text for FTS5 to highlight, so a table of one row finds the same stems."""
    if not phrases:
        return line
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.execute(f"CREATE VIRTUAL TABLE one USING fts5(text, tokenize='{full_text.TOKENIZER}')")
        scratch.execute("INSERT INTO one VALUES (?)", (line,))
        statement = "SELECT highlight(one, 0, ?, ?) FROM one WHERE one MATCH ?"
        row = scratch.execute(statement, (_MATCH_START, _MATCH_END, " ".join(phrases))).fetchone()
    return str(row[0]) if row else line


@contextmanager
def _open_index(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file() or not path.stat().st_size:
        raise InputError(f"{path}: there is no index yet. Make one with: agentguard index PATH")
    with open_for_queries(Source(str(path), str(path.absolute()))) as connection:
        full_text.check_is_index(connection, path)
        yield connection


def _check_names(kind: str, given: Sequence[str], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"there is no {kind} {name!r}. {suggest(name, known)}")


def _parameters(query: Query, limit: int | None) -> dict[str, Any]:
    match = full_text.match_expression(query.text, query.agents, query.authors, query.sessions)
    low, high = full_text.rowid_range(query.since, query.until)
    return {
        "match": match or full_text.match_expression(authors=AUTHORS),  # FTS5 has no query for everything.
        "low": low,
        "high": high,
        "since": query.since,
        "until": query.until,
        "limit": -1 if limit is None else min(limit, full_text.SEQ_MASK),
    }


def _native_line(row: tuple[Any, ...]) -> dict[str, Any]:
    record = index_table.record_in(row)
    agent, author = row[-2:]
    fields = msgspec.to_builtins(record)
    for name in ("key", "line", "agent", "time"):
        fields.pop(name, None)
    time = None if record.time is None else to_iso(record.time)
    return {
        "v": 1,
        "agent": agent,
        "session": record.session,
        "id": record.id,
        "time": time,
        "author": author,
        **fields,
    }
