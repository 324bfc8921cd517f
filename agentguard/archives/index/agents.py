"""Decides which agent an archive belongs to."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

from agentguard.archives.sources import Source

# Each file, folder or URL to index, with the name of its agent if one was given.
Roots: TypeAlias = Mapping[str, str | None]

_PRODUCTS = frozenset(
    {"claude-code", "codex", "openclaw", "chatgpt", "claude-ai", "open-webui", "gemini-cli", "opencode", "specstory"}
)
_OPENCLAW_FOLDER = re.compile(r"/agents/([^/]+)/sessions/")


def named_agent(source: Source, roots: Roots) -> str | None:
    """The name given to the nearest root that holds this archive, or None if none of them has one."""
    names = {_absolute(root): name for root, name in roots.items() if name}
    for path in (source.path, *map(str, Path(source.path).parents)):
        if path in names:
            return names[path]
    return None


def default_agent(source: Source, roots: Roots) -> str:
    """The name for an archive's agent when none was given: from its database, folder, product or file."""
    if not os.path.isfile(source.path):
        database = source.label.rpartition("/")[2].partition("?")[0]
        return database or source.format
    path = Path(storable_path(source.path))
    if folder := _OPENCLAW_FOLDER.search(path.as_posix()):
        return folder[1]
    if source.format in _PRODUCTS:
        return source.format
    if source.path in map(_absolute, roots):  # The file was given by itself.
        return path.name.partition(".")[0] or source.format
    return path.parent.name or source.format


def storable_path(path: str) -> str:
    """The path with any bytes that are not UTF-8 replaced, since SQLite refuses them."""
    return os.fsencode(path).decode(errors="replace")


def _absolute(root: str) -> str:
    if "://" in root:
        return root
    return os.path.abspath(os.path.expanduser(root))
