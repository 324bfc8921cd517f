"""A rule's CEL expression: checked when it is loaded, and then run on the facts about a call."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

import cel
from cel.stdlib import STDLIB_FUNCTIONS

from agentguard.errors import InputError, suggest
from agentguard.guards.rules.facts import EARLIER_FIELDS, EFFECT_FIELDS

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

# The library gives no syntax tree, so what is known before a call comes from these patterns.
_STRING = r"""(?:[rR]'[^']*'|[rR]"[^"]*"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|//[^\n]*")
_MACRO = re.compile(r"(\w*)\s*\.\s*(?:all|exists|exists_one|existsOne|filter|map)\s*\(\s*(\w+)\s*,")
_ARGUMENT = re.compile(r"(?<![\w.])args\.(\w+)\b(?!\s*\()")
_PARSED_LITERAL = re.compile(rf"\b(matches|timestamp|duration)\(\s*({_STRING})\s*\)")
_PICKS_TOOLS = re.compile(
    r"earlier\s*\.\s*(?:exists|exists_one|filter)\s*\(\s*(\w+)\s*,\s*\1\.tool\s*"
    rf"(?:==\s*({_STRING})|in\s*(\[(?:\s*{_STRING}\s*,?)+\s*\]))\s*(?=&&|\))"
)


class ExpressionFailed(Exception):
    """An expression gave no answer for a call. The message says why."""


class Expression:
    """A compiled expression. Raises `InputError` if it does not parse, or names something that does not exist.

    Attributes:
        variables: The variables that it reads.
        functions: The functions beyond CEL's own that it calls, by name.
        earlier_tools: The only tools whose earlier calls matter to it, or None if any may.
        reads_results: Whether it may read the result of an earlier call.
        arguments: The arguments that it reads by name, but for those that it tests with `has`.
    """

    def __init__(self, source: str) -> None:
        try:
            self._program = cel.compile(source)
        except ValueError as error:
            raise InputError(_syntax_error(str(error))) from None
        code = _STRING_OR_COMMENT.sub(lambda found: " " * len(found[0]), source)
        called = [name for name in self._program.functions() if name.isidentifier() and name[0] != "_"]
        self.variables = _SAMPLES.keys() & self._program.variables()
        self.functions = {name: run for name, run in STDLIB_FUNCTIONS.items() if name.rpartition(".")[2] in called}
        self.earlier_tools = _earlier_tools(source, code)
        self.reads_results = "result" in source
        self.arguments = set(_ARGUMENT.findall(code)) - set(re.findall(r"\bhas\(\s*args\.(\w+)", code))
        self._check_names(code, called)
        _check_fields(code)
        _check_literals(source)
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

    def _check_names(self, code: str, called: Iterable[str]) -> None:
        local = {name for _, name in _MACRO.findall(code)} | {name.partition(".")[0] for name in self.functions}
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


def _check_fields(code: str) -> None:
    """`effects`, and each earlier call, have fixed fields."""
    fields: dict[str, tuple[str, ...]] = {"effects": EFFECT_FIELDS}
    macros = _MACRO.findall(code)
    for name in {name for over, name in macros if over == "earlier"}:
        if all(over == "earlier" for over, other in macros if other == name):
            fields[name] = EARLIER_FIELDS
    for name, known in fields.items():
        for field in re.findall(rf"(?<![\w.]){name}\.(\w+)", code):
            if field not in known:
                raise InputError(f"{name} has no field {field!r}. {suggest(field, known)}")


def _check_literals(source: str) -> None:
    for function, literal in _PARSED_LITERAL.findall(source):
        try:
            cel.evaluate(f"''.matches({literal})" if function == "matches" else f"{function}({literal})")
        except Exception as error:
            raise InputError(f"{function}({literal}) is not valid: {_cause(error)}") from None


def _earlier_tools(source: str, code: str) -> frozenset[str] | None:
    """The tools that each use of `earlier` picks, as in `earlier.exists(c, c.tool == 'x' && ...)`, if each does."""
    tools: set[str] = set()
    for use in re.finditer(r"(?<![\w.])earlier\b", code):
        picked = _PICKS_TOOLS.match(source, use.start())
        if not picked or _has_alternative(code[picked.end() :]):
            return None
        tools.update(cel.evaluate(picked[3] or f"[{picked[2]}]"))
    return frozenset(tools)


def _has_alternative(code: str) -> bool:
    """Whether `||` or `?` comes, outside any brackets, before the bracket that is open has closed."""
    depth = 0
    for character in code:
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return False
        if depth == 0 and character in "|?":
            return True
    return False


def _syntax_error(message: str) -> str:
    found = re.search(r"ERROR: <input>:(\d+):(\d+): (?:Syntax error: )?(.*?)(?: expecting .*)?$", message, re.MULTILINE)
    if not found:
        return f"`when` is not valid CEL: {message}"
    return f"`when` is not valid CEL, at line {found[1]}, column {found[2]}: {found[3]}"


def _cause(error: Exception) -> str:
    if str(error).startswith("No such overload"):
        return "a value has the wrong type, such as text or null where a number or a map is needed"
    return " ".join(str(error).split()).partition(". Check ")[0].rstrip(".")[:300]
