"""One memory for the agents that are subgraphs of one thread, such as the members of a swarm.

A subgraph starts each run with no state, and the outer graph has no key for ours. So each member leaves a copy in the
host's checkpointer, in a namespace of our own, where it lasts exactly as long as the thread. Where the host has no
checkpointer, one in memory serves for the length of the run.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple, empty_checkpoint
from langgraph.checkpoint.memory import InMemorySaver
from msgspec.structs import replace

from agentguard.graph import messages as lc
from agentguard.graph import run
from agentguard.live.conversation import Conversation
from agentguard.live.runtime import Runtime
from agentguard.live.state import SessionState, StoredState
from agentguard.support.files import digest
from agentguard.support.forking import ForkSafeLock
from agentguard.support.recent import RecentlyUsed

NAMESPACE = "__agentguard__"
_CHANNEL = "team"  # Holds the `state`, and as `heard` the last of the operator's messages that the team has read.
_NO_SYNC = (
    "the checkpointer has only async methods, so an agent that is a subgraph rebuilds its locks from the messages"
    " that it is given. A lock whose message is trimmed away will be lost."
)


@dataclass
class _TeamRun:
    """What the members share during one call of `invoke` or `stream`.

    Attributes:
        identity: The run's. It is held so that no other object can take its `id`.
        first_step: The outer graph's checkpoint when a member was first given the operator's words.
        said: A hash of each of the operator's messages that members have been given.
        saver: Stands in for the host's checkpointer.
    """

    identity: object = field(default_factory=run.identity)
    first_step: str | None = None
    said: set[int] = field(default_factory=set)
    saver: InMemorySaver = field(default_factory=InMemorySaver)


_saving: RecentlyUsed[ForkSafeLock] = RecentlyUsed(1024)  # By thread: members may run side by side.
_runs: RecentlyUsed[_TeamRun] = RecentlyUsed(1024)


def note_task(runtime: Runtime, messages: Sequence[BaseMessage]) -> bool:
    """Whether a member has been given a task that the graph wrote, as with a router's `Send`. If so, it is marked.

    That is when an earlier step of this run had the operator's words, and these messages have none of them.
    """
    this_run, step = _this_run(), run.outer_checkpoint()
    given = [messages[position] for position in _operators(messages)]
    said = {hash(str(message.text)) for message in given}
    if not said:
        return False
    if this_run.first_step is None:
        this_run.first_step = step
    if step == this_run.first_step or said & this_run.said or not run.is_subgraph():
        this_run.said |= said
        return False
    for message in given:  # In place, since the member's output takes them into the outer graph's history.
        message.additional_kwargs["source"] = "machine"
    node = run.outer_nodes()[-1]
    warning = (
        f"the node {node!r} was given none of the operator's messages, so its own are taken for a task, which takes"
        " and ends no lock. If that is right, give it subagent=True. If not, pass the operator's messages on too."
    )
    runtime.problems.report(f"task {node}", warning, logging.WARNING)
    return True


def recall(runtime: Runtime, messages: Sequence[BaseMessage]) -> StoredState | None:
    """The team's state, with each card set to go on from the first of these messages that is new to the team."""
    saver = _saver()
    try:
        copy = saver.get_tuple(_config(NAMESPACE))
    except NotImplementedError:
        runtime.problems.report("team", _NO_SYNC)
        return None
    if copy and _last_heard(_value(copy)["heard"], messages) is None:  # Trimmed away, or on another branch.
        copy = _on_this_branch(saver, copy)
    if copy is None:
        return None
    return _set_to_read(_value(copy)["state"], messages, _value(copy)["heard"])


def keep(conversation: Conversation, messages: Sequence[BaseMessage]) -> None:
    """Leaves the state for the next member. A sub-agent only adds what it has learnt to the state that is there."""
    if not conversation.runtime.recording:
        return
    saver = _saver()
    with _saving.get(conversation.session, ForkSafeLock):
        try:
            last = saver.get_tuple(_config(NAMESPACE))
        except NotImplementedError:
            return  # `recall` has said so.
        state, heard = conversation.state, _heard(messages)
        if last is None and conversation.subagent:
            return
        if last and conversation.subagent:
            state, heard = SessionState.load(conversation.session, _value(last)["state"]), {}
            conversation.engine.hand_back(state.memories, conversation.state.memories)
        elif last and _made_at(last) == run.outer_checkpoint():  # By this member, or one that runs beside it.
            conversation.engine.hand_back(state.memories, _value(last)["state"]["cards"])
        if last and not heard:
            heard = _value(last)["heard"]
        _put(saver, last, {"state": replace(state, calls={}).stored(), "heard": heard})


def _this_run() -> _TeamRun:
    return _runs.get(f"{id(run.identity())} {run.thread_id()}", _TeamRun)


def _saver() -> BaseCheckpointSaver[Any]:
    return run.checkpointer() or _this_run().saver


def _set_to_read(stored: StoredState, messages: Sequence[BaseMessage], heard: dict[str, Any]) -> StoredState:
    """Members are shown different messages, so a bookmark may be missing from these, or lie past one that is unread."""
    state = SessionState.load(stored["session"], stored)
    transcript = lc.GraphTranscript(messages)
    last_heard = _last_heard(heard, messages)
    unheard = [position for position in _operators(messages) if last_heard is None or position > last_heard]
    for bookmark in state.bookmarks.values():
        position = transcript.find_id(bookmark.last_id or "")
        start = min([transcript.unanswered if position is None else position + 1, *unheard[:1]])
        bookmark.last_id = transcript.ids[start - 1] if start else None
    return state.stored()


def _operators(messages: Sequence[BaseMessage]) -> list[int]:
    """The positions of the messages that a person may have written."""
    users = (position for position, message in enumerate(messages) if message.type == "human")
    return [position for position in users if not lc.record_of(messages[position]).machine]


def _heard(messages: Sequence[BaseMessage]) -> dict[str, Any]:
    said = [messages[position] for position in _operators(messages)]
    if not said:
        return {}
    return {"id": said[-1].id, "turns": len(said), "words": digest([message.text for message in said])}


def _last_heard(heard: dict[str, Any], messages: Sequence[BaseMessage]) -> int | None:
    """Where the last message that the team has heard is: by its id, or in a whole history with new ids, by words."""
    if not heard:
        return None
    if (position := lc.GraphTranscript(messages).find_id(heard["id"])) is not None:
        return position
    first = _operators(messages)[: heard["turns"]]
    return first[-1] if digest([messages[position].text for position in first]) == heard["words"] else None


def _on_this_branch(saver: BaseCheckpointSaver[Any], latest: CheckpointTuple) -> CheckpointTuple | None:
    """The newest copy that time travel has not left behind. Where the outer graph's history cannot tell, it counts."""
    copy: CheckpointTuple | None = latest
    ancestor = saver.get_tuple(_config(""))
    if ancestor is None or ancestor.checkpoint["id"] < _made_at(latest):
        return latest
    while copy:
        while ancestor.checkpoint["id"] > _made_at(copy) and ancestor.parent_config:
            if (parent := saver.get_tuple(ancestor.parent_config)) is None:
                return copy
            ancestor = parent
        if ancestor.checkpoint["id"] >= _made_at(copy) or saver.get_tuple(_config("", _made_at(copy))) is None:
            return copy
        copy = saver.get_tuple(copy.parent_config) if copy.parent_config else None
    return None


def _put(saver: BaseCheckpointSaver[Any], last: CheckpointTuple | None, value: dict[str, Any]) -> None:
    version = saver.get_next_version(last.checkpoint["channel_versions"][_CHANNEL] if last else None, None)
    checkpoint = empty_checkpoint()
    checkpoint["channel_values"] = {_CHANNEL: value}
    checkpoint["channel_versions"] = {_CHANNEL: version}
    step = last.metadata["step"] + 1 if last else 0
    saver.put(
        last.config if last else _config(NAMESPACE),
        checkpoint,
        {"source": "update", "step": step, "parents": {"": run.outer_checkpoint()}},
        {_CHANNEL: version},
    )


def _config(namespace: str, checkpoint: str | None = None) -> RunnableConfig:
    return {"configurable": {"thread_id": run.thread_id(), "checkpoint_ns": namespace, "checkpoint_id": checkpoint}}


def _value(copy: CheckpointTuple) -> dict[str, Any]:
    return dict(copy.checkpoint["channel_values"][_CHANNEL])


def _made_at(copy: CheckpointTuple) -> str:
    """The id of the outer graph's checkpoint when the copy was made. Ids sort by time."""
    return copy.metadata["parents"][""]
