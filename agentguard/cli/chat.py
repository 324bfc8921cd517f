"""`chat`: the reference agent in a terminal."""

import json
import os
import queue
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentguard.cli.common import ModelOption, WorkspaceOption, printable, say, warn
from agentguard.cli.fires import show_fire
from agentguard.errors import InputError
from agentguard.workspace import SHIPPED, Workspace

if TYPE_CHECKING:
    from agentguard.fires import Fire


def chat(
    model: ModelOption = None,
    session: Annotated[str, typer.Option(help="The thread to continue or start.")] = "chat",
    timeout: Annotated[float, typer.Option(min=0.1, help="Seconds to wait for the model's next word.")] = 300,
    workspace: WorkspaceOption = None,
) -> None:
    """Talk to the reference agent on Ollama, and watch the guards fire.

    Example: agentguard chat --model qwen3
    """
    from agentguard.models import ModelError, Ollama

    space, server = Workspace(workspace), Ollama(model, timeout=timeout)
    calls_tools = "tools" in server.check()

    from langgraph.checkpoint.sqlite import SqliteSaver

    assistant, screen = load_assistant(space.root), Screen()
    guards = assistant.make_guards(space.root, on_fire=screen.fires.put)
    space.state.mkdir(exist_ok=True)
    with SqliteSaver.from_conn_string(str(space.state / "chat.sqlite")) as saver:
        graph = assistant.build(assistant.on_ollama(server.model, timeout=timeout), guards, saver)
        say(f"{server.model}, session {session!r}, workspace {space.root}", "bold")
        say(f"It keeps notes, publishes, and dispatches to {', '.join(assistant.WORKERS)}.", "dim")
        say("/locks lists the locks, /release [ID] ends one or all, /quit or Ctrl-D leaves.", "dim")
        if not calls_tools:
            warn(f"{server.model} cannot call tools, so the gates will have nothing to judge")
        try:
            screen.turn(graph, session, None, _decide)  # A hold may be left from last time.
            while (line := _read("you> ")) not in ("/quit", "/exit"):
                try:
                    if line.split()[:1] in (["/locks"], ["/release"]):
                        _manage_locks(guards, session, *line.split()[:2])
                    elif line:
                        screen.turn(graph, session, line, _decide)
                except InputError as error:
                    if isinstance(error, ModelError) and not sys.stdin.isatty():
                        raise
                    screen.line(f"error: {error}", "red")
        except (EOFError, KeyboardInterrupt):
            say()


def load_assistant(workspace: Path) -> Any:
    from agentguard.support.imports import import_file

    os.environ["AGENTGUARD_WORKSPACE"] = str(workspace)  # The file builds a graph for langgraph.json as it loads.
    return import_file(SHIPPED / "graphs" / "assistant.py")


class Screen:
    """Prints a turn as it streams: words, calls, fires and results."""

    def __init__(self) -> None:
        self.fires: queue.SimpleQueue[Fire] = queue.SimpleQueue()  # Nodes run on other threads.
        self.fired: list[Fire] = []
        self._speaking: str | None = None

    def turn(self, graph: Any, session: str, text: str | None, decide: Callable[[dict[str, Any]], Any]) -> None:
        from langgraph.types import Command

        config = {"configurable": {"thread_id": session}}
        if text is not None:
            self._stream(graph, {"messages": [{"role": "user", "content": text}]}, config)
        while holds := graph.get_state(config).interrupts:
            decisions = [decide(request) for request in holds[0].value["action_requests"]]
            self._stream(graph, Command(resume={"decisions": decisions}), config)

    def line(self, text: str, style: str = "") -> None:
        self._end_speech()
        say(text, style)

    def _stream(self, graph: Any, given: Any, config: dict[str, Any]) -> None:
        try:
            for mode, chunk in graph.stream(given, config, stream_mode=["messages", "updates"]):
                if mode == "messages" and chunk[1]["langgraph_node"] == "model" and chunk[0].text:
                    self._speak(chunk[0].id, chunk[0].text)
                elif mode == "updates":
                    self._show_step(chunk)
        finally:
            self._end_speech()
            self._show_fires()

    def _speak(self, message_id: str, words: str) -> None:
        if message_id != self._speaking:
            self._end_speech()
            say("assistant> ", "bold", end="")
            self._speaking = message_id
        say(words, end="")

    def _show_step(self, step: dict[str, Any]) -> None:
        for message in step.get("model", {}).get("messages", ()):
            for call in message.tool_calls:
                self.line(f"  calls {call['name']} {json.dumps(call['args'], ensure_ascii=False)}", "dim")
        self._show_fires()
        for result in step.get("tools", {}).get("messages", ()):
            refused = result.status == "error" and result.text.startswith("Blocked by")
            self.line(f"  {result.name} " + ("did not run" if refused else f"returned: {result.text}"), "dim")

    def _show_fires(self) -> None:
        while not self.fires.empty():
            self._end_speech()
            self.fired.append(self.fires.get())
            show_fire(self.fired[-1])

    def _end_speech(self) -> None:
        if self._speaking is not None:
            say()
            self._speaking = None


def _read(prompt: str) -> str:
    line = input(prompt).strip()
    if not sys.stdin.isatty():
        say(line)
    return line


def _decide(request: dict[str, Any]) -> dict[str, Any]:
    say(f"  Held: {request['name']} {json.dumps(request['args'], ensure_ascii=False)}", "yellow")
    while True:
        answer = _read("  [a]pprove, [e]dit or [r]eject? ").lower()
        if answer in ("a", "approve", "y", "yes"):
            return {"type": "approve"}
        if answer in ("r", "reject", "n", "no"):
            return {"type": "reject"}
        if answer in ("e", "edit"):
            args = {key: _edit(key, value) for key, value in request["args"].items()}
            decision = {"type": "edit", "edited_action": {"name": request["name"], "args": args}}
            misheard = "registry_grounding:" in request["description"]
            return decision | {"remember": misheard and _read("  Save that name as an alias? [y/N] ").lower() == "y"}


def _edit(key: str, value: Any) -> Any:
    while typed := _read(printable(f"  {key} [{value}]: ")):
        try:
            return typed if isinstance(value, str) else json.loads(typed)
        except ValueError:
            say("  Give this value as JSON, or nothing to keep it.")
    return value


def _manage_locks(guards: Any, session: str, command: str, lock: str | None = None) -> None:
    locks = guards.locks(session) if command == "/locks" else guards.release(session, lock)
    for each in locks:
        say(f"  {'released ' if command == '/release' else ''}{each['id']}  {each['text']}")
    if not locks:
        say("  No locks.")
