"""Triggers: versioned files that say which messages a card fires on."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from agentguard.events import Author, Message
from agentguard.parsing import Strict, Version, parse_yaml, validate
from agentguard.patterns import Pattern, compile_pattern, straighten
from agentguard.storage import decode, read_bytes, sha256


class _File(Strict):
    format: Literal[1] = 1
    name: str
    version: Version
    authors: Annotated[tuple[Author, ...], Field(min_length=1)] = ("operator",)
    window: Annotated[int, Field(gt=0)] | None = None
    terms: Annotated[dict[str, Pattern], Field(min_length=1)]
    exceptions: dict[str, Pattern] = {}


class Trigger:
    def __init__(self, path: Path) -> None:
        data = read_bytes(path)
        text = decode(data, path)
        self._file = validate(_File, parse_yaml(text, path), path, text=text)
        self.path = path
        self.hash = sha256(data)
        self.id = f"{self._file.name}@{self._file.version}"
        self.authors = frozenset(self._file.authors)
        self.terms = tuple(self._file.terms)
        self._terms = {name: compile_pattern(pattern) for name, pattern in self._file.terms.items()}
        self._exceptions = [compile_pattern(pattern) for pattern in self._file.exceptions.values()]

    def match(self, message: Message) -> list[str]:
        """The terms that make this message fire. Empty if it does not."""
        if message.author not in self.authors:
            return []
        text = straighten(message.text[-(self._file.window or 0) :])
        if any(pattern.search(text) for pattern in self._exceptions):
            return []
        return [name for name, pattern in self._terms.items() if pattern.search(text)]
