"""A run's folder: its hashed plan and its logs, kept so that an interrupted run can go on."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from filelock import FileLock, Timeout
from pydantic import BaseModel

from agentguard.errors import InputError
from agentguard.support.files import append_line, decode, read_records, read_text, sha256, write_atomic
from agentguard.support.parsing import Model, parse_json, validate

# Told the stage's name, the calls done and the calls in all.
Progress: TypeAlias = Callable[[str, int, int], None]


def canonical_hash(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode())


def to_lines(records: Iterable[BaseModel]) -> str:
    return "".join(json.dumps(record.model_dump(mode="json")) + "\n" for record in records)


def checked(model: type[Model], data: Any, place: str | Path) -> Model:
    """One of our records, unless a later release wrote it."""
    if not isinstance(data, dict):
        raise InputError(f"{place}: expected a JSON object")
    if isinstance(version := data.get("v"), int) and version > 1:
        raise InputError(f"{place}: this is format {version}, which needs a newer agentguard")
    return validate(model, data, place)


def read_json(path: Path, model: type[Model]) -> Model:
    return checked(model, parse_json(read_text(path), path), path)


def read_lines(path: Path, model: type[Model]) -> Iterator[tuple[str, Model]]:
    """Each line of a JSON Lines file, with its place. A bad line is an error."""
    try:
        text = decode(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            place = f"{path}:{number}"
            try:
                data = json.loads(line)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "too deep or too long").removesuffix(" starting at")
                raise InputError(f"{place}: not valid JSON: {cause}. The file needs one object a line.") from None
            yield place, checked(model, data, place)


class Run:
    """One folder. `plan.json` is written first and never changes."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def started(self, plan: BaseModel) -> Iterator[str]:
        """Holds the folder for this process, and gives the plan's hash. A run under another plan is refused."""
        content = plan.model_dump(mode="json")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".running").acquire(timeout=0)
        except Timeout:
            raise InputError(f"{self.path}: another process is working on this run") from None
        with lock:
            if not (self.path / "plan.json").exists():
                record = {"v": 1, "hash": canonical_hash(content), "plan": content}
                write_atomic(self.path / "plan.json", json.dumps(record, indent=2) + "\n")
            elif changed := _differences(self.plan(type(plan)).model_dump(mode="json"), content):
                raise InputError(f"{self.path}: this run began with another {', '.join(changed)}. Start a new run.")
            yield canonical_hash(content)

    def plan(self, model: type[Model]) -> Model:
        path = self.path / "plan.json"
        stored = read_json(path, _StoredPlan)
        if canonical_hash(stored.plan) != stored.hash:
            raise InputError(f"{path}: the plan was changed after it was hashed")
        return validate(model, stored.plan, path)

    def append(self, log: str, record: BaseModel) -> None:
        append_line(self.path / log, to_lines([record]).rstrip(), durable=True)

    def resume(self, log: str, model: type[Model]) -> list[Model]:
        """What the log holds so far. A line that a crash cut short is removed, so the file stays valid."""
        path = self.path / log
        torn: list[str] = []
        records = [checked(model, record, path) for record in read_records(path, torn.append)]
        if torn:
            write_atomic(path, to_lines(records))
        return records


class _StoredPlan(BaseModel):
    hash: str
    plan: dict[str, Any]


def _differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    found = []
    for key in {**old, **new}:
        if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            found += [f"{key}.{inner}" for inner in _differences(old[key], new[key])]
        elif old.get(key) != new.get(key):
            found.append(key)
    return found
