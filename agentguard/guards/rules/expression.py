"""A rule's CEL expression: checked when it is loaded, and then run on the facts about a call."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import cel
from cel.stdlib import STDLIB_FUNCTIONS

from agentguard.errors import InputError, suggest
from agentguard.guards.rules.facts import EARLIER_FIELDS, EFFECT_FIELDS
from agentguard.guards.rules.source import CelSource
from agentguard.support.patterns import compile_exact

_OUR_MATCHES = "matches_"
# A value of the right type for each variable.
_SAMPLES: dict[str, Any] = {
    "tool": "",
    "args": {},
    "effects": {field: [] for field in EFFECT_FIELDS},
    "context": {},
    "earlier": [],
    "said": "",
    "now": datetime.fromtimestamp(0, UTC),
}
_TYPES = {"int", "uint", "double", "bool", "string", "bytes", "list", "map", "null_type", "type"}
_FUNCTIONS = _TYPES - {"list", "map", "null_type"} | {
    *("size", "contains", "startsWith", "endsWith", "matches", "timestamp", "duration", "dyn"),
    *("getFullYear", "getMonth", "getDayOfYear", "getDayOfMonth", "getDate", "getDayOfWeek"),
    *("getHours", "getMinutes", "getSeconds", "getMilliseconds"),
}


class ExpressionFailed(Exception):
    """An expression gave no answer for a call. The message says why."""


class Expression:
    """A compiled expression. Raises `InputError` if it does not parse, or names something that does not exist.

    Attributes:
        variables: The variables that it reads.
        functions: The functions beyond CEL's own that it calls, by name.
        earlier_tools: The only tools whose earlier calls matter to it, or None if any may.
        reads_results: Whether it may read the result of an earlier call.
        result_keys: The only keys of such a result that it reads, or None if it may read any.
        arguments: The arguments that it reads by name, but for those that it tests with `has`.
    """

    def __init__(self, text: str) -> None:
        try:
            self._program = cel.compile(text)
        except ValueError as error:
            raise InputError(_syntax_error(str(error))) from None
        source = CelSource(text)
        called = [name for name in self._program.functions() if name.isidentifier() and name[0] != "_"]
        self.variables = _SAMPLES.keys() & self._program.variables()
        self.functions = {name: run for name, run in STDLIB_FUNCTIONS.items() if name.rpartition(".")[2] in called}
        self.earlier_tools = source.earlier_tools()
        self.reads_results = "result" in text
        self.result_keys = source.result_keys()
        self.arguments = source.required_arguments()
        self._check_names(source, called)
        _check_fields(source)
        _check_literals(source)
        if "matches" in called:
            # The library compiles a pattern on every use, which takes far longer than all else together.
            self._program = cel.compile(source.with_function_renamed("matches", _OUR_MATCHES))
            self.functions[_OUR_MATCHES] = _matches
        self._try_out()

    def is_true(self, facts: cel.Context) -> bool:
        """The expression's value for one call. Raises `ExpressionFailed` if it has none."""
        try:
            value = self._program.execute(facts)
        except KeyError as error:
            raise ExpressionFailed(f"it reads the key {error.args[0]!r}, which is missing") from None
        except Exception as error:
            raise ExpressionFailed(_cause(error)) from None
        if not isinstance(value, bool):
            raise ExpressionFailed(f"it gives {type(value).__name__}, and not true or false")
        return value

    def _check_names(self, source: CelSource, called: Iterable[str]) -> None:
        local = source.local_names() | {name.partition(".")[0] for name in self.functions}
        for name in self._program.variables():
            if name not in {*_SAMPLES, *_TYPES, *local}:
                raise InputError(
                    f"there is no variable {name!r}. {suggest(name, [*_SAMPLES, 'true', 'false', 'null'])}"
                )
        known = _FUNCTIONS | {name.rpartition(".")[2] for name in STDLIB_FUNCTIONS}
        for name in called:
            if name not in known:
                raise InputError(f"there is no function {name!r}. {suggest(name, known)}")

    def _try_out(self) -> None:
        """Runs it on empty values. What they lack, a real call may have; but a wrong type is wrong for every call."""
        try:
            value = self._program.execute(context_for(_SAMPLES, self.functions))
        except TypeError as error:
            raise InputError(f"`when` could never be checked: {_cause(error)}") from None
        except Exception as error:
            if self.variables:
                return
            raise InputError(f"`when` could never be checked: {_cause(error)}") from None
        if not isinstance(value, bool):
            raise InputError(f"`when` must give true or false, and gives {type(value).__name__}")
        if not value and not self.variables:
            raise InputError("`when` is always false, so it could stop no call")


def context_for(values: Mapping[str, Any], functions: Mapping[str, Any]) -> cel.Context:
    """The variables in CEL's own form. Making that costs more than running an expression, so rules share one."""
    return cel.Context(dict(values), dict(functions))


def _check_fields(source: CelSource) -> None:
    """`effects`, and each earlier call, have fixed fields."""
    if source.iterates_over("effects"):
        raise InputError(f"effects is no list. It maps each of these to one: {', '.join(EFFECT_FIELDS)}.")
    fields = {"effects": EFFECT_FIELDS, **dict.fromkeys(source.names_for_earlier_calls(), EARLIER_FIELDS)}
    for name, known in fields.items():
        for field in sorted(source.fields_of(name)):
            if field not in known:
                raise InputError(f"{name} has no field {field!r}. {suggest(field, known)}")


def _check_literals(source: CelSource) -> None:
    for function, literal in source.parsed_literals():
        try:
            if function == "matches":
                _pattern(cel.evaluate(literal))
            else:
                cel.evaluate(f"{function}({literal})")
        except Exception as error:
            raise InputError(f"{function}({literal}) is not valid: {_cause(error)}") from None


def _matches(text: object, pattern: str) -> bool:
    if not isinstance(text, str):
        raise TypeError(f"it needs text, and not {type(text).__name__}")
    return _pattern(pattern).search(text) is not None


@lru_cache(maxsize=1024)
def _pattern(pattern: str) -> Any:
    return compile_exact(pattern)


def _syntax_error(message: str) -> str:
    found = re.search(r"ERROR: <input>:(\d+):(\d+): (?:Syntax error: )?(.*?)(?: expecting .*)?$", message, re.MULTILINE)
    if not found:
        return f"`when` is not valid CEL: {message}"
    return f"`when` is not valid CEL, at line {found[1]}, column {found[2]}: {found[3]}"


def _cause(error: Exception) -> str:
    if str(error).startswith("No such overload"):
        return "a value has the wrong type, such as text or null where a number or a map is needed"
    return " ".join(str(error).split()).partition(". Check ")[0].rstrip(".")[:300]
