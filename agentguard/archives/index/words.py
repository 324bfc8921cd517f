"""The full-text table of the index: what goes into it, and how any text becomes a query of it."""

import json
import re
import sqlite3
from collections.abc import Iterable

from agentguard.errors import InputError
from agentguard.events import leaves

FORMAT = 1
TOKENIZER = "porter unicode61 remove_diacritics 2"

# A row's number is its second and then its `seq`. FTS5 walks rows in that order, so the newest matches come first
# without a sort, and a period is a range.
SEQ_BITS = 30
SEQ_MASK = 2**SEQ_BITS - 1
LAST_SECOND = 2 ** (63 - SEQ_BITS) - 1

# These scripts put no space between words, so each character is a word and a word is a phrase.
_UNSPACED = re.compile("[\u0e01-\u0e30\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]")
GAP = "\u200b"


def _columns(row: str) -> str:
    second = f"min(CAST(coalesce({row}.time, 0) AS INTEGER), {LAST_SECOND})"
    text = f"searchable({row}.content, {row}.rest)"
    return f"({second} << {SEQ_BITS}) | {row}.seq, {text}, tags({row}.agent, {row}.author, {row}.session)"


_SCHEMA = (
    f"CREATE VIRTUAL TABLE words USING fts5(text, tags, content='', columnsize=0, tokenize='{TOKENIZER}')",
    "INSERT INTO words (words, rank) VALUES ('hashsize', 16777216)",
    "CREATE TABLE searched (format INTEGER, upto INTEGER)",
    f"INSERT INTO searched VALUES ({FORMAT}, 0)",
    f"""CREATE TRIGGER reword AFTER UPDATE ON messages WHEN old.seq <= (SELECT upto FROM searched) BEGIN
        INSERT INTO words (words, rowid, text, tags) VALUES ('delete', {_columns("old")});
        INSERT INTO words (rowid, text, tags) VALUES ({_columns("new")}); END""",
)


def create(connection: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        connection.execute(statement)


def check(connection: sqlite3.Connection, label: object) -> None:
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'searched'").fetchone():
        raise InputError(f"{label}: this is not an agentguard index")
    (found,) = connection.execute("SELECT format FROM searched").fetchone()
    if found != FORMAT:
        raise InputError(f"{label} is in format {found}; that needs a newer agentguard")


def prepare(connection: sqlite3.Connection) -> None:
    """Gives a writer's connection the functions that the table's statements call."""
    connection.create_function("searchable", 2, searchable, deterministic=True)
    connection.create_function("tags", 3, lambda *values: " ".join(_tags(*values)), deterministic=True)


def catch_up(connection: sqlite3.Connection) -> None:
    """Takes in the new messages. One statement, because FTS5 writes a segment for each."""
    new = "FROM messages WHERE seq > (SELECT upto FROM searched)"
    connection.execute(f"INSERT INTO words (rowid, text, tags) SELECT {_columns('messages')} {new} ORDER BY 1")
    connection.execute("UPDATE searched SET upto = (SELECT coalesce(max(seq), 0) FROM messages)")


def searchable(content: str, rest: bytes | None) -> str:
    """A message's text and its tool calls. Changing this changes FORMAT: a row is deleted by its words."""
    for call in json.loads(rest).get("tool_calls", ()) if rest and b'"tool_calls"' in rest else ():
        content += "\n" + " ".join([call["name"], *(str(value) for _, value in leaves(call.get("args") or ""))])
    return _spaced(content)


def phrases(query: str) -> list[str]:
    """Each word, or run of words in double quotes, as an FTS5 string. Nothing in a query is an operator."""
    query = re.sub("[“”]", '"', query.encode(errors="replace").decode().replace("\0", " "))
    parts = (part.replace('"', " ") for part in re.findall(r'"[^"]*"|\S+', query))
    return list(dict.fromkeys(f'"{_spaced(part)}"' for part in parts if any(map(str.isalnum, part))))


def expression(wanted: list[str], agents: Iterable[str], authors: Iterable[str], sessions: Iterable[str]) -> str:
    """Every phrase, and one value of each filter that has any."""
    parts = [f"text : ({' '.join(wanted)})"] if wanted else []
    for kind, values in zip("gus", (agents, authors, sessions), strict=True):
        if choices := " OR ".join(_tag(kind, value) for value in values):
            parts.append(f"({choices})")
    return " AND ".join(parts)


def _tags(agent: str, author: str, session: str) -> Iterable[str]:
    return map(_tag, "gus", (agent, author, session))


def _tag(kind: str, value: str) -> str:
    """One token that no real word equals and that the stemmer leaves alone."""
    return f"0{kind}{value.encode(errors='replace').hex()}0"


def _spaced(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(f"{GAP}\\g<0>{GAP}", text)
