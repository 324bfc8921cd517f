"""Warns of a card that names an argument which its tool lacks, since it could never fire on that."""

import inspect
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, TypeAlias, TypeVar

from agentguard.errors import suggest
from agentguard.live.runtime import Runtime

T = TypeVar("T")
JsonSchema: TypeAlias = Mapping[str, Any]


def warn_of_missing_arguments(runtime: Runtime, tools: Mapping[str, T], schema_of: Callable[[T], JsonSchema]) -> None:
    """Warns of each argument that a card names and that none of the tools which it names it for has.

    Args:
        runtime: The inside of the application's `Guards`.
        tools: The agent's tools, by name.
        schema_of: Gives the JSON Schema of a tool's arguments.
    """
    for card in runtime.engine().cards.values():
        for pattern, paths in card.named_arguments.items():
            schemas = [schema_of(tool) for name, tool in tools.items() if fnmatchcase(name.lower(), pattern.lower())]
            for path in paths if schemas else ():
                keys = path.replace("[*]", "").replace("[]", "").split(".")
                if fault := _missing_key(keys, schemas):
                    message = f"{card.where}: {pattern} has no argument {path!r}. {fault}"
                    runtime.problems.report(f"argument {card.name} {pattern} {path}", message, logging.WARNING)


def signature_schema(function: Callable[..., Any]) -> JsonSchema:
    """The names of a plain function's arguments, as a schema."""
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:  # Built in.
        return {}
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return {"properties": {name: {} for name in parameters}, "additionalProperties": takes_any}


def _missing_key(keys: Sequence[str], schemas: Sequence[JsonSchema]) -> str:
    """What to suggest for the first key that leads nowhere. Empty if all lead somewhere, or may."""
    for key in keys:
        objects = [each for schema in schemas for each in _alternatives(schema)]
        if not objects or any("properties" not in each or each.get("additionalProperties") for each in objects):
            return ""
        fields = [field for each in objects for field in each["properties"].items()]
        schemas = [schema for name, schema in fields if fnmatchcase(name.lower(), key.lower())]
        if not schemas:
            return suggest(key, {name for name, _ in fields})
    return ""


def _alternatives(schema: Any) -> Iterator[JsonSchema]:
    """The forms that a value may take, other than null. A list stands for its items."""
    if not isinstance(schema, Mapping):
        yield {}
    elif options := schema.get("anyOf") or schema.get("oneOf"):
        for option in options:
            yield from _alternatives(option)
    elif "items" in schema:
        yield from _alternatives(schema["items"])
    elif schema.get("type") != "null":
        yield schema
