"""What a reader is, and what it yields."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from agentguard.messages import Record
from agentguard.messages.quoting import quoted
from agentguard.messages.shapes import ROLES, name_of
from agentguard.messages.times import DateOrder
from agentguard.support.lenient_json import decode_json

_WRAPPERS = {"conversations", "chats", "threads", "sessions", "data", "items", "records", "results", "history"}
# What code raises when a value lacks the shape that it expects.
MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


def identities(records: Iterable[Record]) -> list[int]:
    """For each, a number that every copy of the message has, in any process."""
    return [xxh3_64_intdigest((each.key or f"{each.session}\0{each.id}").encode()) for each in records]


class Damage(NamedTuple):
    """Something that could not be read."""

    file: str
    line: int
    cause: str

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Reader:
    """Reads one format. Give a subclass a `name`, `detect` and `read`; each file gets its own instance."""

    name: ClassVar[str]
    independent: ClassVar[bool] = False  # No state between values, so workers may share one file.
    text: ClassVar[bool] = False  # Values are lines of text, not JSON.

    file = ""  # A short name for the file, and the session of messages that have none.
    path: Path | None = None  # The file, unless it is inside a ZIP.
    line = 0  # Where the current value starts.
    position = 0  # Its number among the file's values, or its line.
    offset = 0  # If it is a slice of one huge object: how many elements came before.
    origin = ""  # Set in a part of a file whose lines are counted from the part's start.
    positional = False  # Whether a name was made from a position.
    skim = False  # Whether the caller can take a `Skimmed` batch.
    dates: DateOrder | None = None
    report: Callable[[int, str], None]
    _twins: Counter[str] | None = None

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether one of a file's first values shows that it has this format."""
        raise NotImplementedError

    def read(self, value: Any) -> Iterable[Record]:
        """The messages in a line, an array's element or a whole object. An error marks the value as damaged."""
        raise NotImplementedError

    def finish(self) -> Iterable[Record]:
        """The messages that were held back."""
        return ()

    def skip(self, cause: str) -> None:
        """Counts the current value as damaged."""
        self.report(self.line, cause)

    def session_name(self) -> str:
        """A name for a conversation without an id."""
        self.positional = True
        return f"{self.file}#{self.origin}{self.position}"

    def decode(self, line: bytes) -> Any:
        return line.decode(errors="replace").rstrip("\r\n") if self.text else decode_json(line)

    def take_lines(self, lines: list[bytes], first: int) -> list[Record]:
        records: list[Record] = []
        for self.line, line in enumerate(lines, first):
            self.position = self.line
            if line and not line.isspace():
                try:
                    value = self.decode(line)
                except ValueError as error:
                    self.skip(str(error))
                else:
                    self.take(value, records)
        return records

    def take(self, value: Any, records: list[Record]) -> None:
        if type(value) is dict and not _WRAPPERS.isdisjoint(value):
            inner = unwrapped(type(self), value)
            if inner and inner[0] is not value:
                return self._take_wrapped(inner, records)
        try:
            for record in self.read(value):
                records.append(self.complete(record))
        except MISSHAPEN as error:
            self.skip(cause_of(error, self.name))
        return None

    def _take_wrapped(self, values: list[Any], records: list[Record]) -> None:
        origin, position, offset = self.origin, self.position, self.offset
        self.origin, self.offset = f"{origin}{position}.", 0
        for self.position, value in enumerate(values, offset + 1):
            self.take(value, records)
        self.origin, self.position = origin, position

    def complete(self, record: Record) -> Record:
        """Checks a record, and fills in what its format lacks."""
        checked(record)
        record.line = record.line or self.line
        if not record.id:
            self.name_message(record)
        record.session = record.session or self.file
        return record

    def name_message(self, record: Record) -> None:
        """A message without an id is known by its time, or else its place, together with its text."""
        self.positional = True
        record.id = f"{self.file}:{self.origin}{self.position}"
        where = record.time if record.time is not None else (record.session or self.file, self.origin, self.position)
        calls = [call.name for call in record.tool_calls]
        mark = xxh3_64_hexdigest(f"{record.session}\0{where}\0{record.role}\0{calls}\0{record.content}".encode())
        if self._twins is None or len(self._twins) > 200_000:
            self._twins = Counter()
        self._twins[mark] += 1  # "ok" may really be sent twice in one minute.
        self._twins[record.id] += 1
        if (nth := self._twins[record.id]) > 1:
            record.id += f".{nth}"
        record.key = record.key or f"{mark}.{self._twins[mark]}"


def blocks_of(content: Any, kind: str) -> list[dict[str, Any]]:
    blocks = content if isinstance(content, list) else ()
    return [block for block in blocks if isinstance(block, dict) and block.get("type") == kind]


def checked(record: Record) -> Record:
    if record.role not in ROLES:
        raise ValueError(f"{quoted(record.role)} is not a role. Use user, assistant, tool or system.")
    if not (type(record.content) is type(record.id or "") is type(record.session or "") is str):
        raise ValueError("a message's content, id and session must be text")
    if record.tool_call_id is not None or record.name is not None:
        record.tool_call_id, record.name = name_of(record.tool_call_id) or None, name_of(record.name) or None
    if record.time is not None and not 0 <= record.time < 1e11:
        raise ValueError(f"{record.time} is not a time in seconds since 1970")
    for call in record.tool_calls:
        if type(call.name) is not str or type(call.id or "") is not str:
            raise ValueError("a tool call's name and id must be text")
    return record


def unwrapped(reader: type[Reader], value: Any) -> list[Any]:
    """The value if the reader knows it, or else what a wrapper such as {"conversations": [...]} holds."""
    if _knows(reader, value):
        return [value]
    if not isinstance(value, dict) or _WRAPPERS.isdisjoint(value):
        return []
    inner = (each for key, each in value.items() if key in _WRAPPERS)
    return next((each for each in inner if isinstance(each, list) and each and _knows(reader, each[0])), [])


def _knows(reader: type[Reader], value: Any) -> bool:
    try:
        return bool(reader.detect(value))
    except MISSHAPEN:
        return False


def cause_of(error: Exception, format: str) -> str:
    if isinstance(error, KeyError):
        return f"this {format} record has no {error}"
    if isinstance(error, ValueError):
        return str(error)
    return f"this is not shaped like a {format} record ({error})"
