"""Native lines that need no repair, decoded straight to records. Any other line takes the slow way."""

from datetime import datetime
from itertools import filterfalse
from typing import Annotated, Any, Literal, Self

import msgspec

from agentguard.messages import Call, Record, text_of
from agentguard.support.lenient_json import decode_json

_Moment = Annotated[datetime, msgspec.Meta(tz=True)]
_Given = Annotated[str, msgspec.Meta(min_length=1)]


class _Call(Call, forbid_unknown_fields=True):
    args: msgspec.Raw = msgspec.Raw()  # Decoded only if a card listens to calls.


class _Common(Record, gc=False):
    role: Literal["user", "assistant", "tool", "system"]
    tool_calls: tuple[_Call, ...] = ()
    # These two are ours, so a line must not set them.
    key: str = msgspec.field(default="", name="(key)")
    line: int = msgspec.field(default=0, name="(line)")
    # A line with a value for one of these is refused here.
    additional_kwargs: None = None
    function_call: None = None
    tool_name: None = None
    status: None = None


class _Line(_Common):
    time: _Moment | None = None  # type: ignore[assignment]
    timestamp: None = None
    created_at: None = None
    session_id: None = None
    thread_id: None = None
    conversation_id: None = None


class _Outline(_Common):
    content: msgspec.Raw  # type: ignore[assignment]
    id: _Given
    session: _Given
    time: _Moment  # type: ignore[assignment]


decode_quickly = msgspec.json.Decoder(_Line).decode
_decode_outline = msgspec.json.Decoder(_Outline).decode
_decode_text = msgspec.json.Decoder(str).decode


class Skimmed(list[Any]):
    """Replay only counts most messages, so times, and content outside the user role, wait for `open`."""

    first: float
    last: float

    @classmethod
    def of(cls, lines: list[bytes]) -> Self | None:
        try:
            batch = cls(map(_decode_outline, lines))
            for line in filterfalse(bytes.isascii, lines):
                line.decode()  # Passing over text does not check it.
            for record in [record for record in batch if record.role == "user"]:
                record.content = _text(record.content)
            times = [record.time for record in batch]
            batch.first, batch.last = min(times).timestamp(), max(times).timestamp()
        except (ValueError, RecursionError, OverflowError):
            return None
        return batch if batch.first > 0 and batch.last < 1e11 else None

    def open(self, index: int) -> Record:
        record: Any = self[index]
        if record.role != "user":
            record.content = _text(record.content)
        record.time = record.time.timestamp()
        return record  # type: ignore[no-any-return]

    def times(self) -> list[float]:
        return [each.time if type(each.time) is float else each.time.timestamp() for each in self]


def _text(content: Any) -> str:
    try:
        return _decode_text(content)
    except ValueError:
        pass
    try:
        return text_of(decode_json(bytes(content)))
    except (ValueError, RecursionError):
        return bytes(content).decode()
