"""Tells in one pass which of many patterns are worth trying on a sentence.

The grammar needs look-around, so it runs on Python's engine, which tries every pattern at every letter. RE2 is given
each pattern without its look-around. That matches wherever the pattern does, and in little else.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import re2

from agentguard.guards.locks.parse.words import grammar

_TOKEN = re.compile(r"\\u[0-9a-f]{4}|\\.|\[(?:\\.|[^\]\\])+\]|\(\?<?[=!]|\(\?P<\w+>|\{\d+,\d+\}|.", re.DOTALL)
_OTHER_LETTER = re.compile(r"[^\W\x00-\x7f]")


class Screened:
    """Patterns that are written as for `grammar`. Each is compiled when it is first needed."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._sources = list(patterns)
        self._compiled: dict[int, re.Pattern[str]] = {}

    def candidates(self, text: str) -> list[tuple[int, re.Pattern[str]]]:
        """The patterns that may match somewhere in the text, in order, each after its place among them all."""
        # RE2's letters are those of ASCII alone, so it may miss a match that has others.
        if not text.isascii() and _OTHER_LETTER.search(text):
            return [(at, self._pattern(at)) for at in range(len(self._sources))]
        return [(at, self._pattern(at)) for at in sorted(self._screen.Match(text.encode(errors="replace")) or ())]

    def _pattern(self, at: int) -> re.Pattern[str]:
        if at not in self._compiled:
            self._compiled[at] = grammar(self._sources[at])
        return self._compiled[at]

    @cached_property
    def _screen(self) -> Any:
        options = re2.Options()
        options.case_sensitive = False
        screen = re2.Set.SearchSet(options)
        for source in self._sources:
            screen.Add(_loosened(re.sub(r"\n\s*", "", source)))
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
