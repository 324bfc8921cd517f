"""OpenCode's session export."""

from collections.abc import Iterator
from typing import Any

from agentguard.archives.base import SHAPE_ERRORS, Reader, blocks_of, cause_of
from agentguard.archives.formats.parts import open_reply, part_id
from agentguard.messages import Call, Record, text_of
from agentguard.messages.quoting import quoted
from agentguard.messages.times import epoch


class OpenCode(Reader):
    """Reads what `opencode export` writes, and the bare list of messages that its server gives."""

    name = "opencode"
    independent = True

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether the value is a session with its messages, or one of those."""
        if "parts" in value:
            return "role" in value["info"] and "sessionID" in value["info"]
        return value["info"]["id"].startswith("ses_") and isinstance(value["messages"], list)

    def read(self, value: Any) -> Iterator[Record]:
        """One session's messages. A sub-agent's belong to its parent's session. A damaged one costs only itself."""
        if "parts" in value:
            own, parent, messages = value["info"]["sessionID"], None, [value]
        else:
            own, parent, messages = value["info"]["id"], value["info"].get("parentID"), value["messages"]
        for position, message in enumerate(messages, self.offset + 1):
            try:
                info = message["info"]
                time = epoch((info.get("time") or {}).get("created"))
                records = _records(info, message["parts"])
            except SHAPE_ERRORS as error:
                self.skip(f"message {position}: {cause_of(error, self.name)}")
                continue
            for number, record in enumerate(records):
                record.id = part_id(str(info.get("id") or f"{own}.{position}"), number)
                record.session, record.time = parent or own, time
                record.key = f"{own}\0{record.id}\0{time}"  # Tools that scrub an export give several one id.
                if parent:
                    record.subagent = own
                yield record


def _records(info: Any, parts: list[Any]) -> list[Record]:
    if info["role"] == "user":
        return _user(parts)
    if info["role"] != "assistant":
        raise ValueError(f"{quoted(info['role'])} is not a role of OpenCode's")
    if info.get("summary") is True:  # Written for the model itself, when the history was compacted.
        return [Record("user", text_of(blocks_of(parts, "text")), machine=True)]
    return _reply(parts)


def _user(parts: list[Any]) -> list[Record]:
    """What was typed, and apart from it what OpenCode or a plug-in added, such as a file's contents."""
    typed, added = [], []
    for part in blocks_of(parts, "text"):
        if part.get("synthetic") or part.get("ignored"):
            added.append(part)
        else:
            typed.append(part)
    records = [Record("user", text_of(typed))] if typed else []
    if added or not typed:
        records.append(Record("user", text_of(added), machine=True))
    return records


def _reply(parts: list[Any]) -> list[Record]:
    """A record for each step of the model's, followed by the results of that step's calls."""
    records: list[Record] = []
    results: list[Record] = []
    for part in parts:
        if part["type"] == "tool":
            reply, state = open_reply(records), part.get("state") or {}
            call = Call(part["tool"], state.get("input"), part.get("callID") or "")
            reply.tool_calls = [*reply.tool_calls, call]
            if "output" in state or "error" in state:
                results.append(_result(call, state))
        elif part["type"] == "text" and part.get("text"):
            reply = open_reply(records)
            reply.content = f"{reply.content}\n{part['text']}".lstrip("\n")
        elif part["type"] == "step-finish":
            records += results
            results = []
    return records + results


def _result(call: Call, state: Any) -> Record:
    failed = state.get("status") == "error" or bool((state.get("metadata") or {}).get("exit"))
    text = text_of(state.get("error") or state.get("output"))
    return Record("tool", text, tool_call_id=call.id, name=call.name, error=failed)
