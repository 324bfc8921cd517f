"""What SQL statements do, and to which tables."""

import re

from agentguard.effects.effect import Effect

_START = re.compile(
    r"""[\s(]*(?:--|/\*|select\s|with\s+\w+\s+(?:as|\w+\s+as)\b|with\s+\w+\s*\(|insert\s+(?:\w+\s+){0,2}into\s
    |delete\s+(?:\w+\s+)?from\s|update\s+\S+\s+(?:\w+\s+){0,2}(?:set|join)\s|truncate\s|grant\s|revoke\s
    |(?:merge|replace)\s+into\s|begin\b|start\s+transaction|vacuum\b|reindex\s|explain\s|pragma\s|do\s+\$|load\s+data\s
    |\\?copy\s+(?:\(|[^\s(]+\s*(?:\([^()]{0,500}\)\s*)?(?:from|to)\s)|rename\s+table\s|(?:set|use)\s[^;]{1,200};
    |(?:drop|alter|create)\s+(?:\w+\s+){0,3}(?:table|database|schema|index|view|user|role|function|trigger)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_MOST_PLACES = 20


def is_sql(text: str) -> bool:
    """Whether the text starts as SQL does."""
    return _START.match(text) is not None


def sql_effects(text: str, label: str = "", places: tuple[str, ...] = ()) -> list[Effect]:
    """The effects of some statements. In their `names`, a column starts with a dot.

    Args:
        text: The statements, in any common dialect.
        label: The tool or program that runs them.
        places: Where they run: the host or the database.
    """
    if not text.strip():
        return []
    from agentguard.effects.sql_statements import read_statements  # sqlglot takes a fifth of a second to load.

    effects = read_statements(text)
    for effect in effects:
        effect.label = f"{label[:200]} sql query database table {effect.label}"
        effect.domain = "database"
        effect.names += places[:_MOST_PLACES]
    return effects
