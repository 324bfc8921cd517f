"""Warns of a team's member that runs tools and has no guards.

A member cannot see the graph around it, and no hook of ours is on the way to another member's tools. So once a guarded
agent has run as a subgraph, LangChain is given a callback handler for the whole process. It only ever warns.
"""

import logging
from contextvars import ContextVar
from functools import cache
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tracers.context import register_configure_hook

from agentguard.errors import Problems
from agentguard.graph import run
from agentguard.graph.internals import HANDOFF
from agentguard.live.conversation import inside_a_tool_call
from agentguard.support.recent import RecentlyUsed

_teams: RecentlyUsed[set[Problems]] = RecentlyUsed(1024)  # For each team, where its guarded members report faults.


def note_guarded_member(problems: Problems) -> None:
    """Records that the running subgraph has guards, whose `problems` are to hear of any member without."""
    _start_looking()
    _listeners().add(problems)


def warn_of_unguarded(problems: Problems, node: str) -> None:
    """Says once that the agent in this node is out of the guards' reach."""
    message = (
        f"the node {node!r} runs an agent that has tools and no guards, so no lock or rule can stop its calls."
        " Give it GuardMiddleware, or guard its builder."
    )
    problems.report(f"subgraph {node}", message, logging.WARNING)


class _Lookout(BaseCallbackHandler):
    run_inline = True
    ignore_chain = ignore_chat_model = ignore_custom_event = ignore_llm = ignore_retriever = ignore_retry = True

    def on_tool_start(self, *args: Any, metadata: dict[str, Any] | None = None, **details: Any) -> None:
        is_models_call = details.get("tool_call_id") and HANDOFF not in (metadata or ())
        if is_models_call and run.is_subgraph() and not inside_a_tool_call():
            for problems in list(_listeners()):
                warn_of_unguarded(problems, run.outer_nodes()[-1])


@cache
def _start_looking() -> None:
    register_configure_hook(ContextVar("agentguard_lookout", default=_Lookout()), inheritable=False)  # noqa: B039


def _listeners() -> set[Problems]:
    return _teams.get(run.thread_id() or str(id(run.identity())), set)
