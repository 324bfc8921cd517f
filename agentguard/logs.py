"""JSON Lines logs, written through structlog."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agentguard.storage import append_line


class _File:
    def __init__(self, path: Path) -> None:
        self._path = path

    def msg(self, line: str) -> None:
        append_line(self._path, line)


def write_log(path: Path, record: Mapping[str, Any]) -> None:
    import structlog

    # Built directly: wrap_logger would inherit the host's level filter, which can drop a record.
    structlog.BoundLogger(_File(path), [structlog.processors.JSONRenderer()], {}).msg(**record)
