"""The guards as nodes of a hand-built `StateGraph`."""

import dataclasses
import logging
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Annotated, Any

from langchain_core.messages import AIMessage, AnyMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableLambda
from langgraph.config import get_config
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Command

from agentguard.errors import InputError, suggest
from agentguard.graph import messages as lc
from agentguard.graph.hooks import KEY, GraphState, Hooks, Update, latest
from agentguard.live.calls import Gate
from agentguard.live.guards import Guards, runtime_of
from agentguard.live.steps import Run, Steps, adrive, drive, off_loop
from agentguard.workspace import MAIN_CARDS, SELF_PROTECTION

_DECISION = "guard_decision"
_HOLD = "guard_hold"


class GuardedState(MessagesState, total=False):
    """`MessagesState` plus the guards' memory. Subclass it to add keys of your own."""

    agentguard: Annotated[dict[str, Any], latest]


class GuardNodes:
    """An agent that a guarded agent's tool runs is known to be a sub-agent. Pass `subagent=True` for any other."""

    def __init__(self, guards: Guards, *, subagent: bool = False) -> None:
        self._runtime = runtime_of(guards)
        self._hooks = Hooks(guards, subagent)
        self._prompted = False

    def prompt(self, state: GraphState) -> list[AnyMessage]:
        """The messages to give the model: a copy that carries the hidden cards and the locks."""
        self._prompted = True
        return self._hooks.prompt(self._hooks.open(state), state["messages"])

    def wire(
        self,
        builder: StateGraph[Any, Any, Any, Any],
        *,
        model: str = "model",
        tools: str | None = "tools",
        start: str = START,
        end: str = END,
    ) -> None:
        """Adds the guards' nodes and every edge from `start` round the tool loop to `end`.

        The four main cards, and any other that is not off, get a node. Later ones run in the nodes that exist.
        """
        if KEY not in builder.channels or not issubclass(builder.state_schema, dict):
            raise InputError("the graph's state must be GuardedState, or a TypedDict that extends it")
        for name in filter(None, (model, tools)):
            if name not in builder.nodes:
                raise InputError(f"add the node {name!r} before calling wire(). {suggest(name, builder.nodes)}")
        catalog = self._runtime.catalog
        shown = [
            card
            for name, card in catalog.cards.items()
            if name in MAIN_CARDS or (catalog.modes[name] != "off" and name != SELF_PROTECTION)
        ]
        gates = [card.name for card in shown if "call" in card.listens and "operator" not in card.listens]
        readers = [card.name for card in shown if card.name not in gates]

        def add(name: str, action: Any) -> None:
            builder.add_node(name, action, input_schema=builder.state_schema)

        for name in readers:
            step = self._hooks.begin if name == readers[0] else self._read
            add(name, partial(step, only=None if name == readers[-1] else [name]))
        for pair in pairwise([start, *readers, model]):
            builder.add_edge(*pair)
        known = getattr(builder.nodes[tools].runnable, "tools_by_name", None) if tools else ()
        _wrap(builder, model, partial(self._model, known))
        if tools is None:
            builder.add_edge(model, end)
            return

        for name in gates:
            add(name, partial(self._weigh, name))
        add(_DECISION, RunnableLambda(self._decide, partial(off_loop, self._decide), name=_DECISION))
        add(_HOLD, self._hooks.ask_operator)
        _wrap(builder, tools, self._tools)
        after = [*gates, _DECISION]
        builder.add_conditional_edges(model, _after_model, {"calls": after[0], "reply": end})
        for pair in (*pairwise(after), (_HOLD, tools), (tools, model)):
            builder.add_edge(*pair)
        builder.add_conditional_edges(_DECISION, self._after_decision, {"held": _HOLD, "decided": tools})

    def _read(self, state: Any, only: Sequence[str] | None) -> Update:
        conversation = self._hooks.open(state)
        conversation.absorb(lc.transcript_of(state["messages"]), only)
        return {KEY: conversation.finish()}

    def _weigh(self, card: str, state: Any) -> Update:
        conversation = self._hooks.open(state)
        Gate(conversation).weigh(self._hooks.calls(conversation, state["messages"]), [card])
        return {KEY: conversation.finish()}

    def _decide(self, state: Any) -> Update:
        conversation = self._hooks.open(state)
        self._hooks.settle(conversation, state["messages"])
        return {KEY: conversation.finish()}

    def _after_decision(self, state: Any) -> str:
        return "held" if self._hooks.has_holds(state) else "decided"

    def _model(self, tools: Sequence[str] | None, state: GraphState, run: Callable[[Any], Any]) -> Steps[Any]:
        conversation = self._hooks.open(state)
        if tools is not None:
            self._runtime.check_tools(tools)

        def ask(added: list[AnyMessage]) -> Any:
            return run({**state, "messages": state["messages"] + added, KEY: conversation.state})

        output = yield from self._hooks.reply(conversation, state, ask, _messages_in)
        if isinstance(output, AIMessage):
            output = {"messages": [output]}
        elif not self._prompted:
            message = "the model's node does not call nodes.prompt(state), so the model sees no card and no lock"
            self._runtime.problems.report("prompt", message, logging.WARNING)
        return _merged(output, {KEY: conversation.finish()})

    def _tools(self, state: GraphState, run: Callable[[Any], Any]) -> Steps[Any]:
        conversation = self._hooks.open(state)
        gate = Gate(conversation)
        messages = state["messages"]
        cleared = [gate.clear(call) for call in self._hooks.calls(conversation, messages)]
        allowed = [call for call, refusal in cleared if refusal is None]
        refused = [lc.refusal(call.id, call.name, refusal) for call, refusal in cleared if refusal is not None]
        output: Any = {}
        if allowed and (reply := lc.last_reply(messages)):
            shown = [lc.with_calls(reply, allowed) if message is reply else message for message in messages]
            output = yield Run(partial(run, {**state, "messages": shown}), conversation.as_parent)
        if refused and isinstance(output, dict):
            order = {call.id: index for index, (call, _) in enumerate(cleared)}
            results = _messages_in(output) + refused
            results.sort(key=lambda result: order.get(vars(result).get("tool_call_id", ""), len(order)))
            output, refused = output | {"messages": results}, []
        return _merged(output, {KEY: conversation.finish()} | ({"messages": refused} if refused else {}))


def _after_model(state: Any) -> str:
    last = state["messages"][-1] if state["messages"] else None
    return "calls" if isinstance(last, AIMessage) and last.tool_calls else "reply"


def _wrap(builder: StateGraph[Any, Any, Any, Any], name: str, steps: Callable[..., Steps[Any]]) -> None:
    """Puts our steps around the user's node. Only from there can a draft be kept out of the stream."""
    spec = builder.nodes[name]
    inner: Any = spec.runnable

    def run(state: Any) -> Any:
        return drive(steps(state, lambda given: inner.invoke(given, get_config())))

    async def arun(state: Any) -> Any:
        return await adrive(steps(state, lambda given: inner.ainvoke(given, get_config())))

    wrapped: Runnable[Any, Any] = RunnableLambda(run, arun, name=name)
    builder.nodes[name] = dataclasses.replace(spec, runnable=wrapped, input_schema=builder.state_schema)


def _messages_in(output: Any) -> list[Any]:
    """The messages in a node's output, made into a list that can be changed in place."""
    update = output.update if isinstance(output, Command) else output
    if not isinstance(update, dict):
        return []
    given = update.get("messages", [])
    messages = update["messages"] = list(convert_to_messages(given if isinstance(given, list) else [given]))
    return messages


def _merged(output: Any, update: Update) -> Any:
    if output is None or isinstance(output, dict):
        return (output or {}) | update
    return [*(output if isinstance(output, list) else [output]), Command(update=update)]
