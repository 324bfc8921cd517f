"""Two fast ways to decode lines of the native format. Each refuses a line that needs any repair.

`decode_plain_line` turns one line straight into a record. `Skimmed` decodes a whole block of lines only as far as
counting them needs. What they refuse goes through `Reader.take_lines`, which accepts every form.
"""

from datetime import datetime
from itertools import filterfalse
from typing import Annotated, Any, Literal, Self

import msgspec

from agentguard.messages import Call, Record, text_by_role
from agentguard.support.lenient_json import decode_json

_ZonedTime = Annotated[datetime, msgspec.Meta(tz=True)]
_NonEmptyText = Annotated[str, msgspec.Meta(min_length=1)]
_LATEST_TIME = 1e11


class _UndecodedCall(Call, forbid_unknown_fields=True):
    args: msgspec.Raw = msgspec.Raw(b"null")  # Decoded only if a card listens to calls.


class _NativeFields(Record, gc=False):
    """What both ways ask of a line. A field of type None makes msgspec refuse a line that gives it a value."""

    role: Literal["user", "assistant", "tool", "system"]
    tool_calls: tuple[_UndecodedCall, ...] = ()
    context: Any = None  # The reader drops one that is not an object.
    # The reader fills these in. They are renamed so that a line cannot.
    key: str = msgspec.field(default="", name="(key)")
    line: int = msgspec.field(default=0, name="(line)")
    # Other formats' ways to give calls, tools and errors.
    additional_kwargs: None = None
    function_call: None = None
    tool_name: None = None
    status: None = None
    is_error: None = None
    response_metadata: None = None


class _PlainLine(_NativeFields):
    time: _ZonedTime | None = None  # type: ignore[assignment]
    # Other names for the time and the session.
    timestamp: None = None
    created_at: None = None
    session_id: None = None
    thread_id: None = None
    conversation_id: None = None


class _SkimmedLine(_NativeFields):
    content: msgspec.Raw  # type: ignore[assignment]
    id: _NonEmptyText
    session: _NonEmptyText
    time: _ZonedTime  # type: ignore[assignment]


# Gives a record whose time is still a datetime, or raises ValueError.
decode_plain_line = msgspec.json.Decoder(_PlainLine).decode
_decode_skimmed_line = msgspec.json.Decoder(_SkimmedLine).decode
_decode_string = msgspec.json.Decoder(str).decode


class Skimmed(list[Any]):
    """A batch of records that are only partly decoded, because replay does no more than count most messages.

    Until `open` is called for a record, its time is a datetime, and its content is raw JSON unless its role is "user".

    Attributes:
        first: The earliest time in the batch, in seconds since 1970.
        last: The latest.
        has_contexts: Whether any record gives a context.
    """

    first: float
    last: float
    has_contexts = False

    @classmethod
    def of(cls, lines: list[bytes]) -> Self | None:
        """Skims a block, or returns None unless every line is a plain message with an id, a session and a time."""
        try:
            batch = cls(map(_decode_skimmed_line, lines))
            for line in filterfalse(bytes.isascii, lines):
                line.decode()  # msgspec does not check that the content which it leaves raw is UTF-8.
            times = []
            for record in batch:
                times.append(record.time)
                if record.role == "user":
                    record.content = _content_text(record.content, "user")
                if record.context is not None:
                    batch._check_context(record)
            batch.first, batch.last = min(times).timestamp(), max(times).timestamp()
        except (ValueError, RecursionError, OverflowError):
            return None
        return batch if batch.first > 0 and batch.last < _LATEST_TIME else None

    def _check_context(self, record: Record) -> None:
        if type(record.context) is dict:
            self.has_contexts = True
        else:
            record.context = None

    def open(self, index: int) -> Record:
        """Finishes decoding the record at this index, and returns it. Call it at most once for each."""
        record: Any = self[index]
        if record.role != "user":
            record.content = _content_text(record.content, record.role)
        record.time = record.time.timestamp()
        return record  # type: ignore[no-any-return]

    def times(self) -> list[float]:
        """Each record's time in seconds since 1970, whether or not it has been opened."""
        return [each.time if type(each.time) is float else each.time.timestamp() for each in self]


def _content_text(raw: Any, role: str) -> str:
    """Content is nearly always a JSON string, but may be a list of blocks or any other value."""
    try:
        return _decode_string(raw)
    except ValueError:
        pass
    try:
        return text_by_role(decode_json(bytes(raw)), role)
    except (ValueError, RecursionError):
        return bytes(raw).decode()
