"""Sessions of pi, and of OpenClaw, which is built on it."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from agentguard.archives.base import Reader, blocks_of
from agentguard.archives.formats.parts import part_id
from agentguard.errors import InputError
from agentguard.messages import Call, Record, text_by_role, text_of
from agentguard.messages.times import epoch
from agentguard.support.files import decode, digest, stamp

# Messages that arrive while the agent is busy are sent as one bundle: a heading, and a number before each.
_BUNDLE_HEADING = re.compile(r"(?m)^(?:\[[^\]\n]*\] )?\[Queued messages while agent was busy\]")
_BUNDLE_NUMBER = re.compile(r"(?m)(?:^---\s*\n)?^Queued #\d+(?: \([^\n]*\))?:?[ \t]*\n?")
_GATEWAY_PREAMBLE = re.compile(r"\s*(?:System\b|\[|[^\n]*(?:\(untrusted|⟦openclaw))")
_MACHINE_ENTRIES = ("custom_message", "compaction", "branch_summary")
_RESET_GREETING = "\nA new session was started via /new or /reset"
_SILENT_REPLIES = ("HEARTBEAT_OK", "NO_REPLY")


class OpenClaw(Reader):
    """Reads one session's JSON Lines: a header, and then an entry to a line."""

    name = "openclaw-pi"

    def __init__(self) -> None:
        self._session = ""
        self._session_key = ""  # Such as "agent:main:cron:1". It shows scheduled jobs and sub-agents.
        self._before_first_user_message = True

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether the value is a session's header or one of its messages."""
        if value["type"] == "session":
            return "id" in value and ("cwd" in value or "timestamp" in value)
        return value["type"] == "message" and "role" in value["message"] and "uuid" not in value

    def read(self, value: Any) -> Iterator[Record]:
        """The messages in one entry: several for a bundle, and none for the header or a change of settings."""
        message = value["message"] if value["type"] == "message" else {}
        time = epoch(value.get("timestamp") or message.get("timestamp"))
        for number, record in enumerate(self._entry(value)):
            record.session, record.time = self._session, time
            if ":subagent:" in self._session_key:
                record.subagent = self._session
            if value.get("id"):
                record.id = part_id(str(value["id"]), number)
            if time is not None:  # A fork copies entries into a new session, with their times and any ids.
                entry = record.id or message.get("timestamp") or self.line
                record.key = digest(entry, time, record.role, number, record.tool_call_id or record.content)
            yield record

    def _entry(self, entry: Any) -> list[Record]:
        if entry["type"] == "message":
            return self._message(entry["message"])
        if entry["type"] in _MACHINE_ENTRIES:
            return [_machine_record(entry)]
        if entry["type"] == "session":
            self._session = str(entry["id"])
            if self.path:
                listing = self.path.with_name("sessions.json")
                self._session_key = _session_keys(listing, stamp(listing)).get(self._session, "")
        return []

    def _message(self, message: Any) -> list[Record]:
        role = message["role"]
        text = text_by_role(message.get("content"), role)
        if role == "user":
            machine = self._is_machine(message, text)
            self._before_first_user_message = False
            return [Record("user", part, machine=machine) for part in _unbundled(text)]
        if role == "toolResult":
            call_id, tool = message.get("toolCallId"), message.get("toolName")
            return [Record("tool", text, tool_call_id=call_id, name=tool, error=bool(message.get("isError")))]
        if role == "assistant":
            return _reply(message, text)
        return [_machine_record(message)]

    def _is_machine(self, message: Any, text: str) -> bool:
        """Whether a user message is from anyone or anything but the operator."""
        internal = (message.get("provenance") or {}).get("kind") in ("inter_session", "internal_system")
        from_stranger = (message.get("__openclaw") or {}).get("senderIsOwner") is False
        # Start-up notes of any wording may come before the greeting.
        greeting = self._before_first_user_message and _RESET_GREETING in text
        return internal or from_stranger or greeting or ":cron:" in self._session_key


def _reply(message: Any, text: str) -> list[Record]:
    blocks = blocks_of(message.get("content"), "toolCall")
    calls = [Call(block["name"], block.get("arguments"), block.get("id") or "") for block in blocks]
    if not calls and (message.get("provider") == "openclaw" or text.strip() in _SILENT_REPLIES):
        return [Record("system", text)]  # The gateway wrote it, or nobody was shown it.
    if not text and not calls:
        return []
    return [Record("assistant", text, tool_calls=calls)]


def _machine_record(entry: Any) -> Record:
    return Record("user", text_of(entry.get("content") or entry.get("summary") or entry.get("command")), machine=True)


def _unbundled(text: str) -> list[str]:
    """The messages in a bundle. Any other text, and a bundle that someone pasted, stays whole."""
    if "[Queued messages" not in text:  # Far quicker than the pattern.
        return [text]
    heading = _BUNDLE_HEADING.search(text)
    if not heading or (heading.start() > 0 and not _GATEWAY_PREAMBLE.match(text)):
        return [text]
    _, *messages = _BUNDLE_NUMBER.split(text[heading.end() :])
    return [message.strip() for message in messages] or [text]


@lru_cache(maxsize=8)
def _session_keys(listing: Path, file_stamp: object) -> dict[str, str]:
    """For each session's id, its key in OpenClaw's sessions.json. The stamp is only there to renew the cache."""
    try:
        entries = json.loads(decode(listing.read_bytes(), listing))
        return {entry["sessionId"]: key for key, entry in entries.items() if "sessionId" in entry}
    except (InputError, OSError, ValueError, TypeError, AttributeError, RecursionError):
        return {}  # pi has no such file, and the machinery rules still apply.
