"""Sessions of pi, and of OpenClaw, which is built on it."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from agentguard.archives.base import Reader, blocks_of
from agentguard.messages import Call, Record, text_of
from agentguard.messages.times import epoch
from agentguard.support.files import digest, stamp

_BUNDLE = re.compile(r"(?m)^(?:\[[^\]\n]*\] )?\[Queued messages while agent was busy\]")
_QUEUED = re.compile(r"(?m)(?:^---\s*\n)?^Queued #\d+(?: \([^\n]*\))?:?[ \t]*\n?")
_SUMMARIES = ("custom_message", "compaction", "branch_summary")
_RESET = "\nA new session was started via /new or /reset"
_SILENT = ("HEARTBEAT_OK", "NO_REPLY")


class OpenClaw(Reader):
    name = "openclaw-pi"

    def __init__(self) -> None:
        self._session = self._route = ""
        self._opening = True

    @staticmethod
    def detect(value: Any) -> bool:
        if value["type"] == "session":
            return "id" in value and ("cwd" in value or "timestamp" in value)
        return value["type"] == "message" and "role" in value["message"] and "uuid" not in value

    def read(self, value: Any) -> Iterator[Record]:
        kind = value["type"]
        message = value["message"] if kind == "message" else {}
        time = epoch(value.get("timestamp") or message.get("timestamp"))
        if kind == "session":
            self._session = str(value["id"])
            index = self.path.with_name("sessions.json") if self.path else None
            self._route = _routes(index, stamp(index)).get(self._session, "") if index else ""
        records = self._message(message) if kind == "message" else [_machine(value)] if kind in _SUMMARIES else []
        for number, record in enumerate(records):
            record.session, record.time = self._session, time
            record.subagent = self._session if ":subagent:" in self._route else ""
            if value.get("id"):
                record.id = f"{value['id']}.{number}" if number else str(value["id"])
            if time is not None:  # A fork copies entries into a new session, with their times and any ids.
                sent = record.id or message.get("timestamp") or self.line
                record.key = digest(sent, time, record.role, number, record.tool_call_id or record.content)
            yield record

    def _message(self, message: Any) -> list[Record]:
        role, content = message["role"], message.get("content")
        text = text_of(content)
        if role == "user":
            inner = (message.get("provenance") or {}).get("kind") in ("inter_session", "internal_system")
            stranger = (message.get("__openclaw") or {}).get("senderIsOwner") is False
            greeting = self._opening and _RESET in text  # Start-up notes of any wording may come before it.
            machine = inner or stranger or greeting or ":cron:" in self._route
            self._opening = False
            return [Record("user", part, machine=machine) for part in _unbundled(text)]
        if role == "toolResult":
            call, tool = message.get("toolCallId"), message.get("toolName")
            return [Record("tool", text, tool_call_id=call, name=tool, error=bool(message.get("isError")))]
        if role != "assistant":
            return [_machine(message)]
        blocks = blocks_of(content, "toolCall")
        calls = [Call(block["name"], block.get("arguments"), block.get("id") or "") for block in blocks]
        if not calls and (message.get("provider") == "openclaw" or text.strip() in _SILENT):
            return [Record("system", text)]  # The gateway wrote it, or nobody was shown it.
        return [Record("assistant", text, tool_calls=calls)] if text or calls else []


def _machine(entry: Any) -> Record:
    return Record("user", text_of(entry.get("content") or entry.get("summary") or entry.get("command")), machine=True)


def _unbundled(text: str) -> list[str]:
    """The messages that were queued while the agent was busy. A bundle that someone pasted stays whole."""
    bundle = _BUNDLE.search(text) if "[Queued messages" in text else None
    if not bundle or (bundle.start() and not re.match(r"\s*(?:System\b|\[|[^\n]*(?:\(untrusted|⟦openclaw))", text)):
        return [text]
    return [part.strip() for part in _QUEUED.split(text[bundle.end() :])[1:]] or [text]


@lru_cache(maxsize=8)
def _routes(index: Path, version: object) -> dict[str, str]:
    """Each session's key in OpenClaw's index, which tells scheduled jobs and sub-agents."""
    try:
        return {
            entry["sessionId"]: key for key, entry in json.loads(index.read_bytes()).items() if "sessionId" in entry
        }
    except (OSError, ValueError, TypeError, AttributeError, RecursionError):
        return {}  # pi has no index, and the text markers still apply.
