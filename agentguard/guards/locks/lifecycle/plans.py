"""The operator's approval of a plan, which some hosts pass on as the result of a tool of their own.

It is the only tool result that bears on locks, and it ends only the bans that were waiting for a request for work.
"""

from agentguard.events import Memory, Message, ToolCall
from agentguard.guards.locks.lifecycle.go_aheads import passing_locks
from agentguard.guards.locks.lifecycle.store import release
from agentguard.language.vocabulary import SHIPPED_WORDS
from agentguard.verdicts import Verdict

# By the host's tool, the words with which its result starts when the operator has approved.
_APPROVALS: dict[str, str] = SHIPPED_WORDS.table("plan_approvals")


def note_call(call: ToolCall, memory: Memory) -> None:
    """Remembers a call that puts a plan before the operator."""
    if call.name in _APPROVALS:
        memory["plan"] = {"call": call.id, "tool": call.name}


def take_result(result: Message, memory: Memory) -> list[Verdict]:
    """Ends the passing bans if this is the result of such a call, and says that the operator approved."""
    if "plan" not in memory or memory["plan"]["call"] != result.call:
        return []
    approval = _APPROVALS[memory.pop("plan")["tool"]]
    if result.error or not result.text.startswith(approval) or not memory.get("locks"):
        return []
    return release(memory, {lock.id for lock in passing_locks(memory) if not lock.allowed}, "go_ahead")
