"""What the middleware and the nodes both do with a graph's state at each point of a turn."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

from langchain_core.messages import AnyMessage, ToolMessage
from langgraph.types import interrupt

from agentguard.events import ToolCall, copy_memory
from agentguard.graph import messages as lc
from agentguard.graph import run, team
from agentguard.graph.channel import HANDED_BACK, KEY, writing
from agentguard.graph.context import context_map
from agentguard.graph.internals import REVIEWER_EDITS
from agentguard.graph.outputs import mark_as_machine_text
from agentguard.graph.signals import announce
from agentguard.graph.toolset import Toolset
from agentguard.graph.unguarded import note_guarded_member
from agentguard.live.calls import ABANDONED, decide_calls, held_calls, refusal_in
from agentguard.live.conversation import Conversation, inside_a_tool_call, outlived_its_tool
from agentguard.live.holds import answer_model, apply_answer, hold_question
from agentguard.live.learnt import Learnt
from agentguard.live.runtime import Runtime
from agentguard.live.state import StoredState, has_holds, is_subagents, session_of
from agentguard.live.turns import UNNAMED, begin_turn
from agentguard.live.unread import catch_up
from agentguard.messages import Record
from agentguard.messages.shapes import to_call
from agentguard.support.files import digest
from agentguard.support.recent import RecentlyUsed

GraphState: TypeAlias = Mapping[str, Any]
GraphUpdate: TypeAlias = dict[str, Any]


class Hooks:
    """The steps that need a graph's state: opening and closing its session, beginning a turn and asking about holds.

    Attributes:
        runtime: The inside of the application's `Guards`.
        toolset: Checks the agent's tools against the cards.
        leads_team: Whether the graph has subgraphs, whose agents need its memory.
        was_prompted: Whether a node has asked for the prompt that carries the cards.
    """

    def __init__(self, runtime: Runtime, subagent: bool) -> None:
        self.runtime = runtime
        self.toolset = Toolset(runtime)
        self.leads_team = False
        self.was_prompted = False
        self._subagent = subagent
        self._learnt: RecentlyUsed[Learnt] = RecentlyUsed(256)
        if announce not in runtime.observers:
            runtime.observers.append(announce)

    def open(self, state: GraphState, *, refresh: bool = False) -> Conversation:
        """The conversation for this step. With `refresh`, the cards and switches are read again first."""
        if not (outlived_its_tool() and self._is_no_longer_subagent(state)) or is_held(state):
            return self._conversation(state.get(KEY) or {}, state["messages"], refresh=refresh)
        conversation = self._conversation({}, state["messages"], refresh=refresh)
        catch_up(conversation, lc.GraphTranscript(state["messages"]))
        return conversation

    def close(self, conversation: Conversation, messages: Sequence[AnyMessage]) -> GraphUpdate:
        """The update that saves the conversation. `messages` are those that it has read."""
        stored = conversation.finish()
        if self._is_in_team(conversation):
            team.keep(conversation, messages)
        return writing(stored)

    def start(self, state: GraphState, only: Collection[str] | None = None) -> Conversation:
        """Starts a turn, and shows the new messages to all cards or `only` to those named."""
        stored = {} if self._is_no_longer_subagent(state) else state.get(KEY) or {}
        conversation = self._conversation(stored, state["messages"], refresh=True)
        if self._is_in_team(conversation):
            conversation = self._with_teams_memory(conversation, state["messages"])
        transcript = lc.GraphTranscript(state["messages"])
        begin_turn(conversation, transcript)
        catch_up(conversation, transcript, only)
        return conversation

    def begin(self, state: GraphState, only: Collection[str] | None = None) -> GraphUpdate:
        """Does `start` as a step of its own, so that a lock is checkpointed even if the model call fails."""
        update: GraphUpdate = {}
        messages = state["messages"]
        if (state.get(KEY) or {}).get("calls"):
            messages = lc.with_every_result(messages, partial(_result_after_cut, self.open(state), state))
            if messages != state["messages"]:
                update["messages"] = lc.replacing_history(messages)
        return update | self.close(self.start({**state, "messages": messages}, only), messages)

    def ask_operator(self, state: GraphState) -> GraphUpdate | None:
        """Asks once about the recorded holds. A resume runs this again, so nothing is decided or logged first."""
        if not is_held(state):
            return None
        messages = state["messages"]
        conversation = self.open(state, refresh=True)
        edited = ask_about(conversation, pending_calls(conversation, messages), messages)
        update = self.close(conversation, messages)
        if edited and (reply := lc.last_reply(messages)):
            update["messages"] = [lc.with_edits(reply, edited)]
        return update

    def share_among_tools(self, conversation: Conversation, messages: Sequence[AnyMessage]) -> None:
        """Has the sub-agents of one reply's calls share what they learn, though each call is a step of its own."""
        if conversation.parent or not _counts_calls(conversation) or (reply := lc.last_reply(messages)) is None:
            return
        learnt = conversation.learnt = self._learnt.get(f"{conversation.session} {reply.id}", Learnt)
        decisions = conversation.state.calls
        with learnt.lock:
            for call in pending_calls(conversation, messages):
                if call.id not in decisions or decisions[call.id].refusal is None:
                    learnt.note_call(call)

    def after_tools(
        self, conversation: Conversation, output: Any, messages: Sequence[AnyMessage], key: str = "messages"
    ) -> GraphUpdate:
        """Marks the text that tools have added, and passes memory on with a handoff. Returns what they hand back."""
        conversation.share()
        if mark_as_machine_text(output, messages, key):
            team.keep(conversation, messages)
        if not _counts_calls(conversation):
            return {}
        with conversation.learnt.lock:
            memories = {name: copy_memory(memory) for name, memory in conversation.learnt.memories.items() if memory}
        calls = [
            {"name": call.name, "args": dict(call.args), "id": call.id, "message": call.message, "time": call.time}
            for call in conversation.changed_calls
        ]
        return writing({HANDED_BACK: [{"memories": memories, "calls": calls}]}) if memories or calls else {}

    def _is_no_longer_subagent(self, state: GraphState) -> bool:
        """Work that began while a tool ran was taken for its sub-agent. If it goes on alone, it is a session itself."""
        return is_subagents(state.get(KEY) or {}) and not self._subagent and not inside_a_tool_call()

    def _conversation(self, stored: StoredState, messages: Sequence[AnyMessage], *, refresh: bool) -> Conversation:
        conversation = Conversation(
            self.runtime,
            _session_id(stored, messages),
            stored,
            refresh=refresh,
            subagent=self._subagent or (is_subagents(stored) and run.is_subgraph()),
            context=context_map(run.context()),
        )
        engine, memories = conversation.engine, conversation.state.memories
        for handed in stored.get(HANDED_BACK, ()):
            engine.hand_back(memories, handed["memories"])
            for call in handed["calls"]:
                engine.remember_call(ToolCall(**call, session=conversation.session), memories)
        return conversation

    def _is_in_team(self, conversation: Conversation) -> bool:
        return not conversation.parent and (self.leads_team or run.is_subgraph())

    def _with_teams_memory(self, conversation: Conversation, messages: Sequence[AnyMessage]) -> Conversation:
        """Goes on from where the last member left off. One that has only a task starts as that member's sub-agent."""
        if run.is_subgraph():
            note_guarded_member(self.runtime.problems)
        has_task = self._subagent or team.note_task(self.runtime, messages)
        stored = team.recall(self.runtime, messages)
        if stored is None:
            return conversation
        recalled = self._conversation(stored, messages, refresh=False)
        if not has_task:
            return recalled
        conversation.subagent = conversation.state.subagent = True
        conversation.session = conversation.state.session = recalled.session
        conversation.parent = recalled  # To inherit from, in place of the copy in the store.
        return conversation


def is_held(state: GraphState) -> bool:
    """Whether a call waits for the operator."""
    return has_holds(state.get(KEY) or {})


def ask_about(
    conversation: Conversation, calls: Sequence[ToolCall], messages: Sequence[AnyMessage]
) -> dict[str, ToolCall]:
    """Interrupts to ask about those of the calls that are held. Returns the calls that the operator edited, by id."""
    held = held_calls(conversation, calls)
    if not held:
        return {}
    answer = interrupt(hold_question(conversation, held), response_schema=answer_model(len(held)))
    catch_up(conversation, lc.GraphTranscript(messages))  # For a card that was switched on meanwhile.
    return apply_answer(conversation, held, answer)


def pending_calls(conversation: Conversation, messages: Sequence[AnyMessage]) -> list[ToolCall]:
    """The calls in the model's last message that have no result yet."""
    reply = lc.last_reply(messages)
    if reply is None or not reply.tool_calls:
        return []
    answered = lc.latest_results(messages)
    return [call for call in conversation.call_events(lc.record_of(reply)) if call.id not in answered]


def calls_to_run(
    conversation: Conversation, calls: Iterable[Mapping[str, Any]], messages: Sequence[AnyMessage]
) -> list[ToolCall]:
    """The events for calls that tools are about to be given. They may differ from those in the model's last message."""
    record = Record("assistant", "", tool_calls=[to_call(call) for call in calls])
    if reply := lc.last_reply(messages):
        record.id = reply.id or ""
    return conversation.call_events(record)


def decide_pending_calls(conversation: Conversation, messages: Sequence[AnyMessage]) -> None:
    """Decides the calls in the model's last message. Only a graph with a checkpointer can pause for a hold."""
    if calls := pending_calls(conversation, messages):
        decide_calls(conversation, calls, can_ask=run.checkpointer() is not None)


def _counts_calls(conversation: Conversation) -> bool:
    """Whether a card goes by the calls that have run, as a rule about `earlier` does."""
    return any(card.hands_back for card in conversation.engine.cards.values())


def _result_after_cut(conversation: Conversation, state: GraphState, call: lc.CallDict) -> ToolMessage:
    """The result for a call that a new message cut off. It says that the call did not run only if that is certain."""
    call_id = call["id"] or ""
    decision = conversation.state.calls.get(call_id)
    if decision is None:
        return lc.cut_off(call)
    if (refusal := refusal_in(decision)) and call_id not in (state.get(REVIEWER_EDITS) or ()):
        return lc.refused(ToolCall(name=call["name"], args=call["args"], id=call_id), refusal)
    if is_held(state):
        return lc.error_result(call_id, call["name"], ABANDONED)
    return lc.cut_off(call)


def _session_id(stored: StoredState, messages: Sequence[AnyMessage]) -> str:
    if (thread := run.thread_id()) is not None:
        return thread
    if (session := session_of(stored)) is not None:
        return session
    return UNNAMED + digest([message.content for message in messages[:1]])
