"""Tells a person's words from other user-role text, by the rules in `machinery.yaml`.

A header is text that a channel puts before a message, such as a timestamp. It is taken off.
A `strip` rule matches text that is put anywhere inside a message. It is taken out.
A marker matches the start of a message that no person wrote, such as a notice from a scheduler.
"""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import re2
from pydantic import Field

from agentguard.errors import InputError, suggest
from agentguard.support.files import digest, read_text
from agentguard.support.parsing import FormatVersion, Strict, locate_field, parse_yaml, validate
from agentguard.support.patterns import Pattern, compile_pattern, straighten

_MOST_REMOVALS = 100  # Each costs a pass over the text. Any further headers stay in it.

# Under "headers", "strip" and "markers": each rule's pattern, by its name.
_RulesByKind: TypeAlias = dict[str, dict[str, str]]


class _MachineryFile(Strict):
    format: FormatVersion = 1
    headers: dict[str, Pattern | None] = {}
    elements: list[Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")]] = []
    strip: dict[str, Pattern | None] = {}
    markers: dict[str, Pattern | None] = {}


class Machinery:
    """The rules of several files together. A later file's rule replaces one of the same name, and null drops it.

    Attributes:
        hash: Changes when any rule does.
    """

    def __init__(self, paths: Iterable[Path]) -> None:
        rules: _RulesByKind = {"headers": {}, "strip": {}, "markers": {}}
        for path in paths:
            _add_rules(rules, path)
        self.hash = digest(rules)
        headers, strip, markers = (list(patterns.values()) for patterns in rules.values())
        self._strip = strip
        self._header_count = len(headers)
        self._removable = [*headers, *strip]
        self._compiled = cache(compile_pattern)
        leading = [*self._removable, *markers]
        self._at_start = _matcher(re2.Set.MatchSet, leading)
        self._inside = _matcher(re2.Set.SearchSet, strip)
        self._any_rule = _matcher(re2.Set.SearchSet, [*(rf"\A(?:{pattern})" for pattern in leading), *strip])

    def classify(self, text: str) -> tuple[Literal["operator", "machine"], str]:
        """The author of user-role text, and the text without its headers. If nothing is left, no person wrote it."""
        text = text.strip()
        if text[:1].isalnum() and not self._any_rule(_as_bytes(text)):
            return "operator", text  # One pass settles most of what starts with a word.
        removals, stripped, from_a_bot = 0, False, False
        while text:
            data = _as_bytes(text)
            at_start = sorted(self._at_start(data) or ())
            if at_start and self._is_marker(at_start[0]):
                return "machine", text
            if at_start and removals < _MOST_REMOVALS:
                # A marker may describe a header, such as one that names a bot as the sender.
                from_a_bot |= at_start[0] < self._header_count and self._is_marker(at_start[-1])
                end = self._compiled(self._removable[at_start[0]]).match(data).end()
                text = text[len(data[:end].decode(errors="ignore")) :].lstrip()
                removals += 1
            elif not stripped and (inside := self._inside(data)):
                for index in sorted(inside):
                    text = _without(self._compiled(self._strip[index]), text)
                stripped = True
            else:
                return "machine" if from_a_bot else "operator", text
        return "machine", text

    def _is_marker(self, index: int) -> bool:
        return index >= len(self._removable)


def _add_rules(rules: _RulesByKind, path: Path) -> None:
    text = read_text(path)
    file = validate(_MachineryFile, parse_yaml(text, path) or {}, path, text=text)
    for tag in file.elements:
        rules["strip"][f"<{tag}>"] = rf"(?ms)^[ \t]*<{tag}(?:\s[^>]*)?>.*?</{tag}>"
    for kind, given in (("headers", file.headers), ("strip", file.strip), ("markers", file.markers)):
        for name, pattern in given.items():
            if pattern is not None:
                rules[kind][name] = pattern
            elif rules[kind].pop(name, None) is None:
                where = locate_field(path, [kind, name], text)
                raise InputError(f"{where}: no rule to drop. {suggest(name, rules[kind])}")


def _as_bytes(text: str) -> bytes:
    """What the patterns are shown. RE2 is several times as fast on bytes as on text."""
    if text.isascii():
        return text.encode()
    return straighten(text).encode(errors="replace")


def _matcher(make_set: Any, patterns: list[str]) -> Callable[[bytes], list[int] | None]:
    """A function that gives, in one pass over some bytes, the indexes of the patterns that match."""
    together = make_set(compile_pattern("").options)
    for pattern in patterns:
        together.Add(straighten(pattern))
    try:
        together.Compile()
    except re2.error:
        raise InputError(
            "the patterns in machinery.yaml are too large to compile. Shorten their repeat counts."
        ) from None
    match: Callable[[bytes], list[int] | None] = together.Match
    return match


def _without(pattern: Any, text: str) -> str:
    kept, start = [], 0
    for found in pattern.finditer(_as_bytes(text).decode()):
        kept.append(text[start : found.start()])
        start = found.end()
    return "".join([*kept, text[start:]]).strip()
