"""JSON a value at a time, so that one huge export needs little memory."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TextIO

from agentguard.support import limits
from agentguard.support.lenient_json import LENIENT, whole_characters

WHOLE_CHARS = 8 * 2**20  # A top-level object beyond this is read in slices.
_SLICE_CHARS = 2**20
_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class Broken(ValueError):
    """The file cannot be read beyond this line."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class _TooBig(Exception):
    pass


class Item(NamedTuple):
    value: Any
    line: int
    offset: int = 0  # In a slice of a huge object: how many elements of its array came before.


class JsonStream:
    """The top-level values of a document. An array gives its elements."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._text = ""
        self._at = 0
        self._dropped = 0
        self._line = 1
        self._counted = 0

    @property
    def consumed(self) -> int:
        return self._dropped + self._at

    def __iter__(self) -> Iterator[Item]:
        while first := self._peek():
            if first == "[":
                yield from self._elements()
                continue
            try:
                item = self._value(WHOLE_CHARS if first == "{" else None)
            except _TooBig:
                yield from self._slices()
            else:
                yield item

    def _elements(self) -> Iterator[Item]:
        self._expect("[")
        while self._peek() != "]":
            yield self._value()
            if self._peek() != "]":
                self._expect(",")
        self._expect("]")

    def _slices(self) -> Iterator[Item]:
        """A huge object as several, each with the members read so far and a part of the big array."""
        members: dict[str, Any] = {}
        line, sliced = self._here(), False
        self._expect("{")
        while self._peek() != "}":
            key = str(self._value().value)
            self._expect(":")
            if self._peek() == "[":
                part: list[Any] = []
                offset, start = 0, self.consumed
                for item in self._elements():
                    line = line if part else item.line
                    part.append(item.value)
                    if self.consumed - start > _SLICE_CHARS:
                        yield Item(members | {key: part}, line, offset)
                        part, offset, start, sliced = [], offset + len(part), self.consumed, True
                if not offset:
                    members[key] = part
                elif part:
                    yield Item(members | {key: part}, line, offset)
            else:
                members[key] = self._value().value
            if self._peek() != "}":
                self._expect(",")
        self._expect("}")
        if not sliced:
            yield Item(members, line)

    def _value(self, most: int | None = None) -> Item:
        self._peek()
        line = self._here()
        while True:
            try:
                value, end = LENIENT.raw_decode(self._text, self._at)
                if _SURROGATE.search(self._text, self._at, end):
                    value = whole_characters(value)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos >= len(self._text) - 12
                place = line + self._text.count("\n", self._at, error.pos)
                if cut and len(self._text) - self._at > (most or limits.LINE_BYTES):
                    if most:
                        raise _TooBig from None
                    raise Broken(line, f"one JSON value is over the limit of {limits.LINE_BYTES:,} bytes") from None
                if not (cut and self._more()):
                    raise Broken(place, f"not valid JSON: {error.msg.removesuffix(' at')}") from None
            except (ValueError, RecursionError):
                raise Broken(line, "the JSON is nested too deeply or holds too long a number") from None
            else:
                if end < len(self._text) or not isinstance(value, int | float) or not self._more():
                    self._at = end
                    return Item(value, line)

    def _peek(self) -> str:
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._more():
                return self._text[self._at : self._at + 1]

    def _expect(self, mark: str) -> None:
        if (found := self._peek()) != mark:
            cause = f"expected {mark!r} and found {found!r}" if found else "the file ends too soon"
            raise Broken(self._here(), f"not valid JSON: {cause}")
        self._at += 1

    def _here(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def _more(self) -> bool:
        """Doubles what is held, so that a long value is parsed only a few times."""
        if not (more := self._file.read(max(2**18, len(self._text) - self._at))):
            return False
        self._here()
        self._dropped += self._at
        self._text, self._at, self._counted = self._text[self._at :] + more, 0, 0
        return True
