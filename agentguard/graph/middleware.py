"""The guards as one middleware for `create_agent`."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState
from langchain.agents.middleware.tool_search import DISPATCH_TOOL_NAME
from langchain.agents.middleware.types import (
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    PrivateStateAttr,
    ToolCallRequest,
)
from langchain_core.messages import AIMessage, AnyMessage
from langgraph.types import Command
from msgspec.structs import replace

from agentguard.events import ToolCall
from agentguard.graph import messages as lc
from agentguard.graph.channel import KEY, StateChannel
from agentguard.graph.hooks import (
    GraphState,
    GraphUpdate,
    Hooks,
    calls_to_run,
    decide_pending_calls,
    is_held,
    pending_calls,
)
from agentguard.graph.internals import REVIEWER_EDITS
from agentguard.graph.model_calls import GraphAside, call_model, prompt_for
from agentguard.graph.outputs import with_update
from agentguard.graph.toolset import searches_tools
from agentguard.graph.watcher import ToolWatcher
from agentguard.live.calls import clear_call
from agentguard.live.guards import Guards, runtime_of
from agentguard.live.steps import Step, adrive, drive, off_loop
from agentguard.messages.conversion import parse_arguments

_DIRECT = "direct"  # In our state, until the next step: the ids of the calls whose results would end the run.


class _GuardedAgentState(AgentState[Any]):
    agentguard: NotRequired[Annotated[dict[str, Any], PrivateStateAttr, StateChannel]]


class GuardMiddleware(AgentMiddleware[_GuardedAgentState, Any]):
    """Runs all the guards in an agent made by `create_agent` or `create_deep_agent`. List it last.

    The calls of any agent that its tools run are judged too, whether or not that agent has guards of its own.
    A held call pauses the run with an interrupt, which needs a checkpointer. Without one, the call is refused.

    Args:
        guards: The application's guards.
        subagent: True if this agent works for another, whose locks it should start with. An agent that a guarded
            agent's tool runs is known to be a sub-agent without this.

    Example:
        >>> agent = create_agent(model, tools, middleware=[GuardMiddleware(Guards())], checkpointer=saver)
    """

    state_schema = _GuardedAgentState

    def __init__(self, guards: Guards, *, subagent: bool = False) -> None:
        self._hooks = Hooks(runtime_of(guards), subagent)

    def before_agent(self, state: _GuardedAgentState, runtime: Any) -> GraphUpdate:
        """Reads the switches and shows the new messages to the cards. Returns their memory, to be checkpointed."""
        return self._hooks.begin(state)

    async def abefore_agent(self, state: _GuardedAgentState, runtime: Any) -> GraphUpdate:
        """Runs `before_agent` off the event loop."""
        return await off_loop(self._hooks.begin, state)

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[..., Any]) -> ExtendedModelResponse[Any]:
        """Calls the model with the hidden cards, checks its reply, and records a decision on each of its calls."""
        return drive(self._model(request, handler))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[..., Any]
    ) -> ExtendedModelResponse[Any]:
        """Does the same as `wrap_model_call`, with the guards off the event loop."""
        return await adrive(self._model(request, handler))

    def after_model(self, state: _GuardedAgentState, runtime: Any) -> GraphUpdate | None:
        """If any call is held, interrupts to ask the operator, and returns their decisions as an update."""
        update = self._hooks.ask_operator(state)
        if _DIRECT in state.get("agentguard", ()):
            return self._refuse_direct_calls(state, update or {})
        return update

    async def aafter_model(self, state: _GuardedAgentState, runtime: Any) -> GraphUpdate | None:
        """Runs `after_model` off the event loop."""
        if not is_held(state) and _DIRECT not in state.get("agentguard", ()):
            return None
        return await off_loop(self.after_model, state, runtime)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        """Returns the tool's result if its final arguments are allowed, and otherwise a `ToolMessage` that says why."""
        return drive(self._tool(request, handler))

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        """Does the same as `wrap_tool_call`, with the guards off the event loop."""
        return await adrive(self._tool(request, handler))

    def _model(self, request: ModelRequest[Any], handler: Callable[..., Any]) -> Step[ExtendedModelResponse[Any]]:
        conversation = self._hooks.open(request.state)
        is_searching = searches_tools(request.tools)
        if is_searching:
            self._hooks.toolset.check_provider_tools(request.tools)
        else:
            self._hooks.toolset.check(request.tools)
        direct = [tool.name for tool in request.tools if not isinstance(tool, dict) and tool.return_direct]

        def model(added: list[AnyMessage]) -> Any:
            prompt = prompt_for(conversation, request.messages)
            if direct:  # A reviewer may have rejected a call that `after_model` had answered already.
                prompt = lc.with_every_result(prompt)
            return handler(request.override(messages=prompt + added))

        def without_tools(prompt: list[AnyMessage]) -> Any:
            return handler(request.override(messages=prompt, tools=[], tool_choice=None, response_format=None))

        history, messages_in = request.state["messages"], attrgetter("result")
        aside = partial(GraphAside, request.messages, without_tools, messages_in)
        response = yield from call_model(conversation, history, model, messages_in, aside)
        if isinstance(response, AIMessage):
            response = ModelResponse([response])
        written = _as_dispatched(response.result) if is_searching else response.result
        decide_pending_calls(conversation, written)
        update = self._hooks.close(conversation, history)
        if direct and (ids := [call.id for call in pending_calls(conversation, written) if call.name in direct]):
            update[KEY][_DIRECT] = ids
        return ExtendedModelResponse(response, Command(update=update))

    def _refuse_direct_calls(self, state: GraphState, update: GraphUpdate) -> GraphUpdate:
        """Answers each refused call to a `return_direct` tool. From the tools' node, that would end the run."""
        direct = state[KEY][_DIRECT]
        conversation = self._hooks.open({**state, KEY: update.get(KEY, state[KEY])})
        messages = update.get("messages") or state["messages"]
        for call in pending_calls(conversation, messages):
            if call.id in direct and (refusal := clear_call(conversation, _as_reviewed(call, state)).refusal):
                update.setdefault("messages", []).append(lc.refused(call, refusal))
        return update | self._hooks.close(conversation, state["messages"])

    def _tool(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Step[Any]:
        conversation = self._hooks.open(request.state)
        if searches_tools(request.runtime.tools):  # Only here are the tools that are yet to be found in sight.
            self._hooks.toolset.check(request.runtime.tools)
        history = request.state["messages"]
        self._hooks.share_among_tools(conversation, history)
        [requested] = calls_to_run(conversation, [request.tool_call], history)
        proposed = _as_reviewed(requested, request.state)
        call, refusal = clear_call(conversation, proposed)
        if refusal is not None:
            return lc.refused(call, refusal)
        if call.args is not proposed.args:
            request = _with_arguments(request, call)
        watcher = ToolWatcher(conversation, [call])
        result = yield watcher.watch(partial(handler, request), request.runtime.config)
        if result is None or watcher.stopped:
            [result] = watcher.results_so_far()
        return with_update(result, self._hooks.after_tools(conversation, result, history))


def _as_dispatched(written: Sequence[AnyMessage]) -> list[AnyMessage]:
    """The messages as `ToolSearchMiddleware` will leave them: a call to its dispatcher becomes the call meant."""

    def meant(call: lc.CallDict) -> lc.CallDict:
        if call["name"] != DISPATCH_TOOL_NAME or not isinstance(name := call["args"].get("name"), str):
            return call
        return {**call, "name": name, "args": dict(parse_arguments(call["args"].get("arguments")))}

    return [
        lc.with_calls(message, list(map(meant, message.tool_calls))) if isinstance(message, AIMessage) else message
        for message in written
    ]


def _as_reviewed(call: ToolCall, state: GraphState) -> ToolCall:
    """The call as `HumanInTheLoopMiddleware` will run it. Listed after us, it applies a reviewer's edit later."""
    edit = (state.get(REVIEWER_EDITS) or {}).get(call.id)
    return replace(call, name=edit["name"], args=edit["args"]) if edit else call


def _with_arguments(request: ToolCallRequest, call: ToolCall) -> ToolCallRequest:
    """The request with the arguments that a card gave the call, which a reviewer's edit must not undo."""
    request = request.override(tool_call={**request.tool_call, "args": dict(call.args)})
    edits = request.state.get(REVIEWER_EDITS) or {}
    if call.id not in edits:
        return request
    edits = {**edits, call.id: {"name": call.name, "args": dict(call.args)}}
    return request.override(state={**request.state, REVIEWER_EDITS: edits})
