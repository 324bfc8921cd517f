"""What an expression's text tells before any call. The CEL library gives no syntax tree, so patterns find it."""

import re

import cel

_STRING = r"""(?:[rR]'[^']*'|[rR]"[^"]*"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|//[^\n]*")
_MACRO = re.compile(r"(\w*)\s*\.\s*(?:all|exists|exists_one|existsOne|filter|map)\s*\(\s*(\w+)\s*,")
_PARSED_LITERAL = re.compile(rf"\b(matches|timestamp|duration)\(\s*({_STRING})\s*\)")
_PICKS_TOOLS = re.compile(
    r"earlier\s*\.\s*(?:exists|exists_one|filter)\s*\(\s*(\w+)\s*,\s*\1\.tool\s*"
    rf"(?:==\s*({_STRING})|in\s*(\[(?:\s*{_STRING}\s*,?)+\s*\]))\s*(?=&&|\))"
)


class CelSource:
    """The text of an expression that is known to parse."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._code = _STRING_OR_COMMENT.sub(lambda found: " " * len(found[0]), text)  # Positions stay the same.

    def local_names(self) -> set[str]:
        """The names that its macros bind, as `c` in `earlier.exists(c, ...)`."""
        return {name for _, name in _MACRO.findall(self._code)}

    def iterates_over(self, name: str) -> bool:
        """Whether a macro goes through the items of this variable."""
        return any(
            found[1] == name and self._code[: found.start()][-1:] != "." for found in _MACRO.finditer(self._code)
        )

    def names_for_earlier_calls(self) -> set[str]:
        """Those of the local names that always stand for an item of `earlier`."""
        return self.local_names() - {name for over, name in _MACRO.findall(self._code) if over != "earlier"}

    def fields_of(self, name: str) -> set[str]:
        """What follows `name.`, but for methods."""
        return set(re.findall(rf"(?<![\w.]){name}\.(\w+)\b(?!\s*\()", self._code))

    def required_arguments(self) -> set[str]:
        """The arguments that it reads by name, but for those that it tests with `has`."""
        return self.fields_of("args") - set(re.findall(r"\bhas\(\s*args\.(\w+)", self._code))

    def parsed_literals(self) -> list[tuple[str, str]]:
        """Each pattern, time or duration that is written out, after the function that will parse it."""
        calls = _PARSED_LITERAL.finditer(self._text)
        return [(call[1], call[2]) for call in calls if self._code[call.start()] != " "]

    def earlier_tools(self) -> frozenset[str] | None:
        """The tools that each use of `earlier` picks, as in `earlier.exists(c, c.tool == 'x' && ...)`, or None."""
        tools: set[str] = set()
        for use in re.finditer(r"(?<![\w.])earlier\b", self._code):
            picked = _PICKS_TOOLS.match(self._text, use.start())
            if not picked or _has_alternative(self._code[picked.end() :]):
                return None
            tools.update(cel.evaluate(picked[3] or f"[{picked[2]}]"))
        return frozenset(tools)

    def result_keys(self) -> frozenset[str] | None:
        """The keys after each `.result.`, if a result is used in no other way than that and to ask for its type."""
        keys = re.findall(r"\.result\.(\w+)\b(?!\s*\()", self._code)
        type_tests = re.findall(r"\btype\(\s*\w+\.result\s*\)", self._code)
        return frozenset(keys) if len(keys) + len(type_tests) == self._text.count("result") else None

    def with_function_renamed(self, old: str, new: str) -> str:
        """The text, calling `new` wherever it called `old`."""
        text = self._text
        for found in reversed(list(re.finditer(rf"\b{old}(?=\s*\()", self._code))):
            text = text[: found.start()] + new + text[found.end() :]
        return text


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
