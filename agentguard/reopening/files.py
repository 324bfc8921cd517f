"""Reads files of exclusion records."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from agentguard.errors import InputError
from agentguard.guards.reopening.rules import Record
from agentguard.support.files import read_text
from agentguard.support.parsing import parse_json, validate


class _Row(Record):
    format: Literal[1] = 1
    id: str | int | None = None
    expected: Any = None  # A table of test cases keeps its answers here. They are never read.


def read_records(path: Path) -> list[Record]:
    """JSON Lines, or one JSON record or list of records."""
    return [validate(_Row, value, place) for place, value in _values(read_text(path), path)]


def _values(text: str, path: Path) -> Iterator[tuple[str, Any]]:
    lines = text.split("\n")
    first = next((line.strip() for line in lines if line.strip()), "")
    if not first:
        raise InputError(f"{path}: the file holds no records")
    if first == "{" or first.startswith("["):
        whole = parse_json(text, path)
        for number, value in enumerate(whole if isinstance(whole, list) else [whole], 1):
            yield f"{path}: record {number}", value
        return
    for number, line in enumerate(lines, 1):
        if line.strip():
            place = f"{path}:{number}"
            yield place, parse_json(line, place, one_line=True)
