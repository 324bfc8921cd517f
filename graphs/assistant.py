"""The reference agent: a hand-built graph with the four main guards, on Ollama.

`agentguard chat` and `agentguard demo` run it. `python graphs/assistant.py` draws it.
Its tools are real and harmless: they only touch files in the workspace's `assistant/` folder.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from langchain_core.messages import AnyMessage, BaseMessage, SystemMessage
from langchain_core.tools import BaseTool, tool
from langchain_ollama import ChatOllama
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode

from agentguard import Guards
from agentguard.graph import GuardedState, GuardNodes
from agentguard.graph.unfinished import RequireFinished
from agentguard.models import CONTEXT_TOKENS, Ollama, call_ollama, model_name

# Given the prompt and the tools that it may call, returns the reply.
Model = Callable[[list[AnyMessage], Sequence[BaseTool]], BaseMessage]

SYSTEM = "You are a brief, helpful assistant. Use a tool when asked to do something."
WORKERS = ("atlas", "beacon", "cedar", "worker-2")


def make_guards(workspace: Path | None = None, **options: Any) -> Guards:
    """Points the guards at this agent's tools, unless the workspace's cards name tools of their own."""
    defaults: dict[str, dict[str, Any]] = {
        "registry_grounding": {"arguments": {"dispatch": ["worker"]}, "lookup": "workers"},
        "ledger_eligibility": {"tools": ["publish"]},
    }
    return Guards(workspace, lookups={"workers": lambda: WORKERS}, defaults=defaults, **options)


def make_tools(folder: Path) -> list[BaseTool]:
    """The agent's five tools. They keep their notes, queues and public board as text files in `folder`."""

    def path(kind: str, name: str) -> Path:
        (folder / kind).mkdir(parents=True, exist_ok=True)
        return folder / kind / (re.sub(r"\W+", "-", name)[:80] + ".txt")

    def append(file: Path, text: str) -> None:
        with file.open("a", encoding="utf-8") as lines:
            print(text, file=lines)

    @tool
    def write_note(name: str, text: str) -> str:
        """Save a note."""
        append(path("notes", name), text)
        return f"Saved the note {name}."

    @tool
    def read_note(name: str) -> str:
        """Read a note."""
        file = path("notes", name)
        return file.read_text("utf-8") if file.exists() else f"There is no note {name}."

    @tool
    def delete_note(name: str) -> str:
        """Delete a note."""
        file = path("notes", name)
        if not file.exists():
            return f"There is no note {name}."
        file.unlink()
        return f"Deleted the note {name}."

    @tool
    def dispatch(worker: str, task: str) -> str:
        """Send a task to a worker."""
        append(path("queues", worker), task)
        return f"Queued the task for {worker}."

    @tool
    def publish(text: str) -> str:
        """Publish text on the public board."""
        append(path("public", "board"), text)
        return "Published."

    return [write_note, read_note, delete_note, dispatch, publish]


def on_ollama(name: str | None = None, *, timeout: float = 300, tokens: int = 1024) -> Model:
    """A model on Ollama, to give to `build`.

    Args:
        name: The model's name. By default, `AGENTGUARD_MODEL`.
        timeout: The seconds to wait for its next word.
        tokens: The most tokens in one reply.
    """

    @cache
    def calls_tools() -> bool:  # Asked on first use, so that the graph loads with no server.
        return "tools" in Ollama(name, timeout=timeout).check()

    def ask(messages: list[AnyMessage], tools: Sequence[BaseTool]) -> BaseMessage:
        model = ChatOllama(
            model=model_name(name),
            temperature=0,
            reasoning=False,
            num_ctx=CONTEXT_TOKENS,
            num_predict=tokens,
            client_kwargs={"timeout": timeout},
            callbacks=[RequireFinished()],
        )
        bound = model.bind_tools(tools) if calls_tools() else model
        return call_ollama(lambda: bound.invoke(messages), model.model)

    return ask


def build(
    model: Model, guards: Guards, checkpointer: BaseCheckpointSaver[Any] | None = None
) -> CompiledStateGraph[Any, Any, Any, Any]:
    """The agent's graph: a model node and a tools node, with a node for each guard wired around them.

    Args:
        model: Writes each reply.
        guards: The guards, as from `make_guards`.
        checkpointer: Keeps the threads. A held call can wait for the operator only if there is one.
    """
    tools = make_tools(guards.workspace.root / "assistant")
    nodes = GuardNodes(guards)

    def call_model(state: GuardedState) -> dict[str, Any]:
        prompt = [SystemMessage(SYSTEM), *nodes.prompt(state)]  # The history, with what the guards attach.
        return {"messages": [model(prompt, tools)]}

    builder = StateGraph(GuardedState)
    builder.add_node("model", call_model)
    builder.add_node("tools", ToolNode(tools))
    nodes.wire(builder, model="model", tools="tools")
    return builder.compile(checkpointer=checkpointer)


graph = build(on_ollama(), make_guards())

if __name__ == "__main__":
    print(graph.get_graph().draw_mermaid())
