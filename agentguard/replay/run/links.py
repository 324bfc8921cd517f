"""What a message owes to earlier ones of its session: its context, and for a result, the call that it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agentguard.messages import Record
from agentguard.messages.conversion import call_id

_MOST_UNANSWERED = 1_000  # Some archives keep no results at all.


class _UnansweredCall(NamedTuple):
    id: str
    tool: str
    agent: str
    reply: str


@dataclass
class SessionLinks:
    """Fills in what an archive leaves unsaid. Show it one session's records, in order."""

    _context: Mapping[str, Any] | None = None
    _unanswered: list[_UnansweredCall] = field(default_factory=list)

    def complete(self, record: Record) -> None:
        """Gives the record the context in force and, if it is a result, its call's id and tool."""
        if record.context is None:
            record.context = self._context
        else:
            self._context = record.context
        if record.tool_calls:
            del self._unanswered[:-_MOST_UNANSWERED]
            for position, call in enumerate(record.tool_calls):
                self._unanswered.append(
                    _UnansweredCall(call_id(record, position), call.name, record.subagent, record.id)
                )
        elif record.role == "tool" and (answered := self._answered_by(record)):
            self._unanswered.remove(answered)
            record.tool_call_id = answered.id
            record.name = record.name or answered.tool

    def _answered_by(self, result: Record) -> _UnansweredCall | None:
        """The first call that fits, in the latest reply that has one. Ids may be missing, or used again and again."""
        found = None
        for call in reversed(self._unanswered):
            if found and call.reply != found.reply:
                break
            if _fits(call, result):
                found = call
        return found


def _fits(call: _UnansweredCall, result: Record) -> bool:
    if result.tool_call_id:
        return call.id == result.tool_call_id
    return call.agent == result.subagent and result.name in (None, call.tool)
