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
from agentguard.graph.hooks import KEY, Hooks, Update, latest
from agentguard.live.calls import Gate
from agentguard.live.guards import Guards, runtime_of
from agentguard.live.steps import Run, Steps, adrive, drive, off_loop


class _State(AgentState[Any]):
    agentguard: NotRequired[Annotated[dict[str, Any], PrivateStateAttr, latest]]  # The reducer must come last.


class GuardMiddleware(AgentMiddleware[_State, Any]):
    """List it last, so that it sees the final arguments.

    An agent that a guarded agent's tool runs is known to be a sub-agent. Pass `subagent=True` for any other.
    """

    state_schema = _State

    def __init__(self, guards: Guards, *, subagent: bool = False) -> None:
        self._runtime = runtime_of(guards)
        self._hooks = Hooks(guards, subagent)

    def before_agent(self, state: _State, runtime: Any) -> Update:
        return self._hooks.begin(state)

    async def abefore_agent(self, state: _State, runtime: Any) -> Update:
        return await off_loop(self._hooks.begin, state)

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[..., Any]) -> ExtendedModelResponse[Any]:
        return drive(self._model(request, handler))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[..., Any]
    ) -> ExtendedModelResponse[Any]:
        return await adrive(self._model(request, handler))

    def after_model(self, state: _State, runtime: Any) -> Update | None:
        return self._hooks.ask_operator(state)

    async def aafter_model(self, state: _State, runtime: Any) -> Update | None:
        return await off_loop(self._hooks.ask_operator, state) if self._hooks.has_holds(state) else None

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        return drive(self._tool(request, handler))

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        return await adrive(self._tool(request, handler))

    def _model(self, request: ModelRequest[Any], handler: Callable[..., Any]) -> Steps[ExtendedModelResponse[Any]]:
        hooks = self._hooks
        conversation = hooks.open(request.state)
        self._runtime.check_tools([t.get("name", "") if isinstance(t, dict) else t.name for t in request.tools])

        def ask(added: list[AnyMessage]) -> Any:
            return handler(request.override(messages=hooks.prompt(conversation, request.messages) + added))

        response = yield from hooks.reply(conversation, request.state, ask, lambda response: response.result)
        if isinstance(response, AIMessage):
            response = ModelResponse([response])
        hooks.settle(conversation, response.result)
        return ExtendedModelResponse(response, Command(update={KEY: conversation.finish()}))

    def _tool(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Steps[Any]:
        conversation = self._hooks.open(request.state)
        asked = request.tool_call
        reply = lc.last_reply(request.state["messages"])
        [proposed] = conversation.calls({"id": reply.id if reply else "", "tool_calls": [asked]})
        call, refusal = Gate(conversation).clear(proposed)
        if refusal is not None:
            return lc.refusal(call.id, call.name, refusal)
        if call.args is not proposed.args:
            request = request.override(tool_call={**asked, "args": dict(call.args)})
        return (yield Run(partial(handler, request), conversation.as_parent))
