"""What SQL statements do, and to which tables. Dialects differ too much for more than keywords to be read."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from agentguard.effects.effect import Effect, doing
from agentguard.language.stems import wordset

_NOT_CODE = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|'([^']*)'?", re.DOTALL)
_TOKEN = re.compile(r"[\w.$]+|[(),;]")
_QUOTES = str.maketrans("", "", '"`[]')
_START = re.compile(
    r"""[\s(]*(?:--|/\*|select\s|with\s+\w+\s+(?:as|\w+\s+as)\b|insert\s+(?:or\s+\w+\s+)?into\s|delete\s+from\s
    |update\s+\S+\s+(?:\w+\s+){0,2}set\s|truncate\s|grant\s|revoke\s|(?:merge|replace)\s+into\s|begin\b|vacuum\b|reindex\s
    |explain\s
    |(?:drop|alter|create)\s+(?:\w+\s+){0,3}(?:table|database|schema|index|view|user|role|function|trigger)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
# A statement's actions, and the words for what it affects.
_CHANGES = {
    "insert": ("add create write", "row record data"),
    "replace": ("add edit write", "row record data"),
    "merge": ("add edit write", "row record data"),
    "update": ("edit write", "row record data"),
    "delete": ("delete", "row record data"),
    "truncate": ("delete drop", "row record data"),
    "drop": ("delete drop", "schema data"),
    "alter": ("edit", "schema"),
    "create": ("create add", "schema"),
    "rename": ("move", "schema"),
    "vacuum": ("vacuum", "data"),
    "reindex": ("reindex", "index"),
    "grant": ("grant", "permission access"),
    "revoke": ("revoke", "permission access"),
}
_ALTERS = {"drop": "delete drop", "add": "add create", "rename": "move"}
_SKIPPED = wordset(
    "table tables database schema index view into from only if not exists or replace unique temp temporary "
    "materialized concurrently ignore cascade on column set to"
)


def is_sql(text: str) -> bool:
    return _START.match(text) is not None


def sql_effects(text: str, label: str = "", names: tuple[str, ...] = ()) -> Iterator[Effect]:
    """`names` say where it runs: the host or the database. A column's name starts with a dot."""
    names = names[:20]
    statement: list[str] = []
    code = _NOT_CODE.sub(lambda found: " ".join(f"${word}" for word in re.findall(r"\w+", found[1] or "")) + " ", text)
    for token in (*_TOKEN.findall(code.translate(_QUOTES).lower()), ";"):
        if token != ";":
            statement.append(token)
        elif statement:
            yield from _statement(statement, f"{label[:200]} sql query database table", names)
            statement = []


def _statement(tokens: list[str], label: str, names: tuple[str, ...]) -> Iterator[Effect]:
    only_plans = tokens[0] == "explain" and "analyze" not in tokens[:4]
    starts = [
        at
        for at, token in enumerate(tokens[:-1])
        if token in _CHANGES and tokens[at + 1] != "(" and (at == 0 or tokens[at - 1] in ("(", ")", "begin", "analyze"))
    ]
    starts = [] if only_plans else starts[:1] if starts[:1] == [0] else starts
    for start, end in zip(starts, [*starts[1:], len(tokens)], strict=False):
        keyword, *rest = tokens[start:end]
        actions, affected = _CHANGES[keyword]
        if keyword == "alter":
            actions = " ".join([actions, *(_ALTERS[token] for token in rest if token in _ALTERS)])
        whole = "schema" in affected or keyword in ("grant", "revoke", "truncate")
        targets = [token for token in rest if token not in _SKIPPED and token not in "(),"]
        if not whole:
            targets = targets[:1] + [f".{column}" for word, column in pairwise(rest) if word in ("set", ",")]
        elif keyword == "alter":
            targets = targets[:1] + [f".{column}" for column in targets[1:]]
        elif keyword == "create" and "(" in rest:
            targets = [token for token in rest[: rest.index("(")] if token not in _SKIPPED]
        kinds = " ".join(token for token in rest[:6] if token in ("index", "column", "view"))
        details = {"domain": "database", "names": (*targets, *names), "text": " ".join(rest)}
        tables = tuple(target for target in targets if target[0] != ".")
        yield doing(actions, tables=tables, label=f"{label} {keyword} {affected} {kinds}", **details)
    sources = [tokens[at + 1] for at, token in enumerate(tokens[:-1]) if token in ("from", "join")]
    sources = sources[tokens[0] == "delete" :]
    if sources or not starts:
        columns = [f".{each}" for each in takewhile("from".__ne__, tokens[1:]) if tokens[0] == "select"]
        names = (*sources, *columns, *names)
        yield doing("read", label=f"{label} data record", domain="database", names=names, tables=tuple(sources))
