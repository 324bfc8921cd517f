"""A run's folder: its hashed plan and its logs, kept so that an interrupted run can go on.

The bench and the reopening pilot both keep their runs this way.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from agentguard.errors import InputError
from agentguard.support.files import append_line, decode, read_records, read_text, sha256, write_atomic
from agentguard.support.parsing import Model, parse_json, validate
from agentguard.support.versions import FORMAT, check_format

# Is given the batch's name, how many of its calls are done, and how many it has in all.
BatchProgress: TypeAlias = Callable[[str, int, int], None]


class _PlanFile(BaseModel):
    hash: str
    plan: dict[str, Any]


class RunFolder:
    """The folder at `path`, which need not exist yet. Its `plan.json` is written first and never changes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.plan_path = path / "plan.json"

    @contextmanager
    def started(self, plan: BaseModel) -> Iterator[None]:
        """Writes the plan if the run is new, and keeps other processes out until the block ends.

        Raises:
            InputError: If another process has the folder, or the run began under another plan.
        """
        content = plan.model_dump(mode="json")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            file_lock = FileLock(self.path / ".running").acquire(timeout=0)
        except Timeout:
            raise InputError(f"{self.path}: another process is working on this run") from None
        with file_lock:
            if not self.plan_path.exists():
                record = {"v": FORMAT, "hash": canonical_hash(content), "plan": content}
                write_atomic(self.plan_path, json.dumps(record, indent=2) + "\n")
            elif changed := _differing_keys(self.plan(type(plan)).model_dump(mode="json"), content):
                raise InputError(f"{self.path}: this run began with another {', '.join(changed)}. Start a new run.")
            yield

    def plan(self, model: type[Model]) -> Model:
        """The stored plan, as an instance of `model`. Raises `InputError` if it no longer matches its hash."""
        stored = read_json(self.plan_path, _PlanFile)
        if canonical_hash(stored.plan) != stored.hash:
            raise InputError(f"{self.plan_path}: the plan was changed after it was hashed")
        return validate(model, stored.plan, self.plan_path)

    def append(self, log: str, record: BaseModel) -> None:
        """Adds a record to the file named `log`, and waits until it is on the disk."""
        append_line(self.path / log, to_lines([record]).rstrip(), durable=True)

    def resume(self, log: str, model: type[Model]) -> list[Model]:
        """The records so far in the file named `log`. A line that a crash cut short is removed from the file."""
        path = self.path / log
        damaged: list[str] = []
        records = [_to_record(model, data, path) for data in read_records(path, damaged.append)]
        if damaged:
            write_atomic(path, to_lines(records))
        return records


def optional(default: Any) -> Any:
    """A field that is not written while it has its default, so that records from before it existed keep their hash."""
    return Field(default, exclude_if=lambda value: value == default)


def canonical_hash(value: Any) -> str:
    """The SHA-256 of a JSON value, whatever the order of its keys."""
    return sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode())


def to_lines(records: Iterable[BaseModel]) -> str:
    """The records as the text of a JSON Lines file."""
    return "".join(json.dumps(record.model_dump(mode="json")) + "\n" for record in records)


def read_json(path: Path, model: type[Model]) -> Model:
    """The one record in a JSON file. Raises `InputError` if it does not fit `model`."""
    return _to_record(model, parse_json(read_text(path), path), path)


def read_lines(path: Path, model: type[Model]) -> Iterator[tuple[str, Model]]:
    """Yields `file:line` and the record, for each line of a JSON Lines file. A bad line raises `InputError`."""
    try:
        text = decode(path.read_bytes(), path)  # Not `read_text`, whose size limit is for settings.
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            where = f"{path}:{number}"
            yield where, _to_record(model, _parse_line(line, where), where)


def _parse_line(line: str, where: str) -> Any:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" starting at")
    except (ValueError, RecursionError):
        cause = "too deep or too long"
    raise InputError(f"{where}: not valid JSON: {cause}. The file needs one object a line.")


def _to_record(model: type[Model], data: Any, where: str | Path) -> Model:
    if not isinstance(data, dict):
        raise InputError(f"{where}: expected a JSON object")
    check_format(data.get("v", FORMAT), where)  # First, so that a newer record is not blamed for its new keys.
    return validate(model, data, where)


def _differing_keys(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """The keys whose values differ, with dots for nested ones."""
    keys = []
    for key in {**old, **new}:
        if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            keys += [f"{key}.{inner}" for inner in _differing_keys(old[key], new[key])]
        elif old.get(key) != new.get(key):
            keys.append(key)
    return keys
