"""Every private name of LangGraph's and LangChain's that we lean on. A test fails for each one that goes."""

from collections.abc import Mapping
from typing import Any

from langgraph.pregel._utils import find_subgraph_pregel

CHECKPOINTER = "__pregel_checkpointer"  # In a run's config.
READ_CHANNEL = "__pregel_read"  # In a node's config: reads a channel that is not part of the node's input.
RUNTIME = "__pregel_runtime"  # In a node's config: holds what writes to the `custom` stream.
STREAM = "__pregel_stream"  # In a node's config: where a graph that the node runs sends its own stream.
SCRATCHPAD = "__pregel_scratchpad"  # In a node's config: counts its interrupts, to match them with their answers.
REVIEWER_EDITS = "hitl_edited_tool_calls"  # In an agent's state: what `HumanInTheLoopMiddleware` will run instead.
TOOL_SEARCH = "langchain_tool_search"  # In the metadata of `ToolSearchMiddleware`'s own tools.
HANDOFF = "__handoff_destination"  # In the metadata of a swarm's or a supervisor's handoff tools.
MODEL_INPUT = "llm_input_messages"  # In `create_react_agent`'s state: what a `pre_model_hook` wants the model shown.
CALL_WITH_STATE = "tool_call_with_context"  # The `__type` of what `create_react_agent` sends to its tools' node.


def subgraph_in(node: Any) -> Any:
    """The graph that a node is, or that its function refers to, as LangGraph finds it. None if there is none."""
    return find_subgraph_pregel(node)


def sent_calls(given: Any) -> list[Any] | None:
    """The calls in a tool node's input, if it was sent calls and not the graph's state."""
    if isinstance(given, Mapping) and given.get("__type") == CALL_WITH_STATE:
        return [given["tool_call"]]
    calls = given if isinstance(given, list) else [given]
    if calls and all(isinstance(call, Mapping) and call.get("type") == "tool_call" for call in calls):
        return calls
    return None


def with_sent_calls(given: Any, calls: list[Any]) -> Any:
    """An input that `sent_calls` has read, with these calls in place of its own."""
    if isinstance(given, list):
        return calls
    if given.get("__type") == CALL_WITH_STATE:
        return {**given, "tool_call": calls[0]}
    return calls[0]
