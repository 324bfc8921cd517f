"""Reads SQL with sqlglot. A statement that no dialect parses is read by its keywords, and marked as unparsed."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from contextvars import ContextVar

from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from agentguard.effects.effect import Effect, doing
from agentguard.language.vocabulary import SHIPPED_WORDS

_DIALECTS = ("postgres", "mysql", "sqlite", "tsql", "snowflake", "bigquery")
_CHANGES = SHIPPED_WORDS.table("sql.changes")
_READS = SHIPPED_WORDS.words("sql.reads")
_KEYWORDS = SHIPPED_WORDS.words("sql.keywords")
_CHANGING_NODES: dict[type[exp.Expr], str] = {
    exp.Insert: "insert",
    exp.Update: "update",
    exp.Delete: "delete",
    exp.Merge: "merge",
    exp.TruncateTable: "truncate",
    exp.Drop: "drop",
    exp.Alter: "alter",
    exp.Create: "create",
    exp.Into: "create",
    exp.Copy: "copy",
    exp.Grant: "grant",
    exp.Revoke: "revoke",
}
_ALTERATIONS = {exp.Drop: "delete drop", exp.ColumnDef: "add create", exp.AlterRename: "move", exp.RenameColumn: "move"}
_CLIENT_COPY = re.compile(r"^[ \t]*\\(copy\b.*)", re.MULTILINE | re.IGNORECASE)
_CLIENT_COMMAND = re.compile(r"^[ \t]*(?:\\(?!ir?\b)[a-z]|\.(?:tables|schema|headers?|mode|dump)\b).*", re.MULTILINE)
_EXPLAIN = re.compile(r"explain\s+(\([^()]*\)|(?:(?:analy[sz]e|verbose|query|plan)\s+)*)", re.IGNORECASE)
_COMMENT = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'?", re.DOTALL)
_WORD = re.compile(r"[\w.]+")
# sqlglot is slow on long text, and worse than linear on some that is deeply nested.
_MOST_CHARS = 100_000
_MOST_TOKENS = 3000
_MOST_NESTING = 12
_MOST_JOINS = 12
_MOST_FAILURES = 20  # Each costs a try in every dialect.

_parsing: ContextVar[bool] = ContextVar("agentguard_parsing_sql", default=False)
# sqlglot warns of syntax that it does not know. Its other users in the process still get their warnings.
logging.getLogger("sqlglot").addFilter(lambda record: not _parsing.get())


def read_statements(text: str) -> list[Effect]:
    """The effects of each statement, in order."""
    script = _CLIENT_COMMAND.sub("SHOW x;", _CLIENT_COPY.sub(r"\1;", text))
    if len(script) > _MOST_CHARS:
        return [effect for part in _COMMENT.sub(" ", script).split(";") for effect in _by_keywords(part)]
    token = _parsing.set(True)
    try:
        effects: list[Effect] = []
        failures = 0
        for statement in _statements(script):
            found = _statement_effects(statement) if failures < _MOST_FAILURES else _by_keywords(statement)
            failures += any(effect.unparsed for effect in found)
            effects += found
        return effects
    finally:
        _parsing.reset(token)


def _statements(script: str) -> Iterator[str]:
    """Each statement, from its first word to its semicolon."""
    for dialect in _DIALECTS:
        with suppress(SqlglotError):
            tokens = Dialect.get_or_raise(dialect).tokenize(script)
            break
    else:
        yield from script.split(";")
        return
    start = None
    for token in tokens:
        if token.token_type != TokenType.SEMICOLON:
            start = token.start if start is None else start
        elif start is not None:
            yield script[start : token.start]
            start = None
    if start is not None:
        yield script[start:]


def _statement_effects(statement: str) -> list[Effect]:
    if plan := _EXPLAIN.match(statement):
        statement = statement[plan.end() :]
        if "analy" not in plan[1].lower():  # Only EXPLAIN ANALYZE runs the statement.
            return [_reading(table for effect in _parsed_effects(statement) for table in effect.tables)]
    return _parsed_effects(statement)


def _parsed_effects(statement: str) -> list[Effect]:
    tree = _parse(re.sub(r"(?i)^replace(?=\s+into\b)", "insert", statement))
    if tree is None:
        return _by_keywords(statement)
    changes = [node for node in tree.find_all(*_CHANGING_NODES) if _is_change(node)]
    targets = [_targets(node) for node in changes]
    effects = [_change(node, tables, statement) for node, tables in zip(changes, targets, strict=True)]
    not_read = {id(table) for tables in targets for table in tables}
    temporary = {cte.alias for cte in tree.find_all(exp.CTE)}
    sources = [table for table in tree.find_all(exp.Table) if id(table) not in not_read and table.name not in temporary]
    if sources or not effects:
        selected = tree.expressions if isinstance(tree, exp.Select) else []
        effects.append(_reading(map(_table_name, sources), _columns(selected)))
    return effects


def _parse(statement: str) -> exp.Expr | None:
    for name in _DIALECTS:
        dialect = Dialect.get_or_raise(name)
        with suppress(Exception):  # On broken input sqlglot raises errors of many kinds besides its own.
            tokens = dialect.tokenize(statement)
            if _is_too_hard(tokens):
                return None
            (tree,) = dialect.parser().parse(tokens, statement)
            if isinstance(tree, (*_CHANGING_NODES, exp.Query)):
                return tree
    return None


def _is_too_hard(tokens: list[Token]) -> bool:
    depth = bare_joins = 0
    for token in tokens:
        depth += (token.text in ("(", "[")) - (token.text in (")", "]"))
        bare_joins += (token.token_type == TokenType.JOIN) - (token.token_type in (TokenType.ON, TokenType.USING))
        if depth > _MOST_NESTING or bare_joins > _MOST_JOINS:
            return True
    return len(tokens) > _MOST_TOKENS


def _is_change(node: exp.Expr) -> bool:
    if isinstance(node, exp.Copy):
        return bool(node.args.get("kind"))  # FROM, not TO.
    return node.find_ancestor(exp.Alter, exp.Merge) is None


def _targets(node: exp.Expr) -> list[exp.Table]:
    """The tables that a statement changes, without those that it only reads."""
    named = node.args.get("tables") or [node.args.get("securable") or node.this]
    if isinstance(node, exp.TruncateTable):
        named = node.expressions
    tables = [table for each in named if isinstance(each, exp.Expr) and (table := each.find(exp.Table))]
    aliased = {table.alias: table for table in node.find_all(exp.Table) if table.alias}
    return [aliased.get(table.name, table) for table in tables]


def _change(node: exp.Expr, targets: list[exp.Table], statement: str) -> Effect:
    keyword = _CHANGING_NODES[type(node)]
    actions = _CHANGES[keyword]["does"]
    kind = str(node.args.get("kind") or "").lower()
    columns: list[str] = []
    if isinstance(node, exp.Update):
        columns = _columns(assignment.this for assignment in node.expressions if isinstance(assignment, exp.EQ))
    elif isinstance(node, exp.Alter):
        steps = node.args.get("actions") or []
        actions = " ".join([actions, *(_ALTERATIONS.get(type(step), "") for step in steps)])
        columns = _columns(steps)
        kind = "column" if columns else kind
    elif isinstance(node, exp.Merge) and any(
        str(when.args["then"]).upper() == "DELETE" for when in node.find_all(exp.When)
    ):
        actions += " delete"
    names = tuple(map(_table_name, targets))
    label = f"{keyword} {_CHANGES[keyword]['to']} {kind}"
    effect = doing(actions, label=label, names=(*names, *columns), tables=names, text=statement)
    if keyword == "drop" and kind in ("database", "schema"):
        effect.tables, effect.unnamed = (), True
        effect.names += ("database", "data")
    return effect


def _by_keywords(statement: str) -> list[Effect]:
    """A statement such as SHOW or VACUUM is known by its first word. For any other, this is a guess."""
    words = _WORD.findall(_COMMENT.sub(" ", statement).lower())
    if not words:
        return []
    keywords = [word for word in dict.fromkeys(words) if word in _CHANGES]
    if words[0] in _READS and (not keywords or words[0] == "show"):
        return [_reading(())]
    effects = []
    for keyword in keywords[:1] if words[0] in _CHANGES else keywords:
        start = words.index(keyword) + 1
        tables = tuple(word for word in words[start : start + 12] if word not in _KEYWORDS)[:1]
        label = f"{keyword} {_CHANGES[keyword]['to']}"
        effects.append(doing(_CHANGES[keyword]["does"], label=label, names=tables, tables=tables, text=statement))
    if words[0] in ("vacuum", "reindex", "rename"):
        return effects
    return [*effects, doing("run", text=statement, unparsed=True)]


def _reading(sources: Iterable[str], columns: Iterable[str] = ()) -> Effect:
    tables = tuple(filter(None, sources))
    return doing("read", label="data record", names=(*tables, *columns), tables=tables)


def _table_name(table: exp.Table) -> str:
    return ".".join(part.name for part in table.parts).lower()


def _columns(nodes: Iterable[exp.Expr]) -> list[str]:
    return [f".{column.name.lower()}" for node in nodes for column in node.find_all(exp.Column, exp.ColumnDef)]
