"""The index's full-text table, `words`: what goes into it, and how any text becomes a query of it.

The table is SQLite's FTS5, and keeps no copy of the text. A row has a message's words, and a tag each for its agent,
author and session, so that FTS5 applies the filters too. `searched.upto` is the `seq` of the last message in it.
"""

import json
import re
import sqlite3
from collections.abc import Iterable

from agentguard.errors import InputError
from agentguard.events import leaves
from agentguard.support.versions import FORMAT, check_format

TOKENIZER = "porter unicode61 remove_diacritics 2"

# A rowid has the message's second in its high bits and its `seq` in the low ones. FTS5 walks rows in that order,
# so the newest matches come first without a sort, and a period is a range.
_SEQ_BITS = 30
_LAST_SECOND = 2 ** (63 - _SEQ_BITS) - 1
SEQ_MASK = 2**_SEQ_BITS - 1

# Thai, Japanese and Chinese put no space between words. With this zero-width space around each character,
# a character is indexed as a word, and a word is found as a phrase.
WORD_BREAK = "\u200b"
_UNSPACED = re.compile("[\u0e01-\u0e30\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]")

_AGENT_TAG, _AUTHOR_TAG, _SESSION_TAG = "g", "u", "s"


def _row_sql(message: str) -> str:
    """SQL for the rowid, text and tags of a row of `messages`, given what the statement calls that row."""
    second = f"min(CAST(coalesce({message}.time, 0) AS INTEGER), {_LAST_SECOND})"
    rowid = f"({second} << {_SEQ_BITS}) | {message}.seq"
    text = f"searchable({message}.content, {message}.rest)"
    return f"{rowid}, {text}, tags({message}.agent, {message}.author, {message}.session)"


_SCHEMA = (
    f"CREATE VIRTUAL TABLE words USING fts5(text, tags, content='', columnsize=0, tokenize='{TOKENIZER}')",
    "INSERT INTO words (words, rank) VALUES ('hashsize', 16777216)",
    "CREATE TABLE searched (format INTEGER, upto INTEGER)",
    f"INSERT INTO searched VALUES ({FORMAT}, 0)",
    f"""CREATE TRIGGER reword AFTER UPDATE ON messages WHEN old.seq <= (SELECT upto FROM searched) BEGIN
        INSERT INTO words (words, rowid, text, tags) VALUES ('delete', {_row_sql("old")});
        INSERT INTO words (rowid, text, tags) VALUES ({_row_sql("new")}); END""",
)


def create(connection: sqlite3.Connection) -> None:
    """Makes the table in a new index, which must already have `messages`."""
    for statement in _SCHEMA:
        connection.execute(statement)


def check_is_index(connection: sqlite3.Connection, label: object) -> None:
    """Raises `InputError`, naming `label`, unless the database is an index in a format that this release reads."""
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'searched'").fetchone():
        raise InputError(f"{label}: this is not an agentguard index")
    (version,) = connection.execute("SELECT format FROM searched").fetchone()
    check_format(version, label)


def register_functions(connection: sqlite3.Connection) -> None:
    """Gives a writer's connection the functions that the table's statements call."""
    connection.create_function("searchable", 2, searchable, deterministic=True)
    connection.create_function("tags", 3, _tags, deterministic=True)


def add_new_messages(connection: sqlite3.Connection) -> int:
    """Makes the messages that were stored since the last call searchable, and returns how many there were."""
    (before,) = connection.execute("SELECT upto FROM searched").fetchone()
    # One statement for all of them, because FTS5 writes a segment for each statement.
    new_rows = f"SELECT {_row_sql('messages')} FROM messages WHERE seq > ? ORDER BY 1"
    connection.execute(f"INSERT INTO words (rowid, text, tags) {new_rows}", (before,))
    (last,) = connection.execute("SELECT coalesce(max(seq), 0) FROM messages").fetchone()
    connection.execute("UPDATE searched SET upto = ?", (last,))
    return int(last - before)


def searchable(content: str, rest: bytes | None) -> str:
    """The text that is indexed for a message, given its `content` and `rest` columns: its words and its tool calls.

    FTS5 deletes a row by being given the same text again, so any change here makes a new format of the index.
    """
    if rest and b'"tool_calls"' in rest:
        for call in json.loads(rest).get("tool_calls", ()):
            values = (str(value) for _, value in leaves(call.get("args") or ""))
            content += "\n" + " ".join([call["name"], *values])
    return _with_word_breaks(content)


def phrases(text: str) -> list[str]:
    """Each word of a query, or run of words in double quotes, as an FTS5 string. So nothing in it is FTS5 syntax."""
    text = re.sub("[“”]", '"', text.encode(errors="replace").decode().replace("\0", " "))
    parts = (part.replace('"', " ") for part in re.findall(r'"[^"]*"|\S+', text))
    return list(dict.fromkeys(f'"{_with_word_breaks(part)}"' for part in parts if any(map(str.isalnum, part))))


def match_expression(
    text: str = "", agents: Iterable[str] = (), authors: Iterable[str] = (), sessions: Iterable[str] = ()
) -> str:
    """The FTS5 query for every phrase of the text, and for one value of each filter that has any. It may be empty."""
    conditions = []
    if wanted := phrases(text):
        conditions.append(f"text : ({' '.join(wanted)})")
    for kind, values in (_AGENT_TAG, agents), (_AUTHOR_TAG, authors), (_SESSION_TAG, sessions):
        if choices := " OR ".join(_tag(kind, value) for value in values):
            conditions.append(f"({choices})")
    return " AND ".join(conditions)


def rowid_range(since: float | None, until: float | None) -> tuple[int, int]:
    """The lowest and the highest rowid that a message of a period can have. The ends are epoch seconds, or None."""
    if until is None:
        until = _LAST_SECOND
    return _first_rowid(since or 0), _first_rowid(until) | SEQ_MASK


def _first_rowid(time: float) -> int:
    return int(min(max(time, 0), _LAST_SECOND)) << _SEQ_BITS


def _tags(agent: str, author: str, session: str) -> str:
    return f"{_tag(_AGENT_TAG, agent)} {_tag(_AUTHOR_TAG, author)} {_tag(_SESSION_TAG, session)}"


def _tag(kind: str, value: str) -> str:
    """One token that no real word equals and that the stemmer leaves alone."""
    return f"0{kind}{value.encode(errors='replace').hex()}0"


def _with_word_breaks(text: str) -> str:
    if text.isascii():
        return text
    return _UNSPACED.sub(f"{WORD_BREAK}\\g<0>{WORD_BREAK}", text)
