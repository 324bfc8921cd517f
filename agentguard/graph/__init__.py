"""The guards in LangGraph: as middleware for `create_agent`, or as nodes in a graph of your own."""

from agentguard.graph.middleware import GuardMiddleware
from agentguard.graph.nodes import GuardedState, GuardNodes

__all__ = ["GuardMiddleware", "GuardNodes", "GuardedState"]
