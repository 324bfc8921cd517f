"""Tells a person's words from other user-role text, by the same rules live and in replay."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import re2
from pydantic import Field

from agentguard.errors import InputError, suggest
from agentguard.support.files import digest, read_text
from agentguard.support.parsing import Strict, parse_yaml, place, validate
from agentguard.support.patterns import Pattern, compile_pattern, straighten

_MOST_HEADERS = 100  # Each costs a pass over the text. Any beyond these stay in it.


class _Rules(Strict):
    format: Literal[1] = 1
    headers: dict[str, Pattern | None] = {}
    elements: list[Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")]] = []
    strip: dict[str, Pattern | None] = {}
    markers: dict[str, Pattern | None] = {}


class Machinery:
    """The rules of several files together. A later file's rule replaces one of the same name."""

    def __init__(self, paths: Iterable[Path]) -> None:
        kinds: dict[str, dict[str, str]] = {"headers": {}, "strip": {}, "markers": {}}
        for path in paths:
            text = read_text(path)
            rules = validate(_Rules, parse_yaml(text, path) or {}, path, text=text)
            kinds["strip"] |= {f"<{tag}>": rf"(?ms)^[ \t]*<{tag}(?:\s[^>]*)?>.*?</{tag}>" for tag in rules.elements}
            for kind, known in kinds.items():
                for name, pattern in getattr(rules, kind).items():
                    if pattern is not None:
                        known[name] = pattern
                    elif known.pop(name, None) is None:
                        raise InputError(f"{place(path, [kind, name], text)}: no rule to drop. {suggest(name, known)}")
        self.hash = digest(kinds)
        headers, strip, markers = (list(known.values()) for known in kinds.values())
        self._removers = [*headers, *strip]
        self._headers = len(headers)
        self._compiled = cache(compile_pattern)
        leading = [*headers, *strip, *markers]
        self._at_start = _matcher(re2.Set.MatchSet, leading)
        self._inside = _matcher(re2.Set.SearchSet, strip)
        self._any_rule = _matcher(re2.Set.SearchSet, [*(rf"\A(?:{pattern})" for pattern in leading), *strip])

    def classify(self, text: str) -> tuple[Literal["operator", "machine"], str]:
        """The author of user-role text, and the text without its headers."""
        text = text.strip()
        if text[:1].isalnum() and not self._any_rule(_plain(text)):
            return "operator", text  # One pass settles most of what starts with a word.
        headers, stripped, marked = _MOST_HEADERS, False, False
        while text:
            found = self._at_start(plain := _plain(text))
            if found and (first := min(found)) >= len(self._removers):
                break
            if found and headers:
                # A marker may describe a header, such as one that names a bot as the sender.
                marked = marked or (first < self._headers and max(found) >= len(self._removers))
                end = self._compiled(self._removers[first]).match(plain).end()
                text, headers = text[len(plain[:end].decode(errors="ignore")) :].lstrip(), headers - 1
            elif not stripped and (inside := self._inside(plain)):
                for index in sorted(inside):
                    text = _without(self._compiled(self._removers[self._headers + index]), text)
                stripped = True
            else:
                return "machine" if marked else "operator", text
        return "machine", text


def _plain(text: str) -> bytes:
    return text.encode() if text.isascii() else straighten(text).encode(errors="replace")


def _matcher(make: Any, patterns: list[str]) -> Any:
    """A function that tells in one pass over some bytes which of the patterns match."""
    together = make(compile_pattern("").options)
    for pattern in patterns:
        together.Add(straighten(pattern))
    try:
        together.Compile()
    except re2.error:
        raise InputError("the machinery rules are too large to compile. Shorten their repeat counts.") from None
    return together.Match


def _without(pattern: Any, text: str) -> str:
    kept, start = [], 0
    for found in pattern.finditer(_plain(text).decode()):
        kept.append(text[start : found.start()])
        start = found.end()
    return "".join([*kept, text[start:]]).strip()
