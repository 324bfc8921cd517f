"""Looks up an index's sessions by the start of their ids."""

from pathlib import Path

from agentguard.archives.formats.sqlite_files import open_for_queries
from agentguard.archives.index import full_text
from agentguard.archives.sources import Source
from agentguard.support.prefixes import complete_id

_STARTING_WITH = "SELECT session FROM sessions WHERE session >= :start AND session < :start || char(1114111)"


def complete_session(path: Path, given: str) -> str:
    """The whole id of the session that starts so, or else `given`. Raises InputError if several do."""
    if not path.is_file() or not path.stat().st_size:
        return given  # Whoever reads the index will say that there is none.
    with open_for_queries(Source(str(path), str(path.absolute()))) as connection:
        full_text.check_is_index(connection, path)
        rows = connection.execute(_STARTING_WITH, {"start": given.encode(errors="replace").decode()})
        return complete_id(given, [session for (session,) in rows]) or given
