"""Claude Code's session logs."""

from collections import deque
from collections.abc import Iterator
from typing import Any, TypedDict

import msgspec

from agentguard.archives.base import MISSHAPEN, Reader, blocks_of, cause_of
from agentguard.messages import Call, Record, text_of
from agentguard.messages.times import epoch
from agentguard.support.files import digest

_REJECTION = "The user doesn't want to proceed"
_FEEDBACK = "the user said:"
_BOOKKEEPING = {
    "attachment": "sessionId",
    "progress": "sessionId",
    "summary": "leafUuid",
    "file-history-snapshot": "messageId",
    "queue-operation": "operation",
}


class _Message(TypedDict, total=False):
    id: Any
    model: Any
    content: Any


class _Line(TypedDict, total=False):
    """The members that matter. The rest, which is most of the file, is passed over undecoded."""

    type: Any
    uuid: Any
    sessionId: Any
    timestamp: Any
    message: _Message
    isSidechain: Any
    agentId: Any
    isMeta: Any
    isCompactSummary: Any
    planContent: Any
    origin: Any
    promptSource: Any
    operation: Any
    content: Any
    attachment: Any


_decode = msgspec.json.Decoder(_Line).decode


class ClaudeCode(Reader):
    name = "claude-code"

    def __init__(self) -> None:
        self._reply: Record | None = None  # It may go on in later lines.
        self._reply_id: object = None
        self._after: list[Record] = []
        self._tools: dict[str, str] = {}
        self._queue: deque[Record] = deque()
        # A queued message may be logged as a removal from the queue, as an attachment, or as both.
        self._removed: list[str] = []
        self._attached: list[str] = []

    @staticmethod
    def detect(value: Any) -> bool:
        if value["type"] in ("user", "assistant"):
            return "message" in value and ("uuid" in value or "sessionId" in value)
        return _BOOKKEEPING[value["type"]] in value

    def decode(self, line: bytes) -> Any:
        try:
            return _decode(line)
        except (ValueError, RecursionError):
            return super().decode(line)

    def take(self, value: Any, records: list[Record]) -> None:
        """Records are held back here, so each was completed while its own line was the current one."""
        try:
            records += self.read(value)
        except MISSHAPEN as error:
            self.skip(cause_of(error, self.name))

    def read(self, value: Any) -> Iterator[Record]:
        kind = value["type"]
        if kind == "assistant":
            yield from self._assistant(value)
        elif kind in ("user", "queue-operation", "attachment"):
            records = self._user(value) if kind == "user" else self._queued(value)
            self._after += [self.complete(record) for record in records]
            if self._reply is None or len(self._after) > 100:
                yield from self.finish()

    def finish(self) -> list[Record]:
        held = [self._reply, *self._after] if self._reply else self._after
        self._reply, self._after = None, []
        return held

    def _record(self, value: Any, role: str, text: str, suffix: str = "") -> Record:
        uuid = f"{value['uuid']}{suffix}" if value.get("uuid") else ""
        # Forks and resumed sessions copy lines under a new session id, so the uuid alone is the key.
        record = Record(role, text, uuid, value.get("sessionId") or "", epoch(value.get("timestamp")), key=uuid)
        record.line = self.line
        if value.get("isSidechain"):
            record.subagent = str(value.get("agentId") or "sidechain")
        return record

    def _assistant(self, value: Any) -> Iterator[Record]:
        message = value["message"]
        content = message["content"]
        text = text_of(content)
        calls = [Call(block["name"], block.get("input"), block["id"]) for block in blocks_of(content, "tool_use")]
        for call in calls:
            self._tools[call.id] = call.name
        record = self._record(value, "system" if message.get("model") == "<synthetic>" else "assistant", text)
        record.tool_calls = calls
        self.complete(record)
        reply = self._reply
        if reply and message.get("id") and self._reply_id == (message["id"], record.session):
            if text and text not in reply.content:
                reply.content = f"{reply.content}\n{text}".lstrip()
            reply.tool_calls = [*reply.tool_calls, *(call for call in calls if call not in reply.tool_calls)]
        else:
            yield from self.finish()
            self._reply, self._reply_id = record, (message.get("id"), record.session)

    def _user(self, value: Any) -> Iterator[Record]:
        content = value["message"]["content"]
        results = blocks_of(content, "tool_result")
        typed = []
        for number, block in enumerate(results):
            record = self._record(value, "tool", text_of(block.get("content")), f".{number}" if number else "")
            record.tool_call_id, record.error = str(block.get("tool_use_id") or ""), bool(block.get("is_error"))
            record.name = self._tools.pop(record.tool_call_id, None)
            if record.error and record.content.startswith(_REJECTION):
                typed.append(record.content.partition(_FEEDBACK)[2].strip())
            yield record
        beside = "" if results and len(results) == len(content) else text_of(content)
        text = "\n".join(filter(None, [*typed, beside])) if typed else beside
        if text or not results:
            record = self._record(value, "user", text, ".text" if results else "")
            record.machine = _is_machine(value)
            yield record

    def _queued(self, value: Any) -> Iterator[Record]:
        """What was typed while the assistant worked. After a `dequeue` it has a user record of its own."""
        if value["type"] == "attachment":
            attachment = value["attachment"]
            if attachment.get("type") == "queued_command":
                record = self._record(value, "user", text_of(attachment.get("prompt")))
                record.machine = _is_machine(attachment) or attachment.get("commandMode", "prompt") != "prompt"
                yield from _once(record, self._attached, self._removed)
        elif value["operation"] == "enqueue":
            record = self._record(value, "user", text_of(value.get("content")))
            record.id = record.key = f"queued.{value.get('timestamp') or self.line}.{digest(record.content)[:8]}"
            self._queue.append(record)
        elif value["operation"] == "popAll":  # Taken back into the editor, unsent.
            self._queue.clear()
        elif self._queue:
            text = text_of(value.get("content"))
            record = next((each for each in self._queue if each.content == text), self._queue[0])
            self._queue.remove(record)
            if value["operation"] == "remove" and record.content:
                yield from _once(record, self._removed, self._attached)


def _once(record: Record, own: list[str], other: list[str]) -> Iterator[Record]:
    if record.content in other:
        other.remove(record.content)
    else:
        own[:] = [*own[-100:], record.content]
        first = record.content.partition(" ")[0]
        record.machine |= first.startswith("/") and first.count("/") == 1  # A slash command, not yet in its wrapper.
        yield record


def _is_machine(value: Any) -> bool:
    origin = value.get("origin")
    return bool(
        value.get("isMeta")
        or value.get("isCompactSummary")
        or value.get("planContent")
        or value.get("promptSource") == "system"
        or (isinstance(origin, dict) and origin.get("kind", "human") != "human")
    )
