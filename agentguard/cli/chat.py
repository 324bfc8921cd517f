"""`chat`: the reference agent in a terminal."""

import json
import os
import queue
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentguard.cli.common import ModelOption, WorkspaceOption, printable, say, warn
from agentguard.cli.fires import show_fire
from agentguard.errors import InputError
from agentguard.support.private_files import create, prepare_folder
from agentguard.verdicts import BLOCKED_BY
from agentguard.workspace import SHIPPED, Workspace

if TYPE_CHECKING:
    from agentguard.fires import Fire
    from agentguard.live.guards import Guards


def chat(
    model: ModelOption = None,
    session: Annotated[str, typer.Option(metavar="ID", help="The session to continue or start.")] = "chat",
    timeout: Annotated[
        float, typer.Option(min=0.1, metavar="SECONDS", help="How long to wait for the model's next word.")
    ] = 300,
    workspace: WorkspaceOption = None,
) -> None:
    """Talk to an example agent on Ollama, and watch the guards fire.

    Example: agentguard chat --model qwen3
    """
    from agentguard.models import Ollama

    space = Workspace(workspace)
    server = Ollama(model, timeout=timeout)
    calls_tools = "tools" in server.check()

    from langgraph.checkpoint.sqlite import SqliteSaver  # Slow to load, so only once the server has answered.

    assistant = load_assistant(space.root)
    printer = TurnPrinter()
    guards = assistant.make_guards(space.root, on_fire=printer.fires.put)
    create(space.state / "chat.sqlite", prepare_folder(space.state))
    with SqliteSaver.from_conn_string(str(space.state / "chat.sqlite")) as saver:
        graph = assistant.build(assistant.on_ollama(server.model, timeout=timeout), guards, saver)
        say(f"{server.model}, session {session!r}, workspace {space.root}", "bold")
        say(f"It keeps notes, publishes, and dispatches to {', '.join(assistant.WORKERS)}.", "dim")
        say("/locks lists the locks, /release [ID] ends one or all, /quit or Ctrl-D leaves.", "dim")
        if not calls_tools:
            warn(f"{server.model} cannot call tools, so the guards will have no calls to check")
        try:
            _converse(graph, guards, session, printer)
        except (EOFError, KeyboardInterrupt):
            say()


def load_assistant(workspace: Path) -> Any:
    """Makes this the process's workspace, and returns the shipped `graphs/assistant.py` as a module."""
    from agentguard.support.imports import import_file

    os.environ["AGENTGUARD_WORKSPACE"] = str(workspace)  # The file builds a graph for langgraph.json as it loads.
    return import_file(SHIPPED / "graphs" / "assistant.py")


class TurnPrinter:
    """Runs a turn and prints it as it streams: words, calls, fires and results.

    Attributes:
        fires: The fires to print. Give its `put` to the guards as `on_fire`, since nodes run on other threads.
        fired: The fires that have been printed.
    """

    def __init__(self) -> None:
        self.fires: queue.SimpleQueue[Fire] = queue.SimpleQueue()
        self.fired: list[Fire] = []
        self._streaming_id: str | None = None  # The reply whose line has not ended yet.

    def turn(self, graph: Any, session: str, text: str | None, decide: Callable[[dict[str, Any]], Any]) -> None:
        """Runs the graph until no call is held.

        Args:
            graph: The reference agent, compiled with a checkpointer.
            session: The thread's id.
            text: The operator's message, or None only to answer a hold that is waiting.
            decide: Given one of a hold's `action_requests`, returns the operator's decision.
        """
        from langgraph.types import Command

        config = {"configurable": {"thread_id": session}}
        if text is not None:
            self._stream(graph, {"messages": [{"role": "user", "content": text}]}, config)
        while holds := graph.get_state(config).interrupts:
            decisions = [decide(request) for request in holds[0].value["action_requests"]]
            self._stream(graph, Command(resume={"decisions": decisions}), config)

    def line(self, text: str, style: str = "") -> None:
        """Prints text on a line of its own, even in the middle of a reply."""
        self._end_reply()
        say(text, style)

    def _stream(self, graph: Any, graph_input: Any, config: dict[str, Any]) -> None:
        try:
            for mode, chunk in graph.stream(graph_input, config, stream_mode=["messages", "updates"]):
                if mode == "updates":
                    self._show_step(chunk)
                    continue
                message, metadata = chunk
                if metadata["langgraph_node"] == "model" and message.text:
                    self._show_words(message.id, message.text)
        finally:
            self._end_reply()
            self._show_fires()

    def _show_words(self, message_id: str, words: str) -> None:
        if message_id != self._streaming_id:
            self._end_reply()
            say("assistant> ", "bold", end="")
            self._streaming_id = message_id
        say(words, end="")

    def _show_step(self, step: dict[str, Any]) -> None:
        for message in step.get("model", {}).get("messages", ()):
            for call in message.tool_calls:
                self.line(f"  calls {_describe_call(call)}", "dim")
        self._show_fires()
        for result in step.get("tools", {}).get("messages", ()):
            if result.status == "error" and result.text.startswith(BLOCKED_BY):
                self.line(f"  {result.name} did not run", "dim")
            else:
                self.line(f"  {result.name} returned: {result.text}", "dim")

    def _show_fires(self) -> None:
        while not self.fires.empty():
            self._end_reply()
            fire = self.fires.get()
            self.fired.append(fire)
            show_fire(fire)

    def _end_reply(self) -> None:
        if self._streaming_id is not None:
            say()
            self._streaming_id = None


def _converse(graph: Any, guards: "Guards", session: str, printer: TurnPrinter) -> None:
    from agentguard.models import ModelError

    printer.turn(graph, session, None, _ask_about_hold)  # A hold may be left from last time.
    while (line := _read("you> ")) not in ("/quit", "/exit"):
        if not line:
            continue
        command, *arguments = line.split()
        try:
            if command == "/locks":
                _show_locks(guards.locks(session))
            elif command == "/release":
                _show_locks(guards.release(session, arguments[0] if arguments else None), "released ")
            else:
                printer.turn(graph, session, line, _ask_about_hold)
        except InputError as error:
            if isinstance(error, ModelError) and not sys.stdin.isatty():
                raise  # Nobody is there to try again.
            printer.line(f"error: {error}", "red")


def _read(prompt: str) -> str:
    line = input(prompt).strip()
    if not sys.stdin.isatty():
        say(line)  # A pipe does not echo.
    return line


def _describe_call(call: dict[str, Any]) -> str:
    return f"{call['name']} {json.dumps(call['args'], ensure_ascii=False)}"


def _ask_about_hold(request: dict[str, Any]) -> dict[str, Any]:
    say(f"  Held: {_describe_call(request)}", "yellow")
    while True:
        answer = _read("  [a]pprove, [e]dit or [r]eject? ").lower()
        if answer in ("a", "approve", "y", "yes"):
            return {"type": "approve"}
        if answer in ("r", "reject", "n", "no"):
            return {"type": "reject"}
        if answer in ("e", "edit"):
            return _ask_for_edit(request)


def _ask_for_edit(request: dict[str, Any]) -> dict[str, Any]:
    args = {key: _ask_for_value(key, value) for key, value in request["args"].items()}
    remember = False
    if "registry_grounding:" in request["description"]:
        remember = _read("  Save that name as an alias? [y/N] ").lower() == "y"
    return {"type": "edit", "edited_action": {"name": request["name"], "args": args}, "remember": remember}


def _ask_for_value(key: str, value: Any) -> Any:
    while typed := _read(printable(f"  {key} [{value}]: ")):
        if isinstance(value, str):
            return typed
        try:
            return json.loads(typed)
        except ValueError:
            say("  Give this value as JSON, or nothing to keep it.")
    return value


def _show_locks(locks: Sequence[Mapping[str, Any]], prefix: str = "") -> None:
    for lock in locks:
        say(f"  {prefix}{lock['id']}  {lock['text']}")
    if not locks:
        say("  No locks.")
