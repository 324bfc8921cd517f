"""Gemini CLI's chat recordings: one object, or in newer versions a header and then a change to a line."""

from collections.abc import Iterable, Iterator
from typing import Any

from agentguard.archives.base import SHAPE_ERRORS, Reader, cause_of
from agentguard.archives.formats.parts import part_id
from agentguard.archives.formats.trace_messages import as_text
from agentguard.messages import Call, Record
from agentguard.messages.quoting import quoted
from agentguard.messages.times import epoch

_NOTICES = ("info", "warning", "error")
_REFERENCED_FILES = "\n--- Content from referenced files ---"
# How the texts open that the CLI sends in the user's name.
_INJECTED = (
    "<session_context>",
    "<hook_context>",
    "<state_snapshot>",
    "<scratchpad>",
    "This is the Gemini CLI. We are setting up the context",
    "I ran the following shell command:",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "System: Please continue.",
    "[Function Response:",
)


class GeminiCLI(Reader):
    """Reads recordings. A later line may replace any message, so all are held until the end.

    Nothing is ever taken away: a prompt that was rewound or compacted was still typed.
    """

    name = "gemini-cli"

    def __init__(self) -> None:
        self._session = ""
        self._subagent = ""
        self._ended: list[Record] = []  # Of the file's earlier recordings.
        self._records: dict[str, list[Record]] = {}  # By the message's id.
        self._just_added: dict[str, Any] = {}  # The new messages since the last line of any other kind.

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether the value is a recording's header, or is or holds one of the model's messages."""
        if "sessionId" in value and "projectHash" in value:
            return True
        return any(each["type"] == "gemini" and "content" in each for each in value.get("messages") or [value])

    def read(self, value: Any) -> Iterable[Record]:
        """Applies one line, or a whole recording. The messages come from `finish`."""
        if "id" in value and "messages" not in value:
            is_new = value["id"] not in self._records
            self._add(value)
            if is_new:
                self._just_added[value["id"]] = value
            return ()
        just_added, self._just_added = self._just_added, {}
        if "sessionId" in value or "messages" in value:
            self._header(value)
        elif "$set" in value:
            self._add_history(value["$set"].get("messages") or ())
        elif "$patch" in value and value["$patch"].get("removeIds"):
            # The newest versions write a compacted history as ordinary lines, and then remove the old one.
            for id in just_added:
                del self._records[id]
            self._add_history(just_added.values())
        return ()

    def finish(self) -> list[Record]:
        """Every message."""
        return [*self._ended, *self._recording()]

    def _recording(self) -> Iterator[Record]:
        """The latest recording's messages. A result is logged with its call and again as the user's, and comes once."""
        answered: set[str | None] = set()
        for records in self._records.values():
            is_reply = bool(records) and records[0].role == "assistant"
            if is_reply:
                answered = {record.tool_call_id for record in records if record.role == "tool"}
            for record in records:
                if is_reply or record.role != "tool" or not answered:
                    yield record

    def _header(self, header: Any) -> None:
        if "messages" in header and not self.offset:  # Each whole recording may number its messages afresh.
            self._ended += self._recording()
            self._records = {}
        self._session, self._subagent = str(header.get("sessionId") or ""), ""
        if header.get("kind") == "subagent":
            self._subagent = self._session
            if self.path and self.path.parent.parent.name == "chats":  # Its folder is named after its parent.
                self._session = self.path.parent.name
        for number, message in enumerate(header.get("messages") or (), self.offset + 1):
            try:
                self._add({"id": f"m{number}"} | message)
            except SHAPE_ERRORS as error:
                self.skip(f"message {number}: {cause_of(error, self.name)}")

    def _add_history(self, messages: Iterable[Any]) -> None:
        """Takes what is new in the model's history. After compaction that repeats earlier messages under new ids."""
        earlier = [record for records in self._records.values() for record in records if record.role == "user"]
        is_only_copy = all(record.machine for record in earlier)
        texts = {record.content for record in earlier}
        for message in messages:
            if (known := self._records.get(message["id"])) is not None:
                # The copy may be masked or shortened, so it replaces only one that lacks some of its calls.
                if len(message.get("toolCalls") or ()) > sum(len(record.tool_calls) for record in known):
                    self._add(message)
                continue
            records = self._add(message)
            if not is_only_copy:
                records[:] = [record for record in records if record.role == "user" and record.content not in texts]
                for record in records:
                    record.machine = True

    def _add(self, message: Any) -> list[Record]:
        time = epoch(message.get("timestamp"))
        records = _records(message)
        for number, record in enumerate(records):
            record.id, record.time, record.line = part_id(str(message["id"]), number), time, self.line
            record.session, record.subagent = self._session, self._subagent
            if time is not None:  # A resumed recording keeps its ids and times, but may get a new session id.
                record.key = f"{record.id} {time}"
        self._records[message["id"]] = records
        return records


def _records(message: Any) -> list[Record]:
    """A message's records. A notice of the interface's has none."""
    parts = _parts(message.get("content"))
    if message["type"] == "gemini":
        return _reply(parts, message.get("toolCalls"))
    if message["type"] in _NOTICES:
        return []
    if message["type"] != "user":
        raise ValueError(f"{quoted(message['type'])} is not a type of Gemini CLI's messages")
    if results := [_result(part["functionResponse"]) for part in parts if "functionResponse" in part]:
        return results
    texts = _texts(_parts(message.get("displayContent")) or parts)
    typed = [text for text in texts if not text.lstrip().startswith(_INJECTED)]
    if not typed:
        return [Record("user", "\n".join(texts), machine=True)]
    return [Record("user", "\n".join(["", *typed]).partition(_REFERENCED_FILES)[0].strip())]


def _reply(parts: list[Any], logged_calls: Any) -> list[Record]:
    calls = logged_calls or [part["functionCall"] for part in parts if "functionCall" in part]
    reply = Record("assistant", "".join(_texts(parts)))
    reply.tool_calls = [Call(call["name"], call.get("args"), call.get("id") or "") for call in calls]
    if not (reply.content or calls):
        return []
    return [reply, *(_logged_result(call) for call in calls if call.get("result") or call.get("status") == "error")]


def _logged_result(call: Any) -> Record:
    parts = _parts(call.get("result"))
    responses = [part["functionResponse"] for part in parts if "functionResponse" in part]
    own = [response for response in responses if response.get("id") == call.get("id")] or responses
    record = _result(own[0]) if own else Record("tool", "\n".join(_texts(parts)))
    record.tool_call_id, record.name = call.get("id"), call["name"]
    record.error = record.error or call.get("status") in ("error", "cancelled")
    return record


def _result(answer: Any) -> Record:
    response = answer.get("response") or {}
    if not isinstance(response, dict):
        response = {"output": response}
    text = as_text(response.get("error") or response.get("output", response))
    return Record("tool", text, tool_call_id=answer.get("id"), name=answer.get("name"), error="error" in response)


def _parts(content: Any) -> list[Any]:
    """Content may be a string, a part, or a list of either."""
    if not content:
        return []
    parts = content if isinstance(content, list) else [content]
    return [{"text": part} if isinstance(part, str) else part for part in parts]


def _texts(parts: list[Any]) -> list[str]:
    return [part["text"] for part in parts if part.get("text") and not part.get("thought")]
