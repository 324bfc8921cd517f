"""Reads files of exclusion records."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentguard.errors import InputError
from agentguard.guards.reopening.rules import ExclusionRecord
from agentguard.support.files import read_text
from agentguard.support.parsing import FormatVersion, parse_json, validate


class _RecordInFile(ExclusionRecord):
    """A record, with the other keys that a file may give it."""

    format: FormatVersion = 1
    id: str | int | None = None
    expected: Any = None  # A table of test cases keeps its answers here. They are never read.


def read_records(path: Path) -> list[ExclusionRecord]:
    """Reads JSON Lines, one JSON record or a JSON list of records. A bad one raises `InputError`."""
    return [validate(_RecordInFile, value, where) for where, value in _json_values(read_text(path), path)]


def _json_values(text: str, path: Path) -> Iterator[tuple[str, Any]]:
    """Yields each value, after its file and position for use in a message."""
    lines = text.split("\n")
    first = next((line.strip() for line in lines if line.strip()), "")
    if not first:
        raise InputError(f"{path}: the file holds no records")
    if first == "{" or first.startswith("["):
        whole = parse_json(text, path)
        values = whole if isinstance(whole, list) else [whole]
        for number, value in enumerate(values, 1):
            yield f"{path}: record {number}", value
        return
    for number, line in enumerate(lines, 1):
        if line.strip():
            where = f"{path}:{number}"
            yield where, parse_json(line, where, one_line=True)
