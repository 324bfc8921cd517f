"""What the tests of other people's agents share."""

import asyncio

import pytest
from langchain_core.tools import tool

from agentguard import Guards
from agentguard.graph.scripted import calls

THREAD = {"configurable": {"thread_id": "t"}}
LOCK = "Never push to main"
TWO_EMAILS = {"name": "two_emails", "tools": ["email"], "when": "size(earlier.filter(c, c.tool == 'email')) >= 2"}
LOOK_FIRST = {"name": "look", "tools": ["email"], "when": "!earlier.exists(c, c.tool == 'bash' && c.result == 'ok')"}

both_styles = pytest.mark.parametrize("style", ["sync", "async"])


def push():
    return calls("bash", command="git push origin main")


def run(graph, given, style="sync", config=THREAD, **options):
    """One turn. `given` is the operator's text, or the graph's input."""
    if isinstance(given, str):
        given = {"messages": [("user", given)]}
    if style == "async":
        return asyncio.run(graph.ainvoke(given, config, **options))
    return graph.invoke(given, config, **options)


class Desk:
    """Guards, and tools that only record their calls."""

    def __init__(self, workspace, **options):
        self.ran, self.fires = [], []
        self.guards = Guards(workspace, on_fire=self.fires.append, **options)

        @tool
        def bash(command: str) -> str:
            """Run a command."""
            self.ran.append(command)
            return "ok"

        @tool
        def email(to: str) -> str:
            """Send an email."""
            self.ran.append(to)
            return "sent"

        self.bash, self.tools = bash, [bash, email]

    @property
    def actions(self):
        return [fire.action for fire in self.fires]
