"""Tells a person's words from other user-role text, by the same rules live and in replay."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from agentguard.parsing import Strict, parse_yaml, validate
from agentguard.patterns import Pattern, compile_pattern, straighten
from agentguard.storage import read_text


class _Rules(Strict):
    format: Literal[1] = 1
    strip: dict[str, Pattern] = {}
    markers: dict[str, Pattern] = {}


class Machinery:
    """The rules of several files together. A later file's rule replaces one of the same name."""

    def __init__(self, paths: Iterable[Path]) -> None:
        strip: dict[str, str] = {}
        markers: dict[str, str] = {}
        for path in paths:
            text = read_text(path)
            rules = validate(_Rules, parse_yaml(text, path) or {}, path, text=text)
            strip |= rules.strip
            markers |= rules.markers
        self._strip = compile_pattern("|".join(f"(?:{pattern})" for pattern in strip.values()))
        self._marker = compile_pattern("|".join(f"(?:{pattern})" for pattern in markers.values()))

    def classify(self, text: str) -> tuple[Literal["operator", "machine"], str]:
        """The author of user-role text, and the text without its headers."""
        text = text.strip()
        while found := self._strip.search(straighten(text)):
            text = (text[: found.start()] + text[found.end() :]).strip()
        return "machine" if not text or self._marker.match(straighten(text)) else "operator", text
