"""Puts the guards around a user's own nodes. Only from there can a draft be kept out of the stream."""

import dataclasses
import logging
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

from langchain_core.messages import AIMessage, AnyMessage, ToolMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.channels import BinaryOperatorAggregate, LastValue
from langgraph.config import get_config
from langgraph.types import Command

from agentguard.events import ToolCall
from agentguard.graph import messages as lc
from agentguard.graph import run
from agentguard.graph.builders import Builder, tool_node_in
from agentguard.graph.channel import KEY
from agentguard.graph.hooks import (
    GraphState,
    GraphUpdate,
    Hooks,
    ask_about,
    calls_to_run,
    decide_pending_calls,
    is_held,
    pending_calls,
)
from agentguard.graph.internals import MODEL_INPUT, sent_calls, with_sent_calls
from agentguard.graph.model_calls import GraphAside, call_model, prompt_for
from agentguard.graph.outputs import is_for_parent, message_lists, messages_in, value_in, with_update, with_values
from agentguard.graph.watcher import ToolWatcher
from agentguard.live.calls import clear_call, held_calls
from agentguard.live.conversation import Conversation
from agentguard.live.notes import render_notes
from agentguard.live.steps import Step, adrive, drive

UsersNode: TypeAlias = Callable[[Any], Any]


class NodeWrapper:
    """Wraps the nodes of one graph.

    Args:
        hooks: The steps that all hosts in a graph share.
        builder: The graph.
        key: The key of its state that holds the messages.
        in_place: True if the guards have no nodes of their own, so that the wrappers begin the turn and decide calls.
    """

    def __init__(self, hooks: Hooks, builder: Builder, key: str, *, in_place: bool) -> None:
        self._hooks = hooks
        self._builder = builder
        self._key = key
        self._in_place = in_place
        self._models: list[str] = []
        self._tools: list[BaseTool] | None = []  # None if a node runs tools that we cannot list.

    def wrap_model(self, name: str) -> None:
        """Has the node's replies checked."""
        self._models.append(name)
        self._wrap(name, self._model)

    def wrap_tools(self, name: str) -> None:
        """Has the node run only the calls that are allowed."""
        tool_node = tool_node_in(self._builder.nodes[name].runnable)
        if tool_node is None or self._tools is None:
            self._tools = None
        else:
            self._tools += tool_node.tools_by_name.values()
        self._wrap(name, partial(self._run_tools, name))

    def _wrap(self, name: str, step: Callable[[Any, UsersNode], Step[Any]]) -> None:
        spec = self._builder.nodes[name]
        inner: Any = spec.runnable

        def invoke(state: Any) -> Any:
            return drive(step(state, lambda given: inner.invoke(given, get_config())))

        async def ainvoke(state: Any) -> Any:
            return await adrive(step(state, lambda given: inner.ainvoke(given, get_config())))

        wrapped: Runnable[Any, Any] = RunnableLambda(invoke, ainvoke, name=name)
        schema = spec.input_schema if self._in_place else self._builder.state_schema
        self._builder.nodes[name] = dataclasses.replace(spec, runnable=wrapped, input_schema=schema)

    def _view(self, given: Any) -> GraphState:
        """The messages and our state, whatever the node's input. Messages without ids are named by their place."""
        listed = None if sent_calls(given) else value_in(given, self._key)
        messages = convert_to_messages(run.read_channel(self._key) or () if listed is None else listed)
        for position, message in enumerate(messages):
            if message.id is None:
                messages[position] = message.model_copy(update={"id": f"m{position}"})
        return {"messages": messages, KEY: run.read_channel(KEY) or {}}

    def _model(self, given: Any, node: UsersNode) -> Step[Any]:
        state = self._view(given)
        history = state["messages"]
        if self._in_place and not _answers_our_calls(state):
            conversation = self._hooks.start(state)
            self._hooks.close(conversation, history)  # So that a new lock is listed even if the model call fails.
        else:
            conversation = self._hooks.open(state)
        if self._tools is not None:
            self._hooks.toolset.check(self._tools)
        lent: list[AnyMessage] = []
        prepared = convert_to_messages(value_in(given, MODEL_INPUT) or ())
        shown: Sequence[Any] = prepared or history

        def node_on(prompt: list[AnyMessage]) -> Any:
            values: GraphUpdate = {MODEL_INPUT if prepared else self._key: prompt}
            if value_in(given, KEY):  # Or `prompt` would add the cards to it.
                values[KEY] = {}
            return node(with_values(given, values))

        def model(added: list[AnyMessage]) -> Any:
            if self._in_place:
                lent[:] = lc.with_every_result(prompt_for(conversation, shown)) + added
                return node_on(list(lent))
            if not added:  # The node's own `prompt` works on a copy of the state, so its reminders are kept here.
                render_notes(conversation, lc.GraphTranscript(history))
            return node({**given, "messages": history + added, KEY: conversation.state.stored()})

        written_in = partial(messages_in, key=self._key)
        aside = partial(GraphAside, shown, node_on, written_in)
        output = yield from call_model(conversation, history, model, written_in, aside)
        if isinstance(output, AIMessage):
            output = self._adding([output], history)
        elif not self._in_place and not self._hooks.was_prompted:
            message = "the model's node does not call nodes.prompt(state), so the model sees no card and no lock"
            self._hooks.runtime.problems.report("prompt", message, logging.WARNING)
        if self._in_place:
            self._take_back(output, lent, history)
            written = messages_in(output, self._key)
            decide_pending_calls(conversation, written)
            self._warn_of_unguarded_calls(conversation, written)
        return with_update(output, self._hooks.close(conversation, history))

    def _warn_of_unguarded_calls(self, conversation: Conversation, written: Sequence[AnyMessage]) -> None:
        """Only a wrapped node can stop a call, and we cannot tell which of the user's other nodes run tools."""
        if self._tools is None:
            return
        for call in pending_calls(conversation, written):
            if conversation.state.calls[call.id].cause and all(tool.name != call.name for tool in self._tools):
                message = (
                    f"a call to {call.name!r} must not run, but no guarded node has that tool, so nothing can stop it."
                    " If a node of your own runs it, name that node in guard(tools=...)."
                )
                self._hooks.runtime.problems.report(f"unguarded tool {call.name}", message, logging.WARNING)

    def _run_tools(self, name: str, given: Any, node: UsersNode) -> Step[Any]:
        """Runs the user's node on only the allowed calls, and adds a refusal for each other."""
        state = self._view(given)
        history = state["messages"]
        reply = lc.last_reply(history)
        is_undecided = not state[KEY].get("calls")  # The calls are from a node that we do not wrap.
        conversation = self._hooks.start(state) if is_undecided else self._hooks.open(state, refresh=is_held(state))
        self._hooks.share_among_tools(conversation, history)
        sent = sent_calls(given)
        calls = calls_to_run(conversation, sent, history) if sent else pending_calls(conversation, history)
        is_asked = bool(held_calls(conversation, calls))
        edited = ask_about(conversation, calls, history)
        cleared = [clear_call(conversation, edited.get(call.id, call)) for call in calls]
        allowed = [call for call, refusal in cleared if refusal is None]
        added: list[Any] = [lc.refused(call, refusal) for call, refusal in cleared if refusal is not None]
        output = None
        if allowed or not calls:
            watcher = ToolWatcher(conversation, allowed)
            output = yield watcher.watch(partial(node, self._with_only(given, history, calls, allowed)), get_config())
            if output is None:
                added += watcher.results_so_far()
            self._put_right(output, watcher.stopped, reply)
        update = self._hooks.after_tools(conversation, output, history, self._key)
        if is_asked or is_undecided:
            update = self._hooks.close(conversation, history)
        if edited and reply and self._replaces_by_id():
            added.append(lc.with_edits(reply, edited))
        if output is None:
            return self._without_node(name, self._adding(_in_order(added, calls), history) | update)
        return with_update(self._with_added(output, added, calls), update)

    def _with_only(
        self, given: Any, history: Sequence[AnyMessage], calls: Sequence[ToolCall], allowed: Sequence[ToolCall]
    ) -> Any:
        """The node's input with only the allowed calls in it, as they are to run."""
        reply = lc.last_reply(history)
        if sent_calls(given):
            return with_sent_calls(given, [lc.call_dict(call) for call in allowed])
        if reply is None or not calls:
            return given
        shown = lc.with_calls(reply, [*map(lc.call_dict, allowed), *[None] * (len(reply.tool_calls) - len(allowed))])
        return with_values(given, {self._key: [shown if message is reply else message for message in history]})

    def _put_right(self, output: Any, stopped: Mapping[str, ToolMessage], reply: AIMessage | None) -> None:
        """Gives each call that the watcher stopped its proper result, and a reply that comes back its refused calls."""
        parts = output if isinstance(output, list) else [output]
        for messages in message_lists([part for part in parts if not is_for_parent(part)], self._key):
            for position, message in enumerate(messages):
                if isinstance(message, ToolMessage):
                    messages[position] = stopped.get(message.tool_call_id, message)
                elif reply and message.id == reply.id and len(message.tool_calls) < len(reply.tool_calls):
                    messages[position] = reply

    def _take_back(self, output: Any, lent: Sequence[AnyMessage], history: Sequence[AnyMessage]) -> None:
        """A node may return the messages that it was given. History must keep no hidden card and no draft."""
        originals = {message.id: message for message in history}
        ours = {id(message) for message in lent}
        for messages in message_lists(output, self._key):
            kept = (originals.get(message.id) if id(message) in ours else message for message in messages)
            messages[:] = [message for message in kept if message is not None]

    def _with_added(self, output: Any, added: list[Any], calls: Sequence[ToolCall]) -> Any:
        if not added:
            return output
        if isinstance(output, list) or is_for_parent(output) or not (written := messages_in(output, self._key)):
            return with_update(output, {self._key: added})
        written[:] = written + added if isinstance(output, Command) else _in_order(written + added, calls)
        return output

    def _without_node(self, name: str, update: GraphUpdate) -> Any:
        """A node with no edge finds its way by the `Command` that it returns. It gave none, so the model is next."""
        if name in self._builder.branches or any(source == name for source, _ in self._builder.edges):
            return update
        return Command(update=update, goto=self._models[:1])

    def _adding(self, messages: list[Any], history: Sequence[AnyMessage]) -> GraphUpdate:
        """The update that adds these messages. A key without a reducer needs the whole history."""
        if isinstance(self._builder.channels[self._key], LastValue):
            return {self._key: [*history, *messages]}
        return {self._key: messages}

    def _replaces_by_id(self) -> bool:
        """Whether a message that is written again takes the old one's place. With `operator.add` it is added twice."""
        channel = self._builder.channels[self._key]
        if not isinstance(channel, BinaryOperatorAggregate):
            return not isinstance(channel, LastValue)
        return len(channel.operator([AIMessage("", id="1")], [AIMessage("", id="1")])) == 1


def _answers_our_calls(state: GraphState) -> bool:
    """Whether the last message is the result of a call that we decided, so that the turn goes on."""
    messages = state["messages"]
    return bool(messages) and vars(messages[-1]).get("tool_call_id") in state[KEY].get("calls", ())


def _in_order(messages: list[Any], calls: Sequence[ToolCall]) -> list[Any]:
    """The messages with the calls' results side by side, in the order of the calls, where the first of them was."""
    order = {call.id: position for position, call in enumerate(calls)}
    start = max((position + 1 for position, each in enumerate(messages[:-1]) if each.type == "ai"), default=0)
    ordered = sorted(messages[start:], key=lambda each: order.get(vars(each).get("tool_call_id", ""), len(order)))
    return messages[:start] + ordered
