"""Reads a user's list of tasks, each with the event that is expected next and when."""

from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ConfigDict, Field

from agentguard.errors import InputError
from agentguard.events import from_iso
from agentguard.support.files import read_text
from agentguard.support.parsing import Strict, Version, parse_json, validate

_CLOSED = ("done", "verified", "closed", "completed", "cancelled", "canceled", "superseded")


class Task(NamedTuple):
    id: str
    next_event: str
    due: float | None  # None if the task is closed or waits for nothing.


class _Row(Strict):
    model_config = ConfigDict(extra="ignore")  # A task tracker's export has many more fields.

    format: int = Field(1, ge=1, le=1)
    id: Version
    next_event: str | None = None
    due: str | None  # Required, so that a misspelt key cannot hide an overdue task.
    status: str | None = None


def read_tasks(path: Path) -> list[Task]:
    """JSON Lines, or one JSON array. The last record of a task counts."""
    text = read_text(path)
    if text.lstrip().startswith("["):
        rows = {f"{path}: task {number}": row for number, row in enumerate(parse_json(text, path), 1)}
    else:
        lines = {f"{path}:{number}": line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
        rows = {place: parse_json(line, place, one_line=True) for place, line in lines.items()}
    return list({task.id: task for task in map(_task, rows, rows.values())}.values())


def _task(place: str, data: Any) -> Task:
    closed = isinstance(data, dict) and str(data.get("status")).strip().lower() in _CLOSED
    row = validate(_Row, data | {"due": None} if closed else data, place)
    due = (row.due or "").strip()
    try:
        # A day without a time is not late until it has ended.
        moment = from_iso(due) + (86399 if len(due) <= len("2026-10-12") else 0) if due else None
    except ValueError:
        raise InputError(f"{place}: due: {due!r} is not a time like 2026-10-12T07:15:00Z") from None
    return Task(row.id, row.next_event or "Its next event", moment)
