"""Reads a JSON document a value at a time, so that one huge export needs little memory."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TextIO

from agentguard.support import limits
from agentguard.support.lenient_json import LENIENT, whole_characters

WHOLE_CHARS = 8 * 2**20  # A top-level object beyond this is read in slices.
_SLICE_CHARS = 2**20
_READ_CHARS = 2**18
_LONGEST_TOKEN = 12  # An error this near the end of the buffer may only mean that a token was cut in two.
# `opencode export` prints this before its JSON, and some shells save both.
BANNER = re.compile(r"\ufeff?Exporting session: \w+")
_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class BrokenJson(ValueError):
    """The document cannot be read beyond the line in `line`."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class _ObjectTooBig(Exception):
    pass


class StreamedValue(NamedTuple):
    """A JSON value, and the line on which it starts."""

    value: Any
    line: int
    offset: int = 0  # In a slice of a huge object: how many elements of its array came before.


class JsonStream:
    """Iterates over the top-level values of a document, and raises `BrokenJson` where it can go no further.

    A top-level array gives its elements. A top-level object that is too big to hold comes as several objects, each
    with the members read so far and a slice of its big array.
    """

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._buffer = ""
        self._at = 0  # The next character to read, as an index into the buffer.
        self._dropped = 0  # How many characters came before the buffer.
        self._line = 1  # The line number at the index `_counted`.
        self._counted = 0

    @property
    def consumed(self) -> int:
        """How many characters have been read."""
        return self._dropped + self._at

    def __iter__(self) -> Iterator[StreamedValue]:
        if self._peek() and (banner := BANNER.match(self._buffer, self._at)):
            self._at = banner.end()
        while first := self._peek():
            if first == "[":
                yield from self._elements()
                continue
            try:
                item = self._value(can_slice=first == "{")
            except _ObjectTooBig:
                yield from self._object_in_slices()
            else:
                yield item

    def _elements(self) -> Iterator[StreamedValue]:
        self._expect("[")
        while self._peek() != "]":
            yield self._value()
            if self._peek() != "]":
                self._expect(",")
        self._expect("]")

    def _object_in_slices(self) -> Iterator[StreamedValue]:
        members: dict[str, Any] = {}
        line, sliced = self._current_line(), False
        self._expect("{")
        while self._peek() != "}":
            key = str(self._value().value)
            self._expect(":")
            if self._peek() == "[":
                for part, is_whole in self._array_in_slices():
                    line = part.line or line
                    if is_whole:
                        members[key] = part.value
                    else:
                        sliced = True
                        yield StreamedValue(members | {key: part.value}, line, part.offset)
            else:
                members[key] = self._value().value
            if self._peek() != "}":
                self._expect(",")
        self._expect("}")
        if not sliced:
            yield StreamedValue(members, line)

    def _array_in_slices(self) -> Iterator[tuple[StreamedValue, bool]]:
        """Lists of consecutive elements, each with whether it is the whole array. An empty array has the line 0."""
        elements: list[Any] = []
        line, offset, start = 0, 0, self.consumed
        for item in self._elements():
            if not elements:
                line = item.line
            elements.append(item.value)
            if self.consumed - start > _SLICE_CHARS:
                yield StreamedValue(elements, line, offset), False
                offset += len(elements)
                elements, start = [], self.consumed
        if elements or offset == 0:
            yield StreamedValue(elements, line, offset), offset == 0

    def _value(self, *, can_slice: bool = False) -> StreamedValue:
        """Parses the next value, and reads more of the file until all of it is in the buffer."""
        self._peek()
        line = self._current_line()
        while True:
            try:
                value, end = LENIENT.raw_decode(self._buffer, self._at)
                if _SURROGATE.search(self._buffer, self._at, end):
                    value = whole_characters(value)
            except json.JSONDecodeError as error:
                self._read_more_or_raise(error, line, can_slice)
                continue
            except (ValueError, RecursionError):
                raise BrokenJson(line, "the JSON is nested too deeply or holds too long a number") from None
            number_may_go_on = end == len(self._buffer) and isinstance(value, int | float)
            if not (number_may_go_on and self._read_more()):
                self._at = end
                return StreamedValue(value, line)

    def _read_more_or_raise(self, error: json.JSONDecodeError, line: int, can_slice: bool) -> None:
        """Reads on if the value failed to parse only because the buffer ends inside it."""
        if error.msg.startswith("Unterminated") or error.pos >= len(self._buffer) - _LONGEST_TOKEN:
            held = len(self._buffer) - self._at
            if can_slice and held > WHOLE_CHARS:
                raise _ObjectTooBig from None
            if not can_slice and held > limits.LINE_BYTES:
                raise BrokenJson(line, f"one JSON value is over the limit of {limits.LINE_BYTES:,} bytes") from None
            if self._read_more():
                return
        error_line = line + self._buffer.count("\n", self._at, error.pos)
        raise BrokenJson(error_line, f"not valid JSON: {error.msg.removesuffix(' at')}") from None

    def _peek(self) -> str:
        """Passes over white space and returns the next character, or "" at the end of the file."""
        while True:
            self._at = _SPACE.match(self._buffer, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def _expect(self, character: str) -> None:
        if (found := self._peek()) != character:
            cause = f"expected {character!r} and found {found!r}" if found else "the file ends too soon"
            raise BrokenJson(self._current_line(), f"not valid JSON: {cause}")
        self._at += 1

    def _current_line(self) -> int:
        self._line += self._buffer.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def _read_more(self) -> bool:
        """Doubles the unread part of the buffer, so that a long value is parsed only a few times. False at the end."""
        more = self._file.read(max(_READ_CHARS, len(self._buffer) - self._at))
        if not more:
            return False
        self._current_line()  # Counts the lines that are about to be dropped.
        self._dropped += self._at
        self._buffer = self._buffer[self._at :] + more
        self._at = self._counted = 0
        return True
