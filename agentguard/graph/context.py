"""A run's LangGraph context, as the plain map that the cards are shown."""

import dataclasses
from collections.abc import Mapping
from enum import Enum
from types import ModuleType
from typing import Any

from pydantic import BaseModel

_DEPTH = 6
# An object with one of these does work and is not data: a connection, a client or a model.
_WORKING_PARTS = ("close", "__enter__", "__aenter__", "invoke")


def context_map(context: object) -> Mapping[str, Any]:
    """The context's fields by name, and likewise those of the records in it. Nothing that it holds is copied."""
    if context is None:
        return {}
    seen: dict[int, tuple[object, Any]] = {}
    return {name: _plain(value, _DEPTH, seen) for name, value in _fields(context).items()}


def _plain(value: Any, depth: int, seen: dict[int, tuple[object, Any]]) -> Any:
    if depth == 0 or isinstance(value, str | int | float | Enum | ModuleType | None):
        return value
    if id(value) not in seen:
        seen[id(value)] = (value, value)  # What a record that leads back to itself gets.
        seen[id(value)] = (value, _opened(value, depth - 1, seen))
    return seen[id(value)][1]


def _opened(value: Any, depth: int, seen: dict[int, tuple[object, Any]]) -> Any:
    if callable(value) or any(hasattr(type(value), name) for name in _WORKING_PARTS):
        return value
    if isinstance(value, list | tuple) and not hasattr(value, "_asdict"):
        return [_plain(item, depth, seen) for item in value]
    return {name: _plain(item, depth, seen) for name, item in _fields(value).items()} or value


def _fields(record: Any) -> Mapping[str, Any]:
    if isinstance(record, Mapping):
        return record
    if isinstance(record, BaseModel):
        return dict(record)
    if hasattr(type(record), "_asdict"):
        return dict(record._asdict())
    if dataclasses.is_dataclass(record):
        names = [field.name for field in dataclasses.fields(record)]
    else:
        slots = getattr(record, "__slots__", ())
        names = [*getattr(record, "__dict__", ()), *slots, *getattr(type(record), "__annotations__", ())]
    return {name: getattr(record, name) for name in names if not str(name).startswith("_") and hasattr(record, name)}
