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
from agentguard.archives.index import words
from agentguard.archives.sources import Source
from agentguard.errors import InputError, suggest
from agentguard.events import AUTHORS, to_iso

_EXCERPT_CHARS = 240
_NAMES = """WITH RECURSIVE names(name) AS (
    SELECT min(agent) FROM messages
    UNION ALL SELECT (SELECT min(agent) FROM messages WHERE agent > name) FROM names WHERE name IS NOT NULL)
    SELECT name FROM names WHERE name IS NOT NULL"""


@dataclass(frozen=True)
class Query:
    """Every word must be there. With no text, the filters alone decide. `since <= time < until`."""

    text: str = ""
    agents: Sequence[str] = ()
    authors: Sequence[str] = ()
    sessions: Sequence[str] = ()
    since: float | None = None
    until: float | None = None

    @property
    def wordless(self) -> bool:
        """True for text such as `???`, in which there is nothing to look up."""
        return bool(self.text.strip()) and not words.phrases(self.text)


def search(
    path: Path, query: Query, limit: int | None = None, *, archive_order: bool = False
) -> Iterator[dict[str, Any]]:
    """The newest matches, newest first, as lines of a native archive that also name the agent and the author."""
    with _opened(path) as connection:
        _check_names("author", query.authors, AUTHORS)
        _check_names("agent", query.agents, [name for (name,) in connection.execute(_NAMES)] if query.agents else ())
        if query.wordless:
            return
        match = words.expression(words.phrases(query.text), query.agents, query.authors, query.sessions)
        values = {
            "match": match or words.expression([], (), AUTHORS, ()),
            "low": _second(query.since or 0) << words.SEQ_BITS,
            "high": _second(words.LAST_SECOND if query.until is None else query.until) << words.SEQ_BITS
            | words.SEQ_MASK,
            "since": query.since,
            "until": query.until,
            "limit": -1 if limit is None else min(limit, words.SEQ_MASK),
        }
        newest = f"""FROM words CROSS JOIN messages ON seq = words.rowid & {words.SEQ_MASK}
            WHERE words MATCH :match AND words.rowid BETWEEN :low AND :high
            AND (:since IS NULL OR time >= :since) AND (:until IS NULL OR time < :until)
            ORDER BY words.rowid DESC LIMIT :limit"""
        rows = f"FROM messages WHERE seq IN (SELECT seq {newest}) ORDER BY seq" if archive_order else newest
        yield from map(_canonical, connection.execute(f"SELECT {index_table.COLUMNS}, agent, author {rows}", values))


def decided_by(path: Path) -> set[str]:
    """The hashes of the machinery rules that gave the index its authors."""
    with _opened(path) as connection:
        return {value for (value,) in connection.execute("SELECT value FROM about WHERE name = 'rules'")}


def has_untimed(path: Path) -> bool:
    with _opened(path) as connection:
        return bool(connection.execute("SELECT 1 FROM totals WHERE day = -1").fetchone())


def excerpt(message: dict[str, Any], text: str) -> list[str]:
    """One line around the match. The pieces at odd positions are the words that matched."""
    whole = words.searchable(message["content"], msgspec.json.encode({"tool_calls": message.get("tool_calls", ())}))
    whole = " ".join(re.sub("[\0\x02\x03]", " ", whole).split())
    if wanted := words.phrases(text):
        # The index keeps no text of its own, so a table of one row finds the same stems.
        with closing(sqlite3.connect(":memory:")) as scratch:
            scratch.execute(f"CREATE VIRTUAL TABLE one USING fts5(text, tokenize='{words.TOKENIZER}')")
            scratch.execute("INSERT INTO one VALUES (?)", (whole,))
            (marked,) = scratch.execute(
                "SELECT highlight(one, 0, char(2), char(3)) FROM one WHERE one MATCH ?", (" ".join(wanted),)
            ).fetchone() or (whole,)
        whole = marked
    whole = whole.replace(words.GAP, "")
    start = max(0, whole.find("\x02") - _EXCERPT_CHARS // 3)
    end = start + _EXCERPT_CHARS
    return re.split("[\x02\x03]", "…" * (start > 0) + whole[start:end] + "…" * (end < len(whole)))


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file() or not path.stat().st_size:
        raise InputError(f"{path}: there is no index yet. Make one with: agentguard index PATH")
    with index_table.opened(Source(str(path), str(path.absolute()))) as connection:
        words.check(connection, path)
        yield connection


def _check_names(kind: str, given: Sequence[str], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"there is no {kind} {name!r}. {suggest(name, known)}")


def _second(time: float) -> int:
    return int(min(max(time, 0), words.LAST_SECOND))


def _canonical(row: tuple[Any, ...]) -> dict[str, Any]:
    fields = msgspec.to_builtins(index_table.record(row))
    for private in ("key", "line", "agent", "time"):
        fields.pop(private, None)
    time = None if row[4] is None else to_iso(row[4])
    return {"v": 1, "agent": row[-2], "session": row[3], "id": row[2], "time": time, "author": row[-1], **fields}
