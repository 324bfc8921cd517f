"""Reads a user's list of tasks, in which the janitor looks for overdue ones."""

from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ConfigDict

from agentguard.errors import InputError
from agentguard.events import from_iso
from agentguard.support.files import read_text
from agentguard.support.parsing import FormatVersion, Strict, Version, parse_json, validate

_CLOSED_STATUSES = ("done", "verified", "closed", "completed", "cancelled", "canceled", "superseded")


class ListedTask(NamedTuple):
    """A task from the user's list.

    Attributes:
        id: The user's own id for it.
        next_event: What is expected to happen next.
        due: By when, in seconds since the epoch. None if the task is closed or waits for nothing.
    """

    id: str
    next_event: str
    due: float | None


class _TaskRow(Strict):
    model_config = ConfigDict(extra="ignore")  # A task tracker's export has many more fields.

    format: FormatVersion = 1
    id: Version
    next_event: str | None = None
    due: str | None  # Required, so that a misspelt key cannot hide an overdue task.
    status: str | None = None


def read_tasks(path: Path) -> list[ListedTask]:
    """Reads JSON Lines, or one JSON array. Where several rows have the same id, the last one counts."""
    tasks = {}
    for where, row in _read_rows(path).items():
        task = _parse_task(row, where)
        tasks[task.id] = task
    return list(tasks.values())


def _read_rows(path: Path) -> dict[str, Any]:
    """Each row, under its position in the file as an error would give it."""
    text = read_text(path)
    if text.lstrip().startswith("["):
        return {f"{path}: task {number}": row for number, row in enumerate(parse_json(text, path), 1)}
    lines = {f"{path}:{number}": line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    return {where: parse_json(line, where, one_line=True) for where, line in lines.items()}


def _parse_task(data: Any, where: str) -> ListedTask:
    if isinstance(data, dict) and str(data.get("status")).strip().lower() in _CLOSED_STATUSES:
        data = data | {"due": None}
    row = validate(_TaskRow, data, where)
    return ListedTask(row.id, row.next_event or "Its next event", _parse_due((row.due or "").strip(), where))


def _parse_due(text: str, where: str) -> float | None:
    if not text:
        return None
    try:
        due = from_iso(text)
    except ValueError:
        raise InputError(f"{where}: due: {text!r} is not a time like 2026-10-12T07:15:00Z") from None
    if len(text) <= len("2026-10-12"):  # A day without a time is not late until its last second.
        return due + 86399
    return due
