"""Says where an agent's tools leave a card unable to do its job."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from agentguard.graph.internals import TOOL_SEARCH
from agentguard.live.arguments import JsonSchema, warn_of_missing_arguments
from agentguard.live.runtime import Runtime

_SEARCH = "tool_search"  # A provider's search for tools does nothing that a guard would stop.
# How the types of a provider's tools begin where it is still the agent that runs them.
_GATED = ("function", "custom", "namespace", "bash", "text_editor", "memory", "computer", "local_shell", "apply_patch")


class Toolset:
    """Checks one agent's tools against the cards, again only when either changes."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._checked: object = None

    def check(self, tools: Sequence[BaseTool | dict[str, Any]]) -> None:
        """Warns of each tool or argument that a card names in vain, and of each tool that the provider runs."""
        by_name = {_name(tool): tool for tool in tools}
        checked = (self._runtime.engine(), list(by_name))
        if checked == self._checked:
            return
        self._checked = checked
        self._runtime.warn_of_missing_tools(by_name)
        warn_of_missing_arguments(self._runtime, by_name, _schema)
        self.check_provider_tools(tools)

    def check_provider_tools(self, tools: Iterable[BaseTool | dict[str, Any]]) -> None:
        """Warns of each tool that the provider runs."""
        for tool in tools:
            if isinstance(tool, dict) and _is_providers(tool):
                warn_of_provider_tool(self._runtime, _name(tool))


def searches_tools(tools: Iterable[object]) -> bool:
    """Whether these are what `ToolSearchMiddleware` shows a model, which leaves out the tools yet to be found."""
    return any(isinstance(tool, BaseTool) and TOOL_SEARCH in (tool.metadata or ()) for tool in tools)


def warn_of_provider_calls(runtime: Runtime, reply: AIMessage) -> None:
    """Warns of each tool that the provider ran for this reply. It may have been bound where we cannot see it."""
    if isinstance(reply.content, str):
        return
    for block in reply.content_blocks:
        if block["type"] == "server_tool_call" and not block["name"].startswith(_SEARCH):
            warn_of_provider_tool(runtime, block["name"])


def warn_of_provider_tool(runtime: Runtime, name: str) -> None:
    """Says once that the tool is out of the guards' reach."""
    message = f"the model's provider runs the tool {name!r} itself, so no lock or rule can stop a call to it"
    runtime.problems.report(f"provider's tool {name}", message, logging.WARNING)


def _is_providers(tool: Mapping[str, Any]) -> bool:
    if tool.keys() & {"parameters", "input_schema", "properties", "function_declarations", "toolSpec"}:
        return False
    if "type" in tool:
        return not str(tool["type"]).startswith((*_GATED, _SEARCH))
    return "name" not in tool  # Gemini's have neither, as in {"google_search": {}}.


def _name(tool: BaseTool | dict[str, Any]) -> str:
    if isinstance(tool, BaseTool):
        return tool.name
    named = tool.get("function") or tool
    return str(named.get("name") or named.get("title") or named.get("type") or next(iter(named), ""))


def _schema(tool: BaseTool | dict[str, Any]) -> JsonSchema:
    try:
        return dict(convert_to_openai_tool(tool).get("function", {}).get("parameters", {}))
    except Exception:  # A schema that cannot be written out tells us nothing, and must not stop the turn.
        return {}
