"""Tells in one pass which of many patterns are worth trying on a text.

These patterns need look-around, so they run on Python's engine, which tries each at every letter. RE2 is given each
pattern without its look-around. That matches wherever the pattern does, and in little else.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import re2

_TOKEN = re.compile(r"\\u[0-9a-f]{4}|\\.|\[(?:\\.|[^\]\\])+\]|\(\?<?[=!]|\(\?P<\w+>|\{\d+,\d+\}|.", re.DOTALL)
_LAYOUT = re.compile(r"\n\s*")
_BEYOND_ASCII = re.compile(r"(?![\x00-\x7f])[\w\s]")


class Screened:
    """Patterns that ignore letter case. Each is compiled when it is first needed.

    Args:
        patterns: Each may run over several lines. Spaces inside a line count.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        self._sources = [_LAYOUT.sub("", pattern) for pattern in patterns]
        self._compiled: dict[int, re.Pattern[str]] = {}

    def candidates(self, text: str) -> list[tuple[int, re.Pattern[str]]]:
        """The patterns that may match somewhere in the text, in order, each after its place among them all."""
        # RE2's letters and spaces are those of ASCII alone, and its `$` is only at the very end.
        if text.endswith("\n") or (not text.isascii() and _BEYOND_ASCII.search(text)):
            return [(at, self._pattern(at)) for at in range(len(self._sources))]
        found = self._screen.Match(text.encode(errors="replace"))
        return [(at, self._pattern(at)) for at in sorted(found)] if found else []

    def first(self, text: str) -> int | None:
        """The place of the first pattern that matches somewhere in the text."""
        for at, pattern in self.candidates(text):
            if pattern.search(text):
                return at
        return None

    def search(self, text: str) -> re.Match[str] | None:
        """The match of the first pattern that has one."""
        for _, pattern in self.candidates(text):
            if found := pattern.search(text):
                return found
        return None

    def _pattern(self, at: int) -> re.Pattern[str]:
        if at not in self._compiled:
            self._compiled[at] = re.compile(self._sources[at], re.IGNORECASE)
        return self._compiled[at]

    @cached_property
    def _screen(self) -> Any:
        options = re2.Options()
        options.case_sensitive = False
        screen = re2.Set.SearchSet(options)
        for source in self._sources:
            screen.Add(_loosened(source))
        screen.Compile()
        return screen


def _loosened(pattern: str) -> str:
    """The pattern without look-around, and without the upper bounds that would make RE2's automaton large."""
    kept = []
    hidden_depth = 0
    for token in _TOKEN.findall(pattern):
        if hidden_depth or token in ("(?=", "(?!", "(?<=", "(?<!"):
            hidden_depth += token.startswith("(") - (token == ")")
        elif token.startswith("(?P<"):
            kept.append("(?:")
        elif token.startswith("{") and len(token) > 1:
            kept.append("*" if token.startswith("{0,") else "+")
        else:
            kept.append(token.replace("\\ue000", "\ue000"))
    return "".join(kept)
