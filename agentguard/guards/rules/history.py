"""What rules remember of a session: its finished calls, and the speaker's last message.

Memory holds `earlier`, a list of calls with their arguments and results as masked JSON text, which is cheap to copy;
`forgotten`, the tools of the calls that no longer fit in it; and `said`, which is None if it was too long to keep.
"""

import json
from collections.abc import Collection, Iterator
from typing import Any, NotRequired, TypedDict

from agentguard.events import Memory, Message, ToolCall
from agentguard.guards.calls import keep_note, take_note, was_refused
from agentguard.guards.rules.facts import for_cel
from agentguard.privacy import mask
from agentguard.support import limits
from agentguard.support.files import digest
from agentguard.verdicts import Verdict

MOST_CALLS = 1_000
LONGEST_VALUE = 32_000  # Characters in one call's arguments, one result, or the last message.
MOST_CHARACTERS = 256_000  # In the arguments and results of a session's calls together.


class EarlierCall(TypedDict):
    """A call as memory keeps it. Arguments or a result that did not fit are left out."""

    key: str
    tool: str
    error: bool
    args: NotRequired[str]
    result: NotRequired[str]
    cut: NotRequired[bool]


def note_message(message: Message, memory: Memory) -> None:
    """Keeps the speaker's last message, or a later transcription of it."""
    is_theirs = message.author == "operator" and message.speaker != "staff"
    if is_theirs:
        memory["said_in"] = message.id
    if is_theirs or (message.refines and message.refines == memory.get("said_in")):
        memory["said"] = for_cel(mask(message.text)) if len(message.text) <= LONGEST_VALUE else None


def note_call(call: ToolCall, memory: Memory, *, is_blocked: bool) -> None:
    """Keeps a call until its result comes. It may yet be refused, or be shown again with other arguments."""
    kept = EarlierCall(key=digest(call.message, call.id, call.name, call.time), tool=call.name, error=False)
    _put(kept, "args", call.args)
    keep_note(memory, call, {"call": kept, "message": call.message, "blocked": is_blocked})


def note_result(result: Message, memory: Memory, *, with_result: bool) -> Iterator[Verdict]:
    """Adds a call that has run to `earlier`. Gives an `error` if anything does not fit."""
    note = take_note(memory, result)
    if note is None or was_refused(result):
        return
    call: EarlierCall = note["call"]
    call["error"] = result.error
    if with_result:
        _put(call, "result", _parsed(result.text))
    if call.get("cut"):
        yield _over_the_bound(
            f"A call to {call['tool']} has arguments or a result of over {LONGEST_VALUE:,} characters"
        )
    memory.setdefault("earlier", []).append(call)
    if _make_room(memory) and not memory.get("over"):
        memory["over"] = True
        yield _over_the_bound(f"The calls remembered have passed {MOST_CALLS:,}, or {MOST_CHARACTERS:,} characters")


def take_back(memory: Memory, sub_agents: Memory) -> None:
    """Adds the calls that a sub-agent has made."""
    earlier = memory.get("earlier", [])
    known = {call["key"] for call in earlier}
    new = [dict(call) for call in sub_agents.get("earlier", ()) if call["key"] not in known]
    if new:
        memory["earlier"] = earlier + new
        _make_room(memory)
    if forgotten := sub_agents.get("forgotten"):
        memory["forgotten"] = sorted({*memory.get("forgotten", ()), *forgotten})


def finished_calls(memory: Memory, tools: Collection[str] | None) -> list[EarlierCall]:
    """The finished calls to these tools, or with None to any, oldest first."""
    return [call for call in memory.get("earlier", ()) if tools is None or call["tool"] in tools]


def calls_ahead_of(call: ToolCall, memory: Memory, tools: Collection[str] | None) -> list[EarlierCall]:
    """The calls to these tools that come before this one in the same reply, and that no rule has blocked."""
    ahead = []
    for call_id, (tool, note) in memory.get("pending", {}).items():
        if call_id == call.id and note["message"] == call.message:
            break
        if note["message"] == call.message and not note["blocked"] and (tools is None or tool in tools):
            ahead.append(note["call"])
    return ahead


def as_fact(call: EarlierCall, result_keys: Collection[str] | None) -> dict[str, Any]:
    """The call as an expression sees it. With `result_keys`, a result that is a map has only those, to save time."""
    fact: dict[str, Any] = {"tool": call["tool"], "error": call["error"]}
    if "args" in call:
        fact["args"] = json.loads(call["args"])
    if "result" not in call:
        return fact
    result = fact["result"] = json.loads(call["result"])
    if result_keys is not None and isinstance(result, dict):
        fact["result"] = {key: result[key] for key in result_keys if key in result}
    elif result_keys is not None and isinstance(result, list):
        fact["result"] = []
    return fact


def _put(call: Any, field: str, value: Any) -> None:
    text = json.dumps(for_cel(value), ensure_ascii=False, default=str)
    if len(text) > LONGEST_VALUE:
        call["cut"] = True
    elif mask(text) == text:
        call[field] = text
    else:  # Masking the whole text may break its JSON.
        call[field] = json.dumps(_masked(json.loads(text), ""), ensure_ascii=False)


def _masked(value: Any, key: str) -> Any:
    """A copy without secrets. Some are known only by the key that they come under, such as `password`."""
    if isinstance(value, dict):
        return {mask(name): _masked(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, key) for item in value]
    text = value if isinstance(value, str) else json.dumps(value)
    if (masked := mask(text)) != text:
        return masked
    pair = json.dumps({mask(key): value}, ensure_ascii=False)
    return value if mask(pair) == pair else "[secret]"


def _parsed(text: str) -> Any:
    try:
        value = json.loads(text)
        limits.check_nested(value)
    except (ValueError, RecursionError):
        return text
    return value


def _make_room(memory: Memory) -> bool:
    """Drops the oldest calls, and then the oldest results and arguments, until all fits. True if anything went."""
    earlier = memory["earlier"]
    surplus, earlier[:] = earlier[:-MOST_CALLS], earlier[-MOST_CALLS:]
    if surplus:
        memory["forgotten"] = sorted({*memory.get("forgotten", ()), *(call["tool"] for call in surplus)})
    excess = sum(len(call.get("args", "")) + len(call.get("result", "")) for call in earlier) - MOST_CHARACTERS
    is_over = bool(surplus) or excess > 0
    for field in ("result", "args"):
        for call in earlier:
            if excess > 0 and field in call:
                excess -= len(call.pop(field))
                call["cut"] = True
    return is_over


def _over_the_bound(what: str) -> Verdict:
    return Verdict("error", f"{what}. A rule that needs what was not kept will block.", ("error", "limit"))
