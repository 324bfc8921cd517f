"""The base class of every archive format's reader, and helpers that readers share."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from agentguard.messages import Call, Record
from agentguard.messages.quoting import quoted
from agentguard.messages.shapes import ROLES, name_of
from agentguard.messages.times import DateOrder
from agentguard.support.lenient_json import decode_json, values_on_line

# Keys under which an export may hold its list, as in {"conversations": [...]}.
_WRAPPERS = {
    *("conversations", "chats", "threads", "sessions", "traces"),
    *("data", "items", "records", "results", "history"),
}
# What code raises when a value lacks the shape that it expects.
SHAPE_ERRORS = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
_COUNTS_KEPT = 200_000  # Bounds the memory for numbering repeated messages.


def identities(records: Iterable[Record]) -> list[int]:
    """A number for each record, which is the same for every copy of that message and in every process."""
    return [xxh3_64_intdigest((each.key or f"{each.session}\0{each.id}").encode()) for each in records]


def with_wording(identity: int, record: Record) -> int:
    """The identity, told apart from that of an edit of a user's message, which keeps its id. Only for this process."""
    if record.role != "user" or record.key:
        return identity
    return identity ^ hash(record.content)


class Damage(NamedTuple):
    """Something that could not be read.

    Attributes:
        file: The archive, as the user named it.
        line: The line, counted from 1, or 0 if the fault is with the whole file.
        cause: What is wrong, in words for the user.
    """

    file: str
    line: int
    cause: str

    @property
    def place(self) -> str:
        """`file:line`, or the file alone if there is no line."""
        return f"{self.file}:{self.line}" if self.line else self.file


class Reader:
    """Reads one format. Give a subclass a `name`, `detect` and `read`; each file gets its own instance.

    Example:
        class Helpdesk(Reader):
            name = "helpdesk"

            @staticmethod
            def detect(value):
                return "ticket" in value and "said" in value

            def read(self, value):
                yield Record("user", value["said"], session=str(value["ticket"]))

    Attributes:
        name: The format's name, for `--format` and for reports.
        independent: Set it if the reader keeps nothing between values. Workers may then share one file.
        text: Set it if the values are lines of text, not JSON.
        marked_at_start: Set it if only a file's first value can show the format, because others may quote the mark.
    """

    name: ClassVar[str]
    independent: ClassVar[bool] = False
    text: ClassVar[bool] = False
    marked_at_start: ClassVar[bool] = False

    # The rest is set for the reader while a file is read.
    file = ""  # A short name for the file, and the session of messages that have none.
    session = ""  # The session that the file goes on with, if `find` could tell.
    path: Path | None = None  # The file, unless it is inside a ZIP.
    line = 0  # The line on which the current value starts.
    position = 0  # The current value's number in a JSON document, or its line in JSON Lines.
    offset = 0  # If the value is a slice of one huge object: how many elements came before.
    origin = ""  # Goes before `position` in made-up names, where that is not counted from the file's start.
    positional = False  # Whether any id or session name has been made up from a position.
    skim = False  # Whether `take_lines` may return a `Skimmed` batch, whose records are only partly decoded.
    dates: DateOrder | None = None  # Whether the day or the month comes first, if the user said.
    report: Callable[[int, str], None]  # Takes the line and the cause of each damaged value.
    _counts: Counter[str] | None = None  # Made on first use, since a subclass need not call __init__.

    @staticmethod
    def detect(value: Any) -> bool:
        """Recognises the format.

        Args:
            value: One of a file's first values, of any shape. An error that its shape causes counts as False.

        Returns:
            Whether it shows that the file has this format.
        """
        raise NotImplementedError

    def read(self, value: Any) -> Iterable[Record]:
        """Turns one value into messages. If this raises an error, the value is counted as damaged.

        Args:
            value: A line, an element of a top-level array, or a whole top-level object.

        Returns:
            Its messages, in order. Ids and sessions that are left empty are filled in.
        """
        raise NotImplementedError

    def finish(self) -> Iterable[Record]:
        """Called at the end of the file. Returns any messages that `read` held back."""
        return ()

    def skip(self, cause: str) -> None:
        """Counts the current value as damaged, with `cause` as the reason that the user is shown."""
        self.report(self.line, cause)

    def session_name(self) -> str:
        """Makes up a name for a conversation that has no id, from the file and the position in it."""
        self.positional = True
        return f"{self.file}#{self.origin}{self.position}"

    def decode(self, line: bytes) -> Any:
        """The value on one line of UTF-8: its JSON, or its text if `text` is set.

        Raises:
            ValueError: If the line is damaged.
        """
        if self.text:
            return line.decode(errors="replace").rstrip("\r\n")
        return decode_json(line)

    def take_lines(self, lines: list[bytes], first: int) -> list[Record]:
        """Reads a block of lines. Blank ones are passed over, and damaged ones are reported.

        Args:
            lines: Whole lines, in UTF-8.
            first: The number of the first of them.

        Returns:
            Their messages, completed.
        """
        records: list[Record] = []
        for number, line in enumerate(lines, first):
            self.line = self.position = number
            if not line or line.isspace():
                continue
            try:
                value = self.decode(line)
            except ValueError as error:
                self._take_run_together(line, str(error), records)
            else:
                self.take(value, records)
        return records

    def _take_run_together(self, line: bytes, cause: str, records: list[Record]) -> None:
        """Two writers, or files joined end to end, can leave several objects on a line."""
        values, is_whole = values_on_line(line)
        self._take_wrapped(values, records)
        if not is_whole:
            self.skip(cause)

    def take(self, value: Any, records: list[Record]) -> None:
        """Reads one value and appends its completed messages to `records`, or reports it as damaged."""
        if type(value) is dict and not _WRAPPERS.isdisjoint(value):
            inner = unwrapped(type(self), value)
            if inner and inner[0] is not value:
                self._take_wrapped(inner, records)
                return
        try:
            for record in self.read(value):
                records.append(self.complete(record))
        except SHAPE_ERRORS as error:
            self.skip(cause_of(error, self.name))

    def _take_wrapped(self, values: list[Any], records: list[Record]) -> None:
        """Reads the values inside a wrapper or on one line. They are numbered below its position: 1.1, 1.2."""
        origin, position, offset = self.origin, self.position, self.offset
        self.origin, self.offset = f"{origin}{position}.", 0
        for number, value in enumerate(values, offset + 1):
            self.position = number
            self.take(value, records)
        self.origin, self.position = origin, position

    def complete(self, record: Record) -> Record:
        """Checks a record's fields, fills in a missing line, id or session, and returns it."""
        check_record(record)
        record.line = record.line or self.line
        if not record.id:
            self.name_message(record)
        record.session = record.session or self.file
        return record

    def name_message(self, record: Record) -> None:
        """Gives a record that has no id one made from its position, and a `key` by which a copy is recognised.

        The key comes from its text together with its time, or with its position if it has no time.
        """
        self.positional = True
        record.id = f"{self.file}:{self.origin}{self.position}"
        where = record.time if record.time is not None else (record.session or self.file, self.origin, self.position)
        calls = [call.name for call in record.tool_calls]
        hashed = xxh3_64_hexdigest(f"{record.session}\0{where}\0{record.role}\0{calls}\0{record.content}".encode())
        if self._counts is None or len(self._counts) > _COUNTS_KEPT:
            self._counts = Counter()
        self._counts[hashed] += 1  # "ok" may really be sent twice in one minute.
        self._counts[record.id] += 1  # One value may hold several messages.
        if (nth := self._counts[record.id]) > 1:
            record.id += f".{nth}"
        record.key = record.key or f"{hashed}.{self._counts[hashed]}"


def blocks_of(content: Any, kind: str) -> list[dict[str, Any]]:
    """The blocks in a message's content whose `type` is `kind`. Content that is not a list has none."""
    if not isinstance(content, list):
        return []
    return [block for block in content if isinstance(block, dict) and block.get("type") == kind]


def check_record(record: Record) -> Record:
    """Returns the record, with its tool's name and call id made text.

    Raises:
        ValueError: If its role is unknown, its time is implausible, or a field that must be text is not.
    """
    if record.role not in ROLES:
        raise ValueError(f"{quoted(record.role)} is not a role. Use user, assistant, tool or system.")
    if not (type(record.content) is type(record.id or "") is type(record.session or "") is str):
        raise ValueError("a message's content, id and session must be text")
    if record.tool_call_id is not None or record.name is not None:
        record.tool_call_id, record.name = name_of(record.tool_call_id) or None, name_of(record.name) or None
    if record.time is not None and not 0 <= record.time < 1e11:
        raise ValueError(f"{record.time} is not a time in seconds since 1970")
    if record.tool_calls:
        _check_calls(record.tool_calls)
    return record


def _check_calls(calls: Iterable[Call]) -> None:
    for call in calls:
        if type(call.name) is not str or type(call.id or "") is not str:
            raise ValueError("a tool call's name and id must be text")


def unwrapped(reader: type[Reader], value: Any) -> list[Any]:
    """The values that the reader recognises: this one, or those in a wrapper such as {"conversations": [...]}."""
    if _knows(reader, value):
        return [value]
    if not isinstance(value, dict) or _WRAPPERS.isdisjoint(value):
        return []
    for key, inner in value.items():
        if key in _WRAPPERS and isinstance(inner, list) and inner and _knows(reader, inner[0]):
            return inner
    return []


def _knows(reader: type[Reader], value: Any) -> bool:
    try:
        return bool(reader.detect(value))
    except SHAPE_ERRORS:
        return False


def cause_of(error: Exception, format: str) -> str:
    """Words for the user, for an error that was raised while a record of the named format was read."""
    if isinstance(error, KeyError):
        return f"this {format} record has no {error}"
    if isinstance(error, ValueError):
        return str(error)
    return f"this is not shaped like a {format} record ({error})"
