"""The guards as one middleware for `create_agent`."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState
from langchain.agents.middleware.types import (
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    PrivateStateAttr,
    ToolCallRequest,
)
from langchain_core.messages import AIMessage, AnyMessage
from langgraph.types import Command

from agentguard.graph import messages as lc
from agentguard.graph.hooks import (
    KEY,
    GraphUpdate,
    Hooks,
    call_model,
    decide_pending_calls,
    is_held,
    latest,
    prompt_for,
)
from agentguard.graph.outputs import mark_as_machine_text
from agentguard.live.calls import clear_call
from agentguard.live.guards import Guards, runtime_of
from agentguard.live.steps import HostCall, Step, adrive, drive, off_loop
from agentguard.messages import Record
from agentguard.messages.shapes import to_call


class _GuardedAgentState(AgentState[Any]):
    agentguard: NotRequired[Annotated[dict[str, Any], PrivateStateAttr, latest]]  # The reducer must come last.


class GuardMiddleware(AgentMiddleware[_GuardedAgentState, Any]):
    """Runs all the guards in an agent made by `create_agent`. List it last, so that it sees the final arguments.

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
        self._runtime = runtime_of(guards)
        self._hooks = Hooks(self._runtime, subagent)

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
        return self._hooks.ask_operator(state)

    async def aafter_model(self, state: _GuardedAgentState, runtime: Any) -> GraphUpdate | None:
        """Runs `after_model` off the event loop."""
        if not is_held(state):
            return None
        return await off_loop(self._hooks.ask_operator, state)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        """Returns the tool's result if its final arguments are allowed, and otherwise a `ToolMessage` that says why."""
        return drive(self._tool(request, handler))

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        """Does the same as `wrap_tool_call`, with the guards off the event loop."""
        return await adrive(self._tool(request, handler))

    def _model(self, request: ModelRequest[Any], handler: Callable[..., Any]) -> Step[ExtendedModelResponse[Any]]:
        conversation = self._hooks.open(request.state)
        names = [tool.get("name", "") if isinstance(tool, dict) else tool.name for tool in request.tools]
        self._runtime.warn_of_missing_tools(names)

        def model(added: list[AnyMessage]) -> Any:
            return handler(request.override(messages=prompt_for(conversation, request.messages) + added))

        response = yield from call_model(conversation, request.state["messages"], model, lambda each: each.result)
        if isinstance(response, AIMessage):
            response = ModelResponse([response])
        decide_pending_calls(conversation, response.result)
        return ExtendedModelResponse(response, Command(update={KEY: conversation.finish()}))

    def _tool(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Step[Any]:
        conversation = self._hooks.open(request.state)
        # An earlier middleware may have changed the call, so it is taken from the request and not from the reply.
        record = Record("assistant", "", tool_calls=[to_call(request.tool_call)])
        if reply := lc.last_reply(request.state["messages"]):
            record.id = reply.id or ""
        [proposed] = conversation.call_events(record)
        call, refusal = clear_call(conversation, proposed)
        if refusal is not None:
            return lc.refused(call, refusal)
        if call.args is not proposed.args:
            request = request.override(tool_call={**request.tool_call, "args": dict(call.args)})
        result = yield HostCall(partial(handler, request), conversation.as_parent)
        mark_as_machine_text(result, request.state["messages"])
        return result
