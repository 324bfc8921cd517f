"""Reads files that people write, with errors that name the file, the line and the field."""

import json
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from agentguard.errors import InputError, suggest
from agentguard.support import limits
from agentguard.support.versions import FORMAT, format_fault


def _readable_format(version: object) -> int:
    if fault := format_fault(version):
        raise ValueError(fault)
    return FORMAT  # An export from a table may have written it as 1.0.


# The type of a model's `v` or `format` field.
FormatVersion = Annotated[int, BeforeValidator(_readable_format)]
# A card's or a trigger's own version. YAML reads `1.0` as a number.
Version = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value)]


class Strict(BaseModel):
    """Base of every file and stored record: no coercion and no unknown key."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)


Model = TypeVar("Model", bound=BaseModel)


class _YamlLoader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Leaves `on`, `off`, `no`, dates and `007` as text, and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen: set[Hashable] = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_YamlLoader.yaml_implicit_resolvers = {}
for _tag, _pattern, _first in (
    ("bool", "true|True|TRUE|false|False|FALSE", list("tTfF")),
    ("null", "~|null|Null|NULL|", ["~", "n", "N", ""]),
    ("int", "[-+]?(0|[1-9][0-9_]*)", list("-+0123456789")),
    ("float", r"[-+]?[0-9]*\.[0-9]+([eE][-+]?[0-9]+)?", list("-+.0123456789")),
    ("merge", "<<", ["<"]),
):
    _YamlLoader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"^(?:{_pattern})$"), _first)


def parse_yaml(text: str, path: str | Path) -> Any:
    """The value in a YAML text. `path` names its file, for the `InputError` if it is not valid or is too large."""
    try:
        depth = 0
        for event in yaml.parse(text, _YamlLoader):  # The C composer recurses without a limit.
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.NESTING:
                raise ValueError(f"the contents are nested deeper than the limit of {limits.NESTING} levels")
        data = yaml.load(text, _YamlLoader)
        limits.check_nested(data, "the contents")
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from None
    return data


def parse_json(text: str, path: str | Path, *, one_line: bool = False) -> Any:
    """The value in a JSON text, in which no key may be repeated.

    `path` names its file, for the `InputError` if it is not valid. With `one_line`, the text is a line of JSON Lines,
    and `path` already says which.
    """

    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(mapping := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise InputError(f"{path}: {key!r} is given twice")
        return mapping

    try:
        return json.loads(text, object_pairs_hook=once_each)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        position = error.colno if one_line else f"{error.lineno}:{error.colno}"
        raise InputError(f"{path}:{position}: not valid JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path}: the JSON is nested too deeply or holds too long a number") from None


def validate(model: type[Model], data: Any, path: str | Path, *, text: str = "", under: Sequence[str] = ()) -> Model:
    """Checks parsed data against a model, and returns it as an instance of that.

    Args:
        model: The pydantic model.
        data: What `parse_yaml` or `parse_json` gave, or a part of it.
        path: Its file, for errors.
        text: The YAML that it came from, so that errors can give their line.
        under: The keys that lead from the top of the file to `data`.

    Raises:
        InputError: With a line for each of the first five faults.
    """
    try:
        # As JSON, because strict mode then lets a list be a tuple and a mapping a dataclass.
        return model.model_validate_json(json.dumps(data, default=str))
    except TypeError as error:
        raise InputError(f"{path}: {error}") from None
    except ValidationError as error:
        faults = sorted(error.errors(), key=lambda fault: fault["type"] == "missing")
        lines = [f"{locate_field(path, [*under, *fault['loc']], text)}: {_cause(model, fault)}" for fault in faults[:5]]
        raise InputError("\n".join(lines)) from None


def locate_field(path: str | Path, field: Sequence[str | int], text: str = "") -> str:
    """Where a field is, as `file:line: options.tools`. The line is known only from the file's YAML `text`."""
    node = yaml.compose(text, _YamlLoader) if text else None
    line = ""
    for part in field:
        if isinstance(node, yaml.MappingNode):
            children = {key.value: (key, value) for key, value in node.value}
        elif isinstance(node, yaml.SequenceNode):
            children = {index: (item, item) for index, item in enumerate(node.value)}
        else:
            break
        if part in children:
            key, node = children[part]
            line = f":{key.start_mark.line + 1}"
    return f"{path}{line}: {'.'.join(map(str, field))}" if field else str(path)


def _cause(model: type[BaseModel], fault: Any) -> str:
    if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        schema = model.model_json_schema()
        known = schema.get("properties", ()) if len(fault["loc"]) == 1 else set(_keys(schema.get("$defs", {})))
        return f"unknown key. {suggest(str(fault['loc'][-1]), known)}"
    if fault["type"] == "missing":
        return "this key is required"
    if fault["type"] == "literal_error" and (choices := re.findall("'([^']*)'", fault["ctx"]["expected"])):
        return f"{fault['input']!r} is not allowed. {suggest(str(fault['input']), choices)}"
    return str(fault["msg"]).removeprefix("Value error, ")


def _keys(definitions: dict[str, Any]) -> Iterator[str]:
    for definition in definitions.values():
        yield from definition.get("properties", ())
