"""The members of a Claude Code log's lines that are read. The rest, which is most of the file, is never decoded."""

from typing import Any

import msgspec
from msgspec import Struct


class ResultBlock(Struct, gc=False):
    """A block inside a tool's result. A picture has no text."""

    text: str | None = None


class LoggedBlock(Struct, gc=False):
    """A block of a message: text, a call, a result, or something that is not read."""

    type: str = "text"
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    content: str | list[ResultBlock | str] | dict[str, Any] | None = None
    is_error: Any = None
    mime_type: Any = None  # Text that has one is an attached file's.


class LoggedMessage(Struct, gc=False):
    """What the API was sent, or returned."""

    content: str | list[LoggedBlock | str] | None
    id: Any = None
    model: Any = None


class OriginFlags(Struct, gc=False, rename="camel", kw_only=True):
    """The flags by which a line or an attachment says that no person wrote it."""

    is_meta: Any = None
    is_compact_summary: Any = None
    is_synthetic: Any = None
    plan_content: Any = None
    source_tool_use_id: Any = msgspec.field(default=None, name="sourceToolUseID")  # A tool, such as Skill, added it.
    prompt_source: Any = None
    origin: Any = None

    @property
    def is_machine(self) -> bool:
        """Whether any of them does."""
        flags = (self.is_meta, self.is_compact_summary, self.is_synthetic, self.plan_content, self.source_tool_use_id)
        if any(flags) or self.prompt_source == "system":
            return True
        return isinstance(self.origin, dict) and self.origin.get("kind", "human") != "human"


class Attachment(OriginFlags, gc=False):
    """Something sent along with a turn. Only a `queued_command` is read."""

    type: Any = None
    prompt: Any = None
    command_mode: Any = "prompt"


class LogLine(OriginFlags, gc=False):
    """One line of a session's log, or of `--output-format stream-json`, whose names are in snake case."""

    type: str
    uuid: str | None = None
    parent_uuid: str | None = None
    logical_parent_uuid: str | None = None
    forked_from: Any = None
    session_id: str | None = None
    streamed_session_id: str | None = msgspec.field(default=None, name="session_id")
    timestamp: Any = None
    message: LoggedMessage | None = None
    is_sidechain: Any = None
    agent_id: Any = None
    parent_tool_use_id: Any = msgspec.field(default=None, name="parent_tool_use_id")
    operation: Any = None
    content: Any = None
    attachment: Attachment | None = None


# Raises ValueError for a line that is damaged or unusual.
decode_log_line = msgspec.json.Decoder(LogLine).decode
